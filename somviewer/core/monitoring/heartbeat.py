"""Whether a feed is still delivering rows."""

from collections import deque
from statistics import median_high

from somviewer.core.errors import InputError

# A feed is silent after this many times its usual interval, and after no fewer seconds.
_MARGIN, LEAST_PATIENCE = 3, 5.0
# A writer may rotate or lock its file for a moment.
_GRACE = 2.0
SILENT = "silent"


class Heartbeat:
    """Times are seconds on any steady clock. With no `patience`, the feed's own pace says how long to wait for a row.

    `trouble` is None while all is well, and else SILENT or the problem with the file.
    """

    def __init__(self, now: float, patience: float | None = None) -> None:
        if patience is not None and not patience > 0:
            raise InputError(f"The patience must be a number of seconds above 0, not {patience!r}.")
        self.patience = patience
        self.trouble: str | None = None
        self._now = self._arrived = self._readable = now
        self._has_rows = False
        self._intervals: deque[float] = deque(maxlen=9)

    def beat(self, now: float, has_rows: bool, problem: str | None = None) -> None:
        """Record a look at the file: whether it had new rows, or what kept it from being read."""
        self._now = now
        if has_rows:
            # The first look finds the rows that were already there.
            if self._has_rows:
                self._intervals.append(now - self._arrived)
            self._arrived, self._has_rows = now, True
        if not problem:
            self._readable = now
        usual = median_high(self._intervals) if self._intervals else 0
        is_silent = self.silence >= (self.patience or max(_MARGIN * usual, LEAST_PATIENCE))
        self.trouble = problem if now - self._readable >= _GRACE else SILENT if is_silent else None

    @property
    def silence(self) -> float:
        """The seconds since the last row came."""
        return self._now - self._arrived

    @property
    def reason(self) -> str:
        """The trouble as a sentence, or nothing."""
        return f"No new row for {duration(self.silence)}." if self.trouble == SILENT else self.trouble or ""


def duration(seconds: float) -> str:
    """'40 s', '12 min', '5.5 h', '3.2 days'."""
    if seconds < 7200:
        return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 2 * 86_400 else f"{seconds / 86_400:,.1f} days"
