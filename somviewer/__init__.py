"""Self-organizing maps: the Python API. It imports no Qt, and each name's module only when the name is first used."""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "core.segmentation.clusters": ["Clustering", "cluster_units"],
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
    "core.selection.candidates": ["Candidate", "MapSelection"],
    "core.data.dataset": ["Dataset"],
    "core.errors": ["AbsentColumns", "ChoiceNeeded", "InputError"],
    "core.maps.evaluation": ["Evaluation"],
    "core.maps.grid": ["Grid"],
    "core.maps.map": ["Map"],
    "core.selection.model_selection": ["select_map"],
    "core.monitoring.alarms": ["Monitoring", "monitor"],
    "core.monitoring.calibration": ["calibrate"],
    "core.monitoring.episodes": ["episodes"],
    "core.training.algorithms": ["retrain"],
    "core.training.competitive.growing_cells": ["grow_cells"],
    "core.training.competitive.mscl": ["train_mscl"],
    "core.training.defaults": ["default_grid"],
    "core.training.som": ["train"],
    "formats.losses": ["FormatLoss"],
    "formats.project.contents": ["Project"],
    "formats.registry": [
        *("losses", "read_data", "read_file", "read_map", "read_project"),
        *("write_data", "write_map", "write_project", "write_scaled"),
    ],
    "formats.tables.table_writing": ["write_table"],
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
