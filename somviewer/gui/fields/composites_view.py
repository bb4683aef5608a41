"""Composites: other data, averaged over the dates of each unit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from somviewer.core.data.columns import distinct_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.fields.compositing import Composites
from somviewer.core.maps.map import Map
from somviewer.core.wording import number
from somviewer.formats.files import NETCDF_SUFFIXES, is_netcdf, stem_of
from somviewer.formats.reading import read_data
from somviewer.formats.registry import formats
from somviewer.gui.base.controls import Choices
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import PALETTES, VIRIDIS
from somviewer.gui.fields.netcdf_dialog import NetcdfDialog
from somviewer.gui.rendering.colours import Scale
from somviewer.gui.rendering.picture import KeyEntry, MapPicture
from somviewer.gui.rendering.shapes.plates import Plates, plates_of
from somviewer.gui.rendering.shapes.unit_plates import plate_picture
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.overlays import layout_for
from somviewer.gui.views.shaped_rows import field_title
from somviewer.gui.widgets.asking import ask_to_open
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.map.field_display import FieldDisplay, other_data, unit_composites
from somviewer.workspace.request import Request
from somviewer.workspace.state import DataEntry
from somviewer.workspace.workspace import Workspace

_VARIABLE, _FILE = "\0variable", "\0file"
_ANOMALIES = ("none", "values"), ("mean", "minus the mean"), ("month", "minus the month's")
_MOST_FIELDS, _MOST_COLUMNS = 4, 60


class CompositesView(MapView):
    name, title = "composites", "Composites"
    about = "The mean of another variable or file over each unit's rows, matched by date."

    def controls(self) -> list[QWidget]:
        self.source = SourceBox(self.session)
        return [self.source, OptionBox(self.session, FieldDisplay, "composite_anomalies", "Show", _ANOMALIES)]

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        found, layout = unit_composites(request), layout_for(request, som)
        rows, matched = request.require_evaluation().mapped_rows, int(found.counts.sum())
        some = f"{matched:,} of {rows:,}" if matched < rows else f"{rows:,}"
        key: tuple[KeyEntry, ...] = (
            KeyEntry("text", f"Means over each unit's n rows; {some} rows matched by {found.matched_by}."),
        )
        captions, is_anomaly = [f"n = {count:,}" for count in found.counts.tolist()], bool(found.anomalies)
        pictures = [
            plate_picture(
                f"Composites: {field_title(part.field, is_anomaly)}",
                som,
                layout,
                request.memo(_plates, found, name),
                captions,
                key,
            )
            for name, part in list(found.fields.items())[:_MOST_FIELDS]
        ]
        if (left := len(found.fields) - _MOST_FIELDS if pictures else len(found.names) - _MOST_COLUMNS) > 0:
            key += (KeyEntry("text", f"{left:,} more are not drawn. Give some the role 'ignored' in Data."),)
        pictures = pictures or [
            MapPicture(name, som, layout, values, _scale(values, is_anomaly), reading=_reading(values, captions))
            for name, values in zip(found.names[:_MOST_COLUMNS], found.values.T, strict=False)
        ]
        return [replace(each, key=key) for each in pictures]


def _plates(found: Composites, name: str) -> Plates:
    return plates_of(found.fields[name], found.values, bool(found.anomalies)).prepared()


def _scale(values: np.ndarray, is_anomaly: bool) -> Scale:
    reach = float(np.abs(np.nan_to_num(values)).max())
    return Scale(PALETTES["diverging"], -reach, reach) if is_anomaly else Scale.fitted(VIRIDIS, values)


def _reading(values: np.ndarray, captions: Sequence[str]) -> Any:
    return lambda unit: f"{number(values[unit])}, {captions[unit]}"


class SourceBox(OptionBox):
    """The other open data, and the ways to open more without leaving the map."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, FieldDisplay, "other", "Of", _sources, "The data to average.", letters=12)

    def current(self) -> Any:
        other = other_data(self.workspace.state, self.workspace.get(FieldDisplay).other)
        return other.name if other else ""

    def _choose(self) -> None:
        chosen, data = self.box.currentData(), self.workspace.data
        if chosen not in (_VARIABLE, _FILE):
            super()._choose()
            return
        self.refresh()
        if chosen == _VARIABLE and data and data.path:
            self._open(list(data.files))
        else:
            kinds = [
                ("Data", [suffix for each in formats("data") for suffix in each.suffixes]),
                ("NetCDF", NETCDF_SUFFIXES),
            ]
            ask_to_open(self.session.window, "Data for composites", kinds, self._open)

    def _open(self, paths: list[Path]) -> None:
        def read(options: dict[str, Any], anomalies: str | None = None) -> None:
            name = " ".join([stem_of(paths[0]), *options["variable"]]) if "variable" in options else None
            self.session.run(
                f"Opening {paths[0].name}",
                lambda _: read_data(paths[0] if options else paths, name=name, **options),
                lambda data: self._add(data, paths[0], options, anomalies),
            )

        if all(map(is_netcdf, paths)):
            recipe = self.workspace.map.recipe if self.workspace.map else None
            usual = ("month" if recipe.climatology.is_monthly else "mean") if recipe and recipe.climatology else None
            NetcdfDialog(self.session, paths, {}, usual, read, for_composites=True).open()
        else:
            read({})

    def _add(self, data: Dataset, path: Path, options: dict[str, Any], anomalies: str | None) -> None:
        entries = self.workspace.state.datasets
        name = distinct_names([*(each.name for each in entries), data.name])[-1]
        self.workspace.commit("open", datasets=(*entries, DataEntry(data, name, path=path, read_options=options)))
        self.workspace.set(FieldDisplay, other=name, composite_anomalies=anomalies or "none")


def _sources(workspace: Workspace) -> Choices:
    data = workspace.data
    others = [(entry.name, entry.name) for entry in workspace.state.datasets if entry is not data]
    variable = [(_VARIABLE, "Another variable…")] * bool(data and data.path and is_netcdf(data.path))
    return [*(others or [("", "Choose…")]), *variable, (_FILE, "Another file…")]
