"""Values computed from what is open, remembered, and computed in the background where there is one."""

import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from somviewer.core.errors import InputError

T = TypeVar("T")
# Starts work and later hands over its result, or the exception that ended it. Returns a way to abandon it.
Launch = Callable[[Callable[[], Any], Callable[[Any], None]], Callable[[], None]]
# For `keep`, where the arguments are open maps and data: `forget` bounds those, and a limit could starve a long list.
ALL = sys.maxsize


class Pending(Exception):
    """The value is being computed. Ask again at the next change."""


@dataclass(frozen=True)
class _Running:
    args: tuple[Hashable, ...]
    abandon: Callable[[], None]


class Derived:
    """Remembers the last few results of each function. With no `launch`, it computes on the spot.

    A function runs for one set of arguments at a time and nothing is queued: callers ask again when it ends, so a
    burst of selections costs two computations.
    """

    def __init__(self, on_ready: Callable[[], None]) -> None:
        self.launch: Launch | None = None
        self._on_ready = on_ready
        self._results: dict[Callable[..., Any], dict[tuple[Hashable, ...], Any]] = {}
        self._running: dict[Callable[..., Any], _Running] = {}

    def get(self, function: Callable[..., T], *args: Hashable, keep: int = 6) -> T:
        """`function(*args)`, or `Pending`. An InputError is remembered like a result, and raised each time."""
        results = self._results.setdefault(function, {})
        if args not in results:
            if self.launch is None:
                self.remember(function, args, keep, function(*args))
            else:
                if function not in self._running:
                    abandon = self.launch(partial(function, *args), partial(self._finish, function, args, keep))
                    self._running[function] = _Running(args, abandon)
                raise Pending
        results[args] = result = results.pop(args)
        if isinstance(result, InputError):
            raise result.with_traceback(None)
        return result

    def forget(self, is_gone: Callable[[object], bool]) -> None:
        """Drop every result, and abandon every computation, that has an argument which is gone."""
        for results in self._results.values():
            for args in [args for args in results if any(map(is_gone, args))]:
                del results[args]
        for function, running in list(self._running.items()):
            if any(map(is_gone, running.args)):
                self._running.pop(function).abandon()

    def _finish(self, function: Callable[..., Any], args: tuple[Hashable, ...], keep: int, result: Any) -> None:
        del self._running[function]
        self.remember(function, args, keep, result)
        self._on_ready()

    def remember(self, function: Callable[..., Any], args: tuple[Hashable, ...], keep: int, result: Any) -> None:
        """Take a result that was computed elsewhere."""
        results = self._results.setdefault(function, {})
        results[args] = result
        while len(results) > keep:
            del results[next(iter(results))]
