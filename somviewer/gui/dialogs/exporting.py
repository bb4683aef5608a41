"""The choices before a figure or a table is exported."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QSettings, QSize
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from somviewer.gui.dialogs.asking import Dialog, form
from somviewer.gui.figures import FIGURE_FORMATS, SCREEN_DPI
from somviewer.gui.views.registry import VIEWS
from somviewer.gui.widgets import combo, fill_combo, having, label


@dataclass(frozen=True)
class FigureChoice:
    view: str
    size: QSize
    suffix: str = ".png"
    dpi: int = 2 * SCREEN_DPI
    theme: str = "light"


@dataclass(frozen=True)
class TableChoice:
    of_units: bool
    selection_only: bool
    fill_missing: bool = False


def ask_figure(
    parent: QWidget,
    view: str,
    size_of: Callable[[str], QSize],
    save: Callable[[FigureChoice], None],
    copy: Callable[[FigureChoice], None],
) -> None:
    views, kind = combo("View"), combo("Format")
    fill_combo(views, [(name, name.replace("-", " ").capitalize().replace("U m", "U-m")) for name in VIEWS], view)
    colours = combo("Colours", [("light", "Light, for paper"), ("dark", "Dark")])
    width = QSpinBox(minimum=160, maximum=20_000, singleStep=50, suffix=" px")
    height = QSpinBox(minimum=120, maximum=20_000, singleStep=50, suffix=" px")
    dpi, outcome = QSpinBox(minimum=48, maximum=1200, singleStep=50, value=300), label(role="muted")

    fill_combo(kind, [(own[0], text) for text, own in FIGURE_FORMATS], QSettings().value("figure_format"))

    def suggest_size() -> None:
        width.setValue(size_of(views.currentData()).width())
        height.setValue(size_of(views.currentData()).height())

    def describe() -> None:
        dpi.setEnabled(is_png := kind.currentData() == ".png")
        across, down = width.value() / SCREEN_DPI, height.value() / SCREEN_DPI
        pixels = f"{across * dpi.value():,.0f} × {down * dpi.value():,.0f} pixels" if is_png else "vector shapes"
        outcome.setText(f"{across * 2.54:.1f} × {down * 2.54:.1f} cm, {pixels}")

    def chosen() -> FigureChoice:
        QSettings().setValue("figure_format", kind.currentData())
        sides = QSize(width.value(), height.value())
        return FigureChoice(views.currentData(), sides, kind.currentData(), dpi.value(), colours.currentData())

    for signal in (kind.currentIndexChanged, width.valueChanged, height.valueChanged, dpi.valueChanged):
        signal.connect(lambda _: describe())
    views.currentIndexChanged.connect(lambda _: suggest_size())
    suggest_size()
    fields = {
        "View": views,
        "Format": kind,
        "Width on screen": width,
        "Height on screen": height,
        "DPI": dpi,
        "Colours": colours,
    }
    answers = {"Save…": lambda: save(chosen()), "Copy": lambda: copy(chosen())}
    Dialog(parent, "Export a figure", [form(fields), outcome], answers).open()


def ask_table(
    parent: QWidget,
    has_rows: bool,
    selected: str,
    save: Callable[[TableChoice], None],
    copy: Callable[[TableChoice], None],
) -> None:
    """`selected` says what is selected, and is empty if nothing is."""
    tables = [(False, "Rows, with their BMUs and errors")] * has_rows + [(True, "Units, with their values and hits")]
    table = combo("Table", tables, letters=28)
    scope = combo("Which", [(False, "All"), *([(True, f"The selection: {selected}")] if selected else [])])
    fill = having(QCheckBox("Fill missing values from the BMU, and mark them"), enabled=has_rows)
    table.currentIndexChanged.connect(lambda _: fill.setEnabled(not table.currentData()))

    def chosen() -> TableChoice:
        return TableChoice(table.currentData(), scope.currentData(), fill.isChecked())

    answers = {"Save…": lambda: save(chosen()), "Copy": lambda: copy(chosen())}
    Dialog(parent, "Export a table", [form({"Table": table, "Which": scope}), fill], answers).open()
