"""The commands that belong to no task: files, undo, the clipboard and help."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence

from somviewer.core.places.row_places import pixel_grid_of
from somviewer.gui.base.command import Command
from somviewer.gui.base.session import Session
from somviewer.gui.files.exports import Exports
from somviewer.gui.files.figures import FigureChoice
from somviewer.gui.files.opening import Opening
from somviewer.gui.files.saving import Saving
from somviewer.gui.files.table_questions import ask_to_join
from somviewer.gui.shell import manual
from somviewer.gui.shell.launchers import launcher_command
from somviewer.workspace import edits
from somviewer.workspace.map.field_display import has_pictures, has_time
from somviewer.workspace.selection import Selection
from somviewer.workspace.table_sources import joinable

Key = QKeySequence.StandardKey


def file_commands(
    session: Session, opening: Opening, saving: Saving, exports: Exports, on_show: Callable[[], FigureChoice]
) -> list[Command]:
    """The File and Edit menus. `on_show` gives the view on screen as a figure."""
    workspace = session.workspace

    def is_open() -> bool:
        return not workspace.is_empty

    def has_map() -> object:
        return workspace.map and not workspace.live

    return [
        Command("open", "File", "&Open…", opening.browse, Key.Open, icon="open", about="Open data, a map or a project"),
        Command("import", "File", "Open with &options…", partial(opening.browse, with_options=True), "Ctrl+Shift+O"),
        Command("reread", "File", "Read a&gain with options…", opening.read_again, "", opening.can_read_again),
        Command("join", "File", "&Join open tables…", lambda: ask_to_join(session, joinable(workspace.state)), "",
                lambda: len(workspace.state.datasets) > 1),
        Command("open_folder", "File", "Open a folder of p&ictures…", opening.browse_folder),
        Command("save", "File", "&Save", saving.save, Key.Save, is_open, starts_group=True),
        Command("save_as", "File", "Save &as…", saving.save_as, "Ctrl+Shift+S", is_open),
        Command("export_figure", "File", "Export &figure…", lambda: exports.figure(on_show()), "Ctrl+E", has_map,
                starts_group=True),
        Command("export_table", "File", "Export &table…", exports.table, "Ctrl+Shift+E", has_map),
        Command("export_raster", "File", "Export &GeoTIFF…", exports.raster, "",
                lambda: has_map() and workspace.data and pixel_grid_of(workspace.data.columns)),
        Command("export_patterns", "File", "Export &NetCDF…", exports.patterns, "",
                lambda: has_map() and has_pictures(workspace)),
        Command("export_frequencies", "File", "Export freq&uencies…", exports.frequencies, "",
                lambda: has_map() and has_time(workspace)),
        Command("export_map", "File", "Export &map…", exports.map, "", has_map),
        Command("report", "File", "Write &report…", exports.report, "", lambda: has_map() and workspace.data),
        Command("close_data", "File", "Close &data", partial(edits.close_data, workspace), "", lambda: workspace.data,
                starts_group=True),
        Command("close", "File", "&Close all", saving.close_all, Key.Close, is_open),
        Command("quit", "File", "&Quit", session.window.close, "Ctrl+Q"),
        Command("undo", "Edit", "&Undo", workspace.undo, Key.Undo, lambda: workspace.undo_stack),
        Command("redo", "Edit", "&Redo", workspace.redo, Key.Redo, lambda: workspace.redo_stack),
        Command("copy", "Edit", "&Copy selected rows", exports.copy_table, Key.Copy, has_map, starts_group=True),
        Command("copy_figure", "Edit", "Copy fi&gure", lambda: exports.copy_figure(on_show()), "Ctrl+Shift+C", has_map),
        Command("paste", "Edit", "&Paste cells as data", opening.paste, Key.Paste),
        Command("clear", "Edit", "C&lear selection", lambda: workspace.select(Selection()), "Esc", is_open,
                starts_group=True),
    ]  # fmt: skip


def help_commands(session: Session, show_keys: Callable[[], None]) -> list[Command]:
    return [
        Command("manual", "Help", "&Manual", partial(manual.show_manual, session.window), Key.HelpContents),
        Command("keys", "Help", "&Keys and mouse", show_keys, "?"),
        launcher_command(session),
        Command("about", "Help", "&About somviewer", partial(manual.show_about, session.window), starts_group=True),
    ]  # fmt: skip
