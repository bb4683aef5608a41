"""The window and everything that draws."""

import ctypes
import sys
from contextlib import suppress

_SEARCH_SYSTEM32 = 0x800

if sys.platform == "win32":
    # Qt needs Windows' own ICU, and would be given conda's library of the same name unless this one is loaded first.
    with suppress(OSError):
        ctypes.WinDLL("icuuc.dll", winmode=_SEARCH_SYSTEM32)
