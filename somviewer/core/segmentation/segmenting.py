"""Giving a map its segments."""

from typing import Any

import numpy as np

from somviewer.core.maps.map import Map
from somviewer.core.maps.unit_groups import Segments, numbered
from somviewer.core.segmentation.clusters import Clustering


def segment(som: Map, data: Any = None, count: int | None = None, method: str = "ward") -> Map:
    """The same map with its units in `count` segments, by default as many as `Clustering` suggests.

    `method` is "ward" or "kmeans". Each unit weighs as much as its hits in training or, if the map does not record
    those, its hits on `data`. A segment that has the units of one that was named before gets that name.
    """
    hits = som.training.hits if som.training.hits is not None or data is None else som.evaluate(data).hits
    return with_segments(som, Clustering(som, method, hits=hits).labels(count), method)


def with_segments(som: Map, of_unit: np.ndarray, method: str) -> Map:
    """The map with the segments that `of_unit` numbers from 0, under the names that those units were given."""
    found = Segments(of_unit, tuple(map(numbered, range(of_unit.max() + 1))), method)
    return som.replace(segments=found.remembering(som.segments.given_names if som.segments else ()))
