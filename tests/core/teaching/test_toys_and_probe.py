import numpy as np
import pytest

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.teaching.probing import probe, regions
from somviewer.core.teaching.toys import TOYS, columns_toy, make_toy, painted_toy, table_toy

# A chain bent into a U, whose two ends lie close together.
BENT = Map(Grid(1, 4, "rect"), [[0, 0], [0, 4], [1, 4], [1, 0]])


@pytest.mark.parametrize("kind", TOYS)
def test_a_toy_is_the_same_every_time_and_lies_in_its_bounds(kind):
    toy = make_toy(kind, 300)
    assert np.array_equal(toy.rows, make_toy(kind, 300).rows)
    places = toy.project(np.concatenate([toy.rows, toy.held_out]))
    assert len(np.unique(places, axis=0)) == (300 if kind == "cities" else 800)
    assert ((places > toy.bounds[0]) & (places < toy.bounds[1])).all()
    assert toy.project(toy.lift(places)) == pytest.approx(places)


def test_a_painting_is_bounded_and_keeps_its_canvas():
    assert len(painted_toy([np.zeros((3000, 2))] * 3).rows) == 4000
    assert painted_toy([]).bounds == pytest.approx(np.array([[-0.04, -0.04], [1.04, 1.04]]))


def test_a_table_keeps_its_scaled_distances_where_two_components_suffice():
    values = np.random.default_rng(0).normal(size=(50, 3)) * (1000, 1, 5)
    toy = table_toy(Dataset(np.vstack([values, [np.nan] * 3])), np.array([1.0, 1, 0]), 2000)
    scores = (values[:, :2] - values[:, :2].mean(0)) / values[:, :2].std(0, ddof=1)
    assert np.sort(np.hypot(*toy.rows.T)) == pytest.approx(np.sort(np.hypot(*scores.T)))
    assert "100%" in toy.caption


def test_a_sorted_table_is_split_at_random():
    toy = table_toy(Dataset(np.arange(10_000.0)[:, None]), np.ones(1), 2000)
    assert (len(toy.rows), len(toy.held_out)) == (2000, 500)
    assert abs(toy.held_out[:, 0].mean()) < 0.15
    assert np.ptp(toy.bounds, axis=0).all()


def test_a_table_of_one_row_is_refused():
    with pytest.raises(InputError, match="at least 2 rows"):
        table_toy(Dataset([[1.0, 2.0]]), np.ones(2), 2000)


def test_the_probe_adds_up_to_the_goodness_of_its_row():
    found = probe(BENT, make_toy("square", 10), (0.25, 0))
    assert (found.first, found.second, found.path, found.distance, found.path_length) == (0, 3, (0, 1, 2, 3), 0.25, 9)
    assert BENT.evaluate([[0.25, 0]]).goodness == 9.25


def test_regions_have_their_top_row_first():
    found = regions(
        BENT.replace(codebook=[[0, 0], [0, 4], [1.1, 4], [1.1, 0]]), make_toy("square", 10), (0, 1), (0, 4), 4, 2
    )
    assert found.bmu.tolist() == [[1, 1, 2, 2], [0, 0, 3, 3]]
    assert found.is_error.tolist() == [[False] * 4, [True] * 4]
    assert found.is_border.tolist() == [[True] * 4, [False, True, False, False]]


def test_own_columns_keep_their_units_and_leave_out_rows_with_gaps():
    values = np.arange(40.0).reshape(10, 4)
    values[2, 3] = values[5, 1] = np.nan
    data = Dataset(values)
    toy = columns_toy(data, [data.names[3], data.names[0], data.names[2]], 6)
    assert sorted(np.vstack([toy.rows, toy.held_out]).tolist()) == np.delete(values, 2, 0)[:, [3, 0, 2]].tolist()
    assert np.array_equal(toy.project(toy.rows), toy.rows[:, :2])
    assert (len(toy.rows), "1 row left out" in toy.caption) == (6, True)
    with pytest.raises(InputError, match="chosen twice"):
        columns_toy(data, data.names[:1] * 2, 6)
