import json

import numpy as np
import pytest

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.grid import Grid
from somviewer.core.teaching.toys import columns_toy
from somviewer.workspace.teaching.lessons import LESSONS
from somviewer.workspace.teaching.pages import Page
from somviewer.workspace.teaching.playground_state import Playground
from somviewer.workspace.teaching.setup_files import SavedSetup, read_setup, write_setup
from tests.workspace.teaching.stages import come_to_rest

ROWS = np.random.default_rng(0).normal(50, 9, (60, 3))


def go_to(playground, mark):
    playground.seek(playground.run.marks[mark])
    come_to_rest(playground)
    return playground.run.now.maps[0].prototypes


def passed_on(playground, path):
    write_setup(path, playground.saved())
    student = Playground()
    student.restore(read_setup(path))
    return student


@pytest.fixture
def lecturer():
    made = Playground()
    made.change(points=200, grid=Grid(4, 4), seed=7)
    return made


def test_every_page_of_the_course_can_be_saved(tmp_path):
    for page in (page for lesson in LESSONS.values() for page in lesson if isinstance(page, Page)):
        write_setup(tmp_path / "a.json", saved := SavedSetup(page.setup, page.layers))
        assert read_setup(tmp_path / "a.json") == saved
        assert (tmp_path / "a.json").stat().st_size < 600


def test_what_was_done_with_the_sliders_is_repeated(lecturer, tmp_path):
    for mark, dials in ((10, {"radius": 9.0}), (5, {"radius": 0.3}), (20, {"radius": None}), (30, {"rate": 0.4})):
        go_to(lecturer, mark)
        lecturer.hold(**dials)
        go_to(lecturer, mark + 4)
    student = passed_on(lecturer, tmp_path / "a.json")
    second = passed_on(student, tmp_path / "b.json")
    for mark in (15, 25, 50):
        assert go_to(student, mark) == pytest.approx(go_to(lecturer, mark))
        assert go_to(second, mark) == pytest.approx(go_to(lecturer, mark))
    student.reseed()
    assert student.setup.holds == ()


@pytest.mark.parametrize("kind", ["painted", "columns"])
def test_the_lecturers_own_rows_go_along(lecturer, tmp_path, kind):
    if kind == "painted":
        lecturer.paint([ROWS[:20, :2], ROWS[20:, :2]])
    else:
        lecturer.use_table(columns_toy(data := Dataset(ROWS), data.names, 50), kind)
    student = passed_on(lecturer, tmp_path / "a.json")
    assert np.array_equal(go_to(student, 20), go_to(lecturer, 20))
    for name in ("held_out", "names", "caption", "origin"):
        assert np.array_equal(getattr(student.toy, name), getattr(lecturer.toy, name))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"somviewer_setup": 2}, "another version"),
        ({"data": "moon"}, "'data' must be one of"),
        ({"data": "columns"}, "'table' must be"),
        ({"points": 10**9}, "'points' must lie between"),
        ({"seed": True}, "'seed' must be a whole number"),
        ({"grid": {"rows": 300, "cols": 300}}, "'cols' must lie between"),
        ({"grid": {"rows": 1, "cols": 1, "lattice": "hex", "shape": "sheet"}}, "at least 2 units"),
        ({"radius": [float("nan"), 1]}, "'radius' must be 2 numbers"),
        ({"radius": [1, 0]}, "at least 0.01"),
        ({"beside": [["cells"]]}, "'beside' must be one of"),
        ({"holds": [{"start": 0, "stop": 5, "rate": 7}]}, "'rate' must be a number"),
        ({"show": None}, "'show' must be"),
        ({"data": "painted", "table": {"names": ["x", "y"], "rows": [[1, 2], [3]]}}, "equal rows"),
        ({"data": "painted", "table": {"names": ["x", "y"], "rows": [], "held_out": []}}, "at least 2 rows"),
    ],
)
def test_a_wrong_value_is_named(lecturer, tmp_path, change, message):
    write_setup(path := tmp_path / "a.json", lecturer.saved())
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=f"a.json.*{message}"):
        read_setup(path)


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2", b"[1]", b"{}", b"\xff\x00\x81", b"[" * 5000])
def test_another_file_is_refused(tmp_path, content):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(InputError, match="is not a set-up"):
        read_setup(tmp_path / "a.json")
