"""The layer that shows why segments are natural or not: the links between units, and the density of the rows."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QPainter

from somviewer.core.palettes import segment_colour
from somviewer.core.segmentation.links import Links
from somviewer.gui.base.theme import HALO, INK
from somviewer.gui.rendering.colours import blended, packed
from somviewer.gui.rendering.marks import draw_lines, translucent
from somviewer.gui.rendering.picture import Frame, KeyEntry, MapPicture

_LINK = "#27364d"
# From the sparsest rows to the densest: the colour that a cell's own is blended with, and how far.
_SHADES = ((HALO, 0.8), (HALO, 0.55), (HALO, 0.25), (INK, 0.0), (INK, 0.15))


def with_evidence(picture: MapPicture, links: Links | None) -> MapPicture:
    """A picture of segments with its cells shaded by density, and the stronger links drawn over them."""
    if links is None or not (segments := picture.map.segments):
        return replace(picture, key=(*picture.key, KeyEntry("text", "no evidence without rows")))
    colours = packed([segment_colour(index) for index in range(len(segments))])[segments.of_unit]
    sparseness = links.reach.argsort().argsort() * (len(_SHADES) - 1) // len(links.reach)
    # The links come from a sample, which may have missed a unit that has rows.
    hits = picture.map.training.hits
    has_rows = np.isin(np.arange(len(colours)), links.unit_of_site) if hits is None else hits > 0
    shade = np.where(has_rows, len(_SHADES) - 1 - sparseness[links.site_of_unit], 0)
    for index, (towards, share) in enumerate(_SHADES):
        colours[shade == index] = blended(colours[shade == index], towards, share)
    pairs, strengths = links.unit_of_site[links.pairs], links.strengths()
    # Most links between distant units would only hide the map, so the strongest of them are drawn faintly.
    grades = np.where(picture.map.graph.adjacent(*pairs.T), np.ceil(3 * strengths - 0.4), 0.8 * (strengths > 0.75))
    pairs, grades = pairs[grades > 0], grades[grades > 0]

    def draw(painter: QPainter, frame: Frame) -> None:
        lines, pair = frame.layout.lines(*pairs.T)
        lines = frame.pixels(lines)
        visible, width = frame.shows(lines).any(1), min(max(frame.cell / 26, 0.5), 1.3)
        for grade in np.unique(grades).tolist():
            draw_lines(painter, lines[visible & (grades[pair] == grade)], translucent(_LINK, grade / 4), width * grade)

    names = [entry for entry in picture.key if entry.mark == "cell"]
    key = KeyEntry("line", "rows that are neighbours", "#6b7a90"), KeyEntry("text", "darker: denser rows")
    return replace(picture, values=colours, layers=(draw,), key=(*names, *key))
