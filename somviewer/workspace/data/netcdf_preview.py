"""What the dialog for NetCDF files shows: the first time step of the whole grid, and what the choices would read."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from somviewer.core.errors import InputError
from somviewer.core.fields.row_shapes import FieldFeatures
from somviewer.core.limits import is_large
from somviewer.core.wording import counted
from somviewer.formats.geo.grid_cuts import Region, extent_of
from somviewer.formats.geo.netcdf import Catalogue, extract
from somviewer.formats.geo.netcdf_rows import NetcdfRows

_SIDE = 240


@dataclass(frozen=True, eq=False)
class FieldPreview:
    """`values` is 1 x the features of `part`, if the variable is a field. `extent` is all that it covers."""

    summary: str
    problem: str = ""
    part: FieldFeatures | None = None
    values: np.ndarray | None = None
    extent: Region | None = None
    caption: str = ""
    has_dates: bool = False


def field_preview(found: Catalogue, choice: dict[str, Any]) -> FieldPreview:
    """`choice` has the options of `extract`. The picture shows even where they are at fault."""
    try:
        preview = _picture(found, choice)
    except InputError as error:
        return FieldPreview("", str(error))
    try:
        return replace(preview, summary=_summary(found, choice))
    except InputError as error:
        return replace(preview, problem=str(error))


def _picture(found: Catalogue, choice: dict[str, Any]) -> FieldPreview:
    if not choice["variable"]:
        raise InputError("Choose a variable.")
    stored = found[choice["variable"][0]][0]
    extent = region = None
    if stored.latitudes is not None and stored.longitudes is not None:
        extent = west, east, south, north = extent_of(stored.latitudes, stored.longitudes)
        if (wanted := choice.get("region")) and east - west > 340:
            start, width = (wanted[0] - west) % 360, (wanted[1] - wanted[0]) % 360
            # The globe turns so that a region across its edge shows in one piece.
            region = (
                (wanted[0] + width / 2 - 180, wanted[0] + width / 2 + 180, south, north)
                if start + width > 360
                else None
            )
    thin = math.ceil(max((len(axis.values) for axis in stored.across), default=1) / _SIDE)
    level = choice.get("level") if stored.level else None
    whole = extract({stored.name: [stored]}, variable=stored.name, level=level, region=region, thin=thin)
    [(name, series)] = whole.series.items()
    has_dates = any(column.kind == "date" for column in whole.columns)
    if not (field := whole.field(name)):
        return FieldPreview("", has_dates=has_dates)
    source = NetcdfRows((series,))
    try:
        values = source.read(slice(0, 1))
    finally:
        source.close()
    caption = ", ".join([field.title, *(column.text(0) for column in whole.columns[:1])])
    part = FieldFeatures(field, np.arange(len(series.cells)), series.cells)
    return FieldPreview("", "", part, np.where(np.isinf(values), np.nan, values), extent, caption, has_dates)


def _summary(found: Catalogue, choice: dict[str, Any]) -> str:
    chosen = extract(found, **choice)
    source = NetcdfRows(tuple(chosen.series.values()))
    rows, size = source.shape[0], math.prod(source.shape) * source.dtype.itemsize
    times = [
        f", {each.text(0)} to {each.text(rows - 1)}" for each in chosen.columns if each.role == "time" and rows > 1
    ]
    grids = dict.fromkeys(" × ".join(map(str, each.parts[0].cut.shape or (1,))) for each in chosen.series.values())
    sentences = [
        f"{counted(rows, 'row')}{''.join(times)}.",
        f"{counted(source.shape[1], 'cell')} in each ({', '.join(grids)}), {max(size / 1e6, 0.1):,.1f} MB.",
        *["It is read in chunks, since it is large."] * is_large(size),
        *["Training needs more than one time step."] * (rows < 2),
    ]
    return " ".join([*sentences, *chosen.notes])
