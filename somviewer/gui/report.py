"""The report: one web page that needs no other file."""

import base64
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import somviewer
from somviewer.core.analysis.explanation import distinguishing_features, explain_row
from somviewer.core.analysis.health import health_check
from somviewer.core.analysis.results import quality_summary
from somviewer.core.data.statistics import column_statistics, data_hash
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.monitoring.alarms import Monitoring
from somviewer.core.monitoring.episodes import episodes
from somviewer.core.progress import report
from somviewer.core.wording import counted, number, percent
from somviewer.formats.atomic import replacing
from somviewer.gui.definitions import DEFINITIONS
from somviewer.gui.figures import Figure, frozen, make_figure, usual_size
from somviewer.gui.theme import load_theme
from somviewer.gui.views.colours import cluster_colour
from somviewer.gui.views.view import NO_DATA
from somviewer.resources import resource
from somviewer.workspace import findings
from somviewer.workspace.descriptions import row_labels
from somviewer.workspace.measuring import rows_by_error
from somviewer.workspace.options import Display
from somviewer.workspace.recipe import recipe
from somviewer.workspace.state import DataEntry, State
from somviewer.workspace.workspace import NOTHING, Workspace

_WORST_ROWS = 15


def prepare_report(workspace: Workspace) -> Callable[[Path], None]:
    """Gather the figures, which takes widgets and may raise `Pending`. Returns the slow rest, for any thread."""
    entry, data = workspace.entry, workspace.data
    if not (entry and data):
        raise InputError(NO_DATA)
    evaluation, clusters = workspace.evaluate(entry, data), findings.clusters(workspace, entry)
    figures = _figures(workspace)
    groups = [(name, cluster_colour(index), clusters.labels == index) for index, name in enumerate(clusters.names)]
    groups += [(name, "", findings.regions(entry) == index) for index, (name, _) in enumerate(entry.regions)]

    def write(path: Path) -> None:
        from jinja2 import Environment, StrictUndefined

        if path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"The report is a web page, so the name {path.name} must end in .html.")
        pictures = {}
        for index, (name, figure) in enumerate(figures.items()):
            report(index / len(figures))
            pictures[name] = base64.b64encode(figure.encoded(".png", 144)).decode()
        environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        environment.globals.update(number=number, percent=percent, counted=counted)
        page = environment.from_string(resource("report.html").read_text("utf-8")).render(
            version=somviewer.__version__,
            definitions=DEFINITIONS,
            entry=entry,
            data=data,
            ev=evaluation,
            summary=quality_summary(evaluation),
            statistics=column_statistics(evaluation.data),
            settings={name: value for name, value in entry.map.settings.items() if not isinstance(value, np.ndarray)},
            findings=health_check(evaluation),
            pictures=pictures,
            alarms=None if entry.map.limit is None else _longest_alarms(Monitoring(evaluation, entry.map.limit)),
            groups=[_group(evaluation, *group) for group in groups],
            worst=[_row(evaluation, data, int(row)) for row in rows_by_error(evaluation)[:_WORST_ROWS]],
            recipe=recipe(entry, data, entry.map.training.data_hashes[:1] == (data_hash(evaluation.data),)),
        )
        with replacing(path) as scratch:
            scratch.write_text(page, "utf-8")

    return write


def _figures(workspace: Workspace) -> dict[str, Figure]:
    """The standard pictures, whatever happens to be selected or chosen on screen, but in the user's colouring."""
    plain, state = frozen(workspace), workspace.state
    plain.state = State(state.datasets, state.maps, state.active_data, state.active_map, NOTHING)
    plain.options[Display.__name__] = Display(colour_by=workspace.get(Display).colour_by)
    names = ["overview", "components", "clusters", "net", "errors"]
    figures = {}
    for name in names + ["timeline"] * bool(plain.entry and plain.entry.map.limit is not None):
        with suppress(InputError):
            figures[name] = make_figure(plain, name, usual_size(plain, name), load_theme("light"))
    return figures


def _longest_alarms(monitoring: Monitoring) -> dict[str, Any]:
    found = episodes(monitoring)
    longest = [found[index] for index in np.sort(np.argsort(-found.sizes, kind="stable")[:_WORST_ROWS])]
    return {"count": len(found), "rows": int(found.sizes.sum()), "longest": longest, "when": found.timeline.text}


def _group(ev: Evaluation, name: str, colour: str, units: np.ndarray) -> dict[str, Any]:
    contrasts = distinguishing_features(ev, np.append(units, False)[ev.bmu])[:3]
    return {
        "name": name,
        "colour": colour,
        "units": int(units.sum()),
        "rows": int(ev.hits[units].sum()),
        "apart": contrasts,
    }


def _row(ev: Evaluation, data: DataEntry, row: int) -> dict[str, Any]:
    found = explain_row(ev, row)
    return {"index": row, "labels": row_labels(data.captions, row), "found": found, "top": int(found.shares.argmax())}
