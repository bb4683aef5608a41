"""The lesson's list, its page of text, and the buttons that turn it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton

from somviewer.gui.base.controls import STRETCH, button, column, combo, frame, having, label, row, scrolling, with_role
from somviewer.gui.base.presenting import magnification
from somviewer.gui.teaching.playground_controls import PlaygroundPanel
from somviewer.workspace.teaching.lessons import LESSONS
from somviewer.workspace.teaching.playground_state import Playground
from somviewer.workspace.teaching.titles import LESSON_TITLES

_FREE_PLAY = "Press Play to watch the map learn, and click among the points to place the probe. Or choose a lesson."
_STRAYED = "The run has been changed, so this page's figures may no longer hold."
_USUAL_PIXELS, _PRESENTED_PIXELS = 13, 16


class LessonPanel(PlaygroundPanel):
    def __init__(self, playground: Playground, back: QPushButton, onward: QPushButton) -> None:
        super().__init__(playground)
        self.box = combo("Lesson", [("", "Free play"), *LESSON_TITLES.items()])
        self.heading, self.page = label("EXERCISE: PREDICT, THEN RUN", "heading", wrap=True), label(role="muted")
        self.text, self.outcome = (having(label(wrap=True), alignment=Qt.AlignmentFlag.AlignTop) for _ in range(2))
        self.reset = button("Reset this page", lambda: self.do(playground.turn, 0), "link")
        self._words = frame(column(self.heading, self.text, self.outcome, self.reset, STRETCH, spacing=8))
        self._area = scrolling(self._words, "Lesson text")
        self.turning = frame(row(back, STRETCH, self.page, STRETCH, onward))
        self.setLayout(column(self.box, self._area, self.turning, spacing=8))

    @property
    def fits(self) -> bool:
        """Whether all of the text can be read without scrolling."""
        return self._needed_height() <= self._area.height()

    def refresh(self) -> None:
        playground = self.playground
        lesson, shown, has_strayed = playground.lesson, playground.shown, playground.has_strayed
        self.box.setCurrentIndex([None, *LESSONS.values()].index(lesson))
        self.heading.setVisible(bool(shown and shown.is_exercise))
        self.text.setText(shown.text if shown else _FREE_PLAY)
        outcome = _STRAYED if has_strayed else playground.outcome
        having(with_role(self.outcome, "muted" if has_strayed else "strong"), text=outcome, visible=bool(outcome))
        self.reset.setVisible(has_strayed)
        self.page.setText(f"{playground.page + 1} of {len(lesson)}" if lesson else "")
        self.turning.setVisible(lesson is not None)
        self._size_text()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_text()

    def _needed_height(self) -> int:
        shown = [each for each in (self.heading, self.text, self.outcome, self.reset) if not each.isHidden()]
        width = self.width() - self._area.verticalScrollBar().sizeHint().width()
        heights = (
            each.heightForWidth(width) if each.hasHeightForWidth() else each.sizeHint().height() for each in shown
        )
        return sum(heights) + 8 * len(shown)

    def _size_text(self) -> None:
        """In a presentation the text is as large as fits. Over the settings, it takes the height that it needs."""
        scale, lesson = magnification(self), self.playground.lesson
        is_alone = lesson is not None and scale > 1
        largest = round(scale * (_PRESENTED_PIXELS if is_alone else _USUAL_PIXELS))
        for pixels in range(largest, _USUAL_PIXELS - 1, -1):
            if (style := f"font-size: {pixels}px;") != self.text.styleSheet():
                for each in (self.text, self.outcome):
                    each.setStyleSheet(style)
            if not is_alone or self.fits:
                break
        # The least height keeps the buttons in one place from page to page.
        wanted = max(self._needed_height(), 230 if lesson else 0)
        self._area.setMinimumHeight(0 if is_alone else min(wanted, self.window().height() // 2))
