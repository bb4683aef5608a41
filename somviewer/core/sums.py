"""Adding up rows by the unit that they belong to."""

import numpy as np

# Below this many values, a sparse matrix costs more to set up than it saves.
_FEW = 2**13


def sum_by_unit(values: np.ndarray, bmu: np.ndarray, units: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Units x columns: the weighted sum of each unit's rows of `values`, leaving out those whose BMU is -1."""
    rows, columns = values.shape
    if values.size < _FEW:
        cells = (bmu[:, None] + 1) * columns + np.arange(columns)
        terms = values if weights is None else values * weights[:, None]
        return np.bincount(cells.ravel(), terms.ravel(), (units + 1) * columns).reshape(-1, columns)[1:]
    from scipy.sparse import csc_array

    members = np.ones(rows) if weights is None else weights, (bmu + 1).astype(np.int32), np.arange(rows + 1, dtype="i4")
    return (csc_array(members, shape=(units + 1, rows)) @ values)[1:]
