"""How the radius and the learning rate fall during a run."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from somviewer.core.settings import SequentialSettings


class Schedule(Protocol):
    """Training asks for each step's values just before it takes the step, so they may change while it runs."""

    def radii(self, step: np.ndarray, steps: int) -> np.ndarray: ...

    def learning_rates(self, step: np.ndarray, steps: int) -> np.ndarray: ...


@dataclass(frozen=True)
class Decay:
    """`radius` is (first, last) with `radius_decay` between them, or with no decay one radius per epoch."""

    radius: tuple[float, ...]
    radius_decay: str | None
    learning_rate: float
    learning_rate_decay: str

    @classmethod
    def of(cls, settings: SequentialSettings) -> "Decay":
        radius, rates = settings.radius, (settings.learning_rate, settings.learning_rate_decay)
        if isinstance(radius, list):
            return cls(tuple(radius), None, *rates)
        return cls((radius["first"], radius["last"]), settings.radius_decay, *rates)

    def radii(self, step: np.ndarray, steps: int) -> np.ndarray:
        if self.radius_decay is None:
            return np.array(self.radius)[step * len(self.radius) // steps]
        first, last = self.radius
        done = step / max(steps - 1, 1)
        if self.radius_decay == "linear" or not (first and last):
            return np.where(done == 1, last, first + done * (last - first))
        return np.where(done == 1, last, first * (last / first) ** done)

    def learning_rates(self, step: np.ndarray, steps: int) -> np.ndarray:
        if self.learning_rate_decay == "linear":
            return self.learning_rate * (1 - (step + 1) / steps)
        if self.learning_rate_decay == "power":
            return self.learning_rate * (0.005 / self.learning_rate) ** (step / steps)
        return self.learning_rate / (1 + 99 * step / max(steps - 1, 1))
