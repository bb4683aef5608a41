import copy
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from somviewer.core.caching import Once
from somviewer.core.progress import Cancelled, observing


@pytest.mark.parametrize(("is_stopped", "expected"), [(False, "first"), (True, "second")])
def test_a_second_thread_waits_for_the_value_and_takes_over_if_the_first_is_stopped(is_stopped, expected):
    once, begun, waiting = Once(), threading.Event(), threading.Event()

    def first():
        begun.set()
        waiting.wait(30)
        if is_stopped:
            raise Cancelled
        return "first"

    with ThreadPoolExecutor(1) as other, observing(lambda _: waiting.set()):
        other.submit(once.get, first)
        begun.wait(30)
        assert once.get(lambda: "second") == expected
    assert copy.deepcopy(once).get(lambda: "third") == expected
