import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from somviewer.core.errors import InputError
from somviewer.core.progress import Cancelled, observing
from somviewer.workspace.memo import Memo


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_second_thread_waits_for_the_first_and_takes_over_if_that_stops(is_stopped):
    memo, calls, begun, waiting = Memo(), [], threading.Event(), threading.Event()

    def slow():
        calls.append(1)
        begun.set()
        waiting.wait()
        if is_stopped and len(calls) == 1:
            raise Cancelled
        return "result"

    with ThreadPoolExecutor() as pool:
        pool.submit(memo, slow)
        begun.wait()
        with observing(lambda _: waiting.set()):
            assert memo(slow) == "result"
    assert len(calls) == 1 + is_stopped


def test_a_refusal_is_remembered():
    memo, calls = Memo(), []

    def refuse():
        calls.append(1)
        raise InputError("no")

    for _ in range(2):
        with pytest.raises(InputError, match="no"):
            memo(refuse)
    assert calls == [1]


def test_arrays_count_by_identity_and_what_is_gone_is_forgotten():
    memo, calls, first, second = Memo(), [], np.ones(2), np.ones(2)
    for array in (first, second, first):
        memo(calls.append, array)
    memo.forget(lambda argument: argument is first)
    for array in (first, second):
        memo(calls.append, array)
    assert [each is first for each in calls] == [True, False, True]


def test_only_the_last_few_results_are_kept():
    memo, calls = Memo(), []
    for value in (1, 2, 1, 3, 1, 2):
        memo(calls.append, value, keep=2)
    assert calls == [1, 2, 3, 2]
