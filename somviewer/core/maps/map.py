"""A map: a codebook on a graph of units, and everything needed to measure new data with it."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from types import MappingProxyType
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.columns import default_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.recipe import Recipe, as_floats, named_features
from somviewer.core.data.scaling import Scaling
from somviewer.core.data.subsets import mask_of
from somviewer.core.errors import InputError
from somviewer.core.limits import MAX_MAGNITUDE
from somviewer.core.maps.distortion import DistortionTerms, distortion, distortion_terms
from somviewer.core.maps.evaluation import Evaluation, evaluate
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.mesh import Mesh
from somviewer.core.maps.paths import shortest_paths
from somviewer.core.maps.records import Limits, Training
from somviewer.core.maps.topology import topographic_product
from somviewer.core.maps.u_matrix import u_matrix
from somviewer.core.maps.unit_groups import Regions, Segments
from somviewer.core.prediction.target import Predictions, Target
from somviewer.core.wording import counted

# Changing these fields leaves every BMU and every measure as it is.
_ANNOTATIONS = {"training", "segments", "regions", "limits", "targets", "name"}


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Map:
    """An immutable map: a codebook on a graph, and all that is known about it.

    codebook: units x features in scaled units.
    recipe: the way from a table's columns to those features. `names`, `scaling` and `mask` (the weight of each
        squared difference) are its parts, and make one for a bare array.
    labels: any number of texts per unit.
    training: the settings, data and hits of its training.
    segments, regions: named groups of units, or None.
    limits: what `calibrate` has set, or None.
    targets: what it has learned to predict, by the column's name.
    """

    graph: Grid | Mesh
    codebook: np.ndarray
    recipe: Recipe
    labels: Sequence[Sequence[str]]
    training: Training
    segments: Segments | None
    regions: Regions | None
    limits: Limits | None
    targets: Mapping[str, Target]
    name: str

    def __init__(
        self,
        graph: Grid | Mesh,
        codebook: Any,
        mask: Any = None,
        *,
        names: Sequence[str] | None = None,
        scaling: Scaling | None = None,
        recipe: Recipe | None = None,
        labels: Sequence[Sequence[str]] = (),
        training: Training | None = None,
        segments: Segments | None = None,
        regions: Regions | None = None,
        limits: Limits | None = None,
        targets: Mapping[str, Target] | None = None,
        name: str = "map",
    ) -> None:
        if not isinstance(graph, Grid | Mesh):
            raise InputError(f"A map needs a Grid, such as Grid(8, 12), not {graph!r}.")
        codebook = as_codebook(codebook, graph)
        units, width = codebook.shape
        recipe = recipe or Recipe(named_features(default_names(width)), Scaling.none(width), np.ones(width))
        parts: dict[str, Any] = {"features": None if names is None else named_features(names), "scaling": scaling}
        parts = {key: value for key, value in (parts | {"mask": mask}).items() if value is not None}
        labels = tuple(map(tuple, labels)) or ((),) * units
        if (len(parts.get("features", recipe.features)), len(labels)) != (width, units):
            raise InputError(
                f"A map of {counted(units, 'unit')} and {counted(width, 'feature')} cannot have "
                f"{len(parts.get('features', recipe.features))} feature names and labels for {len(labels)} units."
            )
        recipe = replace(recipe, **parts) if parts else recipe
        vars(self).update(graph=graph, codebook=codebook, recipe=recipe, labels=labels)
        self._annotate(training=training, segments=segments, regions=regions, limits=limits, targets=targets, name=name)

    def _annotate(self, **annotations: Any) -> None:
        vars(self).update(annotations, training=annotations["training"] or Training())
        vars(self)["targets"] = dict(self.targets or {})
        per_unit = [groups.of_unit for groups in (self.segments, self.regions) if groups is not None]
        per_unit += [target.votes for target in self.targets.values()]
        if any(each is not None and each.shape != (self.units,) for each in (*per_unit, self.training.hits)):
            raise InputError(
                f"Segments, regions, targets and hits must have one entry for each of {self.units:,} units."
            )

    def __repr__(self) -> str:
        return f"<Map {self.name!r}: {self.graph}, {counted(len(self.names), 'feature')}>"

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def names(self) -> tuple[str, ...]:
        return self.recipe.names

    @property
    def mask(self) -> np.ndarray:
        return self.recipe.mask

    @property
    def scaling(self) -> Scaling:
        return self.recipe.scaling

    @property
    def settings(self) -> Mapping[str, Any]:
        """The keyword arguments that trained the map, `algorithm` and `seed` among them."""
        return MappingProxyType(self.training.settings.recorded())

    @property
    def partial(self) -> bool:
        """Whether training was stopped before its end."""
        return self.training.partial

    @property
    def limit(self) -> float | None:
        """The alarm limit, if one is set."""
        return self.limits.distance if self.limits else None

    @property
    def grid(self) -> Grid | None:
        return self.graph if isinstance(self.graph, Grid) else None

    @property
    def units(self) -> int:
        return self.graph.units

    @property
    def positions(self) -> np.ndarray:
        """Units x 2: where each unit is drawn."""
        return self.graph.positions

    @property
    def edges(self) -> np.ndarray:
        """Edges x 2: the pairs of adjacent units."""
        return self.graph.edges

    @property
    def seed(self) -> int | None:
        return self.settings.get("seed")

    @property
    def kernel(self) -> str:
        """The kernel that trained the map, else gaussian."""
        return self.settings.get("kernel") or "gaussian"

    @property
    def last_radius(self) -> float:
        """The radius at which training was set to end, else 1."""
        radius = self.settings.get("radius")
        if radius is None:
            return 1.0
        return float(radius["last"] if isinstance(radius, Mapping) else np.ravel(radius)[-1])

    @cached_property
    def prototypes(self) -> np.ndarray:
        """The codebook in the data's own units."""
        return as_floats("codebook", self.scaling.undo(self.codebook))

    @cached_property
    def edge_lengths(self) -> np.ndarray:
        return self.distances(*self.edges.T)

    @cached_property
    def edge_matrix(self) -> Any:
        """Units x units, sparse: each edge's length in both directions. Edges of length 0 are stored too."""
        from scipy.sparse import csr_array

        ends = np.concatenate([self.edges, self.edges[:, ::-1]]).T.astype(np.int32)
        return csr_array((np.tile(self.edge_lengths, 2), ends), shape=(self.units, self.units))

    @cached_property
    def topographic_product(self) -> float:
        """0 where units have their neighbours in the same order on the map as in the data. It is below 0 where the map
        folds to fill more dimensions than it has, and NaN where no units are linked.
        """
        return topographic_product(self.graph, self.codebook, self.mask)

    def distances(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The masked distance between the codebook vectors of each pair of units `a[i]`, `b[i]`."""
        lengths = np.empty(len(a))
        size = max(1, 2**17 // len(self.mask))
        for start in range(0, len(a), size):
            part = slice(start, start + size)
            lengths[part] = np.square(self.codebook[a[part]] - self.codebook[b[part]]) @ self.mask
        return np.sqrt(lengths)

    def replace(self, **changes: Any) -> "Map":
        """A copy with some of the constructor's arguments changed."""
        if not changes.keys() <= _ANNOTATIONS:
            return Map(**self.__getstate__() | changes)
        # It shares the codebook, which is how callers can tell that it measures alike, and all that is computed.
        twin = copy.copy(self)
        twin._annotate(**vars(self) | changes)
        return twin

    def with_training(self, **changes: Any) -> "Map":
        """A copy with some fields of its training record changed."""
        return self.replace(training=replace(self.training, **changes))

    def with_limit(self, distance: float | None = None, **rule: Any) -> "Map":
        """A copy with another alarm limit, `delay`, `hold` or `clear` level. What `calibrate` has learnt stays."""
        if distance is None and not self.limits:
            raise InputError("This map has no alarm limit yet. Give one, or set it with calibrate(map, normal_data).")
        changes = rule if distance is None else rule | {"distance": distance}
        return self.replace(limits=replace(self.limits or Limits(0), **changes))

    def with_segment_names(self, names: Mapping[int, str]) -> "Map":
        """A copy in which the segments at these indices have these names."""
        return self.replace(segments=self.require_segments().with_names(names))

    def require_segments(self) -> Segments:
        if not self.segments:
            raise InputError("This map has no segments. Give it some with segment(map, data), and use that map.")
        return self.segments

    def with_region(self, units: Any, name: str) -> "Map":
        """A copy in which `units` (indices or a boolean mask) join the region of this name, or with '' none."""
        members = mask_of(units, self.units, "unit")
        regions = (self.regions or Regions(np.full(self.units, -1), ())).with_region(members, name.strip())
        return self.replace(regions=regions or None)

    def match(self, data: Any, absent: str = "error") -> Dataset:
        """`data` with this map's features in this map's order. `absent="missing"` lets it lack some."""
        return self.recipe.match(data, absent)

    def evaluate(self, data: Any, absent: str = "error") -> Evaluation:
        """Both BMUs and all errors for each row of raw `data`; the map applies its own scaling."""
        return evaluate(self, self.match(data, absent))

    def predict(self, data: Any, absent: str = "error") -> Predictions:
        """Each target's number or class for each row of raw `data`, with how sure that is.

        The data may have gaps, and need not have the targets' columns, which are never read.
        """
        if not self.targets:
            raise InputError("This map has no targets. Train it with targets=[...], or call learn_targets.")
        return Predictions.made(self.targets, self.codebook, self.match(data, absent), self.scaling)

    def path(self, a: int, b: int) -> list[int]:
        """The units from `a` to `b` along the shortest path; empty where there is none."""
        if not (0 <= a < self.units and 0 <= b < self.units):
            raise InputError(f"The map's units are 0 to {self.units - 1}, so there is no path from {a} to {b}.")
        return shortest_paths(self, np.array([a]), np.array([b]))[0].tolist()

    def u_matrix(self, expanded: bool = False, statistic: str = "median") -> np.ndarray:
        """Each unit's distance to its neighbours, rows x cols; `expanded` adds the cells between units."""
        return u_matrix(self, expanded, statistic)

    def distortion(self, data: Any, kernel: str | None = None, radius: float | None = None) -> float:
        """The cost function as a mean over rows, by default with the map's own kernel and last radius."""
        return distortion(self.evaluate(data), kernel, radius)

    def distortion_terms(self, data: Any, kernel: str | None = None, radius: float | None = None) -> DistortionTerms:
        """The cost function split into its accuracy term and its ordering term."""
        return distortion_terms(self.evaluate(data), kernel, radius)


def as_codebook(values: Any, graph: Grid | Mesh) -> np.ndarray:
    codebook = as_floats("codebook", values)
    if isinstance(graph, Grid) and codebook.ndim == 3 and codebook.shape[:2] == (graph.rows, graph.cols):
        codebook = codebook.reshape(graph.units, -1)
    if codebook.ndim != 2 or len(codebook) != graph.units or not codebook.size:
        raise InputError(f"The codebook must be {graph.units} units x features, but its shape is {codebook.shape}.")
    if not np.abs(codebook).max() <= MAX_MAGNITUDE:
        unit = np.argwhere(~(np.abs(codebook) <= MAX_MAGNITUDE))[0, 0]
        raise InputError(f"The codebook vector of {graph.unit_name(unit)} holds a missing or infinite value.")
    return codebook
