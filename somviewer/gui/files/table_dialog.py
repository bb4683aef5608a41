"""The choices before a table is exported."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QCheckBox, QWidget

from somviewer.gui.base.controls import combo, having
from somviewer.gui.widgets.asking import Dialog, form


@dataclass(frozen=True)
class TableChoice:
    of_units: bool
    selection_only: bool
    fill_missing: bool = False


def ask_table(
    parent: QWidget,
    rows_with: str,
    selected: str,
    save: Callable[[TableChoice], None],
    copy: Callable[[TableChoice], None],
) -> None:
    """`rows_with` says what the rows get, and `selected` what is selected. Each is empty if there are none."""
    has_rows = bool(rows_with)
    tables = [(False, f"Rows, with {rows_with}")] * has_rows + [(True, "Units, with their values and hits")]
    table = combo("Table", tables, letters=36)
    scope = combo("Which", [(False, "All"), *([(True, f"The selection: {selected}")] if selected else [])])
    fill = having(QCheckBox("Fill missing values from the BMU, and mark them"), enabled=has_rows)
    table.currentIndexChanged.connect(lambda _: fill.setEnabled(not table.currentData()))

    def chosen() -> TableChoice:
        return TableChoice(table.currentData(), scope.currentData(), fill.isChecked())

    answers = {"Save…": lambda: save(chosen()), "Copy": lambda: copy(chosen())}
    Dialog(parent, "Export a table", [form({"Table": table, "Which": scope}), fill], answers).open()
