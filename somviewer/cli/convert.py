"""`somviewer convert`."""

import argparse
from pathlib import Path

import somviewer as sv
from somviewer.cli import options
from somviewer.core.errors import InputError
from somviewer.formats.files import PROJECT_SUFFIX, suffix_of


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
    from somviewer.formats.registry import format_of, writable_format
    from somviewer.formats.writing import left_behind

    options.require_outputs(parsed, output="")
    target = format_of(parsed.output)
    if not target.map_writer:
        writable_format(parsed.output, "data")
    reading = {} if parsed.data else options.data_options(parsed)
    project = sv.read_file(parsed.input, **options.map_options(parsed), **reading)
    data = project.datasets[project.active_data] if project.datasets else None
    if parsed.data or parsed.data_name:
        data = options.load_data(parsed, parsed.data or parsed.input)
    else:
        for text in data.notes if data else ():
            options.note(f"{parsed.input.name}: {text}")
    written = [parsed.output]
    wants_table = parsed.data_name and not (parsed.map_name or parsed.scaled) and target.holds == ("data",)
    picks_one = parsed.data or parsed.data_name or parsed.map_name
    if suffix_of(parsed.input) == suffix_of(parsed.output) == PROJECT_SUFFIX and not picks_one:
        sv.write_project(
            project, parsed.output, add=not (parsed.output.exists() and parsed.output.samefile(parsed.input))
        )
    elif not (project.maps or data) or (parsed.scaled and not project.maps):
        raise InputError(f"{parsed.input.name} holds no map{' to scale' if data else ' and no data'}.")
    elif data and (wants_table or not (project.maps and target.map_writer)):
        sv.write_data(data, parsed.output)
    else:
        if parsed.map_name:
            som = options.load_map(parsed, parsed.input)
        else:
            som = options.rescaled(parsed, project.maps[project.active_map])
        if parsed.scaled and not data:
            raise InputError("--scaled writes the data too, so it needs --data.")
        if parsed.scaled:
            options.require_kept(som, parsed, scaled=True)
            written = sv.write_scaled(som, data, parsed.output, lossy=True)
            options.note(left_behind(som, parsed.output))
        else:
            options.save_map(som, parsed, data)
        if len(project.maps) > 1 and not parsed.map_name:
            options.note(f"Of {len(project.maps)} maps, only '{som.name}' is written. --map-name picks another.")
    print(f"Wrote {' and '.join(map(str, written))}")
