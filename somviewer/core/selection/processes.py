"""Running work that consists of many short numpy calls on all cores. Threads would only wait for each other's GIL."""

import math
import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, wait
from contextlib import contextmanager, suppress
from typing import TypeVar

from somviewer.core.chunks import map_items, thread_count, using_threads
from somviewer.core.progress import report, stage

Item = TypeVar("Item")
T = TypeVar("T")

# A process takes half of this to start, so shorter work is over before it has helped.
_WORTH_SECONDS = 0.8
_PATIENCE = 0.05
_WATCH_SECONDS = 0.5
# Without it, a new Python imports from the current folder first, and so would run a `random.py` beside the data.
_SAFE_PATH = "PYTHONSAFEPATH"


def map_in_processes(function: Callable[[Item], T], items: Sequence[Item]) -> Generator[T, None, None]:
    """Like `map_items`, for a function that can be pickled.

    This process works too: alone until the others are up, and in their place if they cannot start or are lost.
    """
    done, quickest, pool, ready = 0, math.inf, None, None
    may_start = thread_count() > 1 and not multiprocessing.current_process().daemon
    caller = threading.get_ident()

    def here_or_in_worker(item: Item) -> T:
        if pool and threading.get_ident() != caller:
            with suppress(BrokenExecutor):
                task = pool.submit(_on_one_thread, function, item)
                while not wait([task], _PATIENCE).done:
                    report(0)
                return task.result()
        return function(item)

    try:
        while done < len(items) and not (ready and ready.done()):
            # Windows' monotonic clock ticks only every 16 ms, so that a quick item would seem to take no time.
            started = time.perf_counter()
            with stage(done / len(items), (done + 1) / len(items)):
                result = function(items[done])
            # The first item's time includes imports, so it does not count alone.
            done, quickest = done + 1, min(quickest, time.perf_counter() - started)
            if may_start and done > 1 and quickest * (len(items) - done) > _WORTH_SECONDS:
                # Unlike the standard library's, these workers do not run the user's script again.
                from loky import ProcessPoolExecutor

                may_start, count = False, min(thread_count() - 1, len(items) - done)
                with suppress(OSError, NotImplementedError), _safe_path():
                    pool = ProcessPoolExecutor(
                        count, initializer=_end_with, initargs=(os.getpid(),), env={_SAFE_PATH: "1"}
                    )
                    # A worker has imported all that it needs once it has unpickled the function.
                    ready = pool.submit(callable, function)
            yield result
        with stage(done / max(len(items), 1), 1):
            yield from map_items(here_or_in_worker, items[done:])
    finally:
        if pool:
            pool.shutdown(kill_workers=True)


@contextmanager
def _safe_path() -> Iterator[None]:
    """For the resource trackers that start with the workers, and take no environment but this process's."""
    was_set = _SAFE_PATH in os.environ
    os.environ.setdefault(_SAFE_PATH, "1")
    try:
        yield
    finally:
        if not was_set:
            os.environ.pop(_SAFE_PATH, None)


def _end_with(parent: int) -> None:
    """Have this worker end when its parent does, even if that is killed."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_one_thread(function: Callable[[Item], T], item: Item) -> T:
    with using_threads(1):
        return function(item)
