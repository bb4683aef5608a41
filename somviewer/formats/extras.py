"""Libraries that only some formats need, and that are installed as extras."""

from importlib import import_module
from typing import Any

from somviewer.core.errors import InputError


def from_extra(module: str, extra: str, files: str) -> Any:
    """Import `module`, or say which extra `files`, such as "NetCDF files", need."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"{files} need the extra '{extra}'. Install it with: pip install 'somviewer[{extra}]'"
        ) from error
