"""The maps that a search has trained, and Kaski's two stages for choosing among them."""

import math
from dataclasses import dataclass, field

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.wording import counted, number, percent


@dataclass(frozen=True, eq=False)
class Candidate:
    """One trained map. `number` is its place in the plan, from 1, and `radius` its last radius.

    The cost function and its two terms are measured on the training rows, with the map's own kernel and radius. The
    other measures come from the held-out rows if there are any.
    """

    number: int
    grid: Grid
    kernel: str
    radius: float
    init: str
    seed: int
    map: Map
    accuracy: float
    ordering: float
    quantization_error: float
    topographic_error: float
    goodness: float

    @property
    def distortion(self) -> float:
        return self.accuracy + self.ordering

    @property
    def combination(self) -> tuple[Grid, str, float]:
        """What must be equal for the cost function to compare two maps."""
        return self.grid, self.kernel, self.radius


@dataclass(frozen=True, eq=False, repr=False)
class MapSelection:
    """The `candidates` that are finished, by number, out of those `planned`. Ties go to the lower number.

    Every one was trained on the same `trained_rows` rows, which leave out the indices in `held_out`.

    In a search at one size, `plain` is the number of the candidate that plain training gives, and `sizes` are the maps
    that it gives at other sizes. Those are only for comparison.
    """

    candidates: list[Candidate]
    planned: int
    trained_rows: int
    held_out: np.ndarray
    plain: int | None = None
    sizes: list[Candidate] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<MapSelection: {len(self.candidates)} of {self.planned} candidates, best {self.winner.grid}>"

    @property
    def partial(self) -> bool:
        return len(self.candidates) < self.planned

    @property
    def trained(self) -> list[Candidate]:
        return [*self.candidates, *self.sizes]

    @cached_property
    def reference(self) -> Candidate | None:
        """The candidate that plain training gives, once it is trained."""
        return next((each for each in self.candidates if each.number == self.plain), None)

    @property
    def size_curve(self) -> list[Candidate]:
        """Plain training's map at each size, the present one included, from the smallest."""
        return sorted([*self.sizes, *filter(None, [self.reference])], key=lambda each: each.grid.units)

    @cached_property
    def contenders(self) -> list[Candidate]:
        """The candidates that are no worse than the reference in goodness or in topographic error; without one, all."""
        if (plain := self.reference) is None:
            return self.candidates
        return [
            each
            for each in self.candidates
            if not (_nan_last(each.goodness) > plain.goodness or each.topographic_error > plain.topographic_error)
        ]

    @cached_property
    def winners(self) -> list[Candidate]:
        """Stage 1: the contender of lowest cost in each combination. They come in rising order of goodness."""
        cheapest: dict[tuple[Grid, str, float], Candidate] = {}
        for each in sorted(self.contenders, key=lambda each: (_nan_last(each.distortion), each.number)):
            cheapest.setdefault(each.combination, each)
        return sorted(cheapest.values(), key=lambda each: (_nan_last(each.goodness), each.number))

    @property
    def winner(self) -> Candidate:
        """Stage 2: the winner of lowest goodness."""
        return self.winners[0]

    @property
    def best(self) -> Map:
        return self.winner.map

    @property
    def is_largest(self) -> bool:
        """Whether several sizes were tried, and the largest won."""
        sizes = {each.grid.units for each in self.winners}
        return self.plain is None and len(sizes) > 1 and self.winner.grid.units == max(sizes)

    def stages_won(self, candidate: Candidate) -> int:
        return (candidate in self.winners) + (candidate is self.winner)

    @property
    def reason(self) -> str:
        """One sentence on why the best won."""
        best, grounds = self.winner, []
        name = f"Candidate {best.number} ({best.grid}, {best.kernel}, last radius {best.radius:g})"
        if (plain := self.reference) is best:
            return f"{name} is the map of plain training, and stays the best of the {len(self.candidates):,} tried."
        if plain:
            return (
                f"{name} improves on plain training{' on the held-out rows' * bool(len(self.held_out))}: goodness "
                f"{number(best.goodness)} against {number(plain.goodness)}, and topographic error "
                f"{percent(best.topographic_error)} against {percent(plain.topographic_error)}."
            )
        if (starts := sum(each.combination == best.combination for each in self.candidates)) > 1:
            grounds.append(f"the lowest cost of its {starts:,} starts")
        if len(self.winners) > 1:
            among = "stage 1 winners" if len(self.winners) < len(self.candidates) else "candidates"
            rows = " on the held-out rows" if len(self.held_out) else ""
            grounds.append(
                f"the best (lowest) goodness{rows} of the {len(self.winners):,} {among}, "
                f"{number(best.goodness)} against the next one's {number(self.winners[1].goodness)}"
            )
        verdict = f"has {' and '.join(grounds)}" if grounds else "is the only one"
        return f"{name} {verdict}."

    @property
    def notes(self) -> list[str]:
        """What to know before relying on the best map."""
        notes = [f"Only {len(self.candidates):,} of {self.planned:,} candidates are trained."] * self.partial
        if self.is_largest:
            notes.append("It is simply the largest map tried: goodness falls with size, even on held-out rows.")
        if len(self.held_out):
            notes.append(
                f"It was trained on {counted(self.trained_rows, 'row')}, without the {len(self.held_out):,} held out."
            )
        return notes


def _nan_last(value: float) -> float:
    return math.inf if math.isnan(value) else value
