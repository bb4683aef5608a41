"""The colours of the light and the dark theme."""

import tomllib
from dataclasses import dataclass
from functools import cache

from somviewer.resources import resource


@dataclass(frozen=True, eq=False)
class Theme:
    window: str
    surface: str
    raised: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_hover: str
    on_accent: str
    selected: str
    broken: str
    good: str
    caution: str
    failure: str
    greys: list[str]
    blues: list[str]
    warm: list[str]


@cache
def load_theme(name: str) -> Theme:
    """The "light" or the "dark" theme."""
    return Theme(**tomllib.loads(resource("themes", f"{name}.toml").read_text("utf-8")))
