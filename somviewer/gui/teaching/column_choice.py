"""The dialog in which two or three of a table's columns are chosen for the playground."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from somviewer.core.errors import InputError
from somviewer.gui.base.controls import combo, fill_combo, label
from somviewer.gui.widgets.asking import Dialog, form
from somviewer.workspace.state import DataEntry

_ABOUT = "The map trains on these columns, z-scored. A third one shows in the rows' colours and the component planes."


class ColumnsDialog(Dialog):
    """It starts at the `earlier` choice if the table has those columns, and else at its first features."""

    def __init__(
        self, parent: QWidget, entry: DataEntry, earlier: Sequence[str], done: Callable[[list[str]], None]
    ) -> None:
        numeric = [column for column in entry.columns if column.kind == "number"]
        if len(numeric) < 2:
            raise InputError(f"{entry.name} has fewer than two columns of numbers. Open another table.")
        choices = [(column.name, column.name) for column in numeric]
        start = [column.name for column in sorted(numeric, key=lambda column: column.role != "feature")[:2]]
        start = list(earlier) if earlier and set(earlier) <= set(dict(choices)) else start
        boxes = {title: combo(title, letters=24) for title in ("Across", "Upwards", "Third")}
        for (title, box), name in zip(boxes.items(), [*start, None], strict=False):
            fill_combo(box, [(None, "none"), *choices][title != "Third" :], name)

        def use() -> None:
            done([box.currentData() for box in boxes.values() if box.currentData() is not None])

        super().__init__(
            parent, f"Columns of {entry.name}", [label(_ABOUT, "muted", wrap=True), form(boxes)], {"Use": use}
        )
        self.boxes = boxes
