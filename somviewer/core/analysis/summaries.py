"""One value or label per unit that sums up its rows, and an order for the component planes."""

import math
from typing import Any

import numpy as np

from somviewer.core.analysis.samples import affordable, euclidean, sample_rows, squared_distances
from somviewer.core.chunks import map_chunks, sample
from somviewer.core.data.columns import Categories, Column, distinct_names
from somviewer.core.errors import InputError, require_count, require_one_of
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.maps.neighbourhood import kernel_weights, smooth

PARETO_QUANTILE = 0.18
_MOST_CLUSTERED = 1500


def class_counts(ev: Evaluation, categories: Any, most: int = 8) -> tuple[np.ndarray, list[str]]:
    """Each unit's hits by class (units x classes), and the classes' names.

    `categories` is a column's name, or one class per row. The `most` frequent classes come in their own order, then
    "other" for the rest and "(none)" for empty cells. Only classes with hits are listed.
    """
    require_count("number of classes", most)
    categories = (ev.data.column(categories) if isinstance(categories, str) else Column.of("", categories)).categories
    if len(categories) != len(ev.data):
        raise InputError(f"There are {len(categories):,} classes for {len(ev.data):,} rows. Give one per row.")
    codes = categories.codes[ev.is_mapped]
    totals = np.bincount(codes + 1, minlength=len(categories.names) + 1)[1:]
    kept = np.sort(np.argsort(-totals, kind="stable")[:most])
    width = len(kept) + 2
    place = np.append(np.full(len(totals), width - 2), width - 1)
    place[kept] = np.arange(len(kept))
    keys = ev.bmu[ev.is_mapped].astype(np.int64) * width + place[codes]
    counts = np.bincount(keys, minlength=ev.map.units * width).reshape(-1, width)
    own = categories.names[kept].tolist()
    names, used = [*own, *distinct_names([*own, "other", "(none)"])[-2:]], np.flatnonzero(counts.any(0))
    return counts[:, used], [names[index] for index in used]


def unit_labels(ev: Evaluation, column_name: str, by: str = "vote") -> list[str]:
    """A text per unit from a column of its rows, '' where they have none.

    By "vote" it is the most frequent value, with ties going to the first in the column's own order. By "name" it is
    that of the row nearest the unit, followed by "+n" if the unit has n more rows.

    A vote on a target with classes is that of the rows which it learned from, so new rows never vote on themselves.
    Nor do the rows that were left out of training in the map's own table. In any other case the rows of `ev` vote,
    so to test labels against new rows, pass the evaluation of the training table.
    """
    require_one_of("way to label units", by, ("vote", "name"))
    if by == "vote" and (target := ev.map.targets.get(column_name)) and target.classes:
        return ["" if np.isnan(vote) else target.classes[int(vote)] for vote in target.votes.tolist()]
    column, labels = ev.data.column(column_name), [""] * ev.map.units
    known = column.cells.codes >= 0 if isinstance(column.cells, Categories) else ~np.isnan(column.array())
    rows = np.flatnonzero(known & ev.is_mapped)
    if by == "name":
        for row in rows[_lowest_per_unit(ev.bmu[rows], ev.distance[rows], len(labels))].tolist():
            others = ev.hits[ev.bmu[row]] - 1
            labels[ev.bmu[row]] = column.text(row) + (f" +{others}" if others else "")
        return labels
    rows = rows if ev.seen is None else rows[ev.seen[rows]]
    names, codes = column.categories.names, column.categories.codes
    keys, votes = np.unique(ev.bmu[rows].astype(np.int64) * len(names) + codes[rows], return_counts=True)
    units, codes = np.divmod(keys, max(len(names), 1))
    for winner in _lowest_per_unit(units, -votes.astype(float), len(labels)):
        labels[units[winner]] = names[codes[winner]]
    return labels


