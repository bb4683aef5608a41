"""Setting the alarm rule: the limit, where it is learnt from, the delay and the hold."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QSpinBox

from somviewer.core.maps.map import Map
from somviewer.core.maps.records import Limits
from somviewer.core.monitoring.calibration import DELAY, HOLD, QUANTILE
from somviewer.gui.base.controls import NumberBox, combo, described, fill_combo, having, label
from somviewer.gui.base.session import Session
from somviewer.gui.widgets.asking import Dialog, form
from somviewer.workspace.monitor.normal_periods import calibrated
from somviewer.workspace.monitor.watch import MonitorOptions, limits_of
from somviewer.workspace.state import DataEntry

_EXPLANATION = (
    "The limit is the score that normal operation stays below. Learn it from data that was free of faults, or type "
    "it. A longer delay ignores more short spikes, and a longer hold keeps a fault that comes and goes in one alarm."
)
_ANSWER = "Set the rule"


def ask_limit(session: Session) -> None:
    session.ask(lambda request: limits_of(request, request.require_map()), partial(_open, session))


def _open(session: Session, limits: Limits | None) -> None:
    workspace = session.workspace
    som, datasets = workspace.map, workspace.state.datasets
    if not (som and datasets):
        return
    normal = combo("Learn the limit from", letters=24)
    own = next((index for index, data in enumerate(datasets) if data.name == som.training.data_name), None)
    choices = [(None, "Nothing: use the limit below"), *((index, data.name) for index, data in enumerate(datasets))]
    fill_combo(normal, choices, None if limits else workspace.state.active_data if own is None else own)
    share = having(NumberBox(50, 100, 0.1), suffix=" %")
    share.setValue(100 * (limits.normal.quantile if limits and limits.normal else QUANTILE))
    typed = having(NumberBox(0, 1e12, decimals=4), value=limits.distance if limits else 0)
    clear = having(NumberBox(1, 100, decimals=1), suffix=" % of the limit", value=100 * (limits.clear if limits else 1))
    delay, hold = (having(QSpinBox(minimum=1, maximum=100_000), suffix=" rows") for _ in range(2))
    patience = having(QSpinBox(minimum=0, maximum=10**6), suffix=" s", specialValueText="3 × the feed's usual interval")
    described(patience, "No data after", "How long a followed file may go without a new row.")
    patience.setValue(workspace.get(MonitorOptions).patience)
    shown = {"distance": (typed, typed.value(), 1), "clear": (clear, clear.value(), 100)}

    def answer() -> None:
        workspace.set(MonitorOptions, patience=patience.value())
        rule: dict[str, Any] = {"delay": delay.value(), "hold": hold.value()}
        if normal.currentData() is not None:
            set_limit(session, datasets[normal.currentData()], quantile=share.value() / 100, **rule)
        elif now := workspace.map:
            # A box rounds its number, so one that was left alone changes nothing, unless the map has changed since.
            is_same = limits and now.codebook is som.codebook and now.limits in (limits, None)
            rule |= {
                name: box.value() / unit
                for name, (box, first, unit) in shown.items()
                if not is_same or box.value() != first
            }
            if any(getattr(now.limits, name, None) != value for name, value in rule.items()):
                ruled = now.replace(limits=limits) if is_same else now
                workspace.change_map("setting the alarm rule", ruled.with_limit(**rule))

    def enable(_: object = None) -> None:
        learns = normal.currentData() is not None
        for box in (share, typed, clear):
            fields.setRowVisible(box, (box is share) == learns)
        dialog.buttons[_ANSWER].setEnabled(learns or typed.value() > 0)

    def suggest(_: object = None) -> None:
        """A bare limit has no delay or hold, and one that is learnt gets the usual ones."""
        is_own = limits and (limits.normal or normal.currentData() is None)
        delay.setValue(limits.delay if limits and is_own else DELAY)
        hold.setValue(limits.hold if limits and is_own else HOLD)

    fields = form({
        "Learn the limit from": normal, "Normal rows below it": share, "Limit": typed, "Raise after (delay)": delay,
        "Clear below": clear, "Clear after (hold)": hold, "No data after": patience,
    })  # fmt: skip
    dialog = Dialog(session.window, "Alarm rule", [label(_EXPLANATION, wrap=True), fields], {_ANSWER: answer})
    normal.currentIndexChanged.connect(enable)
    if not (limits and limits.normal):
        normal.currentIndexChanged.connect(suggest)
    typed.valueChanged.connect(enable)
    enable()
    suggest()
    dialog.open()


def set_limit(session: Session, normal: DataEntry, **options: Any) -> None:
    workspace, request = session.workspace, session.workspace.request()

    def done(found: Map) -> None:
        # Meanwhile the map may have been renamed or given segments.
        for each in workspace.state.maps:
            if each.codebook is found.codebook:
                workspace.change_map("setting the alarm rule", each.replace(limits=found.limits), old=each)

    session.run("Setting the alarm limit", lambda _: calibrated(request, normal, **options), done)
