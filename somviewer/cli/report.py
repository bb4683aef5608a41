"""`somviewer report`."""

import argparse
from pathlib import Path

from somviewer.cli import options, plot


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "report", "write one web page on a map and its data", run)
    parser.add_argument("map", type=Path, metavar="MAP")
    options.add_data_files(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="REPORT.html")
    plot.add_drawing_options(parser)


def run(parsed: argparse.Namespace) -> None:
    options.require_outputs(parsed, output="report")
    request = plot.request_for(parsed)
    with plot.drawing():
        from somviewer.gui.files.html_report import write_report

        write_report(request, parsed.output)
