"""The example of a scene: a hyperspectral picture with its crops as the target."""

from functools import partial

from somviewer.gui.base.session import Session
from somviewer.gui.panels.examples import open_example
from somviewer.gui.panels.training_run import start_training
from somviewer.gui.views.task import Example
from somviewer.workspace import edits
from somviewer.workspace.map.place_options import PlaceOptions


def scene_example(session: Session) -> Example:
    def train() -> None:
        edits.set_roles(session.workspace, {"crop": "target"})
        session.workspace.set(PlaceOptions, show="")
        start_training(session)

    about = "Indian Pines from the air: crops from 50 bands."
    return Example("place", "Classify a scene", about, partial(open_example, session, "indian-pines.tif", train))
