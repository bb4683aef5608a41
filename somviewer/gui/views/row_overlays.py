"""The layers of any map view that show single rows: their names, their points, and groups' trajectories."""

from dataclasses import replace

import numpy as np

from somviewer.core.analysis.display.placement import drawable_rows, journeys, row_places
from somviewer.core.data.columns import Column
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.palettes import CLASSES, class_colour
from somviewer.gui.base.theme import VIRIDIS
from somviewer.gui.rendering.colours import Scale, packed, paled
from somviewer.gui.rendering.marks import shaded_towards_text
from somviewer.gui.rendering.picture import KeyEntry, Layer, MapPicture, RowPoints
from somviewer.gui.rendering.rows.names import MOST_PER_CELL, CellNames, Name
from somviewer.gui.rendering.rows.row_marks import JOURNEY_COLOURS, journey_layer, point_layer
from somviewer.workspace.map import findings
from somviewer.workspace.request import Request
from somviewer.workspace.themes import Theme
from somviewer.workspace.view_options import Display

# More make a tangle in which no way can be followed, and take long to paint.
_MOST_STAYS = 1000
# As text, yellow cannot be told from orange, so it changes places with a later colour.
_AS_TEXT = {CLASSES[4]: CLASSES[8], CLASSES[8]: CLASSES[4]}


def with_names(request: Request, picture: MapPicture, evaluation: Evaluation) -> MapPicture:
    """The names take the place of the discs, and carry their classes' colours."""
    if picture.content or not (column := findings.naming_column(request, request.get(Display).names)):
        return picture
    colour_by, theme = findings.colouring_column(request), request.theme
    names, key = request.memo(
        _cell_names, evaluation, column, None if colour_by is column else colour_by, theme, keep=2
    )
    if picture.scale:
        picture = replace(picture, scale=replace(picture.scale, stops=paled(picture.scale.stops, theme)))
    return replace(_without_discs(picture, key), content=names)


def _cell_names(
    evaluation: Evaluation, column: Column, colour_by: Column | None, theme: Theme
) -> tuple[CellNames, list[KeyEntry]]:
    som, key, colours = evaluation.map, list[KeyEntry](), [""]
    classes = np.full(len(evaluation.bmu), -1)
    if colour_by:
        classes, key, own = coloured_classes(evaluation, colour_by)
        colours = [*(shaded_towards_text(_AS_TEXT.get(colour, colour), theme) for colour in own), ""]
        key = [key[0], *(replace(entry, colour=colour) for entry, colour in zip(key[1:], colours, strict=False))]
    rows, counts, is_part = findings.named_rows(evaluation, column, MOST_PER_CELL)
    names: list[tuple[Name, ...]] = [()] * som.units
    for row, unit in zip(rows.tolist(), evaluation.bmu[rows].tolist(), strict=True):
        names[unit] += ((" ".join(column.text(row).split()), colours[classes[row]]),)
    found = CellNames(names, counts, som.grid.lattice if som.grid else "round")
    # Lays out every cell here, so that painting finds it done.
    found.cell_needed()
    return found, key + [KeyEntry("text", "names of the rows trained on")] * is_part


def with_points(request: Request, picture: MapPicture, evaluation: Evaluation) -> MapPicture:
    """The points take the place of the discs. They are coloured by their error, or as the hits would be."""
    if (by := request.get(Display).points) == "none" or picture.content:
        return picture
    rows, selected = request.memo(drawable_rows, evaluation), request.selection.rows
    rows = rows[np.argsort(evaluation.distance[rows], kind="stable")]
    points, scale, key = RowPoints(rows, row_places(evaluation, picture.layout, rows)), None, list[KeyEntry]()
    if by == "colour" and (column := findings.colouring_column(request)):
        classes, key, own = coloured_classes(evaluation, column)
        colours = packed([*own, request.theme.faint])[classes[rows]]
    else:
        scale = Scale.fitted(request.theme.warm, evaluation.distance[rows], title="error of a row")
        # A few shades are drawn much faster than hundreds.
        step = (scale.high - scale.low) / 24 or 1
        colours = scale.colours(scale.low + np.rint((evaluation.distance[rows] - scale.low) / step) * step)
    some = f"{len(rows):,} of {evaluation.mapped_rows:,} rows, with the worst" * (len(rows) < evaluation.mapped_rows)
    key.append(KeyEntry("text", f"points: {some or 'rows'}, each towards its second BMU"))
    layer = point_layer(points, colours, np.zeros(len(rows), bool) if selected is None else selected[rows])
    return replace(_without_discs(picture, key), disc_scale=scale, points=points, layers=(*picture.layers, layer))


def trajectories(request: Request, evaluation: Evaluation) -> tuple[Layer | None, list[KeyEntry]]:
    """The journeys of the groups to which the rows that the user selected belong, and their legend."""
    if not (groups := findings.naming_column(request, request.get(Display).trajectories)):
        return None, []
    selection, time = request.followed or request.state.selection, findings.time_column(request)
    if not selection or selection.rows is None:
        return None, [KeyEntry("text", f"Select rows to see the trajectory of their {groups.name}.")]
    codes = np.flatnonzero(np.bincount(groups.categories.codes[selection.rows] + 1)[1:])
    found = journeys(evaluation, groups, time, codes[: len(JOURNEY_COLOURS)])
    key = [KeyEntry("line", each.name, colour) for each, colour in zip(found, JOURNEY_COLOURS, strict=False)]
    key.append(KeyEntry("text", f"marks: {time.name} of arrival" if time else "in the order of the rows"))
    if len(codes) > len(JOURNEY_COLOURS):
        key.append(KeyEntry("text", f"the first {len(JOURNEY_COLOURS)} of {len(codes):,} selected"))
    if any(len(each.units) > _MOST_STAYS for each in found):
        found = [each.latest(_MOST_STAYS) for each in found]
        key.append(KeyEntry("text", f"the last {_MOST_STAYS:,} stays of each"))
    return journey_layer(found, time.text if time else lambda _: "") if found else None, key


def plain(picture: MapPicture) -> MapPicture:
    """The picture without its discs, which would compete with a trajectory."""
    return _without_discs(picture, []) if picture.scale else picture


def _without_discs(picture: MapPicture, key: list[KeyEntry]) -> MapPicture:
    others = [entry for entry in picture.key if not picture.discs or entry.mark not in ("disc", "text")]
    return replace(picture, discs=None, disc_scale=None, key=(*key, *others))


def coloured_classes(evaluation: Evaluation, column: Column) -> tuple[np.ndarray, list[KeyEntry], list[str]]:
    """Each row's class or -1, the legend, and the classes' colours."""
    classes, names, ordered = findings.row_classes(evaluation, column)
    colours = [
        VIRIDIS[index * 8 // max(len(names) - 1, 1)] if ordered else class_colour(index) for index in range(len(names))
    ]
    return (
        classes,
        [KeyEntry("text", f"{column.name}:"), *(KeyEntry("disc", *each) for each in zip(names, colours, strict=True))],
        colours,
    )
