"""Colour quantization: a picture repainted with the few colours that a map has learnt from it."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.analysis.samples import sample
from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.progress import stage
from somviewer.core.training.algorithms import snapshots

PALETTES = {4: Grid(2, 2), 8: Grid(2, 4), 16: Grid(4, 4), 32: Grid(4, 8), 64: Grid(8, 8)}
_TRAINING_PIXELS = 20_000


@dataclass(frozen=True, eq=False)
class Quantized:
    """`palette` is colours x 3 and `pixels` height x width x 3, both bytes. Errors are distances in RGB, 0 to 255.

    `colour_errors` has the mean error of each colour that is used.
    """

    title: str
    palette: np.ndarray
    pixels: np.ndarray
    mean_error: float
    colour_errors: np.ndarray


def compare_palettes(pixels: np.ndarray, colours: int, magnitude: str = "error") -> list[Quantized]:
    """The picture (height x width x 3 bytes) in the palettes of a SOM, plain competitive learning and MSCL."""
    flat = pixels.reshape(-1, 3)
    # Training needs two rows, which even a picture of one pixel then has.
    some = np.repeat(flat[sample(np.arange(len(flat)), _TRAINING_PIXELS)], 1 + (len(flat) == 1), axis=0)
    data = Dataset(some, labels={"saturation": 1.0 + np.ptp(some, axis=1)})
    grid = PALETTES[colours]
    runs = {
        "SOM": snapshots(data, grid, scaling=None, radius=(grid.cols / 2, 0.4)),
        "Competitive learning": snapshots(data, algorithm="mscl", units=colours, magnitude="constant", scaling=None),
        f"MSCL by {magnitude}": snapshots(data, algorithm="mscl", units=colours, magnitude=magnitude, scaling=None),
    }
    results = []
    for done, (title, run) in enumerate(runs.items()):
        with stage(done / 3, (done + 0.5) / 3):
            *_, last = run
        with stage((done + 0.5) / 3, (done + 1) / 3):
            results.append(_repaint(title, last.map, pixels))
    return results


def _repaint(title: str, som: Map, pixels: np.ndarray) -> Quantized:
    palette = np.rint(som.prototypes).clip(0, 255).astype(np.uint8)
    if not som.grid:
        palette = palette[np.argsort(palette.sum(1), kind="stable")]
    found = som.replace(codebook=palette).evaluate(pixels.reshape(-1, 3).astype(np.float32))
    errors = found.per_unit(found.distance)[found.hits > 0]
    return Quantized(title, palette, palette[found.bmu].reshape(pixels.shape), found.quantization_error, errors)


def generated_picture(width: int = 640, height: int = 440) -> np.ndarray:
    """Hills under an evening sky, with a few small balloons whose colours are rare."""
    y, x = np.mgrid[:height, :width] / height
    sky = (40, 80, 150), (130, 160, 205), (250, 200, 150)
    picture = np.stack([np.interp(y, (0, 0.35, 0.65), channel) for channel in zip(*sky, strict=True)], -1)
    picture += np.exp(-np.hypot(x - 1.05, y - 0.55) / 0.12)[..., None] * (150, 130, 70)
    for index, colour in enumerate([(105, 115, 150), (70, 110, 95), (45, 85, 45)]):
        below = y - (0.6 + 0.11 * index + 0.05 * np.sin(x * (6 - index) + 2 * index) + 0.012 * np.sin(x * 19 + index))
        picture[below > 0] = np.outer(1 - 1.3 * below[below > 0], colour)
    balloons = (0.3, 0.27, 0.06, (230, 25, 40)), (0.62, 0.16, 0.04, (255, 225, 20)), (1.2, 0.24, 0.045, (20, 205, 110))
    for across, down, radius, colour in balloons:
        right, low = (x - across) / radius, (y - down) / radius
        inside = np.hypot(right * (1 + 0.25 * np.maximum(low, 0)), low / 1.2) < 1
        picture[inside] = np.outer(1 - 0.15 * np.hypot(right + 0.3, low + 0.4)[inside], colour)
        picture[(np.abs(right) < 0.18) & (np.abs(low - 1.55) < 0.15)] = 70, 45, 30
    return np.random.default_rng(0).normal(picture, 2).clip(0, 255).astype(np.uint8)
