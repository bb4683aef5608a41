"""The Segments task's page."""

from somviewer.gui.base.session import Session
from somviewer.gui.panels.rows_panel import RowsPanel
from somviewer.gui.segments.groups_panel import GroupsPanel
from somviewer.gui.segments.segments_view import SegmentsView
from somviewer.gui.views.task import Task, TaskPage
from somviewer.gui.widgets.tabs import Tab, Tabs


def _page(session: Session) -> TaskPage:
    main, side, lower = (Tabs(session, [Tab.of(panel)]) for panel in (SegmentsView, GroupsPanel, RowsPanel))
    return TaskPage(main, side, lower, (300, 128))


SEGMENTS_TASK = Task(
    "segments", "Segments", "Which groups are there, and what sets them apart?", _page, lambda w: w.map, (SegmentsView,)
)
