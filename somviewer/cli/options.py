"""The flags that several commands share, and what they stand for."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import somviewer as sv
from somviewer.core.errors import InputError
from somviewer.core.settings import Setting
from somviewer.formats.atomic import locked, stamp_of
from somviewer.formats.files import PROJECT_SUFFIX, require_output, suffix_of

if TYPE_CHECKING:
    from somviewer.core.data.dataset import Dataset
    from somviewer.core.maps.map import Map

Subparsers = Any
_DATA_OPTIONS = ("separator", "decimal", "encoding", "header_row", "footer", "day_first", "sheet", "dataset")
SHAPE_OPTIONS = ("variable", "level", "region", "season", "thin", "area_weights", "holds", "row_shape")
_ROLE_FLAGS = {"feature": "feature", "label": "label", "time": "time", "place": "place", "ignore": "ignored"}


def add_command(subparsers: Subparsers, name: str, about: str, run: Any) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = subparsers.add_parser(name, help=about, description=f"{about.capitalize()}.")
    parser.set_defaults(run=run)
    return parser


def size(text: str) -> tuple[int, int]:
    """Two whole numbers, as in 12x16."""
    try:
        first, second = map(int, text.lower().replace("×", "x").split("x"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 12x16") from None
    if max(abs(first), abs(second)) > 10**9:
        raise argparse.ArgumentTypeError(f"the size {text} is far too large")
    return first, second


def numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not a list of numbers such as 4,1") from None


def add_setting_flags(parser: Any, settings: Iterable[Setting]) -> None:
    """A flag for each setting. One that is not given stays None, so that the default is the API's own."""
    for each in settings:
        words = [f"{str(value).lower()}{' (default)' * (value == each.default)}" for value in each.choices]
        default = f"Default: {each.default}." if each.default is not None and not words else ""
        about = f"{each.about} {', '.join(words)}{default}"
        parser.add_argument(flag_of(each.name), dest=each.name, help=about, **_SYNTAX[each.kind])


def flag_of(name: str) -> str:
    return "--transform" if name == "transforms" else f"--{name.replace('_', '-')}"


def _pair(example: str, split: Any, text: str) -> tuple[str, str]:
    """The two sides of an equals sign, which `split` finds."""
    left, _, right = split(text, "=")
    if not (left.strip() and right.strip()):
        raise argparse.ArgumentTypeError(
            f"'{text}' needs a name on one side of = and more on the other, as in {example}"
        )
    return left.strip(), right.strip()


def _radii(text: str) -> Any:
    radii = numbers(text)
    return radii if len(radii) > 2 else (radii[0], radii[-1])


_SYNTAX: dict[str, dict[str, Any]] = {
    "choice": {"metavar": "NAME"},
    "count": {"type": int, "metavar": "N"},
    "rate": {"type": float, "metavar": "RATE"},
    "switch": {"action": argparse.BooleanOptionalAction},
    "size": {"type": size, "metavar": "ROWSxCOLS"},
    "radius": {"type": _radii, "metavar": "FIRST,LAST"},
    "mask": {"metavar": "1,0,2|mass=2,age=0"},
    "column": {"metavar": "COLUMN"},
    "transforms": {"type": partial(_pair, "gdp=log", str.rpartition), "action": "append", "metavar": "COLUMN=NAME"},
    "rows": {"metavar": "CONDITION"},
}


