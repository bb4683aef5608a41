"""The rows of variables in NetCDF files, read a few at a time."""

import math
import weakref
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from somviewer.formats.geo.cf_variables import StoredVariable
from somviewer.formats.geo.grid_cuts import Cut
from somviewer.formats.geo.netcdf_files import cache_chunks, let_go, numbers, opened, require_unchanged

# The most values that one call of the library reads, during which no other thread can.
_READ_VALUES = 2**21


@dataclass(frozen=True, eq=False)
class FilePart:
    """What one file has of a series: the `cut` of a variable, at the index `level` if it has levels."""

    variable: StoredVariable
    cut: Cut
    level: int

    def read(self, rows: np.ndarray) -> np.ndarray:
        """Rows x cells, for rows numbered as in a flattened array of the variable's times and members."""
        variable, block = self.variable, np.empty((len(rows), math.prod(self.cut.shape)), self.variable.dtype)
        sizes = [len(axis.values) for axis in variable.along] or [1]
        steps, members = np.divmod(rows, math.prod(sizes[1:]))
        longest = max(1, _READ_VALUES // math.prod(int(np.ptp(each)) + 1 for each in self.cut.indices))
        order = np.lexsort((steps, members))
        is_apart = (
            (np.diff(members[order]) != 0) | (np.diff(steps[order]) > 4) | (np.diff(steps[order] // longest) != 0)
        )
        for run in np.split(order, np.flatnonzero(is_apart) + 1):
            first, member = int(steps[run[0]]), np.unravel_index(members[run[0]], sizes[1:])
            block[run] = self._steps(slice(first, int(steps[run[-1]]) + 1), member)[steps[run] - first]
        return block

    def _steps(self, steps: slice, member: tuple[Any, ...]) -> np.ndarray:
        variable, indices = self.variable, self.cut.indices
        ones = [*zip(variable.along[1:], member, strict=True), *[(variable.level, self.level)] * bool(variable.level)]
        index = {axis.place: steps for axis in variable.along[:1] if axis.place >= 0}
        index |= {axis.place: slice(int(at), int(at) + 1) for axis, at in ones if axis}
        index |= {axis.place: slice(at.min(), at.max() + 1) for axis, at in zip(variable.across, indices, strict=True)}
        with opened(variable.path, keep=True) as file:
            require_unchanged(variable.path, variable.stamp)
            cache_chunks(file[variable.name], next(iter(index)))
            box = numbers(file[variable.name], tuple(index[place] for place in sorted(index)))
        box = box.transpose(list(index)).reshape(-1, *(int(np.ptp(each)) + 1 for each in indices))
        box = box.astype(variable.dtype)
        for axis, own in enumerate(indices, 1):
            box = box if (np.diff(own) == 1).all() else box.take(own - own.min(), axis)
        return box.reshape(len(box), -1)


@dataclass(frozen=True, eq=False)
class LevelSeries:
    """One variable at one level, over all files. Row i is row `rows[i]` of `parts[files[i]]`, at its `cells`."""

    parts: tuple[FilePart, ...]
    files: np.ndarray
    rows: np.ndarray
    cells: np.ndarray

    def among(self, rows: np.ndarray) -> "LevelSeries":
        return replace(self, files=self.files[rows], rows=self.rows[rows])

    def read_into(self, block: np.ndarray, rows: slice | np.ndarray) -> None:
        files, own = self.files[rows], self.rows[rows]
        for file in np.unique(files).tolist():
            whole = self.parts[file].read(own[files == file])
            block[files == file] = whole if len(self.cells) == whole.shape[1] else whole.take(self.cells, 1)


class NetcdfRows:
    """A `RowSource` of several series side by side. Their files stay open for as long as it is in use."""

    def __init__(self, series: tuple[LevelSeries, ...]) -> None:
        self.series, self.borders = series, np.cumsum([0, *(len(each.cells) for each in series)]).tolist()
        self.shape = len(series[0].rows), self.borders[-1]
        self.dtype = np.result_type(*(part.variable.dtype for each in series for part in each.parts))
        self.close = weakref.finalize(self, let_go, {part.variable.path for each in series for part in each.parts})

    def __reduce__(self) -> tuple[Any, ...]:
        return NetcdfRows, (self.series,)

    def read(self, rows: slice | np.ndarray) -> np.ndarray:
        block = np.empty((len(self.series[0].rows[rows]), self.shape[1]), self.dtype)
        for each, start, stop in zip(self.series, self.borders, self.borders[1:], strict=False):
            each.read_into(block[:, start:stop], rows)
        return block
