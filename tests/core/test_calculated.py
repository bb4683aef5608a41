import numpy as np
import pytest

import somviewer as sv
from somviewer.core.data.lazy import LazyMatrix

RANDOM = np.random.default_rng(0)
VALUES = RANDOM.uniform(1, 2, (60, 3))
NAMES = ["gdp", "all people", "age"]


@pytest.fixture
def data():
    data = sv.Dataset(VALUES, NAMES).with_column("per head", "gdp / all people").with_column("twice", "2 * per head")
    return data.with_roles({"gdp": "ignored", "all people": "label", "per head": "label"})


def test_a_calculated_column_is_a_feature_and_a_new_formula_reaches_those_that_use_it(data):
    assert data.names == ("age", "twice")
    np.testing.assert_allclose(data.values[:, 1], 2 * VALUES[:, 0] / VALUES[:, 1])
    np.testing.assert_allclose(data.with_column("per head", "gdp").values[:, 1], 2 * VALUES[:, 0])
    assert data.without_column("twice").without_column("per head").names == ("age",)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.with_column("age", "gdp"), "already"),
        (lambda data: data.with_column(" ", "gdp"), "needs a name"),
        (lambda data: data.with_column("per head", "twice / 2"), "not calculated before"),
        (lambda data: data.with_column("twice", "twice * 2"), "not calculated before"),
        (lambda data: data.with_column("none", "gdp / 0"), "no row"),
        (lambda data: data.without_column("per head"), "used by"),
        (lambda data: data.without_column("age"), "not calculated"),
    ],
)
def test_refusals(data, change, message):
    with pytest.raises(sv.InputError, match=message):
        change(data)


def test_the_formulas_travel_with_the_map_through_a_file(data, tmp_path):
    sv.write_map(sv.train(data), tmp_path / "a.som.h5", data=data)
    som, wanted = sv.read_map(tmp_path / "a.som.h5"), sv.train(data).evaluate(data).distance
    for new in (
        sv.Dataset(VALUES[:, ::-1], ["AGE", "All_People", "GDP"]),
        sv.Dataset(data.values, data.names),
        data.values,
        data.with_column("per head", "gdp"),
        sv.read_data(tmp_path / "a.som.h5"),
    ):
        assert som.recipe.could_match(new if isinstance(new, sv.Dataset) else sv.Dataset(new))
        np.testing.assert_allclose(som.evaluate(new).distance, wanted)
    assert sv.read_data(tmp_path / "a.som.h5").column("per head").formula == "gdp / `all people`"
    assert sv.retrain(som, sv.Dataset(VALUES, NAMES)).recipe.calculations == som.recipe.calculations


def test_new_data_without_a_source_is_told_which(data):
    som, new = sv.train(data), sv.Dataset(VALUES[:, ::2], NAMES[::2])
    with pytest.raises(sv.InputError, match="lacks 'all people', from which the map calculates 'twice'"):
        som.evaluate(new)
    assert (som.evaluate(new, absent="missing").data.missing == 1).all()


def test_a_table_that_stays_in_its_file_still_does(tmp_path):
    np.save(tmp_path / "a.npy", VALUES)
    lazy = sv.read_data(tmp_path / "a.npy", lazy=True)
    data = lazy.with_column("sum", "column 1 + column 2").with_column("less", "sum - column 3")
    assert isinstance(data.values, LazyMatrix)
    np.testing.assert_allclose(data.values[:][:, 3:], VALUES @ [[1, 1], [1, 1], [0, -1]])
    som = sv.train(data)
    np.testing.assert_array_equal(som.evaluate(lazy).bmu, som.evaluate(data).bmu)
    sv.write_map(som, tmp_path / "a.som.h5", data=data)
    np.testing.assert_array_equal(sv.read_data(tmp_path / "a.som.h5").values[:], data.values[:])
