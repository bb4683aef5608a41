"""The command as a process: its signals, streams and file names."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import somviewer as sv
from somviewer.cli import main
from somviewer.resources import resource

# Sends Ctrl+C from inside a call whose exceptions are dropped, as they are when Qt calls Python.
INTERRUPTED = """
import signal, sys
from somviewer.cli import main
from somviewer.gui.files import figures

class Dropped:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
        sum(range(10))

encoded = figures.Figure.encoded
figures.Figure.encoded = lambda *given: [bool(Dropped()), encoded(*given)][1]
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(resource("examples", "penguins.csv"), "p.csv")
    sv.write_map(sv.train(sv.read_data("p.csv")), "m.som.h5")


@pytest.mark.parametrize(("command", "output"), [("plot", "f.svg"), ("report", "r.html")])
def test_ctrl_c_stops_drawing(command, output):
    ended = subprocess.run([sys.executable, "-c", INTERRUPTED, command, "m.som.h5", "p.csv", "-o", output], check=False)
    assert ended.returncode != 0
    assert sorted(path.name for path in Path().iterdir()) == ["m.som.h5", "p.csv"]


def test_drawing_gives_ctrl_c_back(qapp):
    before = signal.getsignal(signal.SIGINT)
    assert main(["plot", "m.som.h5", "-o", "f.svg"]) == 0
    assert signal.getsignal(signal.SIGINT) is before


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_standard_output_gives_one_line():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "somviewer", "quality", "m.som.h5", "p.csv"]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert ended.returncode == 2
    assert "Cannot print the result" in ended.stderr
    assert "Traceback" not in ended.stderr
    assert "Exception" not in ended.stderr


def test_a_note_prints_once(capsys):
    assert main(["monitor", "m.som.h5", "p.csv", "--reference", "p.csv"]) == 0
    assert capsys.readouterr().err.count("Not features: year") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only there may a name be any bytes")
def test_a_file_name_in_latin_1_goes_through_every_command(qapp):
    shutil.copy("p.csv", data := os.fsdecode(b"caf\xe9.csv"))
    som = data.replace(".csv", ".som.h5")
    for command in (f"train {data} -o {som}", f"report {som} {data} -o r.html", f"plot {som} {data} -o f.svg"):
        assert main(command.split()) == 0
    assert main(["convert", som, "whole.som.h5", "--data", data]) == 0
    assert sv.read_data("whole.som.h5").name == "caf?"
    assert "<h1>caf?</h1>" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    "command",
    [
        "train empty.csv -o {}",
        "select empty.csv -o {}",
        "quality m.som.h5 empty.csv --rows {}",
        "quality m.som.h5 empty.csv --segments {}",
        "quality m.som.h5 empty.csv --raster {}",
        "patterns m.som.h5 empty.csv -o {}",
        "patterns m.som.h5 empty.csv --frequencies {}",
        "monitor m.som.h5 empty.csv --alarms {}",
        "plot m.som.h5 empty.csv -o {}",
        "report m.som.h5 empty.csv -o {}",
    ],
)
def test_an_output_that_cannot_be_written_is_refused_before_the_data_is_read(command, capsys):
    Path("empty.csv").touch()
    for output in ("out.doc", "nowhere/out.csv"):
        assert main(command.format(output).split()) == 2
        assert "Cannot write" in capsys.readouterr().err


def test_the_table_that_fixes_a_scaling_is_not_overwritten(capsys):
    shutil.copy("p.csv", "reference.csv")
    assert main(["quality", "m.som.h5", "p.csv", "--scaling-from", "reference.csv", "--rows", "reference.csv"]) == 2
    assert "is also an input" in capsys.readouterr().err


def test_convert_gives_the_named_table_of_a_project_and_not_its_codebook():
    sv.write_map(sv.read_map("m.som.h5"), "both.som.h5", data=(data := sv.read_data("p.csv")))
    assert main(["convert", "both.som.h5", "out.csv", "--data-name", "p"]) == 0
    assert len(sv.read_data("out.csv")) == len(data)


def test_a_report_takes_several_files(qapp):
    shutil.copy("p.csv", "q.csv")
    assert main(["report", "m.som.h5", "p.csv", "q.csv", "-o", "r.html"]) == 0
    assert "688 rows" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        ("convert empty.som.h5 out.csv", "no map and no data"),
        ("convert p.csv out.mat --scaled", "no map to scale"),
        ("plot m.som.h5 --field msl -o f.png", "has no fields"),
    ],
)
def test_a_request_for_what_the_input_lacks_is_refused(command, problem, capsys):
    sv.write_project(sv.Project(), "empty.som.h5")
    assert main(command.split()) == 2
    assert problem in capsys.readouterr().err
