"""A travelling salesman's tour, read off a ring of units."""

import numpy as np

from somviewer.core.maps.map import Map


def ring_tour(som: Map, cities: np.ndarray) -> np.ndarray:
    """The cities' indices in the order of their BMUs. Those that share one go in the ring's direction there."""
    bmu, units = som.evaluate(cities).bmu, som.prototypes
    direction = np.roll(units, -1, 0) - np.roll(units, 1, 0)
    return np.lexsort((np.einsum("ck,ck->c", cities, direction[bmu]), bmu))


def greedy_tour(cities: np.ndarray) -> np.ndarray:
    """From the first city, always on to the nearest one that has not been visited."""
    tour, is_visited = [0], np.zeros(len(cities), bool)
    while len(tour) < len(cities):
        is_visited[tour[-1]] = True
        tour.append(int(np.where(is_visited, np.inf, np.square(cities - cities[tour[-1]]).sum(1)).argmin()))
    return np.array(tour)


def tour_length(cities: np.ndarray, tour: np.ndarray) -> float:
    """With the way back to the start."""
    return float(np.linalg.norm(cities[tour] - cities[np.roll(tour, 1)], axis=1).sum())
