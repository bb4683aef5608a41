"""The course. Every claim that a page makes is asserted by a test."""

from somviewer.workspace.teaching.classics import CLASSICS
from somviewer.workspace.teaching.pages import Lesson
from somviewer.workspace.teaching.reading_lessons import READING
from somviewer.workspace.teaching.titles import LESSON_TITLES
from somviewer.workspace.teaching.training_lessons import TRAINING

LESSONS: dict[str, Lesson] = {name: (TRAINING | READING | CLASSICS)[name] for name in LESSON_TITLES}
# Each page in turn, as its lesson and its number there.
COURSE = [(lesson, page) for lesson in LESSONS.values() for page in range(len(lesson))]
