"""The Train button: a run in the background, shown as it goes."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject

from somviewer.core.maps.map import Map
from somviewer.core.training.snapshot import Snapshot
from somviewer.gui.jobs import Job
from somviewer.gui.session import Session
from somviewer.workspace import edits
from somviewer.workspace.options import Display, Listing
from somviewer.workspace.training import train_live
from somviewer.workspace.workspace import Live

# These can show a map that is still learning.
_LIVE_VIEWS = ("overview", "u-matrix", "hits", "quantization-error", "topographic-error", "components", "net")


class Trainer(QObject):
    def __init__(self, parent: QObject, session: Session, form: Callable[[], dict[str, Any]]) -> None:
        super().__init__(parent)
        self._session, self._workspace, self._form = session, session.workspace, form
        self._job: Job | None = None
        self._lower = ""

    def train(self, then: Callable[[], Any] | None = None) -> None:
        """Train on the active data. A run that is still going gives way to the new one."""
        workspace, form = self._workspace, self._form()
        if not (data := workspace.data):
            return
        display = workspace.get(Display)
        if self._job and not self._job.is_abandoned:
            self._job.abandon()
        else:
            self._lower = display.lower if display.lower in ("errors", "timeline", "training") else "rows"
        view = display.view if display.view in _LIVE_VIEWS else "u-matrix"
        if form["algorithm"] == "mscl" and view in ("u-matrix", "topographic-error"):
            view = "hits"

        def work(job: Job) -> Any:
            def show(live: Live, snapshot: Snapshot) -> None:
                job.send(live, snapshot.fraction, f"Epoch {snapshot.epoch}/{snapshot.epochs}")

            return train_live(data, form, show)

        def relay(live: Live) -> None:
            if not workspace.live:
                workspace.set(Display, view=view, lower="training")
            workspace.show_live(live)

        def done(result: tuple[Map, tuple[tuple[float, float, float], ...]]) -> None:
            edits.add_trained(workspace, result[0], data.name, curve=result[1])
            workspace.options[Listing.__name__] = Listing()
            shown = workspace.get(Display)
            side = "selection" if shown.side == "clusters" else shown.side
            workspace.set(Display, view=shown.view if result[1] else view, side=side)
            if then:
                then()

        self._job = self._session.run("Training", work, done, relay=relay, ended=self._end)

    def _end(self) -> None:
        self._job = None
        self._workspace.show_live(None)
        if self._workspace.get(Display).lower == "training":
            self._workspace.set(Display, lower=self._lower)
