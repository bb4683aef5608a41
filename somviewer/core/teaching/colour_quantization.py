"""Colour quantization: a picture repainted with the few colours that a map has learnt from it."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.chunks import sample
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

    `worst_error` is the mean over the 1% of the pixels that fit worst, and `vivid_error` over the 1% most vivid.
    """

    title: str
    palette: np.ndarray
    pixels: np.ndarray
    mean_error: float
    worst_error: float
    vivid_error: float


def compare_palettes(pixels: np.ndarray, colours: int, magnitude: str = "vividness") -> list[Quantized]:
    """The picture (height x width x 3 bytes) in the palettes of a SOM, plain competitive learning and MSCL."""
    flat = pixels.reshape(-1, 3)
    # Training needs two rows, which even a picture of one pixel then has.
    some = np.repeat(flat[sample(np.arange(len(flat)), _TRAINING_PIXELS)], 1 + (len(flat) == 1), axis=0)
    data = Dataset(some, labels={"vividness": _vividness(some)})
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


def _vividness(pixels: np.ndarray) -> np.ndarray:
    """About 1 for most pixels, and 4 where the most vivid 0.5% begin.

    Chroma itself would not do: it is near 0 for greys, which would then be left with hardly a colour.
    """
    chroma = np.ptp(pixels, axis=1)
    return 1 + 3 * (chroma / max(np.quantile(chroma, 0.995), 1)) ** 4


def vivid_spot(pixels: np.ndarray) -> tuple[int, int, int, int]:
    """The left, top, width and height of the fifth of each side that holds most of the 1% most vivid pixels."""
    from scipy.ndimage import uniform_filter

    chroma = np.ptp(pixels, axis=-1)
    size = np.maximum(np.array(chroma.shape) // 5, 1)
    shares = uniform_filter((chroma >= np.quantile(chroma, 0.99)).astype(float), size, mode="constant")
    # Of the places that hold them all, the middle one.
    best = np.argwhere(shares >= shares.max() - 1e-9)
    top, left = np.clip(best[len(best) // 2] - size // 2, 0, chroma.shape - size).tolist()
    return left, top, int(size[1]), int(size[0])


def _repaint(title: str, som: Map, pixels: np.ndarray) -> Quantized:
    palette = np.rint(som.prototypes).clip(0, 255).astype(np.uint8)
    if not som.grid:
        palette = palette[np.argsort(palette.sum(1), kind="stable")]
    found = som.replace(codebook=palette).evaluate(pixels.reshape(-1, 3).astype(np.float32))
    count, chroma = max(len(found.distance) // 100, 1), np.ptp(pixels, axis=-1).ravel()
    worst, vivid = (
        float(found.distance[np.argsort(by, kind="stable")[-count:]].mean()) for by in (found.distance, chroma)
    )
    return Quantized(title, palette, palette[found.bmu].reshape(pixels.shape), found.quantization_error, worst, vivid)


def generated_picture(width: int = 640, height: int = 440) -> np.ndarray:
    """Hills under an evening sky, with a few small balloons whose colours are rare."""
    y, x = np.mgrid[:height, :width] / height
    sky = (70, 90, 140), (145, 160, 195), (240, 200, 165)
    picture = np.stack([np.interp(y, (0, 0.3, 0.55), channel) for channel in zip(*sky, strict=True)], -1)
    picture += np.exp(-np.hypot(x - 1.05, y - 0.45) / 0.12)[..., None] * (110, 100, 70)
    for index, colour in enumerate([(115, 110, 150), (70, 105, 100), (130, 135, 75), (150, 110, 75), (55, 85, 50)]):
        below = y - (0.48 + 0.09 * index + 0.04 * np.sin(x * (6 - index) + 2 * index) + 0.012 * np.sin(x * 19 + index))
        light = (1 - 2 * below) * (1 + 0.3 * np.sin(x * 9 + index * 2 + y * 14))
        picture[below > 0] = np.outer(light[below > 0], colour)
    for index, colour in enumerate([(230, 30, 40), (255, 140, 10), (245, 215, 30), (40, 190, 70)]):
        across, down, radius = 0.22 + 0.075 * index, 0.2 + 0.07 * (index % 2), 0.03
        right, low = (x - across) / radius, (y - down) / radius
        inside = np.hypot(right * (1 + 0.25 * np.maximum(low, 0)), low / 1.2) < 1
        picture[inside] = np.outer(1 - 0.15 * np.hypot(right + 0.3, low + 0.4)[inside], colour)
    return np.random.default_rng(0).normal(picture, 7).clip(0, 255).astype(np.uint8)
