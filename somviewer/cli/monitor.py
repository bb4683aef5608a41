"""`somviewer monitor`."""

import argparse
import json
import math
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any

import somviewer as sv
from somviewer.cli import options
from somviewer.core.errors import InputError
from somviewer.core.wording import counted, number, percent
from somviewer.formats.files import PROJECT_SUFFIX, TEXT_SUFFIXES, suffix_of

if TYPE_CHECKING:
    from somviewer.core.maps.map import Map
    from somviewer.core.monitoring.causes import Cause
    from somviewer.core.monitoring.episodes import Episode
    from somviewer.core.monitoring.stream import Notice
    from somviewer.core.monitoring.timeline import Timeline
    from somviewer.formats.tables.follower import Follower

_CAUSES = 3
_POLL_SECONDS = 0.2


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "monitor", "list the alarms that new data raises", run)
    parser.add_argument("map", type=Path, metavar="MAP")
    options.add_data_files(parser)
    parser.add_argument("--reference", type=Path, metavar="NORMAL", help="set the limit from this normal operation")
    parser.add_argument("--quantile", type=float, metavar="Q", help="of the reference's errors; default 0.99")
    parser.add_argument("--keep-all", action="store_true", help="leave no row of the reference out, however wild")
    parser.add_argument("--delay", type=int, metavar="ROWS", help="above the limit that raise an alarm; default 3")
    parser.add_argument("--hold", type=int, metavar="ROWS", help="below the clear level that end it; default 15")
    parser.add_argument("--clear", type=float, metavar="SHARE", help="the clear level, as a share of the limit")
    parser.add_argument("-o", "--output", type=Path, metavar="MAP", help="write the map with its limit, as .som.h5")
    parser.add_argument("--alarms", type=Path, metavar="OUT", help="write the alarms as a table (.csv, .tsv, .xlsx)")
    parser.add_argument("--follow", action="store_true", help="keep reading DATA as it grows, until Ctrl+C")
    parser.add_argument(
        "--patience", type=float, metavar="SECONDS", help="without a new row before --follow says 'No data'"
    )
    parser.add_argument("--json", action="store_true", help="print JSON; with --follow, one line for each alarm")
    options.add_map_options(parser)
    options.add_data_options(parser)


def run(parsed: argparse.Namespace) -> None:
    if parsed.alarms and parsed.follow:
        raise InputError("--alarms writes its table at the end, which --follow never reaches. Use --json instead.")
    options.require_outputs(parsed, alarms="table", output="")
    som = _map_with_limit(parsed)
    if parsed.follow:
        _follow(parsed, som)
        return
    data = options.load_data(parsed, parsed.data, som)
    with options.progress_bar("Measuring"):
        found = sv.episodes(sv.monitor(som, data, parsed.absent))
    if parsed.alarms:
        sv.write_table(sv.alarm_table(found), parsed.alarms)
    rows, in_alarm = len(data), len(found.places)
    if parsed.json:
        counts = {"limit": som.limit, "rows": rows, "alarm_rows": in_alarm, "alarm_rate": in_alarm / rows}
        counts |= {key: getattr(som.limits, key) for key in ("delay", "hold", "clear")}
        print(json.dumps(counts | {"alarms": [_record(episode) for episode in found]}, indent=2))
        return
    for episode in found:
        print(_line(episode))
    share = f"{in_alarm:,} of {counted(rows, 'row')} ({percent(in_alarm / rows)})"
    print(f"{counted(len(found), 'alarm')} in {share}. The limit is {number(found.monitoring.limit)}.")


def _map_with_limit(parsed: argparse.Namespace) -> "Map":
    if parsed.output and suffix_of(parsed.output) != PROJECT_SUFFIX:
        raise InputError(f"{parsed.output.name} could not hold the limit. End the name in .som.h5.")
    if (parsed.quantile is not None or parsed.keep_all) and not parsed.reference:
        flag = "--keep-all" if parsed.keep_all else "--quantile"
        raise InputError(f"{flag} sets a new limit, which needs data of normal operation. Add --reference NORMAL.")
    som = options.load_map(parsed, parsed.map)
    if parsed.reference:
        normal = options.load_data(parsed, parsed.reference, som)
        with options.progress_bar("Setting the limit"):
            som = sv.calibrate(som, normal, keep=parsed.keep_all, **options.given(parsed, "quantile"))
        if som.limits and som.limits.normal and len(som.limits.normal.left_out):
            options.note(f"{parsed.reference.name}: {som.limits.normal.left_out_text} --keep-all keeps them.")
    elif som.limit is None:
        raise InputError(
            f"{parsed.map.name} has no alarm limit. Give data of normal operation, such as the data that the map was "
            "trained on, with --reference NORMAL."
        )
    som = som.with_limit(**options.given(parsed, "delay", "hold", "clear"))
    if parsed.output:
        options.save_map(som, parsed)
    return som


