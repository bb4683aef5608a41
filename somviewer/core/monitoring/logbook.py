"""What an engineer has recorded about a table: its normal periods, and remarks on its alarms."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.monitoring.causes import Cause, main_causes
from somviewer.core.monitoring.episodes import BLIND, Episodes
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.progress import report

# The times of a first and a last row, in the units of a `Timeline`.
Period = tuple[float, float]


@dataclass(frozen=True)
class AlarmRemark:
    """It belongs to whichever alarm overlaps `start` to `end`, and so outlasts a change of limit or map.

    `acknowledged` is the clock time at which that was done, as text, or empty.
    """

    start: float
    end: float
    acknowledged: str = ""
    note: str = ""


@dataclass(frozen=True)
class Logbook:
    """`normal` periods are apart and in order. Those `accepted` were alarms, and none of their rows is left out."""

    normal: tuple[Period, ...] = ()
    accepted: tuple[Period, ...] = ()
    remarks: tuple[AlarmRemark, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.normal or self.remarks)

    def marking(self, timeline: Timeline, places: np.ndarray | slice, is_normal: bool = True) -> "Logbook":
        """The logbook with these places of the timeline marked as normal, or no longer so."""
        normal = places_in(timeline, self.normal)
        normal[places] = is_normal
        accepted = places_in(timeline, self.accepted) & normal
        return replace(self, normal=periods_of(timeline, normal), accepted=periods_of(timeline, accepted))

    def accepting(self, timeline: Timeline, places: np.ndarray | slice) -> "Logbook":
        accepted = places_in(timeline, self.accepted)
        accepted[places] = True
        return replace(self.marking(timeline, places), accepted=periods_of(timeline, accepted))

    def remark(self, start: float, end: float) -> AlarmRemark:
        """All that has been remarked about the alarm of this period."""
        found = [each for each in self.remarks if each.start <= end and start <= each.end]
        notes = dict.fromkeys(each.note for each in found if each.note)
        return AlarmRemark(start, end, max((each.acknowledged for each in found), default=""), "; ".join(notes))

    def remarking(self, remarks: Iterable[AlarmRemark]) -> "Logbook":
        """The logbook with these remarks, which are apart and in order, in the place of those that they overlap."""
        new = list(remarks)
        starts, ends = np.array([(each.start, each.end) for each in new]).reshape(-1, 2).T
        kept = [e for e in self.remarks if starts.searchsorted(e.end, "right") <= ends.searchsorted(e.start)]
        return replace(self, remarks=(*kept, *(each for each in new if each.acknowledged or each.note)))

    def are_acknowledged(self, found: Episodes) -> np.ndarray:
        """One boolean for each alarm."""
        marks = np.zeros(len(found), bool)
        for each in self.remarks:
            if each.acknowledged:
                marks[found.ends.searchsorted(each.start) : found.starts.searchsorted(each.end, "right")] = True
        return marks


def places_in(timeline: Timeline, periods: Iterable[Period]) -> np.ndarray:
    """Whether each place of the timeline lies in one of the periods."""
    mask = np.zeros(len(timeline.times), bool)
    for period in periods:
        mask[timeline.between(*period)] = True
    return mask


def periods_of(timeline: Timeline, places: np.ndarray) -> tuple[Period, ...]:
    """The runs in a mask of places."""
    starts, stops = np.flatnonzero(np.diff(places, prepend=False, append=False)).reshape(-1, 2).T
    return tuple(zip(timeline.times[starts].tolist(), timeline.times[stops - 1].tolist(), strict=True))


def alarm_table(found: Episodes, logbook: Logbook | None = None) -> list[Column]:
    """One row for each alarm, the newest first, with its causes in words and the logbook's remarks.

    Rows are numbered from 1. "start" and "end" are there if the data has a time. "peak" is NaN for blind rows alone.
    """
    timeline, numbers, texts = found.timeline, [], []
    for index in reversed(range(len(found))):
        report(1 - index / len(found))
        each = found[index]
        remark = (logbook or Logbook()).remark(each.start, each.end)
        numbers.append((each.start, each.end, *(each.rows[[0, -1]] + 1), len(each.rows), each.peak))
        causes = (_words(main_causes(some, 4)) or BLIND for some in (each.causes, each.overall_causes))
        texts.append((*causes, _words(each.sensor_faults), remark.acknowledged, remark.note))
    cells = dict(
        zip(("start", "end", "first_row", "last_row", "rows", "peak"), np.reshape(numbers, (-1, 6)).T, strict=True)
    )
    for name in ("start", "end"):
        if timeline.kind == "date":
            cells[name] = np.rint(cells[name] * 1000).astype(np.int64).astype("M8[ms]").astype("M8[us]")
        elif timeline.kind == "row":
            del cells[name]
    titles = "began_with", "overall_causes", "sensor_faults", "acknowledged", "note"
    words = {title: Categories.of(each[place] for each in texts) for place, title in enumerate(titles)}
    return [Column(name, values, "label") for name, values in (cells | words).items()]


def _words(causes: Iterable[Cause]) -> str:
    return "; ".join(map(str, causes))
