"""The lessons' pages as a class sees them."""

from functools import cache

import numpy as np

from somviewer.core.teaching.probing import probe
from somviewer.core.teaching.toys import make_toy
from somviewer.workspace.teaching.exhibits import summary, trained
from somviewer.workspace.teaching.lessons import LESSONS
from somviewer.workspace.teaching.playground_state import Playground
from somviewer.workspace.teaching.run import Dials, Run


@cache
def finished(setup):
    run = Run(setup, make_toy(setup.data, setup.points))
    run.finish(Dials())
    return run


def come_to_rest(playground):
    while playground.is_moving:
        playground.tick(0.1)


class Worded:
    def __init__(self, name, number):
        self.page = LESSONS[name][number - 1]

    def says(self, *figures):
        missing = [figure for figure in figures if figure not in f"{self.page.text} {self.page.outcome}"]
        assert not missing, missing
        return True


class Shown(Worded):
    """A page of a lesson at the end of its run."""

    def __init__(self, name, number):
        super().__init__(name, number)
        self.run = finished(self.page.setup)
        self.som, self.toy = self.run.now.maps[0], self.run.toy
        self.hits = self.som.evaluate(self.toy.rows).hits
        (self.qe, self.te), (self.new_qe, self.new_te) = self.run.now.errors[0]

    def probe(self, up=0):
        x, y = self.page.layers.probe
        return probe(self.som, self.toy, (x, y + up))

    @property
    def flipped(self):
        """The share of the net's squares that face the other way than most do."""
        corners = self.som.codebook.reshape(self.som.grid.rows, -1, 2)
        a, b = corners[1:, 1:] - corners[:-1, :-1], corners[1:, :-1] - corners[:-1, 1:]
        share = (a[..., 0] * b[..., 1] > a[..., 1] * b[..., 0]).mean()
        return min(share, 1 - share)


class Worked(Worded):
    """A page with a slow step, at the moment at which its outcome appears."""

    def __init__(self, name, number):
        super().__init__(name, number)
        playground = Playground()
        playground.teach(LESSONS[name], number - 1)
        while not playground.outcome:
            playground.next_move()
        self.slow = playground.slow
        self.old, self.new = self.slow.som.codebook, self.slow.after.maps[0].codebook
        self.table = {column.heading: column.cells for column in self.slow.table}


class Exhibited(Worded):
    """A slide, and of an exercise its answer."""

    def __init__(self, name, number):
        super().__init__(name, number)
        self.exhibit = self.page.answer or self.page.exhibit
        self.found, self.summary = trained(self.exhibit.study), summary(self.exhibit)
        self.som = self.found.map
        self.planes = dict(zip(self.som.names, self.som.prototypes.T, strict=True))

    def labels(self, name):
        return np.array([self.found.data.column(name).text(row) for row in range(len(self.found.bmu))])
