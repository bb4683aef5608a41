"""Drive the real window through random actions. Report exceptions, warnings, slow work, memory and what was missed.

Memory is read after every tenth of the run, with everything closed. It exits with 1 on any fault, or if the live
objects grow by more than a tenth in the second half.
"""

import argparse
import ctypes
import faulthandler
import gc
import math
import sys
import tempfile
import time
import traceback
import tracemalloc
import warnings
from collections import Counter
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import psutil
from PySide6.QtCore import QObject, qInstallMessageHandler
from PySide6.QtWidgets import QWidget
from staging import HARMLESS, stage_window

import somviewer.gui
from somviewer.gui.shell.collector import release_free_heap
from somviewer.workspace.state import State
from tests.gui.monkey.player import HANG_SECONDS, PATIENCE, SPARED, Monkey


def watch_for_faults(monkey: Monkey) -> Counter[str]:
    """Count exceptions, Python's warnings and Qt's, and print the first of each with the moves that led to it."""
    faults = Counter[str]()

    def note(text: str) -> None:
        faults[text] += 1
        if faults[text] == 1:
            print(f"{text}\nafter", *list(monkey.log)[-12:], sep="\n    ", flush=True)

    warnings.simplefilter("error")
    sys.excepthook = lambda *raised: note("".join(traceback.format_exception(*raised)))
    qInstallMessageHandler(lambda _, __, text: None if HARMLESS.search(text) else note(f"Qt: {text}"))
    return faults


def census(monkey: Monkey) -> Counter[str]:
    """Close everything, and count the live objects of Python and Qt by type."""
    monkey.finish()
    monkey.window.workspace.reset(State(), {}, None)
    monkey.finish()
    gc.collect()
    in_qt = Counter(f"Qt's {type(each).__name__}" for each in monkey.window.findChildren(QObject))
    return in_qt + Counter(type(each).__name__ for each in gc.get_objects())


def heap_bytes() -> float:
    """What malloc has handed out and not had back, Qt's share included. Only glibc tells."""
    if not (sys.platform == "linux" and (ask := getattr(ctypes.CDLL(None), "mallinfo2", None))):
        return math.nan
    ask.restype = type("Info", (ctypes.Structure,), {"_fields_": [("sizes", ctypes.c_size_t * 10)]})
    *_, mapped, _, _, in_arenas, _, _ = ask().sizes
    return mapped + in_arenas


def print_reach(monkey: Monkey) -> None:
    modules = [import_module(each.name) for each in walk_packages(somviewer.gui.__path__, "somviewer.gui.")]
    classes = {each for module in modules for each in vars(module).values() if isinstance(each, type)}
    widgets = {each.__name__ for each in classes if issubclass(each, QWidget) and each.__module__.startswith("somv")}
    commands = {name for name in monkey.offered if ": command " in name and not name.endswith(SPARED)}
    for what, known, reached in (
        ("commands", commands, monkey.done.keys()),
        ("kinds of widget", widgets, {each.__name__ for each in monkey.seen}),
        ("moves on offer", monkey.offered - {name for name in monkey.offered if ": command " in name}, monkey.done),
    ):
        missed = sorted(known.difference(reached))
        print(f"{len(known) - len(missed)} of {len(known)} {what} reached.", *missed, sep="\n    never: ")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("actions", type=int, nargs="?", default=10_000)
    parser.add_argument("seed", type=int, nargs="?", default=0)
    parser.add_argument("--trace", action="store_true", help="trace the allocations of the second half, which is slow")
    options, counts = parser.parse_args(), []
    faulthandler.enable()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, stage_window() as window:
        monkey = Monkey(window, Path(folder), options.seed)
        faults = watch_for_faults(monkey)
        print("actions  CPU s  resident MB  heap MB  traced MB  live objects")
        for tenth in range(1, 11):
            for _ in range(options.actions // 10):
                faulthandler.dump_traceback_later(2 * HANG_SECONDS, exit=True)
                started = time.process_time()
                try:
                    monkey.act()
                except Exception as error:
                    sys.excepthook(type(error), error, error.__traceback__)
                if (spent := time.process_time() - started) > 10 * PATIENCE:
                    print(f"{spent:.0f} s of CPU on {window.workspace.map} after", *monkey.log, sep="\n    ")
            counts.append(census(monkey))
            # As the window does in a lull, which the monkey never leaves it.
            release_free_heap()
            resident, traced = psutil.Process().memory_info().rss / 1e6, tracemalloc.get_traced_memory()[0] / 1e6
            figures = f"{time.process_time():6.0f} {resident:12.0f} {heap_bytes() / 1e6:8.0f} {traced:10.1f}"
            print(f"{options.actions // 10 * tenth:7,} {figures} {counts[-1].total():13,}", flush=True)
            if options.trace and tenth == 5:
                tracemalloc.start()
        faulthandler.cancel_dump_traceback_later()
        if options.trace:
            print("Still allocated:", *tracemalloc.take_snapshot().statistics("lineno")[:10], sep="\n    ")
    print("Gained in the second half:", *(f"{n:,} {kind};" for kind, n in (counts[9] - counts[4]).most_common(12)))
    print_reach(monkey)
    print(f"{faults.total()} faults.")
    return int(bool(faults) or counts[9].total() > 1.1 * counts[4].total())


if __name__ == "__main__":
    sys.exit(main())
