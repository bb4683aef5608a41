"""The Data task's page: the table's rows accounted for, and its columns."""

from functools import partial

from somviewer.core.errors import InputError
from somviewer.core.wording import counted
from somviewer.gui.base.controls import STRETCH, button, column, label, row, tip
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.data.column_table import ColumnTable
from somviewer.gui.panels.rows_panel import RowsPanel
from somviewer.gui.panels.training_form import TrainingPanel
from somviewer.gui.views.task import Task, TaskPage
from somviewer.gui.widgets.tabs import Tab, Tabs
from somviewer.workspace.map.descriptions import row_accounting
from somviewer.workspace.request import Request
from somviewer.workspace.view_options import Listing

# The number of features, and of the rows that lack some of them and that lack all.
Counts = tuple[int, int, int]


class ColumnsPanel(AnswerPanel[Counts]):
    name, title, about = "columns", "Columns", "Each column's role and weight."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.rows, self.notes, self.table = label(role="strong"), label(role="muted", wrap=True), ColumnTable(session)
        listing = partial(self.workspace.set, Listing, find="")
        self.partly = button(
            "partly missing", partial(listing, only="missing"), "link", "List these rows. They are used."
        )
        self.unusable = button(
            "unusable", partial(listing, only="unusable"), "link", "List the rows with no feature value."
        )
        self.setLayout(column(row(self.rows, self.partly, self.unusable, STRETCH), self.notes, self.table, margin=8))

    def refresh(self) -> None:
        data = self.workspace.data
        self.table.columns.show_entry(data)
        self.table.viewport().update()
        notes = " ".join(data.dataset.notes) if data else ""
        self.notes.setText(notes if len(notes) < 400 else f"{notes[:380]}… (point here for more)")
        self.notes.setToolTip(tip(notes[:4000]))
        self.notes.setVisible(bool(notes))

    @classmethod
    def compute(cls, request: Request) -> Counts:
        if not (data := request.data):
            raise InputError("No data is open.")
        features = tuple(column.name for column in data.with_role("feature"))
        return len(features), *request.memo(row_accounting, data.dataset, features)

    def present(self, answer: Counts) -> None:
        rows = len(self.shown.data.dataset) if self.shown and self.shown.data else 0
        self.rows.setText(f"{counted(rows, 'row')}, {counted(answer[0], 'feature')}")
        for link, count in zip((self.partly, self.unusable), answer[1:], strict=True):
            link.setText(f"{count:,} {link.accessibleName()}")
            link.setVisible(count > 0)


def _page(session: Session) -> TaskPage:
    main, side, lower = (Tabs(session, [Tab.of(panel)]) for panel in (ColumnsPanel, TrainingPanel, RowsPanel))
    return TaskPage(main, side, lower, (244, 200))


DATA_TASK = Task("data", "Data", "What will the map see?", _page, lambda workspace: workspace.data)
