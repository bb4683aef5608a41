"""A field laid out for drawing: on an even lattice, with north at the top and east at the right."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from somviewer.core.fields.field import Field, eastwards, on_sphere
from somviewer.core.fields.row_shapes import FieldFeatures

# No unit is drawn with more points than this along a side.
_FINEST = 360
# A picture of other proportions, such as a band along the equator, is stretched to these.
_ASPECTS = 0.4, 5.0


@dataclass(frozen=True, eq=False)
class FlatView:
    """`pixels` has the field's pixel, or -1, at each point. `aspect` is its width by its height when drawn.

    `region` is the west, east, south and north of the outermost points, where they lie on the Earth.
    """

    pixels: np.ndarray
    aspect: float
    region: tuple[float, float, float, float] | None = None

    def pictures(self, part: FieldFeatures, values: np.ndarray) -> np.ndarray:
        """Rows x the lattice from rows x all features, in single precision, with NaN where there is no feature."""
        feature = np.full(part.field.size + 1, -1)
        feature[part.pixels] = part.features
        return np.where(feature[self.pixels] >= 0, values.astype(np.float32)[:, feature[self.pixels]], np.nan)


@lru_cache(maxsize=16)
def flat_view(field: Field) -> FlatView:
    """Places are drawn with even degrees, in their true proportions at the middle latitude."""
    pixels, (height, width) = np.arange(field.size).reshape(field.shape), field.shape[:2]
    step = math.ceil(max(height, width) / _FINEST)
    places = field.places()
    if places is None or min(height, width) < 2 or not (np.isfinite(places[0]) & np.isfinite(places[1])).sum() > 3:
        return FlatView((pixels if field.is_image else pixels[::-1])[::step, ::step], _drawable(width / height))
    north, east = places[0], places[1] if field.is_regular else eastwards(places[1])
    west, last, south, top = region = tuple(
        float(end(each)) for each in (east, north) for end in (np.nanmin, np.nanmax)
    )
    aspect = _drawable((last - west) * math.cos(math.radians((south + top) / 2)) / (top - south or 1))
    if field.is_regular and _is_even(north[:, 0]) and _is_even(east[0]):
        down, across = (
            np.argsort(axis)[np.linspace(0, len(axis) - 1, max(2, len(axis) // step)).round().astype(int)]
            for axis in (-north[:, 0], east[0])
        )
        return FlatView(pixels[np.ix_(down, across)], aspect, region)  # type: ignore[arg-type]
    side = min(2 * max(height, width), _FINEST)
    rows, cols = (max(2, round(side * min(each, 1))) for each in (1 / aspect, aspect))
    points = np.meshgrid(np.linspace(top, south, rows), np.linspace(west, last, cols), indexing="ij")
    return FlatView(_nearest(on_sphere(north, east), on_sphere(*points)), aspect, region)  # type: ignore[arg-type]


def _drawable(aspect: float) -> float:
    return min(max(aspect, _ASPECTS[0]), _ASPECTS[1])


def _is_even(axis: np.ndarray) -> bool:
    """Gaussian latitudes count as even."""
    return bool(np.abs(axis - np.linspace(axis[0], axis[-1], len(axis))).max() < 0.2 * np.ptp(axis) / len(axis))


def _nearest(cells: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The cell nearest to each point, or -1 for a point that is further from it than a cell is wide."""
    from scipy.spatial import KDTree

    widths = np.hypot(*(np.linalg.norm(each, axis=-1) for each in np.gradient(cells, axis=(0, 1)))).ravel()
    known = np.flatnonzero(np.isfinite(cells).all(-1))
    distances, nearest = KDTree(cells.reshape(-1, 3)[known]).query(points)
    reach = np.fmin(widths, np.nanquantile(widths, 0.99))[known[nearest]]
    return np.where(distances <= 0.6 * reach, known[nearest], -1)
