"""Collecting cyclic garbage on the GUI thread, where Qt's objects must die, without making the user wait."""

import ctypes
import gc
import platform
import time

from PySide6.QtCore import QObject, QTimer

# A full collection is due after so many of the young objects, and can wait for a lull until after so many.
_DUE, _OVERDUE = 30, 1200
_LULL_SECONDS = 3
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def release_free_heap() -> None:
    """glibc keeps what has been freed, such as a closed table, if anything in use lies above it."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


class Collector(QObject):
    """Takes the place of Python's own collector, which runs on whichever thread allocates.

    A collection stops all threads for as long as it has objects to look at, and a wide table makes a million. So the
    young ones are collected often, while they are few, and the rest when the process has been all but idle.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        if _GLIBC:
            # It would give each job's thread a heap of its own, and each of those keeps the most that it ever held.
            _GLIBC.mallopt(_M_ARENA_MAX, 1)
        self._was_idle = True
        self._worked = time.process_time()
        for seconds, collect in ((0.05, self.collect_young), (_LULL_SECONDS, self.collect_old)):
            timer = QTimer(self, interval=round(1000 * seconds))
            timer.timeout.connect(collect)
            timer.start()

    def collect_young(self) -> None:
        if gc.get_count()[0] > gc.get_threshold()[0]:
            gc.collect(1)

    def collect_old(self) -> None:
        is_idle = time.process_time() - self._worked < _LULL_SECONDS / 50
        if gc.get_count()[2] >= (_DUE if is_idle else _OVERDUE):
            gc.collect()
        if is_idle and not self._was_idle:
            release_free_heap()
        self._was_idle = is_idle
        self._worked = time.process_time()
