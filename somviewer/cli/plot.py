"""`somviewer plot`."""

import argparse
import math
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import somviewer as sv
from somviewer.cli import options, patterns
from somviewer.core.errors import InputError

if TYPE_CHECKING:
    from somviewer.core.data.dataset import Dataset
    from somviewer.workspace.request import Request

_VIEWS = (
    "u-matrix (default), hits, error-maps, components, codes, place, overview, quantization-error, topographic-error, "
    "net, trajectories, errors, clusters, trajectory, timeline, row, frequencies, transitions, composites and others; "
    "a wrong name lists them all"
)


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "plot", "draw a view of a map", run)
    parser.add_argument("map", type=Path, metavar="MAP")
    options.add_data_files(parser, are_needed=False)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FIGURE", help=".png, .svg or .pdf")
    parser.add_argument("--view", default="u-matrix", metavar="NAME", help=_VIEWS)
    size = parser.add_mutually_exclusive_group()
    size.add_argument(
        "--size", type=options.size, metavar="WxH", help="at 96 to the inch; by default 800 wide, or as the names need"
    )
    size.add_argument("--mm", type=_millimetres, metavar="W[xH]", help="the size in mm; the height fits by default")
    parser.add_argument("--font-size", type=float, default=9, metavar="POINTS", help="default 9")
    parser.add_argument("--title", metavar="TEXT", help="in place of the view's own; '' for none")
    parser.add_argument("--palette", default="", metavar="NAME", help="viridis, magma, greys, blues, reds or diverging")
    parser.add_argument("--range", type=_range, default=[], metavar="LOW,HIGH", help="of the colour scale")
    parser.add_argument("--dpi", type=float, default=192, help="of a .png; default 192")
    parser.add_argument("--dark", action="store_true", help="light on dark")
    parser.add_argument("--colour-by", metavar="COLUMN", help="the column that colours the hits")
    parser.add_argument("--names", metavar="COLUMN", help="write each row's entry of this column in its cell")
    parser.add_argument("--points", action="store_true", help="draw each row as a point, coloured by its error")
    parser.add_argument("--trajectories", metavar="COLUMN=A,B", help="draw the ways of these groups through time")
    parser.add_argument("--row", type=int, metavar="N", help="draw the path of this row, counted from 1")
    parser.add_argument("--show", metavar="WHAT", help="a choice of the view's Show list, such as expanded or max")
    parser.add_argument("--borders", action="store_true", help="add the segments' borders")
    parser.add_argument("--crossed-edges", action="store_true", help="add the crossed edges")
    patterns.add_field_options(parser)
    add_drawing_options(parser)


def add_drawing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clusters", type=int, metavar="N", help="default: the suggested number")
    options.add_map_options(parser)
    options.add_data_options(parser)


def request_for(parsed: argparse.Namespace) -> "Request":
    """The map and data as the window would hold them."""
    from somviewer.workspace.data.map_choices import with_map_columns
    from somviewer.workspace.request import NOTHING, Request
    from somviewer.workspace.state import DataEntry, State

    som = options.load_map(parsed, parsed.map)
    data = with_map_columns(options.load_data(parsed, parsed.data), som) if parsed.data else None
    if parsed.clusters is not None:
        som = sv.segment(som, data, parsed.clusters, som.segments.method if som.segments else "ward")
    reading = options.data_options(parsed) | ({"name": parsed.data_name} if parsed.data_name else {})
    source: dict[str, Any] = {"parts": (parsed.data, *parsed.more_data)} if parsed.more_data else {"path": parsed.data}
    tables = (DataEntry.opened(data, data.name, absent=parsed.absent, read_options=reading, **source),) if data else ()
    request = Request(State(tables, (som,), 0 if data else None, 0, NOTHING))
    for table in tables:
        for text in request.evaluate(som, table).data.notes:
            if text not in table.dataset.notes:
                options.note(f"{parsed.data.name}: {text}")
    return request


