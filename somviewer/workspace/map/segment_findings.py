"""What the Segments task computes from a request, and its options."""

from dataclasses import dataclass, replace

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.maps.unit_groups import Segments
from somviewer.core.segmentation.agreement import Agreement, agreements
from somviewer.core.segmentation.profiles import STATISTICS, Profile, profile
from somviewer.core.segmentation.segmenting import Divisions
from somviewer.core.wording import counted
from somviewer.workspace.map.findings import divisions, segmented
from somviewer.workspace.request import Request
from somviewer.workspace.state import DataEntry
from somviewer.workspace.view_options import ViewOptions, choice
from somviewer.workspace.workspace import Workspace

METHOD_TITLES = {"auto": "Automatic", "ward": "Ward", "kmeans": "k-means", "average": "Average linkage"}


@dataclass(frozen=True)
class SegmentOptions(ViewOptions):
    """`boxes` is the column of the box plots, and `label` the one whose agreement is shown; '' picks the clearest."""

    key = "segments"
    side: str = "profile"
    lower: str = "box-plots"
    evidence: bool = False
    statistic: str = choice(*STATISTICS)
    boxes: str = ""
    label: str = ""


def segmented_map(request: Request) -> tuple[Map, Segments]:
    """The active map with its segments, or with the default ones."""
    som = segmented(request, request.require_map())
    assert som.segments
    return som, som.segments


def current_divisions(request: Request) -> Divisions:
    """Every number of segments that the active map's method offers."""
    som, segments = segmented_map(request)
    return divisions(request, som, segments.method if segments.method in METHOD_TITLES else "ward")


def described_rows(request: Request) -> Evaluation:
    """The active data on the segmented map, with its columns in the roles that the user gave them."""
    som, evaluation, data = segmented_map(request)[0], request.require_evaluation(), request.data
    assert data
    if data.changes:
        evaluation = replace(
            evaluation, data=request.memo(_matched, som, data, keep=1, key=(som.codebook, data.dataset, data))
        )
    return evaluation.on(som)


def current_profile(request: Request) -> Profile:
    evaluation, segments = described_rows(request), segmented_map(request)[1]
    return replace(request.memo(profile, evaluation, key=_key(request, evaluation)), names=segments.names)


def current_agreements(request: Request) -> list[Agreement]:
    evaluation = described_rows(request)
    return request.memo(agreements, evaluation, key=_key(request, evaluation))


def _matched(som: Map, data: DataEntry) -> Dataset:
    return som.match(data.resolve(), data.absent)


def _key(request: Request, evaluation: Evaluation) -> tuple[object, ...]:
    """All that a profile depends on, which the segments' names are not."""
    som, segments = segmented_map(request)
    return som.codebook, request.data and request.data.dataset, evaluation.data, segments.of_unit.tobytes()


def is_one_of(segments: Segments, found: Divisions, count: int) -> bool:
    """Whether the segments are the method's own for that count."""
    return count in found.of_unit and np.array_equal(segments.of_unit, found.of_unit[count])


def verdict(segments: Segments, found: Divisions) -> str:
    """A sentence on whether the segments are real groups."""
    count, natural = len(segments), found.natural_count
    if segments.edited:
        return "These segments were changed by hand."
    if segments.method != "auto":
        return "Compact parts of the map. Only Automatic looks for natural groups."
    if natural is None or not is_one_of(segments, found, count):
        return "The rows thin out between these segments." if segments.natural else "These are convenient segments."
    if natural == 1:
        return "The rows form no natural groups. These segments are only convenient."
    groups = f"The rows form {counted(natural, 'natural group')}"
    if count == natural:
        return f"{groups}: they thin out at every border."
    if count < natural:
        return f"{groups}. The nearest are joined here."
    if found.suggested > natural:
        return f"{counted(natural, 'natural group')}, one with most rows. Other borders are only convenient."
    return f"{groups}. Other borders are only convenient."


def touched_segments(workspace: Workspace) -> list[int]:
    """The segments that the selected units lie in."""
    som, selection = workspace.map, workspace.state.selection
    if workspace.live or not (som and som.segments and selection) or selection.units is None:
        return []
    return np.unique(som.segments.of_unit[selection.units]).tolist()
