"""The main window. It makes the parts and wires them together."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QPoint, QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget, QWidget

from somviewer.gui.arrangement import Arrangement
from somviewer.gui.command import Actions
from somviewer.gui.commands import window_commands
from somviewer.gui.exports import Exports
from somviewer.gui.monitoring.alarms import AlarmsPanel
from somviewer.gui.opening import Opening
from somviewer.gui.panels.banners import Banner, Cautions
from somviewer.gui.panels.groups import GroupsPanel
from somviewer.gui.panels.health import HealthPanel
from somviewer.gui.panels.inspector import Inspector
from somviewer.gui.panels.left import LeftPanel
from somviewer.gui.panels.rows import RowsPanel
from somviewer.gui.panels.status import StatusLine
from somviewer.gui.panels.tabs import Page, Tabs
from somviewer.gui.panels.toolbar import Toolbar
from somviewer.gui.panels.welcome import Welcome
from somviewer.gui.recent import recent_files
from somviewer.gui.recovery import Recovery
from somviewer.gui.saving import Saving, project_name
from somviewer.gui.session import Session
from somviewer.gui.theme import apply_theme, icon, preferred_theme
from somviewer.gui.trainer import Trainer
from somviewer.gui.views.registry import LOWER_VIEWS, MAIN_VIEWS
from somviewer.gui.views.view import View
from somviewer.gui.widgets import column, frame, having, literal
from somviewer.resources import resource
from somviewer.workspace.options import Display
from somviewer.workspace.workspace import Workspace

_SIDE_PAGES = (
    Page("selection", "Selection", "The selected row, rows or units.", Inspector),
    Page("clusters", "Clusters", "Clusters and named regions, and what sets each apart.", GroupsPanel),
    Page("health", "Health", "Whether this map can be trusted.", HealthPanel),
    Page("alarms", "Alarms", "When the error passed its limit, and which features caused it.", AlarmsPanel),
)
_CONTEXT_MENU = ("fit", "centre", "name_region", "copy", "clear")


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        having(self, acceptDrops=True, windowIcon=icon("somviewer"))
        self.theme_choice = str(QSettings().value("theme", "system"))
        self.workspace = Workspace()
        self.session = Session(self.workspace, preferred_theme(self.theme_choice), self)
        self.session.follow()
        self._may_close, self._view = False, ""
        self._make_parts()
        self._make_commands()
        self.toolbar = Toolbar(self.session, self.commands)
        self.addToolBar(self.toolbar)
        # Styled last: with a style sheet in force, Qt restyles a widget each time that it gets a new ancestor.
        apply_theme(self.session.theme)
        self.session.changed.connect(self._follow)
        self.session.failed.connect(self.failure.say)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        self.resize(1280, 720)
        if isinstance(saved := QSettings().value("geometry"), QByteArray):
            self.restoreGeometry(saved)
        elif self.screen().availableSize().height() < 760:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._follow()
        self.recovery.offer(self.offer, self.saving)

    def _make_parts(self) -> None:
        session = self.session
        self.views = Tabs(session, "view", "Views", [Page(v.name, v.title, v.about, v) for v in MAIN_VIEWS])
        rows = Page("rows", RowsPanel.title, RowsPanel.about, RowsPanel)
        self.below = Tabs(
            session, "lower", "Lower panel", [rows, *(Page(v.name, v.title, v.about, v) for v in LOWER_VIEWS)]
        )
        self.side = Tabs(session, "side", "Side panel", _SIDE_PAGES)
        for tabs in (self.views, self.below, self.side):
            tabs.page_made.connect(self._connect_page)
        left = LeftPanel(session)
        self.data_panel, self.settings, self.lists = left.data, left.settings, left.lists
        self.cautions, self.status = Cautions(session), StatusLine(session)
        self.failure, self.offer = Banner("failure", can_close=True), Banner("notice", can_close=True)
        self.arrangement = Arrangement(left, self.views, self.side, self.below)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.arrangement)
        whole = column(self.failure, self.offer, self.cautions, self.pages, spacing=3)
        whole.setContentsMargins(6, 0, 6, 0)
        whole.setStretch(3, 1)
        self.setCentralWidget(frame(whole))
        self.setStatusBar(self.status)
        self.saving = Saving(self, session)
        self.opening = Opening(self, session, self.saving)
        self.exports, self.recovery = Exports(self.views, self.below), Recovery(self, session)
        self.trainer = Trainer(self, session, self.settings.values)

    def _make_commands(self) -> None:
        commands, examples = window_commands(self)
        self.commands = Actions(self, self.session, commands)
        self.commands.about_to_run.connect(self.failure.hide)
        titles = "File", "Edit", "Map", "View", "Learn", "Help"
        self.commands.fill_menus({title: self.menuBar().addMenu(f"&{title}") for title in titles})
        self.recent_menu = QMenu("Open recen&t", self)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self.commands.menus["File"].insertMenu(self.commands["import"], self.recent_menu)
        self.context_menu = QMenu(self)
        self.welcome = Welcome(self.session, examples, self.opening.browse, recent_files, self.opening.open)
        self.pages.addWidget(self.welcome)

    def open_example(self, name: str) -> None:
        self.opening.open([resource("examples", name)], remember=False)

    def show_page(self, **pages: str) -> None:
        """Bring tabs to the front, named as in `Display`, and unfold their panels."""
        self.workspace.set(Display, **pages)
        if "view" in pages:
            self.views.catch_up()
            self.views.current.setFocus()
        for field, panel in (("side", "right"), ("lower", "lower")):
            if field in pages:
                self.arrangement.set_open(panel, True)

    def find_rows(self) -> None:
        self.show_page(lower="rows")
        self.below.catch_up()
        self.below.current.search.setFocus()
        self.below.current.search.selectAll()

    def fit(self) -> None:
        for page in (self.views.current, self.below.current):
            if isinstance(page, View):
                page.fit()

    def choose_theme(self, choice: str) -> None:
        self.theme_choice = choice
        QSettings().setValue("theme", choice)
        self._restyle()

    def toggle_presenting(self) -> None:
        was_presenting = self.isFullScreen()
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        self.arrangement.show_panels(was_presenting)
        self.session.noticed.emit("" if was_presenting else "F11 ends the presentation.")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()
            self.welcome.show_drag(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.welcome.show_drag(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.welcome.show_drag(False)
        self.failure.hide()
        self.opening.open([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        jobs = self.session.jobs
        if not self._may_close and (self.workspace.is_modified or jobs.is_writing or jobs.is_making_maps):
            event.ignore()
            self.saving.after_writing(partial(self.saving.after_saving, self.discard_and_close))
            return
        if self.isFullScreen():
            self.toggle_presenting()
        QSettings().setValue("geometry", self.saveGeometry())
        self.arrangement.remember()
        self.session.close()
        self.recovery.close()

    def discard_and_close(self) -> None:
        self._may_close = True
        self.close()

    def _follow(self) -> None:
        workspace = self.workspace
        self.pages.setCurrentWidget(self.welcome if workspace.is_empty else self.arrangement)
        display, before = workspace.get(Display), self._view
        self._view = display.view
        # The list of clusters comes and goes with their view.
        if (
            display.view != before
            and "clusters" in (display.view, before)
            and display.side in ("selection", "clusters")
        ):
            workspace.set(Display, side="clusters" if display.view == "clusters" else "selection")
        name = project_name(workspace).replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] - somviewer" if name else "somviewer[*]")
        self.setWindowModified(workspace.is_modified)
        for name, stack in (("undo", workspace.undo_stack), ("redo", workspace.redo_stack)):
            self.commands[name].setText(f"&{name.capitalize()} {stack[-1][0] if stack else ''}".strip())

    def _restyle(self) -> None:
        self.session.set_theme(preferred_theme(self.theme_choice))
        apply_theme(self.session.theme)

    def _connect_page(self, page: QWidget) -> None:
        if isinstance(page, View):
            page.menu_requested.connect(partial(self._show_context_menu, page.name))
        elif isinstance(page, Inspector):
            page.naming_requested.connect(self.commands["name_region"].trigger)

    def _show_context_menu(self, view: str, place: QPoint) -> None:
        self.context_menu.clear()
        self.context_menu.addActions([self.commands[name] for name in _CONTEXT_MENU])
        self.context_menu.addSeparator()
        self.context_menu.addAction("Export this figure…", lambda: self.exports.figure(view))
        self.context_menu.popup(place)

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for path in recent_files():
            self.recent_menu.addAction(literal(str(path)), partial(self.opening.open, [path]))
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("Nothing yet").setEnabled(False)
