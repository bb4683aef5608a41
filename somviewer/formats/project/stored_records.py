"""Frozen dataclasses as JSON values, with their arrays stored beside them. A field's name is its key in the file.

Reading follows the fields' type annotations, so a file never names a class. A key that a file lacks takes the field's
default, which lets a later release add fields.
"""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

T = TypeVar("T")
# Stores an array and gives its name in the file, and the reverse.
Store = Callable[[np.ndarray], str]
Load = Callable[[str], np.ndarray]
_hints = cache(get_type_hints)


def record_of(value: Any, store: Store, without: tuple[str, ...] = ()) -> Any:
    """A dataclass as a JSON object of its fields, but for those named in `without`."""
    if is_dataclass(value):
        return {f.name: record_of(getattr(value, f.name), store) for f in fields(value) if f.name not in without}
    if isinstance(value, Mapping):
        return {key: record_of(each, store) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [record_of(each, store) for each in value]
    return {"array": store(value)} if isinstance(value, np.ndarray) else value


def from_record(kind: type[T], record: Mapping[str, Any], load: Load, **given: Any) -> T:
    """The dataclass that `record_of` stored. `given` are the fields that it left out."""
    hints = _hints(kind)  # type: ignore[arg-type]
    return kind(**{key: _restored(hints[key], record[key], load) for key in record.keys() & hints.keys()} | given)


def _restored(hint: Any, value: Any, load: Load) -> Any:
    origin, parts = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        [own] = set(parts) - {NoneType}
        return None if value is None else _restored(own, value, load)
    if origin is np.ndarray:
        return load(value["array"])
    if origin in (tuple, list):
        hints = parts if origin is tuple and parts[-1] is not ... else [parts[0]] * len(value)
        return origin(_restored(own, each, load) for own, each in zip(hints, value, strict=True))
    if origin in (dict, Mapping):
        return {key: _restored(parts[1], each, load) for key, each in value.items()}
    if isinstance(origin, type) and is_dataclass(origin):
        return from_record(origin, value, load)
    if not (value in parts if origin is Literal else isinstance(value, int | float if origin is float else origin)):
        raise ValueError(f"{value!r} is of the wrong kind")
    return value


def setting_record(value: Any, store: Store) -> Any:
    """A training setting, which may be of any type, with its type marked. A function is recorded by its name alone."""
    if isinstance(value, np.ndarray) and value.ndim and value.dtype.kind in "biuf":
        return {"array": store(value)}
    if isinstance(value, Mapping):
        return {"dict": {str(key): setting_record(each, store) for key, each in value.items()}}
    if isinstance(value, np.ndarray | np.generic):
        return setting_record(value.tolist(), store)
    if isinstance(value, list | tuple):
        items = [setting_record(each, store) for each in value]
        return {"tuple": items} if isinstance(value, tuple) else items
    is_plain = value is None or isinstance(value, str | int | float)
    return value if is_plain else getattr(value, "__name__", type(value).__name__)


def setting_from(record: Any, load: Load) -> Any:
    if isinstance(record, list):
        return [setting_from(each, load) for each in record]
    if not isinstance(record, dict):
        return record
    [(kind, content)] = record.items()
    if kind == "array":
        return load(content)
    if kind == "tuple":
        return tuple(setting_from(each, load) for each in content)
    return {key: setting_from(each, load) for key, each in content.items()}
