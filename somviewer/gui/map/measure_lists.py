"""The three measures for every map on the active data, and for every data set on the active map."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut

from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.wording import number, percent
from somviewer.gui.base.controls import row
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.widgets.named_list import Line, NamedList
from somviewer.workspace import edits
from somviewer.workspace.request import Request, measure
from somviewer.workspace.state import DataEntry

_MEASURES = ("QE", "TE", "Goodness")
Lists = tuple[list[Line], list[Line]]


class MeasureLists(AnswerPanel[Lists]):
    name, title = "maps", "Maps"
    about = "Every open map and data set with its measures. Double-click a map to rename it."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.maps, self.datasets = NamedList(["Map", *_MEASURES], can_rename=True), NamedList(["Data", *_MEASURES])
        self.maps.chosen.connect(lambda index: edits.show_map(self.workspace, index) if self._lists_all() else None)
        self.maps.renamed.connect(self._rename)
        self.datasets.chosen.connect(
            lambda index: edits.show_data(self.workspace, index) if self._lists_all() else None
        )
        delete = QShortcut(QKeySequence.StandardKey.Delete, self.maps, lambda: session.commanded.emit("delete_map"))
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.setLayout(row(self.maps, self.datasets, margin=2, spacing=20))

    @classmethod
    def compute(cls, request: Request) -> Lists:
        def figures(som: Map | None, data: DataEntry | None) -> list[str]:
            return (
                request.memo(_figures, som, data, keep=2000, key=request.key_of(som, data))
                if som and data
                else ["–"] * 3
            )

        state = request.state
        maps = [Line(som.name, figures(som, state.data), f"{som.name}: {som.graph}") for som in state.maps]
        return maps, [Line(data.name, figures(state.map, data)) for data in state.datasets]

    def present(self, answer: Lists) -> None:
        self.maps.show_lines(answer[0], self.workspace.state.active_map)
        self.datasets.show_lines(answer[1], self.workspace.state.active_data)
        self.datasets.setVisible(len(answer[1]) > 1)

    def _lists_all(self) -> bool:
        return bool(self.answer and [*map(len, self.answer)][::-1] == [*map(len, self.workspace.state.content)])

    def _rename(self, index: int, name: str) -> None:
        if self._lists_all():
            edits.rename_map(self.workspace, self.workspace.state.maps[index], name)
        self.workspace.touch()


def _figures(som: Map, data: DataEntry) -> list[str]:
    """Only these are remembered, since a hundred evaluations would fill the memory."""
    try:
        found = measure(som, data)
    except InputError:
        return ["–"] * 3
    return [number(found.quantization_error, 3), percent(found.topographic_error), number(found.goodness, 3)]
