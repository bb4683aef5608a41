import numpy as np
import pytest

import somviewer as sv


def slow_crossed_edges(som):
    """By Thales, a point is inside the sphere if it sees the diameter under an obtuse angle."""
    vectors = som.codebook
    return [bool((((vectors - vectors[a]) * (vectors - vectors[b])) @ som.mask < 0).any()) for a, b in som.edges]


def test_it_equals_the_slow_version(ev):
    assert sv.crossed_edges(ev.map).tolist() == slow_crossed_edges(ev.map)


def test_a_far_unit_is_found_on_a_map_of_many_patches():
    grid = sv.Grid(36, 40)
    codebook = grid.positions + np.random.default_rng(0).normal(0, 0.12, (grid.units, 2))
    codebook[-1] = codebook[:2].mean(0)
    som = sv.Map(grid, codebook)
    crossed = sv.crossed_edges(som)
    assert crossed[0]
    assert crossed.tolist() == slow_crossed_edges(som)


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("grid", [sv.Grid(7, 8), sv.Grid(7, 8, "rect", diagonals=True)], ids=str)
def test_a_regular_grid_has_none_despite_rounding(grid, offset):
    turn = np.array([[np.cos(1), np.sin(1)], [-np.sin(1), np.cos(1)]])
    assert not sv.crossed_edges(sv.Map(grid, 0.1 * grid.positions @ turn + offset)).any()


def test_repeated_vectors_cross_nothing():
    assert not sv.crossed_edges(sv.Map(sv.Grid(1, 5), [[0.1], [0.1], [0.7], [0.7], [0.7]])).any()


def test_stretching_alone_crosses_edges():
    grid = sv.Grid(4, 4)
    assert sv.crossed_edges(sv.Map(grid, grid.positions * [3, 1])).any()
