"""The window's commands, in the order of its menus."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from somviewer.gui import navigation
from somviewer.gui.choosing import wiring as choosing
from somviewer.gui.command import Command
from somviewer.gui.dialogs import manual
from somviewer.gui.monitoring import wiring as monitoring
from somviewer.gui.panels.welcome import Example
from somviewer.gui.teaching import wiring as teaching
from somviewer.gui.views.registry import MAIN_VIEWS
from somviewer.workspace import edits
from somviewer.workspace.options import Display
from somviewer.workspace.selection import Selection

if TYPE_CHECKING:
    from somviewer.gui.window import MainWindow

Key = QKeySequence.StandardKey
_TABLES = {
    "penguins": "344 birds of three species, with a few gaps.",
    "iris": "Fisher's 150 flowers, the classic small table.",
}
_VIEW_NAMES = {"QE": "Quantization error", "TE": "Topographic error"}


def window_commands(window: "MainWindow") -> tuple[list[Command], list[Example]]:
    """The commands, and the examples of the first screen."""
    commands = [*_file(window), *_edit(window), *_training(window)]
    examples = [
        Example("table", f"Explore {name}", about, partial(window.open_example, f"{name}.csv"))
        for name, about in _TABLES.items()
    ]
    for package in (choosing, teaching, monitoring):
        more_commands, more_examples = package.attach(window)
        commands += more_commands
        examples += more_examples
    return [*commands, *_map(window), *_view(window), *_help(window)], examples


def _file(window: "MainWindow") -> list[Command]:
    workspace, opening, saving, exports = window.workspace, window.opening, window.saving, window.exports

    def is_open() -> bool:
        return not workspace.is_empty

    def has_map() -> object:
        return workspace.entry and not workspace.live

    def has_both() -> object:
        return has_map() and workspace.data

    return [
        Command("open", "File", "&Open…", opening.browse, Key.Open, icon="open", about="Open data, a map or a project"),
        Command("import", "File", "Open with &options…", partial(opening.browse, ask=True), "Ctrl+Shift+O"),
        Command("save", "File", "&Save", saving.save, Key.Save, is_open, icon="save", about="Save the project",
                starts_group=True),
        Command("save_as", "File", "Save &as…", saving.save_as, "Ctrl+Shift+S", is_open),
        Command("export_figure", "File", "Export &figure…", exports.figure, "Ctrl+E", has_map, starts_group=True),
        Command("export_table", "File", "Export &table…", exports.table, "Ctrl+Shift+E", has_map),
        Command("export_map", "File", "Export &map…", exports.map, "", has_map),
        Command("report", "File", "Write &report…", exports.report, "", has_both),
        Command("close_data", "File", "Close &data", partial(edits.close_data, workspace), "", lambda: workspace.data,
                starts_group=True),
        Command("close", "File", "&Close all", saving.close_all, Key.Close, is_open),
        Command("quit", "File", "&Quit", window.close, "Ctrl+Q"),
    ]  # fmt: skip


def _edit(window: "MainWindow") -> list[Command]:
    workspace, exports = window.workspace, window.exports

    def has_both() -> object:
        return workspace.entry and workspace.data and not workspace.live

    def has_units() -> object:
        return (selection := workspace.state.selection) and selection.units is not None and workspace.entry

    return [
        Command("undo", "Edit", "&Undo", workspace.undo, Key.Undo, lambda: workspace.undo_stack),
        Command("redo", "Edit", "&Redo", workspace.redo, Key.Redo, lambda: workspace.redo_stack),
        Command("copy", "Edit", "&Copy selected rows", exports.copy_selection, Key.Copy, lambda: workspace.entry,
                starts_group=True),
        Command("copy_figure", "Edit", "Copy fi&gure", exports.copy_figure, "Ctrl+Shift+C", lambda: workspace.entry),
        Command("paste", "Edit", "&Paste cells as data", window.opening.paste, Key.Paste),
        Command("find", "Edit", "&Find rows", window.find_rows, Key.Find, lambda: workspace.data, starts_group=True),
        Command("next_worst", "Edit", "&Next worst row", partial(navigation.next_row, window.session, False), "N",
                has_both),
        Command("next_error", "Edit", "Next &topographic error", partial(navigation.next_row, window.session, True),
                "T", has_both),
        Command("name_region", "Edit", "Name the selected &units…", partial(navigation.name_region, window), "R",
                has_units),
        Command("clear", "Edit", "C&lear selection", lambda: workspace.select(Selection()), "Esc",
                lambda: not workspace.is_empty),
    ]  # fmt: skip


def _training(window: "MainWindow") -> list[Command]:
    workspace, jobs = window.workspace, window.session.jobs
    return [
        Command("train", "Map", "&Train", window.trainer.train, "Ctrl+R", lambda: workspace.data, icon="play",
                about="Train a new map on the data"),
        Command("pause", "Map", "&Pause or resume", window.status.toggle_pause, "Ctrl+P", lambda: jobs.foreground),
        Command("stop", "Map", "&Stop", window.status.stop_work, "Ctrl+.", lambda: jobs.foreground),
    ]  # fmt: skip


def _map(window: "MainWindow") -> list[Command]:
    workspace = window.workspace

    def is_wrapped() -> object:
        return workspace.map and workspace.map.graph.period.any()

    return [
        Command("health", "Map", "&Health check", partial(window.show_page, side="health"), "H",
                lambda: workspace.entry, starts_group=True),
        Command("centre", "Map", "&Roll to centre the selection", partial(navigation.centre, workspace), "C",
                is_wrapped),
        Command("delete_map", "Map", "&Delete this map", partial(edits.delete_map, workspace), "",
                lambda: workspace.entry),
    ]  # fmt: skip


def _view(window: "MainWindow") -> list[Command]:
    workspace, frame = window.workspace, window.arrangement

    def is_open() -> bool:
        return not workspace.is_empty

    def is_shown(name: str) -> bool:
        return workspace.get(Display).view == name

    def is_theme(name: str) -> bool:
        return window.theme_choice == name

    views = [
        Command(f"view_{view.name}", "View", _VIEW_NAMES.get(view.title, view.title),
                partial(window.show_page, view=view.name), "1234567890"[index : index + 1], is_open,
                partial(is_shown, view.name))
        for index, view in enumerate(MAIN_VIEWS)
    ]  # fmt: skip
    panels = [
        Command(f"panel_{name}", "View", text, partial(frame.toggle, name), key, is_open, partial(frame.is_open, name),
                starts_group=name == "left")
        for name, text, key in (("left", "&Data panel", "F6"), ("lower", "&Lower panel", "F7"),
                                ("right", "&Side panel", "F8"))
    ]  # fmt: skip
    themes = [
        Command(
            f"theme_{name}", "View/&Theme", text, partial(window.choose_theme, name), checked=partial(is_theme, name)
        )
        for name, text in (("system", "As the &system"), ("light", "&Light"), ("dark", "&Dark"))
    ]
    return [
        *views,
        Command("fit", "View", "&Fit", window.fit, "F", is_open, starts_group=True),
        Command("play", "View", "Pla&y or pause", lambda: window.views.current.toggle_play(), "Space",
                partial(is_shown, "trajectory")),
        *panels,
        Command("present", "View", "&Present", window.toggle_presenting, "F11", checked=window.isFullScreen),
        *themes,
    ]  # fmt: skip


def _help(window: "MainWindow") -> list[Command]:
    return [
        Command("manual", "Help", "&Manual", partial(manual.show_manual, window), Key.HelpContents),
        Command("keys", "Help", "&Keys and mouse", lambda: manual.show_keys(window, window.commands), "?"),
        Command("desktop", "Help", "Add to the applications &menu", partial(manual.add_to_desktop, window.session),
                enabled=manual.has_desktop_entries),
        Command("about", "Help", "&About somviewer", partial(manual.show_about, window), starts_group=True),
    ]  # fmt: skip