def _lowest_per_unit(units: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """For each unit that occurs in `units`, the first index at which it has its lowest value."""
    lowest = np.full(count, np.inf)
    np.minimum.at(lowest, units, values)
    candidates = np.flatnonzero(values == lowest[units])
    return candidates[np.unique(units[candidates], return_index=True)[1]]


def hit_density(ev: Evaluation, radius: float = 1.0) -> np.ndarray:
    """Hits per unit as a Gaussian-weighted mean over the units around it, so that the map's rim is not dimmed."""
    if not 0 <= radius < math.inf:
        raise InputError(f"The smoothing radius must be a finite number of at least 0, not {radius!r}.")
    som, values = ev.map, np.column_stack([ev.hits, np.ones(ev.map.units)])
    sums = smooth(som.grid, values, "gaussian", radius) if som.grid else _smooth_along_edges(som, values, radius)
    return np.maximum(sums[:, 0] / sums[:, 1], 0)


def _smooth_along_edges(som: Map, values: np.ndarray, radius: float) -> np.ndarray:
    """Distance on a mesh is the number of steps, so nothing leaks between its parts."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    graph = csr_array((np.ones(len(som.edges)), som.edges.T.astype(np.int32)), shape=(som.units, som.units))

    def around(units: slice) -> np.ndarray:
        steps = dijkstra(graph, directed=False, indices=np.arange(units.start, units.stop), limit=6 * radius)
        return kernel_weights("gaussian", steps**2, radius) @ values

    return np.concatenate(list(map_chunks(around, som.units, max(1, 2**18 // som.units))))


def p_matrix(ev: Evaluation) -> np.ndarray:
    """Ultsch's density: per unit, how many rows lie within the Pareto radius of its codebook vector.

    Missing values are taken from the row's BMU. On big data the count is scaled up from a seeded sample.
    """
    som = ev.map
    rows = sample_rows(ev, affordable(som, int(np.clip(5e7 // som.units, 2000, 10_000))))
    if not len(rows):
        return np.zeros(som.units)
    points = euclidean(som, som.codebook[ev.bmu[rows]] + np.nan_to_num(ev.residuals(rows)))
    codebook, limit = euclidean(som, som.codebook), _pareto_radius(points) ** 2

    def count(units: slice) -> np.ndarray:
        return np.count_nonzero(squared_distances(codebook[units], points) <= limit, axis=1)

    return np.concatenate(list(map_chunks(count, som.units, 64))) * (ev.mapped_rows / len(rows))


def _pareto_radius(points: np.ndarray) -> float:
    """Pairs of equal rows are left out, or data with many repeats would get a radius of 0."""
    from scipy.spatial.distance import pdist

    distances = pdist(sample(points, 700))
    return float(np.quantile(distances[distances > 0], PARETO_QUANTILE)) if distances.any() else math.inf


def u_star_matrix(ev: Evaluation, density: np.ndarray | None = None) -> np.ndarray:
    """Ultsch's U*-matrix, per unit: the U-matrix lowered where rows are dense and raised where they are sparse.

    `density` is the P-matrix, if it is at hand. A unit with no neighbour has NaN.
    """
    density = p_matrix(ev) if density is None else density
    factor = (density.max() - density) / (density.max() - density.mean()) if np.ptp(density) else 1.0
    return ev.map.u_matrix().ravel() * factor


def order_planes(som: Map) -> np.ndarray:
    """The feature indices, with strongly correlated planes (of either sign) side by side, and flat ones last."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    spans = np.ptp(som.codebook, axis=0)
    varies = spans > 1e-12 * np.abs(som.codebook).max(0)
    order = np.flatnonzero(varies)
    if len(order) > _MOST_CLUSTERED:
        # All correlations would not fit in memory. Planes that are alike point the same way, or the opposite.
        planes = sample(som.codebook, 500)[:, order]
        planes = (planes - planes.mean(0)) / np.maximum(planes.std(0), 1e-300)
        first, second = np.linalg.eigh(planes @ planes.T)[1][:, :-3:-1].T @ planes
        order = order[np.argsort(np.arctan2(second, first) % np.pi, kind="stable")]
    elif len(order) > 2:
        likeness = np.abs(np.corrcoef((som.codebook[:, order] / spans[order]).T))
        # The optimal ordering takes cubic time.
        tree = linkage(1 - likeness[np.triu_indices(len(order), 1)], "average", optimal_ordering=len(order) <= 300)
        order = order[leaves_list(tree)]
    return np.append(order, np.flatnonzero(~varies))
