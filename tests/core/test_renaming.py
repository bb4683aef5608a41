import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.cli import main
from somviewer.core.maps.column_names import with_column_names
from somviewer.core.monitoring.growth import appended
from somviewer.resources import resource
from tests.core.stored import lazy_dataset

FILE = sv.read_data(resource("examples", "penguins.csv"), roles={"sex": "feature"})
DATA = FILE.with_column("ratio", "bill_length_mm / bill_depth_mm")
NAMES = {"bill_length_mm": "Bill length", "sex": "Sex of bird", "body_mass_g": "mass", "species": "kind"}
RENAMED = DATA.with_names(NAMES)


def test_renaming_changes_names_and_formulas_and_no_value():
    assert RENAMED.values is DATA.values
    assert RENAMED.names == RENAMED.with_columns(RENAMED.columns).names
    assert {"Bill length", "Sex of bird=male", "mass"} <= set(RENAMED.names)
    assert RENAMED.column("ratio").formula == "`Bill length` / bill_depth_mm"
    assert "kind" in RENAMED.labels and "species" in DATA.labels
    back = RENAMED.with_names({new: old for old, new in NAMES.items()})
    assert (back.features, {column.former_name for column in back.columns}) == (DATA.features, {""})


@pytest.mark.parametrize("trained_on", [DATA, RENAMED])
@pytest.mark.parametrize("given", [FILE, RENAMED, RENAMED.with_names({"mass": "weight"})])
def test_a_map_finds_its_columns_whichever_side_was_renamed(trained_on, given, tmp_path):
    sv.write_map(som := sv.train(trained_on, epochs=2), tmp_path / "m.som.h5")
    read = sv.read_map(tmp_path / "m.som.h5")
    assert read.recipe.could_match(given)
    assert_array_equal(read.evaluate(given).distance, som.evaluate(trained_on).distance)


def test_a_table_with_no_header_still_fits_a_map_of_its_named_columns(tmp_path):
    values = np.random.default_rng(0).normal(size=(50, 3))
    named = lazy_dataset(values, tmp_path).with_names({"column 1": "x", "column 3": "z"})
    som = sv.train(named, epochs=2)
    assert som.names == ("x", "column 2", "z")
    assert_array_equal(som.evaluate(values).distance, som.evaluate(named).distance)


def test_a_renamed_map_measures_predicts_and_retrains_alike():
    som = sv.train(DATA, epochs=2, transforms={"body_mass_g": "log"}, rows="body_mass_g > 3000", targets=["species"])
    renamed = with_column_names(som, DATA, NAMES)
    assert renamed.names == RENAMED.names
    assert_array_equal(renamed.evaluate(FILE).distance, som.evaluate(FILE).distance)
    assert_array_equal(renamed.predict(RENAMED)["kind"], som.predict(DATA)["species"])
    assert_array_equal(sv.retrain(renamed, RENAMED).codebook, som.codebook)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"nothing": "x"}, "no column 'nothing'"),
        ({"year": "  "}, "needs a name"),
        ({"year": "island"}, "name of another column"),
        ({"year": "x", "island": "x"}, "stands for the column 'year'"),
        ({"year": "body_mass_g"}, "stands for the column 'mass'"),
    ],
)
def test_names_stay_distinct(names, message):
    with pytest.raises(sv.InputError, match=message):
        RENAMED.with_names(names)


def test_a_project_remembers_the_names_in_the_file(tmp_path):
    sv.write_data(RENAMED, tmp_path / "p.som.h5")
    assert sv.train(sv.read_data(tmp_path / "p.som.h5"), epochs=1).evaluate(FILE).mapped_rows == 342


def test_a_renamed_table_takes_the_rows_that_its_file_gains():
    table = RENAMED.with_roles({"ratio": "label"})
    grown = appended(table.take(slice(100)), 100, FILE.take(slice(100, None)))
    assert grown.names == table.names
    assert_array_equal(grown.column("ratio").array(), table.column("ratio").array())


def test_the_command_renames_and_calculates(tmp_path):
    flags = [f"--rename={old}={new}" for old, new in NAMES.items()]
    flags += ["--formula", "ratio = Bill length / bill_depth_mm", "--feature", "Sex of bird", "--transform", "mass=log"]
    assert main(["train", str(resource("examples", "penguins.csv")), "-o", str(tmp_path / "m.som.h5"), *flags]) == 0
    som = sv.read_map(tmp_path / "m.som.h5")
    assert som.names == RENAMED.names
    assert_array_equal(som.codebook, sv.train(DATA, transforms={"body_mass_g": "log"}).codebook)
