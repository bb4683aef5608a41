"""`somviewer train`."""

import argparse
from collections.abc import Container, Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from somviewer.cli import options
from somviewer.cli.quality import print_health, print_measures
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.settings import ALGORITHMS, GridSettings, Settings
from somviewer.formats.files import PROJECT_SUFFIX, suffix_of

if TYPE_CHECKING:
    from somviewer.core.data.dataset import Dataset
    from somviewer.core.maps.map import Map


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "train", "train a map on a table", run)
    options.add_data_files(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MAP", help="best as NAME.som.h5")
    parser.add_argument("--lossy", action="store_true", help="write even a format that cannot keep the whole map")
    add_training_options(parser, ALGORITHMS)
    options.add_data_options(parser)
    options.add_column_options(parser)


def add_training_options(
    parser: argparse.ArgumentParser, algorithms: Iterable[str], without: Container[str] = ()
) -> None:
    """A flag for each setting of the grid and of these algorithms, under the first algorithm that takes it."""
    parser.add_argument("--algorithm", default="batch", help=f"{', '.join(algorithms)}; default batch")
    seen: set[str] = set()
    groups: dict[str, type[Settings]] = {ALGORITHMS[name].title: ALGORITHMS[name].settings for name in algorithms}
    for title, kind in (groups | {"lattice": GridSettings}).items():
        new = {name: each for name, each in kind.declared().items() if name not in seen and name not in without}
        options.add_setting_flags(parser.add_argument_group(title), new.values())
        seen |= new.keys()
    parser.add_argument("--target", action="append", default=[], metavar="COLUMN[=KIND]", help="learn to predict a "
                        "column; KIND is classes or numbers, by default its own; may be repeated")  # fmt: skip
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster (needs the extra 'cluster')")


def training_input(parsed: argparse.Namespace) -> tuple["Dataset", GridSettings, dict[str, Any]]:
    """The data, the lattice, and the other settings that the flags give."""
    from somviewer.core.training.defaults import default_lattice

    require_one_of("algorithm", parsed.algorithm, ALGORITHMS)
    kind, lattice = ALGORITHMS[parsed.algorithm], options.given(parsed, *GridSettings.declared())
    settings = options.given(parsed, *(name for each in ALGORITHMS.values() for name in each.settings.declared()))
    takes = [*kind.settings.declared(), *[*lattice, "scheduler"] * kind.has_lattice]
    if foreign := [name for name in (*settings, *lattice, *options.given(parsed, "scheduler")) if name not in takes]:
        flags = ", ".join(map(options.flag_of, foreign))
        raise InputError(f"The algorithm '{parsed.algorithm}' has no use for {flags}. Leave that out.")
    parsed.label += [parsed.weights] if parsed.weights else []
    data = options.load_data(parsed, parsed.data)
    for name in sorted(data.settings.keys() - settings.keys()):
        settings[name] = saved = data.settings[name]
        what = f"'{saved}'" if isinstance(saved, str) else f"{saved.sum():,} of {len(saved):,}"
        options.note(
            f"Taken from the project: {name.replace('_', ' ')} {what}. {options.flag_of(name)} none undoes it."
        )
    data = data.with_settings()
    settings |= {
        key: None for key in ("scaling", "row_scaling", "rows") if str(settings.get(key, "")).lower() == "none"
    }
    lattice.setdefault("lattice", default_lattice(data))
    if parsed.target:
        settings["targets"] = dict(map(_target, parsed.target))
        data = data.with_roles(dict.fromkeys(settings["targets"], "target"))
    if parsed.transforms:
        settings["transforms"] = data.transforms | dict(parsed.transforms)
    if parsed.mask:
        settings["mask"] = _mask(parsed.mask, data)
    if parsed.weights:
        settings["weights"] = data.column(parsed.weights).array()
    return data, GridSettings(**lattice), settings | {"algorithm": parsed.algorithm}


def run(parsed: argparse.Namespace) -> None:
    from somviewer.core.training.algorithms import snapshots
    from somviewer.core.training.defaults import described_grid
    from somviewer.core.training.snapshot import drain

    options.require_map_output(parsed)
    data, lattice, settings = training_input(parsed)
    with options.dask_client(parsed) as cluster, options.progress_bar("Training"):
        is_described = options.given(parsed, *GridSettings.declared())
        steps = snapshots(
            data, described_grid(data, lattice, settings) if is_described else None, **settings, **cluster
        )
        start = next(steps)
        options.require_kept(start.map, parsed)
        options.note(_automatic_choices(start.map))
        som = drain(chain([start], steps), None)
    options.save_map(som, parsed)
    print(f"Wrote {parsed.output}: {som.graph}, {len(som.names)} features")
    print_measures(evaluation := som.evaluate(data))
    print_health(evaluation)
    if som.targets and suffix_of(parsed.output) == PROJECT_SUFFIX:
        options.note(f"For honest scores, run: somviewer quality {parsed.output} {parsed.data} --cross-validate")


def _target(text: str) -> tuple[str, str | None]:
    name, _, kind = text.rpartition("=")
    return (name, kind) if name and kind in ("classes", "numbers") else (text, None)


def _automatic_choices(som: "Map", most: int = 12) -> str:
    """What was chosen for which column, and how to undo it."""
    chosen = {
        feature.field or feature.column or feature.name: " ".join(choice.reason for choice in choices)
        for feature, choices in zip(som.recipe.features, som.scaling.choices, strict=True)
        if choices
    }
    lines = [f"{column}: {reasons}" for column, reasons in chosen.items()][:most]
    lines += [f"{len(chosen) - most:,} more columns got more than a z-score."] * (len(chosen) > most)
    return "\n".join([*lines, "To undo that, give --transform COLUMN=none or --scaling zscore."]) if lines else ""


def _mask(text: str, data: "Dataset") -> list[float]:
    try:
        if "=" not in text:
            return [float(part) for part in text.split(",")]
        named = {name: float(weight) for name, _, weight in (part.rpartition("=") for part in text.split(","))}
    except ValueError:
        raise InputError(f"The mask '{text}' is neither a list such as 1,0,2 nor one such as mass=2,age=0.") from None
    features = [column.name for column in data.with_role("feature")]
    for name in named.keys() - set(features):
        raise InputError(f"The mask names '{name}', which is not among the features: {', '.join(features[:20])}.")
    return data.with_weights(named).mask.tolist()
