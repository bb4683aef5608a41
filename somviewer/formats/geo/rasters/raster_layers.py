"""Rasters as a table: one row per pixel that has data, and one column per band."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.data.columns import Categories, Column, distinct_names
from somviewer.core.data.dataset import MAX_ONE_HOT, Dataset
from somviewer.core.data.no_data import Declared, coded, with_missing
from somviewer.core.data.roles import RESULT
from somviewer.core.data.subsets import subset
from somviewer.core.errors import InputError
from somviewer.core.limits import require_cells
from somviewer.core.places.coordinates import COORDINATES
from somviewer.core.places.pixel_grid import PixelGrid
from somviewer.core.places.row_places import CHUNK_ROWS, places_of
from somviewer.core.progress import stage
from somviewer.core.wording import counted, listed

_LEFT_OUT = "Left out:"
_CLASS_WORDS = re.compile(
    r"class(es|ification|ified)?|labels?|gt|truth|groundtruth|mask|targets?|segments?|landcover|landuse|cover|lulc"
)


@dataclass(frozen=True, eq=False)
class RasterBand:
    """Height x width `cells` as stored. A value is `scale` x cell + `offset`, and missing where the cell is `no_data`.

    `name` is '' where the file gives none. `classes` marks a band of class codes, and has such names as they have.
    `is_result` marks one that somviewer wrote.
    """

    cells: np.ndarray
    name: str = ""
    no_data: float | None = None
    scale: float = 1.0
    offset: float = 0.0
    unit: str = ""
    classes: Mapping[int, str] | None = None
    is_result: bool = False

    @property
    def is_feature(self) -> bool:
        return self.classes is None and not self.is_result


@dataclass(frozen=True, eq=False)
class RasterLayer:
    """The bands of one file or array. `has_data` is its height x width mask, if it has one."""

    name: str
    grid: PixelGrid
    bands: Sequence[RasterBand]
    has_data: np.ndarray | None = None
    notes: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class _Aligned:
    """A band, read at the pixels of another grid. `own_pixels` gives its own pixel for each of those, or -1."""

    band: RasterBand
    has_data: np.ndarray | None
    own_pixels: Callable[[np.ndarray], np.ndarray] | None

    @property
    def float_type(self) -> np.dtype:
        """The smallest that holds the values exactly."""
        is_scaled = (self.band.scale, self.band.offset) != (1, 0)
        return np.result_type(self.band.cells.dtype, np.float64 if is_scaled else np.float32)

    def values(self, pixels: np.ndarray) -> np.ndarray:
        band, own = self.band, self.own_pixels(pixels) if self.own_pixels else pixels
        cells = band.cells.reshape(-1)[own]
        with np.errstate(invalid="ignore", over="ignore"):
            values = cells.astype(self.float_type)
            is_known = np.isfinite(values) & (own >= 0)
            if band.no_data is not None:
                is_known &= values != np.array(band.no_data).astype(cells.dtype if cells.dtype.kind == "f" else float)
            if self.has_data is not None:
                is_known &= self.has_data.reshape(-1)[own]
            return np.where(is_known, values * band.scale + band.offset, np.nan)


def names_classes(name: str) -> bool:
    """Whether the name of a file or array says that it holds classes."""
    return any(map(_CLASS_WORDS.fullmatch, re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())))


def pixel_table(layers: Sequence[RasterLayer], missing: Declared = None) -> Dataset:
    """The pixels that have a value in some feature. Bands of classes or of results are labels, and the rest features.

    The grid is the finest among the layers of features, and of equals the commonest. `missing` is as in `read_data`.
    """
    layers = [_with_classes(layer) for layer in layers]
    if isinstance(missing, list | tuple) and not missing:
        layers = _changed(layers, no_data=None)
    for cleared in ({"is_result": False}, {"classes": None}):
        # Where there is nothing else to map, these are the features.
        if not any(band.is_feature for layer in layers for band in layer.bands):
            layers = _changed(layers, **cleared)
    grid, notes = _common_grid(layers), [note for layer in layers for note in layer.notes]
    bands = [band for layer in _named(layers) for band in _aligned(layer, grid, notes)]
    features = [each for each in bands if each.band.is_feature]
    with stage(0, 0.3):
        pixels = _pixels_with_data(features, grid)
    if not len(pixels):
        raise InputError("Every pixel is no-data. To keep every number, read it with missing=() or --missing none.")
    dtype = np.result_type(*(each.float_type for each in features))
    require_cells("The raster", len(pixels), len(bands) + 4, cell_bytes=dtype.itemsize)
    with stage(0.3, 0.7):
        matrix = _read(features, pixels, dtype)
    with stage(0.7, 0.9):
        own = [Column(each.band.name, matrix[:, at], unit=each.band.unit) for at, each in enumerate(features)]
        labels = [_column(each, pixels) for each in bands if not each.band.is_feature]
        data = Dataset.from_columns([*own, *labels, *_place_columns(grid, pixels)], notes=notes, values=matrix)
    with stage(0.9, 1):
        return without_no_data(data, missing, _declaring(bands))


def without_no_data(data: Dataset, missing: Declared, declaring: Collection[str] = ()) -> Dataset:
    """A table of pixels with no-data codes that its files do not declare, less the pixels that hold nothing else.

    `declaring` names the columns whose file has a no-data value.
    """
    measured = [column for column in data.columns if not column.pixel_grid]
    if missing is None or isinstance(missing, Mapping):
        codes = (
            dict.fromkeys(column.name for column in measured) | _unlabelled(measured, declaring) | dict(missing or {})
        )
    else:
        codes = dict.fromkeys((column.name for column in measured), missing)
    if (found := with_missing(data, codes)) is not data:
        if not (has_data := found.missing < len(found.names)).any():
            raise InputError(f"Every pixel of {listed(found.names)} is no-data. Give other no-data codes.")
        found = subset(found, has_data)
    pixels, notes = (
        places_of(data.columns).require_grid().pixels,
        [n for n in found.notes if not n.startswith(_LEFT_OUT)],
    )
    left_out = f"{_LEFT_OUT} {pixels - len(found):,} of {counted(pixels, 'pixel')}, with no data."
    return found.with_notes([left_out] * (len(found) < pixels) + notes)


def with_layers(data: Dataset, layers: Sequence[RasterLayer]) -> Dataset:
    """A table of pixels with the bands of more layers as further columns. Its rows stay the same."""
    places, notes = places_of(data.columns), [*data.notes, *(note for layer in layers for note in layer.notes)]
    grid, layers = places.require_grid(), _named([_with_classes(layer) for layer in layers], are_added=True)
    bands = [band for layer in layers for band in _aligned(layer, grid, notes)]
    parts = map_chunks(lambda rows: grid.pixels_at(places.x[rows], places.y[rows]), len(data), CHUNK_ROWS)
    pixels = np.concatenate(list(parts))
    names = distinct_names([*(column.name for column in data.columns), *(each.band.name for each in bands)])
    added = [replace(_column(each, pixels), name=name) for each, name in zip(bands, names[-len(bands) :], strict=True)]
    added, told = coded(added, _unlabelled(added, _declaring(bands)), ())
    return Dataset.from_columns([*data.columns, *added], name=data.name, notes=[*notes, *told])


def _changed(layers: Sequence[RasterLayer], **changes: Any) -> list[RasterLayer]:
    return [replace(layer, bands=[replace(band, **changes) for band in layer.bands]) for layer in layers]


def _with_classes(layer: RasterLayer) -> RasterLayer:
    """The layer with those bands marked as classes that the file or their name calls so, and that can be."""

    def checked(band: RasterBand) -> RasterBand:
        is_called_so = names_classes(band.name) or (len(layer.bands) == 1 and names_classes(layer.name))
        if band.classes is None and not is_called_so:
            return band
        codes = _codes(_Aligned(band, layer.has_data, None))
        can_be = len(codes) <= MAX_ONE_HOT and (codes == np.floor(codes)).all()
        return replace(band, classes={int(c): (band.classes or {}).get(int(c), "") for c in codes} if can_be else None)

    return replace(layer, bands=[checked(band) for band in layer.bands])


def _codes(band: _Aligned) -> np.ndarray:
    """The distinct values, or enough of them to show that they are too many for classes."""

    def distinct(part: slice) -> np.ndarray:
        return np.unique(band.values(np.arange(part.start, part.stop)))[: MAX_ONE_HOT + 2]

    found = np.unique(np.concatenate(list(map_chunks(distinct, band.band.cells.size, CHUNK_ROWS))))
    return found[~np.isnan(found)]


def _named(layers: Sequence[RasterLayer], are_added: bool = False) -> list[RasterLayer]:
    """A layer of one band takes its file's name, as a rule. Bands take it too where they would clash without."""
    stacks = sum(len(layer.bands) > 1 for layer in layers) + are_added

    def name(layer: RasterLayer, index: int) -> str:
        if len(layer.bands) == 1 and layer.name and (len(layers) > 1 or are_added or not layer.bands[0].name):
            return layer.name
        own = layer.bands[index].name or f"band {index + 1}"
        return f"{layer.name} {own}" if stacks > 1 else own

    return [
        replace(layer, bands=[replace(band, name=name(layer, index)) for index, band in enumerate(layer.bands)])
        for layer in layers
    ]


