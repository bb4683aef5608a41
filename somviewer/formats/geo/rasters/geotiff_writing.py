"""Writing results as a GeoTIFF on the grid of the pixels that they belong to."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import numpy as np

from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.palettes import channels
from somviewer.core.places.row_places import Places, places_of
from somviewer.core.places.row_results import MAP_COLOURS, RowResult, result_titles, row_result
from somviewer.core.places.similarity_colours import similarity_colours
from somviewer.core.progress import report, stage
from somviewer.core.segmentation.segmenting import segment
from somviewer.core.wording import listed
from somviewer.formats.atomic import replacing
from somviewer.formats.files import naming, require_suffix
from somviewer.formats.geo.rasters.geotiff import GDAL_METADATA, GDAL_NO_DATA, GEO_TAGS, SOFTWARE, tiff_library

_TILE = 256
_NO_CLASS = 255


def write_raster(ev: Evaluation, path: str | Path, bands: str | Sequence[str] | None = None) -> None:
    """Write each pixel's results as a GeoTIFF with the grid and georeference of the raster that the rows came from.

    Parameters
    ----------
    ev : The evaluation of a table of pixels. A map that has no segments is segmented on it.
    path : A .tif or .tiff file.
    bands : Any of "segment" (from 1), "bmu" (from 0), "quantization_error", "topographic_error", "region",
        "predicted_T" and "confidence_T" or "spread_T" for a target T; by default all that the map has. Or
        "map_colours" alone, for a picture in which pixels with neighbouring BMUs look alike.

    One band of classes is written as bytes with a colour table and 255 for no data. All else is float32 with NaN.
    """
    path, places, offered = Path(path), places_of(ev.data.columns), result_titles(ev.map)
    places.require_grid()
    require_suffix(path, "raster")
    names = [bands] if isinstance(bands, str) else list(offered if bands is None else bands)
    if names == [MAP_COLOURS]:
        colours = np.rint(255 * np.pad(similarity_colours(ev.map), ((0, 0), (0, 1)), constant_values=1))
        table = np.vstack([colours, np.zeros(4)]).astype(np.uint8)
        _write(path, places, lambda rows: table[ev.bmu[rows]], 4, 0, [], photometric="rgb", extrasamples=[2])
        return
    if not names or not offered.keys() >= set(names):
        raise InputError(f"The bands can be any of {listed(list(offered), 20)}, or '{MAP_COLOURS}' alone.")
    with stage(0, 0.4):
        if "segment" in names and not ev.map.segments:
            ev = ev.on(segment(ev.map, ev.data))
        results = {name: row_result(ev, name) for name in names}
    with stage(0.4, 1):
        _write_results(path, places, results)


def _write_results(path: Path, places: Places, results: Mapping[str, RowResult]) -> None:
    def numbers(rows: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.column_stack([each.numbers(rows) for each in results.values()]).astype(np.float32)

    def codes(rows: np.ndarray) -> np.ndarray:
        return np.nan_to_num(numbers(rows), nan=_NO_CLASS).astype(np.uint8)

    first, metadata = next(iter(results.values())), (GDAL_METADATA, "s", 0, _metadata(results))
    if len(results) == 1 and first.classes and all(0 <= each.code < _NO_CLASS for each in first.classes):
        table = np.zeros((3, 256), np.uint16)
        for each in first.classes:
            table[:, each.code] = 257 * np.array(channels(each.colour))
        tags = [metadata, (GDAL_NO_DATA, "s", 0, str(_NO_CLASS))]
        _write(path, places, codes, 1, _NO_CLASS, tags, photometric="palette", colormap=table)
    else:
        tags = [metadata, (GDAL_NO_DATA, "s", 0, "nan")]
        _write(path, places, numbers, len(results), np.nan, tags, photometric="minisblack")


def _write(
    path: Path, places: Places, of_rows: Callable[[np.ndarray], np.ndarray], count: int, fill: float,
    tags: list[tuple[Any, ...]], **layout: Any,
) -> None:  # fmt: skip
    """Tile by tile. `of_rows` gives rows x `count` values, and `fill` goes where a pixel is no row."""
    grid, dtype = places.require_grid(), of_rows(np.zeros(0, int)).dtype
    with stage(0, 0.1):
        row_at = places.row_at

    def tiles() -> Iterator[np.ndarray]:
        for top in range(0, grid.height, _TILE):
            for left in range(0, grid.width, _TILE):
                report(top / grid.height)
                rows = row_at[top : top + _TILE, left : left + _TILE]
                tile = np.full((*rows.shape, count), fill, dtype)
                tile[rows >= 0] = of_rows(rows[rows >= 0])
                yield tile

    for name, (code, kind) in GEO_TAGS.items():
        if value := getattr(grid.georeference, name):
            tags.append((code, kind, 0, value.encode()) if kind == "s" else (code, kind, len(value), value))
    shape = (grid.height, grid.width, count)[: 2 + (count > 1)]
    layout |= {"planarconfig": "contig"} if count > 1 else {}
    with naming(path), replacing(path) as scratch, stage(0.1, 1):
        tiff_library().imwrite(
            scratch, tiles(), shape=shape, dtype=dtype, tile=(_TILE, _TILE), compression="zlib",
            compressionargs={"level": 1}, maxworkers=1, extratags=tags, metadata=None, software=SOFTWARE,
            bigtiff=math.prod(shape) * dtype.itemsize > 2**32 - 2**26, **layout,
        )  # fmt: skip


def _metadata(results: Mapping[str, RowResult]) -> bytes:
    """The names of the bands and of their classes. GDAL unescapes each text twice."""
    root = ElementTree.Element("GDALMetadata")
    for index, (name, result) in enumerate(results.items()):
        items = [({"name": "DESCRIPTION", "role": "description"}, name)]
        items += [({"name": f"CLASS_{each.code}"}, each.name) for each in result.classes]
        for attributes, text in items:
            item = ElementTree.SubElement(root, "Item", attributes, sample=str(index))
            item.text = escape("".join(letter if letter.isprintable() else " " for letter in text))
    return ElementTree.tostring(root, "unicode").encode()
