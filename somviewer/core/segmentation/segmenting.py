"""Giving a map its segments."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from somviewer.core.analysis.samples import euclidean
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError, require_count, require_one_of
from somviewer.core.maps.map import Map
from somviewer.core.maps.unit_groups import Segments, numbered
from somviewer.core.progress import stage
from somviewer.core.segmentation import clusters
from somviewer.core.segmentation.links import Links, find_links
from somviewer.core.segmentation.natural_groups import is_one_cloud_with_satellites, natural_partitions
from somviewer.core.segmentation.ward import ward_within

METHODS = ("auto", *clusters.METHODS)
# However many groups are natural, a slider offers so many more segments.
_FURTHER = 5
# Where the rows form no groups, the elbow is a matter of chance, and more segments than this are no convenience.
_MOST_CONVENIENT = 8


@dataclass(frozen=True, eq=False)
class Divisions:
    """A map's units divided by one method into each number of segments in `counts`.

    `natural_count` is how many groups the rows form, 1 if they form none, and None if that was not looked into.
    `links` is the evidence for it.
    """

    method: str
    of_unit: dict[int, np.ndarray]
    suggested: int
    natural_count: int | None = None
    links: Links | None = None

    @property
    def counts(self) -> range:
        return range(min(self.of_unit), max(self.of_unit) + 1)

    def applied(self, som: Map, count: int | None = None) -> Map:
        """The map in `count` segments. One that has the units of a segment that was named before gets that name."""
        count = self.suggested if count is None else count
        if count not in self.of_unit:
            raise InputError(f"This map can have {self.counts[0]} to {self.counts[-1]} segments, not {count}.")
        natural = 1 < count <= (self.natural_count or 0)
        found = Segments(self.of_unit[count], tuple(map(numbered, range(count))), self.method, natural)
        return som.replace(segments=found.remembering(som.segments.given_names if som.segments else ()))


def segment(som: Map, data: Any = None, count: int | None = None, method: str = "auto") -> Map:
    """The same map with its units divided into segments, as `som.segments`.

    data: rows x features in the data's own units, as a rule the training data. Gaps (NaN) are allowed.
    count: how many segments; by default as many as the method finds.
    method: "auto" finds groups of any shape wherever the rows thin out between them. If they form no groups, or there
        is no `data`, it gives Ward's segments and `som.segments.natural` is False. "ward", "kmeans" and "average" cut
        the codebook, weighted by the hits in training or, if the map does not record those, the hits of `data`.
    """
    count = None if count is None else require_count("number of segments", count)
    matched = None if data is None else som.match(data)
    return divide(som, matched, method, count or 1).applied(som, count)


def divide(som: Map, matched: Dataset | None, method: str = "auto", most: int | None = None) -> Divisions:
    """The divisions into up to `most` segments, and at least up to the suggested number; by default a slider's worth.

    `matched` has the map's features.
    """
    require_one_of("segmentation method", method, METHODS)
    if method != "auto" or matched is None:
        return _cut(som, _hits(som, matched), method, most)
    with stage(0, 0.6):
        links = find_links(som, matched)
    with stage(0.6, 0.8):
        of_site = natural_partitions(links) if links else []
    if links is None or (natural := len(of_site)) == 1:
        return replace(_cut(som, _hits(som, matched), method, most, True), natural_count=1, links=links)
    partitions, suggested = [labels[links.site_of_unit] for labels in of_site], natural
    hits = som.training.hits
    if hits is None:
        hits = np.bincount(links.unit_of_site[links.site_of_point], minlength=som.units)
    if is_one_cloud_with_satellites(links, of_site[-1]):
        suggested += _cut(som, hits, method, None, True).suggested - 1
    weights = clusters.unit_weights(hits, som.units)
    most = most or max(clusters.MOST, natural + _FURTHER)
    if (most := min(max(most, suggested), int(np.count_nonzero(weights)))) > natural:
        with stage(0.8, 1):
            points = euclidean(som, som.codebook)
            partitions += ward_within(points, clusters.with_empty_units(weights), som.edges, partitions[-1], most)[1:]
    of_unit = dict(enumerate(clusters.renumbered(partitions, weights), 1))
    return Divisions(method, of_unit, min(suggested, len(of_unit)), natural, links)


def _hits(som: Map, matched: Dataset | None) -> np.ndarray | None:
    return som.training.hits if som.training.hits is not None or matched is None else som.evaluate(matched).hits


def _cut(som: Map, hits: np.ndarray | None, method: str, most: int | None, is_one_cloud: bool = False) -> Divisions:
    most = max(clusters.MOST, most or 0)
    cuts = clusters.Clustering(som, "ward" if method == "auto" else method, hits=hits, most=most)
    of_unit = {count: cuts.labels(count) for count in range(cuts.fewest, cuts.most + 1)}
    return Divisions(method, of_unit, cuts.clearest(_MOST_CONVENIENT) if is_one_cloud else cuts.suggested)
