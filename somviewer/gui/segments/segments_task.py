"""The Segments task's page."""

from somviewer.gui.base.session import Session
from somviewer.gui.panels.rows_panel import RowsPanel
from somviewer.gui.segments.box_plots import BoxPlotsView
from somviewer.gui.segments.count_plots import CountPlotsView
from somviewer.gui.segments.groups_panel import GroupsPanel
from somviewer.gui.segments.profile_panel import ProfilePanel
from somviewer.gui.segments.segment_commands import segment_commands
from somviewer.gui.segments.segments_view import SegmentsView
from somviewer.gui.views.task import Task, TaskPage
from somviewer.gui.widgets.tabs import Tab, Tabs
from somviewer.workspace.map.segment_findings import SegmentOptions

_PROFILE_SHARE, _LOWER_SHARE = 0.47, 0.29


def _page(session: Session) -> TaskPage:
    side = Tabs(session, [Tab.of(ProfilePanel), Tab.of(GroupsPanel)], (SegmentOptions, "side"))
    lower = Tabs(session, [*map(Tab.of, (BoxPlotsView, CountPlotsView, RowsPanel))], (SegmentOptions, "lower"))
    return TaskPage(Tabs(session, [Tab.of(SegmentsView)]), side, lower, (_PROFILE_SHARE, _LOWER_SHARE))


SEGMENTS_TASK = Task(
    "segments",
    "Segments",
    "Which groups are there, and what sets them apart?",
    _page,
    lambda workspace: workspace.map,
    (SegmentsView, BoxPlotsView, CountPlotsView),
    segment_commands,
)
