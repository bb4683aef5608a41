"""The Find best commands: a search in the background, shown as it goes."""

from functools import partial
from typing import Any

from somviewer.core.selection.candidates import MapSelection
from somviewer.gui.base.command import Command
from somviewer.gui.base.jobs import Job
from somviewer.gui.base.session import Session
from somviewer.gui.map.best.search_dialog import SearchDialog
from somviewer.workspace.map import best_map
from somviewer.workspace.view_options import Pages, TrainingForm

_TITLE = "Finding the best map"


def finder_commands(session: Session) -> list[Command]:
    last_choices: dict[str, Any] = {}

    def start(choices: dict[str, Any]) -> None:
        last_choices.update(choices)
        start_search(session, choices)

    def ask() -> None:
        SearchDialog(session.window, session.workspace.get(TrainingForm).values, last_choices, start).open()

    def is_ready() -> object:
        return session.workspace.data and not session.jobs.titled(_TITLE)

    about = "Try other proportions, last radii and starts at this size, and pick the best"
    return [
        Command("find_best", "Map", "Find &best", partial(start_search, session, {}), "Ctrl+B", is_ready, about=about,
                starts_group=True),
        Command("find_best_options", "Map", "Find best with &options…", ask, "Ctrl+Shift+B", is_ready),
    ]  # fmt: skip


def start_search(session: Session, choices: dict[str, Any]) -> None:
    """The candidates of the last search stay until the first new one is there."""
    workspace = session.workspace
    if not (data := workspace.data):
        return
    form = workspace.get(TrainingForm)

    def work(job: Job) -> MapSelection:
        def show(search: MapSelection) -> None:
            job.detail = f"{_TITLE}, {len(search.candidates):,} of {search.planned:,} trained"
            job.send(search)

        return best_map.find_best(data, form, choices, show)

    def done(search: MapSelection) -> None:
        best_map.keep_search(workspace, data, search)
        best_map.open_candidate(workspace, search.winner, for_good=True)

    workspace.set(Pages, task="map", view="best", lower="candidates")
    session.run(_TITLE, work, done, relay=partial(best_map.keep_search, workspace, data))
