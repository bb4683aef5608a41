"""What is drawn over a map's cells: paths, borders, edges and texts."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from PySide6.QtGui import QPainter

from somviewer.core.analysis.bundles import Bundle
from somviewer.core.maps.map import Map
from somviewer.core.maps.unit_groups import numbered
from somviewer.gui.base.theme import BMU, BROKEN, INK, SELECTED
from somviewer.gui.rendering.cell_drawing import fill_cells
from somviewer.gui.rendering.colours import packed, with_opacity
from somviewer.gui.rendering.marks import BADGE_RADIUS, draw_dots, draw_lines, draw_path, draw_tag, text_width
from somviewer.gui.rendering.picture import Frame, Layer

# In a picture narrower than this, names and many paths would hide the map.
_SMALL_MULTIPLE = 220
_WIDEST_NAME = 220


def path_layer(
    som: Map, first: int, second: int, path: Sequence[int], size: float = 1.0, *, aside: bool = False
) -> Layer:
    """One row's two BMUs and the path between them, which is empty where there is none.

    With `aside`, the two cells are outlined and the markers keep to their top corners, clear of what the cells hold.
    """
    units = np.array(path, int)
    adjacent = bool(som.graph.adjacent(first, second))

    def draw(painter: QPainter, frame: Frame) -> None:
        corners, ends = frame.layout.corners, np.array([first, second])
        shift = frame.cell * corners[first][np.argmin(corners[first] @ (0.01, 1))] * aside
        lines = frame.pixels(frame.layout.lines(units[:-1], units[1:])[0]) + shift
        stops = frame.centres(units if len(units) else ends) + shift
        for unit in ends if aside else ():
            outline = frame.centres(unit) + corners[unit] * frame.cell
            draw_lines(painter, np.stack([outline, np.roll(outline, 1, 0)], 1), BMU, 2 if unit == first else 1)
        # Badges keep their size on screen, except in small multiples, where they would hide the map.
        draw_path(
            painter, lines, stops, adjacent, size * min(0.75 if aside else 1, max(frame.area.width() / 280, 0.62))
        )

    return draw


def bundle_layer(bundle: Bundle) -> Layer:
    """Several paths, each as wide as its share of the rows."""
    widths = 1.5 + 3.5 * np.sqrt(bundle.counts / bundle.counts.max(initial=4))

    def draw(painter: QPainter, frame: Frame) -> None:
        if frame.area.width() < _SMALL_MULTIPLE:
            return
        size = min(1, max(frame.cell / 22, 0.5))
        for path, width in zip(bundle.paths[::-1], widths[::-1] * size, strict=True):
            colour = BMU if len(path) == 2 else BROKEN
            draw_lines(painter, frame.pixels(frame.layout.lines(path[:-1], path[1:])[0]), colour, width, halo=True)
            draw_dots(painter, frame.centres(path[-1:]).tolist(), colour, width / 2 + 2 * size, halo=True)

    return draw


def edge_layer(edges: np.ndarray, colour: str, weights: np.ndarray | None = None) -> Layer:
    """Edges of the map, wider where their weight is larger."""
    grades = np.ones(len(edges)) if weights is None else np.ceil(4 * np.sqrt(weights / weights.max(initial=1)))

    def draw(painter: QPainter, frame: Frame) -> None:
        lines, edge = frame.layout.lines(edges[:, 0], edges[:, 1])
        lines = frame.pixels(lines)
        visible = frame.shows(lines[:, 0])
        for grade in np.unique(grades):
            width = min(max(frame.cell / 14, 0.6), 1.8) * grade
            draw_lines(painter, lines[visible & (grades[edge] == grade)], colour, width, halo=frame.cell > 12)

    return draw


def border_layer(groups: np.ndarray, colour: str, *, outer: bool = False) -> Layer:
    """Lines around groups of units; group -1 has none."""

    def draw(painter: QPainter, frame: Frame) -> None:
        lines = frame.pixels(frame.layout.borders(groups, outer))
        width = min(max(frame.cell / 11, 1), 2.2)
        draw_lines(painter, lines[frame.shows(lines[:, 0])], colour, width, halo=frame.cell > 8)

    return draw


def selection_layer(units: np.ndarray) -> Layer:
    """An outline around a mask of units, in a colour that no path or border has. Many small cells get a tint."""
    groups, is_many = units.astype(np.int8) - 1, np.count_nonzero(units) > 100

    def draw(painter: QPainter, frame: Frame) -> None:
        if is_many and frame.cell < 9:
            fill_cells(painter, frame, with_opacity(packed([SELECTED]), 0.6 * units), False)
            return
        lines = frame.pixels(frame.layout.borders(groups, outer=True))
        lines, width = lines[frame.shows(lines[:, 0])], min(max(frame.cell / 8, 1.8), 3)
        draw_lines(painter, lines, INK, width + 1.2)
        draw_lines(painter, lines, SELECTED, width)

    return draw


def seam_layer(painter: QPainter, frame: Frame) -> None:
    """Dashed lines where a wrapped map starts over."""
    draw_lines(painter, frame.pixels(frame.layout.seams), frame.theme.muted, 1, dashed=True)


def text_layer(text_of: Callable[[int], str], smallest_cell: float = 20, marked: Sequence[int] = ()) -> Layer:
    """A text in each cell, once the cells are large enough to hold one. In `marked` cells it goes under the badge."""

    def draw(painter: QPainter, frame: Frame) -> None:
        if frame.cell >= smallest_cell:
            for unit in frame.visible_units():
                if text := text_of(unit):
                    at = frame.centres(unit) + np.array([0, BADGE_RADIUS + 9]) * (unit in marked)
                    draw_tag(painter, at, text, frame.cell - 7, min(11, 5 + frame.cell / 9))

    return draw


def name_layer(
    groups: np.ndarray, names: Sequence[str], avoided: Sequence[int] = (), *, numbers: bool = False
) -> Layer:
    """Each group's name, as near to its middle as leaves other names and the `avoided` units clear.

    A name that fits nowhere, even on two lines, is drawn at the middle, or with `numbers` gives way to its number.
    """
    members = [(index, units) for index in range(len(names)) if len(units := np.flatnonzero(groups == index))]
    middle_units = cache(lambda layout: [layout.middle(units) for _, units in members])

    def draw(painter: QPainter, frame: Frame) -> None:
        if frame.area.width() <= _SMALL_MULTIPLE:
            return
        middles = [frame.centres(unit) for unit in middle_units(frame.layout)]
        # Boxes as centre and half size. Each group keeps room for its number until it has its turn.
        taken = np.array([(*at, 10, 9) for at in (*middles, *frame.centres(np.array(avoided[:40], int)))])
        for turn, (index, units) in enumerate(members):
            x, y = (cells := frame.centres(units)).T
            places = cells[np.argsort(np.square(cells - middles[turn]).sum(1), kind="stable")[:60]]
            others, lines, at = np.delete(taken, turn, 0), [str(index + 1) if numbers else names[index]], places[0]
            is_one_of_many = numbers and len(names) > 10 and names[index] == numbered(index)
            for wrapped in () if is_one_of_many else _wrappings(names[index]):
                half = np.array([min(_width(wrapped), _WIDEST_NAME) / 2 + 4, 8 * len(wrapped)])
                is_clear = (np.abs(places[:, None] - others[:, :2]) >= half + others[:, 2:]).any(2).all(1)
                is_clear &= np.abs(places[:, 0] - frame.area.center().x()) + half[0] <= frame.area.width() / 2
                # A name much wider than its group, or mostly off it, would seem to belong to another.
                is_under = (np.abs(places[:, :1] - x) <= half[0]) & (np.abs(places[:, 1:] - y) <= frame.cell / 2)
                is_clear &= is_under.sum(1) * frame.cell + 18 >= half[0]
                if is_clear.any() and half[0] <= np.ptp(x) / 2 + frame.cell / 2 + 18:
                    lines, at = wrapped, places[is_clear.argmax()]
                    taken[turn] = *at, *half
                    break
            for place, line in enumerate(lines):
                draw_tag(painter, at + np.array([0, 16 * place - 8 * (len(lines) - 1)]), line, _WIDEST_NAME, 12, True)

    return draw


def _wrappings(name: str) -> list[list[str]]:
    """A name on one line, unless that would cut it short, and on two: parted at a comma, or else near its middle."""
    spaces = [index for index, letter in enumerate(name) if letter == " " and not name[index + 1 :].isdigit()]
    if not spaces:
        return [[name]]
    cut = min(spaces, key=lambda index: (name[index - 1] != ",", abs(2 * index - len(name))))
    return [[name]] * (_width([name]) <= _WIDEST_NAME) + [[name[:cut], name[cut + 1 :]]]


def _width(lines: list[str]) -> float:
    return max(text_width(line, bold=True) for line in lines)
