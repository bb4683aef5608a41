import numpy as np
import pytest

import somviewer as sv
from somviewer.core.maps.grid import SHAPES


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("lattice", "diagonals"), [("hex", False), ("rect", False), ("rect", True)])
def test_distances_and_edges_are_those_of_the_nearest_repeat_in_the_plane(shape, lattice, diagonals):
    for size in ((1, 2), (2, 1), (1, 5), (2, 2), (3, 2), (4, 5), (5, 3)):
        grid = sv.Grid(*size, lattice, shape, diagonals)
        repeats = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])[:, None, None] * grid.period
        squares = ((grid.positions[:, None] - grid.positions + repeats) ** 2).sum(3).min(0)
        units = np.arange(grid.units)
        assert np.allclose(grid.squared_distances(units[:, None], units), squares)
        assert grid.edges.tolist() == np.argwhere(np.triu(squares < 1.01 + diagonals, 1)).tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0, 3), "map rows"),
        ((3, 2.5), "map columns"),
        ((1, 1), "at least 2 units"),
        ((10**6, 10**6), "beyond the limit"),
        ((2, 2, "hexa"), "Unknown lattice"),
        ((2, 2, "hex", "toroid"), "Unknown shape"),
        ((2, 2, "hex", "sheet", True), "diagonal"),
    ],
)
def test_impossible_grids(arguments, message):
    with pytest.raises(sv.InputError, match=message):
        sv.Grid(*arguments)
