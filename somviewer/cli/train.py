"""`somviewer train`."""

import argparse
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import somviewer as sv
from somviewer.cli import options
from somviewer.cli.quality import print_measures
from somviewer.core.errors import InputError

if TYPE_CHECKING:
    from somviewer.core.data.dataset import Dataset

_FLAGS = {"grid": "--size, --lattice or --shape", "client": "--scheduler"}
_PLAIN = ("algorithm", "init", "epochs", "radius_decay", "learning_rate", "learning_rate_decay", "shuffle", "seed")


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "train", "train a map on a table", run)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MAP", help="best as NAME.som.h5")
    parser.add_argument("--lossy", action="store_true", help="write even a format that cannot keep the whole map")
    parser.add_argument("--size", type=options.size, metavar="ROWSxCOLS", help="default: about 5 sqrt(rows) units")
    parser.add_argument("--init", help="pca (default), random or samples")
    parser.add_argument("--kernel", help="gaussian (default), cutgauss, bubble or ep")
    parser.add_argument("--radius", type=options.numbers, metavar="FIRST,LAST", help="or one radius per epoch")
    add_training_options(parser, "batch (default), sequential, cells or mscl")
    relatives = parser.add_argument_group("growing cells and MSCL")
    relatives.add_argument("--units", type=int, metavar="N")
    relatives.add_argument("--measure", help="cells: error (default) or hits")
    relatives.add_argument("--dimension", type=int, metavar="N", help="cells: 1, 2 (default) or 3")
    relatives.add_argument("--magnitude", help="mscl: error (default), constant or a column")
    options.add_data_options(parser)


def add_training_options(parser: argparse.ArgumentParser, algorithms: str = "batch (default) or sequential") -> None:
    parser.add_argument("--algorithm", help=algorithms)
    parser.add_argument("--lattice", default="hex", help="hex (default) or rect")
    parser.add_argument("--shape", default="sheet", help="sheet (default), cylinder or torus")
    parser.add_argument("--diagonals", action="store_true", help="8 neighbours on a rect lattice")
    parser.add_argument("--epochs", type=int, metavar="N")
    parser.add_argument("--radius-decay", metavar="DECAY", help="geometric (default) or linear")
    parser.add_argument("--learning-rate", type=float, metavar="RATE", help="sequential only; default 0.5")
    parser.add_argument("--learning-rate-decay", metavar="DECAY", help="inverse (default), linear or power")
    parser.add_argument("--shuffle", action=argparse.BooleanOptionalAction, help="sequential only; on by default")
    parser.add_argument(
        "--scaling", default="zscore", help="zscore (default), range, log, logistic, rank, histogram, none"
    )
    parser.add_argument("--mask", metavar="WEIGHTS", help="one per feature, as 1,0,2, or by name, as mass=2,age=0")
    parser.add_argument("--weights", metavar="COLUMN", help="the column that says how much each row counts")
    parser.add_argument("--seed", type=int, metavar="N", help="default 0")
    options.add_scheduler_option(parser)


def training_input(parsed: argparse.Namespace) -> tuple["Dataset", dict[str, Any]]:
    """The data, and the options for `train` that `add_training_options` stands for, but for the grid's."""
    parsed.label += [parsed.weights] if parsed.weights else []
    data = options.load_data(parsed, parsed.data)
    settings = options.given(parsed, *_PLAIN) | {
        "scaling": None if parsed.scaling.lower() == "none" else parsed.scaling
    }
    if parsed.mask:
        settings["mask"] = _mask(parsed.mask, data)
    if parsed.weights:
        settings["weights"] = data.column(parsed.weights).array()
    return data, settings


def run(parsed: argparse.Namespace) -> None:
    from somviewer.core.training.algorithms import snapshots
    from somviewer.core.training.snapshot import drain

    options.require_output(parsed.output, parsed.data)
    data, settings = training_input(parsed)
    settings |= options.given(parsed, "kernel", "units", "measure", "dimension", "magnitude")
    if radii := parsed.radius:
        settings["radius"] = radii if len(radii) > 2 else (radii[0], radii[-1])
    kind, grid = (parsed.lattice, parsed.shape, parsed.diagonals), None
    if parsed.size:
        grid = sv.Grid(*parsed.size, *kind)
    elif kind != ("hex", "sheet", False):
        grid = sv.default_grid(data, *kind, scaling=settings["scaling"], mask=settings.get("mask"))
    with options.dask_client(parsed) as cluster, options.progress_bar("Training"):
        _require_taken(parsed.algorithm or "batch", [*settings, *cluster, *["grid"] * bool(grid)])
        steps = snapshots(data, grid, **settings, **cluster)
        start = next(steps)
        if (lost := sv.losses(start.map, parsed.output)) and not parsed.lossy:
            raise sv.FormatLoss(parsed.output, lost)
        som = drain(chain([start], steps), None)
    sv.write_map(som, parsed.output, lossy=parsed.lossy)
    print(f"Wrote {parsed.output}: {som.graph}, {len(som.names)} features")
    print_measures(som.evaluate(data))


def _require_taken(algorithm: str, given: list[str]) -> None:
    """Name what does not apply as flags, where the core would name its own options."""
    from somviewer.core.training.algorithms import ALGORITHMS

    takes = (*ALGORITHMS[algorithm].options, "algorithm") if algorithm in ALGORITHMS else given
    if foreign := [_FLAGS.get(name, f"--{name.replace('_', '-')}") for name in given if name not in takes]:
        raise InputError(f"The algorithm '{algorithm}' has no use for {', '.join(foreign)}. Leave that out.")


def _mask(text: str, data: "Dataset") -> list[float]:
    from somviewer.core.data.dataset import mask_by_column

    try:
        if "=" not in text:
            return [float(part) for part in text.split(",")]
        named = {name: float(weight) for name, _, weight in (part.rpartition("=") for part in text.split(","))}
    except ValueError:
        raise InputError(f"The mask '{text}' is neither a list such as 1,0,2 nor one such as mass=2,age=0.") from None
    features = [column.name for column in data.with_role("feature")]
    for name in named.keys() - set(features):
        raise InputError(f"The mask names '{name}', which is not among the features: {', '.join(features[:20])}.")
    return mask_by_column(data.columns, named).tolist()
