"""The one line that says how the process is now."""

from dataclasses import dataclass
from typing import Literal

from somviewer.core.monitoring.heartbeat import duration
from somviewer.core.monitoring.logbook import Logbook
from somviewer.core.wording import counted
from somviewer.workspace.monitor.following import Latest
from somviewer.workspace.monitor.watch import Watch


@dataclass(frozen=True)
class Status:
    level: Literal["normal", "alarm", "no data", "idle"]
    headline: str
    detail: str


def status_of(found: Watch | None, logbook: Logbook, newest: Latest | None, trouble: str, is_followed: bool) -> Status:
    """`newest` are the followed rows that the table may still lack, and `trouble` is why no more are coming."""
    if not found or found.limit is None:
        idle = Status("idle", "Not monitored yet", "Drag over the sensors to mark normal periods, and train on them.")
        return Status("no data", "No data", trouble) if trouble else idle
    timeline, alarms, exempt = found.timeline, found.episodes, found.monitoring.exempt
    if newest and newest.total > len(timeline.rows):
        now, since, causes = float(newest.times[-1]), newest.since, newest.causes
    else:
        now, since, causes = float(timeline.times[-1]), None, ("", "")
        if alarms.is_active:
            since, causes = float(alarms.starts[-1]), (found.leading[-1], alarms.current)
    when = timeline.text(now)
    if trouble:
        state = "was normal" if since is None else f"was in alarm since {timeline.text(since)}"
        return Status("no data", "No data", f"{trouble} The last row, {when}, {state}.")
    last = f"Latest row: {when}." if is_followed else f"The data ends at {when}."
    if since is not None:
        lasting = f"For {duration(now - since)}. " if timeline.kind == "date" and now > since else ""
        seen = "Acknowledged. " if logbook.remark(since, now).acknowledged else ""
        cause = f"Cause: {causes[0]}." if causes[0] == causes[1] else f"Began with {causes[0]}, now {causes[1]}."
        if not causes[1]:
            cause = f"Began with {causes[0]}. Below the limit, waiting to clear."
        return Status("alarm", f"Alarm since {timeline.text(since)}", f"{seen}{cause} {lasting}{last}")
    if exempt is not None and len(found.marks["normal"]) == len(exempt) and now <= timeline.times[-1]:
        return Status("idle", "Normal by definition", "Every row here counts as normal. Open or follow new data.")
    new = len(alarms) - int(logbook.are_acknowledged(alarms).sum())
    earlier = f" {counted(new, 'earlier alarm')} not acknowledged." if new else ""
    return Status("normal", "Normal", f"{last}{earlier}")
