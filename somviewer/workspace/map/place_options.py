"""What the place view can colour the rows by, and the ground that it draws them on."""

from dataclasses import dataclass, replace

from somviewer.core.data.columns import Column
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.maps.map import Map
from somviewer.core.places.ground import Ground
from somviewer.core.places.row_places import NO_PLACE, place_columns, places_of
from somviewer.core.places.row_results import MAP_COLOURS, result_titles
from somviewer.workspace.request import NO_DATA, Request
from somviewer.workspace.state import DataEntry
from somviewer.workspace.view_options import ViewOptions

# Before the name of one of the table's own columns.
COLUMN = "column:"
_MOST_COLUMNS = 500


@dataclass(frozen=True)
class PlaceOptions(ViewOptions):
    """`show` is one of `place_colourings`. Anything else stands for the first prediction, or else the segments."""

    key = "place"
    show: str = ""


def place_colourings(som: Map | None, data: DataEntry | None) -> dict[str, str]:
    """The title of each colouring, by its name."""
    results = {name: title for name, title in (result_titles(som) if som else {}).items() if name != "bmu"}
    columns = [column for column in (data.columns if data else ()) if column.role != "place" and column.kind != "date"]
    columns = sorted(columns, key=lambda column: column.role not in ("target", "label"))[:_MOST_COLUMNS]
    first = {"segment": "Segment", MAP_COLOURS: "Map colours"}
    return first | results | {f"{COLUMN}{column.name}": column.name for column in columns}


def shown_colouring(som: Map | None, data: DataEntry | None, wanted: str) -> str:
    offered = place_colourings(som, data)
    is_column = data and wanted.startswith(COLUMN) and any(COLUMN + each.name == wanted for each in data.columns)
    if wanted in offered or is_column:
        return wanted
    return next((name for name in offered if name.startswith("predicted_")), "segment")


def colouring_named(som: Map, name: str) -> str:
    """The colouring for a name on the command line, where "prediction" stands for the first one."""
    offered = {own.replace("_", "-"): own for own in place_colourings(som, None)}
    offered |= {"prediction": f"predicted_{next(iter(som.targets))}"} if som.targets else {}
    require_one_of("colouring of the places", name.replace("_", "-"), offered)
    return offered[name.replace("_", "-")]


def ground_of(request: Request) -> Ground:
    """That of the rows on show, which during training are a sample."""
    if not request.data:
        raise InputError(NO_DATA)
    if not (both := place_columns(request.data.columns)):
        raise InputError(NO_PLACE)
    table = request.live.data if request.live else request.data.dataset
    own = {column.name: column for column in table.columns}
    if not all(column.name in own for column in both):
        raise InputError(NO_PLACE)
    x, y = (own[column.name] for column in both)
    return request.memo(_ground, x, y, bool(request.live), keep=2, key=(table, x.name, y.name))


def _ground(x: Column, y: Column, as_sites: bool) -> Ground:
    ground = Ground(places_of([replace(column, role="place") for column in (x, y)]), as_sites)
    # Worked out here, so that the GUI thread finds them ready.
    _ = ground.stretch, ground.has_pixels and ground.places.row_at
    return ground
