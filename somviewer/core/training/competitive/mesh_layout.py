"""Places in the plane for units that have no lattice."""

import math
from itertools import permutations
from typing import Any

import numpy as np

from somviewer.core.principal import principal_axes

PIVOTS = 24
GAP = 2.0
# Weights against an edge's 1: of the push between crowded units, and of that on a flat triangle.
REPULSION, UNFLATTENING = 3.0, 8.0
# A unit, the unit that it is held to, the distance wanted, and the weight.
Springs = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def unlinked_layout(vectors: np.ndarray) -> np.ndarray:
    """A square block, in columns by the first principal component and within each column by the second."""
    first, second = principal_axes(vectors).axes @ vectors.T
    column, row = np.divmod(np.arange(len(vectors)), math.isqrt(len(vectors)))
    across = np.argsort(first, kind="stable")
    positions = np.empty((len(vectors), 2))
    positions[across[np.lexsort((second[across], column))]] = np.column_stack([column, row])
    return positions


def first_layout(corners: int) -> np.ndarray:
    """The corners of one cell, as a regular polygon with sides of 1."""
    return _pairs(np.exp(2j * np.pi * np.arange(corners) / corners) / (2 * np.sin(np.pi / corners)))


def between(ends: np.ndarray, unit: int) -> np.ndarray:
    """Where a new unit starts: just off the middle of its edge, since the middles of two edges may coincide."""
    return ends.mean(0) + 0.02 * math.dist(*ends) * np.array([math.cos(unit), math.sin(unit)])


def relaxed(positions: np.ndarray, simplices: np.ndarray, rounds: int) -> np.ndarray:
    """The positions moved so that distances in the plane follow steps on the mesh, with its parts side by side.

    Each round moves every unit to the weighted mean of the places where its springs would have it.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    count, points = len(positions), positions @ [1, 1j]
    a, b = simplices[:, list(permutations(range(simplices.shape[1]), 2))].reshape(-1, 2).T.astype(np.int32)
    graph = csr_array((np.ones(len(a)), (a, b)), shape=(count, count)).sign()
    part = connected_components(graph, directed=False)[1]
    springs = _springs(graph)
    for done in range(rounds):
        if done % 5 == 0:
            unit, other, length, weight = map(np.concatenate, zip(springs, _crowded(points, part), strict=True))
            stiffness = np.bincount(unit, weight, count)
        apart = points[unit] - points[other]
        moves = _sums(unit, weight * apart * (length / np.maximum(np.abs(apart), 1e-9) - 1), count)
        pushes, firmness = _unflattening(points, simplices) if simplices.shape[1] == 3 else (0.0, 0.0)
        points = points + (moves + pushes) / (stiffness + firmness + 0.5)
    return _pairs(_side_by_side(points, part))


def _springs(graph: Any) -> Springs:
    """From each unit to those within two steps, and to a few pivots that stand in for all the farther ones."""
    from scipy.sparse.csgraph import dijkstra

    count = graph.shape[0]
    near = ((graph @ graph).sign() + 2 * graph).tocoo()
    pivots = np.linspace(0, count - 1, min(count, PIVOTS)).astype(int)
    steps = dijkstra(graph, unweighted=True, indices=pivots)
    pivot, far = np.nonzero((steps > 2) & np.isfinite(steps))
    two = near.row != near.col
    close, distant = np.where(near.data[two] > 1, 1.0, 1.9), 0.95 * steps[pivot, far]
    return (
        np.concatenate([near.row[two], far]),
        np.concatenate([near.col[two], pivots[pivot]]),
        np.concatenate([close, distant]),
        np.concatenate([close**-2, distant**-2 * (count / len(pivots))]),
    )


def _crowded(points: np.ndarray, part: np.ndarray) -> Springs:
    """Springs that part the units which lie too close together."""
    from scipy.spatial import cKDTree

    pairs = cKDTree(_pairs(points)).query_pairs(0.6, output_type="ndarray")
    a, b = pairs[part[pairs[:, 0]] == part[pairs[:, 1]]].T
    return np.append(a, b), np.append(b, a), np.full(2 * len(a), 0.7), np.full(2 * len(a), REPULSION)


def _unflattening(points: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pushes that lift each corner of a flat or overturned triangle off its opposite side, and their weights."""
    corner, after, before = points[triangles.T], points[triangles.T[[1, 2, 0]]], points[triangles.T[[2, 0, 1]]]
    inwards = 1j * (before - after) / np.maximum(np.abs(before - after), 1e-9)
    lack = np.maximum(0.5 - ((corner - after) * inwards.conj()).real, 0)
    push = UNFLATTENING * lack * inwards
    pushes = _sums(triangles.T.ravel(), (1.5 * push - push.sum(0) / 2).ravel(), len(points))
    return pushes, 1.5 * UNFLATTENING * np.bincount(triangles[lack.any(0)].ravel(), minlength=len(points))


def _side_by_side(points: np.ndarray, part: np.ndarray) -> np.ndarray:
    """The parts on shelves, in a block that is somewhat wider than high."""
    members = [np.flatnonzero(part == each) for each in range(part.max() + 1)]
    shapes = [points[units] - complex(points[units].real.min(), points[units].imag.min()) for units in members]
    sizes = np.array([(shape.real.max(), shape.imag.max()) for shape in shapes]) + GAP
    width = 1.4 * math.sqrt(sizes.prod(1).sum())
    placed, x, y, bottom = np.empty_like(points), 0.0, 0.0, 0.0
    for units, shape, (across, down) in zip(members, shapes, sizes, strict=True):
        if x and x + across / 2 > width:
            x, y = 0.0, bottom
        placed[units] = shape + complex(x, y)
        x, bottom = x + across, max(bottom, y + down)
    return placed


def _sums(units: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(units, values.real, count) + 1j * np.bincount(units, values.imag, count)


def _pairs(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points.real, points.imag])