def _follow(parsed: argparse.Namespace, som: "Map") -> None:
    from somviewer.core.monitoring.heartbeat import Heartbeat
    from somviewer.core.monitoring.stream import AlarmStream

    follower, stream = _follower(parsed, som), AlarmStream(som, parsed.absent)
    heartbeat, trouble = Heartbeat(monotonic(), parsed.patience), None

    def tell(event: str, line: str, record: dict[str, Any]) -> None:
        # Standard output has one JSON object for each alarm and no other, so the other events go beside it.
        print(json.dumps({"event": event} | record) if parsed.json else line, flush=True,
              file=sys.stderr if parsed.json and event != "alarm" else sys.stdout)  # fmt: skip

    options.note(f"Following {parsed.data.name}. Ctrl+C ends it.")
    notes: tuple[str, ...] = ()
    while True:
        rows = follower.poll()
        heartbeat.beat(monotonic(), rows is not None, follower.problem)
        if heartbeat.trouble != trouble:
            text = f"No data: {heartbeat.reason}" if (trouble := heartbeat.trouble) else "Data is arriving again."
            tell("no data" if trouble else "data", text, {"reason": heartbeat.reason} if trouble else {})
        if rows is None:
            sleep(_POLL_SECONDS)
            continue
        notes, before = som.match(rows, parsed.absent).notes, notes
        for text in (text for text in notes if text not in before):
            options.note(f"{parsed.data.name}: {text}")
        for notice in stream.feed(rows):
            tell(notice.event, *_told(notice))


def _follower(parsed: argparse.Namespace, som: "Map") -> "Follower":
    from somviewer.core.data.expressions.calculated import sources_of
    from somviewer.formats.tables.follower import Follower

    chosen = options.data_options(parsed)
    if suffix_of(parsed.data) not in TEXT_SUFFIXES or chosen.keys() & {"sheet", "dataset", *options.SHAPE_OPTIONS}:
        raise InputError(
            f"--follow reads text tables ({', '.join(TEXT_SUFFIXES)}), which have no sheets, arrays or shapes."
        )
    if parsed.more_data:
        raise InputError("--follow reads one file. Leave the others out.")
    if not parsed.data.is_file():
        raise InputError(f"There is no file {parsed.data}. Check the name, or start the program that writes it.")
    sensors = {feature.column or feature.name for feature in som.recipe.features if feature.category is None}
    sources = sources_of(som.recipe.calculations)
    labels = som.limits.normal.checks.categories if som.limits and som.limits.normal else ()
    kinds: dict[str, Any] = dict.fromkeys(labels, "text") | dict.fromkeys([*sensors, *sources], "number")
    return Follower(parsed.data, kinds=kinds, **chosen)


def _told(notice: "Notice") -> tuple[str, dict[str, Any]]:
    """A notice as a line of text and as a JSON object."""
    timeline, before = notice.timeline, notice.before
    if notice.episode:
        return _line(notice.episode, before, "so far"), _record(notice.episode, before)
    row, time = before + int(timeline.rows[notice.place]) + 1, timeline.times[notice.place]
    record = {"row": row, "time": _moment(timeline, time)}
    if notice.faults:
        return f"Also, by {_where(timeline, row, time)}: {_listed(notice.faults)}", record | _faults(notice.faults)
    return f"Normal again at {_where(timeline, row, time)}.", record


def _record(episode: "Episode", before: int = 0) -> dict[str, Any]:
    """Rows are counted from 1, and so many came `before` the data of the episode."""
    (first, last), timeline = (episode.rows[[0, -1]] + before + 1).tolist(), episode.monitoring.timeline
    return {
        "first_row": first,
        "last_row": last,
        "rows": len(episode.rows),
        "start": _moment(timeline, episode.start),
        "end": _moment(timeline, episode.end),
        "peak": None if math.isnan(episode.peak) else episode.peak,
        "causes": _objects(episode.causes[:_CAUSES]),
        "overall_causes": _objects(episode.overall_causes[:_CAUSES]),
    } | _faults(episode.sensor_faults)


def _faults(faults: Sequence["Cause"]) -> dict[str, Any]:
    return {"sensor_faults": _objects(faults)}


def _objects(causes: Sequence["Cause"]) -> list[dict[str, Any]]:
    return [{key: None if value != value else value for key, value in asdict(cause).items()} for cause in causes]


def _moment(timeline: "Timeline", time: float) -> str | float | None:
    return timeline.text(time) if timeline.kind == "date" else float(time) if timeline.kind == "number" else None


def _where(timeline: "Timeline", row: int, time: float) -> str:
    return f"row {row:,}" + ("" if timeline.kind == "row" else f" ({timeline.text(time)})")


def _listed(causes: Sequence["Cause"]) -> str:
    return "; ".join(map(str, causes))


def _line(episode: "Episode", before: int = 0, remark: str = "") -> str:
    from somviewer.core.monitoring.causes import main_causes

    where = _where(episode.monitoring.timeline, before + episode.rows[0] + 1, episode.start)
    size, causes = f"{counted(len(episode.rows), 'row')} {remark}".strip(), main_causes(episode.causes, _CAUSES)
    line = (
        f"Alarm from {where}, {size}, peak {number(episode.peak)}: {_listed(causes) or 'too few sensors have a value'}"
    )
    if remark:
        return line
    overall = main_causes(episode.overall_causes, _CAUSES)
    if {cause.name for cause in overall} - {cause.name for cause in causes}:
        line += f". Over the whole alarm: {_listed(overall)}"
    told = {(cause.name, cause.kind) for cause in (*causes, *overall)}
    faults = [cause for cause in episode.sensor_faults if (cause.name, cause.kind) not in told]
    return f"{line}. Also: {_listed(faults)}" if faults else line
