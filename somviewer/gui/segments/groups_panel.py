"""The map's segments and named regions, and what sets the chosen one apart."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.analysis.explanation import Contrast
from somviewer.core.palettes import segment_colour
from somviewer.gui.base.controls import STRETCH, column, frame, label, scrolling
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.segments.segment_commands import rename_segments
from somviewer.gui.widgets.bars import Bars
from somviewer.gui.widgets.named_list import Line, NamedList
from somviewer.workspace.map import findings
from somviewer.workspace.map.descriptions import description
from somviewer.workspace.request import Request


@dataclass(frozen=True, eq=False)
class GroupList:
    """A line and a mask of units for each segment and then each region. `current` is the one that is selected."""

    lines: list[Line]
    units: list[np.ndarray]
    current: int | None
    contrasts: list[Contrast]


class GroupsPanel(AnswerPanel[GroupList]):
    name, title, about = "groups", "Traits", "Segments and named regions, and what sets each apart."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.list = NamedList(["Name", "Units", "Rows"], most=10, can_rename=True)
        self.list.chosen.connect(lambda index: self.select_units(self.answer.units[index]) if self.answer else None)
        self.list.renamed.connect(self._rename)
        self.hint, self.bars = label(role="muted", wrap=True), Bars("What sets it apart", session.theme)
        self.setLayout(
            column(scrolling(frame(column(self.list, self.hint, self.bars, STRETCH, margin=10)), "Segments"))
        )

    @classmethod
    def compute(cls, request: Request) -> GroupList:
        request = request.settled
        som, evaluation = findings.segmented(request, request.require_map()), request.evaluation
        selected, lines, masks = np.asarray(request.selection.units), [], []
        for groups in filter(None, (som.segments, som.regions)):
            for index, name in enumerate(groups.names):
                masks.append(units := groups.of_unit == index)
                figures = f"{np.count_nonzero(units):,}", f"{evaluation.hits[units].sum():,}" if evaluation else "–"
                lines.append(Line(name, figures, colour=segment_colour(index) if groups is som.segments else ""))
        same = (index for index, units in enumerate(masks) if np.array_equal(units, selected))
        return GroupList(lines, masks, next(same, None), description(request).contrasts)

    def present(self, answer: GroupList) -> None:
        self.list.show_lines(answer.lines, answer.current)
        self.bars.show_contrasts(answer.contrasts, self.session.theme)
        subject = "the selection" if answer.current is None else answer.lines[answer.current].name
        invitation = "Click a segment to see what sets it apart. Double-click its name to change it."
        self.hint.setText(f"What sets {subject} apart" if answer.contrasts else invitation)

    def _rename(self, index: int, name: str) -> None:
        if self.is_current and self.answer and (som := self.workspace.map) and som.segments:
            if index >= len(som.segments):
                self.workspace.change_map("naming", som.with_region(self.answer.units[index], name))
            else:
                self.session.attempt(lambda: rename_segments(self.workspace, {index: name}))
                # A name that was refused must leave the list.
                self.workspace.touch()
