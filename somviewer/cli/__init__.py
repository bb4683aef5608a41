"""The command line: argument parsing and printing only. Each command imports what it needs when it runs."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import somviewer
from somviewer.core.errors import OUT_OF_MEMORY, AbsentColumns, ChoiceNeeded, InputError

_USAGE = "somviewer [FILE ...]\n       somviewer COMMAND ..."
_ABOUT = "Self-organizing maps. With no command, the window opens with these data, map or project files."


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"somviewer: {message}. See '{self.prog} --help'.\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Bad input prints one line and gives exit status 2."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output on Windows has a narrow encoding, and a column may have any name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(words)
    except InputError as error:
        print(f"somviewer: {' '.join(str(error).splitlines())}{_flags_for(error)}", file=sys.stderr)
    except MemoryError:
        print(f"somviewer: {OUT_OF_MEMORY}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Files have their own messages, so this is standard output. A closed pipe is EINVAL on Windows.
        if error.filename or error.errno not in (errno.EPIPE, errno.EINVAL, errno.ENOSPC, errno.EDQUOT, errno.EIO):
            raise
        # Python would report the same error again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in (errno.EPIPE, errno.EINVAL):
            return 1
        print(f"somviewer: Cannot print the result: {error.strerror}.", file=sys.stderr)
    return 2


def _run(words: list[str]) -> int:
    # These take a moment to load, and Ctrl+C is to print no traceback meanwhile.
    from somviewer.cli import convert, monitor, patterns, plot, quality, report, select, train
    from somviewer.formats.atomic import stamp_of

    parser = _Parser(prog="somviewer", usage=_USAGE, description=_ABOUT)
    parser.add_argument("--version", action="version", version=f"somviewer {somviewer.__version__}")
    commands = parser.add_subparsers(title="commands, none of which needs a display", metavar="", prog="somviewer")
    for command in (train, quality, plot, report, select, monitor, patterns, convert):
        command.add_parser(commands)
    if not (words and (words[0] in commands.choices or words[0].startswith("-"))):
        return _open_window([Path(word) for word in words])
    parsed = parser.parse_args(words)
    parsed.output_stamp = getattr(parsed, "output", None) and stamp_of(parsed.output)
    parsed.noted = set()
    status = parsed.run(parsed) or 0
    print(end="", flush=True)
    return int(status)


def _flags_for(error: InputError) -> str:
    from somviewer.cli.options import flag_of

    if isinstance(error, AbsentColumns):
        return " (--absent missing)"
    if isinstance(error, ChoiceNeeded):
        return f" ({', '.join(map(flag_of, error.choices))})"
    return ""


def _open_window(paths: list[Path]) -> int:
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} is neither a file nor a command. See 'somviewer --help'.")
    has_screen = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if sys.platform.startswith("linux") and not has_screen:
        raise InputError("The window needs a display, and there is none. 'somviewer --help' lists what works without.")
    from somviewer.gui.shell.application import run_window

    return run_window(paths)
