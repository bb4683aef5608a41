"""A target on the map: what each unit predicts, how sure it is, and where it goes wrong."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.palettes import CLASSES, class_colour
from somviewer.core.prediction.target import Prediction, Target
from somviewer.core.wording import number
from somviewer.gui.base.theme import VIRIDIS
from somviewer.gui.rendering.colours import Scale, blended, packed
from somviewer.gui.rendering.picture import Discs, KeyEntry, MapPicture
from somviewer.gui.rendering.sheet import MapPictures
from somviewer.gui.views.main_maps import shaded
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.overlays import layout_for
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.predict.assessment import Assessment, Predicting, assessment
from somviewer.workspace.request import Request

_CELLS = ("prediction", "prediction"), ("sureness", "how sure"), ("errors", "errors")
_MOST_IN_KEY = 24


class TargetMap(MapView):
    name, title = "target", "On the map"
    about = "What the map predicts for a row in each unit. The discs are the rows on show, by their true values."

    def controls(self) -> list[QWidget]:
        return [OptionBox(self.session, Predicting, "cells", "Show", _CELLS, letters=8)]

    @classmethod
    def compute(cls, request: Request) -> MapPictures:
        return super().compute(request.settled)

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        found, cells = assessment(request), request.get(Predicting).cells
        if cells == "errors":
            return [_errors(request, som, found)]
        units = request.memo(Target.of_units, found.target, som.codebook)
        if cells == "sureness":
            return [_sureness(request, som, units)]
        return [(_classes if found.target.classes else _numbers)(request, som, found, units)]


def _classes(request: Request, som: Map, found: Assessment, units: Prediction) -> MapPicture:
    """A cell is the paler, the nearer its class's probability is to chance."""
    names, codes, surface = found.target.classes, units.values.astype(int), request.theme.surface
    own = [QColor(class_colour(n)).darker(100 + 55 * (n // len(CLASSES) % 4)).name() for n in range(len(names))]
    has_discs = found.truth is not None and len(names) <= len(CLASSES)
    lead = np.round((units.sureness - 1 / len(names)) / max(1 - 1 / len(names), 0.5), 1)
    colours = packed(own)[codes]
    for level in np.unique(lead).tolist():
        strength = 0.15 + (0.5 if has_discs else 0.85) * level
        colours[lead == level] = blended(colours[lead == level], surface, 1 - strength)
    shown = np.sort(np.argsort(-found.target.mean, kind="stable")[:_MOST_IN_KEY]).tolist()
    key = [*(KeyEntry("cell", names[n], own[n]) for n in shown), KeyEntry("text", "fainter: less sure")]
    picture = MapPicture(
        f"Predicted {found.target.name}",
        som,
        layout_for(request, som),
        colours,
        key=tuple(key),
        reading=lambda unit: f"{names[codes[unit]]}, {units.sureness[unit]:.0%}",
    )
    if not has_discs:
        return picture
    counts = request.memo(_class_counts, found, key=(found.evaluation, found.target))
    discs = Discs(_radii(counts.sum(1)), packed(own)[counts.argmax(1)], counts)
    return replace(picture, discs=discs, key=(*key, KeyEntry("text", "discs: the rows' true classes")))


def _class_counts(found: Assessment) -> np.ndarray:
    assert found.evaluation and found.truth is not None
    counted, width = found.evaluation.is_mapped & ~np.isnan(found.truth), len(found.target.classes)
    cells = found.evaluation.bmu[counted].astype(int) * width + found.truth[counted].astype(int)
    return np.bincount(cells, minlength=found.evaluation.map.units * width).reshape(-1, width)


def _numbers(request: Request, som: Map, found: Assessment, units: Prediction) -> MapPicture:
    def reading(unit: int) -> str:
        return f"{number(units.values[unit])} ± {number(units.sureness[unit], 2)}"

    name, evaluation = found.target.name, found.evaluation
    scale = Scale.fitted(VIRIDIS, units.values, title=name)
    picture = shaded(request, f"Predicted {name}", som, units.values, scale, reading=reading)
    if not evaluation or found.truth is None:
        return picture
    means = request.memo(type(evaluation).per_unit, evaluation, found.truth)
    scale = Scale.fitted(VIRIDIS, np.append(units.values, means), title=name)
    discs = Discs(_radii(evaluation.hits * ~np.isnan(means)), scale.colours(means))
    return replace(picture, scale=scale, discs=discs, key=(KeyEntry("disc", "the rows' true mean", VIRIDIS[4]),))


def _radii(counts: np.ndarray) -> np.ndarray:
    return np.where(counts > 0, 0.33 * np.sqrt(0.1 + 0.9 * counts / max(counts.max(), 1)), 0)


def _sureness(request: Request, som: Map, units: Prediction) -> MapPicture:
    name, values, theme = units.target.name, units.sureness, request.theme
    if not units.target.classes:
        return shaded(request, f"Spread of {name}", som, values, Scale.fitted(theme.warm, values, title="spread"))
    scale = Scale(tuple(theme.blues), 1 / len(units.target.classes), 1, "percent", "confidence")
    return shaded(request, f"Confidence in {name}", som, values, scale, reading=lambda unit: f"{values[unit]:.0%}")


def _errors(request: Request, som: Map, found: Assessment) -> MapPicture:
    scores, evaluation, name = found.require_scores(), found.evaluation, found.target.name
    if not (found.is_own and evaluation):
        raise InputError(f"These rows do not have '{name}', so their errors are not known.")
    errors = np.full(len(evaluation.bmu), np.nan)
    errors[scores.rows] = scores.errors
    values = evaluation.per_unit(errors)
    if scores.classes:
        scale = Scale(tuple(request.theme.warm), 0, float(np.nanmax(values)) or 1, "percent", "share wrong")
    else:
        scale = Scale.fitted(request.theme.warm, values, title="mean error")
    return shaded(request, f"Errors in {name} on held-out rows", som, values, scale)
