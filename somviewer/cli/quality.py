"""`somviewer quality`."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

import somviewer as sv
from somviewer.cli import options
from somviewer.core.errors import InputError
from somviewer.core.wording import counted, number

if TYPE_CHECKING:
    from somviewer.core.maps.evaluation import Evaluation

_FLAGS = {"rescale": "See --scaling and --scaling-from.", "diagonals": "Add --diagonals."}


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "quality", "measure how well a map fits data", run)
    parser.add_argument("map", type=Path, metavar="MAP")
    options.add_data_files(parser)
    parser.add_argument("--json", action="store_true", help="print the measures as JSON, at full precision")
    parser.add_argument("--rows", type=Path, metavar="OUT", help="write each row's results as .csv, .tsv or .xlsx")
    parser.add_argument("--units", type=Path, metavar="OUT", help="write each unit's results likewise")
    parser.add_argument("--segments", type=Path, metavar="OUT", help="write the profile of each segment likewise; "
                        "a map that has no segments is segmented on this data")  # fmt: skip
    parser.add_argument("--raster", type=Path, metavar="OUT", help="for a raster, write each pixel's segment, BMU, "
                        "errors and predictions as a .tif on the same grid")  # fmt: skip
    parser.add_argument("--band", action="append", metavar="NAME", help="in --raster, only this result, such as "
                        "segment, predicted_T or map_colours; may be repeated")  # fmt: skip
    parser.add_argument("--fill-missing", action="store_true", help="in --rows, fill gaps from the BMU and mark them")
    parser.add_argument("--cross-validate", action="store_true", help="score the targets by training again without "
                        "each fifth of the rows; for the data that the map was trained on")  # fmt: skip
    options.add_map_options(parser)
    options.add_data_options(parser)
    options.add_column_options(parser)


def run(parsed: argparse.Namespace) -> None:
    from somviewer.core.prediction.outcomes import outcome_in

    if parsed.band and not parsed.raster:
        raise InputError("--band needs --raster.")
    options.require_outputs(parsed, rows="table", units="table", segments="table", raster="raster")
    som = options.load_map(parsed, parsed.map)
    data = options.load_data(parsed, parsed.data, som)
    with options.progress_bar("Measuring"):
        evaluation = som.evaluate(data, parsed.absent)
        if (parsed.segments or parsed.raster) and not som.segments:
            evaluation = evaluation.on(som := sv.segment(som, evaluation.data))
        if parsed.raster:
            sv.write_raster(evaluation, parsed.raster, parsed.band)
        if parsed.segments:
            sv.write_segments(evaluation, parsed.segments)
        if parsed.rows:
            sv.write_table(sv.row_table(evaluation, fill_missing=parsed.fill_missing), parsed.rows)
        if parsed.units:
            sv.write_table(sv.unit_table(som, evaluation), parsed.units)
        scores = sv.cross_validate(som, evaluation.data) if parsed.cross_validate else sv.score_predictions(evaluation)
    if parsed.json:
        predictions = {"targets": {name: each.summary() for name, each in scores.items()}} if som.targets else {}
        print(json.dumps(sv.quality_summary(evaluation) | predictions, indent=2))
    else:
        print_measures(evaluation)
        print(*scores.values(), sep="\n", end="\n" * bool(scores))
    if not scores and any(outcome_in(evaluation.data, target) for target in som.targets.values()):
        options.note("The map was trained on these rows, so they cannot score its predictions. Add --cross-validate.")
    print_health(evaluation)


def print_measures(evaluation: "Evaluation") -> None:
    def shown(value: float) -> str:
        return f"{value:.4f}" if 0.01 <= value < 1000 else "not applicable" if value != value else number(value)

    unusable, errors = len(evaluation.data) - evaluation.mapped_rows, int(evaluation.is_topographic_error.sum())
    lines = {
        "Rows": f"{len(evaluation.data):,}" + (f" ({unusable:,} unusable)" if unusable else ""),
        "Quantization error": shown(evaluation.quantization_error),
        "Topographic error": shown(evaluation.topographic_error) + (f" ({counted(errors, 'row')})" if errors else ""),
        "Goodness": shown(evaluation.goodness)
        + (f" (without {counted(evaluation.unreachable, 'row')} with no path)" if evaluation.unreachable else ""),
    }
    if evaluation.map.training.rows is not None and (seen := evaluation.seen) is not None and not seen.all():
        for title, part in (("Seen in training", evaluation.among(seen)), ("Unseen", evaluation.among(~seen))):
            errors_there = (
                f"quantization error {shown(part.quantization_error)}, topographic {shown(part.topographic_error)}"
            )
            lines[title] = f"{counted(len(part.data), 'row')}: {errors_there}"
    for name, text in lines.items():
        print(f"{name:20}{text}")


def print_health(evaluation: "Evaluation") -> None:
    """What the health check holds against the measures."""
    from somviewer.core.analysis.health import needs_saying

    with options.progress_bar("Checking"):
        findings = sv.health_check(evaluation)
    for finding in filter(needs_saying, findings):
        flags = [_FLAGS[remedy.action] for remedy in finding.remedies if remedy.action in _FLAGS]
        options.note(
            " ".join([f"{finding.level.capitalize()}: {finding.title}.", finding.text, finding.advice, *flags])
        )
