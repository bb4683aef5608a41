"""The Segments task's page."""

from PySide6.QtGui import QResizeEvent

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


class SegmentsPage(TaskPage):
    """The map and its profile share the page in fixed proportions, until the user moves a border."""

    def __init__(self, session: Session) -> None:
        side = Tabs(session, [Tab.of(ProfilePanel), Tab.of(GroupsPanel)], (SegmentOptions, "side"))
        lower = [Tab.of(panel) for panel in (BoxPlotsView, CountPlotsView, RowsPanel)]
        super().__init__(Tabs(session, [Tab.of(SegmentsView)]), side, Tabs(session, lower, (SegmentOptions, "lower")))
        self._shares = {self: _PROFILE_SHARE, self._stack: _LOWER_SHARE}
        for splitter in self._shares:
            splitter.splitterMoved.connect(lambda *_, moved=splitter: self._shares.pop(moved, None))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        for splitter, share in self._shares.items():
            room = self.width() if splitter is self else self.height()
            splitter.setSizes([round(room * (1 - share)), round(room * share)])


SEGMENTS_TASK = Task(
    "segments",
    "Segments",
    "Which groups are there, and what sets them apart?",
    SegmentsPage,
    lambda workspace: workspace.map,
    (SegmentsView, BoxPlotsView, CountPlotsView),
    segment_commands,
)
