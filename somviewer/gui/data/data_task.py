"""The Data task's page: the columns, with the settings beside them and the rows below."""

from dataclasses import dataclass, replace

from somviewer.gui.base.session import Session
from somviewer.gui.data.columns_panel import ColumnsPanel
from somviewer.gui.panels.rows_panel import RowsPanel
from somviewer.gui.panels.training_form import TrainingPanel
from somviewer.gui.views.lanes_view import ColumnsOverTime
from somviewer.gui.views.task import Task, TaskPage
from somviewer.gui.widgets.tabs import Tab, Tabs
from somviewer.workspace.view_options import ViewOptions


@dataclass(frozen=True)
class DataPages(ViewOptions):
    key = "data pages"
    view: str = "columns"


def _settings(session: Session) -> TrainingPanel:
    """The rows to train on are chosen under the columns."""
    panel = TrainingPanel(session)
    panel.rows.hide()
    return panel


def _page(session: Session) -> TaskPage:
    over_time = Tab.of(ColumnsOverTime, is_useful=lambda workspace: workspace.data and workspace.data.with_role("time"))
    main = Tabs(session, [Tab.of(ColumnsPanel), over_time], (DataPages, "view"))
    side, lower = (Tabs(session, [tab]) for tab in (replace(Tab.of(TrainingPanel), make=_settings), Tab.of(RowsPanel)))
    return TaskPage(main, side, lower, (244, 130))


DATA_TASK = Task("data", "Data", "What will the map see?", _page, lambda workspace: workspace.data, (ColumnsOverTime,))
