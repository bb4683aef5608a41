"""How things are shown. Options are saved with a project, but are not work: undo leaves them alone."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self, TypeVar

from somviewer.core.errors import InputError, require_one_of
from somviewer.core.settings import ALGORITHMS, GridSettings, Setting, Settings

# In place of a column's name: the one that suits best, such as the first label with few enough classes to colour by.
AUTOMATIC = "\0automatic"


@dataclass(frozen=True)
class ViewOptions:
    """A group of options with plain JSON values. `key` is the group's name in a project file."""

    key: ClassVar[str]

    def usable(self) -> Self:
        """These options from a file, without whatever is of the right type and still cannot be used."""
        return self


Kind = TypeVar("Kind", bound=ViewOptions)


def choice(*allowed: str) -> Any:
    """An option with a fixed set of values, the first being the default."""
    return field(default=allowed[0], metadata={"allowed": allowed})


@dataclass(frozen=True)
class Pages(ViewOptions):
    """The task on show, and the Map task's tabs: in the middle, below and at the side."""

    key = "pages"
    task: str = "map"
    view: str = "u-matrix"
    lower: str = "rows"
    side: str = "selection"


@dataclass(frozen=True)
class Display(ViewOptions):
    """The options of the map views. `names` and `trajectories` are the columns that name and group the rows."""

    key = "display"
    colour_by: str = AUTOMATIC
    show_hits: bool = True
    heights: str = choice("unit", "expanded", "u-star", "p-matrix")
    hits: str = choice("count", "colour", "density")
    error: str = choice("mean", "max", "unweighted", "goodness")
    planes: str = choice("columns", "similarity")
    find_planes: str = ""
    paths: str = choice("row", "selection", "totals")
    least_rows: int = 1
    unit_labels: str = choice("map", "vote", "none")
    names: str = ""
    points: str = choice("none", "error", "colour")
    trajectories: str = ""
    codes: str = choice("auto", "bars", "fan", "curve", "scaled")
    segment_borders: bool = False
    crossed_edges: bool = False
    roll_rows: int = 0
    roll_cols: int = 0


@dataclass(frozen=True)
class Listing(ViewOptions):
    """The table of rows."""

    key = "listing"
    sort_by: str = "measure:distance"
    descending: bool = True
    only: str = choice("all", "topographic", "missing", "unusable", "unseen")
    find: str = ""


@dataclass(frozen=True)
class TrainingForm(ViewOptions):
    """The algorithm for the next map, and those of its and its grid's settings that are not on their defaults."""

    key = "training"
    algorithm: str = choice("batch", "sequential", "cells", "mscl")
    values: dict[str, Any] = field(default_factory=dict)

    def usable(self) -> Self:
        kinds: list[type[Settings]] = [GridSettings, *(each.settings for each in ALGORITHMS.values())]
        declared = {name: each for kind in kinds for name, each in kind.declared().items()}
        return replace(self, values={k: v for k, v in self.values.items() if k in declared and _fits(declared[k], v)})


def _fits(setting: Setting, value: Any) -> bool:
    """Whether the form could have given this value. It has pairs for the size and the radius, with 0 for automatic."""
    if setting.kind in ("size", "radius"):
        kinds = (int,) if setting.kind == "size" else (int, float)
        return type(value) is list and len(value) == 2 and all(type(v) in kinds and 0 <= v < 2**31 for v in value)
    if setting.kind in ("mask", "rows", "transforms") or isinstance(value, list | dict):
        return False
    try:
        setting.checked(value)
    except InputError:
        return False
    return isinstance(value, str | None) if setting.kind == "column" else type(value) is not int or value < 2**31


def restored(kind: type[Kind], saved: object) -> Kind:
    """Options as they are, or from saved JSON. Whatever this version cannot use takes its default."""
    if isinstance(saved, kind):
        return saved
    saved, defaults = saved if isinstance(saved, dict) else {}, vars(kind())
    usable = {
        each.name: value
        for each in fields(kind)
        if type(value := saved.get(each.name)) is type(defaults[each.name])
        and value in each.metadata.get("allowed", [value])
    }
    return kind(**usable).usable()


def choose_variant(view: str, variant: str) -> dict[str, str]:
    """The change to `Display` that makes a view show one of its variants."""
    variants = {"u-matrix": "heights", "hits": "hits", "components": "planes", "codes": "codes"}
    variants |= dict.fromkeys(("quantization-error", "error-maps"), "error")
    require_one_of("view with variants", view, variants)
    return checked_choice(Display, variants[view], variant)


def checked_choice(kind: type[ViewOptions], option: str, value: str) -> dict[str, str]:
    require_one_of("variant", value, next(each.metadata["allowed"] for each in fields(kind) if each.name == option))
    return {option: value}
