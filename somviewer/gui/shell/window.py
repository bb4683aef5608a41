"""The main window. It lists the tasks, and puts the menus, toolbar and status line around them."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QPoint, QSettings, Qt
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDropEvent,
    QGuiApplication,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget, QWidget

from somviewer.gui.base.command import Actions, Command
from somviewer.gui.base.controls import column, fit_to_screen, frame, having, literal
from somviewer.gui.base.presenting import magnify
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import apply_theme, icon, preferred_theme
from somviewer.gui.files.exports import Exports
from somviewer.gui.files.figures import FigureChoice
from somviewer.gui.files.opening import Opening
from somviewer.gui.files.recent import recent_files, recent_title
from somviewer.gui.files.recovery import Recovery
from somviewer.gui.files.saving import Saving, project_name
from somviewer.gui.rendering.styles import FigureStyle
from somviewer.gui.shell.cautions import Cautions
from somviewer.gui.shell.manual import show_keys
from somviewer.gui.shell.task_rail import TaskRail
from somviewer.gui.shell.toolbar import Toolbar
from somviewer.gui.shell.welcome import Welcome
from somviewer.gui.shell.window_commands import file_commands, help_commands
from somviewer.gui.tasks import TASKS, VIEWS
from somviewer.gui.teaching.learn_menu import learn_menu
from somviewer.gui.views.task import Example
from somviewer.gui.views.view import View
from somviewer.gui.widgets.banner import Banner
from somviewer.gui.widgets.status import StatusLine
from somviewer.workspace.view_options import Pages

_CONTEXT_MENU = ("fit", "centre", "name_region", "copy", "clear")


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        having(self, acceptDrops=True, windowIcon=icon("somviewer"))
        self.theme_choice, self._may_close = str(QSettings().value("theme", "system")), False
        self.session = session = Session(self, preferred_theme(self.theme_choice))
        self.workspace, self.saving, self.exports = session.workspace, Saving(session), Exports(session)
        self.opening, self.recovery = Opening(session, self.saving), Recovery(session)
        self.tasks, self.cautions, self.status = TaskRail(session), Cautions(session), StatusLine(session)
        self.tasks.page_made.connect(self._connect_page)
        self.failure, self.offer = Banner("failure", can_close=True), Banner("notice", can_close=True)
        features = [*learn_menu(session), *(each for task in TASKS.values() for each in task.attach(session))]
        self._make_menus([each for each in features if isinstance(each, Command)])
        examples = sorted((each for each in features if isinstance(each, Example)), key=lambda each: each.icon)
        self.welcome = Welcome(session, examples, self.opening.browse, self.opening.open)
        self.toolbar, self.pages = Toolbar(session, self.commands), QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.pages.addWidget(self.tasks)
        whole = column(self.toolbar, self.failure, self.offer, self.cautions, self.pages, spacing=2)
        whole.setContentsMargins(4, 0, 5, 0)
        whole.setStretch(4, 1)
        having(self, centralWidget=frame(whole), statusBar=self.status)
        # Styled last: with a style sheet in force, Qt restyles a widget each time that it gets a new ancestor.
        apply_theme(session.theme)
        session.changed.connect(self._follow)
        session.failed.connect(self.failure.say)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        self.setMinimumSize(760, 440)
        fit_to_screen(self, 1280, 720)
        if isinstance(saved := QSettings().value("geometry"), QByteArray):
            self.restoreGeometry(saved)
        self._follow()
        self.recovery.offer(self.offer, self.saving)

    def _make_menus(self, of_features: list[Command]) -> None:
        first = file_commands(self.session, self.opening, self.saving, self.exports, self._figure_on_show)
        last = help_commands(self.session, lambda: show_keys(self, self.commands))
        own = self._own_commands()
        self.commands = Actions(
            self, self.session, [*first, *own[: len(TASKS) + 1], *of_features, *own[len(TASKS) + 1 :], *last]
        )
        self.commands.about_to_run.connect(self.failure.hide)
        titles = "File", "Edit", "Map", "View", "Learn", "Help"
        self.commands.fill_menus({title: self.menuBar().addMenu(f"&{title}") for title in titles})
        self.recent_menu, self.context_menu = QMenu("Open recen&t", self), QMenu(self)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self.commands.menus["File"].insertMenu(self.commands["import"], self.recent_menu)

    def _own_commands(self) -> list[Command]:
        workspace, jobs = self.workspace, self.session.jobs

        def is_open() -> bool:
            return not workspace.is_empty

        def is_shown(panel: str) -> bool:
            return is_open() and (self.tasks.current.side if panel == "side" else self.tasks.current.below).isVisible()

        def toggle(panel: str) -> None:
            self.tasks.current.set_wanted(panel, not is_shown(panel))

        return [
            Command("find", "Edit", "&Find rows", self.find_rows, QKeySequence.StandardKey.Find,
                    lambda: workspace.data),
            *(Command(f"task_{name}", "View", task.title, partial(self.tasks.show_task, name), f"Ctrl+{number}",
                      partial(task.is_useful, workspace), about=task.about)
              for number, (name, task) in enumerate(TASKS.items(), 1)),
            Command("pause", "Map", "&Pause or resume", self.status.toggle_pause, "Ctrl+P", lambda: jobs.foreground,
                    starts_group=True),
            Command("stop", "Map", "&Stop", self.status.stop_work, "Ctrl+.", lambda: jobs.foreground),
            Command("fit", "View", "&Fit", self.fit, "F", is_open, starts_group=True),
            *(Command(f"panel_{name}", "View", f"&{name.capitalize()} panel", partial(toggle, name), key, is_open,
                      partial(is_shown, name))
              for name, key in (("lower", "F7"), ("side", "F8"))),
            Command("present", "View", "&Present", self.toggle_presenting, "F11", checked=self.isFullScreen),
            *(Command(f"theme_{name}", "View/&Theme", text, partial(self.choose_theme, name),
                      checked=partial(lambda name: self.theme_choice == name, name))
              for name, text in (("system", "As the &system"), ("light", "&Light"), ("dark", "&Dark"))),
        ]  # fmt: skip

    def find_rows(self) -> None:
        if "rows" not in self.tasks.current.below.tabs:
            self.tasks.show_task("map")
        page = self.tasks.current
        page.set_wanted("lower", True)
        page.below.show_page("rows")
        page.below.current.search.setFocus()
        page.below.current.search.selectAll()

    def fit(self) -> None:
        for page in (self.tasks.current.main.current, self.tasks.current.below.current):
            if isinstance(page, View):
                page.fit()

    def choose_theme(self, choice: str) -> None:
        self.theme_choice = choice
        QSettings().setValue("theme", choice)
        self._restyle()

    def toggle_presenting(self) -> None:
        was_presenting = self.isFullScreen()
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        self.tasks.current.fold(not was_presenting)
        key = self.commands["present"].shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.session.noticed.emit("" if was_presenting else f"{key} ends the presentation.")
        self._magnify()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._magnify()

    def _magnify(self) -> None:
        if magnify(self):
            self.workspace.touch()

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
        self.session.close()
        self.recovery.close()

    def discard_and_close(self) -> None:
        self._may_close = True
        self.close()

    def _follow(self) -> None:
        workspace = self.workspace
        self.pages.setCurrentWidget(self.welcome if workspace.is_empty else self.tasks)
        self.toolbar.setVisible(not workspace.is_empty)
        name = project_name(workspace).replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] - somviewer" if name else "somviewer[*]")
        self.setWindowModified(workspace.is_modified)
        for name, stack in (("undo", workspace.undo_stack), ("redo", workspace.redo_stack)):
            self.commands[name].setText(f"&{name.capitalize()} {stack[-1][0] if stack else ''}".strip())

    def _restyle(self) -> None:
        self.session.set_theme(preferred_theme(self.theme_choice))
        apply_theme(self.session.theme)

    def _figure_on_show(self, view: QWidget | None = None) -> FigureChoice:
        view = view or self.tasks.current.main.current
        if isinstance(view, View) and view.name in VIEWS:
            return FigureChoice(view.name, style=FigureStyle(zoom=view.zoom if view.is_current else None))
        return FigureChoice(Pages.view)

    def _connect_page(self, page: QWidget) -> None:
        if isinstance(page, View):
            page.menu_requested.connect(partial(self._show_context_menu, page))

    def _show_context_menu(self, view: QWidget, place: QPoint) -> None:
        self.context_menu.clear()
        self.context_menu.addActions([self.commands[name] for name in _CONTEXT_MENU])
        self.context_menu.addSeparator()
        self.context_menu.addAction("Export this figure…", lambda: self.exports.figure(self._figure_on_show(view)))
        self.context_menu.popup(place)

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for paths in recent_files():
            title = literal(str(paths[0].parent / recent_title(paths)))
            self.recent_menu.addAction(title, partial(self.opening.open, paths))
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("Nothing yet").setEnabled(False)
