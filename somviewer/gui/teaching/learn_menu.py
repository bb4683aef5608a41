"""The Learn menu. Its windows are imported only when they are opened."""

from functools import partial
from typing import TYPE_CHECKING, Any

from somviewer.gui.base.command import Command
from somviewer.gui.base.session import Session
from somviewer.gui.views.task import Example
from somviewer.workspace.teaching.titles import LESSON_TITLES

if TYPE_CHECKING:
    from somviewer.gui.teaching.classroom import Classroom


def learn_menu(session: Session) -> list[Command | Example]:
    rooms: dict[type, Classroom] = {}

    def enter(kind: Any) -> Any:
        if kind not in rooms or rooms[kind].session.is_closed:
            rooms[kind] = kind(session.window, session)
        rooms[kind].come_forward()
        return rooms[kind]

    def playground(lesson: str = "") -> None:
        from somviewer.gui.teaching.playground_window import PlaygroundWindow
        from somviewer.workspace.teaching.lessons import LESSONS

        enter(PlaygroundWindow).teach(LESSONS.get(lesson))

    def colours() -> None:
        from somviewer.gui.teaching.colours_window import ColoursWindow

        enter(ColoursWindow)

    lessons = [
        Command(f"lesson_{name}", "Learn", f"&{number}  {title}", partial(playground, name), starts_group=number == 1)
        for number, (name, title) in enumerate(LESSON_TITLES.items(), 1)
    ]
    commands = [
        Command("playground", "Learn", "Pla&yground", playground, "Ctrl+L"),
        *lessons,
        Command("colours", "Learn", "&Colour quantization", colours, starts_group=True),
    ]
    about = "A tangled net unfolds, one sample at a time."
    return [*commands, Example("learn", "Watch a map learn", about, partial(playground, "unfold"))]
