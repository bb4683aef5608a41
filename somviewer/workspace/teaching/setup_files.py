"""A set-up as a small JSON file, from which anyone gets the same run. Reading checks each value and evaluates none."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.errors import InputError
from somviewer.core.maps.grid import LATTICES, Grid
from somviewer.core.teaching.toys import MOST_PAINTED, TOYS, Toy, own_toy
from somviewer.formats.atomic import replacing
from somviewer.workspace.teaching.run import OWN_DATA, RELATIVES, SAMPLES, Dials, Hold, Setup
from somviewer.workspace.teaching.scene import MAP_VIEWS, Layers

SETUPS = (("Playground set-up", [".json"]),)
_MARK, _VERSION = "somviewer_setup", 1
_MOST_BYTES, _MOST_UNITS, _LARGEST = 4_000_000, 400, 1e100
_SWITCH = True, False


@dataclass(frozen=True)
class SavedSetup:
    """`toy` holds the rows where they are not generated."""

    setup: Setup
    layers: Layers
    toy: Toy | None = None


def write_setup(path: Path, saved: SavedSetup) -> None:
    setup, toy = saved.setup, saved.toy
    content = {_MARK: _VERSION, **asdict(setup), "show": asdict(saved.layers)}
    del content["grid"]["diagonals"]
    content["holds"] = [{"start": start, "stop": stop, **asdict(dials)} for start, stop, dials in setup.holds]
    if toy:
        content["table"] = {"names": toy.names, "caption": toy.caption, "same_scale": toy.same_scale}
        content["table"] |= {"rows": toy.rows.tolist(), "held_out": toy.held_out.tolist()}
    lines = ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in content.items())
    with replacing(path) as scratch:
        scratch.write_text(f"{{\n{lines}\n}}\n", "utf-8")


def read_setup(path: Path) -> SavedSetup:
    try:
        with path.open("rb") as file:
            text = file.read(_MOST_BYTES + 1)
        content = json.loads(text) if len(text) <= _MOST_BYTES else None
    except OSError as error:
        raise InputError(f"Cannot read {path.name}: {error.strerror}. Choose another file.") from error
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or _MARK not in content:
        raise InputError(f"{path.name} is not a set-up. Choose a file that the playground's Save set-up has written.")
    if content[_MARK] != _VERSION:
        raise InputError(f"{path.name} comes from another version of somviewer. Open it with the newest.")
    try:
        fields = _Fields(content)
        setup = _setup(fields)
        toy = _toy(fields.part("table"), setup.data) if setup.data in OWN_DATA else None
        return SavedSetup(setup, _layers(fields.part("show")), toy)
    except InputError as error:
        raise InputError(f"{path.name} cannot be opened. {error}") from error


@dataclass(frozen=True)
class _Fields:
    """A JSON object whose values are checked as they are taken. An absent value counts as null."""

    values: dict[str, Any]

    def part(self, key: str) -> "_Fields":
        return _Fields(self.typed(key, dict, "a group of values"))

    def typed(self, key: str, kind: type, wanted: str) -> Any:
        if type(value := self.values.get(key)) is not kind:
            raise InputError(f"Its '{key}' must be {wanted}.")
        return value

    def choice(self, key: str, allowed: Collection[Any]) -> Any:
        value = self.values.get(key)
        if not any(type(value) is type(each) and value == each for each in allowed):
            raise InputError(f"Its '{key}' must be one of {', '.join(map(json.dumps, allowed))}.")
        return value

    def whole(self, key: str, least: int, most: int) -> int:
        if not least <= (value := self.typed(key, int, "a whole number")) <= most:
            raise InputError(f"Its '{key}' must lie between {least:,} and {most:,}.")
        return value

    def numbers(self, key: str, shape: tuple[int, ...], least: float = -_LARGEST, most: float = _LARGEST) -> Any:
        """Nested lists of this shape, in which -1 is any length up to the most rows that the playground takes."""

        def fits(value: Any, shape: tuple[int, ...]) -> bool:
            if not shape:
                return type(value) in (int, float) and least <= value <= most
            is_list = type(value) is list and shape[0] in (-1, len(value)) and len(value) <= MOST_PAINTED
            return is_list and all(fits(each, shape[1:]) for each in value)

        if not fits(value := self.values.get(key), shape):
            wanted = (
                "a number",
                f"{shape[-1:] and shape[-1]} numbers",
                f"up to {MOST_PAINTED:,} equal rows of numbers",
            )
            raise InputError(f"Its '{key}' must be {wanted[len(shape)]} between {least:g} and {most:g}.")
        return value

    def optional(self, key: str, shape: tuple[int, ...], *limits: float) -> Any:
        return None if self.values.get(key) is None else self.numbers(key, shape, *limits)

    def each(self, key: str) -> list["_Fields"]:
        """A list's items, each as the only value of an object, under the list's key."""
        return [_Fields({key: item}) for item in self.typed(key, list, "a list")]


def _setup(fields: _Fields) -> Setup:
    lattice = fields.part("grid")
    rows = lattice.whole("rows", 1, _MOST_UNITS)
    grid = Grid(
        rows,
        lattice.whole("cols", 1, _MOST_UNITS // rows),
        lattice.choice("lattice", LATTICES),
        lattice.choice("shape", ("sheet", "cylinder") if rows == 1 else ("sheet",)),
    )
    first, last = fields.numbers("radius", (2,), 0, _MOST_UNITS)
    if last < 0.01 or 0 < first < 0.01:
        raise InputError("Its 'radius' must be at least 0.01.")
    beside = {each.choice("beside", RELATIVES) for each in fields.each("beside")}
    return Setup(
        fields.choice("data", (*TOYS, *OWN_DATA)),
        fields.whole("points", 2, MOST_PAINTED),
        grid,
        fields.choice("algorithm", ("sequential", "batch")),
        fields.choice("kernel", ("gaussian", "bubble")),
        (first, last),
        fields.choice("scaling", (None, "zscore")),
        fields.choice("ignored", (None, 0, 1)),
        tuple(name for name in RELATIVES if name in beside),
        fields.whole("seed", 0, 2**31),
        tuple(_hold(each.part("holds")) for each in fields.each("holds")),
    )


def _hold(fields: _Fields) -> Hold:
    # A slider's end can lie a rounding error beyond its limit.
    dials = Dials(fields.optional("radius", (), 0.01, _MOST_UNITS), fields.optional("rate", (), 0.001, 1 + 1e-9))
    return Hold(fields.whole("start", 0, SAMPLES), fields.whole("stop", 0, SAMPLES), dials)


def _layers(fields: _Fields) -> Layers:
    probe = fields.optional("probe", (2,))
    switches = {name: fields.choice(name, _SWITCH) for name in ("voronoi", "errors", "held_out", "numbers")}
    return Layers(probe and (float(probe[0]), float(probe[1])), **switches, view=fields.choice("view", MAP_VIEWS))


def _toy(fields: _Fields, data: str) -> Toy:
    names = [each.typed("names", str, "texts") for each in fields.each("names")]
    if len(names) not in ((2, 3) if data == "columns" else (2,)):
        raise InputError(f"Its table cannot have {len(names):,} columns.")
    rows, held_out = (
        np.array(fields.numbers(key, (-1, len(names))), float).reshape(-1, len(names)) for key in ("rows", "held_out")
    )
    if len(rows) < 2:
        raise InputError("Its table needs at least 2 rows.")
    return own_toy(rows, held_out, names, fields.typed("caption", str, "a text"), fields.choice("same_scale", _SWITCH))
