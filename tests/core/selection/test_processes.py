import os
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from somviewer.core.chunks import using_threads
from somviewer.core.errors import InputError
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


def test_short_work_stays_here():
    with using_threads(2):
        assert list(map_in_processes(partial(where, os.getpid()), [0, 1])) == [(0, os.getpid()), (1, os.getpid())]


def test_a_script_without_a_main_guard_runs_once_and_finds_the_same_maps(tmp_path):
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
    result = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (result.stdout.split(), result.stderr) == (["True"], "")
