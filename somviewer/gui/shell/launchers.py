"""An entry for this user and this Python in Linux's applications menu or Windows' Start menu."""

import ctypes
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from uuid import UUID

from PySide6.QtCore import QStandardPaths

from somviewer.core.errors import InputError
from somviewer.formats.atomic import replacing
from somviewer.gui.base.command import Command
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import icon
from somviewer.resources import resource

# Windows makes shortcuts through COM. Qt's own call for it can set neither arguments nor an icon.
_SHELL_LINK, _I_SHELL_LINK, _I_PERSIST_FILE = (
    UUID(f"{number:08x}-0000-0000-c000-000000000046").bytes_le for number in (0x21401, 0x214F9, 0x10B)
)
_IN_PROCESS = 1
# The places of methods in the tables of IUnknown, IShellLinkW and IPersistFile.
_QUERY_INTERFACE, _RELEASE = 0, 2
_SET_DESCRIPTION, _SET_FOLDER, _SET_ARGUMENTS, _SET_ICON, _SET_PATH = 7, 9, 11, 17, 20
_SAVE = 6


def launcher_command(session: Session) -> Command:
    menu, write = ("Start", write_shortcut) if sys.platform == "win32" else ("applications", write_desktop_entry)

    def add() -> None:
        write(_folder(QStandardPaths.StandardLocation.ApplicationsLocation))
        session.noticed.emit(f"somviewer is now in the {menu} menu.")

    return Command("desktop", "Help", f"Add to the {menu} m&enu", add, enabled=lambda: sys.platform != "darwin")


def write_desktop_entry(folder: Path) -> None:
    entry = resource("somviewer.desktop").read_text("utf-8")
    entry = entry.replace("Exec=somviewer", f'Exec="{sys.executable}" -m somviewer')
    with replacing(folder / "somviewer.desktop") as scratch:
        scratch.write_text(entry.replace("Icon=somviewer", f"Icon={resource('icons', 'somviewer.svg')}"), "utf-8")


def write_shortcut(folder: Path) -> None:
    """The shortcut runs pythonw.exe, which opens no console."""
    if sys.platform != "win32":
        raise OSError("Only Windows has COM.")
    picture = _folder(QStandardPaths.StandardLocation.AppLocalDataLocation) / "somviewer.ico"
    with replacing(picture) as scratch:
        icon("somviewer").pixmap(128, 128).save(str(scratch))
    link, file = ctypes.c_void_p(), ctypes.c_void_p()
    with replacing(folder / "somviewer.lnk") as scratch, ExitStack() as held:
        ctypes.oledll.ole32.CoCreateInstance(_SHELL_LINK, None, _IN_PROCESS, _I_SHELL_LINK, ctypes.byref(link))
        held.callback(_call, link, _RELEASE)
        _call(link, _SET_PATH, str(Path(sys.executable).with_name("pythonw.exe")))
        _call(link, _SET_ARGUMENTS, "-m somviewer.gui")
        _call(link, _SET_FOLDER, str(Path.home()))
        _call(link, _SET_DESCRIPTION, "Train, inspect and explain self-organizing maps")
        _call(link, _SET_ICON, str(picture), 0)
        _call(link, _QUERY_INTERFACE, _I_PERSIST_FILE, ctypes.byref(file))
        held.callback(_call, file, _RELEASE)
        _call(file, _SAVE, str(scratch), True)


def _call(interface: ctypes.c_void_p, method: int, *arguments: Any) -> None:
    """Call a method of a COM object. A failure raises OSError."""
    if sys.platform != "win32":
        raise OSError("Only Windows has COM.")
    signature = ctypes.WINFUNCTYPE(ctypes.HRESULT, *[ctypes.c_void_p] * len(arguments))
    signature(method, "method")(interface, *arguments)


def _folder(kind: QStandardPaths.StandardLocation) -> Path:
    folder = Path(QStandardPaths.writableLocation(kind))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {folder}: {error.strerror}.") from error
    return folder
