"""Each lesson shows what its text says."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from somviewer.core.maps.grid import Grid
from somviewer.workspace.teaching.lessons import LESSONS
from somviewer.workspace.teaching.run import Setup
from tests.workspace.teaching.stages import Shown, Worked, finished


def test_every_lesson_ends_in_its_one_exercise():
    for lesson in LESSONS.values():
        assert [page.is_exercise for page in lesson] == [False] * (len(lesson) - 1) + [True]
        assert "?" in lesson[-1].text
        assert lesson[-1].outcome


def test_a_map_unfolds():
    end = Shown("unfold", 4)
    assert end.run.errors[0, 0, 0, 1] > 0.9
    assert np.ptp(end.run.history[20].maps[0].codebook, axis=0).max() < 0.6 < np.ptp(end.som.codebook, axis=0).min()
    assert (end.flipped, end.probe().steps) == (0, 1)
    other = Shown("unfold", 5)
    # Yellow is the colour of a high x and a low y.
    assert [np.argmax(each.som.codebook @ (1, -1)) for each in (end, other)] == [0, 99]
    assert other.flipped == 0
    assert other.says(f"{other.qe:.3f}", f"{end.qe:.3f}")


def test_one_step_in_numbers():
    wide, narrow = Worked("step", 1), Worked("step", 3)
    _, winner, radius, rate = wide.slow.facts
    shares = ((wide.new - wide.old) / (wide.slow.sample - wide.old))[:, 0]
    beside = np.flatnonzero(wide.slow.map_distances == 1)[0]
    assert shares[winner] == pytest.approx(0.5)
    assert wide.says(
        f"radius is {radius:g}", f"rate is {rate:g}", f"h = {wide.table['weight h'][beside]}", f"{shares[beside]:.0%}"
    )
    assert narrow.table["move"][winner] == wide.table["move"][winner]
    assert narrow.says(f"from {wide.table['weight h'][beside]}", f"to {narrow.table['weight h'][beside]}")
    end = Shown("step", 2)
    assert end.says(f"{end.run.now.step:,} times", f"{end.run.now.last.learning_rate:.3f}")


def test_one_epoch_in_numbers():
    wide, alone, end = Worked("epoch", 1), Worked("epoch", 3), Shown("epoch", 2)
    assert wide.says(f"all {wide.slow.hits.sum()} rows", f"radius of {wide.slow.radius:g}")
    assert np.array_equal(wide.old, Worked("step", 1).old)
    assert wide.new.std(0).sum() < 0.5 * wide.old.std(0).sum()
    assert end.som.codebook.std(0).sum() > 1.5 * wide.new.std(0).sum()
    assert alone.table["new w"] == alone.table["mean m"]


def test_only_the_topographic_error_reveals_the_twist():
    twisted, whole = Shown("twist", 2), Shown("twist", 3)
    assert twisted.flipped > 0.25
    assert twisted.says(f"{twisted.qe:.3f}", f" {twisted.te:.0%}", f"{twisted.probe().steps} steps")
    assert np.array_equal(twisted.run.history[0].maps[0].codebook, whole.run.history[0].maps[0].codebook)
    assert whole.says(f"again {whole.qe:.3f}", f"radius of {whole.page.setup.decay.radius[0]:g}")
    assert whole.flipped == 0
    assert whole.te < 0.01
    narrow = Shown("twist", 4)
    assert narrow.says(f"{narrow.te:.0%}", f"{narrow.qe:.3f} once more")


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
    longer = Shown("chain", 5)
    assert longer.says(f" {longer.te:.0%}")
    assert (
        longer.som.distances(np.arange(99), np.arange(1, 100)).sum()
        > near.som.distances(np.arange(39), np.arange(1, 40)).sum()
    )


def test_the_error_on_seen_rows_stops_telling_the_truth():
    few, many, judged, fed = (Shown("overfit", number) for number in (1, 2, 3, 4))
    assert all(each.page.layers.held_out for each in (few, many, judged, fed))
    assert few.says(f"{few.qe:.2f} on its own", f"{few.new_qe:.2f} on the new")
    assert many.says(f"to {many.qe:.3f}", f"at {many.new_qe:.3f}")
    assert many.new_qe / many.qe == pytest.approx(20, abs=2)
    assert many.hits.max() == 1
    assert judged.new_qe < few.new_qe
    assert judged.says(f"{judged.te:.1%}", f"{judged.new_te:.0%}")
    assert fed.says(
        f"{fed.qe:.4f} on its own", f"{fed.new_qe:.4f} on new", f"{fed.hits.mean():g} instead of {many.hits.mean():g}"
    )


def test_only_the_scaled_map_finds_both_groups():
    raw, scaled = Shown("scaling", 2), Shown("scaling", 3)
    assert np.abs(raw.som.prototypes[:, 1] - 0.6).max() < 0.1
    assert raw.probe().first == raw.probe(up=-0.6).first
    is_long = scaled.som.prototypes[scaled.som.evaluate(scaled.toy.rows).bmu, 1] > 0.6
    assert np.array_equal(is_long, scaled.toy.rows[:, 1] > 0.6)
    assert raw.says(f"{raw.te:.0%}")
    assert scaled.te < 0.01


def test_z_scores_change_only_the_ruler_of_a_square():
    scaled, raw = Shown("scaling", 4), finished(Setup(grid=Grid(8, 8))).now
    assert scaled.says(*(f"spread, {each:.2f}" for each in scaled.toy.rows.std(0)))
    assert scaled.says(f"be {raw.errors[0, 0, 0]:.3f}", f"reads {scaled.qe:.2f}", f"reads {0.053 / 0.29:.2f}")
    assert scaled.som.prototypes == pytest.approx(raw.maps[0].prototypes, abs=0.03)


def test_a_masked_feature_has_no_say_but_is_learnt():
    both, masked = Shown("mask", 1), Shown("mask", 2)
    high, low = masked.probe(), masked.probe(up=-0.7)
    assert (high.first, high.distance) == (low.first, low.distance)
    off_middle = [
        np.abs(y - 0.5 - 0.25 * np.sin(2 * np.pi * x)).max() for x, y in (masked.som.codebook.T, both.som.codebook.T)
    ]
    assert off_middle[0] < 0.03 < 0.1 < off_middle[1]
    x, y = Shown("mask", 4).som.codebook.T
    assert abs(np.sign(np.diff(y)).sum()) == 29
    assert np.ptp(x) < 0.6


def test_the_relatives_fit_blobs_more_closely():
    shown = Shown("relatives", 2)
    som, cells, mscl = shown.run.now.maps
    assert som.units == cells.units == mscl.units == 64
    assert shown.run.history[0].maps[1].units == 3
    assert (som.evaluate(shown.toy.rows).hits == 0).sum() > 3
    assert connected_components(cells.edge_matrix)[0] == 3
    assert (shown.run.now.errors[1:, 0, 0] < shown.qe).all()
    ring = Shown("relatives", 3)
    inside = [np.hypot(*(each.codebook - 0.5).T) < 0.25 for each in ring.run.now.maps]
    assert [each.any() for each in inside] == [True, False, False]
    assert (ring.hits[inside[0]] == 0).any()
