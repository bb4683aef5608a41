"""Setting the alarm limit from a data set that the user names as normal operation."""

from somviewer.core.maps.map import Map
from somviewer.core.monitoring.calibration import QUANTILE, calibrate
from somviewer.gui.base.controls import NumberBox, combo, fill_combo, having, label
from somviewer.gui.base.session import Session
from somviewer.gui.widgets.asking import Dialog, form
from somviewer.workspace.request import matched
from somviewer.workspace.state import DataEntry

_EXPLANATION = (
    "The limit is the error that normal operation stays below. Choose a period that was free of faults. The map's own "
    "training data will do: it is then measured in blocks that are left out of training."
)


def ask_limit(session: Session) -> None:
    som, datasets = session.workspace.map, session.workspace.state.datasets
    if not (som and datasets):
        return
    normal = combo("Normal operation", letters=24)
    own = next((index for index, data in enumerate(datasets) if data.name == som.training.data_name), None)
    choices = [(None, "Choose…"), *((index, data.name) for index, data in enumerate(datasets))]
    # Data that is being watched against a limit is no safe guess for what is normal.
    fill_combo(normal, choices, own if own is not None or som.limit else session.workspace.state.active_data)
    share = having(NumberBox(50, 100, 0.1), suffix=" %")
    share.setValue(100 * QUANTILE)
    typed = having(NumberBox(0, 1e12, decimals=4), specialValueText="From the data above")

    def answer() -> None:
        if typed.value() and (shown := session.workspace.map):
            session.workspace.change_map("setting the limit", shown.with_limit(typed.value()))
        elif not typed.value():
            set_limit(session, datasets[normal.currentData()], share.value() / 100)

    def enable(_: object = None) -> None:
        dialog.buttons["Set the limit"].setEnabled(normal.currentData() is not None or typed.value() > 0)

    fields = form({"Normal operation": normal, "Rows below the limit": share, "Or type a limit": typed})
    dialog = Dialog(session.window, "Alarm limit", [label(_EXPLANATION, wrap=True), fields], {"Set the limit": answer})
    normal.currentIndexChanged.connect(enable)
    typed.valueChanged.connect(enable)
    enable()
    dialog.open()


def set_limit(session: Session, normal: DataEntry, quantile: float = QUANTILE) -> None:
    workspace = session.workspace
    if not (som := workspace.map):
        return

    def done(found: Map) -> None:
        # Meanwhile the map may have been renamed or given segments.
        for each in workspace.state.maps:
            if each.codebook is som.codebook:
                workspace.change_map("setting the limit", each.replace(limits=found.limits), old=each)

    session.run("Setting the alarm limit", lambda _: calibrate(som, matched(som, normal), quantile), done)
