import json

import pytest

import somviewer as sv
from somviewer.cli import main
from tests.core.monitoring.plants import append, csv_lines, faulty, readings, write_csv


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sv.write_map(sv.train(sv.read_data(write_csv(tmp_path / "normal.csv", readings(400)))), "map.som.h5")
    write_csv(tmp_path / "new.csv", faulty())


def monitor(*more):
    return main(["monitor", "map.som.h5", "new.csv", *more])


@pytest.mark.parametrize(
    ("more", "advice"),
    [
        ([], "--reference"),
        (["--quantile", "0.9"], "--reference"),
        (["--reference", "normal.csv", "-o", "m.cod"], ".som.h5"),
    ],
)
def test_it_says_what_is_needed(capsys, more, advice):
    assert monitor(*more) == 2
    assert advice in capsys.readouterr().err


def test_it_lists_alarms_and_saves_the_limit(capsys):
    assert monitor("--reference", "normal.csv", "-o", "map.som.h5") == 0
    first, second, total = capsys.readouterr().out.splitlines()
    assert first.startswith("Alarm from row 51 (2024-03-04 00:50), 34 rows")
    assert ": speed " in second
    assert total.startswith("2 alarms in 53 of 200 rows (26.5%)")
    assert monitor("--json") == 0
    found = json.loads(capsys.readouterr().out)
    assert found["limit"] == sv.calibrate(sv.read_map("map.som.h5"), sv.read_data("normal.csv")).limit
    assert [(each["first_row"], each["last_row"], each["causes"][0]["name"]) for each in found["alarms"]] == [
        (51, 84, "pressure"),
        (121, 139, "speed"),
    ]


def test_following_survives_a_half_line_and_a_rotation(capsys, tmp_path, monkeypatch):
    path, values = write_csv(tmp_path / "new.csv", faulty()[:40]), faulty()
    text, printed = csv_lines(values[40:100], 40), []

    def rotate():
        path.rename("new.csv.1")
        write_csv(path, values[100:], 100)

    steps = [lambda: append(path, text[:25]), lambda: append(path, text[25:]), rotate]

    def meanwhile(_):
        printed.append([json.loads(line)["first_row"] for line in capsys.readouterr().out.splitlines()])
        if not steps:
            raise KeyboardInterrupt
        steps.pop(0)()

    monkeypatch.setattr("somviewer.cli.monitor.sleep", meanwhile)
    assert monitor("--reference", "normal.csv", "--follow", "--json") == 130
    assert printed == [[], [], [51], [121]]
