from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somviewer as sv
from somviewer.core.maps import dijkstra
from somviewer.core.maps.mesh import Mesh
from somviewer.core.maps.paths import edge_traffic, path_lengths, path_steps, shortest_paths


def floyd_warshall(som):
    table = np.where(np.eye(som.units), 0, np.inf)
    table[*som.edges.T] = table[*som.edges.T[::-1]] = som.edge_lengths
    for via in range(som.units):
        table = np.minimum(table, table[:, via, None] + table[via])
    return table


@pytest.mark.parametrize("levels", [3, 1000], ids=["steps of no length", "distinct units"])
@pytest.mark.parametrize(
    "grid", [sv.Grid(12, 14), sv.Grid(13, 12, "hex", "torus"), sv.Grid(9, 15, "rect", "cylinder", True), sv.Grid(1, 60)]
)
def test_paths_are_the_shortest_and_follow_edges(grid, levels, monkeypatch):
    monkeypatch.setattr(dijkstra, "_VISITS", 500)
    random = np.random.default_rng(0)
    som = sv.Map(grid, random.integers(levels, size=(grid.units, 3)), [1, 0, 2])
    first, second = random.integers(grid.units, size=(2, 600))
    lengths = path_lengths(som, first, second)
    steps = path_steps(som, first, second, lengths)
    assert_allclose(lengths, floyd_warshall(som)[first, second])
    counts, traffic = random.integers(5, size=600), dict.fromkeys(map(tuple, som.edges.tolist()), 0)
    for pair, path in enumerate(shortest_paths(som, first, second)):
        assert (path[0], path[-1], len(path) - 1) == (first[pair], second[pair], steps[pair])
        assert som.distances(path[:-1], path[1:]).sum() == pytest.approx(lengths[pair])
        for edge in pairwise(path.tolist()):
            traffic[min(edge), max(edge)] += counts[pair]
    assert edge_traffic(som, first, second, counts).tolist() == list(traffic.values())


def test_a_mesh_in_two_parts():
    mesh = Mesh(np.arange(10.0).reshape(5, 2), np.array([[0, 1], [1, 2], [3, 4]]))
    som = sv.Map(mesh, [[0], [5], [1], [10], [6]])
    ev = som.evaluate([[0.25], [5.25], [np.nan]])
    assert (som.path(0, 2), som.path(1, 4), som.path(3, 3)) == ([0, 1, 2], [], [3])
    assert_array_equal(ev.path_length, [9, np.inf, np.nan])
    assert_array_equal(ev.path_steps, [2, -1, -1])
    assert (ev.goodness, ev.unreachable) == (9.25, 1)
    assert edge_traffic(som, ev.bmu, ev.second_bmu, [2, 3, 4]).tolist() == [2, 2, 0]


def test_units_without_links_have_no_topographic_measures():
    ev = sv.Map(Mesh(np.eye(2), np.empty((0, 2), int)), [[0], [1]]).evaluate([[0.25]])
    assert np.isnan([ev.goodness, ev.topographic_error, ev.map.distortion([[0.25]])]).all()
    assert (ev.quantization_error, ev.path_steps.tolist()) == (0.25, [-1])


def test_one_rows_steps_are_those_of_all_rows():
    values = np.random.default_rng(0).normal(size=(300, 4))
    values[7] = np.nan
    som = sv.train(values, sv.Grid(9, 11), radius=(2, 0.3))
    alone, together = som.evaluate(values), som.evaluate(values)
    assert together.path_steps.max() > 3
    assert [alone.steps_of(row) for row in range(300)] == together.path_steps.tolist()
    assert [together.steps_of(row) for row in range(300)] == together.path_steps.tolist()
