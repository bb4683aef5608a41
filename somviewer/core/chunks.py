"""Mapping a function over ranges of rows on all cores."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import islice
from typing import TypeVar

import numpy as np

from somviewer.core.blas import limit_accelerate, one_blas_thread
from somviewer.core.progress import Cancelled, observing, report, stage

Item = TypeVar("Item")
T = TypeVar("T")

# Seconds between chances to stop while a chunk is still running.
_PATIENCE = 0.05
_threads: ContextVar[int | None] = ContextVar("threads", default=None)
# glibc keeps freed memory up to twice the largest array that it has seen go. Until that is large, it gives a chunk's
# arrays back to the system, and fetching them again for the next slows a first run by up to a half.
np.empty(2**24, np.uint8)


def thread_count() -> int:
    """How many threads work started from here may use: all cores, or 1 inside a chunk."""
    return _threads.get() or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Run the enclosed work on `count` threads. Results do not depend on it."""
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)


def ranges(stop: int, size: int, start: int = 0) -> list[slice]:
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]


def sample(indices: np.ndarray, most: int) -> np.ndarray:
    """All of `indices` or, if they are more than `most`, a seeded random choice of that many, in their own order."""
    if len(indices) <= most:
        return indices
    return indices[np.sort(np.random.default_rng(0).choice(len(indices), most, replace=False))]


def rows_at(matrix: np.ndarray, rows: slice | np.ndarray) -> np.ndarray:
    """`matrix[rows]`. For indices, `take` is several times as fast, but would first copy a matrix that is strided."""
    if isinstance(rows, slice) or not matrix.flags.forc:
        return matrix[rows]
    return matrix.take(rows, axis=0) if matrix.flags.c_contiguous else matrix.T.take(rows, axis=1).T


def even_size(rows: int, largest: int) -> int:
    """A chunk size up to `largest` that cuts `rows` into 2, 4, 8... equal parts, so that no core is left idle."""
    parts = 1 << (max(rows - 1, 0) // max(largest, 1)).bit_length()
    return max(1, -(-rows // parts))


def power_of_two(most: int) -> int:
    """The largest one up to `most`, or 1. Chunks of such sizes nest in each other."""
    return 1 << max(most.bit_length() - 1, 0)


def map_chunks(function: Callable[[slice], T], rows: int, size: int) -> Iterator[T]:
    """`function` of each range of `size` rows, in order. Fixed borders keep results independent of the thread count."""
    return map_items(function, ranges(rows, size))


def shared_product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right`, with the longer side of a large result cut into fixed parts for the threads."""
    if right.shape[1] > len(left):
        return shared_product(right.T, left.T).T
    result = np.empty((len(left), right.shape[1]), np.result_type(left, right))
    size = even_size(len(left), max(256, 2**20 // len(right)))
    list(map_chunks(lambda rows: np.matmul(left[rows], right, out=result[rows]), len(left), size))
    return result


def map_items(function: Callable[[Item], T], items: Sequence[Item]) -> Iterator[T]:
    """`function` of each item, in order, with progress reported and only a few results held ahead of the caller.

    A call from inside `function` stays on its thread. Once the caller has left, `report` there raises `Cancelled`.
    """
    threads = thread_count() if len(items) > 1 else 1
    results = _on_threads(function, items, threads) if threads > 1 else _in_turn(function, items)
    with one_blas_thread, closing(results):
        for done, result in enumerate(results, 1):
            report(done / len(items))
            yield result


def _in_turn(function: Callable[[Item], T], items: Sequence[Item]) -> Generator[T, None, None]:
    for done, item in enumerate(items):
        with stage(done / len(items), (done + 1) / len(items)):
            result = function(item)
        yield result


def _on_threads(function: Callable[[Item], T], items: Sequence[Item], threads: int) -> Generator[T, None, None]:
    """The caller is one of the threads: rather than wait, it takes the first item that no helper has begun."""
    abandoned = False

    def stop_if_abandoned(_: float) -> None:
        if abandoned:
            raise Cancelled

    def work(item: Item) -> T:
        with using_threads(1), observing(stop_if_abandoned):
            return function(item)

    pool = _helpers(threads - 1, os.getpid())
    futures = (pool.submit(work, item) for item in items)
    ahead: list[Future[T]] = []
    try:
        ahead.extend(islice(futures, 4 * threads))
        for done in range(len(items)):
            while not ahead[0].done():
                place = next((place for place, future in enumerate(ahead) if future.cancel()), None)
                if place is None:
                    wait(ahead[:1], _PATIENCE)
                    report(done / len(items))
                else:
                    # Only the item that is due next moves the progress on.
                    end = done + 1 if place == 0 else done
                    with using_threads(1), stage(done / len(items), end / len(items)):
                        ahead[place] = _run_as_future(function, items[done + place])
            ahead.extend(islice(futures, 1))
            yield ahead.pop(0).result()
    finally:
        abandoned = True
        wait([future for future in ahead if not future.cancel()])


def _run_as_future(function: Callable[[Item], T], item: Item) -> Future[T]:
    """An error waits its turn, so that the one raised is always that of the first item to fail."""
    future: Future[T] = Future()
    try:
        future.set_result(function(item))
    except Exception as error:
        future.set_exception(error)
    return future


@cache
def _helpers(count: int, _process: int) -> ThreadPoolExecutor:
    """Threads that all work shares. A forked process has none of its parent's, and so needs its own."""
    return ThreadPoolExecutor(count, "somviewer-chunks", limit_accelerate, (True,))
