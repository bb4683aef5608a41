"""A cached property that takes no lock.

Python 3.11's own holds one lock for all instances of a class. A job that is paused inside such a property would freeze
every other thread that reads it, on any instance. Two threads may both compute this one, and get equal values.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class cached_property(Generic[T]):
    def __init__(self, function: Callable[[Any], T]) -> None:
        self._function, self.__doc__ = function, function.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value: T = vars(instance).setdefault(self._function.__name__, self._function(instance))
        return value
