"""Results that several views need, computed once. Any thread may ask."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from somviewer.core.errors import InputError
from somviewer.core.progress import report

T = TypeVar("T")


@dataclass(eq=False)
class _Entry:
    arguments: tuple[Any, ...]
    result: Any = None
    is_valid: bool = False
    ended: threading.Event = field(default_factory=threading.Event)


class Memo:
    """Remembers the last few results of each function. Arrays among the arguments count by identity."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: dict[Callable[..., Any], dict[Hashable, _Entry]] = {}

    def __call__(self, function: Callable[..., T], *arguments: Any, keep: int = 4, key: tuple[Any, ...] = ()) -> T:
        """`function(*arguments)`. A thread that asks while another computes it waits, and takes over if that one stops.

        `key` stands for the arguments where only part of them matters. An InputError is remembered like a result.
        """
        while True:
            entry = self._entry(function, key or arguments, keep, mine := _Entry(key or arguments))
            if entry is mine:
                try:
                    entry.result, entry.is_valid = function(*arguments), True
                except InputError as error:
                    entry.result, entry.is_valid = error, True
                finally:
                    entry.ended.set()
            while not entry.ended.wait(0.05):
                report(0)
            if isinstance(entry.result, InputError):
                raise entry.result.with_traceback(None)
            if entry.is_valid:
                return entry.result

    def put(self, function: Callable[..., T], key: tuple[Any, ...], result: T, keep: int = 4) -> None:
        """Take a result that was computed elsewhere."""
        entry = self._entry(function, key, keep, _Entry(key))
        entry.result, entry.is_valid = result, True
        entry.ended.set()

    def forget(self, is_gone: Callable[[object], bool]) -> None:
        """Drop every result that has an argument which is gone."""
        with self._lock:
            for entries in self._entries.values():
                for key in [key for key, entry in entries.items() if any(map(is_gone, entry.arguments))]:
                    del entries[key]

    def _entry(self, function: Callable[..., Any], arguments: tuple[Any, ...], keep: int, new: _Entry) -> _Entry:
        key = tuple(id(each) if isinstance(each, np.ndarray) else each for each in arguments)
        with self._lock:
            entries = self._entries.setdefault(function, {})
            old = entries.pop(key, None)
            entries[key] = entry = old if old and (old.is_valid or not old.ended.is_set()) else new
            while len(entries) > keep:
                del entries[next(iter(entries))]
        return entry
