"""A field: the picture that some of a row's features make up, such as an image or one day's pressure."""

import math
from dataclasses import dataclass

import numpy as np

from somviewer.core.errors import InputError
from somviewer.core.limits import MAX_FEATURES


@dataclass(frozen=True, eq=False)
class Field:
    """One variable on a grid. Its pixels are numbered as in a flattened array of `shape`.

    `shape` is height x width, or height x width x 3 for red, green and blue. `latitudes` and `longitudes` are in
    degrees: one per row and per column of the grid, or both height x width where it is curvilinear. `is_image` is
    False for a variable of a NetCDF file, whose first row is at the bottom unless its latitudes say otherwise.
    """

    name: str
    shape: tuple[int, ...]
    title: str = ""
    unit: str = ""
    latitudes: np.ndarray | None = None
    longitudes: np.ndarray | None = None
    is_image: bool = True

    def __post_init__(self) -> None:
        sides, places = self.shape[:2], [getattr(each, "shape", ()) for each in (self.latitudes, self.longitudes)]
        if len(sides) < 2 or min(sides) < 1 or self.shape[2:] not in ((), (3,)):
            raise InputError(f"A picture is height x width, or height x width x 3 for colours, and not {self.shape}.")
        if self.size > MAX_FEATURES:
            raise InputError(f"A picture of {self.size:,} values is beyond the limit of {MAX_FEATURES:,}.")
        if places not in ([(), ()], [sides[:1], sides[1:]], [sides, sides]):
            raise InputError(f"The coordinates of '{self.name}' do not fit its grid of {sides[0]} x {sides[1]}.")

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_colour(self) -> bool:
        return len(self.shape) == 3

    @property
    def is_regular(self) -> bool:
        """Whether its rows are latitudes and its columns longitudes."""
        return self.latitudes is not None and self.latitudes.ndim == 1

    def places(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The latitude and the longitude of each pixel, both height x width, if they are known."""
        if self.latitudes is None or self.longitudes is None:
            return None
        if self.latitudes.ndim == 2:
            return self.latitudes, self.longitudes
        latitudes, longitudes = np.meshgrid(self.latitudes, self.longitudes, indexing="ij")
        return latitudes, longitudes

    def pixel_names(self) -> list[str]:
        """Such as 'msl 60N 10W', so that files which count longitudes or order latitudes differently still match."""
        if not (places := self.places()):
            colours = (" red", " green", " blue") if self.is_colour else ("",)
            return [f"{self.name} y{y} x{x}{colour}" for y, x in np.ndindex(self.shape[:2]) for colour in colours]
        north, east = places[0].round(3), 180 - (180 - places[1].round(3)) % 360
        return [
            f"{self.name} {degrees(y, 'NS')} {degrees(x, 'EW')}"
            for y, x in zip(north.ravel().tolist(), east.ravel().tolist(), strict=True)
        ]

    def areas(self) -> np.ndarray:
        """Each pixel's weight in squared distances: the cosine of its latitude, which weights values by its root.

        On a curvilinear grid it is the cell's area as a share of the largest.
        """
        if not (places := self.places()):
            return np.ones(self.size)
        if self.is_regular or min(self.shape) < 2:
            return np.nan_to_num(np.cos(np.radians(places[0]))).round(12).clip(0).ravel()
        down, across = np.gradient(on_sphere(*places), axis=(0, 1))
        areas = np.nan_to_num(np.linalg.norm(np.cross(down, across), axis=-1)).ravel()
        # Grids of ocean models jump over continents, where a cell then seems huge.
        return np.minimum(areas / (np.quantile(areas, 0.99) or 1), 1)


def degrees(value: float, sides: str, sign: str = "") -> str:
    """'60N' or '7.5W'. `sides` are the letters for above and below 0."""
    return f"{abs(value):.6g}{sign}{sides[value < 0] if abs(value) not in (0, 180) else ''}"


def on_sphere(latitudes: np.ndarray, longitudes: np.ndarray) -> np.ndarray:
    """... x 3: points on the sphere of radius 1."""
    north, east = np.radians(latitudes), np.radians(longitudes)
    return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], -1)


def eastwards(longitudes: np.ndarray) -> np.ndarray:
    """The same longitudes with none more than 360 degrees east of the first meridian after their widest gap."""
    around = np.unique(longitudes[np.isfinite(longitudes)] % 360)
    gaps = np.diff(around, prepend=around[-1] - 360)
    is_global = len(around) > 2 and np.sort(gaps)[-1] < 1.5 * np.sort(gaps)[-2]
    west = np.nanmin(longitudes) if is_global else (around[gaps.argmax()] + 180) % 360 - 180
    return west + (longitudes - west + 1e-6) % 360 - 1e-6


def as_pictures(field: Field, pixels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """... x `field.shape` from ... x `pixels`, with NaN at every other pixel."""
    whole = np.full((*values.shape[:-1], field.size), np.nan)
    whole[..., pixels] = values
    return whole.reshape(*values.shape[:-1], *field.shape)
