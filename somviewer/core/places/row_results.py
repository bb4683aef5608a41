"""The results that have one value per row, and so can be drawn or written at the rows' places."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.maps.unit_groups import UnitGroups
from somviewer.core.palettes import class_colour, deep_segment_colour

MAP_COLOURS = "map_colours"
_FITS, _BROKEN = "#c9ced6", "#d55e00"


@dataclass(frozen=True)
class RowClass:
    """`code` stands for the class in a raster."""

    name: str
    code: int
    colour: str


@dataclass(frozen=True, eq=False)
class RowResult:
    """`values` are numbers with NaN for none or, where there are `classes`, indices into those with -1 for none."""

    values: np.ndarray
    classes: tuple[RowClass, ...] = ()

    def numbers(self, rows: np.ndarray) -> np.ndarray:
        """The numbers or class codes of some rows, with NaN for none."""
        if not self.classes:
            return self.values[rows]
        return np.array([*(each.code for each in self.classes), np.nan])[self.values[rows]]


def result_titles(som: Map) -> dict[str, str]:
    """The name of each result that the map has, and its title."""
    return {name: title for name, (title, _) in _results(som).items()}


def row_result(evaluation: Evaluation, name: str) -> RowResult:
    """One of `result_titles`. For "segment" the map must have its segments."""
    results = _results(evaluation.map)
    require_one_of("result", name, results)
    return results[name][1](evaluation)


def column_result(column: Column, known: Sequence[str] = ()) -> RowResult:
    """A column of the table. Those of its classes that are `known` have the colours of their predictions."""
    if not (isinstance(column.cells, Categories) or known):
        return RowResult(column.array())
    groups = column.categories
    return _classified(groups.codes, groups.names.tolist(), known)


def _results(som: Map) -> dict[str, tuple[str, Callable[[Evaluation], RowResult]]]:
    results: dict[str, tuple[str, Callable[[Evaluation], RowResult]]] = {
        "segment": ("Segment", lambda ev: _grouped(ev.segment, ev.map.segments, deep_segment_colour)),
        "bmu": ("BMU", lambda ev: RowResult(np.where(ev.is_mapped, ev.bmu.astype(np.float32), np.nan))),
        "quantization_error": ("Quantization error", lambda ev: RowResult(ev.distance)),
    }
    if som.grid or len(som.edges):
        results["topographic_error"] = "Topographic error", _topographic
    if som.regions:
        results["region"] = "Region", lambda ev: _grouped(ev.region, ev.map.regions, class_colour)
    for name, target in som.targets.items():
        sureness = "confidence" if target.classes else "spread"
        results[f"predicted_{name}"] = f"Predicted {name}", partial(_predicted, name)
        results[f"{sureness}_{name}"] = f"{sureness.capitalize()} of {name}", partial(_sureness, name)
    return results


def _grouped(of_rows: np.ndarray, groups: UnitGroups | None, colour: Callable[[int], str]) -> RowResult:
    if not groups:
        raise InputError("The map has no segments. Segment it first.")
    return RowResult(of_rows, tuple(RowClass(name, at + 1, colour(at)) for at, name in enumerate(groups.names)))


def _topographic(evaluation: Evaluation) -> RowResult:
    values = np.where(evaluation.is_mapped, evaluation.is_topographic_error, np.int8(-1))
    return RowResult(values, (RowClass("BMUs are neighbours", 0, _FITS), RowClass("topographic error", 1, _BROKEN)))


def _predicted(name: str, evaluation: Evaluation) -> RowResult:
    found = evaluation.predictions.of[name]
    if not found.target.classes:
        return RowResult(found.values)
    return _classified(np.where(np.isnan(found.values), -1, found.values).astype(np.int32), found.target.classes)


def _sureness(name: str, evaluation: Evaluation) -> RowResult:
    return RowResult(evaluation.predictions.of[name].sureness)


def _classified(codes: np.ndarray, names: Sequence[str], known: Sequence[str] = ()) -> RowResult:
    """Classes that are whole numbers keep those as their codes. Others are numbered from 1."""
    are_numbers = all(re.fullmatch(r"0|-?[1-9]\d{0,6}", name) for name in names)
    ordered = [*known, *sorted(set(names) - set(known))] if known else list(names)
    place = {name: index for index, name in enumerate(ordered)}
    classes = (
        RowClass(name, int(name) if are_numbers else place[name] + 1, class_colour(place[name])) for name in names
    )
    return RowResult(codes, tuple(classes))
