"""The open work and its undo history. Listeners are called after each change."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.workspace.memo import Memo
from somviewer.workspace.request import NOTHING, Request
from somviewer.workspace.selection import Selection, mask_of
from somviewer.workspace.state import DataEntry, State
from somviewer.workspace.themes import load_theme
from somviewer.workspace.view_options import Kind, ViewOptions, restored

HISTORY = 100


class Workspace:
    """Holds one `State` at a time, with the options, the theme, and the map that is in training.

    `version` counts all changes, `revision` those that the user made, and `edition` those that call for saving.
    """

    def __init__(self) -> None:
        self.state = State()
        self.saved = self.state.content
        self.path: Path | None = None
        self.live: Evaluation | None = None
        self.theme, self.memo = load_theme("light"), Memo()
        self.version = self.revision = self.edition = 0
        self.listeners: list[Callable[[], None]] = []
        self.options: dict[str, Any] = {}
        self.undo_stack: deque[tuple[str, State]] = deque()
        self.redo_stack: deque[tuple[str, State]] = deque()

    @property
    def data(self) -> DataEntry | None:
        return self.state.data

    @property
    def map(self) -> Map | None:
        """The active map."""
        return self.state.map

    @property
    def is_empty(self) -> bool:
        return not (self.state.datasets or self.state.maps)

    @property
    def is_modified(self) -> bool:
        return self.state.content != self.saved and not self.is_empty

    def has_left(self, state: State) -> bool:
        """Whether every map and table of an earlier state has been closed or replaced since."""
        return bool(earlier := _held(state)) and earlier.isdisjoint(_held(self.state))

    def request(self) -> Request:
        """The workspace as it is now, for a job to read."""
        return Request(self.state, dict(self.options), self.theme, self.memo, self.live, self.version, self.revision)

    def get(self, kind: type[Kind]) -> Kind:
        """The options of one kind, such as `Display`."""
        self.options[kind.key] = options = restored(kind, self.options.get(kind.key))
        return options

    def set(self, kind: type[ViewOptions], **changes: Any) -> None:
        if (changed := replace(self.get(kind), **changes)) != self.get(kind):
            self.options[kind.key] = changed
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

    def change_data(self, action: str, new: DataEntry, *, old: DataEntry | None = None, **more: Any) -> None:
        """Put `new` in the place of `old`, by default the active data, as one step of undo. `more` is for `commit`."""
        self.commit(action, datasets=tuple(new if d is (old or self.data) else d for d in self.state.datasets), **more)

    def change_map(self, action: str, new: Map, *, old: Map | None = None, merge: bool = False) -> None:
        """Put `new` in the place of `old`, by default the active map, as one step of undo."""
        self.commit(action, merge=merge, maps=tuple(new if m is (old or self.map) else m for m in self.state.maps))

    def amend(self, change: Callable[[State], State], *, needs_saving: bool = False) -> None:
        """Change the present and the history alike, for what comes by itself and is no step of undo."""
        for stack in (self.undo_stack, self.redo_stack):
            for index, (action, state) in enumerate(list(stack)):
                stack[index] = action, change(state)
        if not needs_saving:
            self.saved = change(State(*self.saved)).content
        self._enter(change(self.state), by_user=False, needs_saving=needs_saving)

    def amend_map(self, som: Map, change: Callable[[Map], Map], *, needs_saving: bool = False) -> None:
        """`amend` every copy of `som`, whatever names it has by now."""
        swap = cache(lambda each: change(each) if each.codebook is som.codebook else each)
        self.amend(lambda state: replace(state, maps=tuple(map(swap, state.maps))), needs_saving=needs_saving)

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

    def select_rows(self, rows: int | slice | np.ndarray, *, narrow: bool = False) -> None:
        if self.data:
            picked = mask_of(rows, len(self.data.dataset))
            self.select((self.state.selection or NOTHING).with_rows(picked, narrow=narrow))

    def show_live(self, live: Evaluation | None) -> None:
        self.live = live
        self.touch(by_user=live is None)

    def touch(self, *, by_user: bool = True) -> None:
        """Have the views drawn again. A change by the user also makes the pictures under way stale."""
        self.version, self.revision = self.version + 1, self.revision + by_user
        for listener in self.listeners:
            listener()

    def _travel(self, source: deque[tuple[str, State]], target: deque[tuple[str, State]]) -> None:
        if source:
            action, state = source.pop()
            target.append((action, self.state))
            self._enter(state)

    def _enter(self, state: State, *, by_user: bool = True, needs_saving: bool = True) -> None:
        before, self.state = self.state, state
        self.edition += needs_saving and state.content != before.content
        if self.is_empty:
            self.path = None
            self.memo.forget(lambda _: True)
        if gone := _held(before) - _held(state):
            self.memo.forget(lambda argument: not gone.isdisjoint(map(id, _parts(argument))))
        self.touch(by_user=by_user)


def _held(state: State) -> set[int]:
    return {id(som.codebook) for som in state.maps} | {id(entry.dataset) for entry in state.datasets}


def _parts(argument: object) -> tuple[object, ...]:
    if isinstance(argument, Evaluation):
        return argument.map.codebook, argument.data
    if isinstance(argument, DataEntry):
        return (argument.dataset,)
    return (argument.codebook if isinstance(argument, Map) else argument,)
