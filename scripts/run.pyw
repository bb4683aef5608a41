"""Windows: double-click this file, or drop data on it, to open somviewer.

A console shows the set-up of the project's environment when there is any to do. Otherwise there is none.
"""

import ctypes
import subprocess
import sys
from pathlib import Path

import environment

ERROR_ICON = 0x10


def set_up() -> None:
    """In a console of its own, which stays open behind the message if it fails."""
    ctypes.windll.kernel32.AllocConsole()
    with Path("CONOUT$").open("w") as console:
        sys.stdout = sys.stderr = console
        print("Setting up somviewer. This takes a minute or two, and happens once.", flush=True)
        try:
            environment.prepare()
        except SystemExit as failure:
            ctypes.windll.user32.MessageBoxW(None, str(failure), "somviewer could not start", ERROR_ICON)
            sys.exit(1)
        finally:
            sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    ctypes.windll.kernel32.FreeConsole()


if not environment.is_ready():
    set_up()
subprocess.Popen([environment.PYTHON.with_name("pythonw.exe"), "-m", "somviewer.gui", *sys.argv[1:]])
