"""A smooth two-dimensional colouring of a map, in which units that lie close together look alike."""

import numpy as np

from somviewer.core.maps.map import Map

# From Oklab to the cube roots of the cone responses, and from those responses to linear sRGB (Ottosson 2020).
_TO_CONES = np.array([[1, 0.3963377774, 0.2158037573], [1, -0.1055613458, -0.0638541728],
                      [1, -0.0894841775, -1.2914855480]])  # fmt: skip
_TO_RGB = np.array([[4.0767416621, -3.3077115913, 0.2309699292], [-1.2684380046, 2.6097574011, -0.3413193965],
                    [-0.0041960863, -0.7034186147, 1.7076147010]])  # fmt: skip
# In Oklab: blue, red, green and yellow, for the top left, top right, bottom left and bottom right.
_CORNERS = np.array([[[0.45, -0.02, -0.18], [0.61, 0.21, 0.04]], [[0.70, -0.14, 0.02], [0.92, -0.03, 0.17]]])


def similarity_colours(som: Map) -> np.ndarray:
    """Units x 3: red, green and blue from 0 to 1. Where the map wraps around, so do the colours."""
    positions, period = som.positions[:, :2], som.graph.period
    shares = (positions - positions.min(0)) / np.where(period > 0, period, np.maximum(np.ptp(positions, axis=0), 1e-9))
    if not period.any():
        across, down = (np.column_stack([1 - share, share]) for share in shares.T)
        return _rgb(np.einsum("ud,ua,dac->uc", down, across, _CORNERS))
    # The hue goes round with the longest way round the map.
    hue, other = 2 * np.pi * shares[:, period.argmax()], shares[:, 1 - period.argmax()]
    if period.all():
        lightness, chroma = 0.7 + 0.14 * np.cos(2 * np.pi * other), 0.08 + 0.04 * np.sin(2 * np.pi * other)
    else:
        lightness, chroma = 0.48 + 0.38 * other, np.full(len(hue), 0.12)
    return _rgb(np.column_stack([lightness, chroma * np.cos(hue), chroma * np.sin(hue)]))


def _rgb(oklab: np.ndarray) -> np.ndarray:
    linear = np.clip((oklab @ _TO_CONES.T) ** 3 @ _TO_RGB.T, 0, 1)
    return np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
