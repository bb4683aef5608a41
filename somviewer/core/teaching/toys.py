"""Small data sets that can be seen whole in a plane."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import sample
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.principal import principal_axes
from somviewer.core.settings import CommonSettings
from somviewer.core.training.training_rows import training_rows
from somviewer.core.wording import counted, percent

HELD_OUT = 500
MOST_PAINTED = 4000
Draw = Callable[[np.random.Generator, int], np.ndarray]


@dataclass(frozen=True, eq=False)
class Toy:
    """`rows` to train on, and `held_out` rows from the same source, of which there may be none.

    The plane on show passes through `origin` along the two orthonormal `axes`. With `same_scale`, a step along one
    axis is drawn as long as a step along the other. The places `in_view` are shown even where no row lies.
    `names` has one name for each feature.
    """

    rows: np.ndarray
    held_out: np.ndarray
    caption: str = ""
    same_scale: bool = True
    origin: np.ndarray = field(default_factory=lambda: np.zeros(2))
    axes: np.ndarray = field(default_factory=lambda: np.eye(2))
    in_view: tuple[tuple[float, float], ...] = ()
    names: tuple[str, ...] = ("x", "y")

    @property
    def is_3d(self) -> bool:
        return len(self.origin) == 3

    def project(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.origin) @ self.axes.T

    def shares(self, vectors: np.ndarray) -> np.ndarray:
        """Where the vectors lie between the rows' lowest and highest values, from 0 to 1."""
        spans = np.ptp(self.rows, axis=0)
        return (vectors - self.rows.min(0)) / np.where(spans > 0, spans, 1)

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
    lengths = random.choice([0.35, 0.85], count) + random.uniform(-0.17, 0.17, count)
    return np.column_stack([random.uniform(1000, 5000, count), lengths])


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
    "cities": ("Cities", _square),
}


def make_toy(kind: str, count: int) -> Toy:
    """`count` rows of one of `TOYS`, the same every time."""
    draw, random = TOYS[kind][1], np.random.default_rng(0)
    rows, held_out = draw(random, count), draw(random, HELD_OUT)
    if kind == "rgb":
        across_grey = np.array([[2, -1, -1], [0, 1, -1]]) / np.sqrt([[6], [2]])
        caption, names = "The RGB cube, seen from white to black", ("red", "green", "blue")
        return Toy(rows, held_out, caption, True, np.full(3, 0.5), across_grey, names=names)
    if kind == "parcels":
        return Toy(rows, held_out, "Weight in grams; upwards, length in metres", False, names=("weight", "length"))
    return Toy(rows, held_out[:0] if kind == "cities" else held_out)


def painted_toy(strokes: Sequence[np.ndarray]) -> Toy:
    rows = np.concatenate([np.empty((0, 2)), *strokes])
    return Toy(rows[sample(np.arange(len(rows)), MOST_PAINTED)], rows[:0], in_view=((0, 0), (1, 1)))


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
    caption = f"First two principal components, {share} of the variance"
    return Toy(places[:most], places[most:], caption, names=("first component", "second component"))


def columns_toy(data: Dataset, names: Sequence[str], most: int) -> Toy:
    """Up to `most` complete rows of two or three columns, in their own units, seen in the plane of the first two."""
    if len(set(names)) < len(names):
        raise InputError("The same column was chosen twice. Choose different ones.")
    values = np.column_stack([data.column(name).array().astype(float) for name in names])
    complete = np.flatnonzero(np.isfinite(values).all(1))
    if len(complete) < 2:
        raise InputError(f"Fewer than 2 rows have a value in each of {', '.join(names)}. Choose other columns.")
    rows = values[np.random.default_rng(0).permutation(sample(complete, most + HELD_OUT))]
    caption = f"{names[0]}; upwards, {names[1]}"
    if gaps := len(values) - len(complete):
        caption += f" ({counted(gaps, 'row')} left out)"
    return own_toy(rows[:most], rows[most:], names, caption, same_scale=False)


def own_toy(rows: np.ndarray, held_out: np.ndarray, names: Sequence[str], caption: str, same_scale: bool) -> Toy:
    """Rows of two or three features, seen in the plane of the first two. That plane lies at the third's mean."""
    origin, axes = np.append([0, 0], rows[:, 2:].mean(0)), np.eye(len(names))[:2]
    return Toy(rows, held_out, caption, same_scale, origin, axes, names=tuple(names))
