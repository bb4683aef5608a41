"""Batch training on a Dask cluster. Each worker reads its own blocks once; after that, codebooks and sums travel.

Everything is a plain task, so when a worker is lost Dask computes its blocks again on another.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from somviewer.core.chunks import ranges, using_threads
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.lazy import LazyMatrix
from somviewer.core.data.statistics import scan_rows
from somviewer.core.errors import InputError
from somviewer.core.progress import report
from somviewer.core.search import Search
from somviewer.core.training.batch.blocks import Block
from somviewer.core.training.batch.local_rows import BlockSums, Tally
from somviewer.core.training.batch.plan import Plan, block_ranges
from somviewer.core.training.training_rows import TrainingRows

T = TypeVar("T")


class DaskWorkers:
    """The rows of `data` on the workers of a Dask client, in blocks that suit a map of at most `units` units."""

    def __init__(self, client: Any, data: Dataset, units: int) -> None:
        if not hasattr(client, "nthreads"):
            raise InputError(f"client must be a dask.distributed.Client, not {client!r}.")
        self._client, values = client, data.values
        self._parts = block_ranges(
            len(values), values.shape[1], units, at_least=2 * max(1, sum(client.nthreads().values()))
        )
        if isinstance(values, LazyMatrix):
            self._values = [self._submit(values.__getitem__, part) for part in self._parts]
        else:
            self._values = [self._submit(np.asarray, values[part]) for part in self._parts]

    def scan(self, function: Callable[[np.ndarray, int], T]) -> Iterator[T]:
        """A `statistics.Scan` that runs where the rows are."""
        blocks = zip(self._values, self._parts, strict=True)
        for results in _in_order([self._submit(_scan, function, values, part.start) for values, part in blocks]):
            yield from results

    def block_sums(self, rows: TrainingRows, plan: Plan) -> BlockSums:
        shared = self._submit(_same, plan)
        blocks = [
            self._submit(Block, shared, values, rows.shares(part))
            for values, part in zip(self._values, self._parts, strict=True)
        ]

        def sums(tally: Tally, search: Search) -> Iterator[np.ndarray]:
            sent = self._submit(_same, search.codebook)
            return map(np.array, _in_order([self._submit(_tally, tally, block, shared, sent) for block in blocks]))

        return sums

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        import dask

        # Dask advises scattering large arguments, but what was scattered to a lost worker is gone for good.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"}):
            return self._client.submit(_on_one_thread, function, *arguments, pure=False)


def _in_order(futures: list[Any]) -> Iterator[Any]:
    from distributed import wait

    for done, future in enumerate(futures):
        report(done / len(futures))
        while not future.done():
            with suppress(TimeoutError):
                wait([future], timeout=0.1)
            report(done / len(futures))
        yield future.result()


def _on_one_thread(function: Callable[..., T], *arguments: Any) -> T:
    """A worker runs one task per core already."""
    with using_threads(1):
        return function(*arguments)


def _same(value: T) -> T:
    return value


def _scan(function: Callable[[np.ndarray, int], T], values: np.ndarray, first_row: int) -> list[T]:
    return [function(values[part], first_row + part.start) for part in ranges(len(values), scan_rows(values.shape[1]))]


def _tally(tally: Tally, block: Block, plan: Plan, codebook: np.ndarray) -> np.ndarray:
    return tally(block, plan.search(codebook))
