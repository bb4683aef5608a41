"""Each lesson shows what its text says."""

from functools import cache

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from somviewer.core.teaching.probing import probe
from somviewer.core.teaching.toys import make_toy
from somviewer.workspace.teaching.lessons import LESSONS
from somviewer.workspace.teaching.run import Dials, Run
from somviewer.workspace.teaching.titles import LESSON_TITLES


@cache
def finished(setup):
    run = Run(setup, make_toy(setup.data, setup.points))
    run.finish(Dials())
    return run


class Shown:
    """A page of a lesson at the end of its run."""

    def __init__(self, name, number):
        self.page = LESSONS[name][number - 1]
        self.run = finished(self.page.setup)
        self.som, self.toy = self.run.now.maps[0], self.run.toy
        (self.qe, self.te), (self.new_qe, self.new_te) = self.run.now.errors[0]

    def probe(self, up=0):
        x, y = self.page.layers.probe
        return probe(self.som, self.toy, (x, y + up))

    def says(self, *figures):
        return all(figure in self.page.text for figure in figures)

    @property
    def flipped(self):
        """The share of the net's squares that face the other way than most do."""
        corners = self.som.codebook.reshape(self.som.grid.rows, -1, 2)
        a, b = corners[1:, 1:] - corners[:-1, :-1], corners[1:, :-1] - corners[:-1, 1:]
        share = (a[..., 0] * b[..., 1] > a[..., 1] * b[..., 0]).mean()
        return min(share, 1 - share)


def test_every_lesson_is_in_the_menu():
    assert list(LESSONS) == list(LESSON_TITLES)


def test_a_map_unfolds():
    end = Shown("unfold", 4)
    assert end.run.errors[0, 0, 0, 1] > 0.9
    assert np.ptp(end.run.history[20].maps[0].codebook, axis=0).max() < 0.6 < np.ptp(end.som.codebook, axis=0).min()
    assert (end.flipped, end.probe().steps) == (0, 1)


def test_only_the_topographic_error_reveals_the_twist():
    twisted, whole = Shown("twist", 2), Shown("twist", 3)
    assert twisted.flipped > 0.25
    assert twisted.says(f"{twisted.qe:.3f}", f" {twisted.te:.0%}", f"{twisted.probe().steps} steps")
    assert np.array_equal(twisted.run.history[0].maps[0].codebook, whole.run.history[0].maps[0].codebook)
    assert whole.says(f"again {whole.qe:.3f}", f"radius of {whole.page.setup.decay.radius[0]:g}")
    assert whole.flipped == 0
    assert whole.te < 0.01


def test_the_path_jumps_between_the_folds_of_a_chain():
    near, across = Shown("chain", 2), Shown("chain", 3)
    assert near.probe().steps == 1
    assert across.says(f"{across.probe().steps} steps")
    assert across.probe().path_length - near.probe().path_length > 20 * (
        across.probe().distance - near.probe().distance
    )
    assert Shown("chain", 4).says(f" {near.te:.0%}")
    early_qe, early_te = near.run.errors[70, 0, 0]
    assert early_qe > 2 * near.qe
    assert early_te < 0.02


def test_held_out_rows_expose_too_many_units():
    many, few = Shown("overfit", 2), Shown("overfit", 4)
    assert many.says(f"{many.qe:.3f}", f"{many.te * 40:g} row in 40")
    assert many.new_qe / many.qe == pytest.approx(20, abs=2)
    assert many.new_te == pytest.approx(0.25, abs=0.03)
    assert few.says(f"{few.qe:.2f} on its own", f"{few.new_qe:.2f} on new")
    assert Shown("overfit", 1).says(f"{few.qe:.2f}")
    assert few.new_te < 0.02


def test_only_the_scaled_map_finds_both_groups():
    raw, scaled = Shown("scaling", 2), Shown("scaling", 3)
    assert np.abs(raw.som.prototypes[:, 1] - 0.6).max() < 0.1
    assert raw.probe().first == raw.probe(up=-0.6).first
    is_long = scaled.som.prototypes[scaled.som.evaluate(scaled.toy.rows).bmu, 1] > 0.6
    assert np.array_equal(is_long, scaled.toy.rows[:, 1] > 0.6)


def test_a_masked_feature_has_no_say_but_is_learnt():
    both, masked = Shown("mask", 1), Shown("mask", 2)
    high, low = masked.probe(), masked.probe(up=-0.7)
    assert (high.first, high.distance) == (low.first, low.distance)
    off_middle = [
        np.abs(y - 0.5 - 0.25 * np.sin(2 * np.pi * x)).max() for x, y in (masked.som.codebook.T, both.som.codebook.T)
    ]
    assert off_middle[0] < 0.03 < 0.1 < off_middle[1]


def test_both_errors_and_goodness():
    pages = [Shown("errors", number) for number in range(1, 7)]
    twisted, whole = pages[4:]
    assert [page.probe().steps for page in pages] == [1, 1, 6, 6, 6, 1]
    assert pages[3].says(f" {twisted.te:.0%}")
    assert all(page.says(f"{page.run.now.goodness[0][0]:.2f}") for page in (twisted, whole))
    assert twisted.flipped > 0.25
    assert whole.flipped == whole.te == 0
    assert 0.9 < whole.qe / twisted.qe < 1


def test_the_relatives_fit_blobs_more_closely():
    shown = Shown("relatives", 2)
    som, cells, mscl = shown.run.now.maps
    assert som.units == cells.units == mscl.units == 64
    assert shown.run.history[0].maps[1].units == 3
    assert (som.evaluate(shown.toy.rows).hits == 0).sum() > 3
    assert connected_components(cells.edge_matrix)[0] == 3
    assert (shown.run.now.errors[1:, 0, 0] < shown.qe).all()
