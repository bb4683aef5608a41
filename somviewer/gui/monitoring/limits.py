"""Setting the alarm limit from a data set that the user names as normal operation."""

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from somviewer.core.maps.map import Map
from somviewer.core.monitoring.calibration import QUANTILE
from somviewer.gui.dialogs.asking import Dialog, form
from somviewer.gui.session import Session
from somviewer.gui.widgets import combo, fill_combo, having, label
from somviewer.workspace.monitoring import calibrated
from somviewer.workspace.state import DataEntry

_EXPLANATION = (
    "The limit is the error that normal operation stays below. Choose a period that was free of faults. The map's own "
    "training data will do: it is then measured in blocks that are left out of training."
)


def ask_limit(parent: QWidget, session: Session) -> None:
    entry, datasets = session.workspace.entry, session.workspace.state.datasets
    if not (entry and datasets):
        return
    normal = combo("Normal operation", letters=24)
    own = next((index for index, data in enumerate(datasets) if data.name == entry.trained_on), None)
    choices = [(None, "Choose…"), *((index, data.name) for index, data in enumerate(datasets))]
    # Data that is being watched against a limit is no safe guess for what is normal.
    fill_combo(normal, choices, own if own is not None or entry.map.limit else session.workspace.state.active_data)
    share = QDoubleSpinBox(minimum=50, maximum=100, singleStep=0.1, suffix=" %")
    share.setValue(100 * QUANTILE)
    typed = having(QDoubleSpinBox(maximum=1e12, decimals=4), specialValueText="From the data above")

    def answer() -> None:
        if typed.value() and (shown := session.workspace.entry):
            session.workspace.change_map("setting the limit", shown, map=shown.map.with_limit(typed.value()))
        elif not typed.value():
            set_limit(session, datasets[normal.currentData()], share.value() / 100)

    def enable(_: object = None) -> None:
        dialog.buttons["Set the limit"].setEnabled(normal.currentData() is not None or typed.value() > 0)

    fields = form({"Normal operation": normal, "Rows below the limit": share, "Or type a limit": typed})
    dialog = Dialog(parent, "Alarm limit", [label(_EXPLANATION, wrap=True), fields], {"Set the limit": answer})
    normal.currentIndexChanged.connect(enable)
    typed.valueChanged.connect(enable)
    enable()
    dialog.open()


def set_limit(session: Session, normal: DataEntry, quantile: float = QUANTILE) -> None:
    workspace = session.workspace
    if not (entry := workspace.entry):
        return

    def done(som: Map) -> None:
        # Meanwhile the map may have been renamed, or given a limit of its own. Either leaves its scaling in place.
        for each in workspace.state.maps:
            if each.map.scaling is som.scaling and (each.name == entry.name or each.map is entry.map):
                workspace.change_map("setting the limit", each, map=each.map.replace(limits=som.limits))

    session.run("Setting the alarm limit", lambda _: calibrated(entry, normal, quantile), done)
