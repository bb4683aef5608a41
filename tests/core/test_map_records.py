"""A map's recipe, training record, segments and regions."""

import numpy as np
import pytest

import somviewer as sv
from somviewer.core.data.columns import Feature

RANDOM = np.random.default_rng(0)
ROWS = np.vstack([RANDOM.normal(centre, 0.3, (40, 2)) for centre in ((0, 0), (0, 5), (9, 0), (9, 5))])
ROWS[3] = np.nan


@pytest.mark.parametrize(
    "train",
    [
        sv.train,
        lambda rows: sv.train(rows, algorithm="sequential", epochs=2),
        lambda rows: sv.grow_cells(rows, units=9),
    ],
)
def test_training_records_the_hits_of_the_finished_map(train):
    som = train(ROWS)
    assert som.training.hits.tolist() == som.evaluate(ROWS).hits.tolist()
    assert som.training.saw(som.match(ROWS[::-1])) and not som.training.saw(som.match(ROWS[1:]))


@pytest.mark.parametrize("algorithm", ["batch", "sequential"])
def test_recorded_hits_count_rows_by_their_weight(algorithm):
    weights = np.arange(len(ROWS)) % 3 * 2.0
    som = sv.train(ROWS, weights=weights, algorithm=algorithm, epochs=2)
    np.testing.assert_allclose(som.training.hits, np.bincount(som.evaluate(ROWS).bmu + 1, weights, som.units + 1)[1:])


def test_segments_do_not_depend_on_the_data_at_hand():
    som = sv.train(ROWS)
    found = [sv.segment(som, data, method="ward").segments.of_unit.tolist() for data in (ROWS, ROWS[:50], None)]
    assert found[0] == found[1] == found[2] and max(found[0]) == 3


def test_a_name_comes_back_with_its_units():
    som = sv.segment(sv.train(ROWS), ROWS, 4, "ward").with_segment_names({3: "Last"})
    fewer = sv.segment(som, ROWS, 2, "ward")
    assert "Last" not in fewer.segments.names
    assert sv.segment(fewer, ROWS, 4, "ward").segments.names[3] == "Last"
    assert som.with_segment_names({3: ""}).segments.names[3] == "Segment 4"
    ev = som.evaluate(ROWS)
    assert ev.segment[3] == -1 and (np.delete(ev.segment, 3) == som.segments.of_unit[np.delete(ev.bmu, 3)]).all()
    with pytest.raises(sv.InputError, match="no segment 4"):
        som.with_segment_names({4: "x"})


def test_a_new_region_takes_its_units_from_the_others():
    som = sv.Map(sv.Grid(1, 4), np.eye(4)).with_region([0, 1], "a").with_region([3], "b").with_region([1, 3], "c")
    assert (som.regions.names, som.regions.of_unit.tolist()) == (("a", "c"), [0, 1, -1, 1])
    assert som.with_region([0, 1, 3], "").regions is None


def test_the_recipe_knows_each_category_and_weight_through_retraining_and_saving(tmp_path):
    labels = {"age>=18": ["a=b", "c"] * 80, "age>": ["18=a=b"] * 160}
    data = sv.Dataset(ROWS, ["x", "y"], labels).with_roles({"age>=18": "feature"}).with_weights({"age>=18": 0.5})
    sv.write_map(sv.retrain(sv.train(data), data.with_roles({"age>=18": "label"})), tmp_path / "m.som.h5")
    som = sv.read_map(tmp_path / "m.som.h5")
    assert som.recipe.features[2] == Feature("age>=18=a=b", "age>=18", "a=b")
    assert (som.recipe.columns, som.mask[2] == som.mask[3] < som.mask[0]) == (("x", "y", "age>=18"), True)
    assert som.match(data.with_roles({"age>=18": "label"})).values[:2, 2].tolist() == [1, 0]


def test_a_table_with_no_header_keeps_its_places_when_roles_change():
    data = sv.Dataset(RANDOM.normal(size=(30, 4)))
    som = sv.train(data.with_roles({"column 4": "ignored"}))
    np.testing.assert_array_equal(som.match(data.with_roles({"column 1": "label"})).values, data.values[:, :3])


def test_units_join_the_region_that_has_their_name():
    som = sv.Map(sv.Grid(1, 4), np.eye(4)).with_region([0], "a").with_region([1], "b").with_region([3], "a")
    assert (som.regions.names, som.regions.of_unit.tolist()) == (("a", "b"), [0, 1, -1, 0])
    with pytest.raises(sv.InputError, match="no unit of index 4"):
        som.with_region([4], "a")
