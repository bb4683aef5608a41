"""The few lines of Python that make a map again."""

from contextlib import suppress
from typing import Any

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.data.statistics import data_hash
from somviewer.core.data.subsets import row_mask
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.formats.files import PROJECT_SUFFIX, suffix_of
from somviewer.workspace.state import DataEntry

_FUNCTIONS = {"cells": "grow_cells", "mscl": "train_mscl"}
_MOST_LISTED_ROWS = 500


def reproducing_code(som: Map, data: DataEntry, is_training_data: bool) -> str:
    """Code that trains the map exactly where that is possible, and else loads it from a saved project."""
    settings = dict(som.settings)
    roles, formulas = _roles(som, data), [column for column in data.dataset.columns if column.formula]
    # A project holds its columns under their new names.
    is_table = data.parts or (data.path and suffix_of(data.path) != PROJECT_SUFFIX)
    names = {c.former_name: c.name for c in data.columns if is_table and c.former_name and not c.formula}
    reading = dict(data.read_options) | ({} if formulas or names else roles)
    source = data.path.name if data.path else [path.name for path in data.parts] or f"{data.name}.csv"
    pasted = [] if data.path or data.parts else ["# The data came from no file. Save it under this name first."]
    lines = ["import somviewer as sv", "", *pasted, _call("data = sv.read_data", [repr(source)], reading)]
    lines += [f"data = data.with_names({names!r})"] if names else []
    lines += [_call("data = data.with_column", [repr(c.name), repr(c.formula)], {}) for c in formulas]
    if roles and (formulas or names):
        lines.append(
            f"data = data.with_roles({ {names.get(name, name): own for name, own in roles['roles'].items()} })"
        )
    if isinstance(radius := settings.get("radius"), dict):
        settings["radius"] = radius["first"], radius["last"]
    weights = settings.pop("weights", None)
    if weights is not None and (column := _column_holding(weights, data.dataset)):
        settings["weights"], weights = _Code(f"data.column({column!r}).array()"), None
    if isinstance(rows := settings.get("rows"), np.ndarray):
        settings["rows"] = _listed_rows(rows)
    is_plain = weights is None and not any(isinstance(value, np.ndarray) for value in settings.values())
    if is_training_data and is_plain and "algorithm" in settings and not som.partial:
        # A project's columns carry weights and transforms, which may not be this map's.
        if (som.mask != 1).any() or any(c.weight != 1 for c in (*data.dataset.columns, *data.columns)):
            settings["mask"] = som.mask.tolist()
        if not is_table and (data.transforms or data.dataset.transforms):
            settings.setdefault("transforms", {})
        if som.targets and all(target.given is None for target in som.targets.values()):
            settings["targets"] = {name: target.kind for name, target in som.targets.items()}
        if grid := som.grid:
            sides = [grid.rows, grid.cols, grid.lattice, grid.shape, *[True] * grid.diagonals]
            lines.append(_call("som = sv.train", ["data", f"sv.Grid({', '.join(map(repr, sides))})"], settings))
        else:
            lines.append(_call(f"som = sv.{_FUNCTIONS[settings.pop('algorithm')]}", ["data"], settings))
    else:
        lines.append("# This map cannot be trained again from this data and its settings alone, so it is loaded.")
        lines.append("# Export the map under this name first.")
        lines.append(f"som = sv.read_map({som.name + '.som.h5'!r})")
    lines.append(_call("ev = som.evaluate", ["data"], {"absent": data.absent} if data.absent != "error" else {}))
    return "\n".join([*lines, "print(ev.quantization_error, ev.topographic_error, ev.goodness)"])


def trains_again(evaluation: Evaluation) -> bool:
    """Whether the map's settings pick from this table just the rows that it was trained on."""
    if evaluation.map.training.data_hashes[-1:] != (data_hash(evaluation.data),):
        return False
    if (rows := evaluation.map.settings.get("rows")) is not None:
        with suppress(InputError):
            return np.array_equal(row_mask(evaluation.data, rows), evaluation.map.training.rows)  # type: ignore[arg-type]
    return len(evaluation.map.training.data_hashes) == 1


class _Code(str):
    def __repr__(self) -> str:
        return str(self)


def _listed_rows(mask: np.ndarray) -> np.ndarray | list[int] | _Code:
    """Code for the rows under a mask, if those or the others are few enough to list."""
    kept, left_out = np.flatnonzero(mask), np.flatnonzero(~mask)
    if min(len(kept), len(left_out)) > _MOST_LISTED_ROWS:
        return mask
    if len(kept) <= len(left_out):
        return kept.tolist()
    return _Code(f"sorted(set(range(len(data))).difference({left_out.tolist()}))")


def _roles(som: Map, data: DataEntry) -> dict[str, Any]:
    """The roles that give the map's features, where reading the file as before would not."""
    roles, sources = dict(data.read_options.get("roles", {})), set(som.recipe.columns)
    # A project's roles may have changed by the time that it is saved again.
    may_change = data.path is None or suffix_of(data.path) == PROJECT_SUFFIX
    for column in data.dataset.columns if sources & {c.name for c in data.columns} else ():
        if may_change or column.formula or (column.name in sources) != (column.role == "feature"):
            roles[column.name] = (
                "feature" if column.name in sources else "label" if column.role == "feature" else column.role
            )
    return {"roles": roles} if roles else {}


def _column_holding(values: np.ndarray, data: Dataset) -> str | None:
    return next((c.name for c in data.columns if c.kind == "number" and np.array_equal(c.array(), values)), None)


def _call(start: str, arguments: list[str], keywords: dict[str, Any]) -> str:
    parts = [*arguments, *(f"{name}={value!r}" for name, value in keywords.items())]
    line = f"{start}({', '.join(parts)})"
    return line if len(line) <= 100 else f"{start}(\n" + "".join(f"    {part},\n" for part in parts) + ")"
