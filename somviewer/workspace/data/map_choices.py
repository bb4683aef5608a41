"""The roles, weights and transforms that a map was made with, as they apply to the columns of an open table."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from somviewer.core.data.alignment.conforming import codes_for
from somviewer.core.data.columns import Column, name_key
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.calculated import renamed_calculations, sources_of, with_calculations
from somviewer.core.data.no_data import with_missing
from somviewer.core.errors import InputError
from somviewer.core.maps.column_names import with_column_names
from somviewer.core.maps.map import Map
from somviewer.workspace.row_choice import with_rows_of
from somviewer.workspace.state import DataEntry


@dataclass(frozen=True)
class ColumnUse:
    """How a map uses a column: the index of its first feature, its weight, and the transform that was asked for."""

    feature: int
    weight: float
    transform: str


@dataclass(frozen=True, eq=False)
class MapChoices:
    """`uses` go by the table's names. `lacking` are the map's columns that the table has not, or not as such.

    `calculated` are those that it has not either, but which the map calculates for itself.
    """

    uses: dict[str, ColumnUse]
    targets: frozenset[str]
    lacking: tuple[str, ...]
    calculated: tuple[str, ...]
    row_scaling: str | None

    def role_of(self, column: Column) -> str:
        if column.name in self.uses:
            return "feature"
        if column.name in self.targets:
            return "target"
        return "label" if column.role == "feature" else column.role


def map_choices(som: Map, entry: DataEntry) -> MapChoices | None:
    """None if the map is not for this table, or takes whichever columns are its features by their position."""
    if not som.recipe.could_match(entry.dataset) or som.recipe.goes_by_position(entry.dataset):
        return None
    columns = {name_key(column.name): column for column in entry.columns}
    exact, transforms = {column.name: column for column in entry.columns}, som.settings.get("transforms") or {}

    exact |= {own: exact[name] for name, own in som.recipe.own_names(entry.dataset).items()}

    def find(name: str) -> Column | None:
        return exact.get(name) or columns.get(name_key(name))

    uses: dict[str, ColumnUse] = {}
    lacking = []
    for index, feature in enumerate(som.recipe.features):
        source, is_category = feature.column or feature.name, feature.category is not None
        if feature.column is None and not find(source) and "=" in source:
            source, is_category = source.partition("=")[0], True
        if (column := find(source)) and column.kind == ("text" if is_category else "number"):
            uses.setdefault(column.name, ColumnUse(index, float(som.mask[index]), transforms.get(source, "auto")))
        else:
            lacking.append(source)
    targets = frozenset(column.name for name in som.targets if (column := find(name)))
    made = {each.name for each in som.recipe.calculations if all(map(find, sources_of(som.recipe.calculations)))}
    calculated = tuple(name for name in lacking if name in made)
    absent = tuple(name for name in dict.fromkeys(lacking) if name not in made)
    return MapChoices(uses, targets, absent, calculated, som.scaling.rows)


def with_map_columns(data: Dataset, som: Map) -> Dataset:
    """The table, under its own names, with the map's no-data codes and calculated columns. This reads its rows."""
    own = {name: theirs for theirs, name in som.recipe.own_names(data).items()}
    columns = {name_key(column.name): column for column in data.columns}
    found = ((columns.get(name_key(own.get(source.name, source.name))), source) for source in som.recipe.sources)
    if codes := {column.name: codes_for(column, source) for column, source in found if column}:
        data = with_missing(data, codes)
    wanted = (*som.recipe.calculations, *(each for target in som.targets.values() for each in target.calculations))
    made = with_calculations(data.columns, renamed_calculations(wanted, own))
    return data if made == list(data.columns) else data.with_columns(made)


def with_map_choices(entry: DataEntry, som: Map) -> DataEntry:
    """The table with the map's choices in place of its own. It stays as it is if it lacks some of the map's columns."""
    if not (choices := map_choices(som, entry)) or choices.lacking or not choices.uses:
        return entry
    entry, changes = with_rows_of(entry, som), {}
    for column in entry.columns:
        role, use = choices.role_of(column), choices.uses.get(column.name)
        own: dict[str, Any] = {"role": role} | ({"weight": use.weight, "transform": use.transform} if use else {})
        if use and not column.field and (part := som.recipe.pictures.get(som.recipe.features[use.feature].field or "")):
            own |= {"field": part.field, "pixel": som.recipe.features[use.feature].pixel}
        if any(getattr(column, name) != value for name, value in own.items()):
            changes[column.name] = own
    if not changes and choices.row_scaling == entry.row_scaling:
        return entry
    return replace(entry.changed(changes), row_scaling=choices.row_scaling)


def with_table_names(som: Map, data: Dataset) -> Map:
    """A map of this table with the names that its columns have been given since the map's training began."""
    then = {in_file: name for name, in_file in som.recipe.former_names.items()}
    in_file = ((column.former_name or column.name, column.name) for column in data.columns)
    if names := {old: name for origin, name in in_file if (old := then.get(origin, origin)) != name}:
        # Where two columns have swapped names the map keeps its own, under which it still finds them.
        with suppress(InputError):
            return with_column_names(som, data.with_names({new: old for old, new in names.items()}), names)
    return som
