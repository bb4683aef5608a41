"""Small pictures of digits, drawn from pen strokes by an unsteady hand."""

import numpy as np

from somviewer.core.data.dataset import Dataset

SIDE = 12
# Each digit is one stroke, through points whose two figures are x to the right and y downwards.
_STROKES = (
    "50 22 15 28 59 78 85 72 50",
    "32 50 55 59",
    "22 40 71 73 47 19 89",
    "21 50 72 44 76 68 49 28",
    "50 16 86 66 63 69",
    "80 30 24 54 76 68 49 28",
    "70 32 26 39 69 77 55 26",
    "10 80 54 39",
    "50 22 44 77 59 27 54 72 50",
    "73 44 22 40 71 74 59",
)


def generated_digits(count: int) -> Dataset:
    """`count` pictures with ink from 0 to 1, each with its own slant, size and wobble, and the label "digit"."""
    random, digits = np.random.default_rng(0), np.arange(count) % 10
    pixels = np.stack(np.meshgrid(*[np.linspace(-6.5, 6.5, SIDE)] * 2), -1).reshape(-1, 1, 2)
    pictures = np.empty((count, SIDE * SIDE))
    for row, digit in enumerate(digits):
        points = np.array([divmod(int(point), 10) for point in _STROKES[digit].split()]) - 4.5
        slanted = np.eye(2) + random.normal(0, [[0.1, 0.05], [0.15, 0.06]])
        points = random.normal(points @ slanted, 0.35) + random.normal(0, 0.25, 2)
        along, offsets = np.diff(points, axis=0), pixels - points[:-1]
        shares = np.clip((offsets * along).sum(-1) / np.square(along).sum(-1), 0, 1)
        gaps = np.linalg.norm(offsets - shares[..., None] * along, axis=-1).min(1)
        pictures[row] = np.clip(random.uniform(1.3, 1.8) - gaps, 0, 1)
    return Dataset(pictures, labels={"digit": digits.astype(str)}).with_row_shape((SIDE, SIDE))
