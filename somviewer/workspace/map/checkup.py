"""The health check of the map on show, and the changes that its remedies make."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from somviewer.core.analysis.health import Finding, health_check
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.settings import ALGORITHMS
from somviewer.workspace.data.column_edits import set_transforms
from somviewer.workspace.map.best_map import shown_candidate
from somviewer.workspace.request import Request
from somviewer.workspace.view_options import TrainingForm, ViewOptions
from somviewer.workspace.workspace import Workspace


@dataclass(frozen=True)
class HealthOptions(ViewOptions):
    """The name of the map that the user has asked to check on held-out rows, and whether passed checks show."""

    key = "health"
    holdout: str = ""
    shows_passed: bool = False


def checkup(request: Request) -> list[Finding]:
    evaluation = request.settled.require_evaluation()
    holdout = request.get(HealthOptions).holdout == evaluation.map.name
    return request.memo(_findings, evaluation, holdout, shown_candidate(request.state) is not None)


def _findings(evaluation: Evaluation, holdout: bool, is_from_search: bool) -> list[Finding]:
    """A map does not know that it came from a search, but the window does, and does not advise another."""

    def without_search(finding: Finding) -> Finding:
        rest = tuple(each for each in finding.remedies if each.action != "find_best" and "init" not in each.settings)
        advice = "Find best has tried other starts already. What remains is to try another size."
        return finding if rest == finding.remedies else replace(finding, advice=advice, remedies=rest)

    findings = health_check(evaluation, holdout)
    return list(map(without_search, findings)) if is_from_search else findings


def adopt_settings(workspace: Workspace, settings: Mapping[str, Any]) -> None:
    """Put a remedy's settings where the user would have, so that they show and hold for later maps too."""
    form = workspace.get(TrainingForm)
    algorithm = workspace.map.settings.get("algorithm", "batch") if workspace.map else form.algorithm
    if transforms := settings.get("transforms"):
        set_transforms(workspace, transforms)
    changes = {
        name: list(own) if isinstance(own, tuple) else own for name, own in settings.items() if name != "transforms"
    }
    automatic = [name for name, value in changes.items() if value is None]
    values = {name: value for name, value in (form.values | changes).items() if name not in automatic}
    workspace.set(TrainingForm, algorithm=algorithm if algorithm in ALGORITHMS else "batch", values=values)


def with_neighbours(som: Map, diagonals: bool) -> Map:
    """A map of square cells that counts 8 neighbours or 4. Any other map stays as it is."""
    if not som.grid or som.grid.lattice != "rect" or som.grid.diagonals == diagonals:
        return som
    return som.replace(graph=replace(som.grid, diagonals=diagonals))


def as_its_tool_counts(som: Map) -> Map:
    return with_neighbours(som, True) if som.training.counts_diagonals else som
