"""Giving a map its segments."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError, require_count, require_one_of
from somviewer.core.maps.map import Map
from somviewer.core.maps.unit_groups import Segments, numbered
from somviewer.core.progress import stage
from somviewer.core.segmentation import clusters
from somviewer.core.segmentation.links import Links, find_links
from somviewer.core.segmentation.natural_groups import is_one_cloud_with_satellites, natural_partitions

METHODS = ("auto", *clusters.METHODS)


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
    return divide(som, matched, method, max(clusters.MOST, count or 0)).applied(som, count)


def divide(som: Map, matched: Dataset | None, method: str = "auto", most: int = clusters.MOST) -> Divisions:
    """The divisions into at most `most` segments, or more if so many are natural. `matched` has the map's features."""
    require_one_of("segmentation method", method, METHODS)
    if method != "auto" or matched is None:
        return _cut(som, matched, method, most)
    with stage(0, 0.6):
        links = find_links(som, matched)
    with stage(0.6, 1):
        of_site, natural = natural_partitions(links, most) if links else ([], 1)
    if links is None or natural == 1:
        return replace(_cut(som, matched, method, most), natural_count=1, links=links)
    suggested = natural
    if is_one_cloud_with_satellites(links, of_site[natural - 1]):
        suggested = min(len(of_site), natural - 1 + _cut(som, matched, method, most).suggested)
    of_site = clusters.renumbered(of_site, np.bincount(links.site_of_point))
    of_unit = {count: labels[links.site_of_unit] for count, labels in enumerate(of_site, 1)}
    return Divisions(method, of_unit, suggested, natural, links)


def _cut(som: Map, matched: Dataset | None, method: str, most: int) -> Divisions:
    hits = som.training.hits if som.training.hits is not None or matched is None else som.evaluate(matched).hits
    cuts = clusters.Clustering(som, "ward" if method == "auto" else method, hits=hits, most=most)
    return Divisions(method, {count: cuts.labels(count) for count in range(cuts.fewest, cuts.most + 1)}, cuts.suggested)
