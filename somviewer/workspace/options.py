"""How things are shown. Options are saved with a project, but are not work: undo leaves them alone."""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from somviewer.core.errors import require_one_of

T = TypeVar("T")
# The value of `colour_by` until the user chooses: the first label that has few enough classes.
AUTOMATIC = "\0automatic"


def choice(*allowed: str) -> Any:
    """An option with a fixed set of values, the first being the default."""
    return field(default=allowed[0], metadata={"allowed": allowed})


@dataclass(frozen=True)
class Display:
    """The tabs on show, in the middle, below and at the side, and the options of the map views."""

    view: str = "u-matrix"
    lower: str = "rows"
    side: str = "selection"
    colour_by: str = AUTOMATIC
    show_hits: bool = True
    heights: str = choice("unit", "expanded", "u-star", "p-matrix")
    hits: str = choice("count", "colour", "density")
    error: str = choice("mean", "max", "unweighted", "goodness")
    planes: str = choice("columns", "similarity")
    find_planes: str = ""
    paths: str = choice("selected", "totals", "none")
    least_rows: int = 1
    unit_labels: str = choice("map", "vote", "name", "none")
    cluster_borders: bool = False
    crossed_edges: bool = False
    roll_rows: int = 0
    roll_cols: int = 0


@dataclass(frozen=True)
class Listing:
    """The table of rows."""

    sort_by: str = "measure:distance"
    descending: bool = True
    only: str = choice("all", "topographic", "missing", "unusable")
    find: str = ""


def restore_options(kind: type[T], saved: object) -> T:
    """Options from saved JSON. Whatever this version cannot use takes its default."""
    saved = saved if isinstance(saved, dict) else {}
    usable = {
        each.name: value
        for each in fields(kind)  # type: ignore[arg-type]
        if type(value := saved.get(each.name)) is type(each.default) and value in each.metadata.get("allowed", [value])
    }
    return kind(**usable)


def choose_variant(view: str, variant: str) -> dict[str, str]:
    """The change to `Display` that makes a view show one of its variants."""
    variants = {"u-matrix": "heights", "hits": "hits", "quantization-error": "error", "components": "planes"}
    require_one_of("view with variants", view, variants)
    allowed = next(each.metadata["allowed"] for each in fields(Display) if each.name == variants[view])
    require_one_of(f"variant of {view}", variant, allowed)
    return {variants[view]: variant}
