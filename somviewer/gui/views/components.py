"""Component planes: each feature over the map, in the data's own units."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from somviewer.core.analysis.summaries import order_planes
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.wording import number
from somviewer.gui.theme import VIRIDIS
from somviewer.gui.views.colours import Scale
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.picture import MapPicture
from somviewer.gui.views.view import OptionBox
from somviewer.gui.widgets import described, having
from somviewer.workspace.options import Display


class ComponentsView(MapView):
    name, title = "components", "Components"
    about = "Each feature's value over the map. Where they do not all fit, the wheel scrolls and Ctrl+wheel zooms."

    def controls(self) -> list[QWidget]:
        orders = [("columns", "as in the data"), ("similarity", "by similarity")]
        self.search = having(QLineEdit(placeholderText="Find a feature", clearButtonEnabled=True), maximumWidth=150)
        self.search.setText(self.workspace.get(Display).find_planes)
        self.search.textChanged.connect(lambda text: self.workspace.set(Display, find_planes=text))
        described(self.search, "Find a feature", "Show only these features. Part several names with commas.")
        return [OptionBox(self.session, Display, "planes", "Order", orders), self.search]

    def pictures(self, som: Map, evaluation: Evaluation | None) -> Sequence[MapPicture]:
        display, get = self.workspace.get(Display), self.workspace.derived.get
        if self.search.text() != display.find_planes:
            self.search.setText(display.find_planes)
        by_similarity = display.planes == "similarity" and not self.workspace.live
        order = get(order_planes, som) if by_similarity else range(len(som.names))
        terms = [term.strip().casefold() for term in display.find_planes.split(",") if term.strip()] or [""]
        features = [feature for feature in order if any(term in som.names[feature].casefold() for term in terms)]
        if not features:
            raise InputError(f"No feature has '{display.find_planes}' in its name.")
        planes, layout = get(_planes, som, keep=2), self.layout_for(som)
        units = {column.name: column.unit for column in evaluation.data.columns} if evaluation else {}

        def picture(feature: int) -> MapPicture:
            (values, scale), name = planes[feature], som.names[feature]
            title = f"{name} ({units[name]})" if units.get(name) else name
            return MapPicture(title, som, layout, values, scale, reading=lambda unit: number(values[unit]))

        return [picture(feature) for feature in features]


def _planes(som: Map) -> list[tuple[np.ndarray, Scale]]:
    return [(values, Scale.over(VIRIDIS, values)) for values in np.ascontiguousarray(som.prototypes.T)]
