"""Names, limits, maps and data survive every command that writes a project."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import somviewer as sv
from somviewer.cli import main
from somviewer.resources import resource
from tests.formats.samples import described
from tests.test_release_1 import FOLDER


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(resource("examples", "penguins.csv"), "birds.csv")
    shutil.copy(FOLDER / "penguins.som.h5", "old.som.h5")


def run(command):
    assert main(command.split()) == 0


def named_map():
    data = sv.read_data("birds.csv")
    som = sv.segment(sv.train(data), data, 3, "ward").with_segment_names({0: "Savers", 2: "=Late"})
    return som.with_region([0, 1], "Corner")


def names(som):
    return described([som.segments, som.regions])


def test_convert_keeps_a_whole_project():
    sv.write_data(sv.read_data(resource("examples", "iris.csv")), "old.som.h5")
    run("convert old.som.h5 new.som.h5")
    old, new = sv.read_project("old.som.h5"), sv.read_project("new.som.h5")
    assert (len(new.maps), len(new.datasets), new.maps[0].regions.names) == (3, 2, ('Corner, "NW"',))
    assert described(new) == described(old)


def test_convert_adds_to_a_project_that_is_there():
    sv.write_map(named_map(), "mine.som.h5")
    run("convert old.som.h5 mine.som.h5")
    assert [som.name for som in sv.read_project("mine.som.h5").maps] == ["map", "Map 1", "Tube", "Map 3"]


@pytest.mark.parametrize("output", ["m.som.h5", "other.som.h5"])
def test_monitor_gives_a_map_its_limit_and_keeps_its_names(output):
    sv.write_map(som := named_map(), "m.som.h5")
    run(f"monitor m.som.h5 birds.csv --reference birds.csv -o {output}")
    [saved] = sv.read_project(output).maps
    assert saved.limit > 0 and names(saved) == names(som)


def test_rows_get_the_same_names_on_the_command_line_and_in_python():
    sv.write_map(som := named_map(), "m.som.h5")
    sv.write_data(sv.read_data("birds.csv").take(slice(0, None, 7)), "new.csv")
    run("quality m.som.h5 new.csv --rows rows.xlsx")
    ev, rows = som.evaluate(sv.read_data("new.csv")), sv.read_data("rows.xlsx")
    assert rows.column("segment").array().tolist() == np.array([*som.segments.names, ""])[ev.segment].tolist()
    assert {"Savers", "=Late"} < set(rows.column("segment").array())
    assert (rows.column("region").array() == "Corner").tolist() == np.isin(ev.bmu, [0, 1]).tolist()


def test_a_foreign_format_says_that_it_cannot_keep_names(capsys):
    run("convert old.som.h5 m.mat")
    assert "m.mat cannot keep the segments and their names, the regions, the alarm limit" in capsys.readouterr().err
    with pytest.warns(UserWarning, match="cannot keep the segments"):
        sv.write_map(named_map(), "m.mat")


@pytest.mark.parametrize(
    "work", [lambda som: named_map(), lambda som: som.with_limit(2), lambda som: som.replace(name="mine")]
)
def test_train_adds_to_a_file_that_holds_a_users_work(work):
    sv.write_map(kept := work(sv.train(sv.read_data("birds.csv"))), "m.som.h5")
    run("train birds.csv -o m.som.h5 --size 3x4")
    first, second = sv.read_project("m.som.h5").maps
    assert described(first) == described(kept) and second.units == sv.read_map("m.som.h5").units == 12


@pytest.mark.parametrize(("output", "before"), [("old.som.h5", 3), ("fresh.som.h5", 0)])
def test_commands_that_write_at_once_keep_every_map(output, before):
    # Each waits at the same point, after it has begun and before it writes, until all four are there.
    code = (
        "import sys, somviewer.cli.options, somviewer.cli as cli; save = cli.options.save_map\n"
        "cli.options.save_map = lambda *given: (print(flush=True), input(), save(*given)); sys.exit(cli.main())"
    )
    command, pipes = (
        [sys.executable, "-c", code, "train", "birds.csv", "-o", output],
        dict.fromkeys(("stdin", "stdout"), subprocess.PIPE),
    )
    runs = [subprocess.Popen([*command, "--seed", str(seed)], text=True, **pipes) for seed in range(4)]
    for each in runs:
        each.stdout.readline()
    for each in runs:
        print(file=each.stdin, flush=True)
    assert [(each.communicate(), each.returncode)[1] for each in runs] == [0] * 4
    assert sorted(som.seed for som in sv.read_project(output).maps[before:]) == [0, 1, 2, 3]
    assert not list(Path().glob(".*"))
