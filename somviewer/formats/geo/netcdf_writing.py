"""A map's patterns, and the unit of each row, as a NetCDF file that follows the CF conventions."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.columns import Column
from somviewer.core.errors import InputError
from somviewer.core.fields.compositing import Composites
from somviewer.core.fields.field import Field
from somviewer.core.fields.row_shapes import FieldFeatures
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.progress import report
from somviewer.formats.atomic import replacing
from somviewer.formats.files import require_suffix
from somviewer.formats.geo.cf_times import stored_times
from somviewer.formats.geo.netcdf_files import LOCK, netcdf_file

_PLACES = {"lat": ("latitude", "degrees_north"), "lon": ("longitude", "degrees_east")}
_OWN_NAMES = ("unit", "row", "col", "hits", "frequency", "time", "bmu", "second_bmu", "quantization_error", "segment")


def write_patterns(som: Map, path: str | Path, data: Any = None, *, composites: Composites | None = None) -> None:
    """Write each unit's picture and frequency to a .nc file, with one variable of units x y x x for each field.

    data: rows, or their evaluation. The file then has the BMUs and the error of each at its time, with -1 and NaN for
        a row that has no BMU, and the frequencies are theirs. Without it they are those of the training rows.
    composites: what `composites` gave for this map, to write beside the patterns.
    """
    require_suffix(Path(path), "NetCDF file")
    if not som.recipe.pictures:
        raise InputError("This map's rows have no shape, so it has no patterns. Export a table of its units instead.")
    if composites and len(composites.counts) != som.units:
        raise InputError(f"The composites are for {len(composites.counts):,} units, and the map has {som.units:,}.")
    ev = None if data is None else data if isinstance(data, Evaluation) else som.evaluate(data)
    if ev and ev.map.codebook is not som.codebook:
        ev = som.evaluate(ev.data)
    with replacing(path) as scratch, LOCK:
        try:
            with netcdf_file(scratch, "w") as file:
                _PatternWriter(file).write(som, ev, composites)
        except RuntimeError as error:
            raise OSError(str(error)) from error


class _PatternWriter:
    def __init__(self, file: Any) -> None:
        self.file = file
        self.grids: list[tuple[Field, tuple[str, ...], dict[str, str]]] = []

    def write(self, som: Map, ev: Evaluation | None, composites: Composites | None) -> None:
        settings = {key: value for key, value in som.settings.items() if not isinstance(value, np.ndarray)}
        about = {"title": f"{som.name}: {som.graph}", "source": "somviewer", "training_data": som.training.data_name}
        self.file.setncatts({"Conventions": "CF-1.8", **about, "training_settings": str(settings)})
        self.add("unit", ("unit",), np.arange(som.units), long_name="unit of the self-organizing map")
        if som.grid:
            for name, values in zip(("row", "col"), np.divmod(np.arange(som.units), som.grid.cols), strict=True):
                self.add(name, ("unit",), values, long_name=f"{name} of the unit on the map, from 0")
        if (hits := ev.hits if ev else som.training.hits) is not None:
            self.add("hits", ("unit",), hits, long_name="number of rows that have the unit as their BMU")
            self.add("frequency", ("unit",), hits / (hits.sum() or 1), long_name="share of the rows", units="1")
        if som.segments:
            self.add("segment", ("unit",), som.segments.of_unit, names="; ".join(som.segments.names))
        self.pictures(som.recipe.pictures, som.prototypes, "", som.recipe.climatology is not None)
        if composites:
            self.pictures(composites.fields, composites.values, "_composite", bool(composites.anomalies))
        if ev:
            along = self.time(next(iter(ev.data.with_role("time")), None))
            self.add("bmu", along, ev.bmu, long_name="best-matching unit, or -1")
            self.add("second_bmu", along, ev.second_bmu, long_name="second best-matching unit, or -1")
            self.add("quantization_error", along, ev.distance, long_name="distance to the BMU in scaled units")

    def pictures(self, parts: dict[str, FieldFeatures], values: np.ndarray, suffix: str, is_anomaly: bool) -> None:
        stems = [name.split()[0] for name in parts]
        for stem, (name, part) in zip(stems, parts.items(), strict=True):
            report(0)
            field, name = part.field, re.sub(r"[^A-Za-z0-9_]", "_", name if stems.count(stem) > 1 else stem)[:200]
            dimensions, about = self.grid(field)
            about = about | {"long_name": f"{field.title or field.name}{' anomaly' * is_anomaly}", "units": field.unit}
            name += suffix
            while name in _OWN_NAMES or name in self.file.variables or name in self.file.dimensions:
                name += "_"
            self.add(name, ("unit", *dimensions), part.pictures(values), **about)

    def grid(self, field: Field) -> tuple[tuple[str, ...], dict[str, str]]:
        """The dimensions of a field, and the attributes that name its coordinates. Fields share equal grids."""
        for other, dimensions, about in self.grids:
            if all(
                np.array_equal(getattr(other, key), getattr(field, key)) for key in ("shape", "latitudes", "longitudes")
            ):
                return dimensions, about
        suffix = f"_{len(self.grids) + 1}" if self.grids else ""
        names = (*(_PLACES if field.is_regular else "yx"), "colour")
        dimensions, about = tuple(name + suffix for name in names[: len(field.shape)]), {}
        for (name, (standard, units)), values in zip(_PLACES.items(), (field.latitudes, field.longitudes), strict=True):
            if values is not None:
                own = (name + suffix,) if field.is_regular else dimensions
                self.add(name + suffix, own, values, standard_name=standard, units=units)
                about = {} if field.is_regular else {"coordinates": f"lat{suffix} lon{suffix}"}
        self.grids.append((field, dimensions, about))
        return dimensions, about

    def time(self, column: Column | None) -> tuple[str]:
        if column is None:
            return ("sample",)
        cells = column.array()
        values, about = stored_times(cells, column.unit) if column.kind == "date" else (cells, {"units": column.unit})
        self.add("time", ("time",), values, **about)
        return ("time",)

    def add(self, name: str, dimensions: tuple[str, ...], values: np.ndarray, **attributes: str) -> None:
        for dimension, size in zip(dimensions, values.shape, strict=True):
            if dimension not in self.file.dimensions:
                self.file.createDimension(dimension, size)
        is_float = values.dtype.kind == "f"
        fill = np.nan if is_float and np.isnan(values).any() else False
        variable = self.file.createVariable(name, "f8" if is_float else "i4", dimensions, "zlib", fill_value=fill)
        variable.setncatts({key: text for key, text in attributes.items() if text})
        variable[:] = values
