import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somviewer as sv
from somviewer.core.chunks import using_threads
from somviewer.core.progress import Cancelled, observing
from somviewer.core.settings import BatchSettings
from somviewer.core.training.algorithms import snapshots
from somviewer.core.training.batch.effort import Effort, drawn_rows, full_effort, quick_effort
from somviewer.core.training.training_rows import training_rows
from somviewer.workspace.map.live_training import train_live
from somviewer.workspace.state import DataEntry
from somviewer.workspace.view_options import TrainingForm
from tests.core import slow
from tests.core.stored import lazy_dataset

GRID = sv.Grid(14, 20)
VALUES = slow.clustered(12_000, 5)
WEIGHTS = np.arange(len(VALUES)) % 4.0


def elongated():
    random = np.random.default_rng(0)
    parts = [random.normal(size=(6000, 6)) * [4, 2, 1, 0.5, 0.3, 0.2] for _ in range(4)]
    return np.vstack([part @ np.linalg.qr(random.normal(size=(6, 6))).Q + random.normal(size=6) for part in parts])


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (slow.clustered(24_000, 8), {}),
        (slow.clustered(24_000, 8, clusters=1), {}),
        (elongated(), {}),
        (slow.clustered(24_000, 2), {}),
        (slow.with_gaps(VALUES), {}),
        (VALUES, {"kernel": "bubble"}),
        (VALUES, {"weights": np.exp(VALUES[:, 0])}),
    ],
    ids=["clustered", "unclustered", "elongated", "plane", "gaps", "bubble", "weights"],
)
def test_quick_training_is_as_good_as_exact(values, options):
    def errors(**more):
        ev = sv.train(values, GRID, **options, **more).evaluate(values)
        weights = options.get("weights", np.ones(len(values)))[ev.is_mapped]
        return [np.average(each[ev.is_mapped], weights=weights) for each in (ev.distance, ev.row_goodness)]

    ratios = np.mean([errors(seed=seed) for seed in range(3)], axis=0) / errors(epochs=20)
    assert (ratios < [1.01, 1.02]).all()


@pytest.mark.parametrize("gap", [1e5, 1e7])
def test_tight_groups_that_lie_far_apart_keep_their_detail(gap):
    values = 0.01 * slow.clustered(12_000, 12, clusters=12) + gap * (np.arange(12_000) % 2)[:, None]
    quick, exact = (sv.train(values, sv.Grid(24, 24), effort=each).evaluate(values) for each in (None, "exact"))
    assert np.median(quick.distance) < 1.03 * np.median(exact.distance)


def test_a_rare_cluster_gets_its_units():
    values = slow.clustered(60_000, 5)
    values[:90] = np.random.default_rng(0).normal(size=(90, 5)) / 3 + [12, -12, 12, -12, 12]
    quick, exact = (sv.train(values, GRID, scaling="zscore", effort=each).evaluate(values) for each in (None, "exact"))
    assert quick.distance[:90].mean() < 1.25 * exact.distance[:90].mean()
    assert not set(quick.bmu[:90]) & set(quick.bmu[90:])


@pytest.mark.parametrize("mask", [[1, 1, 1, 1, 1], [1, 0, 2, 1, 0]])
def test_an_epoch_equals_the_slow_one_on_its_rows_and_units(mask):
    values = slow.with_gaps(VALUES, 0.02)
    run = snapshots(values, GRID, scaling=None, seed=3, mask=mask)
    start, first, second = next(run), next(run), next(run)
    effort = quick_effort(GRID, len(values), "gaussian", first.radius, 1)
    assert effort == quick_effort(GRID, len(values), "gaussian", second.radius, 1) == Effort(1024, 14, 16)
    random, rows, competitors = (
        np.random.default_rng(3),
        training_rows(values, BatchSettings(scaling=None)),
        effort.competitors(GRID),
    )
    carried = 0.4 * rows.principal.unexplained**2
    assert 0.03 < carried < 0.2
    sums, counts = np.zeros((2, GRID.units, 5))
    for before, after in ((start, first), (first, second)):
        drawn = values[drawn_rows(rows, effort.rows, random)]
        bmu = competitors[slow.squares(drawn, before.map.codebook[competitors], mask).argmin(1)]
        sums, counts = carried * sums, carried * counts
        np.add.at(sums, bmu, np.nan_to_num(drawn))
        np.add.at(counts, bmu, ~np.isnan(drawn))
        units = np.arange(GRID.units)
        pull = np.exp(GRID.squared_distances(units[:, None], units) / (-2 * after.radius**2))
        assert_allclose(after.map.codebook, pull @ sums / (pull @ counts), atol=1e-5)


def test_the_last_epoch_and_the_hits_take_every_row():
    *_, before, last = snapshots(VALUES, GRID, scaling=None, weights=WEIGHTS)
    expected = slow.batch(VALUES, before.map.codebook, GRID, "gaussian", [1], weights=WEIGHTS)
    assert_allclose(last.map.codebook, expected, atol=1e-10)
    assert_allclose(last.map.training.hits, np.bincount(last.map.evaluate(VALUES).bmu, WEIGHTS, GRID.units))


