"""Which of a table's columns, or of a map's features, make up which picture."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from somviewer.core.data.columns import Column, Feature, distinct_names
from somviewer.core.data.lazy import LazyColumn, LazyMatrix, column_of
from somviewer.core.errors import InputError
from somviewer.core.fields.field import Field, as_pictures
from somviewer.core.wording import listed


@dataclass(frozen=True, eq=False)
class FieldFeatures:
    """The `features`, by their index, that are the `pixels` of a field."""

    field: Field
    features: np.ndarray
    pixels: np.ndarray

    def pictures(self, values: np.ndarray) -> np.ndarray:
        """... x the field's shape from ... x all features. A pixel that is no feature, such as land, is NaN."""
        return as_pictures(self.field, self.pixels, values[..., self.features])


def fields_of(columns: Iterable[Column]) -> tuple[Field, ...]:
    """The fields that have a pixel among the features."""
    return tuple({c.field.name: c.field for c in columns if c.field and c.role == "feature"}.values())


def features_by_field(features: Sequence[Feature]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for index, feature in enumerate(features):
        if feature.field is not None:
            found.setdefault(feature.field, []).append(index)
    return found


def field_features(fields: Sequence[Field], features: Sequence[Feature]) -> dict[str, FieldFeatures]:
    """By the name of each field."""
    members, found = features_by_field(features) if fields else {}, {}
    for field in fields:
        pixels = np.array([features[index].pixel for index in members.get(field.name, ())], int)
        if len(pixels) and 0 <= pixels.min() <= pixels.max() < field.size:
            found[field.name] = FieldFeatures(field, np.array(members[field.name]), pixels)
    return found


def row_shape_of(fields: Sequence[Field]) -> tuple[int, ...] | None:
    """That of the one field, or fields x that shape if several have the same."""
    if len({field.shape for field in fields}) != 1:
        return None
    return fields[0].shape if len(fields) == 1 else (len(fields), *fields[0].shape)


def pixel_columns(field: Field, matrix: np.ndarray | LazyMatrix, start: int, pixels: np.ndarray) -> list[Column]:
    """The columns of `matrix` from `start` on as these pixels of a field, each weighted by its area."""
    names, areas = distinct_names(field.pixel_names()), field.areas().tolist()
    return [
        Column(
            names[pixel],
            column_of(matrix, index),
            unit=field.unit,
            weight=areas[pixel],
            field=field,
            pixel=pixel,
        )
        for index, pixel in enumerate(pixels.tolist(), start)
    ]


def masked_columns(columns: Sequence[Column], features: Sequence[Feature]) -> list[Column]:
    """An empty column for each of a map's pixels that lies on the data's grid, but has no value in any of its rows."""
    own = {column.name for column in columns}
    lacking = {feature.name for feature in features if feature.field and feature.name not in own}
    if not lacking or not (fields := fields_of(columns)):
        return []
    cells = next(column.cells for column in columns if column.field and column.role == "feature")
    blank = LazyColumn(cells.source, -1) if isinstance(cells, LazyColumn) else np.full(len(cells), np.nan, np.float32)
    return [Column(name, blank) for field in fields for name in distinct_names(field.pixel_names()) if name in lacking]


def picture_field(shape: Any) -> Field:
    if not isinstance(shape, Sequence) or not all(isinstance(side, Integral) for side in shape):
        raise InputError(f"The shape of a row is a height and a width, such as (8, 8), and not {shape!r}.")
    return Field("picture", tuple(map(int, shape)))


def as_picture(columns: Sequence[Column], shape: Any, start: str | None = None) -> list[Column]:
    """The columns, with as many of them as `shape` has pixels made one picture, line by line. None undoes that."""
    plain = [replace(column, field=None, pixel=None) if column.field else column for column in columns]
    if shape is None:
        return plain
    field = picture_field(shape)
    pixel = {column: index for index, column in enumerate(_pixel_columns(plain, field.size, start))}
    return [replace(c, role="feature", reason="", field=field, pixel=pixel[c]) if c in pixel else c for c in plain]


def likely_shape(columns: Sequence[Column]) -> tuple[int, int]:
    """The squarest picture that the columns could make up, to start a dialog with."""
    count = max(len(_candidates(columns)[0]), 1)
    # A table without a header may have its classes beside the pixels.
    count -= count > 4 and math.isqrt(count - 1) ** 2 == count - 1
    height = next(side for side in range(math.isqrt(count), 0, -1) if not count % side)
    return height, count // height


def likely_start(columns: Sequence[Column], pixels: int) -> str | None:
    """The first pixel, where one column is left over. That is the end with more values: classes, and not a corner."""
    candidates = _candidates(columns)
    if any(len(each) == pixels for each in candidates) or len(numbers := candidates[0]) != pixels + 1:
        return None
    first, last = (len(np.unique(column.take(slice(500)).array())) for column in (numbers[0], numbers[-1]))
    return numbers[first > last].name


def _candidates(columns: Sequence[Column]) -> list[list[Column]]:
    """The numbers with the commonest stem of their names, the features among them, all features, and all numbers."""
    numbers = [column for column in columns if column.kind == "number"]
    stems = [re.sub(r"\d+", "", column.name) for column in numbers]
    commonest = next(iter(Counter(stems).most_common(1)), ("",))[0]
    alike = [column for column, stem in zip(numbers, stems, strict=True) if stem == commonest]
    features = [[column for column in each if column.role == "feature"] for each in (alike, numbers)]
    return [alike, *features, numbers]


def _pixel_columns(columns: Sequence[Column], count: int, start: str | None) -> list[Column]:
    candidates = _candidates(columns)
    numbers = candidates[-1]
    names = [column.name for column in numbers]
    if start is None and (fitting := [each for each in candidates if len(each) == count]):
        return fitting[0]
    if start is None and len(numbers) > count:
        raise InputError(
            f"The picture has {count:,} pixels, and the table has {len(numbers):,} columns of numbers. Name the column "
            "that is its first pixel, or make the others labels."
        )
    if start is not None and start not in names:
        raise InputError(f"There is no column of numbers named '{start}'. Choose one of {listed(names, 12)}.")
    picked = numbers[names.index(start) if start else 0 :][:count]
    if len(picked) < count:
        where = f" from '{start}' on" if start else ""
        raise InputError(f"The picture has {count:,} pixels, but there are {len(picked):,} columns of numbers{where}.")
    return picked
