"""The candidates of a search as a table, for the window and the command line alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from somviewer.core.selection.candidates import Candidate, MapSelection
from somviewer.core.wording import number, percent


@dataclass(frozen=True)
class Heading:
    """A column: the value to sort by, and how it reads."""

    title: str
    value: Callable[[Candidate], Any]
    text: Callable[[Any], str] = str


def headings(selection: MapSelection) -> list[Heading]:
    def result(candidate: Candidate) -> str:
        won = selection.stages_won(candidate)
        return "plain" if candidate.number == selection.plain and won < 2 else ("", "stage 1", "best")[won]

    return [
        Heading("No.", lambda c: c.number),
        Heading("Result", lambda c: (-selection.stages_won(c), c.goodness, result(c)), lambda key: key[2]),
        Heading("Size", lambda c: (c.grid.units, c.grid.rows, c.grid.cols), lambda key: f"{key[1]} × {key[2]}"),
        Heading("Units", lambda c: c.grid.units, "{:,}".format),
        Heading("Kernel", lambda c: c.kernel),
        Heading("Radius", lambda c: c.radius, "{:g}".format),
        Heading("Start", lambda c: c.init),
        Heading("Cost", lambda c: c.distortion, number),
        Heading("Accuracy", lambda c: c.accuracy, number),
        Heading("Ordering", lambda c: c.ordering, number),
        Heading("QE", lambda c: c.quantization_error, number),
        Heading("TE", lambda c: c.topographic_error, percent),
        Heading("Goodness", lambda c: c.goodness, number),
    ]


def table_lines(
    selection: MapSelection, sort_by: str = "Result", descending: bool = False
) -> list[tuple[Candidate, list[str]]]:
    """Each candidate with its cells, sorted by the column of that title, or by number if there is none."""
    columns = headings(selection)
    key = next((each for each in columns if each.title == sort_by), columns[0]).value
    ordered = sorted(selection.candidates, key=key, reverse=descending)
    return [(candidate, [each.text(each.value(candidate)) for each in columns]) for candidate in ordered]