@contextmanager
def drawing() -> Iterator[None]:
    """Qt without a display. It swallows a KeyboardInterrupt in its calls to Python, so Ctrl+C ends the process."""
    before = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        from somviewer.gui.shell.application import application

        application(headless=True)
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def run(parsed: argparse.Namespace) -> None:
    options.require_outputs(parsed, output="figure")
    request = patterns.with_field_options(parsed, request_for(parsed))
    with drawing():
        _plot(parsed, request)


def _plot(parsed: argparse.Namespace, request: "Request") -> None:
    from somviewer.gui.files.figures import PIXELS_PER_MM, FigureChoice, make_figure
    from somviewer.gui.rendering.styles import FigureStyle
    from somviewer.workspace.map.place_options import COLUMN, PlaceOptions, colouring_named
    from somviewer.workspace.selection import Selection, mask_of
    from somviewer.workspace.view_options import Display, choose_variant

    display: dict[str, Any] = {"segment_borders": parsed.borders, "crossed_edges": parsed.crossed_edges}
    if parsed.colour_by or parsed.names or parsed.points or parsed.trajectories or parsed.row is not None:
        if not request.data:
            raise InputError("--colour-by, --names, --points, --trajectories and --row need DATA.")
        data = request.data.dataset
        if parsed.colour_by:
            display |= {
                "colour_by": data.column(parsed.colour_by).name,
                "hits": "colour" if parsed.view == "hits" else "count",
            }
        if parsed.names:
            display["names"] = data.column(parsed.names).name
        if parsed.points:
            display["points"] = "colour" if parsed.colour_by else "error"
        if parsed.trajectories:
            display["trajectories"], rows = _groups(data, parsed.trajectories)
            request = replace(request, followed=Selection(rows))
        if parsed.row is not None and not 1 <= parsed.row <= len(data):
            raise InputError(f"The rows are 1 to {len(data):,}, so there is no row {parsed.row}.")
        if parsed.row:
            request = request.with_selection(Selection(mask_of(parsed.row - 1, len(data)), row=parsed.row - 1))
    if parsed.view == "place":
        show = colouring_named(request.require_map(), parsed.show) if parsed.show else ""
        request = request.with_options(PlaceOptions, show=show or COLUMN + display.get("colour_by", ""))
    elif parsed.show and parsed.view not in patterns.SHOWN:
        display |= choose_variant(parsed.view, parsed.show)
    width, height = parsed.size or (None, None)
    if parsed.mm:
        width, height = parsed.mm[0] * PIXELS_PER_MM, parsed.mm[1] * PIXELS_PER_MM or None
    style = FigureStyle(parsed.title, parsed.palette, *parsed.range)
    choice = FigureChoice(parsed.view, width, height, parsed.font_size, style, "dark" if parsed.dark else "light", True)
    make_figure(request.with_options(Display, **display), choice).write(parsed.output, parsed.dpi)


def _groups(data: "Dataset", text: str) -> tuple[str, Any]:
    """The column that COLUMN=A,B names, and a mask of the rows of those groups. A group's name may hold commas."""
    name, _, wanted = text.partition("=")
    groups, parts = data.column(name.strip()).categories, [part.strip().casefold() for part in wanted.split(",")]
    known, codes = {each.casefold().replace(", ", ","): code for code, each in enumerate(groups.names)}, []
    while parts:
        count = next((n for n in range(len(parts), 0, -1) if ",".join(parts[:n]) in known), 0)
        if not count:
            raise InputError(
                f"No row has '{parts[0]}' as its {name}. Name groups as in --trajectories country=China,India."
            )
        codes.append(known[",".join(parts[:count])])
        del parts[:count]
    return name.strip(), sum(groups.codes == code for code in codes) > 0


def _millimetres(text: str) -> tuple[int, int]:
    return (int(text), 0) if text.isdecimal() and len(text) < 9 else options.size(text)


def _range(text: str) -> list[float]:
    if len(ends := options.numbers(text)) != 2 or not all(map(math.isfinite, ends)):
        raise argparse.ArgumentTypeError(f"'{text}' is not a range such as 0,2.5")
    return ends
