"""`somviewer plot`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import somviewer as sv
from somviewer.cli import options
from somviewer.core.errors import InputError
from somviewer.formats.files import PROJECT_SUFFIX, suffix_of

if TYPE_CHECKING:
    from somviewer.workspace.workspace import Workspace

_VIEWS = "overview, u-matrix (default), hits, quantization-error, topographic-error, components, clusters, net, errors, trajectory or timeline"  # noqa: E501


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "plot", "draw a view of a map", run)
    parser.add_argument("map", type=Path, metavar="MAP")
    parser.add_argument("data", type=Path, nargs="?", metavar="DATA")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FIGURE", help=".png, .svg or .pdf")
    parser.add_argument("--view", default="u-matrix", metavar="NAME", help=_VIEWS)
    parser.add_argument("--size", type=options.size, metavar="WxH", help="at 96 to the inch; mostly 800x560 by default")
    parser.add_argument("--dpi", type=float, default=192, help="of a .png; default 192")
    parser.add_argument("--dark", action="store_true", help="light on dark")
    parser.add_argument("--colour-by", metavar="COLUMN", help="the column that colours the hits")
    parser.add_argument("--row", type=int, metavar="N", help="draw the path of this row, counted from 1")
    parser.add_argument("--show", metavar="WHAT", help="a choice of the view's Show list, such as expanded or max")
    parser.add_argument("--borders", action="store_true", help="add the clusters' borders")
    parser.add_argument("--crossed-edges", action="store_true", help="add the crossed edges")
    add_drawing_options(parser)


def add_drawing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clusters", type=int, metavar="N", help="default: the suggested number")
    options.add_map_options(parser)
    options.add_data_options(parser)


def workspace_for(parsed: argparse.Namespace) -> "Workspace":
    """The map and data as the window would hold them, with nothing selected."""
    from somviewer.gui.application import application
    from somviewer.workspace import findings
    from somviewer.workspace.state import MapEntry
    from somviewer.workspace.storage import from_project, workspace_of

    options.require_output(parsed.output, parsed.map, parsed.data)
    som = options.load_map(parsed, parsed.map)
    data = options.load_data(parsed, parsed.data) if parsed.data else None
    entry = MapEntry(som, som.name)
    if suffix_of(parsed.map) == PROJECT_SUFFIX:
        # A project also holds the map's clusters and regions.
        saved = from_project(sv.read_project(parsed.map, lazy=True))[0].maps
        entry = next((replace(each, map=som) for each in saved if each.name == som.name), entry)
    reading = options.data_options(parsed) | ({"name": parsed.data_name} if parsed.data_name else {})
    workspace = workspace_of(entry, data, parsed.absent, parsed.data, reading)
    if parsed.clusters is not None and workspace.entry:
        findings.clusters(workspace, workspace.entry).clustering.labels(parsed.clusters)
        workspace.change_map("clusters", workspace.entry, cluster_count=parsed.clusters)
    application(headless=True)
    return workspace


def run(parsed: argparse.Namespace) -> None:
    from PySide6.QtCore import QSize

    from somviewer.gui.figures import make_figure, usual_size
    from somviewer.gui.theme import load_theme
    from somviewer.workspace.options import Display, choose_variant

    workspace = workspace_for(parsed)
    workspace.set(Display, cluster_borders=parsed.borders, crossed_edges=parsed.crossed_edges)
    if parsed.view == "hits" and parsed.colour_by:
        workspace.set(Display, hits="colour")
    if parsed.show:
        workspace.set(Display, **choose_variant(parsed.view, parsed.show))
    if parsed.colour_by or parsed.row is not None:
        if not workspace.data:
            raise InputError("--colour-by and --row need DATA.")
        if parsed.colour_by:
            workspace.set(Display, colour_by=workspace.data.dataset.column(parsed.colour_by).name)
        if parsed.row is not None and not 1 <= parsed.row <= len(workspace.data.dataset):
            raise InputError(f"The rows are 1 to {len(workspace.data.dataset):,}, so there is no row {parsed.row}.")
        if parsed.row:
            workspace.select_rows(parsed.row - 1)
    size = QSize(*parsed.size) if parsed.size else usual_size(workspace, parsed.view)
    figure = make_figure(workspace, parsed.view, size, load_theme("dark" if parsed.dark else "light"))
    figure.write(parsed.output, parsed.dpi)
