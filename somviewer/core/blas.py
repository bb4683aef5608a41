"""Holding BLAS to one thread, so that results do not depend on the number of cores and our own threads have them."""

import ctypes
import sys
import threading
from collections.abc import Iterable
from functools import cache
from itertools import repeat
from typing import Any

import numpy  # noqa: F401  Only a library that is loaded can be found.
from threadpoolctl import OpenBLASController, ThreadpoolController, register


class _WindowsOpenBlas(OpenBLASController):
    """The OpenBLAS in numpy 2.6's wheels for Windows, whose file name threadpoolctl 3.8 does not know."""

    filename_prefixes = ("scipy_openblas",)


register(_WindowsOpenBlas)


class _OneBlasThread:
    """Holds BLAS to one thread while any thread is inside. The limit is process-wide, so the last to leave lifts it."""

    def __init__(self) -> None:
        # A map that is dropped half-way may be collected, and so leave, while its thread holds the lock.
        self._lock, self._inside = threading.RLock(), 0
        self._before: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._before = [library.num_threads for library in blas_libraries()]
                _set_blas_threads(repeat(1))
            self._inside += 1
            limit_accelerate(True)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                _set_blas_threads(self._before)
                limit_accelerate(False)


one_blas_thread = _OneBlasThread()


@cache
def blas_libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


def limit_accelerate(is_limited: bool) -> None:
    """Apple's BLAS is unknown to threadpoolctl. From macOS 15 it has a switch, which holds for the calling thread."""
    if switch := _accelerate_switch():
        switch(int(is_limited))


@cache
def _accelerate_switch() -> Any:
    if sys.platform != "darwin":
        return None
    return getattr(ctypes.CDLL("/System/Library/Frameworks/Accelerate.framework/Accelerate"), "BLASSetThreading", None)


def _set_blas_threads(counts: Iterable[int]) -> None:
    for library, count in zip(blas_libraries(), counts, strict=False):
        library.set_num_threads(count)
        # OpenBLAS's controller would otherwise ignore every other thread from now on.
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread()
