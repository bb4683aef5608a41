"""Each algorithm's settings, declared once. The function's checks, the command's flags and the form come from here.

This module imports no numpy, so that `somviewer --help` stays quick.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from numbers import Real
from typing import Any, Literal, Self

from somviewer.core.errors import InputError, require_count, require_one_of
from somviewer.core.limits import MAX_MAGNITUDE

KERNELS = {"gaussian": "Gaussian", "cutgauss": "Cut Gaussian", "bubble": "Bubble", "ep": "Epanechnikov"}
SCALINGS = {
    "auto": "Automatic", "zscore": "z-score", "range": "Range 0 to 1", "logarithm": "Logarithm", "logistic": "Logistic",
    "rank": "Rank", "histogram": "Histogram", "log": "SOM Toolbox's log",
}  # fmt: skip
TRANSFORMS = {
    "auto": "Automatic", "none": "None", "log": "Logarithm", "sqrt": "Square root", "rank": "Rank", "clip": "Clip",
}  # fmt: skip
ROW_SCALINGS = {
    "unit": "Unit length (cosine)", "standard": "Standardised (correlation, SNV)", "sum": "Shares of the sum",
    "hellinger": "Hellinger", "clr": "Centred log-ratio",
}  # fmt: skip
ANOMALIES = {None: "None", "mean": "From the mean", "month": "From each month's mean"}
Kind = Literal["choice", "count", "rate", "switch", "size", "radius", "mask", "column", "transforms", "rows"]


@dataclass(frozen=True)
class Setting:
    """One field of a settings class. `kind` picks its check, its flag's syntax and its control in the form.

    `choices` maps each value to its title, and a count lies from `least` to `most`. A default of None is automatic.
    """

    default: Any
    title: str
    about: str
    kind: Kind = "choice"
    choices: Mapping[Any, str] = field(default_factory=dict)
    least: int = 1
    most: int | None = None
    name: str = ""

    def checked(self, value: Any) -> Any:
        """The value in the form in which a map records it. Arrays are checked later, against the data."""
        what = self.title.lower()
        if value is None and self.default is None:
            return None
        if self.kind == "choice" and not (self.name == "init" and hasattr(value, "__len__") and type(value) is not str):
            require_one_of(what, value, self.choices)
        elif self.kind == "count":
            value = require_count(f"number of {what}" if what.endswith("s") else what, value, self.least)
            if self.most and value > self.most:
                raise InputError(f"{value:,} {what} are beyond the limit of {self.most:,}. Choose fewer.")
            require_one_of(what, value, self.choices or [value])
        elif self.kind == "switch":
            if type(value).__name__ != "bool":
                require_one_of(f"answer to {what}", value, (True, False))
            return bool(value)
        elif self.kind == "rate":
            if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1:
                raise InputError(f"The {what} must be above 0 and at most 1, not {value!r}.")
            return float(value)
        elif self.kind == "transforms":
            return _as_transforms(value)
        return _as_radii(value) if self.kind == "radius" else value


def setting(default: Any, *declaration: Any, **details: Any) -> Any:
    """A dataclass field that carries a `Setting`."""
    return field(default=default, metadata={"setting": Setting(default, *declaration, **details)})


def _titled(*values: str) -> dict[str, str]:
    return {value: value.capitalize() for value in values}


@dataclass(frozen=True, kw_only=True, eq=False)
class Settings:
    @classmethod
    @cache
    def declared(cls) -> dict[str, Setting]:
        return {each.name: replace(each.metadata["setting"], name=each.name) for each in fields(cls) if each.metadata}

    @classmethod
    def picked_from(cls, options: Mapping[str, Any]) -> Self:
        """Settings from those of the `options` that this class declares."""
        return cls(**{name: options[name] for name in cls.declared() if name in options})

    def checked(self) -> Self:
        return replace(self, **{name: each.checked(getattr(self, name)) for name, each in self.declared().items()})

    def recorded(self) -> dict[str, Any]:
        """The keyword arguments that repeat the training. The mask is not among them, since the recipe holds it."""
        algorithm = {"algorithm": next(name for name, each in ALGORITHMS.items() if each.settings is type(self))}
        values = {name: (getattr(self, name), each.default) for name, each in self.declared().items() if name != "mask"}
        return algorithm | {name: own for name, (own, usual) in values.items() if not (own is None and usual is None)}


@dataclass(frozen=True, kw_only=True, eq=False)
class GridSettings(Settings):
    """A lattice as the command line and the form describe it."""

    size: tuple[int, int] | None = setting(
        None,
        "Size",
        "Rows by columns. By default about 5 √rows units, in the data's proportions.",
        "size",
    )
    lattice: str | None = setting(
        None, "Lattice", "The cells' shape, which decides the neighbours. Auto is hex, or square for pictures.",
        choices={None: "Auto", "hex": "Hexagonal", "rect": "Square"},
    )  # fmt: skip
    shape: str = setting(
        "sheet", "Shape", "A cylinder joins two edges, and a torus all.", choices=_titled("sheet", "cylinder", "torus")
    )
    diagonals: bool = setting(False, "Diagonals", "8 neighbours on a square lattice, in place of 4.", "switch")


@dataclass(frozen=True, kw_only=True, eq=False)
class CommonSettings(Settings):
    """What every algorithm takes."""

    scaling: str | None = setting(
        "auto", "Scaling", "Puts the features on one scale, so that none decides alone.",
        choices={**SCALINGS, None: "None"},
    )  # fmt: skip
    transforms: Mapping[str, str] | None = setting(
        None, "Transforms", "What is done to a column before it is scaled, by its name. By default as in the table.",
        "transforms", TRANSFORMS,
    )  # fmt: skip
    row_scaling: str | None = setting(
        None, "Row scaling", "Compares rows by their shape and not by their size.",
        choices={None: "None", **ROW_SCALINGS},
    )  # fmt: skip
    anomalies: str | None = setting(
        None, "Anomalies", "Subtracts the training rows' mean, or that of each row's month.", choices=ANOMALIES
    )
    mask: Any = setting(None, "Mask", "A weight per feature in distances. By default the columns' weights.", "mask")
    rows: Any = setting(None, "Rows", "Train on only the rows that meet a condition, such as 'year >= 2000'.", "rows")
    seed: int = setting(0, "Seed", "The same seed gives the same map.", "count", least=0)


@dataclass(frozen=True, kw_only=True, eq=False)
class BatchSettings(CommonSettings):
    init: Any = setting(
        "pca", "Start", "The codebook to begin with.", choices={"pca": "PCA", **_titled("random", "samples")}
    )
    kernel: str = setting("gaussian", "Kernel", "How strongly the BMU's neighbours follow it.", choices=KERNELS)
    epochs: int | None = setting(None, "Epochs", "How many times to go through the data.", "count", most=10**7)
    effort: str | None = setting(
        None, "Effort", "Quick batch training takes samples while the radius is wide. Giving epochs makes it exact.",
        choices={None: "Auto", **_titled("quick", "exact")},
    )  # fmt: skip
    radius: Any = setting(
        None, "Radius", "The neighbourhood's width in units, first and last. A smaller last one fits closer.", "radius"
    )
    radius_decay: str = setting(
        "geometric", "Radius decay", "How the radius falls from first to last.", choices=_titled("geometric", "linear")
    )
    weights: Any = setting(None, "Row weights", "How much each row counts.", "column")

    def checked(self) -> Self:
        found = super().checked()
        if not isinstance(found.radius, list):
            return found
        if not found.radius or found.epochs not in (None, len(found.radius)):
            raise InputError(
                f"A list of radii needs one per epoch, and this has {len(found.radius):,} for "
                f"{found.epochs or 'any number of'} epochs. For a first and a last radius, give a tuple."
            )
        return replace(found, epochs=len(found.radius))


@dataclass(frozen=True, kw_only=True, eq=False)
class SequentialSettings(BatchSettings):
    learning_rate: float = setting(0.5, "Learning rate", "How far the BMU moves towards a row at the start.", "rate")
    learning_rate_decay: str = setting(
        "inverse", "Learning rate decay", "How the learning rate falls.", choices=_titled("inverse", "linear", "power")
    )
    shuffle: bool = setting(True, "Shuffle", "Take the rows in a new order in each epoch.", "switch")


@dataclass(frozen=True, kw_only=True, eq=False)
class CellSettings(CommonSettings):
    units: int = setting(100, "Units", "How many units the map ends with.", "count", least=2)
    measure: str = setting("error", "Measure", "New units go where this is largest.", choices=_titled("error", "hits"))
    dimension: int = setting(
        2, "Dimension", "What the mesh is made of.", "count", {1: "Segments", 2: "Triangles", 3: "Tetrahedra"}
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class MsclSettings(CommonSettings):
    units: int = setting(16, "Units", "How many units the map ends with.", "count", least=2)
    magnitude: str | Callable[[Any], float] | None = setting(
        "error", "Magnitude", "Units gather where this is high. It can be a column.", "column",
        _titled("error", "constant"),
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class ImportedSettings(Settings):
    """What a file tells of a training that somviewer cannot repeat, such as another tool's kernel and radius."""

    told: Mapping[str, Any] = field(default_factory=dict)

    def recorded(self) -> dict[str, Any]:
        return dict(self.told)


