import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from somviewer.core.blas import blas_libraries
from somviewer.core.chunks import map_chunks, map_items, using_threads
from somviewer.core.progress import Cancelled, observing, report
from somviewer.core.sums import tree_sum


def blas_threads(_=None):
    return {library.num_threads for library in blas_libraries()}


@pytest.mark.parametrize("threads", [1, 3])
def test_results_come_in_order_with_progress(threads):
    fractions = []
    with using_threads(threads), observing(fractions.append):
        assert list(map_chunks(lambda rows: (rows.start, rows.stop), 10, 4)) == [(0, 4), (4, 8), (8, 10)]
        assert not list(map_chunks(str, 0, 4))
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_a_call_from_a_worker_stays_on_its_thread():
    def outer(_):
        return set(map_chunks(lambda _: threading.get_ident(), 5, 1)) == {threading.get_ident()}

    with using_threads(2):
        assert all(map_chunks(outer, 4, 1))


def test_the_blas_limit_lasts_until_the_last_of_several_callers_leaves():
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        before = blas_threads()
        first, second = map_chunks(blas_threads, 2, 1), map_chunks(blas_threads, 2, 1)
        assert next(first) == other.submit(next, second).result() == {1}
        list(first)
        assert blas_threads() == {1}
        other.submit(list, second).result()
        assert blas_threads() == before


def test_cancelling_reaches_into_running_chunks_and_leaves_none_running():
    started, ended, both_run = [], [], threading.Barrier(2)

    def endless(rows):
        started.append(rows.start)
        try:
            if len(started) <= 2:
                both_run.wait(30)
            while True:
                report(0)
        finally:
            ended.append(rows.start)

    def cancel(_):
        raise Cancelled

    with using_threads(2), observing(cancel), pytest.raises(Cancelled):
        list(map_chunks(endless, 100, 1))
    assert sorted(ended) == sorted(started) == [0, 1]


def test_an_interrupt_while_items_are_handed_out_stops_those_begun():
    begun, stopped = threading.Event(), []

    class Interrupted(list):
        def __iter__(self):
            yield 0
            begun.wait(30)
            raise KeyboardInterrupt

    def until_stopped(item):
        begun.set()
        try:
            for _ in range(3000):
                report(0)
                time.sleep(0.01)
        except Cancelled:
            stopped.append(item)

    with using_threads(2), pytest.raises(KeyboardInterrupt):
        list(map_items(until_stopped, Interrupted([0, 1])))
    assert stopped == [0]


def test_the_error_of_the_first_chunk_to_fail_reaches_the_caller():
    later_failed = threading.Event()

    def fail(rows):
        if rows.start == 0:
            later_failed.wait(30)
        later_failed.set()
        raise ValueError(rows.start)

    with using_threads(2), pytest.raises(ValueError, match="0"):
        list(map_chunks(fail, 10, 1))


def test_work_goes_on_while_another_caller_keeps_the_shared_threads_busy():
    both_run, release = threading.Barrier(3), threading.Event()

    def hold():
        with using_threads(2):
            return list(map_chunks(lambda _: (both_run.wait(30), release.wait(30))[1], 2, 1))

    with ThreadPoolExecutor(1) as other, using_threads(2):
        held = other.submit(hold)
        both_run.wait(30)
        assert list(map_chunks(lambda rows: rows.start, 20, 1)) == list(range(20))
        release.set()
        assert held.result() == [True, True]


@pytest.mark.parametrize("run", [2, 4, 16])
def test_a_tree_sum_does_not_depend_on_the_blocks(run):
    for count in range(1, 40):
        parts = np.random.default_rng(count).normal(size=(count, 50))
        blocks = [tree_sum(parts[start : start + run].copy()) for start in range(0, count, run)]
        assert (tree_sum(blocks) == tree_sum(parts.copy())).all()
        assert np.allclose(tree_sum(parts.copy()), parts.sum(0))


@pytest.mark.skipif(sys.platform == "darwin", reason="Apple's BLAS has a switch of its own")
def test_the_blas_that_numpy_brings_is_found():
    code = "from somviewer.core.blas import blas_libraries; assert blas_libraries()"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_apples_switch_is_set_on_every_thread_that_computes(monkeypatch):
    local = threading.local()
    monkeypatch.setattr("somviewer.core.blas._accelerate_switch", lambda: partial(setattr, local, "single"))
    for threads in (1, 2):
        with using_threads(threads):
            assert set(map_chunks(lambda _: local.single, 4, 1)) == {1}
        assert local.single == 0
