"""The map's clusters and named regions, and what sets the chosen one apart."""

import numpy as np

from somviewer.core.errors import InputError
from somviewer.gui.panels.bars import Bars
from somviewer.gui.panels.lists import Line, NamedList
from somviewer.gui.part import Part
from somviewer.gui.session import Session
from somviewer.gui.views.colours import cluster_colour
from somviewer.gui.views.view import NO_MAP
from somviewer.gui.widgets import STRETCH, column, frame, label, scrolling
from somviewer.workspace import edits, findings
from somviewer.workspace.descriptions import description


class GroupsPanel(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._groups: list[tuple[str, np.ndarray]] = []
        self.list = NamedList(["Name", "Units", "Rows"], most=10, can_rename=True)
        self.list.chosen.connect(self._select)
        self.list.renamed.connect(self._rename)
        self.hint, self.bars = label(role="muted", wrap=True), Bars("What sets it apart", session.theme)
        page = frame(column(self.list, self.hint, self.bars, STRETCH, margin=10))
        self.setLayout(column(scrolling(page, "Clusters")))

    def refresh(self) -> None:
        if not (entry := self.workspace.entry):
            raise InputError(NO_MAP)
        evaluation, selection = self.workspace.evaluation(), self.workspace.selection()
        clusters, regions = findings.clusters(self.workspace, entry), findings.regions(entry)
        groups = [("cluster_names", clusters.labels == index) for index in range(len(clusters.names))]
        groups += [("regions", regions == index) for index in range(len(entry.regions))]
        lines = []
        for index, name in enumerate([*clusters.names, *(name for name, _ in entry.regions)]):
            kind, units = groups[index]
            figures = f"{np.count_nonzero(units):,}", f"{evaluation.hits[units].sum():,}" if evaluation else "–"
            lines.append(Line(name, figures, colour="" if kind == "regions" else cluster_colour(index)))
        chosen = np.zeros(0) if selection.units is None else selection.units
        same = (index for index, (_, units) in enumerate(groups) if np.array_equal(units, chosen))
        self._groups, current = groups, next(same, None)
        self.list.show_lines(lines, current)
        self.list.show()
        contrasts = []
        if evaluation and selection.rows is not None and selection.row is None:
            contrasts = description(self.workspace, entry.map).contrasts
        self.bars.show_contrasts(contrasts, self.session.theme)
        subject = "the selection" if current is None else lines[current].name
        invitation = "Click a cluster to see what sets it apart. Double-click its name to change it."
        self.hint.setText(f"What sets {subject} apart" if contrasts else invitation)

    def explain(self, problem: str) -> None:
        self.list.hide()
        self.bars.show_bars((), self.session.theme)
        self.hint.setText(problem)

    def _select(self, index: int) -> None:
        units = self._groups[index][1]
        self.act(lambda: self.workspace.select_units(units))

    def _rename(self, index: int, name: str) -> None:
        kind, units = self._groups[index]
        self.act(lambda: edits.name_units(self.workspace, kind, units, name))
