"""What a training run yields as it goes, and the loop that drains it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from somviewer.core.caching import cached_property
from somviewer.core.maps.map import Map
from somviewer.core.progress import Cancelled


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A run after `step` of its `steps`, which are epochs in batch training and samples otherwise.

    The first snapshot, at step 0, holds the start. `radius` and `learning_rate` are those last used, `row` is the
    sample last drawn and `bmu` its winner; each is None where the algorithm has no such thing. `share_of_work` is given
    where the steps take unequal times.
    """

    build_map: Callable[[], Map]
    step: int
    steps: int
    epochs: int
    radius: float | None = None
    learning_rate: float | None = None
    row: int | None = None
    bmu: int | None = None
    share_of_work: float | None = None

    @cached_property
    def map(self) -> Map:
        """The map as it stands, marked as partial unless the run is over."""
        return self.build_map()

    @property
    def fraction(self) -> float:
        return self.step / self.steps

    @property
    def work_done(self) -> float:
        """How far a progress bar should stand, from 0 to 1."""
        return self.fraction if self.share_of_work is None else self.share_of_work

    @property
    def epoch(self) -> int:
        """How many epochs are complete."""
        return self.step * self.epochs // self.steps


Progress = Callable[[Snapshot], bool | None]


def drain(snapshots: Iterator[Snapshot], progress: Progress | None) -> Map:
    """Run to the end, or until `progress` returns False or the work is cancelled, and keep the map as it stands."""
    last = next(snapshots)
    try:
        for last in snapshots:
            answer = progress(last) if progress else None
            if answer is not None and not answer:
                break
    except Cancelled:
        pass
    return last.map
