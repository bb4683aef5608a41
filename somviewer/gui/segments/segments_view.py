"""The map in its segments, with the controls that choose and edit them."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QMargins, QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QSlider, QWidget

from somviewer.core.maps.unit_groups import Segments, numbered
from somviewer.core.palettes import segment_colour
from somviewer.core.segmentation.segmenting import Divisions
from somviewer.core.wording import counted
from somviewer.gui.base.controls import STRETCH, button, combo, described, fill_combo, frame, having, label, row
from somviewer.gui.base.mac import CONTROL
from somviewer.gui.base.session import Session
from somviewer.gui.rendering.colours import blended, packed
from somviewer.gui.rendering.picture import KeyEntry, MapPicture
from somviewer.gui.rendering.sheet import MapPictures
from somviewer.gui.segments.brush import Brush
from somviewer.gui.segments.evidence import with_evidence
from somviewer.gui.segments.segment_commands import EDITS, change_count
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.overlays import decorated, layout_for
from somviewer.workspace.map import findings
from somviewer.workspace.map.segment_findings import (
    METHOD_TITLES,
    SegmentOptions,
    current_divisions,
    is_one_of,
    segmented_map,
    touched_segments,
    verdict,
)
from somviewer.workspace.request import NOTHING, Request
from somviewer.workspace.selection import Mode

_METHODS = tuple(METHOD_TITLES.items())
_ABOUT_METHODS = (
    "Automatic finds groups of any shape, and their number, from where the rows thin out. The others cut the map into "
    "compact parts; only Ward's are always in one piece."
)
_ABOUT_EVIDENCE = (
    "Lines join units whose rows are each other's nearest neighbours, and darker cells have denser rows. Natural "
    "borders run where both fade."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class SegmentedMap(MapPictures):
    segments: Segments
    divisions: Divisions


class SegmentsView(MapView):
    name, title = "clusters", "Segments"
    about = f"Groups of similar rows. Click selects a segment, {CONTROL}-click another, and a lasso selects units."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.verdict, self.brush = label(role="muted", wrap=True), Brush(self)
        self.edits = {
            name: button(edit.title, partial(session.commanded.emit, name), help_text=edit.about)
            for name, edit in EDITS.items()
            if edit.title
        }
        self.evidence = described(QCheckBox("Evidence"), "Evidence", _ABOUT_EVIDENCE)
        self.evidence.toggled.connect(lambda checked: self.workspace.set(SegmentOptions, evidence=checked))
        buttons = row(*self.edits.values(), self.brush.switch, self.brush.choice, STRETCH, self.evidence, spacing=4)
        finding = row(self.verdict, self.suggested)
        finding.setStretch(0, 1)
        self.body.insertLayout(0, having(finding, contentsMargins=QMargins(10, 2, 8, 0)))
        self.body.addLayout(having(buttons, contentsMargins=QMargins(8, 2, 8, 6)))

    def controls(self) -> list[QWidget]:
        self.method = combo("Method", _METHODS, _ABOUT_METHODS, letters=7)
        self.method.currentIndexChanged.connect(self._change_method)
        self.slider = having(QSlider(Qt.Orientation.Horizontal), pageStep=1, minimumWidth=60, maximumWidth=130)
        described(self.slider, "Number of segments", "The number of segments.").valueChanged.connect(self._change_count)
        self.count = having(label(role="strong"), minimumWidth=16)
        self.suggested = button("Suggested", lambda: self._change_count(None), "link", "Go to the suggested segments.")
        return [self.method, frame(row(self.slider, self.count, spacing=4))]

    @classmethod
    def compute(cls, request: Request) -> SegmentedMap:
        request = request.settled
        (som, segments), evaluation = segmented_map(request), request.evaluation
        colours = packed([segment_colour(index) for index in range(len(segments))])[segments.of_unit]
        # A name that does not fit on the map shows as a number, which a figure must explain.
        key = tuple(
            KeyEntry("cell", f"{index + 1} {name}", segment_colour(index))
            for index, name in enumerate(segments.names[:40])
            if name != numbered(index)
        )
        if evaluation and (empty := evaluation.hits == 0).any():
            colours[empty] = blended(colours[empty], request.theme.surface, 0.6)
            key += (KeyEntry("text", "faded: no rows"),)
        title = counted(len(segments), "natural segment" if segments.natural else "segment")
        reading = segments.unit_names().__getitem__
        picture = MapPicture(title, som, layout_for(request, som), colours, key=key, reading=reading)
        if request.get(SegmentOptions).evidence:
            picture = with_evidence(picture, findings.divisions(request, som, "auto").links)
        # The worst row, which stands in for an empty selection, has nothing to say about segments.
        pictures = decorated(request.with_selection(request.state.selection or NOTHING), [picture], segments=True)
        return SegmentedMap(pictures, segments=segments, divisions=current_divisions(request))

    def refresh(self) -> None:
        touched = touched_segments(self.workspace)
        for name, control in self.edits.items():
            control.setEnabled(EDITS[name].applies(len(touched)))
        with QSignalBlocker(self.evidence):
            self.evidence.setChecked(self.workspace.get(SegmentOptions).evidence)

    def present(self, answer: MapPictures) -> None:
        assert isinstance(answer, SegmentedMap)
        # On screen, the profile beside the map is its key.
        picture = answer.pictures[0]
        super().present(MapPictures([replace(picture, key=tuple(each for each in picture.key if each.mark != "cell"))]))
        segments, divisions = answer.segments, answer.divisions
        fill_combo(self.method, _METHODS, divisions.method)
        with QSignalBlocker(self.slider):
            self.slider.setRange(divisions.counts[0], divisions.counts[-1])
            self.slider.setValue(len(segments))
        self.count.setText(str(len(segments)))
        self.suggested.setText(f"Suggested: {divisions.suggested}")
        self.suggested.setVisible(not is_one_of(segments, divisions, divisions.suggested))
        self.verdict.setText(verdict(segments, divisions))
        self.brush.offer(segments)

    def _pick(self, picture: MapPicture, units: np.ndarray, mode: Mode) -> None:
        if len(units) == 1 and (segments := picture.map.segments):
            units = np.flatnonzero(segments.of_unit == segments.of_unit[units[0]])
        super()._pick(picture, units, mode)

    def _change_count(self, count: int | None) -> None:
        if self.is_current and isinstance(self.answer, SegmentedMap):
            change_count(self.workspace, self.answer.divisions, count)

    def _change_method(self) -> None:
        method = self.method.currentData()
        self.session.ask(
            lambda request: findings.divisions(request, request.require_map(), method),
            lambda found: change_count(self.workspace, found, None),
        )
