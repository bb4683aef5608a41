"""Every view. To add one, write its class and list it here."""

from somviewer.gui.choosing import wiring as choosing
from somviewer.gui.monitoring import wiring as monitoring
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
    *monitoring.MAIN_VIEWS,
    *choosing.MAIN_VIEWS,
)
LOWER_VIEWS: tuple[type[View], ...] = (ErrorsView, *monitoring.LOWER_VIEWS, CurvesView, *choosing.LOWER_VIEWS)
VIEWS = {view.name: view for view in (*MAIN_VIEWS, *LOWER_VIEWS)}
