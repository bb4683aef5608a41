"""The Predict task's page and example."""

from functools import partial

from PySide6.QtWidgets import QSplitter

from somviewer.gui.base.command import Command
from somviewer.gui.base.controls import having
from somviewer.gui.base.session import Session
from somviewer.gui.panels.examples import open_example
from somviewer.gui.panels.rows_panel import RowsPanel
from somviewer.gui.predict.check_view import CheckView, LiveCheckView
from somviewer.gui.predict.learning_runs import start_learning, validate_when_shown
from somviewer.gui.predict.scores_panel import ScoresPanel
from somviewer.gui.predict.target_chooser import TargetChooser
from somviewer.gui.predict.target_map import TargetMap
from somviewer.gui.views.task import Example, Task, TaskPage
from somviewer.gui.widgets.tabs import Tab, Tabs
from somviewer.workspace.predict.assessment import Predicting
from somviewer.workspace.view_options import Pages
from somviewer.workspace.workspace import Workspace


class MapAndCheck(TargetMap):
    """The target's map, with the predictions against the truth beside it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.check = LiveCheckView(session)
        halves = having(QSplitter(), childrenCollapsible=False, handleWidth=5)
        halves.addWidget(self.canvas)
        halves.addWidget(self.check)
        halves.setSizes([580, 420])
        self.body.addWidget(halves)
        self.check.menu_requested.connect(self.menu_requested)

    def fit(self) -> None:
        super().fit()
        self.check.fit()


def _has_targets(workspace: Workspace) -> object:
    return workspace.map and workspace.map.targets


def _page(session: Session) -> TaskPage:
    main = [
        Tab.of(TargetChooser),
        Tab("prediction", "Prediction", "The target on the map, beside its errors.", MapAndCheck, True, _has_targets),
        *(Tab.of(view, is_useful=_has_targets) for view in (TargetMap, LiveCheckView)),
    ]
    side, lower = (Tabs(session, [Tab.of(panel)]) for panel in (ScoresPanel, RowsPanel))
    return TaskPage(Tabs(session, main, (Predicting, "view")), side, lower, (250, 140))


def _attach(session: Session) -> list[Command | Example]:
    def choose() -> None:
        session.workspace.set(Predicting, view=TargetChooser.name)
        session.workspace.set(Pages, task="predict")

    validate_when_shown(session)
    example = partial(open_example, session, "penguins.csv", partial(start_learning, session, "sex"))
    return [
        Command("predict", "Map", "&Predict a column…", choose, "", lambda: session.workspace.data, starts_group=True),
        Example("predict", "Predict a column", "Tell a penguin's sex from its size, with an honest score.", example),
    ]


PREDICT_TASK = Task(
    "predict",
    "Predict",
    "What is this column for new rows, and how sure?",
    _page,
    lambda workspace: workspace.data or _has_targets(workspace),
    (TargetMap, CheckView),
    _attach,
)
