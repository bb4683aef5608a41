import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.core.chunks import using_threads
from somviewer.core.training.algorithms import snapshots
from tests.core import slow
from tests.core.stored import lazy_dataset

GRID = sv.Grid(8, 10)


def curves(rows=3000, points=700):
    """Spectra: three peaks of varying height and place, with noise."""
    random, x = np.random.default_rng(0), np.linspace(0, 1, points)
    heights, places = random.uniform(1, 2, (3, rows, 1)), random.normal([[[0.2]], [[0.5]], [[0.8]]], 0.03, (3, rows, 1))
    return (heights * np.exp(-(((x - places) / 0.08) ** 2))).sum(0) + random.normal(0, 0.05, (rows, points))


CURVES = curves()


def directions(values, **options):
    """How many the codebook spans half-way through training, on a map that could span 99."""
    middle = next(each for each in snapshots(values, sv.Grid(10, 10), radius=(1, 1), **options) if each.step == 10)
    return np.linalg.matrix_rank(middle.map.codebook - middle.map.codebook.mean(0), 1e-7)


@pytest.mark.parametrize(
    ("values", "options"),
    [(CURVES, {}), (slow.with_gaps(CURVES, 0.01), {}), (CURVES, {"mask": np.linspace(0.01, 9, 700)})],
    ids=["plain", "gaps", "mask"],
)
def test_wide_rows_train_in_few_directions_and_end_as_well_as_exactly(values, options):
    assert directions(values, **options) == 48
    quick, exact = (sv.train(values, GRID, **options, epochs=epochs).evaluate(values) for epochs in (None, 20))
    assert quick.map.settings["effort"] == "quick"
    assert quick.quantization_error < 1.01 * exact.quantization_error
    assert quick.goodness < 1.02 * exact.goodness


def test_a_run_that_stops_early_has_the_map_so_far_in_the_rows_own_units():
    values = 1000 + 50 * CURVES
    quick, exact = (
        sv.train(values, GRID, scaling=None, epochs=epochs, progress=lambda each: each.step < 12)
        for epochs in (None, 20)
    )
    assert quick.partial
    assert quick.evaluate(values).quantization_error == pytest.approx(exact.evaluate(values).quantization_error, 0.02)


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (np.random.default_rng(0).normal(size=CURVES.shape), {}),
        (slow.with_gaps(CURVES, 0.05), {}),
        (CURVES, {"mask": np.arange(700)}),
        (CURVES, {"epochs": 20}),
    ],
    ids=["no leading direction", "many gaps", "weight 0", "exact"],
)
def test_all_features_are_kept_where_a_few_directions_would_not_do(values, options):
    assert directions(values, **options) > 48


@pytest.mark.parametrize("rank", [0, 2, 3])
def test_rows_that_span_fewer_directions_fit_as_well(rank):
    random = np.random.default_rng(0)
    values = 7 + random.normal(size=(800, rank)) * [3, 2, 1][:rank] @ random.normal(size=(rank, 2700))
    quick, exact = (sv.train(values, sv.Grid(4, 5), scaling=None, epochs=epochs) for epochs in (None, 20))
    assert quick.settings["effort"] == "quick"
    assert quick.evaluate(values).quantization_error <= 1.01 * exact.evaluate(values).quantization_error


def test_the_seed_alone_decides_the_map(tmp_path):
    with using_threads(1):
        som = sv.train(CURVES, GRID)
    with using_threads(3):
        assert_array_equal(sv.train(CURVES, GRID).codebook, som.codebook)
    assert_array_equal(sv.train(lazy_dataset(CURVES, tmp_path), GRID).codebook, som.codebook)
    assert_array_equal(sv.retrain(som, CURVES).codebook, som.codebook)
