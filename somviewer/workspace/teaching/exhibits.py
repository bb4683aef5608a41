"""Maps of real tables for the lessons, which the main window's views show."""

from dataclasses import dataclass
from functools import cache

from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.grid import Grid
from somviewer.core.teaching.digits import generated_digits
from somviewer.core.training.algorithms import snapshots
from somviewer.core.wording import number, percent
from somviewer.formats.reading import read_data
from somviewer.resources import resource
from somviewer.workspace.view_options import Display

_DIGITS = 1000
CREDITS = {
    "penguins": "Data: Gorman, Williams and Fraser (2014), Palmer Station LTER",
    "animals": "Data: Ritter and Kohonen (1989)",
    "welfare": "Data: Gapminder, CC BY 4.0",
    "digits": "Data: generated from pen strokes",
}


@dataclass(frozen=True)
class Study:
    """A batch map of one of the tables in `CREDITS`. The columns `logged` are on a log scale, and `ignored` masked."""

    table: str
    grid: Grid
    radius: tuple[float, float]
    scaling: str | None = "zscore"
    logged: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()


@dataclass(frozen=True)
class Exhibit:
    """The view of this name on a study's map, with one `row` selected or none."""

    study: Study
    view: str
    display: Display = Display()  # noqa: RUF009 (it is frozen)
    row: int | None = None


@cache
def table_of(name: str) -> Dataset:
    return generated_digits(_DIGITS).named(name) if name == "digits" else read_data(resource("examples", f"{name}.csv"))


@cache
def trained(study: Study) -> Evaluation:
    """The study's table on its map. The settings are spelled out, so that the lessons' figures outlast new defaults."""
    data = table_of(study.table)
    *_, last = snapshots(
        data, study.grid, algorithm="batch", epochs=30, radius=study.radius, scaling=study.scaling,
        transforms=dict.fromkeys(study.logged, "log"), mask=[float(name not in study.ignored) for name in data.names],
    )  # fmt: skip
    return last.map.replace(name=study.table.capitalize()).evaluate(data)


def summary(exhibit: Exhibit) -> str:
    """The figures that go over an exhibit."""
    found, grid = trained(exhibit.study), exhibit.study.grid
    parts = [
        f"{found.mapped_rows:,} rows on {grid.rows} × {grid.cols} units",
        f"quantization error {found.quantization_error:.2f}",
        f"topographic error {percent(found.topographic_error)}",
    ]
    if exhibit.row is not None:
        parts.append(f"row {exhibit.row + 1:,} is {number(found.distance[exhibit.row], 3)} from its BMU")
    return "  ·  ".join(parts)
