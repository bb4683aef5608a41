"""The open data: its rows accounted for, and its columns."""

from somviewer.core.wording import counted
from somviewer.gui.panels.columns import ColumnTable
from somviewer.gui.part import Part
from somviewer.gui.session import Session
from somviewer.gui.widgets import STRETCH, button, column, label, row, tip
from somviewer.workspace.descriptions import row_accounting
from somviewer.workspace.options import Display, Listing


class DataPanel(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.title, self.rows = label(role="strong", wrap=True), label(role="muted", wrap=True)
        self.partly = button("partly missing", lambda: self._list("missing"), "link", "List these rows. They are used.")
        self.unusable = button(
            "unusable", lambda: self._list("unusable"), "link", "List the rows with no feature value."
        )
        self.table, self.notes = ColumnTable(session), label(role="muted", wrap=True)
        counts = row(self.partly, self.unusable, STRETCH, spacing=2)
        layout = column(self.title, self.rows, counts, self.table, self.notes, STRETCH, spacing=2)
        layout.setStretchFactor(self.table, 1000)
        self.setLayout(layout)

    def refresh(self) -> None:
        data = self.workspace.data
        if data is not self.table.columns.entry:
            self.table.columns.show_entry(data)
            self.table.fit_rows()
        self.table.setVisible(bool(data))
        self.title.setText(data.name if data else "No data")
        sentences = [*data.dataset.notes] if data else []
        if data and (reasons := [f"{c.name} ({c.reason})" for c in data.columns if c.reason and c.role != "feature"]):
            sentences.insert(0, f"Not features: {', '.join(reasons[:20])}.")
        notes = "\n".join(sentences)
        self.notes.setText(notes if len(notes) < 260 else f"{notes[:240]}… (point here for more)")
        self.notes.setToolTip(tip(notes[:4000]))
        self.notes.setVisible(bool(notes))
        partly = unusable = 0
        if data:
            features = tuple(column.name for column in data.with_role("feature"))
            self.rows.setText(f"{counted(len(data.dataset), 'row')}, {counted(len(features), 'feature')}")
            partly, unusable = self.workspace.derived.get(row_accounting, data.dataset, features)
        else:
            self.rows.setText("Open a table, or drop one here, to see how it fits this map.")
        for link, count in ((self.partly, partly), (self.unusable, unusable)):
            link.setText(f"{count:,} {link.accessibleName()}")
            link.setVisible(count > 0)

    def _list(self, only: str) -> None:
        self.workspace.set(Listing, only=only, find="")
        self.workspace.set(Display, lower="rows")
