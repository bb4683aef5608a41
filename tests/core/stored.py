"""A RowSource over a .npy file that notes what is read from it."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import somviewer as sv
from somviewer.core.data.lazy import LazyMatrix


@dataclass(frozen=True)
class NotedRows:
    path: Path
    shape: tuple[int, int]

    def read(self, rows):
        if isinstance(rows, slice):
            with self.path.with_suffix(f".{os.getpid()}.log").open("a") as log:
                log.write(f"{rows.start or 0} {rows.stop}\n")
        return np.array(np.load(self.path, mmap_mode="r")[rows])

    def ranges_read(self):
        """For each process, the start and stop of every range that it read."""
        logs = self.path.parent.glob("*.log")
        return {int(log.suffixes[0][1:]): np.loadtxt(log, int, ndmin=2) for log in logs}


def lazy_dataset(values, folder):
    np.save(folder / "rows.npy", values)
    return sv.Dataset(LazyMatrix(NotedRows(folder / "rows.npy", values.shape), tuple(range(values.shape[1]))))
