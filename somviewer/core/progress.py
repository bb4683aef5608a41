"""Progress and cancellation for long work, without a callback in every signature.

Long loops call `report`. Whoever runs the work wraps it in `observing`; the observer may block to pause the work, or
raise `Cancelled` to end it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Observer = Callable[[float], None]

_observer: ContextVar[Observer | None] = ContextVar("observer", default=None)


class Cancelled(BaseException):
    """The user stopped the work. Like KeyboardInterrupt, it passes through `except Exception`."""


def report(fraction: float) -> None:
    """Say how much of the current loop is done, from 0 to 1, and give the observer its chance to stop it."""
    if observer := _observer.get():
        observer(fraction)


@contextmanager
def observing(observer: Observer | None) -> Iterator[None]:
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)


@contextmanager
def stage(start: float, end: float) -> Iterator[None]:
    """Count the enclosed work as the part from `start` to `end` of the whole."""
    outer = _observer.get()
    with observing(outer and (lambda fraction: outer(start + fraction * (end - start)))):
        yield
