"""Whether rows thin out between two groups: at a neck, which few links cross, or at a valley in their density."""

import math

import numpy as np

# The histogram along the line from one group's centre to the other's has this many bins between the two, and counts
# are summed over a window of several bins. It extends `_MARGIN` bins beyond each centre.
_BINS, _WINDOW, _MARGIN = 12, 4, 10
_VALLEY_DEPTH = 0.8
_FEWEST_ROWS = 12


def is_neck(across: float, width: float) -> bool:
    """Whether the links `across` a border are clearly fewer than those across the `width` of the slimmer group.

    This holds for groups of any shape. The square root gives counts of every size about the same noise.
    """
    return across < width / 2 and math.sqrt(width) - math.sqrt(across) > 1.25


def has_valley(first: np.ndarray, second: np.ndarray, total_rows: int) -> bool:
    """Whether the density of two groups of points, seen along the direction that best parts them, sags between them.

    One cloud, be it Gaussian or an evenly filled convex body, has a concave log density from every direction. So the
    counts are held against the straight line, in logarithms, between the two groups' peaks. Shallow sags do not count,
    nor those that chance would give somewhere among `total_rows`.
    """
    if min(len(first), len(second)) < _FEWEST_ROWS:
        return False
    bins = _BINS + 2 * _MARGIN
    places = np.clip(_discriminant(first, second) * _BINS + _MARGIN + 1, 0, bins + 1).astype(np.intp)
    counts = np.convolve(np.bincount(places, minlength=bins + 2)[1:-1], np.ones(_WINDOW), "valid") + 3 / 8
    side = _MARGIN + 1
    left, right = counts[:side].argmax(), len(counts) - side + counts[-side:].argmax()
    expected = counts[left] * (counts[right] / counts[left]) ** (np.arange(right - left + 1) / (right - left))
    counts = counts[left : right + 1]
    deviations = math.sqrt(2) * (np.sqrt(expected) - np.sqrt(counts))
    is_real = deviations > 0.85 * math.sqrt(2 * math.log(total_rows))
    return bool((is_real & (counts < _VALLEY_DEPTH * expected)).any())


def _discriminant(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """All points along Fisher's direction, with the first group's mean at 0 and the second's at 1."""
    sizes, means = (len(first), len(second)), (first.mean(0), second.mean(0))
    residuals = np.concatenate([first - means[0], second - means[1]])
    rows, dimensions = residuals.shape
    within, gap = residuals.T @ residuals / rows, means[1] - means[0]
    ridge = within.trace() * (0.2 / dimensions + 5 / rows) + 1e-12 * (gap @ gap) or 1
    inverse = np.linalg.inv(within + ridge * np.eye(dimensions))
    direction = inverse @ gap
    along, length = residuals @ direction, float(gap @ direction)
    # Each point has pulled the direction its own way, and the groups were chosen to lie apart. In many dimensions
    # that would open a valley in any cloud, so both are moved back by somewhat more than the points' mean leverage.
    pull = 1.5 * float(np.vdot(inverse, within))
    along[: sizes[0]] += pull / sizes[0]
    along[sizes[0] :] += length - pull / sizes[1]
    return along / (length or 1)


def has_dense_centre(centre: np.ndarray, points: np.ndarray, neighbours: int, reach: np.ndarray) -> bool:
    """Whether `points` lie closer around a group's centre than around a tenth of its rows, whose `reach` is given.

    An arc's centre is empty. Seen from one side, arcs show valleys where they merely bend.
    """
    return bool(np.count_nonzero(reach > _reach_of(centre, points, neighbours) / 0.9) > 0.1 * len(reach))


def is_bend(centres: np.ndarray, border: np.ndarray, points: np.ndarray, neighbours: int) -> bool:
    """Whether `points` are much sparser on the line between two groups' `centres` than at places on their `border`.

    The rows then go around the valley, as in a thick arc, and do not thin out.
    """
    line = centres[0] + np.outer([0.3, 0.5, 0.7], centres[1] - centres[0])
    on_line, on_border = ([_reach_of(place, points, neighbours) for place in places] for places in (line, border))
    return bool(np.mean(on_line) > 1.3 * np.mean(on_border))


def _reach_of(place: np.ndarray, points: np.ndarray, neighbours: int) -> float:
    """The distance from a place to the last of its nearest points."""
    offsets, last = points - place, min(neighbours, len(points) - 1)
    return math.sqrt(np.partition(np.vecdot(offsets, offsets), last)[last])
