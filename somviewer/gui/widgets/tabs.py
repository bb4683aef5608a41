"""Tabs whose pages are made when first shown, and whose choice is one of the workspace's options."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLayout, QMenu, QSizePolicy, QStackedWidget, QToolButton

from somviewer.gui.base.controls import STRETCH, column, described, frame, having, row, tip, with_role
from somviewer.gui.base.panel import Panel
from somviewer.gui.base.session import Session
from somviewer.workspace.view_options import ViewOptions
from somviewer.workspace.workspace import Workspace


@dataclass(frozen=True)
class Tab:
    """`is_main` is False for a tab under More. It is offered only while `is_useful`, so that none is shown empty."""

    name: str
    title: str
    about: str
    make: Callable[[Session], Panel]
    is_main: bool = True
    is_useful: Callable[[Workspace], object] = lambda _: True

    @classmethod
    def of(cls, panel: Any, **details: Any) -> "Tab":
        """The tab for a class of panel that has a `name`, `title` and `about`."""
        return cls(panel.name, panel.title, panel.about, panel, **details)


class Tabs(Panel):
    """`option` is the kind and field of the option that names the page on show; a single tab needs none.

    A page's tools go beside the tabs, or under them where there is no room.
    """

    page_made = Signal(object)

    def __init__(
        self, session: Session, tabs: Sequence[Tab], option: tuple[type[ViewOptions], str] | None = None
    ) -> None:
        super().__init__(session)
        self._option, self.tabs = option, {tab.name: tab for tab in tabs}
        self.made: dict[str, Any] = {}
        self.buttons = {tab.name: _tab_button(tab.title, tab.about) for tab in tabs if tab.is_main}
        for name, button in self.buttons.items():
            button.clicked.connect(partial(self.show_page, name))
        self.more, menu = _tab_button("More", "Other views"), QMenu(self, toolTipsVisible=True)
        self._others = {
            tab.name: having(menu.addAction(tab.title, partial(self.show_page, tab.name)), toolTip=tip(tab.about))
            for tab in tabs
            if not tab.is_main
        }
        having(self.more, menu=menu, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._names, self._tools = row(*self.buttons.values(), self.more, STRETCH, spacing=0), row()
        self._top, self._stack = row(self._names, self._tools, spacing=2), QStackedWidget()
        self._top.setContentsMargins(4, 0, 4, 0)
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        card = frame(inside := column(self._top, self._stack, margin=1, spacing=0), "card")
        inside.setStretch(1, 1)
        self.setLayout(layout := column(card))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.more.setVisible(bool(self._others))

    @property
    def current_name(self) -> str:
        wanted = getattr(self.workspace.get(self._option[0]), self._option[1]) if self._option else ""
        is_there = wanted in self.tabs and self.tabs[wanted].is_useful(self.workspace)
        return wanted if is_there else next(iter(self.tabs))

    @property
    def current(self) -> Any:
        return self.page(self.current_name)

    def page(self, name: str) -> Any:
        if name not in self.made:
            self.made[name] = page = self.tabs[name].make(self.session)
            self._stack.addWidget(page)
            if page.tools:
                self._tools.addWidget(page.tools)
                page.tools.installEventFilter(self)
            self.page_made.emit(page)
        return self.made[name]

    def show_page(self, name: str, *_: object) -> None:
        if self._option:
            self.workspace.set(self._option[0], **{self._option[1]: name})
        self.refresh()

    def refresh(self) -> None:
        name, page = self.current_name, self.current
        for each, control in (*self.buttons.items(), *self._others.items()):
            having(control, visible=bool(self.tabs[each].is_useful(self.workspace)), checked=each == name)
        having(
            self.more,
            text=f"{self.tabs[name].title if name in self._others else 'More'} ▾",
            checked=name in self._others,
        )
        if page is not self._stack.currentWidget():
            # Qt would hand the focus to the page's first control, which may swallow the keys.
            had_focus = self._stack.isAncestorOf(self.window().focusWidget())
            self._stack.setCurrentWidget(page)
            if had_focus:
                page.setFocus()
        for each in self.made.values():
            if each.tools:
                each.tools.setVisible(each is page)
        self._place_tools()

    def minimumSizeHint(self) -> QSize:
        return QSize(self._names.minimumSize().width() + 10, 90)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._place_tools()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_tools()

    def _place_tools(self) -> None:
        fits = self._names.sizeHint().width() + self._tools.sizeHint().width() + 14 <= self.width()
        self._top.setAlignment(self._tools, Qt.AlignmentFlag.AlignRight if fits else Qt.AlignmentFlag.AlignLeft)
        self._top.setDirection(QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.TopToBottom)


def _tab_button(title: str, about: str) -> QToolButton:
    return with_role(described(having(QToolButton(), text=title, checkable=True), title, about), "tab")
