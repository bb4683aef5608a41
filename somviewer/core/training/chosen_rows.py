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
        if self.mask is None:
            return som
        seen = self.mask.copy()
        if som.training.rows is not None:
            seen[self.mask] = som.training.rows
        hashes = (som.training.data_hashes[0], self.whole_hash)
        return som.with_training(
            settings=replace(som.training.settings, **self.recorded), data_hashes=hashes, rows=seen
        )

    def placed_snapshot(self, snapshot: Snapshot) -> Snapshot:
        if self.mask is None:
            return snapshot
        row = None if snapshot.row is None else int(self.indices[snapshot.row])
        return replace(snapshot, build_map=lambda: self.placed(snapshot.map), row=row)

    @cached_property
    def indices(self) -> np.ndarray:
        return np.arange(len(self.whole)) if self.mask is None else np.flatnonzero(self.mask)


def chosen_rows(data: Any, settings: S) -> ChosenRows[S]:
    """Apply the setting `rows`. Row weights and a mask may be given for the whole table."""
    whole = as_dataset(data)
    mask = None if settings.rows is None else row_mask(whole, settings.rows)
    if mask is None or mask.all():
        return ChosenRows(whole, replace(settings, rows=None), whole, None, {})
    if (count := int(np.count_nonzero(mask))) < 2:
        which = f"'{settings.rows}' holds for" if isinstance(settings.rows, str) else "The rows to train on are"
        raise InputError(f"{which} {count} of the {len(whole):,} rows of {whole.name}. Training needs at least 2.")
    part = subset(whole, mask, keep_categories=False)
    recorded: dict[str, Any] = {"rows": settings.rows if isinstance(settings.rows, str) else mask}
    changes: dict[str, Any] = {"rows": None}
    if (weights := getattr(settings, "weights", None)) is not None:
        recorded["weights"] = weights = as_floats("row weights", weights)
        if weights.shape != mask.shape:
            raise InputError(f"Row weights must be one for each of the table's {counted(len(whole), 'row')}.")
        changes["weights"] = weights[mask]
    features = np.isin(whole.names, part.names)
    if settings.mask is not None and (given := as_floats("mask", settings.mask)).shape == features.shape:
        changes["mask"] = given[features]
    whole_hash = data_hash(whole if features.all() else match_by_name(whole, part.features, "error"))
    return ChosenRows(part, replace(settings, **changes), whole, mask, recorded, whole_hash)
