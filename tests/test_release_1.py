"""What users wrote and saved with release 1.0.0 still works."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import somviewer as sv
from somviewer.resources import resource
from tests.formats.samples import described
from tests.test_docs import run_examples

FOLDER = Path(__file__).parent / "data" / "release-1.0"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))
MANUAL = json.loads((FOLDER / "manual.json").read_text("utf-8"))


@pytest.mark.parametrize("page", MANUAL)
def test_its_manual_runs_unchanged(page, qapp, tmp_path, monkeypatch):
    shutil.copytree(resource("examples"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    run_examples(MANUAL[page], page)


@pytest.mark.parametrize(("file", "index"), [("penguins", 0), ("penguins", 1), ("penguins", 2), ("headerless", 0)])
def test_its_maps_measure_retrain_and_name_rows_as_they_did(file, index):
    path, expected = FOLDER / f"{file}.som.h5", EXPECTED[file][index]
    som, data = sv.read_map(path, name=expected["name"]), sv.read_data(path)
    ev = som.evaluate(data)
    np.testing.assert_allclose([ev.quantization_error, ev.topographic_error, ev.goodness], expected["measures"], 1e-12)
    np.testing.assert_allclose(sv.retrain(som, data).codebook, som.codebook, atol=1e-9)
    assert (len(som.training.curve), som.training.data_name) == (expected["curve_points"], data.name)
    # Clusters that the user never touched were not saved, and come out the same when they are asked for.
    named = som if som.segments else sv.segment(som, data, method="ward")
    table = {column.name: column.array().tolist() for column in sv.row_table(named.evaluate(data))}
    assert table["segment"] == [
        name if som.segments else name.replace("Cluster", "Segment") for name in expected["cluster"]
    ]
    assert table.get("region", [""] * len(data)) == expected["region"]


def test_weights_limit_options_and_names_at_other_counts_come_along(tmp_path):
    project = sv.read_project(FOLDER / "penguins.som.h5")
    som, data = project.maps[0], project.datasets[0]
    assert (data.column("body_mass_g").weight, data.column("sex").weight, som.limit) == (2, 0.25, EXPECTED["limit"])
    assert sv.segment(som, data, 2, "ward").segments.names == ("Small birds", "Gentoos")
    options = project.view["options"]
    assert (set(project.view), project.view["row"]) == ({"options", "absent", "row"}, 41)
    assert options["pages"] == {"task": "map", "view": "hits", "lower": "errors", "side": "health"}
    assert (options["display"]["colour_by"], options["display"]["segment_borders"]) == ("island", True)
    sv.write_project(project, tmp_path / "again.som.h5")
    assert described(sv.read_project(tmp_path / "again.som.h5")) == described(project)
