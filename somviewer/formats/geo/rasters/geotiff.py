"""Reading TIFF and GeoTIFF files, through tifffile."""

import logging
import math
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import unescape

import numpy as np

from somviewer.core.errors import InputError
from somviewer.core.limits import require_cells
from somviewer.core.places.pixel_grid import Georeference, PixelGrid
from somviewer.core.progress import report
from somviewer.formats.extras import from_extra
from somviewer.formats.files import parsing, sibling, stem_of
from somviewer.formats.geo.rasters.raster_layers import RasterBand, RasterLayer

# The code and TIFF type of the tag behind each field of a `Georeference`.
GEO_TAGS = {
    "pixel_scale": (33550, "d"),
    "tiepoints": (33922, "d"),
    "transformation": (34264, "d"),
    "keys": (34735, "H"),
    "key_numbers": (34736, "d"),
    "key_texts": (34737, "s"),
}
GDAL_METADATA, GDAL_NO_DATA = 42112, 42113
SOFTWARE = "somviewer"
_RGB, _PALETTE, _YCBCR = 2, 3, 6
_ALPHAS = (1, 2)
_LONGEST_WORLD_FILE = 2000


def tiff_library() -> Any:
    from_extra("imagecodecs", "geo", "GeoTIFF files")
    return from_extra("tifffile", "geo", "GeoTIFF files")


def read_geotiff(path: Path) -> RasterLayer:
    """The bands at full resolution, whether they are samples of one page or pages of one size."""
    library = tiff_library()
    with parsing(path, "a TIFF file"), _logged_errors() as errors, library.TiffFile(path) as file:
        first = file.pages.first
        size = first.imagelength, first.imagewidth
        pages = [page.aspage() for page in file.pages]
        pages = [page for page in pages if (page.imagelength, page.imagewidth) == size]
        masks, images = ([page for page in pages if page.is_mask == wanted] for wanted in (True, False))
        if first.dtype is None or first.dtype.kind not in "biuf":
            raise InputError(f"{path.name} holds {first.dtype or 'unusual'} pixels. Save its bands as real numbers.")
        count = sum(page.samplesperpixel * page.imagedepth for page in images)
        require_cells("The raster", math.prod(size), count, cell_bytes=first.dtype.itemsize + 4)
        planes: list[np.ndarray] = []
        has_data = _planes(masks[0])[0] != 0 if masks else None
        for index, page in enumerate(images):
            report(index / len(images))
            own = _planes(page)
            alphas = [
                len(own) - len(page.extrasamples) + at for at, kind in enumerate(page.extrasamples) if kind in _ALPHAS
            ]
            # Some writers call every band beyond the third alpha, but a real one is mostly clear or solid.
            if alphas == [len(own) - 1] and _is_alpha(own[-1]):
                has_data = own.pop() != 0
            planes += own
        grid = PixelGrid(*size, _georeference(first.tags) or world_file(path))
        bands = list(_bands(planes, first))
    damage = f"Some tags of {path.name} are damaged and were skipped. Check its place and its no-data value."
    return RasterLayer(stem_of(path), grid, bands, has_data, [damage] * bool(errors))


def world_file(path: Path) -> Georeference:
    """The place that a .tfw, .pgw, .jgw or .wld file beside a picture gives it, if there is one."""
    suffix = path.suffix.lower()
    for beside in (sibling(path, each) for each in (f"{suffix[:2]}{suffix[-1]}w", f"{suffix}w", ".wld")):
        if beside.is_file():
            with beside.open("rb") as file:
                words = file.read(_LONGEST_WORLD_FILE).split()
            try:
                a, d, b, e, x, y = (float(word.replace(b",", b".")) for word in words)
            except ValueError as error:
                raise InputError(
                    f"The world file {beside.name} must hold six numbers. Correct or remove it."
                ) from error
            rows = (a, b, 0, x - (a + b) / 2), (d, e, 0, y - (d + e) / 2), (0, 0, 0, 0), (0, 0, 0, 1)
            return Georeference(transformation=tuple(float(value) for row in rows for value in row))
    return Georeference()


@contextmanager
def _logged_errors() -> Iterator[list[logging.LogRecord]]:
    """What tifffile logs in place of raising. Without a handler, that and its warnings would reach the terminal."""

    def is_error(record: logging.LogRecord) -> bool:
        # Newer releases only warn of a skipped tag that the pixels do not need, as the georeference is.
        return record.thread == reader and (record.levelno >= logging.ERROR or "TiffTag.fromfile" in str(record.msg))

    logger, handler = logging.getLogger("tifffile"), BufferingHandler(sys.maxsize)
    handler.addFilter(is_error)
    reader = threading.get_ident()
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)


def _planes(page: Any) -> list[np.ndarray]:
    ends = [start + length for start, length in zip(page.dataoffsets, page.databytecounts, strict=True)]
    # tifffile would fill the tiles that a file lacks with zeros.
    if len(ends) < math.prod(page.chunked) or max(ends) > page.parent.filehandle.size:
        raise ValueError("its pixels end early")
    stored = page.asarray(squeeze=False)
    return [plane[..., sample] for stack in stored for plane in stack for sample in range(plane.shape[-1])]


def _is_alpha(plane: np.ndarray) -> bool:
    some = plane[:: 1 + len(plane) // 500]
    return bool(((some == 0) | (some == some.max())).mean() > 0.5)


def _georeference(tags: Any) -> Georeference | None:
    found: dict[str, Any] = {}
    for name, (code, kind) in GEO_TAGS.items():
        if (value := tags.valueof(code)) is not None:
            found[name] = _text(value) if kind == "s" else tuple(np.ravel(value).astype(kind).tolist())
    return Georeference(**found) if found.keys() & {"tiepoints", "transformation"} else None


def _bands(planes: list[np.ndarray], page: Any) -> Iterator[RasterBand]:
    no_data, items = None, _gdal_items(_text(page.tags.valueof(GDAL_METADATA, "")))
    with suppress(ValueError):
        no_data = float(_text(page.tags.valueof(GDAL_NO_DATA, "")).replace(",", "."))
    is_colour = page.photometric in (_RGB, _YCBCR) and len(planes) == 3
    for index, plane in enumerate(planes):
        own = items.get(str(index), {})
        names = {int(key[6:]): text for key, text in own.items() if re.fullmatch(r"class_-?\d+", key)}
        is_thematic = "thematic" in (own.get("layer_type", "").lower(), own.get("representationtype", "").lower())
        yield RasterBand(
            plane,
            own.get("description", ("red", "green", "blue")[index] if is_colour else ""),
            no_data,
            float(own.get("scale", 1)),
            float(own.get("offset", 0)),
            own.get("unittype", ""),
            names if names or is_thematic or page.photometric == _PALETTE else None,
            page.software == SOFTWARE,
        )


def _gdal_items(text: str) -> dict[str, dict[str, str]]:
    """GDAL's metadata by the band's index and the item's name in lower case. It escapes each text twice."""
    items: dict[str, dict[str, str]] = {}
    with suppress(ElementTree.ParseError):
        for item in ElementTree.fromstring(text) if "<!" not in text else ():
            if content := unescape(item.text or "", {"&quot;": '"'}).strip():
                items.setdefault(item.get("sample", ""), {})[item.get("name", "").lower()] = content
    return items


def _text(value: str | bytes) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
