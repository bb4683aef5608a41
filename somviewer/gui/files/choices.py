"""Asking for what a file does not record: which array to read, and a map's lattice, shape and layout."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from somviewer.formats.tables.encoding import ENCODINGS
from somviewer.gui.base.controls import combo, fill_combo, label
from somviewer.gui.widgets.asking import Dialog, form

_TITLES = {
    "dataset": "Array",
    "holds": "It holds",
    "encoding": "Encoding",
    "day_first": "Dates",
    "lattice": "Lattice",
    "shape": "Shape",
    "layout": "Axes",
}
_QUESTIONS = {
    "dataset": "holds several arrays or tables. Which one should be opened?",
    "holds": "is a 3-D array, and does not say what of. If it is a map, choose its lattice as it was trained.",
    "encoding": "is not in the encoding that it seemed to be. Which one is it in?",
    "day_first": "has dates such as 01/02/2024. Does the day or the month come first?",
}
_ARRANGEMENT = "does not say how its units are arranged. The errors depend on it, so choose as it was trained."
_WORDS: dict[str, Mapping[Any, str]] = {
    "holds": {
        "map": "A trained map: rows × columns × features",
        "pictures": "A stack of pictures: count × height × width",
        "pixels": "One image: rows × columns × bands",
    },
    "encoding": ENCODINGS,
    "day_first": {True: "Day first", False: "Month first"},
    "lattice": {"hex": "Hexagonal", "rect": "Square"},
    "shape": {"sheet": "Sheet", "cylinder": "Cylinder", "torus": "Torus"},
    "layout": {"rows": "Rows × columns × features", "minisom": "MiniSom's weights: columns × rows × features"},
}


def ask_choices(
    parent: QWidget,
    name: str,
    choices: Mapping[str, Sequence[Any]],
    current: Mapping[str, Any],
    done: Callable[[dict[str, Any]], None],
) -> Dialog:
    boxes = {}
    for option, values in choices.items():
        worded = [(value, _WORDS.get(option, {}).get(value, str(value))) for value in values]
        boxes[option] = combo(_TITLES.get(option, option), letters=24)
        fill_combo(boxes[option], worded, current.get(option, "rect" if option == "lattice" else None))
    question = f"{name} {next((_QUESTIONS[option] for option in choices if option in _QUESTIONS), _ARRANGEMENT)}"

    def answer() -> None:
        done({option: box.currentData() for option, box in boxes.items() if box.isEnabled()})

    def follow_content() -> None:
        for option in boxes.keys() - {"holds"}:
            boxes[option].setEnabled(boxes["holds"].currentData() == "map")

    if "holds" in boxes:
        boxes["holds"].currentIndexChanged.connect(follow_content)
        follow_content()

    fields = form({box.accessibleName(): box for box in boxes.values()})
    dialog = Dialog(parent, "Open", [label(question, wrap=True), fields], {"Open": answer})
    dialog.open()
    return dialog
