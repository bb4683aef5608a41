"""The Learn menu. Its windows are imported only when they are opened."""

from functools import partial
from typing import TYPE_CHECKING, Any

from somviewer.gui.base.command import Command
from somviewer.gui.base.session import Session
from somviewer.gui.views.task import Example
from somviewer.workspace.teaching.titles import CHAPTERS

if TYPE_CHECKING:
    from somviewer.gui.teaching.classroom import Classroom


def learn_menu(session: Session) -> list[Command | Example]:
    rooms: dict[type, Classroom] = {}

    def enter(kind: Any) -> Any:
        if kind not in rooms or rooms[kind].session.is_closed:
            rooms[kind] = kind(session.window, session)
        rooms[kind].come_forward()
        return rooms[kind]

    def playground(lesson: str = "") -> Any:
        from somviewer.gui.teaching.playground_window import PlaygroundWindow
        from somviewer.workspace.teaching.lessons import LESSONS

        room = enter(PlaygroundWindow)
        room.teach(LESSONS.get(lesson))
        return room

    def colours() -> None:
        from somviewer.gui.teaching.colours_window import ColoursWindow

        enter(ColoursWindow)

    lessons = [
        Command(f"lesson_{name}", "Learn", title, partial(playground, name), starts_group=not place)
        for chapter in CHAPTERS
        for place, (name, title) in enumerate(chapter.items())
    ]
    commands = [
        Command("playground", "Learn", "Pla&yground", playground, "Ctrl+L"),
        Command("open_setup", "Learn", "&Open a set-up…", lambda: playground().browse()),
        *lessons,
        Command("colours", "Learn", "&Colour quantization", colours, starts_group=True),
    ]
    about = "A tangled net unfolds, one sample at a time."
    return [*commands, Example("learn", "Watch a map learn", about, partial(playground, "unfold"))]
