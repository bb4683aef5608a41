import numpy as np
import pytest

import somviewer as sv
from somviewer.core.training.defaults import default_epochs, most_units
from tests.core import slow

RANDOM = np.random.default_rng(0)
SQUARE = RANDOM.random((1000, 2))


@pytest.mark.parametrize("rows", [2, 3, 8, 9, 15, 40, 99, 101, 5000])
@pytest.mark.parametrize("features", [1, 3])
@pytest.mark.parametrize("shape", ["sheet", "torus"])
def test_default_size(rows, features, shape):
    grid = sv.default_grid(slow.clustered(rows, features), shape=shape)
    assert grid.units <= min(max(4, rows // 2), most_units(rows))
    assert grid.units >= 0.7 * min(5 * rows**0.5, rows // 2)
    assert grid.rows <= grid.cols
    assert grid.rows % 2 == 0 or shape == "sheet"


def test_the_sides_follow_the_scaled_data():
    stretched = sv.default_grid(SQUARE * [1, 4], "rect", scaling=None)
    assert stretched.cols / stretched.rows == pytest.approx(4, rel=0.2)
    assert sv.default_grid(SQUARE * [1, 4], "rect") == sv.default_grid(SQUARE, "rect")


@pytest.mark.parametrize("algorithm", ["batch", "sequential"])
@pytest.mark.parametrize("init", ["pca", "random", "samples"])
def test_a_square_unfolds_without_a_twist_from_any_start(algorithm, init):
    som = sv.train(SQUARE, algorithm=algorithm, init=init, epochs=None if algorithm == "batch" else 8)
    sheet = som.prototypes.reshape(som.grid.rows, som.grid.cols, 2)
    down, across = np.diff(sheet, axis=0)[:, :-1], np.diff(sheet, axis=1)[:-1]
    assert len(np.unique(np.sign(down[..., 0] * across[..., 1] - down[..., 1] * across[..., 0]))) == 1
    assert som.evaluate(SQUARE).quantization_error < 0.2


def test_rows_that_are_all_alike():
    som = sv.train(np.full((50, 3), 0.1))
    assert (som.prototypes == 0.1).all()
    assert som.evaluate([[0.1] * 3]).goodness == 0


def test_sequential_training_takes_fewer_epochs_of_more_rows():
    epochs = [default_epochs("sequential", rows, sv.Grid(30, 30)) for rows in (300, 30_000, 3_000_000)]
    assert epochs == [20, 6, 1]
