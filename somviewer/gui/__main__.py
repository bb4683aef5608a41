"""`somviewer-window [FILE ...]`, or `pythonw -m somviewer.gui`: the window, with no console on Windows."""

import ctypes
import sys
import traceback
from pathlib import Path

_ERROR_ICON = 0x10


def main() -> int:
    try:
        from somviewer.gui.shell.application import run_window

        return run_window([Path(word) for word in sys.argv[1:]])
    except Exception:
        # There is nowhere to print, and Qt may be what has failed.
        if sys.platform == "win32" and sys.stderr is None:
            ctypes.windll.user32.MessageBoxW(None, traceback.format_exc(-3), "somviewer could not start", _ERROR_ICON)
        raise


if __name__ == "__main__":
    sys.exit(main())
