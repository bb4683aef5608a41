"""The usual value of each feature, from which anomalies are measured."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Climatology:
    """`means` is 1 x features, or 12 x features with one line for each month of the dates in the column `time`.

    It is NaN where the training rows have no value, and 0 for a category.
    """

    means: np.ndarray
    time: str = ""

    def __post_init__(self) -> None:
        if self.means.ndim != 2 or len(self.means) not in (1, 12) or np.isinf(self.means).any():
            raise InputError("The climatology is damaged. It must have the means of all rows, or of 12 months.")

    @property
    def is_monthly(self) -> bool:
        return len(self.means) == 12
