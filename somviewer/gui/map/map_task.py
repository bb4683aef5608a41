"""The Map task's page, commands and examples."""

from functools import partial

from somviewer.gui.base.command import Command
from somviewer.gui.base.session import Session
from somviewer.gui.fields.field_commands import FIELD_TABS, FIELD_VIEWS, field_commands
from somviewer.gui.map import navigation
from somviewer.gui.map.best.best_view import BestView
from somviewer.gui.map.best.candidates_panel import CandidatesPanel
from somviewer.gui.map.best.compare import CompareView
from somviewer.gui.map.best.finder import finder_commands
from somviewer.gui.map.codes_view import CodesView
from somviewer.gui.map.components import ComponentsView
from somviewer.gui.map.curves import CurvesView
from somviewer.gui.map.health.health_panel import HealthPanel
from somviewer.gui.map.health.remedies import health_commands
from somviewer.gui.map.measure_lists import MeasureLists
from somviewer.gui.map.net import NetView
from somviewer.gui.map.place.place_example import scene_example
from somviewer.gui.map.place.place_view import PlaceView, has_places
from somviewer.gui.map.row_errors import RowErrorsView
from somviewer.gui.panels.examples import open_example
from somviewer.gui.panels.inspector import Inspector
from somviewer.gui.panels.rows_panel import RowsPanel
from somviewer.gui.panels.rows_to_train import row_commands
from somviewer.gui.panels.training_form import TrainingPanel
from somviewer.gui.panels.training_run import start_training
from somviewer.gui.views.main_maps import (
    ErrorMaps,
    HitsView,
    Overview,
    QuantizationView,
    TopographicView,
    TrajectoriesView,
    UMatrixView,
)
from somviewer.gui.views.task import Example, Task, TaskPage
from somviewer.gui.widgets.tabs import Tab, Tabs
from somviewer.workspace import edits
from somviewer.workspace.view_options import Pages
from somviewer.workspace.workspace import Workspace


def _has_search(workspace: Workspace) -> object:
    return workspace.data and workspace.data.search


def _has_curve(workspace: Workspace) -> object:
    return workspace.live or (workspace.map and workspace.map.training.curve is not None)


_FIRST = UMatrixView, HitsView, ErrorMaps, ComponentsView, CodesView
_MORE = Overview, QuantizationView, TopographicView, NetView, TrajectoriesView
_MAIN = (
    *map(Tab.of, _FIRST),
    Tab.of(PlaceView, is_useful=has_places),
    *(Tab.of(view, is_main=False) for view in _MORE),
    *FIELD_TABS,
    Tab.of(BestView, is_main=False, is_useful=_has_search),
    Tab.of(CompareView, is_main=False, is_useful=lambda workspace: len(workspace.state.maps) > 1),
)
_LOWER = (
    *map(Tab.of, (RowsPanel, RowErrorsView, MeasureLists)),
    Tab.of(CurvesView, is_useful=_has_curve),
    Tab.of(CandidatesPanel, is_useful=_has_search),
)
_EXAMPLES = {
    "penguins": "344 birds of three species, with a few gaps.",
    "iris": "Fisher's 150 flowers, the classic table.",
}


def _page(session: Session) -> TaskPage:
    side = Tabs(session, [*map(Tab.of, (Inspector, HealthPanel, TrainingPanel))], (Pages, "side"))
    return TaskPage(Tabs(session, _MAIN, (Pages, "view")), side, Tabs(session, _LOWER, (Pages, "lower")))


def _attach(session: Session) -> list[Command | Example]:
    workspace, train = session.workspace, partial(start_training, session)
    show = partial(workspace.set, Pages, task="map")

    def has_both() -> object:
        return workspace.map and workspace.data and not workspace.live

    def has_units() -> object:
        return workspace.map and (selection := workspace.state.selection) and selection.units is not None

    def offers(tab: Tab) -> object:
        return workspace.map and tab.is_useful(workspace)

    def show_settings() -> None:
        workspace.set(Pages, task="map" if workspace.map else "data", side="settings")

    views = [
        Command(f"view_{tab.name}", "View/&Map views", tab.title, partial(show, view=tab.name),
                "123456789"[index : index + 1], partial(offers, tab))
        for index, tab in enumerate(_MAIN)
    ]  # fmt: skip
    return [
        Command("next_worst", "Edit", "&Next worst row", partial(navigation.next_row, session, False), "N", has_both),
        Command("next_error", "Edit", "Next &topographic error", partial(navigation.next_row, session, True), "T",
                has_both),
        Command("name_region", "Edit", "Name the selected &units…", partial(navigation.name_region, session), "R",
                has_units),
        Command("train", "Map", "&Train", train, "Ctrl+R", lambda: workspace.data, icon="play",
                about="Train a new map on the data"),
        *row_commands(session),
        Command("settings", "Map", "Training s&ettings", show_settings, "", lambda: workspace.data),
        *finder_commands(session),
        *health_commands(session),
        Command("centre", "Map", "&Roll to centre the selection", partial(navigation.centre, session), "C",
                lambda: workspace.map and workspace.map.graph.period.any()),
        Command("rename_map", "Map", "Re&name this map…", partial(navigation.rename_map, session), "",
                lambda: workspace.map),
        Command("delete_map", "Map", "&Delete this map", partial(edits.delete_map, workspace), "",
                lambda: workspace.map),
        *views,
        *(Example("data", f"Explore {name}", about, partial(open_example, session, f"{name}.csv", train))
          for name, about in _EXAMPLES.items()),
        *field_commands(session),
        scene_example(session),
    ]  # fmt: skip


MAP_TASK = Task(
    "map",
    "Map",
    "How good is the map, and where does each row sit?",
    _page,
    lambda workspace: workspace.map or workspace.live or _has_search(workspace),
    (*_FIRST, *_MORE, PlaceView, *FIELD_VIEWS, BestView, CompareView, RowErrorsView, CurvesView),
    _attach,
)
