"""`somviewer convert`."""

import argparse
from pathlib import Path

import somviewer as sv
from somviewer.cli import options
from somviewer.core.errors import InputError


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "convert", "write a map or data in another format", run)
    parser.add_argument("input", type=Path, metavar="IN")
    parser.add_argument("output", type=Path, metavar="OUT", help="its suffix picks the format")
    parser.add_argument("--data", type=Path, help="rows to go with the map: into a .mat or .som.h5, or for a .bm")
    parser.add_argument("--lossy", action="store_true", help="write even a format that cannot keep the whole map")
    parser.add_argument("--scaled", action="store_true", help="write scaled map and data, which keeps the numbers")
    options.add_map_options(parser)
    options.add_data_options(parser)


def run(parsed: argparse.Namespace) -> None:
    from somviewer.formats.registry import format_of

    options.require_output(parsed.output, parsed.input, parsed.data)
    target = format_of(parsed.output)
    reading = {} if parsed.data else options.data_options(parsed)
    project = sv.read_file(parsed.input, **options.map_options(parsed), **reading)
    data = project.datasets[project.active_data] if project.datasets else None
    if parsed.data or parsed.data_name:
        data = options.load_data(parsed, parsed.data or parsed.input)
    else:
        for text in data.notes if data else ():
            options.note(f"{parsed.input.name}: {text}")
    written = [parsed.output]
    if data and not (project.maps and target.map_writer):
        sv.write_data(data, parsed.output)
    else:
        som = options.load_map(parsed, parsed.input) if parsed.map_name else project.maps[project.active_map]
        if parsed.scaled and not data:
            raise InputError("--scaled writes the data too, so it needs --data.")
        if parsed.scaled:
            written = sv.write_scaled(som, data, parsed.output, lossy=parsed.lossy)
        else:
            sv.write_map(som, parsed.output, lossy=parsed.lossy, data=data)
    print(f"Wrote {' and '.join(map(str, written))}")
