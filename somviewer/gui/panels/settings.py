"""The active map in a line, and under Advanced the settings for the next one."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QSpinBox, QToolButton, QWidget

from somviewer.core.errors import InputError
from somviewer.core.training.algorithms import ALGORITHMS
from somviewer.gui.part import Part
from somviewer.gui.session import Session
from somviewer.gui.theme import icon
from somviewer.gui.widgets import Choices, button, column, combo, described, fill_combo, frame, having, label, with_role

_ALGORITHMS = {"batch": "Batch SOM", "sequential": "Sequential SOM", "cells": "Growing cells", "mscl": "MSCL"}
_LATTICES = ("hex", "Hexagonal"), ("rect", "Square, 4 neighbours"), ("rect8", "Square, 8 neighbours")
_KERNELS = ("gaussian", "Gaussian"), ("cutgauss", "Cut Gaussian"), ("bubble", "Bubble"), ("ep", "Epanechnikov")
_SCALINGS = (
    *(("zscore", "z-score"), ("range", "Range 0 to 1"), ("log", "Logarithm"), ("logistic", "Logistic")),
    *(("rank", "Rank"), ("histogram", "Histogram"), (None, "None")),
)
_MAGNITUDES = ("error", "Error"), ("constant", "Constant")
_DECAYS = ("inverse", "Inverse"), ("linear", "Linear"), ("power", "Power")


def _plain(*values: str) -> Choices:
    return [(value, value.capitalize()) for value in values]


def _count(highest: int, automatic: bool = True) -> QSpinBox:
    return having(QSpinBox(maximum=highest), specialValueText="Auto" if automatic else "")


def _radius() -> QDoubleSpinBox:
    return having(QDoubleSpinBox(maximum=10_000, singleStep=0.5), specialValueText="Auto")


def _fields() -> list[tuple[str, str, str, QWidget | Choices, str]]:
    """Each field's name, the option that an algorithm must take to show it, its title, its control and its help."""
    rate = QDoubleSpinBox(minimum=0.01, maximum=1, singleStep=0.05, value=0.5)
    return [
        ("algorithm", "seed", "Algorithm", list(_ALGORITHMS.items()), "\n".join(a.title for a in ALGORITHMS.values())),
        ("rows", "grid", "Rows", _count(2000), "Auto picks about 5 √rows units, in the data's own proportions."),
        ("cols", "grid", "Columns", _count(2000), "The number of units across."),
        ("lattice", "grid", "Lattice", _LATTICES, "The shape of the cells, which decides what counts as a neighbour."),
        ("shape", "grid", "Shape", _plain("sheet", "cylinder", "torus"), "A cylinder joins two edges, a torus all."),
        ("units", "units", "Units", _count(100_000), "Auto is 100 growing cells, or 16 units for MSCL."),
        ("measure", "measure", "Grow by", _plain("error", "hits"), "New units go where this is largest."),
        (
            "dimension",
            "dimension",
            "Cells",
            [(2, "Triangles"), (1, "Segments"), (3, "Tetrahedra")],
            "The mesh's cells.",
        ),
        ("magnitude", "magnitude", "Magnitude", _MAGNITUDES, "Units gather where this is high. It can be a column."),
        ("scaling", "scaling", "Scaling", _SCALINGS, "Puts the features on one scale, so that none decides alone."),
        ("init", "init", "Start", [("pca", "PCA"), *_plain("random", "samples")], "The codebook to begin with."),
        ("kernel", "kernel", "Kernel", _KERNELS, "How strongly the BMU's neighbours follow it."),
        ("epochs", "epochs", "Epochs", _count(100_000), "How many times to go through the data."),
        ("first_radius", "radius", "First radius", _radius(), "The neighbourhood's width at the start, in units."),
        ("last_radius", "radius", "Last radius", _radius(), "Auto is 1. Less fits closer; more gives a smoother map."),
        ("radius_decay", "radius", "Radius falls", _plain("geometric", "linear"), "From the first radius to the last."),
        ("learning_rate", "learning_rate", "Rate", rate, "How far the BMU moves towards a row at the start."),
        ("learning_rate_decay", "learning_rate", "Rate falls", _DECAYS, "How the learning rate falls."),
        (
            "shuffle",
            "shuffle",
            "Shuffle",
            having(QCheckBox(), checked=True),
            "Take the rows in a new order in each epoch.",
        ),
        ("row_weights", "weights", "Row weights", [("", "None")], "A column that says how much each row counts."),
        ("seed", "seed", "Seed", _count(2**31 - 1, automatic=False), "The same seed gives the same map."),
    ]


