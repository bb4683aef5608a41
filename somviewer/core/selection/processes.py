"""Running work that consists of many short numpy calls on all cores. Threads would only wait for each other's GIL."""

import math
import multiprocessing
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import wait
from typing import TypeVar

from somviewer.core.chunks import map_items, thread_count, using_threads
from somviewer.core.progress import report, stage

Item = TypeVar("Item")
T = TypeVar("T")

# A process takes half of this to start, so shorter work is over before it has helped.
_WORTH_SECONDS = 0.8
# A worker that has had no task for so long ends, as one must whose parent was killed.
_IDLE_SECONDS = 20
_PATIENCE = 0.05


def map_in_processes(function: Callable[[Item], T], items: Sequence[Item]) -> Generator[T, None, None]:
    """Like `map_items`, for a function that can be pickled. This process works too, alone until the others are up."""
    done, quickest, pool, ready = 0, math.inf, None, None
    may_start = thread_count() > 1 and not multiprocessing.current_process().daemon
    home = threading.get_ident()

    def anywhere(item: Item) -> T:
        if pool is None or threading.get_ident() == home:
            return function(item)
        task = pool.submit(_on_one_thread, function, item)
        while not wait([task], _PATIENCE).done:
            report(0)
        return task.result()

    try:
        while done < len(items) and not (ready and ready.done()):
            started = time.monotonic()
            with stage(done / len(items), (done + 1) / len(items)):
                result = function(items[done])
            # The first item's time includes imports, so it does not count alone.
            done, quickest = done + 1, min(quickest, time.monotonic() - started)
            if may_start and not pool and done > 1 and quickest * (len(items) - done) > _WORTH_SECONDS:
                # Unlike the standard library's, these workers do not run the user's script again.
                from loky import ProcessPoolExecutor

                pool = ProcessPoolExecutor(min(thread_count() - 1, len(items) - done), timeout=_IDLE_SECONDS)
                ready = pool.submit(callable, function)
            yield result
        with stage(done / max(len(items), 1), 1):
            yield from map_items(anywhere, items[done:])
    finally:
        if pool:
            pool.shutdown(kill_workers=True)


def _on_one_thread(function: Callable[[Item], T], item: Item) -> T:
    with using_threads(1):
        return function(item)
