"""The target's honest score beside the baseline, the selected row's prediction, and the next steps."""

from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtWidgets import QGridLayout, QLabel

from somviewer.core.prediction.scoring import Scores
from somviewer.core.wording import counted, listed, number, percent
from somviewer.gui.base.controls import (
    STRETCH,
    button,
    clear_layout,
    column,
    combo,
    described,
    fill_combo,
    frame,
    having,
    label,
    literal,
    row,
    scrolling,
    tip,
    with_role,
)
from somviewer.gui.base.definitions import DEFINITIONS
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.predict.learning_runs import VALIDATING, start_learning, start_validation
from somviewer.gui.rendering.marks import RIGHT
from somviewer.gui.widgets.bars import Bar, Bars
from somviewer.workspace.predict.assessment import Assessment, Predicting, assessment, shown_target
from somviewer.workspace.predict.prediction_columns import left_out_values, rounded
from somviewer.workspace.predict.target_edits import drop_target, other_kind
from somviewer.workspace.request import Request
from somviewer.workspace.view_options import Pages

_ACCURACY = {"Accuracy": "The share of rows whose class is predicted right. Higher is better."}
_INTRODUCTION = (
    "A map can predict a class with its probability, or a number with its spread. Its score comes from rows that it "
    "has not seen, and stands beside that of the simplest guess."
)


@dataclass(frozen=True, eq=False)
class ScoreSheet:
    """`figures` are a measure's name, the map's value and the baseline's. `row` is the selected row in words."""

    found: Assessment
    figures: list[tuple[str, str, str]]
    verdict: tuple[str, str]
    unsure: int
    row: tuple[str, str, str] = ("", "", "")
    bars: list[Bar] = field(default_factory=list)


class ScoresPanel(AnswerPanel[ScoreSheet | str]):
    """Without a target, its answer is an introduction."""

    name, title, about = "scores", "Scores", "How well the map predicts rows that it has not seen."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.targets = combo("Target", help_text="The column whose predictions are shown.", letters=9)
        self.targets.activated.connect(lambda: self.workspace.set(Predicting, target=self.targets.currentData()))
        self.tools = self.targets
        self.score, self.measure = label(role="hero"), label(role="muted")
        self.verdict, self.method = label(wrap=True), label(role="muted", wrap=True)
        self.figures = having(QGridLayout(), horizontalSpacing=10, verticalSpacing=3)
        self.figures.setColumnStretch(0, 1)
        self.validate = button("Cross-validate", self._validate, "primary")
        self.unsure = button("Unsure rows", self._select_unsure, "link", f"{DEFINITIONS['Unsure']} Click to select.")
        self.row_title, self.row_answer = label(role="heading"), label(role="title", wrap=True)
        self.row_note, self.bars = label(role="muted", wrap=True), Bars("Probabilities", session.theme)
        self.row_title.setContentsMargins(0, 8, 0, 0)
        self.kind = button("Other kind", self._switch_kind, "link", "Whole numbers can be amounts, or class codes.")
        self.drop = button("Stop predicting it", self._drop, "link", "The column becomes a label.")
        self.inputs = button("Inputs", lambda: self.workspace.set(Pages, task="data"), "link")
        self.open = button("New rows…", lambda: session.commanded.emit("open"), "", "Open a table to predict its rows.")
        self.export = button(
            "Export…", lambda: session.commanded.emit("export_table"), "", "The rows with their predictions."
        )
        self._steps = frame(row(self.open, self.export, margin=8))
        scores = row(self.score, self.measure, STRETCH), self.verdict, self.figures, self.method, self.validate
        selected = self.unsure, self.row_title, self.row_answer, self.row_note, self.bars
        page = frame(column(*scores, *selected, STRETCH, self.inputs, self.kind, self.drop, margin=10, spacing=6))
        self.setLayout(column(scrolling(page, "Scores"), self._steps, spacing=0))

    @property
    def found(self) -> Assessment | None:
        """What is on show, if it is about the active map and data."""
        return self.answer.found if self.is_current and isinstance(self.answer, ScoreSheet) else None

    def refresh(self) -> None:
        som = self.workspace.map
        target = shown_target(som, self.workspace.get(Predicting).target)
        fill_combo(self.targets, [(name, name) for name in (som.targets if som else ())], target and target.name)
        self.targets.setEnabled(bool(target))
        self.targets.setPlaceholderText("No target")

    @classmethod
    def compute(cls, request: Request) -> ScoreSheet | str:
        if not (request.state.map and request.state.map.targets):
            return _INTRODUCTION
        found, row = assessment(request), request.settled.selection.row
        scores, prediction = found.scores, found.prediction
        sheet = ScoreSheet(
            found,
            _figures(scores) if scores else [],
            _verdict(scores) if scores else ("", ""),
            int(np.count_nonzero(prediction.unsure)) if prediction else 0,
        )
        return sheet if row is None or not prediction else _with_row(request, sheet, row)

    def present(self, answer: ScoreSheet | str) -> None:
        if isinstance(answer, str):
            self.explain(answer)
            return
        found, scores = answer.found, answer.found.scores
        is_running = bool(self.session.jobs.titled(VALIDATING))
        if scores:
            method = f"On {counted(len(scores.rows), 'row')} of '{found.scored_table}', {scores.method}."
        elif found.unvalidated:
            method = "Cross-validating…" if is_running else "The map has seen these rows, so they cannot score it."
        else:
            method = f"For a score, open a table in which '{found.target.name}' is known."
        score = (percent(scores.score) if scores.classes else _r2(scores.score)) if scores else ""
        measure = ("right" if scores.classes else "R²") if scores else ""
        self._show(score, measure, answer.verdict[0], method, *answer.row, figures=answer.figures)
        with_role(self.verdict, answer.verdict[1])
        self.bars.show_bars(answer.bars, self.session.theme)
        self.validate.setVisible(bool(found.unvalidated) and not is_running)
        having(self.unsure, visible=bool(answer.unsure), text=counted(answer.unsure, "unsure row"))
        having(self.kind, visible=bool(kind := other_kind(found.target)), text=literal(f"Predict it as {kind} instead"))
        assert self.shown and self.shown.state.map
        inputs = self.shown.state.map.recipe.columns
        self.inputs.setText(f"Predicted from {counted(len(inputs), 'column')}")
        self.inputs.setToolTip(
            tip(f"{listed(inputs, 20)}. To use others, make them features under Data and train again.")
        )
        for widget in (self.inputs, self.drop, self._steps):
            widget.show()

    def explain(self, problem: str) -> None:
        self._show("", "", "", problem, "", "", "", figures=[])
        self.bars.show_bars([], self.session.theme)
        for widget in (self.validate, self.unsure, self.inputs, self.kind, self.drop, self._steps):
            widget.hide()

    def _show(self, *texts: str, figures: list[tuple[str, str, str]]) -> None:
        labels = self.score, self.measure, self.verdict, self.method, self.row_title, self.row_answer, self.row_note
        for widget, text in zip(labels, texts, strict=True):
            having(widget, text=text, visible=bool(text))
        clear_layout(self.figures)
        for line, (name, *values) in enumerate([("", "Map", "Baseline"), *figures] if figures else []):
            self.figures.addWidget(_defined(name), line, 0)
            for place, value in enumerate(values, 1):
                self.figures.addWidget(label(value) if line else _defined(value), line, place, RIGHT)

    def _validate(self) -> None:
        if self.found and self.shown:
            start_validation(self.session, self.shown, self.found)

    def _select_unsure(self) -> None:
        if self.found and (prediction := self.found.prediction):
            self.select_rows(np.flatnonzero(prediction.unsure), narrow=True)

    def _switch_kind(self) -> None:
        if self.found:
            start_learning(self.session, self.found.target.name, other_kind(self.found.target))

    def _drop(self) -> None:
        if self.found:
            drop_target(self.workspace, self.found.target.name)


