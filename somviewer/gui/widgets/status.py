"""The status line: a message that expires, and the progress of work with Pause and Stop."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from somviewer.gui.base.controls import button, frame, having, label, row
from somviewer.gui.base.jobs import Job
from somviewer.gui.base.session import Session

# Work that the user did not start is shown only once it has taken this long.
_QUIET_SECONDS = 0.4


class StatusLine(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs = session.jobs
        self.text, self.activity = label(role="muted"), label(role="muted")
        self.text.setMinimumWidth(1)
        self.text.setContentsMargins(8, 0, 0, 0)
        self.bar = having(QProgressBar(maximum=1000, textVisible=False), accessibleName="Progress", fixedWidth=140)
        self.pause, self.stop = button("Pause", self.toggle_pause, "link"), button("Stop", self.stop_work, "link")
        self.progress = frame(row(self.activity, self.bar, self.pause, self.stop, spacing=8))
        self.progress.setContentsMargins(0, 0, 8, 0)
        self.addWidget(self.text, 1)
        self.addPermanentWidget(self.progress)
        self.setFixedHeight(self.fontMetrics().height() + 8)
        self.expiry = QTimer(self, singleShot=True, interval=8000)
        self.expiry.timeout.connect(self.text.clear)
        session.noticed.connect(self.text.setText)
        session.noticed.connect(lambda _: self.expiry.start())
        session.jobs.changed.connect(self._show_progress)
        self._clock = QTimer(self, interval=100)
        self._clock.timeout.connect(self._show_progress)
        self._clock.start()
        self._show_progress()

    def toggle_pause(self) -> None:
        if job := self._jobs.foreground:
            job.pause(not job.is_paused)
            self._show_progress()

    def stop_work(self) -> None:
        if job := self._jobs.foreground:
            job.stop()

    def _show_progress(self) -> None:
        slow = (job for job in self._jobs.running if job.seconds > _QUIET_SECONDS and not job.is_abandoned)
        job = self._jobs.foreground or next(slow, None)
        self.progress.setVisible(job is not None)
        if job:
            self.activity.setText(_activity(job))
            self.bar.setValue(round(1000 * job.fraction))
            self.pause.setText("Resume" if job.is_paused else "Pause")
            self.pause.setVisible(not (job.quiet or job.essential))
            self.stop.setVisible(not job.quiet)


def _activity(job: Job) -> str:
    doing = job.detail or job.title[:60]
    if job.is_paused:
        return f"{doing}, paused"
    if job.quiet or job.seconds < 0.5 or not 0.02 < job.fraction < 1:
        return f"{doing}…"
    left = job.seconds * (1 - job.fraction) / job.fraction
    return f"{doing}, about {f'{max(left, 1):.0f} s' if left < 90 else f'{left / 60:.0f} min'} left"
