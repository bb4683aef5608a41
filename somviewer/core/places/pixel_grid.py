"""The grid of a raster, and where it lies on the ground."""

import math
from dataclasses import dataclass

import numpy as np

from somviewer.core.errors import InputError
from somviewer.core.limits import MAX_CELLS

# A pixel's x is its column and its y its row, counted from 0 at the top left.
_AS_STORED = (1.0, 0.0, -0.5, 0.0, 1.0, -0.5)
_MODEL_TYPE, _RASTER_TYPE, _GEOGRAPHIC_SYSTEM, _PROJECTED_SYSTEM = 1024, 1025, 2048, 3072
_USER_DEFINED = 32767


@dataclass(frozen=True)
class Georeference:
    """The six GeoTIFF tags, as the file has them, so that results can be written with the very same."""

    pixel_scale: tuple[float, ...] = ()
    tiepoints: tuple[float, ...] = ()
    transformation: tuple[float, ...] = ()
    keys: tuple[int, ...] = ()
    key_numbers: tuple[float, ...] = ()
    key_texts: str = ""

    @property
    def is_in_degrees(self) -> bool:
        return self._key(_MODEL_TYPE) == 2

    @property
    def epsg(self) -> int | None:
        """The code of the coordinate system, if it has one."""
        code = self._key(_GEOGRAPHIC_SYSTEM if self.is_in_degrees else _PROJECTED_SYSTEM)
        return code if 0 < code < _USER_DEFINED else None

    @property
    def transform(self) -> tuple[float, ...] | None:
        """As `PixelGrid.transform`; None where the tags give no single linear one."""
        if len(self.transformation) == 16:
            a, b, _, c, d, e, _, f = self.transformation[:8]
        elif len(self.pixel_scale) >= 2 and len(self.tiepoints) >= 6:
            column, row, _, x, y = self.tiepoints[:5]
            a, b, d, e = self.pixel_scale[0], 0.0, 0.0, -self.pixel_scale[1]
            c, f = x - a * column, y - e * row
        else:
            return None
        if self._key(_RASTER_TYPE) == 2:
            # The tags place the middle of a pixel, and not its corner.
            c, f = c - (a + b) / 2, f - (d + e) / 2
        # Beyond these bounds, neighbouring pixels would not have coordinates of their own.
        reach, side = sum(map(abs, (a, b, c, d, e, f))), math.sqrt(abs(a * e - b * d))
        return (a, b, c, d, e, f) if reach < 1e15 and side > 1e-12 * max(reach, 1) else None

    def differs_in_system(self, other: "Georeference") -> bool:
        """Whether the two are known to be in different coordinate systems."""
        if self.epsg and other.epsg:
            return self.epsg != other.epsg
        kinds = {self._key(_MODEL_TYPE), other._key(_MODEL_TYPE)}
        return kinds == {1, 2}

    def _key(self, wanted: int) -> int:
        entries = (self.keys[start : start + 4] for start in range(4, len(self.keys) - 3, 4))
        return next((value for key, stored_in, _, value in entries if key == wanted and not stored_in), 0)


@dataclass(frozen=True)
class PixelGrid:
    """`height` x `width` pixels, which are numbered row by row from the top left."""

    height: int
    width: int
    georeference: Georeference = Georeference()

    def __post_init__(self) -> None:
        if min(self.height, self.width) < 1 or self.pixels > MAX_CELLS:
            raise InputError(f"A raster cannot have {self.height:,} × {self.width:,} pixels.")

    @property
    def pixels(self) -> int:
        return self.height * self.width

    @property
    def is_georeferenced(self) -> bool:
        return self.georeference.transform is not None

    @property
    def transform(self) -> tuple[float, ...]:
        """(a, b, c, d, e, f): x = a column + b row + c and y = d column + e row + f, at a pixel's top left corner."""
        return self.georeference.transform or _AS_STORED

    @property
    def is_rotated(self) -> bool:
        return bool(self.transform[1] or self.transform[3])

    @property
    def pixel_area(self) -> float:
        a, b, _, d, e, _ = self.transform
        return abs(a * e - b * d)

    @property
    def corners(self) -> tuple[np.ndarray, np.ndarray]:
        """The x and the y of the four corners."""
        return self.coordinates(np.array([0, 0, self.height, self.height]), np.array([0, self.width, self.width, 0]))

    def coordinates(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of points that are given in pixels from the top left corner."""
        a, b, c, d, e, f = self.transform
        return a * columns + b * rows + c, d * columns + e * rows + f

    def centres(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of the middles of pixels."""
        rows, columns = np.divmod(pixels, self.width)
        return self.coordinates(rows + 0.5, columns + 0.5)

    def position(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The reverse of `coordinates`: rows and columns, with fractions."""
        a, b, c, d, e, f = self.transform
        x, y, determinant = np.asarray(x, float) - c, np.asarray(y, float) - f, a * e - b * d
        return (a * y - d * x) / determinant, (e * x - b * y) / determinant

    def pixels_at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The number of the pixel that holds each point; -1 outside the grid, or for NaN."""
        rows, columns = map(np.floor, self.position(x, y))
        is_inside = (rows >= 0) & (rows < self.height) & (columns >= 0) & (columns < self.width)
        return np.where(is_inside, rows * self.width + columns, -1).astype(np.int64)

    def can_lie_on(self, other: "PixelGrid") -> bool:
        """Whether the two overlap in one coordinate system or, without a georeference, are of one size."""
        if not (self.is_georeferenced and other.is_georeferenced):
            return (self.height, self.width) == (other.height, other.width)
        ends = zip(other.position(*self.corners), (other.height, other.width), strict=True)
        overlaps = all(own.max() > 0.5 and own.min() < most - 0.5 for own, most in ends)
        return overlaps and not self.georeference.differs_in_system(other.georeference)

    def offset_from(self, other: "PixelGrid") -> float:
        """How far, in pixels, a pixel lies at most from the same pixel of `other`; inf if their sizes differ."""
        if (self.height, self.width) != (other.height, other.width):
            return math.inf
        if not (self.is_georeferenced and other.is_georeferenced):
            return 0.0
        return float(np.abs(np.subtract(other.position(*self.corners), other.position(*other.corners))).max())
