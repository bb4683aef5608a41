"""A map and its rows in the plane of the first two principal components."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from somviewer.core.analysis.samples import affordable, euclidean
from somviewer.core.chunks import map_chunks, sample
from somviewer.core.maps.map import Map
from somviewer.core.principal import principal_axes
from somviewer.core.search import Search


@dataclass(frozen=True, eq=False)
class Projection:
    """`units` is units x 2 and `rows` is rows x 2, NaN for a row with no BMU. `explained` are shares of variance."""

    units: np.ndarray
    rows: np.ndarray | None
    explained: tuple[float, float]


def project(som: Map, data: Any = None) -> Projection:
    """Project onto the principal components of the scaled, masked `data`, or with none onto the codebook's.

    A row's missing values are taken from its BMU. On big data the axes come from a seeded sample.
    """
    data = None if data is None else som.match(data)
    codebook, search = euclidean(som, som.codebook), Search(som.codebook, som.mask)

    def completed(rows: slice | np.ndarray) -> np.ndarray:
        scaled = som.scaling.apply(data.values[rows])
        if len(gaps := np.flatnonzero(np.isnan(scaled @ som.mask))):
            bmu = search.nearest(scaled[gaps], 1)[0][:, 0]
            scaled[gaps] = np.where(np.isnan(scaled[gaps]), som.codebook[bmu], scaled[gaps])
            scaled[gaps[bmu < 0]] = np.nan
        return scaled

    basis = codebook
    if data is not None:
        some = sample(np.arange(len(data)), affordable(som, 20_000))
        points = np.concatenate(list(map_chunks(lambda part: completed(some[part]), len(some), 2048)))
        points = points[~np.isnan(points[:, 0])]
        basis = euclidean(som, points) if len(points) > 1 else codebook
    found = principal_axes(basis)
    first, second = (found.variances / (found.total_variance or 1)).tolist()
    units = (codebook - found.mean) @ found.axes.T
    if data is None:
        return Projection(units, None, (first, second))
    centre, axes = som.codebook.mean(0), (found.axes * np.sqrt(som.mask)).T
    placed = np.empty((len(data), 2), np.float32)

    def place(rows: slice) -> None:
        scaled = completed(rows)
        scaled -= centre
        placed[rows] = np.clip(scaled @ axes - found.axes @ found.mean, -1e38, 1e38)

    list(map_chunks(place, len(data), max(256, data.chunk_rows // 4)))
    return Projection(units, placed, (first, second))
