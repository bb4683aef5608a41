"""Every view. To add one, write its class and list it here."""

from somviewer.gui.choosing.best import BestView
from somviewer.gui.choosing.compare import CompareView
from somviewer.gui.choosing.table import CandidatesView
from somviewer.gui.monitoring.timeline import TimelineView
from somviewer.gui.monitoring.trajectory import TrajectoryView
from somviewer.gui.views.clusters import ClustersView
from somviewer.gui.views.components import ComponentsView
from somviewer.gui.views.curves import CurvesView
from somviewer.gui.views.errors import ErrorsView
from somviewer.gui.views.maps import HitsView, Overview, QuantizationView, TopographicView, UMatrixView
from somviewer.gui.views.net import NetView
from somviewer.gui.views.view import View

# The tabs in the middle of the window, and those beside the table below it.
MAIN_VIEWS: tuple[type[View], ...] = (
    Overview,
    UMatrixView,
    HitsView,
    QuantizationView,
    TopographicView,
    ComponentsView,
    ClustersView,
    NetView,
    TrajectoryView,
    BestView,
    CompareView,
)
LOWER_VIEWS: tuple[type[View], ...] = (ErrorsView, TimelineView, CurvesView, CandidatesView)
VIEWS = {view.name: view for view in (*MAIN_VIEWS, *LOWER_VIEWS)}