def test_the_seed_alone_decides_the_map(tmp_path):
    values = slow.with_gaps(slow.clustered(9000, 70), 0.01)
    with using_threads(1):
        som = sv.train(values, GRID)
    with using_threads(3):
        assert_array_equal(sv.train(values, GRID).codebook, som.codebook)
    assert_array_equal(sv.train(lazy_dataset(values, tmp_path), GRID).codebook, som.codebook)
    assert not np.array_equal(sv.train(values, GRID, seed=1).codebook, som.codebook)


def test_the_settings_say_what_was_done_and_repeat_it(tmp_path):
    som = sv.train(VALUES, GRID)
    assert (som.settings["effort"], som.settings["epochs"]) == ("quick", 20)
    sv.write_map(som, tmp_path / "quick.som.h5")
    assert_array_equal(sv.retrain(sv.read_map(tmp_path / "quick.som.h5"), VALUES).codebook, som.codebook)


def test_given_epochs_are_exact_unless_quick_is_asked_for():
    start, *_, last = snapshots(VALUES, GRID, scaling=None, epochs=3, radius=(4, 1))
    assert_allclose(last.map.codebook, slow.batch(VALUES, start.map.codebook, GRID, "gaussian", [4, 2, 1]), atol=1e-10)
    assert "effort" not in last.map.settings
    quick = sv.train(VALUES, GRID, scaling=None, epochs=3, radius=(4, 1), effort="quick")
    assert not np.allclose(quick.codebook, last.map.codebook)
    assert_array_equal(sv.train(VALUES, GRID, effort="exact").codebook, sv.train(VALUES, GRID, epochs=20).codebook)


@pytest.mark.parametrize("effort", [None, "quick"])
def test_few_rows_train_exactly(effort):
    som = sv.train(VALUES[:4095], GRID, effort=effort)
    assert som.settings.get("effort") == effort
    assert_array_equal(som.codebook, sv.train(VALUES[:4095], GRID, epochs=20).codebook)


def test_sequential_training_records_no_effort():
    assert "effort" not in sv.train(VALUES, sv.Grid(3, 4), algorithm="sequential", effort="quick").settings


@pytest.mark.parametrize("radius", [0, 1e-300, 0.4, 0.5])
def test_a_narrow_radius_takes_every_unit(radius):
    assert quick_effort(GRID, 10_000, "gaussian", radius, 1) == full_effort(GRID, 10_000)


def test_effort_follows_the_radius_along_each_side():
    assert quick_effort(sv.Grid(100, 60), 10**6, "gaussian", 4, 1) == Effort(36 * 25 * 15, 32, 19)
    assert quick_effort(sv.Grid(100, 60), 10**6, "bubble", 8, 0) == Effort(16 * 25 * 15, 32, 19)
    assert quick_effort(sv.Grid(1, 400), 10**6, "gaussian", 4, 1) == Effort(36 * 100, 1, 125)
    assert Effort(0, 1, 3).competitors(sv.Grid(3, 9)).tolist() == [10, 13, 16]


@pytest.mark.parametrize(("rows", "taken"), [(10**5, 36 * 900), (20_000, 10_000), (12_000, 8 * 900), (9000, 9000)])
def test_half_of_the_rows_are_enough_unless_the_patches_get_few(rows, taken):
    assert quick_effort(sv.Grid(30, 30), rows, "gaussian", 1, 1).rows == taken


def test_samples_follow_the_weights_and_skip_rows_that_cannot_be_used():
    values, weights = VALUES.copy(), WEIGHTS.copy()
    values[:100], weights[5001] = np.nan, WEIGHTS[100:].sum()
    drawn = drawn_rows(training_rows(values, BatchSettings(weights=weights)), 4000, np.random.default_rng(0))
    assert (drawn.min() >= 100, weights[drawn].all(), (np.diff(drawn) >= 0).all()) == (True, True, True)
    assert abs(np.count_nonzero(drawn == 5001) - 2000) <= 2


def test_a_feature_that_the_samples_miss_is_learnt_in_the_end():
    values = np.column_stack([VALUES, np.full(len(VALUES), np.nan)])
    values[[17, 9000], -1] = 3, 5
    som = sv.train(values, GRID)
    assert_allclose(som.prototypes[som.evaluate(values).bmu[[17, 9000]], -1], [3, 5], atol=0.05)


def test_progress_follows_the_work_and_the_run_can_be_stopped():
    seen = []
    with observing(seen.append):
        *_, before, last = snapshots(slow.clustered(60_000, 3), sv.Grid(8, 8))
    assert (np.diff(seen) > -1e-12).all()
    assert (before.fraction, before.work_done < 0.5, last.work_done) == (0.95, True, 1)

    def cancel(fraction):
        if fraction > 0.05:
            raise Cancelled

    with observing(cancel):
        assert sv.train(VALUES, GRID).partial


def test_the_form_trains_quickly_and_shows_frames_and_a_curve():
    frames, form = [], TrainingForm(values={"size": [GRID.rows, GRID.cols]})
    som = train_live(DataEntry(sv.Dataset(VALUES), "rows"), form, lambda live, snapshot: frames.append(snapshot.epoch))
    assert_array_equal(som.codebook, sv.train(VALUES, GRID).codebook)
    assert (frames[0], frames[-1], len(som.training.curve)) == (0, 20, len(frames))
