import pytest

from somviewer.formats.tables.follower import Follower
from tests.formats.tables.helpers import cells

START = "state,x,y\non,1,2\noff,3,4\n"


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_written_byte_by_byte_gives_each_row_once(path, encoding):
    follower, seen = Follower(path), []
    raw = 'Plant log\r\nstate,x,y\r\nZoë,1.5,2\r\n"a\r\nb",30,4\r\noff,5,Bad\r\n'.encode(encoding)
    assert follower.poll() is None
    for end in range(len(raw) + 1):
        path.write_bytes(raw[:end])
        if data := follower.poll():
            seen += zip(*cells(data).values(), strict=True)
    assert seen == [("Zoë", "1.5", "2"), ("a\nb", "30", "4"), ("off", "5", "")]


def test_damaged_lines_are_rows_of_missing_values(path):
    append(path, START)
    follower = Follower(path, roles={"state": "feature"})
    names = follower.poll().names
    append(path, 'on,1,2,3,4\n"on,1\nnew,inf,7\non,8,9\n')
    data = follower.poll()
    assert (cells(data)["y"], cells(data)["x"]) == (["", "", "7", "9"], ["", "", "", "8"])
    assert set(data.names) == {*names, "state=new"}


def test_a_sensor_that_starts_as_a_word_stays_a_number(path):
    append(path, "time,x,Y\n2024-01-01 00:00,1,Off\n2024-01-01 00:01,2,Off\n")
    follower = Follower(path, kinds={"y": "number"})
    assert cells(follower.poll())["Y"] == ["", ""]
    for cell, read in (("Off", ""), ("7.5", "7.5")):
        append(path, f"2024-01-01 00:02,3,{cell}\n")
        assert cells(follower.poll())["Y"] == [read]


def test_a_file_that_is_gone_or_locked_is_a_problem_until_it_is_back(path, monkeypatch):
    def locked(*_):
        raise PermissionError

    append(path, START)
    follower = Follower(path)
    away = path.rename(path.with_name("away"))
    assert follower.poll() is None and "moved" in follower.problem
    away.rename(path)
    with monkeypatch.context() as patch:
        patch.setattr(type(path), "open", locked)
        assert follower.poll() is None and "locked" in follower.problem
    assert follower.poll() and follower.problem is None


@pytest.mark.parametrize("new", ["state,x,y\non,7,8\n", "on,7,8\n", "y,x,state\n8,7,on\n"])
@pytest.mark.parametrize("moved", [True, False])
def test_rotation_loses_and_repeats_nothing(path, new, moved):
    append(path, START)
    follower = Follower(path)
    follower.poll()
    if moved:
        append(path, "on,5,6\n")
        path.rename(path.with_name("yesterday.csv"))
        assert follower.poll() is None
    path.write_text(new)
    polls = [cells(data)["x"] for _ in range(3) if (data := follower.poll())]
    assert polls == [["5"]] * moved + [["7"]]


def test_a_file_that_is_written_again_repeats_nothing(path):
    follower, polls = Follower(path), []
    for text in (START, START[:17], START + "on,5,6\n"):
        path.write_text(text)
        polls.append((data := follower.poll()) and cells(data)["x"])
    assert polls == [["1", "3"], None, ["5"]]


def test_a_long_file_with_a_half_written_line(path):
    append(path, START + "on,1.5,2\n" * 80_000 + "on,4")
    follower = Follower(path)
    assert len(follower.poll()) == 80_002
    append(path, "2,1\n")
    assert follower.poll().values.tolist() == [[42, 1]]


@pytest.mark.parametrize(("header", "name"), [("x,y,remark\n", "remark"), ("", "column 3")])
@pytest.mark.parametrize(("late", "later"), [("valve stuck", "7"), ("1.5", "2"), ("2024-03-01", "2024-03-02")])
def test_a_column_that_starts_empty_keeps_what_it_gets_later(path, header, name, late, later):
    follower, seen = Follower(path), []
    for text in (header + "1,2,\n3,4,\n", "5,6,\n", f"7,8,{late}\n", "1,1,\n", f"9,9,{later}\n"):
        append(path, text)
        data = follower.poll()
        seen += cells(data).get(name, [""] * len(data))
        assert len(data.names) == 2
    assert seen == ["", "", "", late, "", later]


def test_an_unnamed_column_after_a_margin(path):
    append(path, ",x,,y\n,1,2,3\n,4,5,6\n")
    follower = Follower(path)
    names = follower.poll().names
    append(path, ",7,8,9\n")
    data = follower.poll()
    assert (data.names, data.values.tolist()) == (names, [[7, 8, 9]])