def _common_grid(layers: Sequence[RasterLayer]) -> PixelGrid:
    grids = [layer.grid for layer in layers if any(band.is_feature for band in layer.bands)]
    grids = [grid for grid in grids if grid.is_georeferenced] or [
        layer.grid for layer in layers if layer.grid.is_georeferenced and not layer.grid.offset_from(grids[0])
    ] or grids  # fmt: skip
    counts = Counter((grid.height, grid.width, grid.transform) for grid in grids)
    return min(grids, key=lambda g: (float(f"{g.pixel_area:.2g}"), -counts[g.height, g.width, g.transform]))


def _aligned(layer: RasterLayer, grid: PixelGrid, notes: list[str]) -> Iterator[_Aligned]:
    own, offset = layer.grid, layer.grid.offset_from(grid)
    if not own.can_lie_on(grid):
        raise InputError(f"'{layer.name}' {_misfit(own, grid)}")
    if offset >= 0.5:
        notes.append(f"'{layer.name}' has another grid, so each pixel takes the value at its middle.")
    elif offset >= 0.005:
        notes.append(f"'{layer.name}' lies {offset:.2f} of a pixel off the grid, and is taken pixel for pixel.")
    own_pixels = None if offset < 0.5 else lambda pixels: own.pixels_at(*grid.centres(pixels))
    for band in layer.bands:
        yield _Aligned(band, layer.has_data, own_pixels)


