"""Drive the real window through random actions, and report exceptions, hangs and memory.

    python scripts/monkey.py [ACTIONS] [SEED]

Memory is read after every tenth of the run, with everything closed. It exits with 1 on any exception, or if the
second half needed a fifth more memory than the first.
"""

import faulthandler
import gc
import sys
import tempfile
import time
import traceback
from pathlib import Path

import psutil
from staging import stage_window

from somviewer.workspace.state import State
from tests.gui.monkey import Monkey


def main(actions: int = 10_000, seed: int = 0) -> int:
    faults: dict[str, int] = {}
    memory = []
    with tempfile.TemporaryDirectory() as folder, stage_window() as window:
        monkey, started = Monkey(window, Path(folder), seed), time.monotonic()

        def note(*raised: object) -> None:
            text = "".join(traceback.format_exception(*raised))  # type: ignore[call-overload]
            if text not in faults:
                print(text, "after", monkey.log[-5:], flush=True)
            faults[text] = faults.get(text, 0) + 1

        sys.excepthook = note
        for done in range(1, actions + 1):
            faulthandler.dump_traceback_later(90, exit=True)
            monkey.act()
            if done % (actions // 10) == 0:
                monkey.finish()
                window.workspace.reset(State(), {}, None)
                monkey.finish()
                gc.collect()
                memory.append(psutil.Process().memory_info().rss / 1e6)
                print(f"{done:6,} actions  {time.monotonic() - started:5.0f} s  {memory[-1]:5.0f} MB", flush=True)
        faulthandler.cancel_dump_traceback_later()
    early, late = max(memory[:5]), max(memory[5:])
    print(f"{sum(faults.values())} exceptions; at most {early:.0f} MB in the first half, {late:.0f} MB in the second")
    return int(bool(faults) or late > 1.2 * early)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
