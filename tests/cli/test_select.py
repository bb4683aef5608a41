import json

import numpy as np
import pytest

import somviewer as sv
from somviewer.cli import main
from somviewer.core.selection.trials import Trial
from somviewer.resources import resource

IRIS = resource("examples", "iris.csv")


def select(output, *flags):
    return main(["select", str(IRIS), "-o", str(output), *flags])


def test_the_defaults_are_those_of_the_api(tmp_path, capsys):
    assert select(output := tmp_path / "best.som.h5") == 0
    expected, printed = sv.select_map(sv.read_data(IRIS)), capsys.readouterr().out
    assert np.array_equal(sv.read_map(output).codebook, expected.best.codebook)
    assert printed.splitlines()[1].split()[:2] == [str(expected.winner.number), "best"]
    assert expected.reason in " ".join(printed.split())


def test_every_flag_reaches_the_search(tmp_path, capsys):
    flags = "--sizes 3x4,20 --kernels bubble,ep --radii 1,1.5 --first-radius 3 --restarts 2 --holdout 0.2 --epochs 3"
    assert select(tmp_path / "best.som.h5", *flags.split(), "--lattice", "rect", "--seed", "4", "--json") == 0
    options = {"kernels": ["bubble", "ep"], "radii": [1, 1.5], "first_radius": 3, "restarts": 2, "holdout": 0.2}
    expected = sv.select_map(
        sv.read_data(IRIS), [sv.Grid(3, 4, "rect"), 20], lattice="rect", epochs=3, seed=4, **options
    )
    printed = json.loads(capsys.readouterr().out)
    assert [each["goodness"] for each in printed["candidates"]] == [each.goodness for each in expected.candidates]
    assert (printed["best"], printed["trained_rows"], printed["held_out_rows"]) == (expected.winner.number, 120, 30)


@pytest.mark.parametrize(("interrupted", "is_written"), [(1, False), (3, True)])
def test_an_interruption_writes_the_best_so_far(tmp_path, capsys, monkeypatch, interrupted, is_written):
    run = Trial.run

    def interrupt(trial, recipe):
        if recipe.number == interrupted:
            raise KeyboardInterrupt
        return run(trial, recipe)

    monkeypatch.setattr(Trial, "run", interrupt)
    assert select(output := tmp_path / "best.som.h5", "--sizes", "12") == 130
    assert output.exists() == is_written == ("Only 2 of 5" in " ".join(capsys.readouterr().out.split()))


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [("best.cod", [], "cannot keep the scaling"), ("best.som.h5", ["--holdout", "20"], "such as 0.2")],
)
def test_refusals(tmp_path, capsys, name, flags, message):
    assert select(tmp_path / name, *flags) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / name).exists()
