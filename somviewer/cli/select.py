"""`somviewer select`."""

import argparse
import json
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import somviewer as sv
from somviewer.cli import options
from somviewer.cli.train import add_training_options, training_input
from somviewer.core.settings import SOM_ALGORITHMS
from somviewer.core.wording import number, percent

if TYPE_CHECKING:
    from somviewer.core.selection.candidates import Candidate, MapSelection

_FIGURES = (
    *("number", "kernel", "radius", "init", "seed", "distortion", "accuracy", "ordering"),
    *("quantization_error", "topographic_error", "goodness"),
)


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "select", "train many maps on a table and keep the best", run)
    options.add_data_files(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MAP", help="best as NAME.som.h5")
    parser.add_argument("--lossy", action="store_true", help="write even a format that cannot keep the whole map")
    parser.add_argument("--json", action="store_true", help="print the candidates as JSON, at full precision")
    search = parser.add_argument_group("what to try (Ctrl+C stops the search and writes the best so far)")
    search.add_argument("--sizes", type=_sizes, metavar="LIST", help="such as 8x12,10x15 or numbers of units; "
                        "by default it keeps to one size and tries other proportions")  # fmt: skip
    search.add_argument("--kernels", type=lambda text: text.split(","), metavar="LIST",
                        help="of gaussian (default), cutgauss, bubble and ep")  # fmt: skip
    search.add_argument(
        "--radii",
        type=options.numbers,
        metavar="LIST",
        help="last radii; by default three around the usual one, or 1 with --sizes",
    )
    search.add_argument("--first-radius", type=float, metavar="RADIUS", help="default: by size and start")
    search.add_argument("--restarts", type=int, metavar="N", help="starts of each; default 3, or 5 with --sizes")
    search.add_argument("--holdout", type=float, metavar="SHARE", help="measure goodness on rows left out, such as 0.2")
    add_training_options(parser, SOM_ALGORITHMS, without=("init", "kernel", "radius"))
    options.add_data_options(parser)
    options.add_column_options(parser)


def run(parsed: argparse.Namespace) -> int:
    options.require_map_output(parsed)
    data, lattice, settings = training_input(parsed)
    kind = {name: getattr(lattice, name) for name in ("lattice", "shape", "diagonals")}
    settings |= kind | options.given(parsed, "kernels", "radii", "first_radius", "restarts", "holdout")
    settings |= {"size": sv.Grid(*lattice.size, **kind)} if lattice.size else {}
    grids = parsed.sizes and [sv.Grid(*size, **kind) if isinstance(size, tuple) else size for size in parsed.sizes]

    selection: Any = None

    def remember(so_far: "MapSelection") -> None:
        nonlocal selection
        # The first candidate shows whether the format will do, so that no long search is run for nothing.
        if selection is None:
            options.require_kept(so_far.best, parsed)
        selection = so_far

    try:
        with options.dask_client(parsed) as cluster, options.progress_bar("Finding the best map"):
            selection = sv.select_map(data, grids, progress=remember, **settings, **cluster)
    except KeyboardInterrupt:
        if selection is None:
            raise
    options.save_map(selection.best, parsed)
    if parsed.json:
        print(json.dumps(_summary(selection), indent=2))
    else:
        _print_table(selection)
        print(f"\n{textwrap.fill(' '.join([selection.reason, *selection.notes]), 100)}")
        _print_sizes(selection)
        print(f"Wrote {parsed.output}")
    return 130 if selection.partial else 0


def _sizes(text: str) -> list[int | tuple[int, int]]:
    return [int(part) if part.strip().isdecimal() else options.size(part) for part in text.split(",")]


def _print_table(selection: "MapSelection") -> None:
    from somviewer.core.selection.candidate_table import headings, table_lines

    lines = [[each.title for each in headings(selection)], *(cells for _, cells in table_lines(selection))]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    for cells in lines:
        print("  ".join(map(str.rjust, cells, widths)))


def _print_sizes(selection: "MapSelection") -> None:
    if selection.sizes:
        print("\nPlain training at each size (choose one with --size):")
        for each in selection.size_curve:
            errors = f"QE {number(each.quantization_error):>8}  TE {percent(each.topographic_error):>6}"
            print(f"{f'{each.grid.rows}x{each.grid.cols}':>9} {each.grid.units:>7,} units  {errors}")


def _figures(candidates: "list[Candidate]") -> list[dict[str, Any]]:
    return [{name: getattr(each, name) for name in _FIGURES} | asdict(each.grid) for each in candidates]


def _summary(selection: "MapSelection") -> dict[str, Any]:
    return {
        "best": selection.winner.number,
        "winners": [each.number for each in selection.winners],
        "reason": selection.reason,
        "notes": selection.notes,
        "planned": selection.planned,
        "trained_rows": selection.trained_rows,
        "held_out_rows": len(selection.held_out),
        "candidates": _figures(selection.candidates),
        "plain": selection.plain,
        "size_curve": _figures(selection.size_curve),
    }
