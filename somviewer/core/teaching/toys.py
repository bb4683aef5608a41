"""Small data sets that can be seen whole in a plane."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from somviewer.core.analysis.samples import sample
from somviewer.core.caching import cached_property
from somviewer.core.data.dataset import Dataset
from somviewer.core.principal import principal_axes
from somviewer.core.settings import CommonSettings
from somviewer.core.training.training_rows import training_rows
from somviewer.core.wording import percent

HELD_OUT = 500
_MOST_PAINTED = 4000
Draw = Callable[[np.random.Generator, int], np.ndarray]


@dataclass(frozen=True, eq=False)
class Toy:
    """`rows` to train on, and `held_out` rows from the same source, of which there may be none.

    The plane on show passes through `origin` along the two orthonormal `axes`. With `same_scale`, a step along one
    axis is drawn as long as a step along the other. The places `in_view` are shown even where no row lies.
    """

    rows: np.ndarray
    held_out: np.ndarray
    caption: str = ""
    same_scale: bool = True
    origin: np.ndarray = field(default_factory=lambda: np.zeros(2))
    axes: np.ndarray = field(default_factory=lambda: np.eye(2))
    in_view: tuple[tuple[float, float], ...] = ()

    @property
    def is_rgb(self) -> bool:
        return len(self.origin) == 3

    def project(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.origin) @ self.axes.T

    def lift(self, places: np.ndarray) -> np.ndarray:
        """The vectors at these places in the plane."""
        return self.origin + places @ self.axes

    @cached_property
    def bounds(self) -> np.ndarray:
        """The lowest and the highest x and y to show, which are never equal."""
        places = np.vstack([self.project(self.rows), self.project(self.held_out), *self.in_view])
        margin = 0.04 * np.ptp(places, axis=0)
        margin[margin == 0] = 0.5
        return np.array([places.min(0) - margin, places.max(0) + margin])


def _square(random: np.random.Generator, count: int) -> np.ndarray:
    return random.random((count, 2))


def _around_middle(turns: np.ndarray, radii: np.ndarray) -> np.ndarray:
    return 0.5 + radii[:, None] * np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])


def _ring(random: np.random.Generator, count: int) -> np.ndarray:
    return _around_middle(random.random(count), np.sqrt(random.uniform(0.3**2, 0.5**2, count)))


def _blobs(random: np.random.Generator, count: int) -> np.ndarray:
    centres = np.array([[0.17, 0.2], [0.83, 0.25], [0.5, 0.82]])
    return random.normal(centres[random.integers(3, size=count)], 0.06)


def _spiral(random: np.random.Generator, count: int) -> np.ndarray:
    along = np.sqrt(random.uniform(0.01, 1, count))
    return random.normal(_around_middle(2 * along, 0.5 * along), 0.015)


def _uneven(random: np.random.Generator, count: int) -> np.ndarray:
    """Half of the rows lie in one ninth of the square."""
    return _square(random, count) * np.where(random.random((count, 1)) < 7 / 16, 1 / 3, 1)


def _wave(random: np.random.Generator, count: int) -> np.ndarray:
    x = random.random(count)
    return np.column_stack([x, 0.5 + 0.25 * np.sin(2 * np.pi * x) + random.uniform(-0.2, 0.2, count)])


def _parcels(random: np.random.Generator, count: int) -> np.ndarray:
    """Short and long parcels of any weight, in grams and metres."""
    return np.column_stack([random.uniform(1000, 5000, count), random.normal(random.choice([0.3, 0.9], count), 0.05)])


def _colours(random: np.random.Generator, count: int) -> np.ndarray:
    return random.random((count, 3))


TOYS: dict[str, tuple[str, Draw]] = {
    "square": ("Square", _square),
    "ring": ("Ring", _ring),
    "blobs": ("Blobs", _blobs),
    "spiral": ("Spiral", _spiral),
    "uneven": ("Uneven density", _uneven),
    "wave": ("Wave", _wave),
    "parcels": ("Grams and metres", _parcels),
    "rgb": ("RGB colours", _colours),
}


def make_toy(kind: str, count: int) -> Toy:
    """`count` rows of one of `TOYS`, the same every time."""
    draw, random = TOYS[kind][1], np.random.default_rng(0)
    rows, held_out = draw(random, count), draw(random, HELD_OUT)
    if kind == "rgb":
        across_grey = np.array([[2, -1, -1], [0, 1, -1]]) / np.sqrt([[6], [2]])
        return Toy(rows, held_out, "The RGB cube, seen from white to black", True, np.full(3, 0.5), across_grey)
    if kind == "parcels":
        return Toy(rows, held_out, "Weight in grams; upwards, length in metres", same_scale=False)
    return Toy(rows, held_out)


def painted_toy(strokes: Sequence[np.ndarray]) -> Toy:
    rows = np.concatenate([np.empty((0, 2)), *strokes])
    return Toy(rows[sample(np.arange(len(rows)), _MOST_PAINTED)], rows[:0], in_view=((0, 0), (1, 1)))


def table_toy(data: Dataset, mask: np.ndarray, most: int) -> Toy:
    """Up to `most` rows of a table, as the first two principal components of its z-scored, weighted features."""
    random = np.random.default_rng(0)
    rows = training_rows(
        data.take(sample(np.arange(len(data)), most + HELD_OUT)), CommonSettings(scaling="zscore", mask=mask)
    )
    vectors = rows.filled(random.permutation(rows.usable)) * np.sqrt(mask)
    found = principal_axes(vectors)
    places = (vectors - found.mean) @ found.axes.T
    share = percent(found.variances.sum() / (found.total_variance or 1), 0)
    return Toy(places[:most], places[most:], f"First two principal components, {share} of the variance")
