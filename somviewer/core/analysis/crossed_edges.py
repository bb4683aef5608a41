"""Zrehen's measure of how well a map is ordered, which needs no data."""

import numpy as np

from somviewer.core.analysis.samples import euclidean, patches
from somviewer.core.chunks import map_items
from somviewer.core.maps.map import Map
from somviewer.core.search import Search


def crossed_edges(som: Map) -> np.ndarray:
    """For each of `som.edges`, whether a third unit lies strictly inside the sphere that has it as its diameter."""
    points = euclidean(som, som.codebook)
    norms, plain = np.vecdot(points, points), np.ones(points.shape[1])
    # The edge's own ends lie on the sphere, as do the other corners of a square. Rounding must not move them inside.
    sizes = np.sqrt(som.codebook**2 @ som.mask) + np.sqrt(norms)
    radii = som.edge_lengths / 2 * (1 - 1e-9) - 16 * np.finfo(float).eps * sizes[som.edges].max(1)
    patch = patches(som, 16)[som.edges[:, 0]]
    groups = [edges for edges in np.split(np.argsort(patch), np.cumsum(np.bincount(patch))) if len(edges)]
    crossed = np.zeros(len(som.edges), bool)

    def check(edges: np.ndarray) -> None:
        # Only units within a ball around all the spheres of one patch of the map need be searched.
        middles = points[som.edges[edges]].mean(1)
        centre = middles.mean(0)
        reach = (np.linalg.norm(middles - centre, axis=1) + som.edge_lengths[edges] / 2).max()
        near = (1 - 1e-9) * (norms + centre @ centre) - 2 * (points @ centre) <= reach**2
        near[som.edges[edges]] = True
        crossed[edges] = Search(points[near], plain).nearest(middles, 1)[1][:, 0] < radii[edges]

    list(map_items(check, groups))
    return crossed
