"""The Data task's main view: the table's rows accounted for, and what the map will see of each column."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from somviewer.core.data.no_data import is_code_note
from somviewer.core.settings import CommonSettings
from somviewer.core.wording import counted
from somviewer.gui.base.controls import (
    STRETCH,
    button,
    column,
    combo,
    described,
    fill_combo,
    frame,
    having,
    label,
    row,
    tip,
)
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.data import column_actions
from somviewer.gui.data.column_table import ColumnTable
from somviewer.gui.data.formula_dialog import FormulaDialog
from somviewer.gui.panels.rows_to_train import RowsToTrain
from somviewer.gui.widgets.banner import Banner
from somviewer.workspace.data import column_edits
from somviewer.workspace.data.overview import TableReport, overview
from somviewer.workspace.map.descriptions import row_accounting
from somviewer.workspace.request import Request
from somviewer.workspace.table_sources import takes_options
from somviewer.workspace.view_options import Listing

# With the numbers of rows that lack some features and that lack all.
Answer = tuple[TableReport, int, int]
_ROW_SCALINGS = list(CommonSettings.declared()["row_scaling"].choices.items())
_ROW_SCALING_HELP = (
    "Compare rows by their shape and not by their size: unit length for embeddings and word counts, standardised for "
    "spectra, shares for budgets, Hellinger for species counts, and the centred log-ratio for compositions.\n"
    "Categories and columns of weight 0 take no part. The others get no automatic choices, which would change the "
    "distance."
)
_LONGEST_NOTES = 260


class ColumnsPanel(AnswerPanel[Answer]):
    name, title, about = "columns", "Columns", "What the map will see of each column, and why."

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
        self.remarked = button(
            "Only columns with remarks", self._narrow, "link", "List only the columns with a remark."
        )
        self.remarked.setCheckable(True)
        self.reread = button(
            "Import options…", partial(session.commanded.emit, "reread"), "link", "Read the file again in another way."
        )
        self.search = having(QLineEdit(placeholderText="Find a column", clearButtonEnabled=True), maximumWidth=150)
        described(self.search, "Find a column").textChanged.connect(self._narrow)
        self.add = button(
            "Add a formula…", lambda: FormulaDialog(session).open(), help_text="A column such as gdp / pop."
        )
        self.tools = frame(row(STRETCH, self.search, self.add, margin=2))
        self.row_scaling = combo("Scale whole rows", _ROW_SCALINGS, _ROW_SCALING_HELP, letters=12)
        self.row_scaling.activated.connect(
            lambda: column_edits.set_row_scaling(self.workspace, self.row_scaling.currentData())
        )
        self.problem, self.departure = Banner("failure", can_close=False), Banner("notice", can_close=False)
        self.training_rows = RowsToTrain(session)
        counts = row(self.rows, self.partly, self.unusable, self.remarked, STRETCH, self.reread)
        footer = row(self.training_rows, label("Scale whole rows"), self.row_scaling)
        footer.insertSpacing(1, 10)
        footer.setStretch(0, 1)
        layout = column(counts, self.notes, self.table, self.problem, self.departure, footer, margin=8, spacing=4)
        layout.setStretchFactor(self.table, 1)
        self.setLayout(layout)
        for link in (self.partly, self.unusable, self.remarked):
            link.hide()

    def refresh(self) -> None:
        data = self.workspace.data
        self.table.columns.show_entry(data)
        self.table.viewport().update()
        fill_combo(self.row_scaling, _ROW_SCALINGS, data.row_scaling if data else None)
        if data:
            features = counted(len(data.with_role("feature")), "feature")
            self.rows.setText(f"{counted(len(data.dataset), 'row')}, {features}")
        # The no-data codes have their remarks.
        notes = " ".join(note for note in data.dataset.notes if not is_code_note(note)) if data else ""
        shown = notes if len(notes) < _LONGEST_NOTES else f"{notes[: _LONGEST_NOTES - 20]}… (point here for more)"
        having(self.notes, text=shown, toolTip=tip(notes[:4000]), visible=bool(notes))
        self.reread.setVisible(bool(data and data.path and takes_options(data.path)))

    @classmethod
    def compute(cls, request: Request) -> Answer:
        found = overview(request)
        features = tuple(each.name for each in found.entry.with_role("feature"))
        return found, *request.memo(row_accounting, found.entry.dataset, features)

    def present(self, answer: Answer) -> None:
        found = answer[0]
        if found.entry.name != getattr(self.workspace.data, "name", None):
            return
        self.table.columns.show_overview(found)
        self.table.viewport().update()
        for link, count in zip((self.partly, self.unusable), answer[1:], strict=True):
            having(link, text=f"{count:,} {link.accessibleName()}", visible=count > 0)
        remarked = sum(bool(report.remarks) for report in found.columns)
        having(
            self.remarked,
            text=f"{counted(remarked, 'column')} with remarks",
            visible=remarked or self.remarked.isChecked(),
        )
        self.problem.say(found.problem)
        train = "Train", partial(self.session.commanded.emit, "train")
        revert = "Revert", partial(column_actions.revert, self.session)
        self.departure.say("" if found.problem else found.departure, train, revert if found.can_revert else None)

    def explain(self, problem: str) -> None:
        self.problem.say(problem if self.workspace.data else "")
        self.departure.say("")

    def _narrow(self) -> None:
        self.table.columns.narrow(self.search.text(), self.remarked.isChecked())