def given(parsed: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of the named options that the user gave, so that the defaults are the API's own."""
    return {name: value for name in names if (value := getattr(parsed, name, None)) is not None}


def add_data_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the data (all are found by themselves where the file allows)")
    group.add_argument("--separator", type=lambda text: {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text),
                       metavar="CHAR", help="a character, 'tab' or 'space'")  # fmt: skip
    group.add_argument("--decimal", metavar="MARK", help="'.' or ','")
    group.add_argument("--encoding", metavar="NAME", help="such as shift_jis")
    group.add_argument("--header-row", type=int, metavar="N", help="the line with the names, or 0 for none")
    group.add_argument("--no-footer", dest="footer", action="store_false", default=None, help="keep totals as rows")
    group.add_argument("--day-first", action=argparse.BooleanOptionalAction, help="how to read 01/02/2024")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook")
    group.add_argument("--dataset", metavar="NAME", help="of an HDF5, .npz or .mat file")
    group.add_argument("--data-name", metavar="NAME", help="of a project's data set")
    group.add_argument("--missing", action="append", metavar="CODE",
                       help="a no-data code such as -999, or COLUMN=CODE; 'none' keeps every number")  # fmt: skip
    for flag, role in _ROLE_FLAGS.items():
        help_text = f"give a column the role '{role}'; may be repeated"
        group.add_argument(f"--{flag}", action="append", default=[], metavar="COLUMN", help=help_text)
    group = parser.add_argument_group("NetCDF files, pictures and 3-D arrays")
    group.add_argument("--variable", action="append", metavar="NAME", help="may be repeated")
    group.add_argument("--level", type=float, action="append", metavar="LEVEL", help="such as 500; may be repeated")
    group.add_argument("--region", type=float, nargs=4, metavar=("WEST", "EAST", "SOUTH", "NORTH"), help="in degrees")
    group.add_argument("--season", metavar="MONTHS", help="such as DJF or 6,7,8")
    group.add_argument("--thin", type=int, metavar="N", help="read one point in N along both sides of the grid")
    group.add_argument("--no-area-weights", dest="area_weights", action="store_false", default=None,
                       help="count all cells alike, whatever their latitude")  # fmt: skip
    group.add_argument("--holds", metavar="WHAT", help="a 3-D array's content: map, pictures or pixels")
    group.add_argument("--row-shape", type=_row_shape, metavar="HxW", help="the columns are a picture; x3 for colours")


def _row_shape(text: str) -> tuple[int, ...]:
    return (*size(text[:-2]), 3) if text.lower().count("x") == 2 and text[-2:].lower() == "x3" else size(text)


def add_column_options(parser: argparse.ArgumentParser) -> None:
    """Other flags know the columns by the names that these give them."""
    group = parser.add_argument_group("changing the columns (each may be repeated)")
    group.add_argument("--rename", type=partial(_pair, "gdpPercap=income", str.partition), action="append",
                       metavar="OLD=NEW", help="give a column another name")  # fmt: skip
    group.add_argument("--formula", type=partial(_pair, "'per head=gdp / pop'", str.partition), action="append",
                       metavar="NAME=FORMULA", help="add a feature that is calculated from other columns")  # fmt: skip


def add_data_files(parser: argparse.ArgumentParser, are_needed: bool = True) -> None:
    parser.add_argument("data", type=Path, nargs=None if are_needed else "?", metavar="DATA")
    parser.add_argument("more_data", type=Path, nargs="*", default=[], metavar="MORE", help="further files or layers")


def require_outputs(parsed: argparse.Namespace, **kinds: str) -> None:
    """Refuse, before any work, the flags' files that cannot be written as their kinds or are used twice."""
    given_paths = given(parsed, *kinds)
    if len({path.resolve() for path in given_paths.values()}) < len(given_paths):
        raise InputError(f"{' and '.join(map(flag_of, given_paths))} need a file each.")
    files = given(parsed, "input", "map", "data", "reference", "scaling_from").values()
    inputs = [*files, *chain(*given(parsed, "more_data", "composite").values())]
    for name, path in given_paths.items():
        require_output(path, *inputs, kind=kinds[name])


def add_map_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the map")
    group.add_argument("--map-name", metavar="NAME", help="of a project's map")
    group.add_argument("--lattice", help="hex or rect, where the file does not say")
    group.add_argument("--shape", help="sheet, cylinder or torus, where the file does not say")
    group.add_argument("--layout", help="rows or minisom: the axes of a 3-D array")
    group.add_argument("--diagonals", action="store_true", default=None, help="8 neighbours on a rect lattice")
    group.add_argument("--scaling", metavar="NAME", help="what an imported map's data went through: zscore, range, ...")
    group.add_argument("--scaling-from", type=Path, metavar="TABLE", help="the rows that fix it; by default the data")
    group.add_argument("--absent", default="error", help="'missing' lets the data lack some of the map's features")


def data_options(parsed: argparse.Namespace) -> dict[str, Any]:
    """The options for `read_data` and its like."""
    roles = {name: role for flag, role in _ROLE_FLAGS.items() for name in getattr(parsed, flag)}
    missing = {"missing": _no_data_codes(parsed.missing)} if parsed.missing else {}
    return given(parsed, *_DATA_OPTIONS, *SHAPE_OPTIONS) | ({"roles": roles} if roles else {}) | missing


def _no_data_codes(flags: list[str]) -> Any:
    from somviewer.core.data.no_data import parse_codes

    codes: dict[str, tuple[float, ...]] = {}
    for column, _, text in (flag.rpartition("=") for flag in flags):
        codes[column] = codes.get(column, ()) + (() if text.lower() == "none" else parse_codes(text))
    if "" in codes and len(codes) > 1:
        raise InputError("Give --missing either as CODE for all columns, or as COLUMN=CODE for each.")
    return codes.get("", codes)


def map_options(parsed: argparse.Namespace) -> dict[str, Any]:
    return given(parsed, "lattice", "shape", "layout", "diagonals")


def load_data(parsed: argparse.Namespace, path: Path, som: "Map | None" = None) -> "Dataset":
    """Read data as the flags say, match it to `som` if given, and tell the user what was left out or changed."""
    from somviewer.core.data.roles import role_notes

    paths = [path, *getattr(parsed, "more_data", ())] if path is parsed.data else [path]
    with progress_bar(f"Reading {path.name}"):
        data = _read_with_changes(parsed, paths)
    roles = role_notes(data.columns)
    try:
        data = data if som is None else som.match(data, parsed.absent)
    finally:
        for text in (*data.notes, *roles):
            note_once(parsed, f"{path.name}: {text}" if len(paths) == 1 else text)
    return data


def _read_with_changes(parsed: argparse.Namespace, paths: list[Path]) -> "Dataset":
    options = data_options(parsed)
    names, formulas = (dict(getattr(parsed, flag, None) or ()) for flag in ("rename", "formula"))
    if not (names or formulas):
        return sv.read_data(paths, name=parsed.data_name, **options)
    roles = {names.get(name, name): role for name, role in options.pop("roles", {}).items()}
    if isinstance(codes := options.get("missing"), dict):
        in_file = {new: old for old, new in names.items()}
        options["missing"] = {in_file.get(name, name): own for name, own in codes.items()}
    data = sv.read_data(paths, name=parsed.data_name, **options).with_names(names)
    for name, formula in formulas.items():
        data = data.with_column(name, formula)
    return data.with_roles(roles) if roles else data


def load_map(parsed: argparse.Namespace, path: Path) -> "Map":
    return rescaled(parsed, sv.read_map(path, name=parsed.map_name, **map_options(parsed)))


def rescaled(parsed: argparse.Namespace, som: "Map") -> "Map":
    """An imported map with the scaling that the flags give. With a table alone, it is the one that fits that best."""
    if not (parsed.scaling or parsed.scaling_from):
        return som
    if not (path := parsed.scaling_from or parsed.data):
        raise InputError("--scaling needs rows to take the means and ranges from. Give a table with --scaling-from.")
    reference = sv.read_data(path, name=parsed.data_name, **data_options(parsed))
    if parsed.scaling:
        return sv.with_scaling(som, parsed.scaling, reference)
    if not (fits := sv.fitting_scalings(som, reference)):
        raise InputError(f"{path.name} fits the map under no scaling. Check its columns' order and units.")
    note(f"{path.name} fits the map best with the scaling '{fits[0].method}', which is used.")
    return sv.with_scaling(som, fits[0].method, reference)


def save_map(som: "Map", parsed: argparse.Namespace, data: "Dataset | None" = None) -> None:
    """Write a map to the output. One that another command has written there since this one began is kept."""
    from somviewer.formats.writing import left_behind

    path = parsed.output
    require_kept(som, parsed)
    if suffix_of(path) != PROJECT_SUFFIX:
        sv.write_map(som, path, lossy=True, data=data)
        note(left_behind(som, path))
        return
    with locked(path):
        if stamp_of(path) == parsed.output_stamp:
            sv.write_map(som, path, data=data)
        else:
            sv.write_project(sv.Project((data,) if data else (), (som,)), path, add=True)


def require_map_output(parsed: argparse.Namespace) -> None:
    from somviewer.formats.registry import writable_format

    require_outputs(parsed, output="")
    writable_format(parsed.output, "map")


def require_kept(som: "Map", parsed: argparse.Namespace, scaled: bool = False) -> None:
    """Refuse an output format in which the map would measure differently, unless --lossy allows it."""
    if (lost := sv.losses(som, parsed.output, scaled=scaled)) and not getattr(parsed, "lossy", False):
        raise sv.FormatLoss(parsed.output, lost)


def note(text: str) -> None:
    """Tell the user something that is not the command's result."""
    if text:
        print(text, file=sys.stderr)


def note_once(parsed: argparse.Namespace, text: str) -> None:
    """A note on a file, which one command may read more than once."""
    if text not in parsed.noted:
        parsed.noted.add(text)
        note(text)


@contextmanager
def progress_bar(title: str) -> Iterator[None]:
    """Show the enclosed work's progress, on a terminal only."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    from somviewer.core.progress import observing

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(title), total=1)
        with observing(lambda fraction: bar.update(task, completed=fraction)):
            yield


@contextmanager
def dask_client(parsed: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """The `client` option for --scheduler, or no option without it."""
    if not parsed.scheduler:
        yield {}
        return
    try:
        from distributed import Client

        client = Client(parsed.scheduler, timeout=10, set_as_default=False)
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install somviewer with the extra 'cluster'.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {parsed.scheduler}: {error}") from error
    with client:
        yield {"client": client}
