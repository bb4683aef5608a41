"""The evidence for natural groups: how many rows link each pair of units, and how closely rows lie around each."""

import math
from dataclasses import dataclass

import numpy as np

from somviewer.core.analysis.samples import affordable, euclidean
from somviewer.core.chunks import map_chunks, sample
from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.map import Map
from somviewer.core.progress import report, stage
from somviewer.core.segmentation.kmeans import nearest
from somviewer.core.sums import sum_by_unit

MOST_ROWS = 16_000
# So many rows have their neighbours looked up, and stand for the others of their site.
_MOST_QUERIES = 2000
# More sites would have only a few of the sampled rows each, and merging them takes quadratic time.
_MOST_SITES = 1200
_MOST_DIMENSIONS = 24
_MOST_LINKS = 10
_MOST_TWINS = 0.02
# Beyond this, a tree prunes too little to beat a matrix product.
_TREE_DIMENSIONS = 5


@dataclass(frozen=True, eq=False)
class Links:
    """A sample of rows gathered at sites, which are units with hits, each moved to the centroid of its rows.

    points: rows x dimensions, in which plain distance is the map's. `site_of_point` has each one's nearest site.
    sites: sites x dimensions. `unit_of_site` has the unit of each, and `site_of_unit` the site nearest each unit.
    neighbours: how many nearest rows each row links to.
    reach: per site, the mean distance from a row to the last of those. It is short where rows are dense.
    pairs, weights: the pairs of sites that are linked, and by how many rows' worth of links.
    """

    points: np.ndarray
    site_of_point: np.ndarray
    sites: np.ndarray
    unit_of_site: np.ndarray
    site_of_unit: np.ndarray
    neighbours: int
    reach: np.ndarray
    pairs: np.ndarray
    weights: np.ndarray

    def strengths(self) -> np.ndarray:
        """Each link's weight as a share of the strongest link at either of its ends."""
        best = np.zeros(len(self.sites))
        np.maximum.at(best, self.pairs, self.weights[:, None])
        return self.weights / best[self.pairs].max(1, initial=0)


def find_links(som: Map, data: Dataset) -> Links | None:
    """The links in `data`, which has the map's features. None if its rows fall on fewer than two sites."""
    with stage(0, 0.2):
        points, bmu = _sampled_points(som, data)
    if len(units := np.unique(bmu)) < 2:
        return None
    places = euclidean(som, som.codebook)
    if len(units) > _MOST_SITES:
        units = sample(units, _MOST_SITES)
        with stage(0.2, 0.2):
            bmu = units[nearest(points, places[units])[0]]
    hits = np.bincount(bmu, minlength=som.units)
    units = np.flatnonzero(hits)
    places[units] = sum_by_unit(points, bmu, som.units)[units] / hits[units, None]
    if points.shape[1] > _MOST_DIMENSIONS:
        axes = _main_axes(places[sample(units, 500)])
        points, places = points @ axes, places @ axes
    with stage(0.2, 0.4):
        used, site_of_point = np.unique(nearest(points, places[units])[0], return_inverse=True)
        units = units[used]
        site_of_unit = nearest(places, places[units])[0]
    if len(units) < 2:
        return None
    neighbours = min(max(8, round(0.7 * math.sqrt(len(points)))), len(points) - 1)
    with stage(0.4, 1):
        linked = _linked_sites(points, site_of_point, neighbours)
    return Links(points, site_of_point, places[units], units, site_of_unit, neighbours, *linked)


