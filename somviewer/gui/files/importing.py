"""The import dialog: how a table is read, with a live preview of the result."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QSpinBox, QTableWidget, QTableWidgetItem, QWidget

from somviewer.core.data.columns import cell_text
from somviewer.core.data.no_data import parse_codes
from somviewer.core.errors import InputError
from somviewer.formats.registry import FORMATS, format_of
from somviewer.formats.tables.encoding import ENCODINGS
from somviewer.gui.base.controls import Choices, combo, described, fill_combo, fit_to_screen, having, label, tip
from somviewer.gui.base.session import Session
from somviewer.gui.widgets.asking import Dialog, DialogWork
from somviewer.gui.widgets.banner import Banner

if TYPE_CHECKING:
    from somviewer.formats.tables.preview import Preview

_ENCODINGS = {**ENCODINGS, "mac_roman": "Mac Roman", "big5": "Chinese (Big5)", "utf-16-le": "UTF-16 with no mark"}
_OPTIONS: dict[str, tuple[str, Choices]] = {
    "sheet": ("Sheet", []),
    "separator": ("Separator", [(",", "Comma"), (";", "Semicolon"), ("\t", "Tab"), (" ", "Blanks"), ("|", "Bar")]),
    "decimal": ("Decimal mark", [(".", "Point (1.5)"), (",", "Comma (1,5)")]),
    "day_first": ("Dates", [(True, "Day first"), (False, "Month first")]),
    "encoding": ("Encoding", list(_ENCODINGS.items())),
    "footer": ("Totals and remarks", [(False, "Keep as rows")]),
}
_ROWS, _COLUMNS, _FIELDS_ACROSS = 30, 40, 4


class ImportDialog(Dialog):
    """`source` is a file or pasted text. `done` gets the options that the user has set."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        source: Path | str,
        options: dict[str, Any],
        done: Callable[[dict[str, Any]], None],
        problem: str = "",
    ) -> None:
        takes = (format_of(source) if isinstance(source, Path) else FORMATS[".csv"]).options
        fields = QGridLayout()
        boxes: dict[str, QComboBox] = {}
        for option, (title, choices) in _OPTIONS.items():
            if option in takes and (option != "encoding" or isinstance(source, Path)):
                boxes[option] = combo(title, letters=11)
                fill_combo(boxes[option], [(None, "Automatic"), *choices], options.get(option))
        header = QSpinBox(minimum=-1, maximum=10_000, value=options.get("header_row", -1))
        described(having(header, specialValueText="Automatic"), "Header row (0: none)")
        missing = options.get("missing")
        self._codes_by_column = missing if isinstance(missing, Mapping) else None
        codes = QLineEdit(_codes_text(None if self._codes_by_column else missing))
        codes.setPlaceholderText("As set per column" if self._codes_by_column else "Automatic")
        described(
            codes, "No-data codes", "Numbers that stand for no value, such as -999. Type none to keep every number."
        )
        for index, widget in enumerate([*boxes.values(), header, codes]):
            line, place = divmod(index, _FIELDS_ACROSS)
            fields.addWidget(label(widget.accessibleName(), "muted"), 2 * line, place)
            fields.addWidget(widget, 2 * line + 1, place)
            fields.setColumnStretch(place, 1)
        banner, raw, read, notes = (
            Banner("caution", can_close=False),
            _table("The file"),
            _table("As read"),
            label(role="muted", wrap=True),
        )
        content = (
            banner,
            fields,
            label("In the file", "heading"),
            raw,
            label("As it will be read", "heading"),
            read,
            notes,
        )
        name = source.name if isinstance(source, Path) else "pasted cells"
        super().__init__(parent, f"Import {name}", content, {"Import": lambda: done(self.options())})
        self.boxes, self.header, self.banner, self.raw, self.read, self.notes = boxes, header, banner, raw, read, notes
        self.codes, self._source, self._problem = codes, source, problem
        self._work = DialogWork(self, session)
        for box in boxes.values():
            box.currentIndexChanged.connect(self._change)
        header.valueChanged.connect(self._change)
        codes.textChanged.connect(self._change)
        fit_to_screen(self, 820, 600)
        self._update()

    def options(self) -> dict[str, Any]:
        chosen = {option: box.currentData() for option, box in self.boxes.items()}
        chosen["header_row"] = self.header.value() if self.header.value() >= 0 else None
        chosen["missing"] = self._codes_by_column
        if text := self.codes.text().strip():
            chosen["missing"] = () if text.lower() == "none" else parse_codes(text)
        return {option: value for option, value in chosen.items() if value is not None}

    def _change(self) -> None:
        self._problem = ""
        self._update()

    def _update(self) -> None:
        self._work.abandon()
        try:
            source, options = self._source, self.options()
        except InputError as error:
            self.banner.say(str(error))
            self.buttons["Import"].setEnabled(False)
            return

        def look() -> "Preview":
            from somviewer.formats.tables.preview import preview

            return preview(source, **options)

        self._work.start(look, self._show)

    def _show(self, found: "Preview") -> None:
        for option, box in self.boxes.items():
            choices = [(name, name) for name in found.sheets] if option == "sheet" else _OPTIONS[option][1]
            detected = dict(choices).get(getattr(found, option, None)) if box.currentData() is None else None
            automatic = "Choose…" if option in found.choices else f"Auto: {detected}" if detected else "Automatic"
            fill_combo(box, [(None, automatic), *choices], box.currentData())
        if self.header.value() < 0:
            self.header.setSpecialValueText(f"Auto: {found.header_row or 'none'}")
        self.banner.say(found.problem or self._problem)
        self.buttons["Import"].setEnabled((data := found.data) is not None)
        _fill(self.raw, [], [line[:_COLUMNS] for line in found.rows[:_ROWS]])
        self.raw.setVerticalHeaderLabels([str(line) for line in found.lines[:_ROWS]])
        columns = data.columns[:_COLUMNS] if data else ()
        cells = [[column.text(row) for column in columns] for row in range(min(len(data), _ROWS) if data else 0)]
        _fill(self.read, [f"{column.name}\n{column.kind}, {column.role}" for column in columns], cells)
        notes = " ".join(data.notes) if data else ""
        having(self.notes, text=notes if len(notes) < 320 else f"{notes[:300]}…", toolTip=tip(notes[:4000]))
        self.notes.setVisible(bool(notes))
        found_codes = sorted({code for column in (data.columns if data else ()) for code in column.missing_codes})
        self.codes.setPlaceholderText(f"Auto: {_codes_text(found_codes)}")


def _codes_text(codes: Iterable[float] | None) -> str:
    return "" if codes is None else ", ".join(map(cell_text, codes)) or "none"


def _table(name: str) -> QTableWidget:
    table = having(
        QTableWidget(), editTriggers=QTableWidget.EditTrigger.NoEditTriggers, tabKeyNavigation=False, wordWrap=False
    )
    having(table.verticalHeader(), minimumSectionSize=1, defaultSectionSize=table.fontMetrics().height() + 6)
    table.horizontalHeader().setMaximumSectionSize(260)
    return described(table, name)


def _fill(table: QTableWidget, titles: list[str], lines: list[list[str]]) -> None:
    table.clear()
    table.setRowCount(len(lines))
    table.setColumnCount(max(map(len, [titles, *lines])))
    table.setHorizontalHeaderLabels(titles)
    table.horizontalHeader().setVisible(bool(titles))
    for row, line in enumerate(lines):
        for column, text in enumerate(line):
            table.setItem(row, column, QTableWidgetItem(text[:200]))
    table.resizeColumnsToContents()
