"""The paths of many rows, gathered so that they can be drawn."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.paths import edge_traffic, shortest_paths


@dataclass(frozen=True, eq=False)
class Bundle:
    """`paths` lists the units from BMU to second BMU, `counts` how many rows take each, out of `total` such pairs."""

    paths: list[np.ndarray]
    counts: np.ndarray
    total: int


def common_paths(evaluation: Evaluation, rows: np.ndarray, most: int = 12) -> Bundle:
    """The most travelled paths of the rows in a boolean mask, those of topographic errors first.

    Where they are more than `most`, links between neighbours say nothing, and only errors are given.
    """
    first, second, counts = evaluation.pairs.among(rows)
    adjacent = evaluation.map.graph.adjacent(first, second)
    top = np.lexsort((-counts, adjacent))[:most]
    top = top[~adjacent[top]] if len(counts) > most else top
    return Bundle(shortest_paths(evaluation.map, first[top], second[top]), counts[top], len(counts))


def error_traffic(evaluation: Evaluation) -> np.ndarray:
    """For each of the map's edges, how many topographic errors have their path along it."""
    return edge_traffic(evaluation.map, *evaluation.pairs.among(evaluation.is_topographic_error))
