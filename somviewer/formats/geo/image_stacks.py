"""Stacks of images as data, with one row for each: a folder of picture files, or an array."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.chunks import map_items
from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.lazy import LazyMatrix
from somviewer.core.errors import InputError
from somviewer.core.fields.field import Field
from somviewer.core.fields.row_shapes import picture_field, pixel_columns
from somviewer.core.limits import require_cells
from somviewer.core.progress import stage
from somviewer.core.wording import counted
from somviewer.formats.files import PICTURE_KINDS, TIFF_SUFFIXES, parsing

_KINDS = PICTURE_KINDS | dict.fromkeys(TIFF_SUFFIXES, "TIFF") | dict.fromkeys((".pgm", ".ppm"), "PPM")
# Distances between pictures depend on their coarse shapes, so larger ones are scaled down to this many pixels a side.
_LONGEST_SIDE = 64


def stack_of(
    values: np.ndarray | LazyMatrix, field: Field, labels: Mapping[str, Any], notes: Sequence[str] = ()
) -> Dataset:
    """`values` is pictures x the pixels of `field`."""
    columns = [Column.of(name, cells, "label") for name, cells in labels.items()]
    columns += pixel_columns(field, values, 0, np.arange(field.size))
    return Dataset.from_columns(columns, notes=notes, values=values if isinstance(values, np.ndarray) else None)


def read_folder(folder: Path, row_shape: Any = None) -> Dataset:
    """The pictures in a folder and below it, in the order of their names. A label has each one's subfolder.

    All are brought to `row_shape`: by default their commonest size, scaled down if large, and in colour if any is.
    """
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in _KINDS and path.is_file())
    paths = [path for path in paths if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    if not paths:
        raise InputError(f"{folder} is a folder without pictures. Choose a file in it.")
    with stage(0, 0.1):
        shapes = list(map_items(_shape_of, paths))
    if row_shape is None:
        sides = np.array(Counter(shape[:2] for shape in shapes).most_common(1)[0][0])
        sides = np.rint(sides * min(1, _LONGEST_SIDE / sides.max())).clip(1).astype(int)
        row_shape = (*sides.tolist(), *max(shape[2:] for shape in shapes))
    field = picture_field(row_shape)
    require_cells("The stack of pictures", len(paths), field.size, cell_bytes=4)
    values = np.empty((len(paths), field.size), np.float32)
    with stage(0.1, 1):
        for index, pixels in enumerate(map_items(lambda path: _pixels(path, field.shape), paths)):
            values[index] = pixels.ravel()
    labels = {"file": [path.name for path in paths]}
    if len(set(below := [path.parent.relative_to(folder).as_posix() for path in paths])) > 1:
        labels["folder"] = below
    changed = sum(shape[:2] != field.shape[:2] for shape in shapes)
    note = f"Scaled to {field.shape[0]} x {field.shape[1]} pixels and cropped to fit: {counted(changed, 'picture')}."
    return stack_of(values, field, labels, [note] * bool(changed))


def _opened(path: Path) -> Any:
    from PIL import Image

    return Image.open(path, formats=sorted(set(_KINDS.values())))


def _shape_of(path: Path) -> tuple[int, ...]:
    with parsing(path, "a picture"), _opened(path) as picture:
        # A camera that was held upright says so in this tag.
        is_turned = picture.format == "JPEG" and picture.getexif().get(0x112, 1) > 4
        is_grey = picture.mode.startswith(("1", "L", "I", "F"))
        return (*(picture.size if is_turned else picture.size[::-1]), *[3] * (not is_grey))


def _pixels(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    from PIL import Image, ImageOps

    with parsing(path, "a picture"), _opened(path) as stored:
        # A JPEG file can skip detail as it is decoded.
        stored.draft(None, (2 * max(shape[:2]),) * 2)
        picture = ImageOps.exif_transpose(stored)
        if picture.has_transparency_data:
            picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
        is_deep = picture.mode.startswith(("I", "F")) and len(shape) == 2
        picture = picture.convert("F" if is_deep else "L" if len(shape) == 2 else "RGB")
        return np.asarray(ImageOps.fit(picture, shape[1::-1], Image.Resampling.BILINEAR))  # type: ignore[arg-type]
