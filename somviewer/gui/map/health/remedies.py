"""Carrying out the health check's next steps, and the commands for an imported map."""

from functools import partial

from somviewer.core.analysis.checks.finding import Remedy
from somviewer.core.analysis.rescaling import is_imported
from somviewer.gui.base.command import Command
from somviewer.gui.base.session import Session
from somviewer.gui.map.health.scaling_dialog import ScalingDialog
from somviewer.gui.panels.rows_to_train import train_without
from somviewer.gui.panels.training_run import start_training
from somviewer.workspace import edits
from somviewer.workspace.map.checkup import HealthOptions, adopt_settings, with_neighbours
from somviewer.workspace.view_options import Listing, Pages


def apply_remedy(session: Session, remedy: Remedy) -> None:
    """A remedy that trains makes a new map, and leaves the present one as it is."""
    workspace = session.workspace
    if not (workspace.map and (data := workspace.data)):
        return
    if remedy.action == "show" and remedy.rows is not None:
        workspace.select_rows(remedy.rows, narrow=True)
        workspace.set(Listing, only="all", find="")
        workspace.set(Pages, lower="rows")
    elif remedy.action == "leave_out":
        train_without(session, lambda _: remedy.rows)
    elif remedy.action == "hold_out":
        workspace.set(HealthOptions, holdout=workspace.map.name)
    elif remedy.action in ("find_best", "rescale", "diagonals"):
        session.commanded.emit(remedy.action)
    else:
        named = set(remedy.columns).intersection(column.name for column in data.columns)
        if remedy.action == "ignore":
            edits.set_roles(workspace, dict.fromkeys(named, "ignored"))
        elif remedy.action == "unweight":
            workspace.change_data("change of weight", data.changed({name: {"weight": 1.0} for name in named}))
        adopt_settings(workspace, remedy.settings)
        start_training(session)


def health_commands(session: Session) -> list[Command]:
    workspace = session.workspace

    def has_squares() -> bool:
        return bool(workspace.map and workspace.map.grid and workspace.map.grid.lattice == "rect")

    def has_diagonals() -> bool:
        return bool(workspace.map and workspace.map.grid and workspace.map.grid.diagonals)

    def toggle_diagonals() -> None:
        assert workspace.map
        workspace.change_map("change of neighbours", with_neighbours(workspace.map, not has_diagonals()))

    return [
        Command("health", "Map", "&Health check", partial(workspace.set, Pages, task="map", side="health"), "H",
                lambda: workspace.map, starts_group=True),
        Command("rescale", "Map", "Scaling of this &imported map…", lambda: ScalingDialog(session).open(), "",
                lambda: workspace.map and workspace.data and is_imported(workspace.map)),
        Command("diagonals", "Map", "Count &8 neighbours", toggle_diagonals, "", has_squares, has_diagonals,
                about="Square cells that touch at a corner are neighbours too, as in Somoclu, MiniSom and kohonen."),
    ]  # fmt: skip
