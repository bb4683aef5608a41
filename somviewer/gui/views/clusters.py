"""Clusters of units, with a slider for their number."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.wording import counted
from somviewer.gui.views.colours import blended, cluster_colour, packed
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.picture import KeyEntry, MapPicture
from somviewer.gui.widgets import button, combo, described, fill_combo, frame, having, label, row
from somviewer.workspace import findings

METHODS = (("ward", "Ward"), ("kmeans", "k-means"))


class ClustersView(MapView):
    name, title, about = "clusters", "Clusters", "Groups of similar units. Name them in the panel on the right."
    shows_clusters = True

    def controls(self) -> list[QWidget]:
        help_text = "Ward's clusters are connected on the map. Those of k-means may come in pieces."
        self.method = combo("Clustering method", METHODS, help_text, letters=6)
        self.method.currentIndexChanged.connect(lambda: self._change(cluster_method=self.method.currentData()))
        self.slider = described(
            having(QSlider(Qt.Orientation.Horizontal), pageStep=1, minimumWidth=110), "Number of clusters"
        )
        self.slider.valueChanged.connect(lambda count: self._change(cluster_count=count))
        self.count = label(role="strong")
        self.count.setMinimumWidth(18)
        self.suggested = button("Suggested", lambda: self._change(cluster_count=0), "link")
        return [self.method, frame(row(self.slider, self.count, self.suggested))]

    def pictures(self, som: Map, evaluation: Evaluation | None) -> Sequence[MapPicture]:
        if self.workspace.live or not (entry := self.workspace.entry):
            raise InputError("The clusters appear when training is over.")
        found = findings.clusters(self.workspace, entry)
        count, theme = len(found.names), self.session.theme
        fill_combo(self.method, METHODS, entry.cluster_method)
        with QSignalBlocker(self.slider):
            self.slider.setRange(found.clustering.fewest, found.clustering.most)
            self.slider.setValue(count)
        self.count.setText(str(count))
        self.suggested.setText(f"Suggested: {found.clustering.suggested}")
        key = [KeyEntry("cell", name, cluster_colour(index)) for index, name in enumerate(found.names[:21])]
        colours = packed([cluster_colour(index) for index in range(count)])[found.labels]
        if evaluation and (empty := evaluation.hits == 0).any():
            colours[empty] = blended(colours[empty], theme.surface, 0.6)
            key.append(KeyEntry("text", "faded: no rows"))
        title = f"{counted(count, 'cluster')} ({dict(METHODS).get(entry.cluster_method)})"

        def reading(unit: int) -> str:
            return found.names[found.labels[unit]]

        return [MapPicture(title, som, self.layout_for(som), colours, key=tuple(key), reading=reading)]

    def _change(self, **changes: Any) -> None:
        if entry := self.workspace.entry:
            self.workspace.change_map("change of clusters", entry, merge=True, **changes)
