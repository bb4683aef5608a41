"""The profile table, and how well the segments agree with a label."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QMargins

from somviewer.core.segmentation.agreement import Agreement
from somviewer.core.segmentation.profiles import Profile, Trait
from somviewer.core.wording import percent
from somviewer.gui.base.controls import button, column, combo, described, fill_combo, frame, having, label, row
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.rendering.marks import CENTRE
from somviewer.gui.segments.profile_grid import ProfileGrid
from somviewer.gui.segments.segment_commands import ask_name
from somviewer.workspace.map.segment_findings import (
    SegmentOptions,
    current_agreements,
    current_profile,
    segmented_map,
    touched_segments,
)
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Mode

_STATISTICS = (("mean", "Means"), ("median", "Medians"))
_ABOUT_AGREEMENT = (
    "The adjusted Rand index (ARI) is 1 if the segments are the label's classes, and about 0 if they are unrelated. "
    "Purity is the share of rows that have their segment's commonest class. The baseline is that with no segments."
)


@dataclass(frozen=True, eq=False)
class ShownProfile:
    profile: Profile
    of_unit: np.ndarray
    agreements: list[Agreement]


class ProfilePanel(AnswerPanel[ShownProfile]):
    name, title = "profile", "Profile"
    about = "Each segment beside all rows. Orange is above them and blue below. Labels are in italics."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.grid, self.message = ProfileGrid(session.theme), having(label(role="muted", wrap=True), alignment=CENTRE)
        self.grid.segment_picked.connect(self._select)
        self.grid.trait_picked.connect(self._show_boxes)
        self.grid.naming_asked.connect(partial(ask_name, session))
        self.statistic = combo("Statistic", _STATISTICS, "What the table shows of a column of numbers.", letters=6)
        self.label = combo("Label to compare with", letters=7)
        for box, field in ((self.statistic, "statistic"), (self.label, "label")):
            box.currentIndexChanged.connect(
                lambda _, b=box, f=field: self.workspace.set(SegmentOptions, **{f: b.currentData()})
            )
        about = "Name the unnamed segments after their strongest traits."
        self.suggest = button("Suggest names", partial(session.commanded.emit, "suggest_names"), help_text=about)
        about = "Write the profile as a workbook or a table."
        self.export = button("Export…", partial(session.commanded.emit, "export_segments"), help_text=about)
        self.tools = frame(row(self.statistic, self.suggest, self.export, spacing=4))
        self.agreement = described(label(wrap=True), "Agreement", _ABOUT_AGREEMENT)
        footer = having(
            row(label("Against", "muted"), self.label, self.agreement), contentsMargins=QMargins(6, 4, 6, 6)
        )
        footer.setStretch(2, 1)
        self.footer = having(frame(footer), visible=False)
        self.setLayout(column(self.message, self.grid, self.footer, margin=2, spacing=0))
        self.setFocusProxy(self.grid)

    @classmethod
    def compute(cls, request: Request) -> ShownProfile:
        request = request.settled
        return ShownProfile(current_profile(request), segmented_map(request)[1].of_unit, current_agreements(request))

    def present(self, answer: ShownProfile) -> None:
        options = self.workspace.get(SegmentOptions)
        self._show_parts(True, bool(answer.agreements))
        fill_combo(self.statistic, _STATISTICS, options.statistic)
        self.grid.show_profile(answer.profile, options.statistic, touched_segments(self.workspace), self.session.theme)
        fill_combo(self.label, [(each.column, each.column) for each in answer.agreements], options.label)
        if answer.agreements:
            found = answer.agreements[self.label.currentIndex()]
            purity = f"purity {percent(found.purity, 0)} (baseline {percent(found.baseline, 0)})"
            self.agreement.setText(f"ARI {found.adjusted_rand:z.2f}, {purity}")

    def explain(self, problem: str) -> None:
        self.message.setText(problem)
        self._show_parts(False, False)

    def _show_parts(self, table: bool, footer: bool) -> None:
        for part, is_shown in ((self.message, not table), (self.grid, table), (self.footer, footer)):
            part.setVisible(is_shown)
        for control in (self.statistic, self.suggest, self.export):
            control.setEnabled(table)

    def _select(self, index: int, mode: Mode) -> None:
        if self.answer:
            self.select_units(np.flatnonzero(self.answer.of_unit == index), mode)

    def _show_boxes(self, trait: Trait) -> None:
        self.workspace.set(SegmentOptions, boxes=trait.name)
