import numpy as np
import pytest

import somviewer as sv
from somviewer.core.maps.layout import expanded_layout, layout_of
from somviewer.core.maps.mesh import Mesh

GRIDS = [
    sv.Grid(rows, cols, lattice, shape)
    for rows, cols in ((4, 5), (5, 4))
    for lattice in ("hex", "rect")
    for shape in ("sheet", "cylinder", "torus")
]


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_a_point_belongs_to_the_nearest_unit_round_the_seams(grid):
    layout = layout_of(grid, (2, 3))
    points = np.random.default_rng(0).uniform(layout.positions.min(0) + 0.3, layout.positions.max(0) - 0.3, (300, 2))
    points += grid.period * np.random.default_rng(1).integers(-1, 2, points.shape)
    gaps = points[:, None] - layout.positions
    gaps -= grid.period * np.rint(gaps / np.where(grid.period, grid.period, np.inf))
    assert layout.units_at(points).tolist() == np.square(gaps).sum(2).argmin(1).tolist()


@pytest.mark.parametrize("grid", GRIDS, ids=str)
@pytest.mark.parametrize("roll", [(0, 0), (3, 2)])
def test_no_edge_is_drawn_across_the_map(grid, roll):
    lines, edge = layout_of(grid, roll).lines(*grid.edges.T)
    assert np.hypot(*(lines[:, 1] - lines[:, 0]).T).max() < 1.01
    assert set(edge) == set(range(len(grid.edges)))


def test_an_edge_over_the_seam_leaves_by_one_side_and_enters_by_the_other():
    lines, _ = layout_of(sv.Grid(1, 4, "rect", "cylinder")).lines(np.array([3]), np.array([0]))
    assert lines.tolist() == [[[3, 0], [4, 0]], [[-1, 0], [0, 0]]]


def test_borders_run_between_groups_and_along_a_seam():
    groups = np.array([0, 0, 1, 1])
    middles = layout_of(sv.Grid(1, 4, "rect")).borders(groups).mean(1)
    np.testing.assert_allclose(middles, [[1.5, 0]], atol=1e-12)
    wrapped = layout_of(sv.Grid(1, 4, "rect", "cylinder")).borders(groups).mean(1)
    np.testing.assert_allclose(np.sort(wrapped[:, 0]), [-0.5, 1.5, 3.5])
    assert len(layout_of(sv.Grid(3, 3)).borders(np.where(np.arange(9) == 0, 0, -1), outer=True)) == 6


def test_rolling_centres_units_that_straddle_the_corner():
    grid, corner = sv.Grid(10, 12, "hex", "torus"), np.array([0, 11, 108, 119])
    rolled = layout_of(grid, layout_of(grid).roll_to_centre(corner))
    assert np.abs(rolled.positions[corner] - grid.positions.mean(0)).max() < 2


@pytest.mark.parametrize("lattice", ["hex", "rect"])
def test_expanded_cells_lie_on_their_unit_or_midway_between_two(lattice):
    grid = sv.Grid(4, 5, lattice)
    som = sv.Map(grid, np.random.default_rng(0).normal(size=(20, 3)))
    finer, values = expanded_layout(layout_of(grid), som.u_matrix(expanded=True))
    np.testing.assert_allclose(values[finer.units_at(2 * som.positions)], som.u_matrix().ravel())
    np.testing.assert_allclose(values[finer.units_at(som.positions[som.edges].sum(1))], som.edge_lengths)


def test_mesh_cells_meet_midway_and_end_near_their_unit():
    layout = layout_of(Mesh(np.array([[0.0, 0], [1, 0], [0.5, 0.9]]), np.array([[0, 1, 2]])))
    assert layout.corners[0, 0].tolist() == [0.5, 0]
    assert layout.units_at(np.array([[0.4, 0], [0.6, 0], [-3, 0]])).tolist() == [0, 1, -1]
    assert [layout.neighbour(0, 1, 0), layout.neighbour(0, 0, 1), layout.neighbour(0, -1, 0)] == [1, 2, 0]


def test_the_middle_of_units_in_two_pieces_is_inside_the_larger():
    grid = sv.Grid(5, 20, "rect")
    units = np.arange(100).reshape(5, 20)
    assert layout_of(grid).middle(units[:, :5].ravel()) == units[2, 2]
    assert layout_of(grid).middle(np.append(units[:, :5], units[:, -2:])) == units[2, 2]
