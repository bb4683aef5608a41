"""The left panel: the data, the lists of maps and data sets, and the settings."""

from PySide6.QtWidgets import QFrame

from somviewer.gui.panels.data import DataPanel
from somviewer.gui.panels.measures import MeasureLists
from somviewer.gui.panels.settings import SettingsPanel
from somviewer.gui.session import Session
from somviewer.gui.widgets import column, frame, label, scrolling, with_role


class LeftPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.data, self.lists, self.settings = DataPanel(session), MeasureLists(session), SettingsPanel(session)
        page = column(label("DATA", "heading"), self.data, label("MAP", "heading"), self.lists, self.settings)
        page.setContentsMargins(10, 8, 8, 8)
        page.setStretch(1, 1)
        area = scrolling(frame(page), "Data and map")
        self._bar = area.verticalScrollBar()
        self._bar.rangeChanged.connect(self._reveal_settings)
        with_role(self, "card").setLayout(column(area, margin=1))

    def _reveal_settings(self) -> None:
        """When Advanced has just been unfolded, scroll down to it."""
        if self.settings.advanced.hasFocus():
            self._bar.setValue(self._bar.maximum())
