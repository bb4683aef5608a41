"""The report: one web page that needs no other file."""

import base64
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import somviewer
from somviewer.core.analysis.explanation import distinguishing_features, explain_row
from somviewer.core.analysis.results import quality_summary
from somviewer.core.data.statistics import column_statistics
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.monitoring.episodes import Episodes
from somviewer.core.palettes import segment_colour
from somviewer.core.progress import report
from somviewer.core.wording import counted, number, percent
from somviewer.formats.atomic import replacing
from somviewer.formats.files import require_suffix
from somviewer.formats.profile_workbook import shade_colour
from somviewer.gui.base.definitions import DEFINITIONS
from somviewer.gui.files.figures import FigureChoice, make_figure
from somviewer.resources import resource
from somviewer.workspace.map import findings
from somviewer.workspace.map.checkup import checkup
from somviewer.workspace.map.descriptions import row_labels
from somviewer.workspace.map.reproduction import reproducing_code, trains_again
from somviewer.workspace.map.segment_findings import (
    current_agreements,
    current_divisions,
    current_profile,
    segmented_map,
    verdict,
)
from somviewer.workspace.monitor.watch import watch
from somviewer.workspace.predict.assessment import Predicting, assessment
from somviewer.workspace.request import Request
from somviewer.workspace.state import DataEntry
from somviewer.workspace.view_options import Display

_WORST_ROWS = 15
_MOST_FEATURES, _MOST_PLANES, _MOST_TRAITS = 200, 60, 60


def write_report(request: Request, path: Path) -> None:
    """The findings first, and the measures after them. Any thread may call this."""
    from jinja2 import Environment, StrictUndefined

    require_suffix(path, "report")
    som, data = findings.segmented(request, request.require_evaluation().map), request.data
    evaluation = request.require_evaluation().on(som)
    assert data
    regions = (
        [_region(evaluation, n, som.regions.of_unit == i) for i, n in enumerate(som.regions.names)]
        if som.regions
        else []
    )
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.globals.update(
        number=number, percent=percent, counted=counted, shade_colour=shade_colour, segment_colour=segment_colour
    )
    page = environment.from_string(resource("report.html").read_text("utf-8")).render(
        version=somviewer.__version__,
        definitions=DEFINITIONS,
        som=som,
        data=data,
        ev=evaluation,
        summary=quality_summary(evaluation),
        statistics=column_statistics(evaluation.data),
        most_features=_MOST_FEATURES,
        settings={name: _setting(value) for name, value in som.settings.items() if value is not None},
        findings=checkup(request),
        pictures=_pictures(request),
        alarms=None if som.limit is None else _longest_alarms(watch(request).episodes),
        segments=_segments(request),
        regions=regions,
        predictions=[_prediction(request, name) for name in som.targets],
        worst=[_row(evaluation, data, int(row)) for row in findings.rows_by_error(evaluation)[:_WORST_ROWS]],
        code=reproducing_code(som, data, trains_again(evaluation)),
    )
    with replacing(path) as scratch:
        scratch.write_text(page, "utf-8")


def _setting(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"{np.count_nonzero(value):,} of {len(value):,}" if value.dtype == bool else counted(len(value), "value")
    if isinstance(value, Mapping):
        return ", ".join(f"{name}: {each}" for name, each in value.items()) or "none"
    return str(value)


def _pictures(request: Request) -> dict[str, str]:
    """The standard views as PNG in base 64, whatever is chosen on screen, but in the user's colouring."""
    som, pictures = request.require_map(), {}
    plain = replace(request, options={Display.key: Display(colour_by=request.get(Display).colour_by)})
    names = [
        "u-matrix" if len(som.edges) else "hits",
        *["codes"] * (bool(som.recipe.fields) or len(som.names) > _MOST_PLANES),
        *["components"] * (len(som.names) <= _MOST_PLANES),
        "clusters",
        "place",
        "overview",
        "net",
        "errors",
        *["timeline"] * bool(som.limits),
    ]
    for index, name in enumerate(names):
        report(index / len(names))
        with suppress(InputError):
            pictures[name] = _png(plain, name)
    return pictures


def _png(request: Request, view: str, width: int = 900) -> str:
    return base64.b64encode(make_figure(request, FigureChoice(view, width)).encoded(".png", 144)).decode()


def _prediction(request: Request, name: str) -> dict[str, Any]:
    """A target's honest scores in words, and its pictures."""
    request = replace(request, options={Predicting.key: Predicting(name)})
    pictures = [_png(request, "target", 480)]
    try:
        found = assessment(request, waits=True)
        scores = found.require_scores()
    except InputError as error:
        return {"name": name, "text": str(error), "pictures": pictures}
    verdict = "That is better" if scores.beats_baseline else "That is not clearly better"
    text = f"{scores}, in '{found.scored_table}'. {verdict} than always guessing {scores.guess}."
    return {"name": name, "text": text, "pictures": [*pictures, _png(request, "prediction-scores", 480)]}


def _longest_alarms(found: Episodes) -> dict[str, Any]:
    longest = [found[index] for index in np.sort(np.argsort(-found.sizes, kind="stable")[:_WORST_ROWS])]
    return {"count": len(found), "rows": int(found.sizes.sum()), "longest": longest, "when": found.timeline.text}


def _segments(request: Request) -> dict[str, Any]:
    """Of a profile with very many traits, those that differ most between the segments."""
    found, segments = current_profile(request), segmented_map(request)[1]
    strongest = set(sorted(found.traits, key=lambda trait: -found.contrast(trait))[:_MOST_TRAITS])
    return {
        "verdict": verdict(segments, current_divisions(request)),
        "profile": found,
        "traits": [trait for trait in found.traits if trait in strongest],
        "agreements": current_agreements(request)[:5],
    }


def _region(ev: Evaluation, name: str, units: np.ndarray) -> dict[str, Any]:
    contrasts = distinguishing_features(ev, np.append(units, False)[ev.bmu])[:3]
    return {
        "name": name,
        "units": int(units.sum()),
        "rows": int(ev.hits[units].sum()),
        "apart": contrasts,
    }


def _row(ev: Evaluation, data: DataEntry, row: int) -> dict[str, Any]:
    found = explain_row(ev, row)
    return {"index": row, "labels": row_labels(data.captions, row), "found": found, "top": int(found.shares.argmax())}
