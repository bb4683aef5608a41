"""The Predict task's background work: learning a column, and cross-validating it."""

from weakref import WeakSet

from somviewer.core.errors import InputError
from somviewer.core.prediction.target import Target
from somviewer.gui.base.session import Responder, Session
from somviewer.gui.panels.training_run import start_training
from somviewer.workspace import edits
from somviewer.workspace.predict import target_edits
from somviewer.workspace.predict.assessment import Assessment, Predicting, assessment, validation
from somviewer.workspace.predict.target_edits import Lesson
from somviewer.workspace.request import Request
from somviewer.workspace.state import DataEntry
from somviewer.workspace.view_options import Pages

LEARNING, VALIDATING = "Learning to predict", "Cross-validating"


def start_learning(session: Session, name: str, kind: str = "") -> None:
    """Get from a column's name to its predictions, with a new map if it takes one."""
    workspace = session.workspace
    request = workspace.request().settled
    if earlier := session.jobs.titled(LEARNING):
        earlier.abandon()

    def show_table(entry: DataEntry | None) -> None:
        for index, each in enumerate(workspace.state.datasets):
            if entry and each.dataset is entry.dataset:
                edits.show_data(workspace, index)

    def show() -> None:
        workspace.set(Predicting, target=name, view="prediction")
        workspace.set(Pages, task="predict")

    def trained() -> None:
        show_table(request.data)
        target_edits.join_with_training(workspace)
        show()
        if request.evaluation:
            session.noticed.emit(f"'{name}' was one of the map's features, so this is a new map without it.")

    def done(found: Lesson) -> None:
        if workspace.state.subject != request.state.subject:
            raise InputError(f"Another map or table is on show by now, so '{name}' was not made a target.")
        target_edits.mark_target(workspace, found, name, kind)
        if found.target:
            show()
        else:
            show_table(found.source)
            start_training(session, trained)

    session.run(LEARNING, lambda _: target_edits.lesson(request, name, kind), done)


def start_validation(session: Session, request: Request, found: Assessment) -> None:
    som, target, table = request.settled.require_map(), found.target, found.unvalidated
    if table and not session.jobs.titled(VALIDATING):
        session.run(
            VALIDATING,
            lambda _: validation(request, som, target, table),
            lambda result: target_edits.keep_validation(session.workspace, som, target, result),
            ended=lambda: session.workspace.touch(by_user=False),
        )
        session.workspace.touch(by_user=False)


def validate_when_shown(session: Session) -> None:
    """Cross-validate each target once it is looked at and has no other scores. If that is stopped, it stays stopped."""
    tried: WeakSet[Target] = WeakSet()

    def start(request: Request, found: Assessment | InputError) -> None:
        if isinstance(found, InputError) or session.jobs.titled(VALIDATING):
            return
        if found.unvalidated and found.target not in tried:
            tried.add(found.target)
            start_validation(session, request, found)

    responder = Responder(session, assessment, start)
    session.changed.connect(
        lambda: responder.update() if session.workspace.get(Pages).task == "predict" else responder.let_go()
    )
