"""The Train command: a run in the background, shown as it goes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.places.row_places import pixel_grid_of
from somviewer.core.training.snapshot import Snapshot
from somviewer.gui.base.jobs import Job
from somviewer.gui.base.session import Session
from somviewer.workspace import edits
from somviewer.workspace.map.live_training import train_live
from somviewer.workspace.view_options import Listing, Pages, TrainingForm

_TITLE = "Training"
# These say nothing of a map that is still learning.
_NOT_LIVE = ("best", "compare")


def start_training(session: Session, then: Callable[[], Any] | None = None, **options: Any) -> None:
    """Train on the active data with the form's settings and `options`. A run that is going gives way to the new one."""
    workspace = session.workspace
    if not (data := workspace.data):
        return
    form, pages = workspace.get(TrainingForm), workspace.get(Pages)
    if earlier := session.jobs.titled(_TITLE):
        earlier.abandon()
    view = "u-matrix" if pages.view in _NOT_LIVE else pages.view
    if view == Pages.view and not workspace.map and pixel_grid_of(data.columns):
        view = "place"
    if view == Pages.view and not workspace.map and any(column.field for column in data.columns):
        view = "codes"
    if form.algorithm == "mscl" and view in ("u-matrix", "topographic-error"):
        view = "hits"

    selected = workspace.state.selection.count if workspace.state.selection else 0

    def work(job: Job) -> Map:
        def show(live: Evaluation, snapshot: Snapshot) -> None:
            job.send(live, snapshot.work_done, f"Epoch {snapshot.epoch}/{snapshot.epochs}")

        return train_live(data, form, show, **options)

    def relay(live: Evaluation) -> None:
        if not workspace.live:
            workspace.set(Pages, task="map", view=view, lower="training")
        workspace.show_live(live)

    def end() -> None:
        workspace.show_live(None)
        if workspace.get(Pages).lower == "training":
            workspace.set(Pages, lower="errors" if pages.lower == "errors" else "rows")

    def done(som: Map) -> None:
        edits.add_trained(workspace, som)
        workspace.set(Listing, **vars(Listing()))
        if workspace.get(Pages).task == "data":
            workspace.set(Pages, task="map")
        if (rows := som.training.rows) is not None:
            session.noticed.emit(f"Trained on {np.count_nonzero(rows):,} of {len(rows):,} rows. The rest are unseen.")
        elif selected > 1:
            session.noticed.emit("Trained on all rows. For a selection alone, use the arrow beside Train.")
        if then:
            then()

    session.run(_TITLE, work, done, relay=relay, ended=end)
