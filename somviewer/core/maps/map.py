"""A map: a codebook on a graph of units, and everything needed to measure new data with it."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from types import MappingProxyType
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.columns import default_names, distinct_names
from somviewer.core.data.dataset import Dataset, as_dataset
from somviewer.core.data.matching import match_columns
from somviewer.core.data.scaling import Scaling
from somviewer.core.errors import InputError
from somviewer.core.limits import MAX_MAGNITUDE
from somviewer.core.maps.distortion import DistortionTerms, distortion, distortion_terms
from somviewer.core.maps.evaluation import Evaluation, evaluate
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.mesh import Mesh
from somviewer.core.maps.paths import shortest_paths
from somviewer.core.maps.u_matrix import u_matrix
from somviewer.core.wording import counted

UNSET: Any = None


@dataclass(frozen=True, eq=False, repr=False)
class Map:
    """An immutable map. `codebook` is units x features in scaled units; `mask` weights each squared difference.

    `labels` holds any number of texts per unit. `settings` are the arguments that trained it, `algorithm` and `seed`
    among them, and `data_hash` identifies the rows it was trained on. `partial` marks a run that was stopped, and
    `limit` is the alarm limit that `calibrate` sets.
    """

    graph: Grid | Mesh
    codebook: np.ndarray
    mask: np.ndarray = UNSET
    _: KW_ONLY
    names: Sequence[str] = UNSET
    scaling: Scaling = UNSET
    labels: Sequence[Sequence[str]] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    data_hash: str = ""
    partial: bool = False
    limit: float | None = None
    name: str = "map"

    def __post_init__(self) -> None:
        if not isinstance(self.graph, Grid | Mesh):
            raise InputError(f"A map needs a Grid, such as Grid(8, 12), not {self.graph!r}.")
        codebook = as_codebook(self.codebook, self.graph)
        units, features = codebook.shape
        checked = {
            "codebook": codebook,
            "mask": as_mask(self.mask, features),
            "names": default_names(features) if self.names is None else distinct_names([*map(str, self.names)]),
            "scaling": self.scaling or Scaling.none(features),
            "labels": tuple(map(tuple, self.labels)) or ((),) * units,
            "settings": MappingProxyType(dict(self.settings)),
        }
        for key, value in checked.items():
            object.__setattr__(self, key, value)
        if (len(self.names), len(self.scaling.steps), len(self.labels)) != (features, features, units):
            raise InputError(
                f"A map of {counted(units, 'unit')} and {counted(features, 'feature')} cannot have {len(self.names)} "
                f"feature names, {len(self.scaling.steps)} scalings and labels for {len(self.labels)} units."
            )

    def __repr__(self) -> str:
        return f"<Map {self.name!r}: {self.graph}, {counted(len(self.names), 'feature')}>"

    def __getstate__(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.__dataclass_fields__} | {"settings": dict(self.settings)}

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
        return _frozen(self.scaling.undo(self.codebook))

    @cached_property
    def edge_lengths(self) -> np.ndarray:
        return self.distances(*self.edges.T)

    @cached_property
    def edge_matrix(self) -> Any:
        """Units x units, sparse: each edge's length in both directions. Edges of length 0 are stored too."""
        from scipy.sparse import csr_array

        ends = np.concatenate([self.edges, self.edges[:, ::-1]]).T.astype(np.int32)
        return csr_array((np.tile(self.edge_lengths, 2), ends), shape=(self.units, self.units))

    def distances(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The masked distance between the codebook vectors of each pair of units `a[i]`, `b[i]`."""
        lengths = np.empty(len(a))
        size = max(1, 2**17 // len(self.mask))
        for start in range(0, len(a), size):
            part = slice(start, start + size)
            lengths[part] = np.square(self.codebook[a[part]] - self.codebook[b[part]]) @ self.mask
        return np.sqrt(lengths)

    def replace(self, **changes: Any) -> "Map":
        """A copy with some fields changed."""
        return replace(self, **changes)

    def match(self, data: Any, absent: str = "error") -> Dataset:
        """`data` with this map's features in this map's order. `absent="missing"` lets it lack some."""
        return match_columns(as_dataset(data), self.names, absent)

    def evaluate(self, data: Any, absent: str = "error") -> Evaluation:
        """Both BMUs and all errors for each row of raw `data`; the map applies its own scaling."""
        return evaluate(self, self.match(data, absent))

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


def as_mask(mask: Any, features: int) -> np.ndarray:
    weights = np.ones(features) if mask is None else as_floats("mask", mask)
    if weights.shape != (features,):
        raise InputError(f"The mask has {counted(weights.size, 'weight')} for {counted(features, 'feature')}.")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InputError("Mask weights must be finite and at least 0, and at least one must be above 0.")
    return _frozen(weights)


def as_codebook(values: Any, graph: Grid | Mesh) -> np.ndarray:
    codebook = as_floats("codebook", values)
    if isinstance(graph, Grid) and codebook.ndim == 3 and codebook.shape[:2] == (graph.rows, graph.cols):
        codebook = codebook.reshape(graph.units, -1)
    if codebook.ndim != 2 or len(codebook) != graph.units or not codebook.size:
        raise InputError(f"The codebook must be {graph.units} units x features, but its shape is {codebook.shape}.")
    if not np.abs(codebook).max() <= MAX_MAGNITUDE:
        unit = np.argwhere(~(np.abs(codebook) <= MAX_MAGNITUDE))[0, 0]
        raise InputError(f"The codebook vector of {graph.unit_name(unit)} holds a missing or infinite value.")
    return _frozen(codebook)


def as_floats(what: str, values: Any) -> np.ndarray:
    try:
        return np.array(values, float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be an array of numbers ({error}).") from error


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
