"""From values to colours, held as 32-bit ARGB numbers. 0 is no colour: a cell with nothing in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtGui import QColor

from somviewer.core.data.scaling import Scaling
from somviewer.workspace.themes import Theme


@dataclass(frozen=True)
class Scale:
    """A ramp through the colours `stops` from `low` to `high`. `ticks` is "number", "count" or "percent".

    With a `scaling` of one feature, values are in scaled units and the ticks in the data's own. `under` and `over`
    say that some values lie beyond an end.
    """

    stops: tuple[str, ...]
    low: float
    high: float
    ticks: str = "number"
    title: str = ""
    scaling: Scaling | None = None
    under: bool = False
    over: bool = False

    @classmethod
    def fitted(cls, stops: Sequence[str], values: np.ndarray, ticks: str = "number", **fields: Any) -> "Scale":
        """The scale that spans the finite `values`, but for a few that would flatten it.

        Those lie beyond Tukey's far fences, are at most a twentieth of all, and would take up over half of the scale.
        """
        finite = np.sort(values[np.isfinite(values)])
        if not finite.size:
            return cls(tuple(stops), 0, 0, ticks, **fields)
        first, third = finite[finite.size // 4], finite[finite.size * 3 // 4]
        usual = finite[(finite >= 4 * first - 3 * third) & (finite <= 4 * third - 3 * first)]
        is_flattened = usual.size >= 0.95 * finite.size and 0 < 2 * np.ptp(usual) < np.ptp(finite)
        low, high = map(float, (usual if is_flattened else finite)[[0, -1]])
        # A range that is mere rounding counts as none.
        scale = cls(tuple(stops), low, low if high - low <= 1e-13 * abs(high) else high, ticks, **fields)
        return scale.marking(finite)

    def marking(self, values: np.ndarray) -> "Scale":
        """The scale with `under` and `over` set for these values."""
        slack = 1e-9 * (self.high - self.low) + 1e-12 * abs(self.high)
        return replace(
            self, under=bool((values < self.low - slack).any()), over=bool((values > self.high + slack).any())
        )

    def in_data_units(self, values: Any) -> np.ndarray:
        return self.scaling.undo(np.array(values, float)[:, None])[:, 0] if self.scaling else np.array(values, float)

    def from_data_units(self, values: Any) -> np.ndarray:
        return self.scaling.apply(np.array(values, float)[:, None])[:, 0] if self.scaling else np.array(values, float)

    def colours(self, values: np.ndarray) -> np.ndarray:
        share = (values - self.low) / (self.high - self.low) if self.high > self.low else values * 0
        shade = np.fmin(np.fmax(share, 0), 1) * 255 + 0.5
        return np.where(np.isnan(values), np.uint32(0), _ramp(self.stops)[shade.astype(np.intp)])


def packed(colours: Sequence[str]) -> np.ndarray:
    return np.array([QColor(colour).rgba() for colour in colours], np.uint32)


def packed_rgb(shares: np.ndarray) -> np.ndarray:
    """Colours from rows of red, green and blue between 0 and 1."""
    red, green, blue = np.rint(np.clip(shares, 0, 1) * 255).astype(np.uint32).T
    return np.uint32(0xFF000000) | red << 16 | green << 8 | blue


def blended(colours: np.ndarray, towards: str, share: float) -> np.ndarray:
    """The colours moved part of the way to another. No colour stays no colour."""
    channels = np.ascontiguousarray(colours).view(np.uint8).reshape(-1, 4).astype(np.float32)
    mixed = channels + share * (packed([towards]).view(np.uint8) - channels)
    return np.where(colours == 0, np.uint32(0), (mixed + 0.5).astype(np.uint8).view(np.uint32).ravel())


def paled(stops: Sequence[str], theme: Theme) -> tuple[str, ...]:
    """A ramp moved so far towards the background that text can be read on all of it."""
    return tuple(f"#{stop & 0xFFFFFF:06x}" for stop in blended(packed(stops), theme.surface, 0.66))


def with_opacity(colours: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    alpha = (255 * np.clip(opacity, 0, 1)).astype(np.uint32)
    return np.where(alpha > 0, colours & 0xFFFFFF | alpha << 24, np.uint32(0))


@cache
def _ramp(stops: tuple[str, ...]) -> np.ndarray:
    channels = np.array([QColor(stop).getRgbF() for stop in stops])[:, :3]
    places, shades = np.linspace(0, 1, len(stops)), np.linspace(0, 1, 256)
    return packed_rgb(np.column_stack([np.interp(shades, places, channel) for channel in channels.T]))
