"""The two kinds of page that a lesson is made of."""

from dataclasses import dataclass
from typing import Literal

from somviewer.workspace.teaching.exhibits import Exhibit
from somviewer.workspace.teaching.run import Setup
from somviewer.workspace.teaching.scene import Layers


@dataclass(frozen=True)
class Page:
    """`action` waits at the "start" of the run, takes a "slow" step there, will "play" it, or goes to its "end".

    `outcome` is added to the text once that is over, so that its figures are those on the screen. An exercise holds
    its action back until the class has made a prediction.
    """

    setup: Setup
    action: Literal["start", "slow", "play", "end"]
    text: str
    layers: Layers = Layers()  # noqa: RUF009 (it is frozen)
    outcome: str = ""
    is_exercise: bool = False


@dataclass(frozen=True)
class Slide:
    """A view of a real table. An exercise goes on to the exhibit `answer`, and adds `outcome` to its text."""

    exhibit: Exhibit
    text: str
    answer: Exhibit | None = None
    outcome: str = ""

    @property
    def is_exercise(self) -> bool:
        return self.answer is not None


Lesson = tuple[Page | Slide, ...]


def exercise(setup: Setup, question: str, outcome: str, layers: Layers = Page.layers, slow: bool = False) -> Page:
    return Page(setup, "slow" if slow else "play", question, layers, outcome, is_exercise=True)
