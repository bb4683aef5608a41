"""`somviewer monitor`."""

import argparse
import json
import math
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING, Any

import somviewer as sv
from somviewer.cli import options
from somviewer.core.errors import InputError
from somviewer.core.wording import counted, number, percent

if TYPE_CHECKING:
    from somviewer.core.data.dataset import Dataset
    from somviewer.core.maps.map import Map
    from somviewer.core.monitoring.episodes import Episode, Episodes

_CAUSES = 3
_POLL_SECONDS = 0.2


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "monitor", "list the alarms that new data raises", run)
    parser.add_argument("map", type=Path, metavar="MAP")
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--reference", type=Path, metavar="NORMAL", help="set the limit from this normal operation")
    parser.add_argument("--quantile", type=float, metavar="Q", help="of the reference's errors; default 0.99")
    parser.add_argument("-o", "--output", type=Path, metavar="MAP", help="write the map with its limit, as .som.h5")
    parser.add_argument("--follow", action="store_true", help="keep reading DATA as it grows, until Ctrl+C")
    parser.add_argument("--json", action="store_true", help="print JSON; with --follow, one line for each alarm")
    options.add_map_options(parser)
    options.add_data_options(parser)


def run(parsed: argparse.Namespace) -> None:
    som = _map_with_limit(parsed)
    if parsed.follow:
        _follow(parsed, som)
        return
    data = options.load_data(parsed, parsed.data)
    with options.progress_bar("Measuring"):
        found = sv.episodes(sv.monitor(som, data, parsed.absent))
    rows, in_alarm = len(data), len(found.places)
    if parsed.json:
        counts = {"limit": som.limit, "rows": rows, "alarm_rows": in_alarm, "alarm_rate": in_alarm / rows}
        print(json.dumps(counts | {"alarms": [_record(found, episode) for episode in found]}, indent=2))
        return
    for episode in found:
        print(_line(found, episode))
    share = f"{in_alarm:,} of {counted(rows, 'row')} ({percent(in_alarm / rows)})"
    print(f"{counted(len(found), 'alarm')} in {share}. The limit is {number(found.monitoring.limit)}.")


def _map_with_limit(parsed: argparse.Namespace) -> "Map":
    if parsed.output:
        options.require_output(parsed.output, parsed.data, parsed.reference)
        if not parsed.output.name.lower().endswith(".som.h5"):
            raise InputError(f"{parsed.output.name} could not hold the limit. End the name in .som.h5.")
    if parsed.quantile is not None and not parsed.reference:
        raise InputError("--quantile sets a new limit, which needs data of normal operation. Add --reference NORMAL.")
    som = options.load_map(parsed, parsed.map)
    if parsed.reference:
        normal = som.match(options.load_data(parsed, parsed.reference), parsed.absent)
        with options.progress_bar("Setting the limit"):
            som = sv.calibrate(som, normal, **options.given(parsed, "quantile"))
    elif som.limit is None:
        raise InputError(
            f"{parsed.map.name} has no alarm limit. Give data of normal operation, such as the data that the map was "
            "trained on, with --reference NORMAL."
        )
    if parsed.output:
        options.save_map(som, parsed)
    return som


def _follow(parsed: argparse.Namespace, som: "Map") -> None:
    from somviewer.core.monitoring.stream import AlarmStream

    stream = AlarmStream(som, parsed.absent)
    for rows in _batches(parsed):
        for found, episode, first_row in stream.feed(rows):
            record = _record(found, episode, first_row)
            print(json.dumps(record) if parsed.json else _line(found, episode, first_row, "so far"), flush=True)


def _batches(parsed: argparse.Namespace) -> Iterator["Dataset"]:
    from somviewer.formats.files import suffix_of
    from somviewer.formats.tables.follower import Follower
    from somviewer.workspace.monitor.following import TEXT_SUFFIXES

    chosen = options.data_options(parsed)
    if suffix_of(parsed.data) not in TEXT_SUFFIXES or chosen.keys() & {"sheet", "dataset"}:
        raise InputError(f"--follow reads text tables ({', '.join(TEXT_SUFFIXES)}), which have no sheets or arrays.")
    if not parsed.data.is_file():
        raise InputError(f"There is no file {parsed.data}. Check the name, or start the program that writes it.")
    follower = Follower(parsed.data, **chosen)
    options.note(f"Following {parsed.data.name}. Ctrl+C ends it.")
    while True:
        if (rows := follower.poll()) is None:
            sleep(_POLL_SECONDS)
            continue
        for text in rows.notes:
            options.note(f"{parsed.data.name}: {text}")
        yield rows


def _record(found: "Episodes", episode: "Episode", first_row: int = 0) -> dict[str, Any]:
    """Rows are counted from 1, and `first_row` came before the data of `found`."""

    def moment(at: float) -> Any:
        kind = found.timeline.kind
        return found.timeline.text(at) if kind == "date" else at if kind == "number" else None

    first, last = (episode.rows[[0, -1]] + first_row + 1).tolist()
    return {
        "first_row": first,
        "last_row": last,
        "rows": len(episode.rows),
        "start": moment(episode.start),
        "end": moment(episode.end),
        "peak": None if math.isnan(episode.peak) else episode.peak,
        "causes": [asdict(cause) for cause in episode.causes[:_CAUSES]],
    }


def _line(found: "Episodes", episode: "Episode", first_row: int = 0, remark: str = "") -> str:
    when = "" if found.timeline.kind == "row" else f" ({found.timeline.text(episode.start)})"
    size = f"{counted(len(episode.rows), 'row')} {remark}".strip()
    causes = "; ".join(
        f"{cause.name} {number(cause.actual)}, expected {number(cause.expected)} ({cause.share:.0%})"
        for cause in episode.causes[:_CAUSES]
    )
    start = f"Alarm from row {first_row + episode.rows[0] + 1:,}{when}"
    return f"{start}, {size}, peak {number(episode.peak)}: {causes or 'too few sensors have a value'}"
