"""Ordinary pictures, through Pillow."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from somviewer.core.errors import InputError
from somviewer.core.limits import require_cells
from somviewer.core.places.pixel_grid import PixelGrid
from somviewer.formats.files import PICTURE_KINDS, TIFF_SUFFIXES, slabs, stem_of
from somviewer.formats.geo.rasters.geotiff import world_file
from somviewer.formats.geo.rasters.raster_layers import RasterBand, RasterLayer, names_classes

PICTURE_FORMATS = PICTURE_KINDS | dict.fromkeys(TIFF_SUFFIXES, "TIFF")


@contextmanager
def decoding(path: Path) -> Iterator[Image.Image]:
    """The picture, not yet decoded. Whatever is wrong with it becomes an InputError."""
    try:
        with Image.open(path, formats=sorted({*PICTURE_FORMATS.values()})) as opened:
            yield opened
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(
            f"{path.name} is not a picture that somviewer can read. Choose a PNG, JPEG, WebP, TIFF, BMP or GIF file."
        ) from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{path.name} has too many pixels to open. Save a smaller copy, and open that.") from error
    except (OSError, SyntaxError, ValueError, Warning) as error:
        cause = getattr(error, "strerror", None) or f"the picture is damaged ({error})"
        raise InputError(f"Cannot read {path.name}: {cause}. Choose another picture.") from error


def read_photo(path: Path) -> RasterLayer:
    """Red, green and blue, or one grey band, upright and without its transparent pixels.

    A picture that is named as classes gives the numbers of its palette, or else each colour as a class.
    """
    name, georeference = stem_of(path), world_file(path)
    with decoding(path) as picture:
        require_cells("The picture", picture.width * picture.height, 4, cell_bytes=5)
        notes = [f"Only the first frame of {path.name} is read."] * getattr(picture, "is_animated", False)
        if not georeference.transform:
            ImageOps.exif_transpose(picture, in_place=True)
        has_data = _cells(picture, "RGBA")[..., 3] != 0 if picture.has_transparency_data else None
        if picture.mode.startswith(("I", "F")) or (picture.mode == "P" and names_classes(name)):
            bands = [RasterBand(_cells(picture, picture.mode), "grey")]
        elif picture.mode in ("1", "L", "LA"):
            bands = [RasterBand(_cells(picture, "L"), "grey")]
        else:
            bands = _colours(_cells(picture, "RGBA" if has_data is not None else "RGB"), names_classes(name))
    return RasterLayer(name, PixelGrid(picture.height, picture.width, georeference), bands, has_data, notes)


def _cells(picture: Image.Image, mode: str) -> np.ndarray:
    """In slabs, since Pillow holds the GIL while it copies."""
    parts = (picture.crop((0, rows.start, picture.width, rows.stop)) for rows in slabs(picture.height, picture.width))
    return np.concatenate([np.asarray(part if part.mode == mode else part.convert(mode)) for part in parts])


def _colours(cells: np.ndarray, may_be_classes: bool) -> list[RasterBand]:
    if may_be_classes:
        codes = cells[..., :3] @ np.array([2**16, 2**8, 1], np.int32)
        if len(used := np.unique(codes)) <= 64:
            return [RasterBand(codes, classes={code: f"#{code:06x}" for code in used.tolist() if code})]
    return [RasterBand(cells[..., index], name) for index, name in enumerate(("red", "green", "blue"))]
