"""A request: all that a view may look at, frozen at one moment, so that any thread can turn it into a picture."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.recipe import Recipe
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation, evaluate
from somviewer.core.maps.map import Map
from somviewer.workspace.memo import Memo
from somviewer.workspace.selection import Selection, mask_of
from somviewer.workspace.state import DataEntry, State
from somviewer.workspace.themes import Theme, load_theme
from somviewer.workspace.view_options import Kind, ViewOptions, restored

NO_MAP = "Press Train to make a map of this data."
NO_DATA = "Open data that fits this map to see this."
NOTHING = Selection()
_KEPT_EVALUATIONS = 6


@dataclass(frozen=True, eq=False)
class Request:
    """`live` is a map that is still learning, measured on a sample of the rows. `followed` is the selection
    whose groups' trajectories are drawn, for a figure that marks no selection.

    `version` counts all changes to the workspace, and `revision` those that the user made. `evaluation` and
    `selection` may be slow when first read, so a job reads them and the GUI thread does not.
    """

    state: State
    options: Mapping[str, Any] = field(default_factory=dict)
    theme: Theme = field(default_factory=lambda: load_theme("light"))
    memo: Memo = field(default_factory=Memo)
    live: Evaluation | None = None
    version: int = 0
    revision: int = 0
    followed: Selection | None = None

    @property
    def data(self) -> DataEntry | None:
        return self.state.data

    @property
    def map(self) -> Map | None:
        """The map on show: the one in training, else the active one."""
        return self.live.map if self.live else self.state.map

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """The data on the map on show; None if either is absent or they do not fit."""
        return self.live or self.evaluation_of(self.map)

    @cached_property
    def selection(self) -> Selection:
        if self.live or self.state.selection is not None:
            return NOTHING if self.live else self.state.selection or NOTHING
        return self.memo(_worst_row, self.evaluation) if self.evaluation else NOTHING

    @cached_property
    def settled(self) -> "Request":
        """The request without the map in training."""
        return replace(self, live=None) if self.live else self

    def get(self, kind: type[Kind]) -> Kind:
        return restored(kind, self.options.get(kind.key))

    def with_options(self, kind: type[ViewOptions], **changes: Any) -> "Request":
        return replace(self, options={**self.options, kind.key: replace(self.get(kind), **changes)})

    def with_selection(self, selection: Selection) -> "Request":
        return replace(self, state=replace(self.state, selection=selection))

    def require_map(self) -> Map:
        if not self.map:
            raise InputError(NO_MAP)
        return self.map

    def require_evaluation(self) -> Evaluation:
        if not self.evaluation:
            raise InputError(NO_DATA if self.map else NO_MAP)
        return self.evaluation

    def evaluation_of(self, som: Map | None) -> Evaluation | None:
        """The active data on any map, if they fit."""
        try:
            return self.evaluate(som, self.data) if som and self.data else None
        except InputError:
            return None

    def evaluate(self, som: Map, data: DataEntry) -> Evaluation:
        """Raises InputError where the data does not fit the map."""
        found = self.memo(measure, som, data, keep=_KEPT_EVALUATIONS, key=self.key_of(som, data))
        if found.map is not som:
            self.remember(found := found.on(som), data)
        return found

    def remember(self, evaluation: Evaluation, data: DataEntry) -> None:
        """Spare `evaluate` a search that has been made already."""
        self.memo.put(measure, self.key_of(evaluation.map, data), evaluation, _KEPT_EVALUATIONS)

    def key_of(self, som: Map, data: DataEntry) -> tuple[Any, ...]:
        """What an evaluation depends on. Names, segments and limits are not among it, and roles only without names."""
        by_position = self.memo(Recipe.goes_by_position, som.recipe, data.dataset)
        return som.codebook, data.dataset, data.absent, by_position and tuple(c.role for c in data.columns)


def matched(som: Map, data: DataEntry) -> Dataset:
    """The table with the map's features. Its roles count only where columns go by position."""
    return som.match(data.resolve() if som.recipe.goes_by_position(data.dataset) else data.dataset, data.absent)


def measure(som: Map, data: DataEntry) -> Evaluation:
    return evaluate(som, matched(som, data))


def _worst_row(evaluation: Evaluation) -> Selection:
    if not evaluation.mapped_rows:
        return NOTHING
    row = int((evaluation.distance == np.fmax.reduce(evaluation.distance)).argmax())
    return Selection(mask_of(row, len(evaluation.bmu)), row=row)