def _sampled_points(som: Map, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Some of the rows that count, as points with no gaps, and their BMUs."""
    rows = sample(np.flatnonzero(som.training.row_weights(data)), affordable(som, MOST_ROWS))
    values = np.asarray(data.values[rows])
    scaled = som.scaling.for_training.apply(values[_without_copies(values)])
    bmu = nearest(scaled, som.codebook, som.mask)[0]
    scaled, bmu, random = scaled[bmu >= 0], bmu[bmu >= 0], np.random.default_rng(0)
    if len(bmu):
        _spread_ties(scaled, random)
        _fill_gaps(scaled, som.codebook, bmu, random)
    return euclidean(som, scaled), bmu


def _without_copies(values: np.ndarray) -> np.ndarray | slice:
    """Which rows to keep if cases are repeated, as after a join. Each bunch of copies would pass for a dense group.

    Rows that are equal by chance, as ratings are, all stay. A row with far more copies than most keeps its share.
    """
    firsts: dict[bytes, int] = {}
    first, counts = np.unique(
        [firsts.setdefault(row.tobytes(), at) for at, row in enumerate(values)], return_counts=True
    )
    if not len(first) or (usual := int(np.quantile(counts, 0.9))) == 1:
        return slice(None)
    # How many of the other cases one would equal, if the features were independent.
    twins = float(len(first))
    for cells in values[first].T:
        twins *= np.square(np.unique(cells, return_counts=True)[1] / len(first)).sum()
        if twins < _MOST_TWINS:
            return np.sort(np.repeat(first, -(-counts // usual)))
    return slice(None)


def _spread_ties(scaled: np.ndarray, random: np.random.Generator) -> None:
    """Spread each repeated value halfway to the next, so that the gaps in a rating scale do not pass for valleys."""
    repeats = np.diff(np.sort(sample(scaled, 200), axis=0), axis=0) == 0
    for feature in np.flatnonzero(4 * repeats.sum(0) > len(repeats)):
        report(1)
        known = np.flatnonzero(~np.isnan(scaled[:, feature]))
        cells = scaled[known, feature]
        values, counts = np.unique(cells, return_counts=True)
        steps = np.diff(values)
        # A longer step, as to the 1 of a rare flag, is a real gap on the map.
        steps[steps > 2.5 * cells.std()] = 0
        below, above = np.append(steps[:1], steps), np.append(steps, steps[-1:])
        if len(steps):
            place, share = np.searchsorted(values, cells), random.random(len(cells))
            scaled[known, feature] += (counts > 1)[place] * (share * (below + above)[place] - below[place]) / 2


def _fill_gaps(scaled: np.ndarray, codebook: np.ndarray, bmu: np.ndarray, random: np.random.Generator) -> None:
    """Fill each gap with the BMU's value plus another row's residual. The BMU's alone would make false peaks."""
    for feature in np.flatnonzero(np.isnan(scaled).any(0)):
        fitted = codebook[bmu, feature]
        residuals = scaled[:, feature] - fitted
        gaps = np.isnan(residuals)
        scaled[gaps, feature] = fitted[gaps] + (0 if gaps.all() else random.choice(residuals[~gaps], gaps.sum()))


def _main_axes(places: np.ndarray) -> np.ndarray:
    """Features x axes: the orthonormal directions in which the places vary most."""
    return np.linalg.svd(places - places.mean(0), full_matrices=False)[2][:_MOST_DIMENSIONS].T


def _linked_sites(points: np.ndarray, site: np.ndarray, neighbours: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each site's reach, the linked pairs of sites, and their weights."""
    sizes, order = np.bincount(site), np.argsort(site, kind="stable")
    count = len(sizes)
    rank = np.arange(len(site)) - (np.cumsum(sizes) - sizes)[site[order]]
    queries = order[rank < sizes[site[order]] * (_MOST_QUERIES / len(site))]
    reach, found = _nearest_rows(points, queries, neighbours + 1)
    asked = np.bincount(site[queries])
    keys, links = np.unique(site[queries, None] * count + site[found], return_counts=True)
    start, end = np.divmod(keys, count)
    across = start != end
    weights = (links * (sizes / asked / neighbours)[start])[across]
    keys, pair = np.unique((np.minimum(start, end) * count + np.maximum(start, end))[across], return_inverse=True)
    both, upward = np.bincount(pair, weights), np.bincount(pair, weights * (start < end)[across])
    # Links count mainly where they are returned, since stray rows between two groups link to both.
    weights = 0.1 * both + 1.8 * np.sqrt(upward * np.maximum(both - upward, 0))
    pairs = np.column_stack(np.divmod(keys, count))
    kept = _strongest(pairs, weights)
    return np.bincount(site[queries], reach) / asked, pairs[kept], weights[kept]


def _strongest(pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Which links are among the strongest of either site. In many dimensions, nearly all sites have a faint one."""
    ends = pairs.ravel()
    order = np.lexsort((-np.repeat(weights, 2), ends))
    sizes = np.bincount(ends)
    rank = np.arange(len(ends)) - (np.cumsum(sizes) - sizes)[ends[order]]
    return np.unique(order[rank < _MOST_LINKS] // 2)


def _nearest_rows(points: np.ndarray, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The distance from each query to the last of its `count` nearest points, and those points in any order."""
    from scipy.spatial import KDTree

    tree = KDTree(points, 24, balanced_tree=False) if points.shape[1] <= _TREE_DIMENSIONS else None
    # A product with these gives squared distances, less the query's own squared length.
    terms = np.vstack([-2 * points.T, np.vecdot(points, points)])

    def look_up(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        own = points[queries[rows]]
        if tree:
            distances, found = tree.query(own, count)
            return distances[:, -1], found
        squares = np.column_stack([own, np.ones(len(own))]) @ terms
        # This is several times as fast as argpartition. Of points that tie, the first are kept.
        last = np.partition(squares, count - 1, axis=1)[:, count - 1]
        query, point = np.divmod(np.flatnonzero(squares <= last[:, None]), len(points))
        found = point[np.searchsorted(query, np.arange(len(own)))[:, None] + np.arange(count)]
        return np.sqrt(np.maximum(last + np.vecdot(own, own), 0)), found

    parts = map_chunks(look_up, len(queries), 1024 if tree else max(16, 2**18 // len(points)))
    reach, found = map(np.concatenate, zip(*parts, strict=True))
    return reach, found
