"""`somviewer patterns`, and the flags of `somviewer plot` for pictures, times and composites."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import somviewer as sv
from somviewer.cli import options
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.wording import counted, number, percent

if TYPE_CHECKING:
    from somviewer.core.data.columns import Column
    from somviewer.core.data.dataset import Dataset
    from somviewer.workspace.request import Request

# The views whose --show is an option of `FieldDisplay`, and that option.
SHOWN = {"frequencies": "period", "transitions": "arrows"}
_PRINTED_UNITS = 100


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "patterns", "export the units' pictures, frequencies and persistence", run)
    parser.add_argument("map", type=Path, metavar="MAP")
    options.add_data_files(parser, are_needed=False)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="write the patterns and each row's unit as .nc"
    )
    parser.add_argument("--frequencies", type=Path, metavar="OUT", help="write each unit's persistence, trend and "
                        "share of each month, season and year as .csv, .tsv or .xlsx")  # fmt: skip
    parser.add_argument("--by", metavar="COLUMN", help="the label that tells several series apart")
    add_composite_options(parser)
    options.add_map_options(parser)
    options.add_data_options(parser)


def add_composite_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("composites: other data, averaged over each unit's dates")
    group.add_argument("--composite", type=Path, nargs="+", metavar="FILE", help="by default the files of DATA")
    group.add_argument("--composite-variable", action="append", metavar="NAME", help="may be repeated")
    group.add_argument("--composite-level", type=float, action="append", metavar="LEVEL", help="may be repeated")
    group.add_argument("--composite-anomalies", choices=("mean", "month"), help="subtract that data's own climatology")


def add_field_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--field", metavar="NAME", help="draw only this one of a map's fields")
    parser.add_argument("--anomalies", action="store_true", help="draw pictures minus the training rows' mean")
    add_composite_options(parser)


def with_field_options(parsed: argparse.Namespace, request: "Request") -> "Request":
    from somviewer.workspace.map.field_display import FieldDisplay
    from somviewer.workspace.state import DataEntry
    from somviewer.workspace.view_options import checked_choice

    if parsed.field:
        if not (pictures := request.require_map().recipe.pictures):
            raise InputError("This map's rows have no shape, so it has no fields. Leave --field out.")
        require_one_of("field", parsed.field, pictures)
    if other := _composite_data(parsed):
        state = replace(request.state, datasets=(*request.state.datasets, DataEntry(other, other.name)))
        request = replace(request, state=state)
    elif parsed.view == "composites":
        raise InputError("Composites need other data. Give it with --composite or --composite-variable.")
    shown = (
        checked_choice(FieldDisplay, SHOWN[parsed.view], parsed.show) if parsed.show and parsed.view in SHOWN else {}
    )
    anomalies = {"minus_mean": parsed.anomalies, "composite_anomalies": parsed.composite_anomalies or "none"}
    return request.with_options(FieldDisplay, field=parsed.field or "", **anomalies, **shown)


def _composite_data(parsed: argparse.Namespace) -> "Dataset | None":
    if not (parsed.composite or parsed.composite_variable or parsed.composite_level):
        return None
    if not parsed.data:
        raise InputError("Composites need DATA, whose dates they are matched to.")
    paths = parsed.composite or [parsed.data, *parsed.more_data]
    try:
        return sv.read_data(paths, variable=parsed.composite_variable, level=parsed.composite_level)
    except sv.ChoiceNeeded as error:
        raise sv.ChoiceNeeded(str(error), {f"composite_{key}": own for key, own in error.choices.items()}) from error


def run(parsed: argparse.Namespace) -> None:
    if not parsed.data and (parsed.frequencies or not parsed.output):
        raise InputError("Frequencies need DATA. Without it, give -o to write the patterns alone.")
    options.require_outputs(parsed, output="NetCDF file", frequencies="table")
    som, other = options.load_map(parsed, parsed.map), _composite_data(parsed)
    if other and not (parsed.output and other.fields):
        raise InputError("Composites are written with -o, and only of fields. For others, see plot --view composites.")
    with options.progress_bar("Measuring"):
        ev = som.evaluate(options.load_data(parsed, parsed.data, som), parsed.absent) if parsed.data else None
        table = sv.frequency_table(ev, parsed.by) if ev and (parsed.frequencies or not parsed.output) else None
        if parsed.output:
            composites = sv.composites(ev, other, parsed.composite_anomalies) if ev and other else None
            sv.write_patterns(som, parsed.output, ev, composites=composites)
        if parsed.frequencies and table:
            sv.write_table(table, parsed.frequencies)
    if table:
        _print_table({column.name: column for column in table})
    for path in filter(None, (parsed.output, parsed.frequencies)):
        print(f"Wrote {path}")


def _print_table(table: dict[str, "Column"]) -> None:
    units = len(table["unit"].cells)
    print(
        f"{'Unit':<9}{'Frequency':>10}{'Persistence':>13}{'Duration':>10}  {'Next':<9}{'Points per decade':>18}{'p':>7}"
    )
    for unit in range(min(units, _PRINTED_UNITS)):
        share, stays, lasts, trend, p = (
            float(table[name].array()[unit]) for name in ("frequency", "persistence", "duration", "trend", "p_value")
        )
        print(
            f"{table['unit'].text(unit):<9}{percent(share):>10}{percent(stays, 0):>13}{number(lasts, 2):>10}  "
            f"{table['next'].text(unit):<9}{number(round(1000 * trend, 3), 2):>18}{'–' if p != p else f'{p:.3f}':>7}"
        )
    if units > _PRINTED_UNITS:
        options.note(f"{counted(units - _PRINTED_UNITS, 'more unit')} are not shown. --frequencies writes them all.")