def _misfit(own: PixelGrid, grid: PixelGrid) -> str:
    if not (own.is_georeferenced and grid.is_georeferenced):
        return (
            f"has {own.height:,} × {own.width:,} pixels and the other layers {grid.height:,} × {grid.width:,}. "
            "Layers without a georeference must be of one size."
        )
    if own.georeference.differs_in_system(grid.georeference):
        return "is in another coordinate system than the other layers. Reproject it in a GIS first."
    return "does not overlap the other layers. Open it on its own."


def _pixels_with_data(bands: Sequence[_Aligned], grid: PixelGrid) -> np.ndarray:
    def find(part: slice) -> np.ndarray:
        lacking = np.arange(part.start, part.stop)
        has_data = np.ones(len(lacking), bool)
        for band in bands:
            if not len(lacking := lacking[np.isnan(band.values(lacking))]):
                break
        has_data[lacking - part.start] = False
        return np.flatnonzero(has_data) + part.start

    return np.concatenate(list(map_chunks(find, grid.pixels, CHUNK_ROWS)))


def _read(bands: Sequence[_Aligned], pixels: np.ndarray, dtype: np.dtype) -> np.ndarray:
    matrix = np.empty((len(pixels), len(bands)), dtype)

    def fill(rows: slice) -> None:
        matrix[rows] = np.array([band.values(pixels[rows]) for band in bands]).T

    list(map_chunks(fill, len(pixels), max(2**12, 4 * CHUNK_ROWS // len(bands))))
    return matrix


def _column(aligned: _Aligned, pixels: np.ndarray) -> Column:
    band, values = aligned.band, _read([aligned], pixels, aligned.float_type)[:, 0]
    if band.classes is None:
        return (
            Column(band.name, values, "label", RESULT) if band.is_result else Column(band.name, values, unit=band.unit)
        )
    codes = sorted(band.classes)
    groups = Categories.of([*(band.classes[code] or str(code) for code in codes), ""])
    # NaN sorts after every code, where the empty text stands.
    parts = map_chunks(lambda rows: groups.codes[np.searchsorted(codes, values[rows])], len(values), CHUNK_ROWS)
    return Column(band.name, Categories(np.concatenate(list(parts)), groups.names), "label", "class codes")


def _declaring(bands: Sequence[_Aligned]) -> set[str]:
    return {each.band.name for each in bands if each.band.no_data is not None}


def _unlabelled(columns: Sequence[Column], declaring: Collection[str]) -> dict[str, Any]:
    """Among several classes, 0 marks the unlabelled pixels, unless the file has another mark for them."""
    names = {c.name: c.cells.names for c in columns if isinstance(c.cells, Categories) and c.name not in declaring}
    return {name: (0,) for name, classes in names.items() if len(classes) > 2 and "0" in classes}


def _place_columns(grid: PixelGrid, pixels: np.ndarray) -> list[Column]:
    ends = grid.centres(np.array([0, 1, grid.width, grid.pixels - 2, grid.pixels - 1]))
    # Whole metres and pixel numbers take half the memory as float32.
    is_exact = not grid.is_rotated and all(((axis == np.floor(axis)) & (np.abs(axis) < 2**24)).all() for axis in ends)
    both = np.empty((2, len(pixels)), np.float32 if is_exact else float)

    def fill(rows: slice) -> None:
        both[:, rows] = grid.centres(pixels[rows])

    list(map_chunks(fill, len(pixels), CHUNK_ROWS))
    names = ("longitude", "latitude") if grid.is_georeferenced and grid.georeference.is_in_degrees else ("x", "y")
    return [Column(name, cells, "place", COORDINATES, pixel_grid=grid) for name, cells in zip(names, both, strict=True)]
