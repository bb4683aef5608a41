"""Changing a map's segments by hand. Each function returns a new map, and the segments keep their names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from somviewer.core.analysis.samples import euclidean
from somviewer.core.data.subsets import mask_of
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.maps.unit_groups import Segments, numbered
from somviewer.core.segmentation.clusters import unit_weights, with_empty_units
from somviewer.core.segmentation.ward import ward_within


def merge_segments(som: Map, indices: Sequence[int]) -> Map:
    """The map with the segments at `indices` as one, under the name of the largest of them that was given a name."""
    segments, chosen = som.require_segments(), np.unique(indices).tolist()
    if len(chosen) < 2:
        raise InputError("Choose at least two segments to merge.")
    of_unit = segments.of_unit.copy()
    of_unit[np.concatenate([segments.units_of(index) for index in chosen])] = chosen[0]
    sizes, names = np.bincount(segments.of_unit, som.training.hits, len(segments)), _given_names(segments)
    names[chosen[0]] = names[max(chosen, key=lambda index: (bool(names[index]), sizes[index]))]
    return _edited(som, of_unit, names)


def split_segment(som: Map, index: int) -> Map:
    """The map with the segment at `index` cut in two by Ward's method. The smaller part is a new, last segment."""
    segments = som.require_segments()
    if len(units := segments.units_of(index)) < 2:
        raise InputError(f"'{segments.names[index]}' is a single unit, so it cannot be split.")
    inner = np.searchsorted(units, som.edges[(segments.of_unit[som.edges] == index).all(1)])
    weights = with_empty_units(unit_weights(som.training.hits, som.units))[units]
    halves = ward_within(euclidean(som, som.codebook[units]), weights, inner, 0 * units, 2)[-1]
    return paint_segment(som, units[halves == np.bincount(halves, weights).argmin()])


def paint_segment(som: Map, units: Any, index: int | None = None) -> Map:
    """The map with `units` (indices or a boolean mask) in the segment at `index`, or by default in a new, last one.

    A segment that is left without units goes, and those after it move up.
    """
    segments = som.require_segments()
    if index is not None:
        segments.units_of(index)
    of_unit = np.where(mask_of(units, som.units, "unit"), len(segments) if index is None else index, segments.of_unit)
    return som if np.array_equal(of_unit, segments.of_unit) else _edited(som, of_unit, [*_given_names(segments), ""])


def _given_names(segments: Segments) -> list[str]:
    return ["" if name == numbered(index) else name for index, name in enumerate(segments.names)]


def _edited(som: Map, of_unit: np.ndarray, names: list[str]) -> Map:
    used, of_unit = np.unique(of_unit, return_inverse=True)
    plain = tuple(map(numbered, range(len(used))))
    segments = replace(som.require_segments(), of_unit=of_unit, names=plain, natural=False, edited=True)
    given = {index: names[before] for index, before in enumerate(used) if names[before]}
    return som.replace(segments=segments.remembering(segments.given_names).with_names(given))
