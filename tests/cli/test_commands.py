import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import somviewer as sv
from somviewer.cli import main
from somviewer.resources import resource


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(resource("examples", "penguins.csv"), "p.csv")
    sv.write_map(sv.train(sv.read_data("p.csv")), "m.som.h5")


def test_train_takes_the_options_of_the_api():
    flags = "--size 4x6 --shape torus --init random --seed 3 --radius 3,0.5 --scaling range --mask body_mass_g=2"
    assert main(f"train p.csv -o t.som.h5 {flags} --ignore bill_depth_mm".split()) == 0
    data = sv.read_data("p.csv", roles={"bill_depth_mm": "ignored"})
    options = {"init": "random", "seed": 3, "radius": (3, 0.5), "scaling": "range", "mask": [1, 1, 2]}
    expected = sv.train(data, sv.Grid(4, 6, shape="torus"), **options)
    np.testing.assert_array_equal(sv.read_map("t.som.h5").codebook, expected.codebook)


@pytest.mark.parametrize(("name", "function"), [("cells", "grow_cells"), ("mscl", "train_mscl")])
def test_train_runs_the_relatives(name, function):
    assert main(f"train p.csv -o t.som.h5 --algorithm {name} --units 9".split()) == 0
    expected = getattr(sv, function)(sv.read_data("p.csv"), units=9)
    np.testing.assert_array_equal(sv.read_map("t.som.h5").codebook, expected.codebook)


def test_quality_prints_json_and_writes_the_rows(capsys):
    assert main(["quality", "m.som.h5", "p.csv", "--json", "--rows", "rows.csv", "--units", "units.xlsx"]) == 0
    printed, ev = json.loads(capsys.readouterr().out), sv.read_map("m.som.h5").evaluate(sv.read_data("p.csv"))
    assert [printed[key] for key in ("quantization_error", "topographic_error", "goodness")] == [
        ev.quantization_error, ev.topographic_error, ev.goodness,
    ]  # fmt: skip
    assert (len(sv.read_data("rows.csv")), len(sv.read_data("units.xlsx"))) == (344, ev.map.units)


def test_convert_keeps_the_numbers_or_the_table():
    assert main(["convert", "m.som.h5", "m.mat"]) == main(["convert", "p.csv", "p.xlsx"]) == 0
    assert main(["convert", "m.som.h5", "m.cod", "--scaled", "--data", "p.csv"]) == 0
    pairs = ("m.som.h5", "p.csv"), ("m.mat", "p.xlsx"), ("m.cod", "m-scaled.dat")
    errors = [sv.read_map(som).evaluate(sv.read_data(data)).goodness for som, data in pairs]
    assert errors == pytest.approx([errors[0]] * 3, rel=1e-12)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train absent.csv -o x.som.h5", "does not exist"),
        ("train p.csv -o x.cod", "scaling"),
        ("train p.csv -o p.csv --lossy", "also an input"),
        ("train p.csv -o nowhere/x.som.h5", "folder"),
        ("train p.csv -o x.som.h5 --size 0x3", "at least 1"),
        ("train p.csv -o x.som.h5 --kernel round", "gaussian"),
        ("train p.csv -o x.som.h5 --mask mass=2", "'mass'"),
        ("train p.csv -o x.som.h5 --units 5", "units"),
        ("quality p.csv p.csv", "no map"),
        ("quality m.som.h5 p.csv --rows p.csv", "also an input"),
        ("convert m.som.h5 x.cod", "lossy"),
        ("plot m.som.h5 --view hits -o x.png", "data"),
        ("plot m.som.h5 --view nothing -o x.png", "u-matrix"),
        ("plot m.som.h5 -o x.gif", ".png"),
        ("plot m.som.h5 p.csv --row 999 -o x.png", "344"),
        ("report m.som.h5 p.csv -o x.csv", ".html"),
        ("plot m.som.h5 --dpi -96 -o x.png", "DPI"),
        ("quality m.som.h5 p.csv --rows o.csv --units o.csv", "a file each"),
        ("train p.csv -o x.som.h5 --algorithm cells --lattice rect", "--lattice"),
        ("trian p.csv", "neither a file nor a command"),
    ],
)
def test_bad_input_gives_one_line_and_status_2(qapp, capsys, command, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(command.split()) == 2
    last = capsys.readouterr().err.splitlines()[-1]
    assert last.startswith("somviewer: ")
    assert cause in last
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("command", "start"),
    [
        ("plot m.som.h5 p.csv --view overview --row 5 -o out.png", b"\x89PNG"),
        ("report m.som.h5 p.csv --clusters 4 -o out.html", b"<!DOCTYPE html>"),
    ],
)
def test_drawing_needs_no_display(command, start):
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    subprocess.run([sys.executable, "-m", "somviewer", *command.split()], env=bare, check=True, capture_output=True)
    assert Path(command.split()[-1]).read_bytes().startswith(start)


def test_a_text_feature_takes_its_weight_by_name():
    assert main(["train", "p.csv", "-o", "t.som.h5", "--feature", "sex", "--mask", "sex=2"]) == 0
    assert sv.read_map("t.som.h5").mask.tolist() == [1, 1, 1, 1, 2, 2]


def test_plot_draws_the_names_that_a_project_holds(qapp):
    sv.write_map(sv.read_map("m.som.h5").with_region([0, 1], "Harbour"), "named.som.h5")
    assert main(["plot", "named.som.h5", "-o", "u.svg"]) == 0
    assert ">Harbour<" in Path("u.svg").read_text("utf-8")


def test_help_loads_no_numpy_and_the_api_no_qt():
    code = (
        "import sys, somviewer as sv, somviewer.cli\n"
        "assert 'numpy' not in sys.modules\n"
        "[getattr(sv, name) for name in sv.__all__]\n"
        "assert 'PySide6' not in sys.modules\n"
        "somviewer.cli.main(['--version'])"
    )
    done = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True)
    assert done.stdout == f"somviewer {sv.__version__}\n"


def test_plot_colours_raw_data_by_a_column_that_the_map_calculates(qapp):
    assert main(["train", "p.csv", "-o", "f.som.h5", "--formula", "ratio=bill_length_mm / bill_depth_mm"]) == 0
    assert main(["plot", "f.som.h5", "p.csv", "--colour-by", "ratio", "-o", "f.svg"]) == 0
    assert "ratio" in Path("f.svg").read_text("utf-8")


def test_a_transform_adds_to_those_of_a_project():
    data = sv.read_data("p.csv")
    columns = [replace(each, transform="log") if each.name == "body_mass_g" else each for each in data.columns]
    sv.write_data(data.with_columns(columns), "d.som.h5")
    assert main(["train", "d.som.h5", "-o", "t.som.h5", "--transform", "bill_depth_mm=sqrt"]) == 0
    assert dict(sv.read_map("t.som.h5").settings["transforms"]) == {"body_mass_g": "log", "bill_depth_mm": "sqrt"}