@dataclass(frozen=True)
class Algorithm:
    title: str
    settings: type[CommonSettings]

    @property
    def has_lattice(self) -> bool:
        return issubclass(self.settings, BatchSettings)


ALGORITHMS = {
    "batch": Algorithm("Batch SOM", BatchSettings),
    "sequential": Algorithm("Sequential SOM", SequentialSettings),
    "cells": Algorithm("Growing cells", CellSettings),
    "mscl": Algorithm("MSCL", MsclSettings),
}
SOM_ALGORITHMS = tuple(name for name, each in ALGORITHMS.items() if each.has_lattice)


def settings_from(recorded: Mapping[str, Any]) -> Settings:
    """The settings whose `recorded()` this is."""
    kind = ALGORITHMS.get(recorded.get("algorithm", ""))
    return kind.settings.picked_from(recorded) if kind else ImportedSettings(recorded)


def as_radius(radius: Any) -> float:
    if isinstance(radius, bool) or not isinstance(radius, Real) or not 0 <= float(radius) <= MAX_MAGNITUDE:
        raise InputError(f"A radius must be a finite number of at least 0, not {radius!r}.")
    return float(radius)


def _as_transforms(transforms: Any) -> dict[str, str] | None:
    if not (isinstance(transforms, Mapping) and all(isinstance(name, str) for name in transforms)):
        raise InputError(f"Transforms go by the columns' names, as in {{'gdp': 'log'}}, not {transforms!r}.")
    for transform in transforms.values():
        require_one_of("transform", transform, TRANSFORMS)
    return {name: transform for name, transform in transforms.items() if transform != "auto"}


def _as_radii(radius: Any) -> dict[str, float] | list[float]:
    """A radius setting as {"first": ..., "last": ...} or as a list: JSON would turn a tuple into a list."""
    if isinstance(radius, list) or getattr(radius, "ndim", 0) > 0:
        return [as_radius(each) for each in radius]
    if isinstance(radius, Mapping) and set(radius) == {"first", "last"}:
        radius = radius["first"], radius["last"]
    ends = radius if isinstance(radius, tuple) else (radius, radius)
    if len(ends) != 2:
        raise InputError(f"The radius must be a (first, last) tuple or a list with one per epoch, not {radius!r}.")
    return {"first": as_radius(ends[0]), "last": as_radius(ends[1])}
