"""Training on some rows of a table, as if only those existed."""

from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.dataset import Dataset, as_dataset
from somviewer.core.data.matching import match_by_name
from somviewer.core.data.recipe import as_floats
from somviewer.core.data.statistics import data_hash
from somviewer.core.data.subsets import row_mask, subset
from somviewer.core.errors import InputError
from somviewer.core.fields.anomalies import as_anomalies, fit_climatology, subtracted, without_anomalies
from somviewer.core.maps.map import Map
from somviewer.core.settings import CommonSettings
from somviewer.core.training.snapshot import Snapshot
from somviewer.core.wording import counted

S = TypeVar("S", bound=CommonSettings)


@dataclass(frozen=True, eq=False)
class ChosenRows(Generic[S]):
    """`data` and `settings` are those of a run on the rows of `whole` under `mask`, which is None for all rows.

    `recorded` are the settings that repeat that run on the whole table.
    """

    data: Dataset
    settings: S
    whole: Dataset
    mask: np.ndarray | None
    recorded: dict[str, Any]
    whole_hash: str = ""

    def placed(self, som: Map) -> Map:
        """A map of `data`, with a training record that says where in the whole table its rows are."""
        if self.recorded:
            som = som.with_training(settings=replace(som.training.settings, **self.recorded))
        if self.mask is None:
            return som
        seen = self.mask.copy()
        if som.training.rows is not None:
            seen[self.mask] = som.training.rows
        hashes = (som.training.data_hashes[0], self.whole_hash)
        return som.with_training(data_hashes=hashes, rows=seen, length=len(seen))

    def placed_snapshot(self, snapshot: Snapshot) -> Snapshot:
        if not self.recorded:
            return snapshot
        row = None if snapshot.row is None else int(self.indices[snapshot.row])
        return replace(snapshot, build_map=lambda: self.placed(snapshot.map), row=row)

    @cached_property
    def indices(self) -> np.ndarray:
        return np.arange(len(self.whole)) if self.mask is None else np.flatnonzero(self.mask)


def chosen_rows(data: Any, settings: S) -> ChosenRows[S]:
    """Apply the settings `rows` and `anomalies`, and the table's own transforms and settings unless others are given.

    Row weights and a mask may be given for the whole table.
    """
    table = as_dataset(data)
    settings = replace(settings, **{key: own for key, own in table.settings.items() if getattr(settings, key) is None})
    whole = without_anomalies(table.with_settings() if table.settings else table)
    recorded: dict[str, Any] = {"anomalies": settings.anomalies} if settings.anomalies else {}
    changes: dict[str, Any] = {"rows": None, "anomalies": None}
    if not settings.transforms:
        # An empty mapping is recorded only where it has overruled the columns.
        changes["transforms"] = (whole.transforms if settings.transforms is None else {}) if whole.transforms else None
    mask = None if settings.rows is None else row_mask(whole, settings.rows)
    if mask is None or mask.all():
        return ChosenRows(_anomalies(whole, settings), replace(settings, **changes), whole, None, recorded)
    if (count := int(np.count_nonzero(mask))) < 2:
        which = f"'{settings.rows}' holds for" if isinstance(settings.rows, str) else "The rows to train on are"
        raise InputError(f"{which} {count} of the {len(whole):,} rows of {whole.name}. Training needs at least 2.")
    part = _anomalies(subset(whole, mask, keep_categories=False), settings)
    recorded["rows"] = settings.rows if isinstance(settings.rows, str) else mask
    if (weights := getattr(settings, "weights", None)) is not None:
        recorded["weights"] = weights = as_floats("row weights", weights)
        if weights.shape != mask.shape:
            raise InputError(f"Row weights must be one for each of the table's {counted(len(whole), 'row')}.")
        changes["weights"] = weights[mask]
    features = np.isin(whole.names, part.names)
    if settings.mask is not None and (given := as_floats("mask", settings.mask)).shape == features.shape:
        changes["mask"] = given[features]
    matched = whole if features.all() else match_by_name(whole, part.features, "error")
    whole_hash = data_hash(as_anomalies(matched, subtracted(part)))
    return ChosenRows(part, replace(settings, **changes), whole, mask, recorded, whole_hash)


def _anomalies(data: Dataset, settings: CommonSettings) -> Dataset:
    return as_anomalies(data, fit_climatology(data, settings.anomalies)) if settings.anomalies else data
