"""The Find best button: a search in the background, shown as it goes."""

from typing import TYPE_CHECKING, Any

from somviewer.core.selection.candidates import MapSelection
from somviewer.gui.choosing.dialog import SearchDialog
from somviewer.gui.jobs import Job
from somviewer.workspace import choosing

if TYPE_CHECKING:
    from somviewer.gui.window import MainWindow


class Finder:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._workspace = window, window.workspace
        self._job: Job | None = None
        self._last_choices: dict[str, Any] = {}

    def is_ready(self) -> bool:
        """Whether there is data, and no search is running."""
        is_running = self._job in self._window.session.jobs.running and self._job and not self._job.is_abandoned
        return bool(self._workspace.data) and not is_running

    def ask(self) -> None:
        def start(choices: dict[str, Any]) -> None:
            self._last_choices = choices
            self._window.session.attempt(lambda: self.find(choices))

        settings = self._window.settings
        SearchDialog(self._window, settings.values(), settings.fields["kernel"], self._last_choices, start).open()

    def find(self, choices: dict[str, Any] | None = None) -> None:
        """The candidates of the last search stay until the first new one is there."""
        window, workspace, data = self._window, self._workspace, self._workspace.data
        if not (data and self.is_ready()):
            return
        form = window.settings.values()

        def work(job: Job) -> MapSelection:
            def show(selection: MapSelection) -> None:
                job.detail = f"Finding the best map, {len(selection.candidates):,} of {selection.planned:,} trained"
                job.send(selection)

            return choosing.find_best(data, form, choices or {}, show)

        def relay(selection: MapSelection) -> None:
            choosing.search_of(data).selection = selection
            workspace.touch()

        def done(selection: MapSelection) -> None:
            relay(selection)
            choosing.add_best(workspace, data, selection)

        window.show_page(view="best", lower="candidates")
        self._job = window.session.run("Finding the best map", work, done, relay=relay)
