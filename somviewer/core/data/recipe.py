"""A map's recipe: the fitted way from a table's columns to the features of its codebook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.alignment.conforming import SourceColumn, conformed
from somviewer.core.data.columns import Feature, distinct_names, is_default_name, name_key
from somviewer.core.data.dataset import Dataset, as_dataset
from somviewer.core.data.expressions.calculated import Calculation, sources_of, with_calculations
from somviewer.core.data.matching import match_by_name, match_by_position, matches_by_position, shares_columns
from somviewer.core.data.renaming import names_for
from somviewer.core.data.scaling import Scaling
from somviewer.core.errors import AbsentColumns, InputError, require_one_of
from somviewer.core.fields.anomalies import as_anomalies, subtracted, without_anomalies
from somviewer.core.fields.climatology import Climatology
from somviewer.core.fields.field import Field
from somviewer.core.fields.row_shapes import FieldFeatures, field_features, masked_columns, row_shape_of
from somviewer.core.wording import counted, listed


@dataclass(frozen=True, eq=False)
class Recipe:
    """For each feature, where it comes from, its steps in `scaling`, and its weight in `mask`.

    A table with no header has only places to go by, so `column_kinds` then records the kind of each of its columns.
    `calculations` are the formulas of the columns that are made from others, in the order in which they are needed.
    `sources` has the units and no-data codes of the training data's columns, which new data is brought into.
    `former_names` has the name that each renamed column had in its file, and may have in new data.
    `fields` are the pictures that the features make up. With a `climatology`, the features are anomalies from it.
    """

    features: tuple[Feature, ...]
    scaling: Scaling
    mask: np.ndarray
    column_kinds: tuple[str, ...] = ()
    calculations: tuple[Calculation, ...] = ()
    sources: tuple[SourceColumn, ...] = ()
    former_names: Mapping[str, str] = field(default_factory=dict)
    fields: tuple[Field, ...] = ()
    climatology: Climatology | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "mask", as_mask(self.mask, len(self.features)))
        if len(self.scaling.steps) != len(self.features):
            raise InputError(f"There are {len(self.scaling.steps)} scalings for {len(self.features)} features.")
        if self.climatology and self.climatology.means.shape[1] != len(self.features):
            raise InputError(f"The climatology does not have the means of {counted(len(self.features), 'feature')}.")

    @cached_property
    def pictures(self) -> dict[str, FieldFeatures]:
        """The features of each field, by its name."""
        return field_features(self.fields, self.features)

    @property
    def row_shape(self) -> tuple[int, ...] | None:
        """As `Dataset.row_shape`."""
        return row_shape_of(self.fields)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns of a table that the features come from."""
        return tuple(dict.fromkeys(feature.column or feature.name for feature in self.features))

    def match(self, data: Any, absent: str = "error") -> Dataset:
        """`data` with exactly these features, in this order and in its own units. Its other features become labels.

        Columns match by name where both sides have real names, and else by position. With a climatology, the values
        are anomalies.
        """
        require_one_of("answer to absent columns", absent, ("error", "missing"))
        data = as_dataset(data, warn=False)
        if data.names == self.names and subtracted(data) is self.climatology is not None:
            return data
        return as_anomalies(self._matched(self.renamed(without_anomalies(data)), absent), self.climatology)

    def _matched(self, data: Dataset, absent: str) -> Dataset:
        by_position = data.names != self.names and self.goes_by_position(data)
        data = self._calculated(conformed(data, self.sources, self.features, by_position), absent)
        if data.names == self.names:
            return data
        if self.goes_by_position(data):
            return match_by_position(data, len(self.features))
        if masked := masked_columns(data.columns, self.features):
            data = data.with_columns([*data.columns, *masked])
        return match_by_name(data, self.features, absent)

    def own_names(self, data: Dataset) -> dict[str, str]:
        """This recipe's name for each column of `data` that has another, since one of the two was renamed."""
        wanted = chain(self.columns, sources_of(self.calculations), self.former_names)
        return names_for(data.columns, wanted, self.former_names)

    def renamed(self, data: Dataset) -> Dataset:
        return data.with_names(names) if (names := self.own_names(data)) else data

    def _calculated(self, data: Dataset, absent: str) -> Dataset:
        """`data` with the calculated columns. It may also bring them ready made, without their sources."""
        if not self.calculations:
            return data
        if (columns := with_calculations(data.columns, self.calculations)) != list(data.columns):
            data = data.with_columns(columns)
        own = {name_key(column.name) for column in data.columns}
        unmade = [each.name for each in self.calculations if each.name in self.names and name_key(each.name) not in own]
        if unmade and absent == "error" and not self.goes_by_position(data):
            lacking = [name for name in sources_of(self.calculations) if name_key(name) not in own]
            raise AbsentColumns(
                f"{data.name} lacks {listed(lacking)}, from which the map calculates {listed(unmade)}. "
                "Add or rename the columns, or treat them as missing.",
                unmade,
            )
        return data

    def goes_by_position(self, data: Dataset) -> bool:
        """Whether the roles in `data` decide which of its columns stand for the features."""
        data = self.renamed(data)
        is_alike = bool(self.column_kinds) and column_kinds(data) == self.column_kinds
        return not is_alike and matches_by_position(data, self.names)

    def could_match(self, data: Dataset) -> bool:
        """Whether `data` could be meant for this recipe, judged without reading its values."""
        data = self.renamed(data)
        if self.calculations and shares_columns(data, sources_of(self.calculations)):
            return True
        return len(data.names) == len(self.names) if self.goes_by_position(data) else shares_columns(data, self.names)


def named_features(names: Sequence[str]) -> tuple[Feature, ...]:
    """The features of a map whose file records only their names."""
    return tuple(map(Feature, distinct_names([*map(str, names)])))


def column_kinds(data: Dataset) -> tuple[str, ...]:
    """The kind of each column if the table has no header, else nothing."""
    return tuple(each.kind for each in data.columns) if all(is_default_name(c.name) for c in data.columns) else ()


def as_mask(mask: Any, features: int) -> np.ndarray:
    weights = np.ones(features) if mask is None else as_floats("mask", mask)
    if weights.shape != (features,):
        raise InputError(f"The mask has {counted(weights.size, 'weight')} for {counted(features, 'feature')}.")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InputError("Mask weights must be finite and at least 0, and at least one must be above 0.")
    return weights


def as_floats(what: str, values: Any) -> np.ndarray:
    """A read-only copy as float64."""
    try:
        array = np.array(values, float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be an array of numbers ({error}).") from error
    array.flags.writeable = False
    return array
