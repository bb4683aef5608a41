"""`somviewer select`."""

from somviewer.cli import options


def add_parser(subparsers: options.Subparsers) -> None: ...
