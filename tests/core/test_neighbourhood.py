import numpy as np
import pytest
from numpy.testing import assert_allclose

from somviewer.core.maps import neighbourhood
from somviewer.core.maps.grid import LATTICES, SHAPES, Grid
from somviewer.core.maps.neighbourhood import smooth
from somviewer.core.settings import KERNELS
from tests.core import slow


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("lattice", LATTICES)
def test_smoothing_equals_the_full_matrix(lattice, shape, kernel, monkeypatch):
    monkeypatch.setattr(neighbourhood, "_SMALL", 0)
    for size in ((1, 7), (7, 1), (2, 2), (3, 2), (5, 8), (8, 5), (12, 13)):
        grid = Grid(*size, lattice, shape)
        values = np.random.default_rng(0).random((grid.units, 3))
        for radius in (0, 0.9, 1, 2, 3.3, 50):
            expected = slow.kernel_matrix(grid, kernel, radius) @ values
            assert_allclose(smooth(grid, values, kernel, radius), expected, rtol=1e-12)


@pytest.mark.parametrize(("size", "columns"), [((1, 900), 2), ((900, 1), 2), ((20, 20), 1500)])
@pytest.mark.parametrize("kernel", ["gaussian", "ep"])
def test_long_chains_and_many_columns(size, columns, kernel):
    grid = Grid(*size)
    values = np.random.default_rng(0).random((grid.units, columns))
    assert_allclose(smooth(grid, values, kernel, 3), slow.kernel_matrix(grid, kernel, 3) @ values, rtol=1e-12)
