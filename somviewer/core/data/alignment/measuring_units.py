"""Converting a column between the units that tables commonly give under their header."""

import re
import unicodedata
from dataclasses import replace

from somviewer.core.data.columns import Column

_PREFIXES = {
    "": 1,
    "G": 1e9,
    "M": 1e6,
    "k": 1e3,
    "h": 100,
    "d": 0.1,
    "c": 0.01,
    "m": 1e-3,
    "μ": 1e-6,
    "u": 1e-6,
    "n": 1e-9,
}
# Each unit as a multiple of a base unit. The first ones take prefixes.
_METRIC = {base: (1.0, base) for base in ("m", "g", "s", "Pa", "W", "J", "V", "A", "Hz", "mol", "N", "S")}
_METRIC |= {"l": (1e-3, "m3"), "L": (1e-3, "m3"), "bar": (1e5, "Pa"), "Wh": (3600, "J")}
_UNITS = {
    prefix + name: (size * factor, base)
    for name, (size, base) in _METRIC.items()
    for prefix, factor in _PREFIXES.items()
}
_UNITS |= {"min": (60, "s"), "h": (3600, "s"), "d": (86_400, "s"), "t": (1e6, "g"), "lb": (453.59237, "g")}
_UNITS |= {
    "in": (0.0254, "m"),
    "ft": (0.3048, "m"),
    "psi": (6894.757293168, "Pa"),
    "ppm": (1e-6, "1"),
    "ppb": (1e-9, "1"),
}
# Kelvin is the reading times the first number, plus the second.
_TEMPERATURES = {"K": (1.0, 0.0), "°C": (1.0, 273.15), "°F": (5 / 9, 459.67 * 5 / 9)}


def in_unit(column: Column, unit: str) -> Column | None:
    """A column of numbers in another unit, or None if the two are unknown or measure different things."""
    own, wanted = _measure(column.unit), _measure(unit)
    if own is None or wanted is None or own[0] != wanted[0]:
        return None
    cells = (column.array() * own[1] + own[2] - wanted[2]) / wanted[1]
    return replace(column, cells=cells, unit=unit, original=None)


def is_other_unit(first: str, second: str) -> bool:
    """Whether both are given, and are more than two spellings of one unit."""
    if not first or not second:
        return False
    measures = _measure(first), _measure(second)
    return measures[0] != measures[1] if all(measures) else _spelling(first).lower() != _spelling(second).lower()


def _spelling(unit: str) -> str:
    plain = unicodedata.normalize("NFKC", unit.replace("º", "°"))
    return re.sub(r"(?i)^deg(rees?)?", "°", re.sub(r"[\s^]", "", plain))


def _measure(unit: str) -> tuple[str, float, float] | None:
    """What a unit such as 'm3/h' measures, its size in base units, and its zero."""
    if (text := _spelling(unit)) in _TEMPERATURES:
        return "K", *_TEMPERATURES[text]
    bases, size = [], 1.0
    for place, part in enumerate(text.split("/")):
        name, power = (part[:-1], part[-1]) if part.endswith(("2", "3")) else (part, "")
        if name not in _UNITS:
            return None
        size *= _UNITS[name][0] ** (int(power or 1) * (-1 if place else 1))
        bases.append(_UNITS[name][1] + power)
    return "/".join(bases), float(f"{size:.14g}"), 0.0
