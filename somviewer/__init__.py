"""Self-organizing maps: the Python API. It imports no Qt, and each name's module only when the name is first used."""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "core.analysis.clusters": ["Clustering", "cluster_units"],
    "core.analysis.crossed_edges": ["crossed_edges"],
    "core.analysis.explanation": ["Contrast", "RowExplanation", "distinguishing_features", "explain_row"],
    "core.analysis.health": ["Finding", "flatters", "health_check"],
    "core.analysis.projection": ["Projection", "project"],
    "core.analysis.results": ["quality_summary", "row_table", "unit_table"],
    "core.analysis.summaries": [
        "class_counts",
        "hit_density",
        "order_planes",
        "p_matrix",
        "u_star_matrix",
        "unit_labels",
    ],
    "core.choosing.candidates": ["Candidate", "MapSelection"],
    "core.dataset": ["Dataset"],
    "core.errors": ["AbsentColumns", "ChoiceNeeded", "InputError"],
    "core.evaluation": ["Evaluation"],
    "core.grid": ["Grid"],
    "core.map": ["Map"],
    "core.choosing.map_selection": ["select_map"],
    "core.monitoring.alarms": ["Monitoring", "monitor"],
    "core.monitoring.calibration": ["calibrate"],
    "core.monitoring.episodes": ["episodes"],
    "core.training.algorithms": ["retrain"],
    "core.training.cells": ["grow_cells"],
    "core.training.mscl": ["train_mscl"],
    "core.training.defaults": ["default_grid"],
    "core.training.som": ["train"],
    "formats.keeping": ["FormatLoss"],
    "formats.project": ["Project"],
    "formats.registry": [
        *("losses", "read_data", "read_file", "read_map", "read_project"),
        *("write_data", "write_map", "write_project", "write_scaled"),
    ],
    "formats.tables.writing": ["write_table"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}

__version__ = "1.0.0"
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'somviewer' has no attribute '{name}'")
    return getattr(import_module(f"somviewer.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
