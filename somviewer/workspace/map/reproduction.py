"""The few lines of Python that make a map again."""

from contextlib import suppress
from typing import Any

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.data.no_data import find_codes
from somviewer.core.data.statistics import data_hash
from somviewer.core.data.subsets import row_mask
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.formats.files import PROJECT_SUFFIX, suffix_of
from somviewer.workspace.data.map_choices import with_map_columns
from somviewer.workspace.state import DataEntry

_FUNCTIONS = {"cells": "grow_cells", "mscl": "train_mscl"}
_MOST_LISTED_ROWS = 500


def reproducing_code(som: Map, data: DataEntry, is_training_data: bool) -> str:
    """Code that trains the map exactly where that is possible, and else loads it from a saved project."""
    settings, table = dict(som.settings), som.recipe.renamed(with_map_columns(data.dataset, som))
    is_table = bool(data.parts or (data.path and suffix_of(data.path) != PROJECT_SUFFIX))
    lines = ["import somviewer as sv", "", *_reading(som, data, table, is_table)]
    # The order of the features decides the rounding, and so the map.
    sources = set(som.recipe.columns)
    in_order = tuple(column.name for column in table.columns if column.name in sources)
    is_training_data &= in_order == som.recipe.columns or som.recipe.goes_by_position(table)
    if isinstance(radius := settings.get("radius"), dict):
        settings["radius"] = radius["first"], radius["last"]
    weights = settings.pop("weights", None)
    if weights is not None and (column := _column_holding(weights, table)):
        settings["weights"], weights = _Code(f"data.column({column!r}).array()"), None
    if isinstance(rows := settings.get("rows"), np.ndarray):
        settings["rows"] = _listed_rows(rows)
    is_plain = weights is None and not any(isinstance(value, np.ndarray) for value in settings.values())
    if is_training_data and is_plain and "algorithm" in settings and not som.partial:
        # A project's columns carry weights and transforms, which may not be this map's.
        is_as_read = is_table and np.array_equal(som.mask, table.mask)
        if not is_as_read and ((som.mask != 1).any() or any(c.weight != 1 for c in (*table.columns, *data.columns))):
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


def _reading(som: Map, data: DataEntry, table: Dataset, is_table: bool) -> list[str]:
    """The lines that make `table`, the entry's as the map sees it, from its file. A project has the entry's names."""
    pairs = [(old, new) for old, new in zip(data.dataset.columns, table.columns, strict=False) if not new.formula]
    in_file = {new.name: (is_table and old.former_name) or old.name for old, new in pairs}
    names, options = {old: new for new, old in in_file.items() if old != new}, dict(data.read_options)
    if any(old.missing_codes != new.missing_codes for old, new in pairs):
        coded = (new for old, new in pairs if old.missing_codes or new.missing_codes or find_codes(new))
        options["missing"] = {in_file[column.name]: list(column.missing_codes) for column in coded}
    ready_made = {new.name for old, new in zip(data.dataset.columns, table.columns, strict=False) if not old.formula}
    formulas = [column for column in table.columns if column.formula and column.name not in ready_made]
    # A project's roles may have changed by the time that it is saved again, and a joined table's came from its parts.
    roles = _roles(som, table, is_as_read=is_table and not data.parts)
    if roles and not (formulas or names):
        options["roles"], roles = {**(options.get("roles") or {}), **roles}, {}
    source = data.path.name if data.path else [path.name for path in data.parts] or f"{data.name}.csv"
    if options.pop("others", None):
        source = [path.name for path in data.files]
    lines = [] if data.path or data.parts else ["# The data came from no file. Save it under this name first."]
    lines += [_call("data = sv.read_data", [repr(source)], options)]
    if not is_table and (data.row_scaling or data.training_rows is not None):
        lines.append("data = data.with_settings()  # without the project's choices for the next map")
    lines += [f"data = data.with_names({names!r})"] if names else []
    lines += [_call("data = data.with_column", [repr(c.name), repr(c.formula)], {}) for c in formulas]
    lines += [f"data = data.with_roles({roles!r})"] if roles else []
    for part in () if table.fields else som.recipe.pictures.values():
        lines.append(f"data = data.with_row_shape({part.field.shape}, {som.names[part.features[0]]!r})")
    return lines


def _roles(som: Map, table: Dataset, is_as_read: bool) -> dict[str, str]:
    """The roles that give the map's features, where reading the file as before would not."""
    roles, sources = dict[str, str](), set(som.recipe.columns)
    for column in table.columns if sources & {c.name for c in table.columns} else ():
        if not is_as_read or column.formula or (column.name in sources) != (column.role == "feature"):
            roles[column.name] = (
                "feature" if column.name in sources else "label" if column.role == "feature" else column.role
            )
    return roles


def _column_holding(values: np.ndarray, data: Dataset) -> str | None:
    return next((c.name for c in data.columns if c.kind == "number" and np.array_equal(c.array(), values)), None)


def _call(start: str, arguments: list[str], keywords: dict[str, Any]) -> str:
    parts = [*arguments, *(f"{name}={value!r}" for name, value in keywords.items())]
    line = f"{start}({', '.join(parts)})"
    return line if len(line) <= 100 else f"{start}(\n" + "".join(f"    {part},\n" for part in parts) + ")"
