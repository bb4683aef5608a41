"""The files that were last opened or saved."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

_MOST = 10


def recent_files() -> list[Path]:
    names: Any = QSettings().value("recent", [], list)
    return [path for name in names if (path := Path(name)).is_file()]


def remember_file(path: Path) -> None:
    names = dict.fromkeys(str(each) for each in (path.resolve(), *recent_files()))
    QSettings().setValue("recent", list(names)[:_MOST])
