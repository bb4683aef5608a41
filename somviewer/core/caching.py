"""Values that are computed when first asked for, by whichever thread asks."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from somviewer.core.progress import report

T = TypeVar("T")


class cached_property(Generic[T]):
    """Takes no lock, so two threads may both compute it, and get equal values.

    Python 3.11's own holds one lock for all instances of a class. A job that is paused inside such a property would
    freeze every other thread that reads it, on any instance.
    """

    def __init__(self, function: Callable[[Any], T]) -> None:
        self._function, self.__doc__ = function, function.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value: T = vars(instance).setdefault(self._function.__name__, self._function(instance))
        return value


class Once(Generic[T]):
    """A value that is too slow to compute twice. Other threads wait for it, and take over if the first is stopped."""

    def __init__(self) -> None:
        self.value: T | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Once, (), {"value": self.value}

    def get(self, compute: Callable[[], T]) -> T:
        while self.value is None:
            if not self._lock.acquire(timeout=0.05):
                report(0)
                continue
            try:
                self.value = compute() if self.value is None else self.value
            finally:
                self._lock.release()
        return self.value
