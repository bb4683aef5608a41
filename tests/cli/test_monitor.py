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


def follow(monkeypatch, steps, *more):
    """Follow new.csv on a clock by which each pause takes a second, and do `steps` at their seconds."""
    clock = [0]

    def pause(_):
        clock[0] += 1
        if clock[0] > max(steps):
            raise KeyboardInterrupt
        steps.get(clock[0], lambda: None)()

    monkeypatch.setattr("somviewer.cli.monitor.sleep", pause)
    monkeypatch.setattr("somviewer.cli.monitor.monotonic", lambda: clock[0])
    assert monitor("--reference", "normal.csv", "--follow", *more) == 130


def test_following_says_when_the_file_is_silent_or_gone(capsys, tmp_path, monkeypatch):
    path = write_csv(tmp_path / "new.csv", faulty()[:10])
    steps = {6: lambda: append(path, csv_lines(faulty()[10:12], 10)), 7: path.unlink, 10: lambda: None}
    follow(monkeypatch, steps)
    assert capsys.readouterr().out.splitlines() == [
        "No data: No new row for 5 s.",
        "Data is arriving again.",
        "No data: new.csv has been moved or deleted.",
    ]


def test_following_survives_a_sensor_that_is_off_at_first(capsys, tmp_path, monkeypatch):
    values = faulty()
    values[:5, 0] = -777
    path = write_csv(tmp_path / "new.csv", values[:5])
    path.write_text(path.read_text().replace("-777.0", "Off"))
    follow(monkeypatch, {1: lambda: append(path, csv_lines(values[5:100], 5))})
    alarm, normal = capsys.readouterr().out.splitlines()
    assert alarm.startswith("Alarm from row 51 ") and ": pressure " in alarm
    assert normal.startswith("Normal again at row 87 ")


def test_it_tells_of_wild_reference_rows_and_takes_a_rule(capsys, tmp_path):
    values = readings(400)
    values[100:106] = 0
    write_csv(tmp_path / "normal.csv", values)
    assert monitor("--reference", "normal.csv", "--hold", "1", "--alarms", "alarms.csv") == 0
    assert "6 rows far from normal were left out of the limit (101–106)." in capsys.readouterr().err
    table = sv.read_data("alarms.csv")
    assert table.column("rows").array().tolist() == [5, 20]
    assert table.column("began_with").text(0).startswith("speed ")


@pytest.mark.parametrize("first", ["run", "", "1"])
def test_following_tells_of_a_new_state(first, capsys, tmp_path, monkeypatch):
    def with_mode(text, modes):
        return "".join(f"{line},{mode}\n" for line, mode in zip(text.splitlines(), modes, strict=True))

    normal, new = write_csv(tmp_path / "normal.csv", readings(400)), write_csv(tmp_path / "new.csv", faulty()[:10])
    normal.write_text(with_mode(normal.read_text(), ["mode", *["run", "1"] * 200]))
    new.write_text(with_mode(new.read_text(), ["mode", *[first] * 10]))
    follow(monkeypatch, {1: lambda: append(new, with_mode(csv_lines(faulty()[10:12], 10), ["run", "trip"]))})
    [alarm] = capsys.readouterr().out.splitlines()
    assert alarm.startswith("Alarm from row 12 ") and alarm.endswith("mode: 'trip' was never seen")
