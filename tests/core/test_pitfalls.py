"""Faults that users have met in other SOM tools, each as a small input."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somviewer as sv
from somviewer.core.chunks import using_threads
from somviewer.core.training.algorithms import snapshots
from tests.core import slow


def column(*values):
    return np.array(values, float)[:, None]


def test_hex_adjacency_has_rows_and_columns_the_right_way_round():
    ev = sv.Map(sv.Grid(2, 3), column(0, 10, 20, 11, 1, 21)).evaluate(column(0.2, 10.2, 20.2))
    assert ev.is_topographic_error.tolist() == [True, False, False]


@pytest.mark.parametrize(("diagonals", "expected"), [(False, (1, 19.2)), (True, (0, 1.2))])
def test_diagonals_are_adjacent_only_when_asked_for(diagonals, expected):
    ev = sv.Map(sv.Grid(2, 2, "rect", diagonals=diagonals), column(0, 10, 10, 1)).evaluate([[0.2]])
    assert (ev.topographic_error, ev.goodness) == pytest.approx(expected)


@pytest.mark.parametrize(("shape", "expected"), [("sheet", (1, 8.5)), ("cylinder", (0, 2.5))])
def test_a_path_crosses_a_seam(shape, expected):
    ev = sv.Map(sv.Grid(1, 4, shape=shape), [(0, 0), (0, 3), (2, 3), (2, 0)]).evaluate([(0.5, 0)])
    assert (ev.topographic_error, ev.goodness) == expected


def test_a_path_goes_by_length_and_not_by_hops():
    som = sv.Map(sv.Grid(2, 3, "rect"), [(0, 0), (50, 50), (1, 0), (0, 3), (0.5, 3), (1, 3)])
    assert som.path(0, 2) == [0, 3, 4, 5, 2]
    assert som.evaluate([(0.25, 0)]).goodness == 7.25


@pytest.mark.parametrize(
    ("last", "shape", "expected"),
    [(3, "sheet", [1, 1, 1, 1]), (6, "sheet", [1, 1, 2.5, 4]), (6, "cylinder", [3.5, 1, 2.5, 5])],
)
def test_the_u_matrix_at_borders_and_seams(last, shape, expected):
    assert sv.Map(sv.Grid(1, 4, shape=shape), column(0, 1, 2, last)).u_matrix().tolist() == [expected]


def test_the_map_is_not_transposed():
    som = sv.Map(sv.Grid(2, 3), column(*range(6)))
    ev = som.evaluate([[2]])
    assert ev.hits.reshape(som.u_matrix().shape).tolist() == [[0, 0, 1], [0, 0, 0]]
    assert (som.grid.unit_name(ev.bmu[0]), som.positions[ev.bmu[0]].tolist()) == ("r0 c2", [2, 0])


def test_the_pca_start_spans_the_two_main_axes():
    arms = np.array([(3, 0, 0), (0, 0, 2), (0, 1, 0)])
    start = next(snapshots(100 + np.vstack([arms, -arms]), sv.Grid(3, 5), scaling=None)).map.codebook
    assert_allclose(start.mean(0), 100)
    assert_allclose(start[4] - start[0], [2 * np.sqrt(3), 0, 0], atol=1e-12)
    assert_allclose(start[10] - start[0], [0, 0, 4 / np.sqrt(3)], atol=1e-12)


@pytest.mark.parametrize("algorithm", ["batch", "sequential"])
def test_missing_values_are_neither_rejected_nor_spread(algorithm):
    ev = sv.Map(sv.Grid(1, 2), [(0, 0), (4, 4)]).evaluate([(3, np.nan)])
    assert (ev.bmu[0], ev.distance[0]) == (1, 1)
    som = sv.train([(3, np.nan), (np.nan, np.nan), (1, 2)], algorithm=algorithm, init="samples")
    assert np.isfinite(som.codebook).all()


def test_one_row_is_refused_and_one_column_trains():
    with pytest.raises(sv.InputError, match="at least 2 rows"):
        sv.train([[1, 2, 3]])
    assert (np.diff(sv.train(column(*range(100))).prototypes[:, 0]) > 0).all()


def test_a_constant_column_keeps_its_value():
    values = np.column_stack([slow.clustered(50, 2), np.full(50, 5)])
    som = sv.train(values)
    assert (som.prototypes[:, 2] == 5).all()
    assert np.isfinite([som.evaluate(values).goodness, som.distortion(values)]).all()


@pytest.mark.parametrize("last_step", [3, 20])
def test_hits_are_those_of_the_final_codebook(last_step):
    values = slow.clustered(200, 3)
    som = sv.train(values, progress=lambda snapshot: snapshot.step < last_step)
    bmu = slow.squares(som.scaling.apply(values), som.codebook).argmin(1)
    assert som.partial == (last_step < 20)
    assert_array_equal(som.evaluate(values).hits, np.bincount(bmu, minlength=som.units))


def test_memory_does_not_grow_with_rows_times_units():
    values, grid = slow.clustered(30_000, 3), sv.Grid(100, 100)
    sv.train(values, sv.Grid(2, 2), epochs=1)
    tracemalloc.start()
    try:
        with using_threads(2):
            sv.train(values, grid, epochs=1).evaluate(values)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4 * len(values) * grid.units / 20
