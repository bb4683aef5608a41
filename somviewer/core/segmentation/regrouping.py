"""Second thoughts on a greedy merging: a branch that was merged too early moves to the group where it belongs."""

import numpy as np

from somviewer.core.segmentation.links import Links

_MOST_MOVES = 20


def regrouped(links: Links, order: np.ndarray, groups: np.ndarray, branches: np.ndarray) -> np.ndarray:
    """Each site's group, after moving the branches that lower the normalized cut most, one at a time.

    The normalized cut is the sum, over groups, of the links that leave each for each of its rows. At most a quarter of
    a group moves at once, since more would be a group of its own.

    order: the sites, such that those of each branch follow each other. `groups` has their groups in that order.
    branches: branches x 3: the first and the stop of a branch in `order`, and the weight of the links within it.
    """
    groups, count, place = groups.copy(), int(groups.max()) + 1, np.argsort(order)
    ends, others = place[links.pairs].ravel(), place[links.pairs[:, ::-1]].ravel()
    weights, rows = np.repeat(links.weights, 2), np.bincount(links.site_of_point)[order]
    (first, stop), within = branches[:, :2].T.astype(np.intp), branches[:, 2]

    def totals(values: np.ndarray) -> np.ndarray:
        running = np.concatenate([np.zeros_like(values[:1]), np.cumsum(values, 0)])
        return running[stop] - running[first]

    size, is_whole = totals(rows), np.ones(len(branches), bool)
    for _ in range(_MOST_MOVES):
        crosses = groups[ends] != groups[others]
        if not crosses.any():
            break
        cut, volume = np.bincount(groups[ends], weights * crosses, count), np.bincount(groups, rows, count)
        outward = np.bincount(ends * count + groups[others], weights * crosses, len(order) * count)
        to_group, own = totals(outward.reshape(-1, count)), groups[first]
        branch, goal = np.nonzero((to_group > 1e-9) & (is_whole & (4 * size <= volume[own]))[:, None])
        home, moved, across, away = own[branch], size[branch], to_group[branch, goal], to_group.sum(1)[branch]
        to_home = (totals(np.bincount(ends, weights * ~crosses, len(order))) - 2 * within)[branch]
        gain = cut[home] / volume[home] - (cut[home] - away + to_home) / (volume[home] - moved)
        gain += cut[goal] / volume[goal] - (cut[goal] + away + to_home - 2 * across) / (volume[goal] + moved)
        if not (gain > 1e-9).any():
            break
        best = gain.argmax()
        groups[first[branch[best]] : stop[branch[best]]] = goal[best]
        changes = np.cumsum(np.diff(groups, prepend=0) != 0)
        is_whole = changes[first] == changes[stop - 1]
    return groups[place]
