"""Adding up rows by the unit that they belong to."""

from collections.abc import Iterable

import numpy as np

# Below this many values, a sparse matrix costs more to set up than it saves.
_FEW = 2**13


def sum_by_unit(
    values: np.ndarray, bmu: np.ndarray, units: int, weights: np.ndarray | None = None, dtype: type = float
) -> np.ndarray:
    """Units x columns: the weighted sum of each unit's rows of `values`, leaving out those whose BMU is -1.

    The result is float64, but many values are added up in `dtype`.
    """
    rows, columns = values.shape
    if values.size < _FEW:
        cells = (bmu[:, None] + np.intp(1)) * columns + np.arange(columns)
        terms = values if weights is None else values * weights[:, None]
        # Without any rows, bincount gives integers.
        sums = np.bincount(cells.ravel(), terms.ravel(), (units + 1) * columns).astype(float, copy=False)
        return sums.reshape(-1, columns)[1:]
    from scipy.sparse import csc_array

    # Counts are exact in single precision, and twice as quick.
    dtype = np.float32 if values.dtype == bool and weights is None and rows <= 2**24 else dtype
    entries = np.ones(rows, dtype) if weights is None else weights
    members = csc_array((entries, np.add(bmu, 1, dtype="i4"), np.arange(rows + 1, dtype="i4")), (units + 1, rows))
    return (members @ np.ascontiguousarray(values, dtype))[1:].astype(float, copy=False)


def tree_sum(parts: Iterable[np.ndarray]) -> np.ndarray:
    """The sum of `parts`, which it overwrites, in pairs, pairs of pairs and so on.

    Summing runs of 2, 4, 8... parts first, and then those sums, gives the same result to the last bit.
    """
    pending: list[np.ndarray] = []
    for count, part in enumerate(parts, 1):
        pending.append(part)
        for _ in range((count & -count).bit_length() - 1):
            _merge_last_two(pending)
    while len(pending) > 1:
        _merge_last_two(pending)
    return pending[0]


def _merge_last_two(pending: list[np.ndarray]) -> None:
    last = pending.pop()
    pending[-1] += last