class SettingsPanel(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.summary = label(role="muted", wrap=True)
        self.advanced = described(
            having(QToolButton(), text="Advanced", checkable=True), "Advanced", "Settings for training."
        )
        self.advanced.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._form = QFormLayout(verticalSpacing=3, horizontalSpacing=6)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.fields: dict[str, Any] = {}
        self._needs: dict[str, str] = {}
        for name, needs, title, control, help_text in _fields():
            widget = control if isinstance(control, QWidget) else combo(title, control, letters=4)
            self.fields[name], self._needs[name] = described(widget, title, help_text), needs
            having(widget, focusPolicy=Qt.FocusPolicy.StrongFocus, minimumWidth=60).installEventFilter(self)
            self._form.addRow(title, widget)
        self._defaults = self._read()
        self._form.addRow(button("Back to the defaults", lambda: self.set_values(self._defaults), "link"))
        self.page = frame(self._form)
        self.page.hide()
        self.advanced.toggled.connect(self._unfold)
        self.fields["algorithm"].currentIndexChanged.connect(self._show_fields)
        self._show_fields()
        self.setLayout(column(self.summary, with_role(self.advanced, "flat"), self.page, spacing=3))

    def values(self) -> dict[str, Any]:
        """The settings as `workspace.training` takes them, without those left on Auto."""
        form = self._read()
        form["lattice"], form["diagonals"] = form["lattice"].removesuffix("8"), form["lattice"] == "rect8"
        if 0 < form["first_radius"] < form["last_radius"]:
            raise InputError("The first radius is smaller than the last. The neighbourhood should shrink in training.")
        return {name: value for name, value in form.items() if value or name not in ("epochs", "units")}

    def set_values(self, values: dict[str, Any]) -> None:
        for name, value in values.items():
            widget = self.fields[name]
            if isinstance(widget, QComboBox):
                widget.setCurrentIndex([widget.itemData(index) for index in range(widget.count())].index(value))
            else:
                (widget.setChecked if isinstance(widget, QCheckBox) else widget.setValue)(value)

    def refresh(self) -> None:
        som, data = self.workspace.map, self.workspace.data
        self.summary.setText(f"{som.graph}, scaling: {som.scaling}" if som else "Train picks the size and schedule.")
        numbers = [(c.name, c.name) for c in data.columns if c.kind == "number"][:2000] if data else []
        for name, fixed in (("magnitude", _MAGNITUDES), ("row_weights", [("", "None")])):
            fill_combo(self.fields[name], [*fixed, *numbers], self.fields[name].currentData())
        self._unfold(self.advanced.isChecked())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the panel must not change the settings that pass under the pointer."""
        is_passing = event.type() == QEvent.Type.Wheel and not watched.property("focus")
        if is_passing:
            event.ignore()
        return is_passing

    def _read(self) -> dict[str, Any]:
        return {
            name: w.currentData()
            if isinstance(w, QComboBox)
            else w.isChecked()
            if isinstance(w, QCheckBox)
            else w.value()
            for name, w in self.fields.items()
        }

    def _unfold(self, is_open: bool) -> None:
        self.page.setVisible(is_open)
        self.advanced.setIcon(icon("down" if is_open else "right", self.session.theme.muted))

    def _show_fields(self) -> None:
        takes = [
            *ALGORITHMS[self.fields["algorithm"].currentData()].settings.declared(),
            *["grid"] * ALGORITHMS[self.fields["algorithm"].currentData()].has_lattice,
        ]
        for name, widget in self.fields.items():
            self._form.setRowVisible(widget, self._needs[name] in takes)
