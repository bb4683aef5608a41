"""The units in time: how often each occurs in which period, how long it lasts, and which follows it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from somviewer.core.errors import InputError
from somviewer.core.fields.calendars import DAY
from somviewer.core.fields.occurrence import Frequencies
from somviewer.core.fields.succession import Transitions
from somviewer.core.maps.map import Map
from somviewer.core.wording import counted, number, percent
from somviewer.gui.base.controls import Choices
from somviewer.gui.base.theme import BROKEN, INK, PALETTES
from somviewer.gui.rendering.colours import Scale
from somviewer.gui.rendering.picture import KeyEntry, MapPicture
from somviewer.gui.rendering.shapes.panel_layout import PanelLayout
from somviewer.gui.rendering.shapes.time_marks import BarsLayer, CellTags, arrow_layer
from somviewer.gui.rendering.shapes.unit_plates import MOST_CAPTIONED, Captions
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.overlays import layout_for
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.map.field_display import FieldDisplay, period_frequencies, time_of, unit_transitions
from somviewer.workspace.request import Request
from somviewer.workspace.workspace import Workspace

_PERIODS = ("month", "by month"), ("season", "by season"), ("year", "by year"), ("trend", "trend")
_ARROWS = ("common", "10% or more"), ("likeliest", "the likeliest"), ("all", "all")
_SIGNIFICANT, _COMMON, _MOST_ARROWS = 0.05, 0.1, 300
_SPANS = {"year": 365 * DAY, "month": 30 * DAY, "day": DAY, "hour": 3600, "minute": 60, "second": 1}


def _periods(workspace: Workspace) -> Choices:
    """A time that is a number has no months."""
    is_dates = workspace.data and any(column.kind == "date" for column in workspace.data.with_role("time"))
    return _PERIODS if is_dates else _PERIODS[2:]


class FrequenciesView(MapView):
    name, title = "frequencies", "Frequencies"
    about = "How often each unit occurs in each month, season or year, and its trend over the years."

    def controls(self) -> list[QWidget]:
        return [OptionBox(self.session, FieldDisplay, "period", "Show", _periods)]

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        period, time = request.get(FieldDisplay).period, time_of(request)
        is_dates = time.kind == "date"
        found = period_frequencies(request, period if is_dates and period != "trend" else "year")
        # Trends are in percentage points per decade, or per 10 of a time that is a number.
        trends, per = found.trend * 1000, "decade" if is_dates or time.reason == "years" else f"10 of {time.name}"
        marks = np.where(found.p_value < _SIGNIFICANT, "*", "")
        texts = [f"{each:+z.1f}{mark}" * bool(np.isfinite(each)) for each, mark in zip(trends, marks, strict=True)]
        key = [KeyEntry("text", f"Numbers: percentage points per {per}; * p < {_SIGNIFICANT}")]
        if period != "trend":
            return [_bars(request, som, found, found.by if is_dates else time.name, texts, key)]
        if np.isnan(trends).all():
            raise InputError(f"A trend needs 3 complete years, and the data has {int(found.is_complete.sum())}.")
        reach = float(np.abs(trends).max()) or 1
        scale = Scale(PALETTES["diverging"], -reach, reach, title=f"points per {per}")
        title, layout, tags = "Trend of each unit's frequency", layout_for(request, som), CellTags(texts, 34)
        return [MapPicture(title, som, layout, trends, scale, key=tuple(key), reading=texts.__getitem__, content=tags)]


def _bars(
    request: Request, som: Map, found: Frequencies, by: str, trends: list[str], trend_key: list[KeyEntry]
) -> MapPicture:
    is_yearly, totals = found.by == "year", found.counts.sum(0)
    times = found.times if is_yearly else np.arange(len(found.periods), dtype=float)
    step = float(np.diff(times).min()) if len(times) > 1 else 1
    width = step / (np.ptp(times) + step)
    places, texts = (times - times[0]) / step * width + width / 2, [percent(each) for each in totals / totals.sum()]
    key, lines, is_firm = (
        [KeyEntry("cell", f"share of each {by}'s rows", request.theme.accent)],
        None,
        np.ones(len(times), bool),
    )
    if is_yearly and np.isfinite(found.trend).all():
        is_firm, texts = found.is_complete, trends
        ends = np.flatnonzero(is_firm)[[0, -1]]
        heights = found.shares[is_firm].mean(0)[:, None] + np.outer(found.trend, times[ends] - times[is_firm].mean())
        lines = np.stack(np.broadcast_arrays(places[ends], heights), -1)
        key += [KeyEntry("cell", "incomplete year", request.theme.faint)] * (not is_firm.all())
        key += [KeyEntry("line", "trend", BROKEN), *trend_key * (som.units <= MOST_CAPTIONED)]
    elif som.units <= MOST_CAPTIONED:
        key.append(KeyEntry("text", "Percentages: each unit's share of all rows."))
    top, is_small = 1.04 * float(np.nanmax(found.shares)), som.units <= MOST_CAPTIONED
    names = [name[0] for name in found.periods] if found.by == "month" else found.periods
    if is_small and som.grid and som.grid.lattice == "rect":
        layout = PanelLayout.of(layout_for(request, som), 1.7, 0.13, (0.22, 0.12))
    else:
        layout = PanelLayout.of(layout_for(request, som), 1.25, 0.24 * is_small)
        key.append(KeyEntry("text", f"Across: {found.periods[0]} to {found.periods[-1]}. Up: 0 to {percent(top, 0)}."))
    layers = (BarsLayer(found.shares, top, places, width, names, is_firm, lines, times if is_yearly else None),)
    return MapPicture(
        f"Frequency by {by}",
        som,
        layout,
        np.zeros(0),
        layers=layers,
        key=tuple(key),
        reading=texts.__getitem__,
        content=Captions(texts),
    )


class TransitionsView(MapView):
    name, title = "transitions", "Transitions"
    about = "How often each unit is followed by itself, and arrows to the units that follow it otherwise."

    def controls(self) -> list[QWidget]:
        help_text = "Which transitions get an arrow, by their share of the steps that start from their unit."
        return [OptionBox(self.session, FieldDisplay, "arrows", "Arrows", _ARROWS, help_text)]

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        found, wanted, time = unit_transitions(request), request.get(FieldDisplay).arrows, time_of(request)
        moves = np.flatnonzero(
            (found.sources != found.targets) & (found.probabilities >= _COMMON * (wanted == "common"))
        )
        moves = found.likeliest if wanted == "likeliest" else moves
        shown = moves[np.argsort(-found.counts[moves], kind="stable")[:_MOST_ARROWS]]
        # On a large map a unit has few rows, and their shares would make chance look strong.
        sizes = found.probabilities[shown] if som.units <= MOST_CAPTIONED else found.counts[shown]
        key = [KeyEntry("text", _steps_text(found, time.kind == "date"))]
        if len(shown):
            widest = (
                percent(sizes.max(), 0) + " of a unit's steps"
                if som.units <= MOST_CAPTIONED
                else counted(int(sizes.max()), "step")
            )
            some = f"; the {len(shown)} commonest of {len(moves):,}" * (len(moves) > len(shown))
            key.insert(0, KeyEntry("line", f"to the next unit; widest: {widest}{some}", INK))
        texts = [percent(each, 0) * bool(np.isfinite(each)) for each in found.persistence.tolist()]

        def reading(unit: int) -> str:
            return f"stays {texts[unit]}, lasts {number(found.duration[unit], 2)} steps" if texts[unit] else ""

        scale = Scale.fitted(PALETTES["blues"][:3], found.persistence, "percent", title="persistence")
        arrows = arrow_layer(found.sources[shown], found.targets[shown], sizes / (sizes.max(initial=0) or 1))
        picture = MapPicture("Persistence and transitions", som, layout_for(request, som), found.persistence, scale)
        return [replace(picture, layers=(arrows,), key=tuple(key), reading=reading, content=CellTags(texts, 70))]


def _steps_text(found: Transitions, is_dates: bool) -> str:
    step = f"{found.step:g}"
    if is_dates:
        name, size = next((each for each in _SPANS.items() if found.step >= 0.93 * each[1]), ("second", 1))
        step = f"{(count := round(found.step / size, 0 if size > DAY else 3)):g} {name}{'s' * (count != 1)}"
    within = f" within each {found.by}" * bool(found.by)
    gaps = f"; none across {counted(found.gaps, 'gap')} in time" * bool(found.gaps)
    return f"{counted(int(found.counts.sum()), 'step')} of {step}{within}{gaps}"
