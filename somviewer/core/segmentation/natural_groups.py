"""Groups of any shape, and their number: linked sites merge in Ward's order, but never across a border."""

import heapq
import math
from dataclasses import dataclass

import numpy as np

from somviewer.core.progress import report
from somviewer.core.segmentation.borders import has_dense_centre, has_valley, is_neck
from somviewer.core.segmentation.links import Links
from somviewer.core.segmentation.ward import cut_tree, ward_merges
from somviewer.core.sums import sum_by_unit

# However many groups are natural, so many more segments can be had.
_FURTHER = 5


@dataclass(eq=False, slots=True)
class _Group:
    """`links` has the weight to each linked group, and `width` the most links that any merge within it closed."""

    rows: np.ndarray
    size: int
    centre: list[float]
    links: dict[int, float]
    width: float = 0.0


def natural_partitions(links: Links, most: int) -> tuple[list[np.ndarray], int]:
    """A label per site for each count from 1 to `most`, or to a few beyond the natural count, and that count.

    Fewer segments join natural groups by Ward's method, and more undo the last merges within them.
    """
    merges, groups = _merge_up_to_borders(links)
    count, sites = len(groups), len(links.sites)
    centres = np.array([group.centre for group in groups.values()])
    sizes = np.array([group.size for group in groups.values()], float)
    numbers = [*groups, *range(sites + len(merges), 2 * sites)]
    merges += [(numbers[a], numbers[b]) for a, b in ward_merges(centres, sizes, np.zeros((0, 2), np.intp))]
    return cut_tree(merges, sites, min(sites, max(most, count + _FURTHER))), count


def is_one_cloud_with_satellites(links: Links, of_site: np.ndarray) -> bool:
    """Whether one group has over four fifths of the rows, and the groups explain under a quarter of their variance."""
    group, points = of_site[links.site_of_point], links.points - links.points.mean(0)
    sizes = np.bincount(group)
    between = np.square(sum_by_unit(points, group, len(sizes))).sum(1) @ (1 / sizes)
    return bool(sizes.max() > 0.8 * len(group) and between < 0.25 * np.vdot(points, points))


def _merge_up_to_borders(links: Links) -> tuple[list[tuple[int, int]], dict[int, _Group]]:
    """The pairs that merge, in order, and the groups that are left. Merge number i makes group `sites + i`."""
    sites, sizes = len(links.sites), np.bincount(links.site_of_point).tolist()
    order, ends = np.argsort(links.site_of_point, kind="stable"), np.cumsum(sizes).tolist()
    groups = {
        site: _Group(order[end - size : end], size, centre, {})
        for site, (end, size, centre) in enumerate(zip(ends, sizes, links.sites.tolist(), strict=True))
    }
    offers = []
    for (a, b), weight in zip(links.pairs.tolist(), links.weights.tolist(), strict=True):
        groups[a].links[b] = groups[b].links[a] = weight
        offers.append((_cost(groups[a], groups[b], weight), a, b))
    heapq.heapify(offers)
    merges: list[tuple[int, int]] = []
    while offers:
        _, a, b = heapq.heappop(offers)
        if a not in groups or b not in groups or _are_apart(links, groups[a], groups[b], groups[a].links[b]):
            continue
        new = sites + len(merges)
        merges.append((a, b))
        merged = groups[new] = _merged(groups.pop(a), groups.pop(b), a, b)
        for number, weight in merged.links.items():
            other = groups[number]
            other.links.pop(a, None)
            other.links.pop(b, None)
            other.links[new] = weight
            heapq.heappush(offers, (_cost(merged, other, weight), number, new))
        if len(merges) % 64 == 0:
            report(len(merges) / sites)
    return merges, groups


def _cost(first: _Group, second: _Group, weight: float) -> float:
    """Ward's cost, divided by the links across for a border of that size, so that thin borders close last."""
    m, n = first.size, second.size
    return math.dist(first.centre, second.centre) ** 2 * m * n / (m + n) * math.sqrt(m if m < n else n) / weight


def _are_apart(links: Links, first: _Group, second: _Group, across: float) -> bool:
    # A line has no breadth, so it has no necks.
    if links.points.shape[1] > 1 and is_neck(across, min(first.width, second.width)):
        return True
    sides = links.points.take(first.rows, 0), links.points.take(second.rows, 0)
    if not has_valley(*sides, len(links.points)):
        return False
    points = np.concatenate(sides)
    return all(
        has_dense_centre(np.array(each.centre), points, links.neighbours, links.reach[links.site_of_point[each.rows]])
        for each in (first, second)
    )


def _merged(first: _Group, second: _Group, a: int, b: int) -> _Group:
    width = max(first.width, second.width, first.links.pop(b))
    del second.links[a]
    for number, weight in second.links.items():
        first.links[number] = first.links.get(number, 0.0) + weight
    size = first.size + second.size
    centre = [x + (y - x) * second.size / size for x, y in zip(first.centre, second.centre, strict=True)]
    return _Group(np.concatenate([first.rows, second.rows]), size, centre, first.links, width)
