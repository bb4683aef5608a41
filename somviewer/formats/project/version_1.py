"""Migrating format version 1, whose `view` also held column weights, regions, cluster names and error curves."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.data.recipe import column_kinds
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.maps.unit_groups import NamedUnits, Segments
from somviewer.core.segmentation.clusters import Clustering
from somviewer.formats.project.contents import Project

_OPTIONS = {
    "Display": "display", "Listing": "listing", "Choosing": "comparison", "Course": "trajectory", "Cursor": "cursor",
    "Following": "following",
}  # fmt: skip


def migrated(project: Project, all_data: Callable[[], Sequence[Dataset]]) -> Project:
    """`project` is as the file has it, perhaps without its data. `all_data` reads that, should a map need it."""
    view, tables = dict(project.view), cache(lambda: project.datasets or all_data())
    if view.keys().isdisjoint(("options", "datasets", "maps")):
        return project
    # What another program added to the project after the window saved it has no entry.
    of_data, of_maps = view.pop("datasets", []), view.pop("maps", [])
    datasets = [_weighted(*each) for each in zip(project.datasets, of_data, strict=False)]
    maps = [_map(*each, tables) for each in zip(project.maps, of_maps, strict=False)]
    view["absent"] = [data.name for data, own in zip(datasets, of_data, strict=False) if own.get("absent") == "missing"]
    view["options"] = _options(view.get("options", {}))
    datasets, maps = [*datasets, *project.datasets[len(datasets) :]], [*maps, *project.maps[len(maps) :]]
    return replace(project, datasets=tuple(datasets), maps=tuple(maps), view=view)


def _weighted(data: Dataset, saved: dict[str, Any]) -> Dataset:
    weights = {name: float(weight) for name, weight in saved.get("weights", {}).items()}
    return data.with_weights(weights) if weights else data


def _map(som: Map, saved: dict[str, Any], tables: Callable[[], Sequence[Dataset]]) -> Map:
    trained_on, curve, hits = str(saved.get("trained_on", "")), saved.get("curve"), saved.get("cluster_hits")
    if som.names[0].startswith("column "):
        kinds = next((column_kinds(data) for data in tables() if data.name == trained_on), ())
        som = som.replace(recipe=replace(som.recipe, column_kinds=kinds))
    som = som.with_training(data_name=trained_on, curve=np.array(curve, float).reshape(-1, 3) if curve else None)
    for name, units in saved.get("regions", ()):
        som = som.with_region(units, str(name))
    method, count = saved.get("cluster_method", "ward"), int(saved.get("cluster_count", 0))
    given = [NamedUnits(str(name), tuple(map(int, units))) for name, units in saved.get("cluster_names", ()) if units]
    if not (given or count or method != "ward"):
        return som
    hits = _training_hits(som, tables()) if hits is None else np.array(hits, float) if hits else None
    clustering = Clustering(som, method, hits=hits)
    count = min(max(count or clustering.suggested, clustering.fewest), clustering.most)
    segments = Segments(clustering.labels(count), tuple(f"Cluster {n + 1}" for n in range(count)), method)
    return som.replace(segments=segments.remembering(tuple(given))).with_training(hits=hits)


def _training_hits(som: Map, datasets: Sequence[Dataset]) -> np.ndarray | None:
    for data in datasets:
        with suppress(InputError):
            if som.training.saw(matched := som.match(data)):
                return som.evaluate(matched).hits.astype(float)
    return None


def _options(saved: dict[str, Any]) -> dict[str, Any]:
    """The tabs that were on show become a task and its pages."""
    options = {key: dict(saved[old]) for old, key in _OPTIONS.items() if old in saved}
    display = options.get("display", {})
    pages = {key: display.pop(key) for key in ("view", "lower", "side") if key in display}
    if "cluster_borders" in display:
        display["segment_borders"] = display.pop("cluster_borders")
    if display.get("unit_labels") == "name":
        display["names"] = "\0automatic"
    is_monitoring = pages.get("side") == "alarms" or pages.get("lower") == "timeline"
    task = "monitor" if is_monitoring else "segments" if pages.get("view") == "clusters" else "map"
    return options | {"pages": pages | {"task": task}}
