"""The files that were last opened or saved."""

import json
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

_MOST = 10


def recent_files() -> list[list[Path]]:
    """Each entry is one file or folder, or the files that opened as one table."""
    stored: Any = QSettings().value("recent", [], list)
    entries = ([*map(Path, json.loads(text) if text.startswith("[") else [text])] for text in stored)
    return [paths for paths in entries if all(map(Path.exists, paths))]


def recent_title(paths: list[Path]) -> str:
    return paths[0].name + f" and {len(paths) - 1:,} more" * (len(paths) > 1)


def remember_file(*paths: Path) -> None:
    entries = [path.resolve() for path in paths], *recent_files()
    texts = dict.fromkeys(json.dumps([*map(str, each)]) if each[1:] else str(each[0]) for each in entries)
    QSettings().setValue("recent", list(texts)[:_MOST])
