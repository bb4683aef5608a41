"""Component planes: each feature over the map, in the data's own units."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from somviewer.core.analysis.explanation import flags
from somviewer.core.analysis.summaries import order_planes
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.wording import number, percent
from somviewer.gui.base.controls import described, having
from somviewer.gui.base.mac import CONTROL
from somviewer.gui.base.theme import VIRIDIS
from somviewer.gui.rendering.colours import Scale
from somviewer.gui.rendering.picture import KeyEntry, MapPicture
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.overlays import layout_for
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.request import Request
from somviewer.workspace.view_options import Display

_MOST_PLANES = 300


class ComponentsView(MapView):
    name, title = "components", "Components"
    about = f"Each feature's value over the map. If they do not all fit, the wheel scrolls and {CONTROL}+wheel zooms."

    def controls(self) -> list[QWidget]:
        orders = [("columns", "as in the data"), ("similarity", "by similarity")]
        self.search = having(QLineEdit(placeholderText="Find a feature", clearButtonEnabled=True), maximumWidth=150)
        self.search.setText(self.workspace.get(Display).find_planes)
        self.search.textChanged.connect(lambda text: self.workspace.set(Display, find_planes=text))
        described(self.search, "Find a feature", "Show only these features. Part several names with commas.")
        return [OptionBox(self.session, Display, "planes", "Order", orders), self.search]

    def refresh(self) -> None:
        if self.search.text() != (wanted := self.workspace.get(Display).find_planes):
            self.search.setText(wanted)

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        display = request.get(Display)
        by_similarity = display.planes == "similarity" and not request.live
        order = request.memo(order_planes, som, key=(som.codebook,)) if by_similarity else range(len(som.names))
        terms = [term.strip().casefold() for term in display.find_planes.split(",") if term.strip()] or [""]
        features = [feature for feature in order if any(term in som.names[feature].casefold() for term in terms)]
        if not features:
            raise InputError(f"No feature has '{display.find_planes}' in its name.")
        units = {column.name: column.unit for column in request.data.columns} if request.data else {}
        pictures = [_plane(request, som, each, units.get(som.names[each], "")) for each in features[:_MOST_PLANES]]
        if len(features) > _MOST_PLANES:
            more = KeyEntry("text", f"The first {_MOST_PLANES} of {len(features):,} features. Find the others by name.")
            pictures[0] = replace(pictures[0], key=(more,))
        return pictures


def _plane(request: Request, som: Map, feature: int, unit: str) -> MapPicture:
    """Coloured in the units in which the map measures, so that the scale follows the column's transform."""
    values, name = som.codebook[:, feature].copy(), som.names[feature]
    is_flag = som.recipe.features[feature].category is not None or _is_flag(request, feature)
    scaling = som.scaling.of_feature(feature)
    scale = Scale.fitted(VIRIDIS, values, "percent" if is_flag else "number", scaling=scaling)

    def reading(unit: int) -> str:
        return (percent if is_flag else number)(scale.in_data_units([values[unit]])[0], 0 if is_flag else 4)

    return MapPicture(
        f"{name} ({unit})" if unit else name, som, layout_for(request, som), values, scale, reading=reading
    )


def _is_flag(request: Request, feature: int) -> bool:
    return bool(request.evaluation and flags(request.evaluation.data)[feature])
