"""The part of the playground that shows a real table's map, in the main window's own views."""

from dataclasses import asdict
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from somviewer.gui.base.controls import column, having, label
from somviewer.gui.base.session import Session
from somviewer.gui.files.figures import FigureChoice
from somviewer.gui.tasks import VIEWS
from somviewer.gui.views.view import View
from somviewer.workspace.selection import Selection, mask_of
from somviewer.workspace.state import DataEntry
from somviewer.workspace.teaching.exhibits import CREDITS, Exhibit, summary, table_of, trained
from somviewer.workspace.view_options import Display


class Easel(QWidget):
    """It keeps the exhibit's table and map in the session's workspace. `exhibit` is None until they are ready."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.exhibit: Exhibit | None = None
        self.views: dict[str, View[Any]] = {}
        self.figures, self.credit = label(role="strong", wrap=True), label(role="muted")
        self._session, self._stack, self._blank = session, QStackedWidget(), QWidget()
        self._wanted: Exhibit | None = None
        self._stack.addWidget(self._blank)
        layout = column(self.figures, self._stack, self.credit, margin=6, spacing=2)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @property
    def figure(self) -> FigureChoice | None:
        return FigureChoice(self.exhibit.view) if self.exhibit else None

    def show_exhibit(self, exhibit: Exhibit | None) -> None:
        if exhibit == self._wanted:
            return
        self._wanted, self.exhibit = exhibit, None
        self._stack.setCurrentWidget(self._blank)
        self.figures.setText("Training…")
        self.credit.setText(CREDITS[exhibit.study.table] if exhibit else "")
        if exhibit:
            self._session.run("Training", lambda _: summary(exhibit), lambda text: self._put(exhibit, text), quiet=True)

    def fit(self) -> None:
        for view in self.views.values():
            view.fit()

    def _put(self, exhibit: Exhibit, figures: str) -> None:
        if exhibit != self._wanted:
            return
        data, row, workspace = table_of(exhibit.study.table), exhibit.row, self._session.workspace
        selection = Selection() if row is None else Selection(mask_of(row, len(data)), row=row)
        entry, som = DataEntry(data, exhibit.study.table), trained(exhibit.study).map
        workspace.commit("open", datasets=(entry,), maps=(som,), active_data=0, active_map=0, selection=selection)
        workspace.set(Display, **asdict(exhibit.display))
        if exhibit.view not in self.views:
            self.views[exhibit.view] = view = VIEWS[exhibit.view](self._session)
            self._stack.addWidget(view)
            if view.tools:
                # They are not shown here, but without a parent they would outlive the window and keep all of it.
                having(view.tools, parent=view, visible=False)
        view = self.views[exhibit.view]
        # Its last picture must not show under this page's text while the new one is computed.
        view.explain("")
        view.fit()
        self._stack.setCurrentWidget(view)
        self.exhibit = exhibit
        self.figures.setText(figures)
        self.changed.emit()
