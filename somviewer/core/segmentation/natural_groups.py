"""Groups of any shape, and their number: linked sites merge in Ward's order, but never across a border."""

import heapq
import math
from dataclasses import dataclass

import numpy as np

from somviewer.core.progress import report
from somviewer.core.segmentation.borders import has_dense_centre, has_valley, is_bend, is_neck
from somviewer.core.segmentation.links import Links
from somviewer.core.segmentation.regrouping import regrouped
from somviewer.core.segmentation.ward import ward_partitions
from somviewer.core.sums import sum_by_unit


@dataclass(eq=False, slots=True)
class _Group:
    """`links` has the weight to each linked group, and `width` the most links that any merge within it closed.

    `within` is the weight of all links among its `sites`.
    """

    sites: list[int]
    rows: np.ndarray
    size: int
    centre: list[float]
    links: dict[int, float]
    width: float = 0.0
    within: float = 0.0


def natural_partitions(links: Links) -> list[np.ndarray]:
    """A label per site for each count from 1 to the natural one. Fewer segments join groups by Ward's method."""
    groups, made = _merge_up_to_borders(links)
    order = np.concatenate([each.sites for each in groups])
    place = np.argsort(order).tolist()
    branches = np.array([(place[site], place[site] + length, within) for site, length, within in made])
    of_site = regrouped(links, order, np.repeat(range(len(groups)), [len(each.sites) for each in groups]), branches)
    rows = np.bincount(links.site_of_point)
    sizes = np.bincount(of_site, rows)
    centres = sum_by_unit(links.sites * rows[:, None], of_site, len(groups)) / sizes[:, None]
    return [labels[of_site] for labels in ward_partitions(centres, sizes, np.zeros((0, 2), np.intp), len(groups))]


def is_one_cloud_with_satellites(links: Links, of_site: np.ndarray) -> bool:
    """Whether one group has over four fifths of the rows, and the groups explain under a quarter of their variance.

    In up to three dimensions, groups that no link joins are the whole picture, whatever their sizes.
    """
    if links.points.shape[1] <= 3 and not np.ptp(of_site[links.pairs], axis=1).any():
        return False
    group, points = of_site[links.site_of_point], links.points - links.points.mean(0)
    sizes = np.bincount(group)
    between = np.square(sum_by_unit(points, group, len(sizes))).sum(1) @ (1 / sizes)
    return bool(sizes.max() > 0.8 * len(group) and between < 0.25 * np.vdot(points, points))


def _merge_up_to_borders(links: Links) -> tuple[list[_Group], list[tuple[int, int, float]]]:
    """The groups that are left when no more may merge, and of all on the way the first site, length and `within`."""
    sites, sizes = len(links.sites), np.bincount(links.site_of_point).tolist()
    order, ends = np.argsort(links.site_of_point, kind="stable"), np.cumsum(sizes).tolist()
    groups = {
        site: _Group([site], order[end - size : end], size, centre, {})
        for site, (end, size, centre) in enumerate(zip(ends, sizes, links.sites.tolist(), strict=True))
    }
    offers, made = [], [(site, 1, 0.0) for site in groups]
    for (a, b), weight in zip(links.pairs.tolist(), links.weights.tolist(), strict=True):
        groups[a].links[b] = groups[b].links[a] = weight
        offers.append((_cost(groups[a], groups[b], weight), a, b))
    heapq.heapify(offers)
    new = sites
    while offers:
        _, a, b = heapq.heappop(offers)
        if a not in groups or b not in groups or _are_apart(links, groups[a], groups[b], groups[a].links[b]):
            continue
        new += 1
        merged = groups[new] = _merged(groups.pop(a), groups.pop(b), a, b)
        made.append((merged.sites[0], len(merged.sites), merged.within))
        for number, weight in merged.links.items():
            other = groups[number]
            other.links.pop(a, None)
            other.links.pop(b, None)
            other.links[new] = weight
            heapq.heappush(offers, (_cost(merged, other, weight), number, new))
        if new % 64 == 0:
            report(new / sites - 1)
    return list(groups.values()), made


def _cost(first: _Group, second: _Group, weight: float) -> float:
    """Ward's cost, divided by the links across for a border of that size, so that thin borders close last."""
    m, n = first.size, second.size
    return math.dist(first.centre, second.centre) ** 2 * m * n / (m + n) * math.sqrt(m if m < n else n) / weight


def _are_apart(links: Links, first: _Group, second: _Group, across: float) -> bool:
    # A line has no breadth, so it has no necks.
    if links.points.shape[1] > 1 and is_neck(across, min(first.width, second.width)):
        return True
    # Nor can there be a valley within the span of two rows' neighbourhoods. That spares most tests.
    if first.size + second.size < 2 * links.neighbours:
        return False
    sides = links.points.take(first.rows, 0), links.points.take(second.rows, 0)
    if not has_valley(*sides, len(links.points)):
        return False
    points, centres = np.concatenate(sides), np.array([first.centre, second.centre])
    for centre, group in zip(centres, (first, second), strict=True):
        if not has_dense_centre(centre, points, links.neighbours, links.reach[links.site_of_point[group.rows]]):
            return False
    crosses = np.isin(links.pairs, first.sites).any(1) & np.isin(links.pairs, second.sites).any(1)
    strongest = links.pairs[crosses][np.argsort(-links.weights[crosses], kind="stable")[:5]]
    return not is_bend(centres, links.sites[strongest].mean(1), links.points, links.neighbours)


def _merged(first: _Group, second: _Group, a: int, b: int) -> _Group:
    across = first.links.pop(b)
    width, within = max(first.width, second.width, across), first.within + second.within + across
    del second.links[a]
    for number, weight in second.links.items():
        first.links[number] = first.links.get(number, 0.0) + weight
    size = first.size + second.size
    centre = [x + (y - x) * second.size / size for x, y in zip(first.centre, second.centre, strict=True)]
    rows = np.concatenate([first.rows, second.rows])
    return _Group(first.sites + second.sites, rows, size, centre, first.links, width, within)
