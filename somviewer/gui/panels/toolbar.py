"""The row of main buttons, with the measures beside it."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from somviewer.gui.command import Actions
from somviewer.gui.panels.measures import MeasureBar
from somviewer.gui.session import Session
from somviewer.gui.theme import icon
from somviewer.gui.widgets import described, having, with_role

_BUTTONS = ("open", "save", "train", "find_best")
_EXPORTS = ("export_figure", "export_table", "export_map", "report")


class Toolbar(QToolBar):
    def __init__(self, session: Session, commands: Actions) -> None:
        super().__init__()
        having(self, accessibleName="Main buttons", movable=False, iconSize=QSize(16, 16))
        self.toggleViewAction().setVisible(False)
        self._session = session
        self.buttons = {name: QToolButton() for name in _BUTTONS}
        for name, button in self.buttons.items():
            button.setDefaultAction(commands[name])
        with_role(self.buttons["train"], "primary")
        self.export = having(QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup), text="Export")
        described(self.export, "Export", "Figures, tables, maps, a report").addActions([commands[n] for n in _EXPORTS])
        for button in (*self.buttons.values(), self.export):
            self.addWidget(having(button, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon))
        spacer, self.measures = QWidget(), MeasureBar(session)
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)
        self.addWidget(self.measures)
        session.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.setVisible(not self._session.workspace.is_empty)
        self.export.setIcon(icon("export", self._session.theme.text))
        self.export.setEnabled(any(action.isEnabled() for action in self.export.actions()))
