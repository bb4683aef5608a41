"""What a format keeps of a map, what is lost, and the nearest map that it can hold."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.scaling import METHODS, Scaling
from somviewer.core.errors import InputError
from somviewer.core.limits import require_cells
from somviewer.core.maps.grid import LATTICES, SHAPES, Grid
from somviewer.core.maps.map import Map
from somviewer.formats.files import PROJECT_SUFFIX, slabs


class FormatLoss(InputError):
    """The format cannot keep all that the map's measures depend on. `losses` says what, in plain words."""

    def __init__(self, path: Path, losses: list[str]) -> None:
        super().__init__(
            f"{path.name} cannot keep {'; '.join(losses)}. The map would measure differently when it is read again. "
            f"Save it as {PROJECT_SUFFIX}, or accept the loss with the option lossy."
        )
        self.path, self.losses = path, losses

    def __reduce__(self) -> tuple[Any, ...]:
        return FormatLoss, (self.path, self.losses)


@dataclass(frozen=True)
class Keeps:
    """The parts of a map that a format records. With no `lattices`, it does not record which units are adjacent.

    `scaling` lists the methods of the steps that it has words for.
    """

    scaling: tuple[str, ...] = ()
    mask: bool = False
    lattices: tuple[str, ...] = ()
    shapes: tuple[str, ...] = ("sheet",)
    diagonals: bool = False
    meshes: bool = False
    anomalies: bool = False
    users_work: bool = False

    def left_behind(self, som: Map) -> list[str]:
        """What is lost although the map would still measure as it does."""
        parts = {
            "the segments and their names": som.segments,
            "the regions": som.regions,
            "the alarm limit": som.limits,
            "what it predicts": som.targets,
            "the formulas of calculated columns": som.recipe.calculations,
            "the shape of a row": som.recipe.fields,
        }
        return [] if self.users_work else [what for what, part in parts.items() if part]

    def keeps_scaling(self, som: Map) -> bool:
        return set(som.scaling.methods) <= set(self.scaling)

    def losses(self, som: Map) -> list[str]:
        grid, lost = som.grid, []
        if grid is None and not self.meshes:
            raise InputError(f"This format needs a lattice, which the map lacks. Save it as {PROJECT_SUFFIX} or .csv.")
        if not self.keeps_scaling(som):
            lost.append(f"the scaling ({som.scaling}), without which features count by the size of their units")
        if not (self.mask or (som.mask == 1).all()):
            lost.append("the mask, without which all features have weight 1")
        if som.recipe.climatology and not self.anomalies:
            lost.append("the climatology, without which it fits only data that are anomalies already")
        if grid is None:
            return [*lost, "the links between the units"] if len(som.edges) and not self.lattices else lost
        if self.lattices and grid.lattice not in self.lattices:
            lost.append(f"the {grid.lattice} lattice, which becomes {self.lattices[0]}")
        if grid.shape not in self.shapes:
            lost.append(f"the {grid.shape} shape, which becomes a sheet")
        if grid.diagonals and not self.diagonals:
            lost.append("the diagonal neighbours, without which a unit has 4 and not 8")
        return lost

    def reduce(self, som: Map) -> Map:
        """The map without what is lost. Without its scaling, the codebook is in the data's own units."""
        changes: dict[str, Any] = {} if self.users_work else {"targets": {}}
        if som.recipe.climatology and not self.anomalies:
            changes["recipe"] = replace(som.recipe, climatology=None)
        if not self.keeps_scaling(som):
            changes |= {"codebook": som.prototypes, "scaling": Scaling.none(len(som.names))}
        if not self.mask:
            changes["mask"] = np.ones(len(som.names))
        if (grid := som.grid) and self.lattices:
            lattice = grid.lattice if grid.lattice in self.lattices else self.lattices[0]
            shape = grid.shape if grid.shape in self.shapes else "sheet"
            changes["graph"] = Grid(grid.rows, grid.cols, lattice, shape, grid.diagonals and self.diagonals)
        return som.replace(**changes)


EVERYTHING = Keeps(
    scaling=METHODS,
    mask=True,
    lattices=LATTICES,
    shapes=SHAPES,
    diagonals=True,
    meshes=True,
    anomalies=True,
    users_work=True,
)


def scaled_values(som: Map, matched: Dataset) -> np.ndarray:
    """The features of data that `som.match` gave, in the map's scaled units."""
    require_cells("The data", len(matched), len(som.names))
    values = np.empty(matched.values.shape)
    for rows in slabs(len(values), len(som.names), 2**17):
        values[rows] = som.scaling.apply(matched.values[rows])
    return values


def in_scaled_units(som: Map, data: Any) -> tuple[Map, Dataset]:
    """A map with neither scaling nor mask, and data on which it measures what `som` measures on `data`."""
    matched, factors = som.match(data), np.sqrt(som.mask)
    values = scaled_values(som, matched)
    for rows in slabs(*values.shape):
        block = values[rows]
        block *= factors
        # A row known only where the mask is 0 has no BMU, and its zeros must not give it one.
        block[np.isnan(block[:, factors > 0]).all(1)] = np.nan
    features = [Column(name, values[:, index]) for index, name in enumerate(som.names)]
    others = [
        replace(column, unit="") for column in matched.columns if column.role in ("label", "target", "time", "place")
    ]
    plain = som.replace(recipe=replace(som.recipe, climatology=None)).replace(
        codebook=som.codebook * factors, mask=np.ones(len(factors)), scaling=Scaling.none(len(factors)), targets={}
    )
    return plain, Dataset.from_columns([*features, *others], name=matched.name, values=values)
