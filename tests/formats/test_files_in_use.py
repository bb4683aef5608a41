"""Files that another program, or somviewer itself, has open. Only Windows minds."""

import ctypes
import subprocess
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest

import somviewer as sv
from somviewer.formats.tables.follower import Follower

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks a file that is open")
DATA = sv.Dataset(np.arange(12.0).reshape(4, 3))
COUNTING = """
import sys, time
from pathlib import Path
from somviewer.formats.atomic import locked, replacing
path = Path(sys.argv[1])
for _ in range(15):
    with locked(path), replacing(path) as scratch:
        count = int(path.read_text())
        time.sleep(0.002)
        scratch.write_text(str(count + 1))
"""


@contextmanager
def held_exclusively(path):
    kernel, read_and_write, existing = ctypes.WinDLL("kernel32"), ctypes.c_uint32(0xC0000000), 3
    kernel.CreateFileW.restype = ctypes.c_void_p
    handle = kernel.CreateFileW(str(path), read_and_write, 0, None, existing, 0, None)
    try:
        yield
    finally:
        kernel.CloseHandle(ctypes.c_void_p(handle))


def test_programs_that_write_at_once_take_turns_and_leave_nothing_behind(tmp_path):
    (path := tmp_path / "count.txt").write_text("0")
    writers = [subprocess.Popen([sys.executable, "-c", COUNTING, path]) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert path.read_text() == "45"
    assert list(tmp_path.iterdir()) == [path]


@on_windows
@pytest.mark.parametrize("hold", [held_exclusively, lambda path: path.open("rb")])
def test_a_file_that_is_open_elsewhere_is_named_as_such_and_stays(tmp_path, hold):
    (path := tmp_path / "rows.csv").write_text("old")
    with hold(path), pytest.raises(sv.InputError, match="open in another program"):
        sv.write_data(DATA, path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@on_windows
def test_a_file_that_is_open_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr("somviewer.formats.atomic._SECONDS_IN_USE", 60)
    (path := tmp_path / "rows.npy").write_text("old")
    closing = threading.Timer(0.5, path.open("rb").close)
    closing.start()
    sv.write_data(DATA, path)
    closing.join()
    np.testing.assert_array_equal(np.load(path), DATA.values)


@on_windows
def test_rows_that_are_read_from_their_file_are_not_written_over(tmp_path):
    np.save(path := tmp_path / "rows.npy", DATA.values)
    data = sv.read_data(path, lazy=True)
    with pytest.raises(sv.InputError, match="as data in somviewer"):
        sv.write_data(data.take(slice(0, 2)), path)
    np.testing.assert_array_equal(data.values[:], DATA.values)


@on_windows
def test_a_log_that_its_writer_holds_is_reported_and_then_read(tmp_path):
    (path := tmp_path / "log.csv").write_text("a,b\n1,2\n3,4\n")
    follower = Follower(path)
    with held_exclusively(path):
        assert follower.poll() is None
        assert "locked" in follower.problem
    assert len(follower.poll()) == 2
