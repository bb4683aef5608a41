"""Data sets and codebooks written as plain tables."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from somviewer.core.data.columns import Column, distinct_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.map import Map
from somviewer.formats.tables.table_writing import write_table


def write_data(data: Dataset, path: Path) -> None:
    write_table(data.columns, path)


def write_codebook(som: Map, path: Path, data: Dataset | None = None) -> None:
    """One line per unit: its number, its place, its vector and its labels."""
    unit = np.arange(som.units)
    places = {"unit": unit}
    if som.grid:
        places["row"], places["col"] = np.divmod(unit, som.grid.cols)
    places["x"], places["y"] = som.positions.T
    others = [Column.of(name, cells, "label") for name, cells in places.items()]
    if any(som.labels):
        others.append(Column.of("labels", np.array(["; ".join(each) for each in som.labels], object), "label"))
    # The features keep their names, so it is the other columns that give way in a clash.
    names = distinct_names([*som.names, *(column.name for column in others)])[len(som.names) :]
    others = [replace(column, name=name) for column, name in zip(others, names, strict=True)]
    features = [Column(name, cells) for name, cells in zip(som.names, som.codebook.T, strict=True)]
    write_table([*others[: len(places)], *features, *others[len(places) :]], path)
