import os
import subprocess
import sys
import time
from functools import partial

import numpy as np
import psutil
import pytest

import somviewer as sv
from somviewer.core.chunks import using_threads
from somviewer.core.errors import InputError
from somviewer.core.progress import observing, report, stage
from somviewer.core.selection import processes
from somviewer.core.selection.processes import map_in_processes


def where(home, item):
    """Slow at home, so that the other process is sure to get work."""
    time.sleep(0.05 if os.getpid() == home else 0)
    return item, os.getpid()


def refuse_elsewhere(home, item):
    if where(home, item)[1] != home:
        raise InputError("Not here.")


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(processes, "_WORTH_SECONDS", 0)
    with using_threads(2):
        yield


def test_long_work_is_shared_in_order_and_its_process_ends_with_it(at_once):
    results = map_in_processes(partial(where, os.getpid()), range(5000))
    for expected, (item, process) in enumerate(results):
        assert item == expected
        if process != os.getpid():
            break
    assert process != os.getpid()
    assert psutil.pid_exists(process)
    results.close()
    assert not psutil.pid_exists(process)


def test_an_error_in_another_process_reaches_the_caller(at_once):
    with pytest.raises(InputError, match="Not here"):
        list(map_in_processes(partial(refuse_elsewhere, os.getpid()), range(5000)))


def test_the_work_of_a_lost_process_is_done_here(at_once):
    found, lost = [], None
    for item, process in map_in_processes(partial(where, os.getpid()), range(5000)):
        found.append(item)
        if process != os.getpid() and not lost:
            psutil.Process(process).kill()
            lost = item
        if lost and item > lost + 20:
            break
    assert found == list(range(lost + 22))
    assert process == os.getpid()


def test_the_work_is_done_here_if_no_process_can_start(at_once, monkeypatch):
    def refuse(*_, **__):
        raise OSError("No semaphores.")

    monkeypatch.setattr("loky.ProcessPoolExecutor", refuse)
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    assert list(map_in_processes(partial(where, os.getpid()), range(4))) == [(item, os.getpid()) for item in range(4)]
    assert "PYTHONSAFEPATH" not in os.environ


def test_a_worker_ends_when_its_parent_is_killed():
    code = """
import os, time
from somviewer.core.chunks import using_threads
from somviewer.core.selection.processes import map_in_processes
with using_threads(2):
    for process in map_in_processes(lambda _: time.sleep(0.01) or os.getpid(), range(10**5)):
        if process != os.getpid():
            print(process, flush=True)
            os._exit(0)
"""
    # The worker shares the pipe, which closes only once both have ended.
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, timeout=120).stdout


def test_a_search_that_is_cut_short_leaves_the_observer_as_it_was(monkeypatch):
    def in_a_stage(function, items):
        with stage(0, 0.5):
            yield from map(function, items)

    monkeypatch.setattr("somviewer.core.selection.trials.map_in_processes", in_a_stage)
    values, fractions = np.random.default_rng(0).normal(size=(40, 2)), []
    with observing(fractions.append):
        sv.select_map(values, [6], targets={"y": values[:, 0]}, progress=lambda _: False)
        report(1)
    assert fractions[-1] == 1


def test_short_work_stays_here():
    with using_threads(2):
        assert list(map_in_processes(partial(where, os.getpid()), [0, 1])) == [(0, os.getpid()), (1, os.getpid())]


def test_a_script_without_a_main_guard_runs_once_and_finds_the_same_maps(tmp_path):
    (folder := tmp_path / "data").mkdir()
    (folder / "random.py").write_text("raise SystemExit('A file in the current folder was run.')")
    (script := tmp_path / "search.py").write_text("""
import numpy as np, somviewer as sv
from somviewer.core.chunks import using_threads
from somviewer.core.selection import processes
processes._WORTH_SECONDS, values, found = 0, np.random.default_rng(0).normal(size=(200, 3)), []
for threads in (2, 1):
    with using_threads(threads):
        found.append([each.goodness for each in sv.select_map(values, [30, 60], restarts=90).candidates])
print(found[0] == found[1])
""")
    result = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True, check=True)
    assert (result.stdout.split(), result.stderr) == (["True"], "")
