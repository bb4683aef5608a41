"""What only the user can know about tables that have been opened: whether they are one, and what a column means."""

from collections.abc import Sequence
from functools import partial

from somviewer.core.data.roles import MAY_BE_CLASSES
from somviewer.core.errors import InputError
from somviewer.core.wording import counted, listed
from somviewer.gui.base.session import Session
from somviewer.gui.widgets.asking import ask
from somviewer.workspace.state import DataEntry
from somviewer.workspace.table_sources import joinable, joined_entry, replace_with_joined


def ask_about_tables(session: Session, opened: Sequence[DataEntry]) -> None:
    """Beside a map, several tables are more likely there to be compared on it."""
    if not session.workspace.map and (alike := joinable(session.workspace.state, opened)):
        ask_to_join(session, alike)
    else:
        ask_about_classes(session)


def ask_to_join(session: Session, entries: Sequence[DataEntry]) -> None:
    if not entries:
        raise InputError("No other open table has the features of this one, so there is nothing to join it with.")

    def done(whole: DataEntry) -> None:
        replace_with_joined(session.workspace, entries, whole)
        ask_about_classes(session)

    def join() -> None:
        session.run("Joining", lambda _: joined_entry(entries), done)

    rows = counted(sum(len(entry.dataset) for entry in entries), "row")
    title = f"Join {len(entries):,} tables into one?"
    text = (
        f"{listed([entry.name for entry in entries], 4)} share their features. As one table they have {rows}, "
        "and a label 'file' tells where each came from."
    )
    ask(session.window, title, text, {"Join them": join}, "Keep them apart")


def ask_about_classes(session: Session) -> None:
    """A map that fits the table has settled its features already."""
    workspace = session.workspace
    if not (entry := workspace.data) or workspace.map:
        return
    if not (column := next((each for each in entry.columns if each.reason == MAY_BE_CLASSES), None)):
        return

    def answer(role: str, reason: str) -> None:
        if workspace.data is entry:
            workspace.change_data("change of role", entry.changed({column.name: {"role": role, "reason": reason}}))

    values = ", ".join(column.take(slice(None, None, 1 + len(column.cells) // 10_000)).categories.names)
    title = f"Does {column.name} hold classes?"
    text = (
        f"Its only values are {values}, and the table has no header to say what they mean. As a label it colours "
        "the map. As a feature it also shapes the map, so that the classes look better separated than they are."
    )
    answers = {
        "Make it a label": partial(answer, "label", "class numbers"),
        "Keep it as a feature": partial(answer, "feature", ""),
    }
    ask(session.window, title, text, answers, "Decide later")
