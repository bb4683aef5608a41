"""From values to colours, held as 32-bit ARGB numbers. 0 is no colour: a cell with nothing in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from PySide6.QtGui import QColor

from somviewer.gui.theme import CLASSES


@dataclass(frozen=True)
class Scale:
    """A ramp through the colours `stops` from `low` to `high`. `ticks` is "number", "count" or "percent"."""

    stops: tuple[str, ...]
    low: float
    high: float
    ticks: str = "number"

    @classmethod
    def over(cls, stops: Sequence[str], values: np.ndarray, ticks: str = "number") -> "Scale":
        """The scale that spans the finite `values`. A range that is mere rounding counts as none."""
        finite = values[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
        return cls(tuple(stops), low, low if high - low <= 1e-13 * abs(high) else high, ticks)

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


def class_colour(index: int) -> str:
    return CLASSES[index % len(CLASSES)]


def cluster_colour(index: int) -> str:
    """The class colours, then darker and lighter shades of them."""
    colour = QColor(CLASSES[index % 7])
    return (colour, colour.darker(160), colour.lighter(150))[index // 7 % 3].name()


def blended(colours: np.ndarray, towards: str, share: float) -> np.ndarray:
    """The colours moved part of the way to another. No colour stays no colour."""
    channels = np.ascontiguousarray(colours).view(np.uint8).reshape(-1, 4).astype(np.float32)
    mixed = channels + share * (packed([towards]).view(np.uint8) - channels)
    return np.where(colours == 0, np.uint32(0), (mixed + 0.5).astype(np.uint8).view(np.uint32).ravel())


def with_opacity(colours: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    alpha = (255 * np.clip(opacity, 0, 1)).astype(np.uint32)
    return np.where(alpha > 0, colours & 0xFFFFFF | alpha << 24, np.uint32(0))


@cache
def _ramp(stops: tuple[str, ...]) -> np.ndarray:
    channels = np.array([QColor(stop).getRgbF() for stop in stops])[:, :3]
    places, shades = np.linspace(0, 1, len(stops)), np.linspace(0, 1, 256)
    return packed_rgb(np.column_stack([np.interp(shades, places, channel) for channel in channels.T]))
