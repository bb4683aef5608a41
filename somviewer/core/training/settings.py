"""The options of a training run: checked, completed with defaults, and in a form that JSON keeps."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from somviewer.core.errors import InputError, require_count, require_one_of
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.neighbourhood import KERNELS, as_radius
from somviewer.core.training.schedule import LEARNING_RATE_DECAYS, RADIUS_DECAYS, Decay
from somviewer.core.training.start import INITS

ALGORITHMS = ("batch", "sequential")
MAX_EPOCHS = 10**7
# How many arrays of the codebook's size an epoch holds at once.
_CODEBOOK_COPIES = 12


def check_choices(algorithm: str, init: Any, kernel: str, radius_decay: str, learning_rate_decay: str) -> None:
    require_one_of("algorithm", algorithm, ALGORITHMS)
    if init is None or isinstance(init, str):
        require_one_of("start", init, INITS)
    require_one_of("kernel", kernel, KERNELS)
    require_one_of("radius decay", radius_decay, RADIUS_DECAYS)
    require_one_of("learning rate decay", learning_rate_decay, LEARNING_RATE_DECAYS)


def as_learning_rate(rate: Any) -> float:
    if isinstance(rate, bool) or not isinstance(rate, Real) or not 0 < float(rate) <= 1:
        raise InputError(f"The learning rate must be above 0 and at most 1, not {rate!r}.")
    return float(rate)


def as_radii(radius: Any) -> dict[str, float] | list[float]:
    """A radius option as {"first": ..., "last": ...} or as a list: JSON would turn a tuple into a list."""
    if isinstance(radius, list) or (isinstance(radius, np.ndarray) and radius.ndim):
        return [as_radius(each) for each in radius]
    if isinstance(radius, Mapping) and set(radius) == {"first", "last"}:
        radius = radius["first"], radius["last"]
    ends = radius if isinstance(radius, tuple) else (radius, radius)
    if len(ends) != 2:
        raise InputError(f"The radius must be a (first, last) tuple or a list with one per epoch, not {radius!r}.")
    return {"first": as_radius(ends[0]), "last": as_radius(ends[1])}


def as_epochs(epochs: Any, radii: object) -> int | None:
    """The number of epochs that the options fix, if they do."""
    if epochs is not None and require_count("number of epochs", epochs) > MAX_EPOCHS:
        raise InputError(f"{epochs:,} epochs are beyond the limit of {MAX_EPOCHS:,}. Choose fewer.")
    if not isinstance(radii, list):
        return epochs and int(epochs)
    if not radii or epochs not in (None, len(radii)):
        raise InputError(
            f"A list of radii needs one per epoch, and this has {len(radii):,} for {epochs or 'any number of'} epochs. "
            "For a first and a last radius, give a tuple."
        )
    return len(radii)


def decay_of(radii: dict[str, float] | list[float], radius_decay: str, rate: float, rate_decay: str) -> Decay:
    if isinstance(radii, list):
        return Decay(tuple(radii), None, rate, rate_decay)
    return Decay((radii["first"], radii["last"]), radius_decay, rate, rate_decay)


def require_room(grid: Grid, features: int) -> None:
    """Refuse a map that the memory cannot hold while it trains."""
    needed = _CODEBOOK_COPIES * 8 * grid.units * features
    if needed < 2**28:
        return
    import psutil

    if needed > (memory := psutil.virtual_memory().total):
        raise InputError(
            f"Training {grid.units:,} units of {features:,} features needs about {needed / 1e9:,.0f} GB, and this "
            f"computer has {memory / 1e9:,.0f} GB. Choose a smaller map."
        )
