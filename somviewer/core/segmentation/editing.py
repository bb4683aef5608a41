"""Changing a map's segments by hand. Each function returns a new map, and the segments keep their names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from somviewer.core.analysis.samples import euclidean
from somviewer.core.errors import InputError, require_count
from somviewer.core.maps.map import Map
from somviewer.core.maps.unit_groups import Segments, numbered
from somviewer.core.segmentation.clusters import unit_weights, with_empty_units
from somviewer.core.segmentation.ward import ward_within


def merge_segments(som: Map, indices: Sequence[int]) -> Map:
    """The map with the segments at `indices` as one, under the name of the largest of them that was given a name."""
    segments, chosen = _segments(som, *indices), sorted(set(indices))
    if len(chosen) < 2:
        raise InputError("Choose at least two segments to merge.")
    sizes, names = np.bincount(segments.of_unit, som.training.hits, len(segments)), _given_names(segments)
    names[chosen[0]] = names[max(chosen, key=lambda index: (bool(names[index]), sizes[index]))]
    return _edited(som, np.where(np.isin(segments.of_unit, chosen), chosen[0], segments.of_unit), names)


def split_segment(som: Map, index: int) -> Map:
    """The map with the segment at `index` cut in two by Ward's method. The smaller part is a new, last segment."""
    segments = _segments(som, index)
    units = np.flatnonzero(segments.of_unit == index)
    if len(units) < 2:
        raise InputError(f"'{segments.names[index]}' is a single unit, so it cannot be split.")
    inner = np.searchsorted(units, som.edges[(segments.of_unit[som.edges] == index).all(1)])
    weights = with_empty_units(unit_weights(som.training.hits, som.units))[units]
    halves = ward_within(euclidean(som, som.codebook[units]), weights, inner, 0 * units, 2)[-1]
    return paint_segment(som, units[halves == np.bincount(halves, weights).argmin()])


def paint_segment(som: Map, units: Any, index: int | None = None) -> Map:
    """The map with `units` (indices or a boolean mask) in the segment at `index`, or by default in a new, last one.

    A segment that is left without units goes, and those after it move up.
    """
    segments = _segments(som, *(() if index is None else (index,)))
    of_unit = segments.of_unit.copy()
    try:
        of_unit[units] = len(segments) if index is None else index
    except IndexError as error:
        raise InputError(f"The units must be indices from 0 to {som.units - 1}, or a mask of that many.") from error
    return som if np.array_equal(of_unit, segments.of_unit) else _edited(som, of_unit, [*_given_names(segments), ""])


def _segments(som: Map, *indices: int) -> Segments:
    if not som.segments:
        raise InputError("This map has no segments to change. Give it some with segment(map, data).")
    for index in indices:
        if require_count("index of a segment", index, 0) >= len(som.segments):
            raise InputError(f"The segments are 0 to {len(som.segments) - 1}, so there is no segment {index}.")
    return som.segments


def _given_names(segments: Segments) -> list[str]:
    return ["" if name == numbered(index) else name for index, name in enumerate(segments.names)]


def _edited(som: Map, of_unit: np.ndarray, names: list[str]) -> Map:
    used, of_unit = np.unique(of_unit, return_inverse=True)
    plain = tuple(map(numbered, range(len(used))))
    segments = replace(_segments(som), of_unit=of_unit, names=plain, natural=False, edited=True)
    given = {index: names[before] for index, before in enumerate(used) if names[before]}
    return som.replace(segments=segments.remembering(segments.given_names).with_names(given))
