"""An action, declared once with its text, key and enabling rule. Menu, toolbar and the list of keys share it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from somviewer.gui.base.controls import tip
from somviewer.gui.base.mac import keys_for
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import icon


@dataclass(frozen=True)
class Command:
    """`menu` is a path such as "File/Export". `starts_group` puts a line above it. With `checked` it is a switch."""

    name: str
    menu: str
    text: str
    run: Callable[[], Any]
    key: str | QKeySequence.StandardKey = ""
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None
    icon: str = ""
    about: str = ""
    starts_group: bool = False


class Actions(QObject):
    """The Qt action for each command, kept in step with the session."""

    about_to_run = Signal()

    def __init__(self, window: QWidget, session: Session, commands: Iterable[Command]) -> None:
        super().__init__(window)
        self._session = session
        self.commands = {command.name: command for command in commands}
        self._actions = {name: self._action(command) for name, command in self.commands.items()}
        self.menus: dict[str, QMenu] = {}
        # Also on the window itself, so that the keys work while the menu bar is hidden.
        window.addActions(list(self._actions.values()))
        session.commanded.connect(lambda name: self[name].trigger())
        session.changed.connect(self.update)
        session.jobs.changed.connect(self.update)
        self.update()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def fill_menus(self, top_level: dict[str, QMenu]) -> None:
        self.menus = dict(top_level)
        for name, command in self.commands.items():
            parent, _, title = command.menu.rpartition("/")
            is_new = command.menu not in self.menus
            if command.starts_group:
                self.menus[parent if is_new else command.menu].addSeparator()
            if is_new:
                self.menus[command.menu] = self.menus[parent].addMenu(title)
            self.menus[command.menu].addAction(self._actions[name])

    def update(self) -> None:
        for name, command in self.commands.items():
            action = self._actions[name]
            action.setEnabled(bool(command.enabled()))
            if command.checked:
                action.setChecked(command.checked())
            theme = self._session.theme
            if command.icon and action.data() != theme.text:
                action.setData(theme.text)
                action.setIcon(icon(command.icon, theme.on_accent if name == "train" else theme.text))

    def _action(self, command: Command) -> QAction:
        action = QAction(command.text, self, checkable=command.checked is not None, iconVisibleInMenu=False)
        if isinstance(command.key, str):
            action.setShortcuts([QKeySequence(key) for key in keys_for(command.key) if key])
        else:
            action.setShortcuts(command.key)
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tip(f"{command.about or action.iconText()} {f'({key})' if key else ''}"))
        action.triggered.connect(lambda: self._run(command))
        return action

    def _run(self, command: Command) -> None:
        self.about_to_run.emit()
        self._session.attempt(lambda: command.enabled() and command.run())
        self.update()
