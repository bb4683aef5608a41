"""A seeded monkey that does to the real window whatever a user could. It prefers what it has done least."""

import random
import re
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QListView,
    QMenu,
    QWidget,
)

from tests.gui.driving import wait_until
from tests.gui.monkey.hands import Hands, Move, drop, is_ours, name_of
from tests.gui.monkey.supplies import TABLES, damaged, log_line, make_files, text_for

# Quitting ends the run, and a menu entry is the user's to ask for.
SPARED = ("quit", "desktop")
# Work that has had this many seconds of CPU time is stopped, as a user would. Work that does not stop is a hang.
PATIENCE, HANG_SECONDS = 3, 240


class Monkey:
    """`done` counts each move, `offered` has all that were possible, and `seen` the classes of widget that were shown.

    It writes only in `folder`. If it is `hasty`, it mostly acts without waiting for the window's work.
    """

    def __init__(self, window, folder: Path, seed: int, *, hasty: bool = True) -> None:
        self.window, self.folder, self.chance, self.hasty = window, folder, random.Random(seed), hasty
        self.files, self.hands = make_files(folder, seed), Hands(self.chance, self._text_for)
        self.done, self.offered, self.seen = Counter[str](), set[str](), set[type]()
        self._opens: dict[str, set[str]] = {}
        self._last, self._last_offers = "", set[str]()
        self.log: deque[str] = deque(maxlen=30)

    def act(self) -> None:
        # A link in the manual would start a browser.
        with patch("somviewer.gui.shell.manual.QDesktopServices"):
            self._choose(self._moves())
        QCoreApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if not self.hasty or self.chance.random() < 0.4:
            self.wait()

    def finish(self) -> None:
        """Close all but the main window, and let its work end."""
        self.wait()
        while top := _asking() or next(iter(self._other_windows()), None):
            top.close()
            self.wait()

    def wait(self) -> None:
        sessions = [each.session for each in (self.window, *self._other_windows()) if hasattr(each, "session")]
        enough = time.process_time() + PATIENCE

        def is_over() -> bool:
            for job in (job for session in sessions for job in session.jobs.running):
                job.pause(False)
                if time.process_time() > enough and not job.quiet:
                    job.stop()
            return all(session.is_closed or session.is_idle for session in sessions)

        QCoreApplication.processEvents()
        wait_until(is_over, HANG_SECONDS)

    def _choose(self, moves) -> None:
        if moves := list(moves):
            names = {name for name, _ in moves}
            self.offered |= names
            if len(names) > 1:
                self._opens[self._last], self._last_offers = names - self._last_offers, names
            self._last, make = self.chance.choices(moves, [self._appeal(name) for name, _ in moves])[0]
            self.done[self._last] += 1
            self.log.append(self._last)
            make()

    def _appeal(self, name: str) -> float:
        """A move stays worth making while it opens the way to one that was never made."""
        leads_on = any(other not in self.done for other in self._opens.get(name, ()))
        return 1 / (1 + self.done[name]) ** (0.5 if leads_on else 2)

    def _moves(self) -> Iterator[Move]:
        top, roll = _asking(), self.chance.random()
        if isinstance(top, QMenu):
            return self._in_menu(top)
        if isinstance(top, QFileDialog):
            return self._in_file_dialog(top)
        if top:
            return self._in_dialog(top) if isinstance(top, QDialog) else iter([("close a list", top.close)])
        others = self._other_windows()
        if others and roll < 0.5:
            top = self.chance.choice(others)
            moves = [
                *self._controls(top),
                *self._commands(top),
                (f"{type(top).__name__}: drop", partial(self._drop, top)),
            ]
            return iter([("close a window", top.close)] if roll < 0.03 else moves)
        roll, workspace = self.chance.random(), self.window.workspace
        if roll < (0.5 if workspace.is_empty else 0.02):
            return self._make(self._open)
        if workspace.data and roll < (0.05 if workspace.map else 0.15):
            return self._make(self._train)
        if roll > 0.85:
            rare = self._resize, self._copy_cells, self._log_rows, self._undo_and_redo, self._reopen, self._close_all
            return self._make(self.chance.choice([*rare, *[self._change_task, self._select] * 5]))
        # It stays with a task for a while, or it would never get to what takes several steps.
        if workspace.is_empty or roll > 0.65:
            return chain(self._commands(self.window), self._controls(self.window))
        return self._controls(self.window.tasks.current)

    def _make(self, chore: Callable[[], None]) -> Iterator[Move]:
        yield chore.__name__.strip("_"), chore

    def _other_windows(self) -> list[QWidget]:
        found = [
            w for w in QApplication.topLevelWidgets() if w.isVisible() and w.windowTitle() and w is not self.window
        ]
        return sorted(found, key=QWidget.windowTitle)

    def _controls(self, top: QWidget) -> Iterator[Move]:
        for widget in (top, *top.findChildren(QWidget)):
            if widget.isVisible() and widget.window() is top.window():
                self.seen.update(filter(is_ours, type(widget).__mro__))
                if widget.isEnabled():
                    yield from self.hands.moves(widget)

    def _commands(self, top: QWidget) -> Iterator[Move]:
        for name in top.commands.commands if hasattr(top, "commands") else ():
            self.offered.add(title := f"{type(top).__name__}: command {name}")
            if name not in SPARED and top.commands[name].isEnabled():
                yield title, top.commands[name].trigger

    def _in_menu(self, menu: QMenu) -> Iterator[Move]:
        def take(action) -> None:
            while popup := QApplication.activePopupWidget():
                popup.close()
            if inner := action and QMenu.menuInAction(action):
                inner.popup(menu.pos())
            elif action:
                action.trigger()

        actions = [each for each in menu.actions() if each.isEnabled() and each.isVisible() and each.text()]
        for action in actions or [None]:
            yield f"{name_of(menu)} > {action and action.text()}", partial(take, action)

    def _in_dialog(self, dialog: QDialog) -> Iterator[Move]:
        """It mostly changes a few things, and then gives one of the answers."""
        buttons, roll = getattr(dialog, "buttons", {}), self.chance.random()
        kind = type(dialog).__name__
        answers = [(f"{kind}: {text}", each.click) for text, each in buttons.items() if each.isEnabled()]
        controls = [move for move in self._controls(dialog) if move[0] not in dict(answers)]
        if roll < 0.03 or not (controls or answers):
            return iter([(f"{kind}: close", dialog.close)])
        return iter(controls if controls and roll > 0.25 else answers[: -1 if roll > 0.07 else None] or answers)

    def _in_file_dialog(self, dialog: QFileDialog) -> Iterator[Move]:
        def give(path: Path) -> None:
            # A file that is selected in the list would win over the typed name.
            dialog.findChild(QListView, "listView").clearSelection()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            assert Path(dialog.selectedFiles()[0]).name.startswith(path.name)
            dialog.accept()

        title = dialog.windowTitle()
        suffixes = dict.fromkeys(re.findall(r"\*(\.[\w.]+)", " ".join(dialog.nameFilters())))
        if self.chance.random() < 0.05:
            yield "cancel a file dialog", dialog.reject
        elif dialog.fileMode() == QFileDialog.FileMode.Directory:
            yield title, partial(give, self.folder / "pictures")
        elif dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            for suffix in (*suffixes, ""):
                yield f"{title} {suffix}", partial(give, self.folder / f"out{self.done.total()}{suffix}")
        else:
            fitting = [path for path in sorted(self.folder.glob("*.*")) if path.suffix in suffixes]
            yield title, partial(give, self.chance.choice(fitting or [self.folder / "one.csv"]))

    def _text_for(self, field: str) -> str:
        data = self.window.workspace.data
        return text_for(field, [column.name for column in data.columns] if data else [], self.chance)

    def _change_task(self) -> None:
        tasks = [self.window.commands[f"task_{name}"] for name in self.window.tasks.buttons]
        self.chance.choice([each for each in tasks if each.isEnabled()] or tasks).trigger()

    def _select(self) -> None:
        """A stroke across the main view, and then one of the commands that need a selection."""
        areas = self.window.tasks.current.main.findChildren(QAbstractScrollArea)
        if areas := [area for area in areas if area.isVisible()]:
            before = dict(self._commands(self.window))
            self.hands.stroke(self.chance.choice(areas))
            self.wait()
            if not _asking():
                self._choose(move for move in self._commands(self.window) if move[0] not in before)

    def _train(self) -> None:
        self.window.commands["train"].trigger()

    def _open(self) -> None:
        path, roll = self.chance.choice(self.files), self.chance.random()
        paths = [damaged(path)] if roll < 0.12 else [path, self.chance.choice(self.files)] if roll < 0.3 else [path]
        self.log.append(" ".join(each.name for each in paths))
        drop(self.window, paths)

    def _drop(self, top: QWidget) -> None:
        drop(top, [self.chance.choice(sorted(self.folder.iterdir()))])

    def _resize(self) -> None:
        top = self.chance.choice([self.window, *self._other_windows()])
        top.resize(self.chance.randint(700, 1600), self.chance.randint(400, 1000))

    def _copy_cells(self) -> None:
        QApplication.clipboard().setText(self.chance.choice(list(TABLES.values())).replace(",", "\t"))

    def _log_rows(self) -> None:
        """As a logger does, whether or not its file is followed."""
        lines = (path := self.folder / "log.csv").read_text().splitlines(keepends=True)
        if self.chance.random() < 0.1:
            path.write_text("".join(lines[:250]))
        else:
            with path.open("a") as file:
                file.writelines(log_line(len(lines) + n, self.chance) for n in range(9))

    def _undo_and_redo(self) -> None:
        self.wait()
        workspace = self.window.workspace
        steps = min(self.chance.randint(1, 12), len(workspace.undo_stack))
        for name in ["undo"] * steps + ["redo"] * self.chance.choice([steps, steps, 1]):
            self.window.commands[name].trigger()
            QCoreApplication.processEvents()

    def _reopen(self) -> None:
        """Whatever state the monkey has made can be saved, and comes back with the same tables and maps."""
        self.wait()
        if _asking() or not (before := self.window.workspace.state).datasets:
            return
        path, opened = self.folder / f"saved{self.done.total()}.som.h5", []
        self.window.saving.save_to(path, partial(self.window.opening.open, [path], lambda: opened.append(True)))
        self.wait()
        if _asking():
            return
        assert opened, f"the project did not come back: {self.window.failure.message.text()}"
        after = self.window.workspace.state
        assert [entry.name for entry in after.datasets] == [entry.name for entry in before.datasets]
        for old, new in zip(before.maps, after.maps, strict=True):
            np.testing.assert_array_equal(new.codebook, old.codebook)

    def _close_all(self) -> None:
        self.window.commands["close"].trigger()


def _asking() -> QWidget | None:
    return QApplication.activePopupWidget() or QApplication.activeModalWidget()
