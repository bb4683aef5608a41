"""Mapping a function over ranges of rows on all cores."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from somviewer.core.progress import report

T = TypeVar("T")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


def map_chunks(function: Callable[[slice], T], rows: int, size: int) -> Iterator[T]:
    """`function` of each range of `size` rows, in order. Fixed borders keep results independent of the thread count."""
    chunks = [slice(start, min(start + size, rows)) for start in range(0, rows, size)]
    with _blas().limit(limits=1, user_api="blas"):
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            for done, result in enumerate((pool.map if len(chunks) > 1 else map)(function, chunks), 1):
                report(done / len(chunks))
                yield result
        finally:
            pool.shutdown(cancel_futures=True)
