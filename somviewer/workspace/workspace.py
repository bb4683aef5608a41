"""The open work, its history, and the news that it changed."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.workspace.derived import ALL, Derived
from somviewer.workspace.measuring import measure, worst_row
from somviewer.workspace.options import restore_options
from somviewer.workspace.selection import Mode, Selection, mask_of
from somviewer.workspace.state import DataEntry, MapEntry, State

T = TypeVar("T")
HISTORY = 100
NOTHING = Selection()


@dataclass(frozen=True, eq=False)
class Live:
    """A map that is still learning, measured on a sample of the rows, with its error curve so far."""

    evaluation: Evaluation
    curve: tuple[tuple[float, float, float], ...]


class Workspace:
    """Holds one `State` at a time. `version` counts the changes that call for redrawing, which hovering does not."""

    def __init__(self) -> None:
        self.state = State()
        self.saved = self.state.content
        self.path: Path | None = None
        self.live: Live | None = None
        self.hovered_unit: int | None = None
        self.version = 0
        self.listeners: list[Callable[[], None]] = []
        self.derived = Derived(self._notify)
        self.options: dict[str, Any] = {}
        self.undo_stack: deque[tuple[str, State]] = deque()
        self.redo_stack: deque[tuple[str, State]] = deque()

    # What is open

    @property
    def data(self) -> DataEntry | None:
        return None if self.state.active_data is None else self.state.datasets[self.state.active_data]

    @property
    def entry(self) -> MapEntry | None:
        return None if self.state.active_map is None else self.state.maps[self.state.active_map]

    @property
    def map(self) -> Map | None:
        """The map on show: the one in training, else the active one."""
        return self.live.evaluation.map if self.live else self.entry.map if self.entry else None

    @property
    def is_empty(self) -> bool:
        return not (self.state.datasets or self.state.maps)

    @property
    def is_modified(self) -> bool:
        return self.state.content != self.saved and not self.is_empty

    def evaluate(self, entry: MapEntry, data: DataEntry) -> Evaluation:
        """Raises Pending while it is computed, and InputError where the data does not fit the map."""
        return self.derived.get(measure, *_measuring(entry, data), keep=ALL)

    def remember(self, entry: MapEntry, data: DataEntry, evaluation: Evaluation) -> None:
        """Spare `evaluate` a search that has been made already."""
        self.derived.remember(measure, _measuring(entry, data), ALL, evaluation)

    def evaluation(self) -> Evaluation | None:
        """The active data on the active map; None if either is absent or they do not fit. May raise Pending."""
        try:
            return self.evaluate(self.entry, self.data) if self.entry and self.data else None
        except InputError:
            return None

    def shown_evaluation(self) -> Evaluation | None:
        return self.live.evaluation if self.live else self.evaluation()

    def selection(self) -> Selection:
        if self.live:
            return NOTHING
        if self.state.selection is not None:
            return self.state.selection
        evaluation = self.evaluation()
        return self.derived.get(worst_row, evaluation) if evaluation else NOTHING

    def get(self, kind: type[T]) -> T:
        """The options of one kind, such as `Display`."""
        options = self.options.get(kind.__name__)
        if not isinstance(options, kind):
            options = self.options[kind.__name__] = restore_options(kind, options)
        return options

    # Changes

    def set(self, kind: type, **changes: Any) -> None:
        changed: Any = replace(self.get(kind), **changes)
        if changed != self.get(kind):
            self.options[kind.__name__] = changed
            self.touch()

    def commit(self, action: str, *, merge: bool = False, **changes: Any) -> None:
        """Change the state as one step of undo. With `merge`, a run of the same action is a single step."""
        if not (merge and self.undo_stack and self.undo_stack[-1][0] == action):
            self.undo_stack.append((action, self.state))
        if len(self.undo_stack) > HISTORY:
            # Selections are many and cheap, and must not push real work out of reach.
            names = [name for name, _ in self.undo_stack]
            del self.undo_stack[names.index("selection") if names.count("selection") > HISTORY // 2 else 0]
        self.redo_stack = deque(step for step in self.redo_stack if action == "selection" and step[0] != action)
        self._enter(replace(self.state, **changes))

    def change_data(self, action: str, **changes: Any) -> None:
        if self.data:
            self.commit(action, datasets=_swapped(self.state.datasets, self.data, replace(self.data, **changes)))

    def change_map(self, action: str, entry: MapEntry, *, merge: bool = False, **changes: Any) -> None:
        self.commit(action, merge=merge, maps=_swapped(self.state.maps, entry, replace(entry, **changes)))

    def amend(self, change: Callable[[State], State]) -> None:
        """Change the present, the history and what counts as saved. This is for what is not the user's work."""
        for stack in (self.undo_stack, self.redo_stack):
            for index, (action, state) in enumerate(list(stack)):
                stack[index] = action, change(state)
        self.saved = change(State(*self.saved)).content
        self._enter(change(self.state))

    def undo(self) -> None:
        self._travel(self.undo_stack, self.redo_stack)

    def redo(self) -> None:
        self._travel(self.redo_stack, self.undo_stack)

    def reset(self, state: State, options: dict[str, Any], path: Path | None) -> None:
        """Begin again with other work, as saved."""
        self.undo_stack.clear()
        self.redo_stack.clear()
        self.saved, self.options, self.path, self.live = state.content, options, path, None
        self._enter(state)

    def select(self, selection: Selection) -> None:
        if not self.live:
            self.commit("selection", selection=selection)

    def select_rows(self, rows: int | slice | np.ndarray, mode: Mode = "replace", *, narrow: bool = False) -> None:
        if self.data:
            self.select(self.selection().with_rows(mask_of(rows, len(self.data.dataset)), mode, narrow=narrow))

    def select_units(self, units: int | np.ndarray, mode: Mode = "replace") -> None:
        if self.entry and not self.live:
            evaluation = self.evaluation()
            picked = mask_of(units, self.entry.map.units)
            self.select(self.selection().with_units(picked, evaluation.bmu if evaluation else None, mode))

    def hover(self, unit: int | None) -> None:
        if unit != self.hovered_unit:
            self.hovered_unit = unit
            self._notify()

    def show_live(self, live: Live | None) -> None:
        self.live, self.hovered_unit = live, None
        self.touch()

    def touch(self) -> None:
        self.version += 1
        self._notify()

    def _notify(self) -> None:
        for listener in self.listeners:
            listener()

    def _travel(self, source: deque[tuple[str, State]], target: deque[tuple[str, State]]) -> None:
        if source:
            action, state = source.pop()
            target.append((action, self.state))
            self._enter(state)

    def _enter(self, state: State) -> None:
        before, shown = self.state, self.map
        self.state = state
        if self.is_empty:
            self.path = None
        if self.map is not shown:
            self.hovered_unit = None
        if gone := _held(before) - _held(state):
            self.derived.forget(lambda argument: _refers_to(argument, gone))
        self.touch()


def _measuring(entry: MapEntry, data: DataEntry) -> tuple[Hashable, ...]:
    return entry.map, data.dataset, entry.positional_features(data), data.absent


def _swapped(entries: Iterable[T], old: T, new: T) -> tuple[T, ...]:
    return tuple(new if entry is old else entry for entry in entries)


def _held(state: State) -> set[Map | Dataset]:
    return {entry.map for entry in state.maps} | {entry.dataset for entry in state.datasets}


def _refers_to(argument: object, gone: set[Map | Dataset]) -> bool:
    parts = (argument.map, argument.data) if isinstance(argument, Evaluation) else (argument,)
    return any(part in gone for part in parts)