def _defined(name: str) -> QLabel:
    return described(label(name, "muted"), name, (DEFINITIONS | _ACCURACY).get(name, ""))


def _r2(value: float) -> str:
    return f"{value:z.2f}" if -100 < value < 0.985 else f"{value:.3f}" if value > 0 else number(value, 2)


def _figures(scores: Scores) -> list[tuple[str, str, str]]:
    if scores.classes:
        return [
            ("Accuracy", percent(scores.score), percent(scores.baseline)),
            ("Balanced", percent(scores.balanced_accuracy), percent(scores.baseline_balanced_accuracy)),
        ]
    return [
        ("R²", _r2(scores.score), _r2(scores.baseline)),
        ("RMSE", number(scores.rmse, 3), number(scores.baseline_rmse, 3)),
        ("MAE", number(scores.mae, 3), number(scores.baseline_mae, 3)),
        ("In 2 spreads", percent(scores.coverage, 0), ""),
    ]


def _verdict(scores: Scores) -> tuple[str, str]:
    """A sentence, and its style."""
    if scores.beats_baseline:
        return f"Better than always guessing {scores.guess}.", "good"
    return f"Not clearly better than always guessing {scores.guess}.", "broken"


def _with_row(request: Request, sheet: ScoreSheet, row: int) -> ScoreSheet:
    found = sheet.found
    target, prediction = found.target, found.prediction
    assert prediction and found.evaluation

    def text(values: np.ndarray) -> str:
        return target.column("", rounded(target, values[row : row + 1])).text(0)

    title, notes, bars = f"Row {row + 1:,}", [], []
    if np.isnan(prediction.values[row]):
        return replace(sheet, row=(title, "No prediction", "It has no value in any feature that counts."))
    if found.truth is not None and not np.isnan(found.truth[row]):
        notes.append(f"Actual: {text(found.truth)}.")
    left_out = request.memo(left_out_values, found.evaluation, prediction)
    if left_out is not None and not np.isnan(left_out[row]):
        notes.append(f"Held out: {text(left_out)}.")
    if new := target.new_categories(found.evaluation.data.values[row : row + 1])[0].nonzero()[0].tolist():
        columns = [found.evaluation.map.recipe.features[target.categories[each][0]].source[0] for each in new]
        notes.append(f"Unsure: no row that the map learned from has its category in {listed(columns)}.")
    elif prediction.unsure[row]:
        notes.append("Unsure: it lies far from the rows that the map learned from.")
    if target.classes:
        shares = prediction.probabilities[row]
        likeliest = [n for n in np.argsort(-shares, kind="stable")[:4].tolist() if shares[n] >= 0.005]
        bars = [Bar(target.classes[n], f"{min(shares[n], 0.99):.0%}", shares[n], "") for n in likeliest]
    answer = text(prediction.values) + (f" ± {text(prediction.sureness)}" * (not target.classes))
    return replace(sheet, row=(title, answer, " ".join(notes)), bars=bars)
