"""What the package raises when the fault is in the input and not in the code."""

from collections.abc import Collection, Mapping, Sequence
from numbers import Integral
from typing import Any

OUT_OF_MEMORY = "There is not enough memory for this. Try fewer rows or a smaller map."


class InputError(ValueError):
    """Bad input. The text says where, what, and what to do about it."""


class ChoiceNeeded(InputError):
    """The input can be read in several ways. `choices` maps each open option to the values that would settle it."""

    def __init__(self, message: str, choices: Mapping[str, Sequence[Any]] | None = None) -> None:
        super().__init__(message)
        self.choices = dict(choices or {})


class AbsentColumns(InputError):
    """The data lacks features that the map has. The user may answer by treating them as missing."""

    def __init__(self, message: str, names: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.names = tuple(names)


def require_one_of(what: str, value: object, allowed: Collection[object]) -> None:
    if not any(isinstance(value, type(option)) and value == option for option in allowed):
        raise InputError(f"Unknown {what} {value!r}. Choose one of: {', '.join(map(str, allowed))}.")


def require_count(what: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"The {what} must be a whole number of at least {least}, not {value!r}.")
    return int(value)
