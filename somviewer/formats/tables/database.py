"""Connections to duckdb, which parses and formats large tables on all cores without holding the GIL."""

from functools import cache
from typing import Any


@cache
def _database() -> Any:
    import duckdb

    settings = {"autoinstall_known_extensions": False, "autoload_known_extensions": False, "temp_directory": ""}
    return duckdb.connect(config=settings)  # type: ignore[arg-type]


def connect() -> Any:
    """A connection for one thread. It downloads no extension, and keeps nothing on disk."""
    return _database().cursor()


def literal_path(path: object) -> str:
    """A path that duckdb will not take for a pattern."""
    return "".join(f"[{character}]" if character in "*?[" else character for character in str(path))
