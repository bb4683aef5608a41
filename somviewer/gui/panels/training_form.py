"""The form for the next map. Its controls come from the settings that each algorithm declares."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QSpinBox, QWidget

from somviewer.core.settings import ALGORITHMS, GridSettings, Setting
from somviewer.gui.base.controls import (
    STRETCH,
    NumberBox,
    button,
    column,
    combo,
    described,
    fill_combo,
    frame,
    having,
    label,
    scrolling,
)
from somviewer.gui.base.panel import Panel
from somviewer.gui.base.session import Session
from somviewer.gui.panels.rows_to_train import RowsToTrain
from somviewer.workspace.view_options import TrainingForm

# The settings that are a pair of numbers, with the title of each.
_PAIRS = {"size": ("Map rows", "Map columns"), "radius": ("First radius", "Last radius")}
_IN_THE_DATA_TASK = ("mask", "transforms", "row_scaling", "rows")


class TrainingPanel(Panel):
    """`fields` has the controls of the chosen algorithm by their titles."""

    name, title, about = "settings", "Settings", "The settings for the next map. Train picks whatever is left on Auto."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.fields: dict[str, Any] = {}
        self._settings: dict[str, Setting] = {}
        self._algorithm, self.summary = "", label(role="muted", wrap=True)
        self.algorithm = combo("Algorithm", [(name, each.title) for name, each in ALGORITHMS.items()], letters=4)
        self.algorithm.currentIndexChanged.connect(
            lambda: self.workspace.set(TrainingForm, algorithm=self.algorithm.currentData())
        )
        self._form = QFormLayout(verticalSpacing=3, horizontalSpacing=6)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow("Algorithm", self.algorithm)
        reset = button("Back to the defaults", lambda: self.workspace.set(TrainingForm, **vars(TrainingForm())), "link")
        train = button(
            "Train", partial(session.commanded.emit, "train"), help_text="Train a new map with these settings."
        )
        self.rows = RowsToTrain(session, is_narrow=True)
        page = frame(column(self.summary, self.rows, self._form, reset, train, STRETCH, margin=8))
        self.setLayout(column(scrolling(page, "Settings")))

    def refresh(self) -> None:
        form, som, data = self.workspace.get(TrainingForm), self.workspace.map, self.workspace.data
        self.summary.setText(
            f"{som.name}: {som.graph}, scaling: {som.scaling}" if som else "Train picks what is on Auto."
        )
        with QSignalBlocker(self.algorithm):
            self.algorithm.setCurrentIndex(list(ALGORITHMS).index(form.algorithm))
        if form.algorithm != self._algorithm:
            self._make_fields(form.algorithm)
        numbers = [(c.name, c.name) for c in data.columns[:2000] if c.kind == "number"] if data else []
        for title, widget in self.fields.items():
            each = self._settings[title]
            value = form.values.get(each.name, each.default)
            with QSignalBlocker(widget):
                if isinstance(widget, QComboBox):
                    # The Toolbox's log is no true logarithm, and is there for maps of that tool.
                    offered = [pair for pair in each.choices.items() if pair[0] != "log" or value == "log"]
                    choices = (offered or [(None, "None")]) + numbers * (each.kind == "column")
                    # A column that was chosen in another table still holds, and so has to show.
                    absent = [(value, f"{value} (absent)")] * (each.kind == "column" and value not in dict(choices))
                    fill_combo(widget, choices + absent, value)
                elif isinstance(widget, QCheckBox):
                    widget.setChecked(value)
                else:
                    widget.setValue(
                        value[_PAIRS[each.kind].index(title)] if value and each.kind in _PAIRS else value or 0
                    )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the panel must not change the settings that pass under the pointer."""
        is_passing = event.type() == QEvent.Type.Wheel and not watched.property("focus")
        if is_passing:
            event.ignore()
        return is_passing

    def _make_fields(self, algorithm: str) -> None:
        kind, self._algorithm, self.fields = ALGORITHMS[algorithm], algorithm, {}
        while self._form.rowCount() > 1:
            self._form.removeRow(1)
        declared = (GridSettings.declared() if kind.has_lattice else {}) | kind.settings.declared()
        if algorithm != "batch":
            declared.pop("effort", None)
        for each in declared.values():
            for title in _PAIRS.get(each.kind, [each.title]):
                if widget := _control(each, partial(self._change, each)):
                    self.fields[title], self._settings[title] = described(widget, title, each.about), each
                    having(widget, focusPolicy=Qt.FocusPolicy.StrongFocus, minimumWidth=60).installEventFilter(self)
                    self._form.addRow(title.replace("Learning rate d", "Rate d"), widget)

    def _change(self, each: Setting, *_: object) -> None:
        values = [_value(self.fields[title]) for title in _PAIRS.get(each.kind, [each.title])]
        value = values if each.kind in _PAIRS else values[0]
        kept = {name: own for name, own in self.workspace.get(TrainingForm).values.items() if name != each.name}
        is_default = value == each.default or (each.default is None and not any(values))
        self.workspace.set(TrainingForm, values=kept if is_default else kept | {each.name: value})


def _control(each: Setting, changed: Callable[..., None]) -> QWidget | None:
    """None for a setting that is made elsewhere."""
    widget: Any
    if each.name in _IN_THE_DATA_TASK:
        return None
    if each.kind == "switch":
        (widget := QCheckBox()).toggled.connect(changed)
    elif each.choices or each.kind == "column":
        (widget := combo(each.title, letters=4)).currentIndexChanged.connect(changed)
    else:
        if each.kind in ("count", "size"):
            widget = QSpinBox(minimum=0 if each.default is None else each.least, maximum=each.most or 2**31 - 1)
        else:
            widget = NumberBox(0.01, 1, 0.05) if each.kind == "rate" else NumberBox(0, 10_000, 0.5)
        having(widget, specialValueText="Auto" if each.default is None else "").valueChanged.connect(changed)
    return widget


def _value(widget: Any) -> Any:
    if isinstance(widget, QComboBox):
        return widget.currentData()
    return widget.isChecked() if isinstance(widget, QCheckBox) else widget.value()
