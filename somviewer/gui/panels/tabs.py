"""Tabs whose pages are made when first shown, and whose choice is one of the workspace's options."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLayout, QStackedWidget, QTabBar

from somviewer.gui.part import Part
from somviewer.gui.session import Session
from somviewer.gui.widgets import column, described, frame, row, tip
from somviewer.workspace.options import Display


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    about: str
    make: Callable[[Session], Part]


class Tabs(Part):
    """`field` is the option of `Display` that names the page on show. A page's `tools` go beside the tabs."""

    page_made = Signal(object)

    def __init__(self, session: Session, field: str, name: str, pages: Sequence[Page]) -> None:
        super().__init__(session)
        self._field, self._pages = field, {page.name: page for page in pages}
        self.made: dict[str, Any] = {}
        self.bar = described(QTabBar(expanding=False), name)
        for page in pages:
            self.bar.setTabToolTip(self.bar.addTab(page.title), tip(page.about))
        self.bar.currentChanged.connect(lambda index: self.show_page(pages[index].name))
        self._stack, self._top = QStackedWidget(), row(self.bar)
        self._top.setContentsMargins(4, 0, 6, 0)
        self._tools: dict[str, Any] = {}
        self.setLayout(column(frame(column(self._top, self._stack, margin=1, spacing=0), "card")))

    @property
    def current(self) -> Any:
        return self.page(self._current_name)

    @property
    def _current_name(self) -> str:
        name = getattr(self.workspace.get(Display), self._field)
        return name if name in self._pages else next(iter(self._pages))

    def page(self, name: str) -> Any:
        if name not in self.made:
            self.made[name] = page = self._pages[name].make(self.session)
            self._stack.addWidget(page)
            if isinstance(tools := getattr(page, "tools", None), QLayout):
                self._tools[name] = frame(tools)
                self._top.addWidget(self._tools[name], 1)
            self.page_made.emit(page)
        return self.made[name]

    def show_page(self, name: str) -> None:
        self.workspace.set(Display, **{self._field: name})

    def refresh(self) -> None:
        with QSignalBlocker(self.bar):
            self.bar.setCurrentIndex(list(self._pages).index(self._current_name))
        if (page := self.current) is not self._stack.currentWidget():
            # Qt would hand the focus to the page's first control, which may swallow the keys.
            had_focus = self._stack.isAncestorOf(self.window().focusWidget())
            self._stack.setCurrentWidget(page)
            if had_focus:
                page.setFocus()
        for name, tools in self._tools.items():
            tools.setVisible(name == self._current_name)
