"""Opening the tables that come with somviewer."""

from collections.abc import Callable
from typing import Any

from somviewer.core.data.dataset import Dataset
from somviewer.formats.reading import read_data
from somviewer.gui.base.session import Session
from somviewer.resources import resource
from somviewer.workspace import edits


def open_example(session: Session, name: str, then: Callable[[], Any] = lambda: None, **options: Any) -> None:
    path = resource("examples", name)

    def done(data: Dataset) -> None:
        edits.add(session.workspace, [data], path=path, read_options=options)
        then()

    session.run(f"Opening {name}", lambda _: read_data(path, **options), done)
