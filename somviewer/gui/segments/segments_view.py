"""The map in its segments, with a slider for their number."""

from dataclasses import dataclass

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from somviewer.core.maps.map import Map
from somviewer.core.segmentation.segmenting import Divisions, divide, segment
from somviewer.core.wording import counted
from somviewer.gui.base.controls import button, combo, described, fill_combo, frame, having, label, row
from somviewer.gui.rendering.colours import blended, packed, segment_colour
from somviewer.gui.rendering.picture import KeyEntry, MapPicture
from somviewer.gui.rendering.sheet import MapPictures
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.overlays import decorated, layout_for
from somviewer.workspace.map import findings
from somviewer.workspace.request import Request

METHODS = (("auto", "Automatic"), ("ward", "Ward"), ("kmeans", "k-means"))


@dataclass(frozen=True, eq=False, kw_only=True)
class SegmentedMap(MapPictures):
    clustering: Divisions


class SegmentsView(MapView):
    name, title, about = "clusters", "Segments", "Groups of similar units. Name them in the panel on the right."

    def controls(self) -> list[QWidget]:
        help_text = "Ward's segments are connected on the map. Those of k-means may come in pieces."
        self.method = combo("Method", METHODS, help_text, letters=6)
        self.method.currentIndexChanged.connect(self._change_method)
        self.slider = described(
            having(QSlider(Qt.Orientation.Horizontal), pageStep=1, minimumWidth=110), "Number of segments"
        )
        self.slider.valueChanged.connect(self._change_count)
        self.count = having(label(role="strong"), minimumWidth=18)
        self.suggested = button("Suggested", lambda: self._change_count(None), "link")
        return [self.method, frame(row(self.slider, self.count, self.suggested))]

    @classmethod
    def compute(cls, request: Request) -> SegmentedMap:
        request = request.settled
        som, evaluation = findings.segmented(request, request.require_map()), request.evaluation
        segments = som.segments
        assert segments
        key = [KeyEntry("cell", name, segment_colour(index)) for index, name in enumerate(segments.names[:21])]
        colours = packed([segment_colour(index) for index in range(len(segments))])[segments.of_unit]
        if evaluation and (empty := evaluation.hits == 0).any():
            colours[empty] = blended(colours[empty], request.theme.surface, 0.6)
            key.append(KeyEntry("text", "faded: no rows"))
        title = f"{counted(len(segments), 'segment')} ({dict(METHODS).get(segments.method)})"
        reading = segments.unit_names().__getitem__
        picture = MapPicture(title, som, layout_for(request, som), colours, key=tuple(key), reading=reading)
        clustering = request.memo(
            divide, som, findings.training_data(request, som), segments.method, key=(som.codebook, segments.method)
        )
        return SegmentedMap(decorated(request, [picture], segments=True), clustering=clustering)

    def present(self, answer: MapPictures) -> None:
        super().present(answer)
        assert isinstance(answer, SegmentedMap)
        count, clustering = len(answer.pictures[0].map.segments or ()), answer.clustering
        fill_combo(self.method, METHODS, clustering.method)
        with QSignalBlocker(self.slider):
            self.slider.setRange(clustering.counts[0], clustering.counts[-1])
            self.slider.setValue(count)
        self.count.setText(str(count))
        self.suggested.setText(f"Suggested: {clustering.suggested}")

    def _change_count(self, count: int | None) -> None:
        if self.is_current and isinstance(self.answer, SegmentedMap) and (som := self.workspace.map):
            self._change(self.answer.clustering.applied(som, count))

    def _change_method(self) -> None:
        method, count = self.method.currentData(), self.slider.value()
        self.session.ask(
            lambda request: segment(som := request.require_map(), findings.training_data(request, som), count, method),
            self._change,
        )

    def _change(self, new: Map) -> None:
        if som := self.workspace.map:
            self.workspace.change_map("change of segments", som.replace(segments=new.segments), merge=True)
