import json
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somviewer as sv
from somviewer.core.chunks import using_threads
from somviewer.core.data import statistics
from somviewer.core.data.scaling import SCALINGS
from somviewer.core.progress import Cancelled, observing
from somviewer.core.settings import KERNELS
from somviewer.core.training.algorithms import snapshots
from somviewer.core.training.batch import plan, unit_sums
from somviewer.core.training.schedule import Decay
from somviewer.core.training.snapshot import drain
from tests.core import slow

ROWS = slow.clustered(200, 3)
both_algorithms = pytest.mark.parametrize("algorithm", ["batch", "sequential"])


def assert_same_codebook(actual, expected):
    assert (np.abs(actual - expected) <= 1e-12 * np.abs(expected).max(0)).all()


@pytest.mark.parametrize("kind", [kind for kind in slow.AWKWARD if kind != "an outlier"])
@pytest.mark.parametrize("features", [4, 30])
def test_batch_equals_the_slow_version_on_awkward_data(kind, features):
    values, grid = slow.AWKWARD[kind](slow.clustered(1200, features)), sv.Grid(6, 7)
    start, radii = values[np.argsort(values[:42, 0])].astype(float), [1.0, 1.0, 0.0]
    som = sv.train(values, grid, init=start, radius=radii, kernel="cutgauss", scaling=None)
    assert_same_codebook(som.codebook, slow.batch(values.astype(float), start, grid, "cutgauss", radii))


@pytest.mark.parametrize("scaling", [*SCALINGS, None])
def test_batch_with_gaps_a_mask_and_weights_over_several_blocks(scaling, monkeypatch):
    monkeypatch.setattr(plan, "BLOCK_ROWS", 1000)
    monkeypatch.setattr(statistics, "SCAN_VALUES", 1000)
    values, grid, mask = slow.with_gaps(slow.clustered(3000, 4), 0.4), sv.Grid(5, 6, "rect", "torus"), [1, 0, 2, 1]
    values[:, 1] = np.nan_to_num(values[:, 1])
    weights = np.random.default_rng(0).integers(4, size=3000)
    options = {"radius": [2.0, 1.0], "scaling": scaling, "mask": mask, "weights": weights, "init": "random"}
    start, _, last = (snapshot.map for snapshot in snapshots(values, grid, **options))
    expected = slow.batch(start.scaling.apply(values), start.codebook, grid, "gaussian", [2, 1], start.mask, weights)
    assert_same_codebook(last.codebook, expected)


@pytest.mark.parametrize("complete", [[], [0, 9, 17]])
def test_batch_sums_in_bands_of_columns(complete, monkeypatch):
    monkeypatch.setattr(unit_sums, "_BAND_VALUES", 1)
    whole, grid = slow.clustered(1500, 20) + np.resize([0, 1e4, 0], 20), sv.Grid(5, 6)
    values = slow.with_gaps(whole)
    values[:, complete] = whole[:, complete]
    som = sv.train(values, grid, init=whole[:30], radius=[2.0, 1.0], scaling=None)
    assert_same_codebook(som.codebook, slow.batch(values, whole[:30], grid, "gaussian", [2, 1]))


def assert_sequential_is_right(values, grid, kernel="gaussian", rate=0.5, mask=None):
    start = np.nan_to_num(values[: grid.units][::-1]).astype(float)
    options = {"kernel": kernel, "learning_rate": rate, "mask": mask, "init": start, "scaling": None, "shuffle": False}
    som = sv.train(values, grid, algorithm="sequential", epochs=1, radius=(3, 0.5), **options)
    decay, step = Decay((3, 0.5), "geometric", rate, "inverse"), np.arange(len(values))
    schedule = decay.radii(step, len(step)), decay.learning_rates(step, len(step))
    assert_same_codebook(som.codebook, slow.sequential(values, start, grid, kernel, *schedule, som.mask))


@pytest.mark.parametrize("kind", [kind for kind in slow.AWKWARD if kind != "an outlier"])
def test_sequential_equals_the_slow_version_on_awkward_data(kind):
    assert_sequential_is_right(slow.AWKWARD[kind](slow.clustered(300, 20)), sv.Grid(9, 10))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("grid", [sv.Grid(9, 10, "hex", "torus"), sv.Grid(10, 9, "rect", "cylinder"), sv.Grid(1, 90)])
def test_sequential_with_each_kernel_gaps_and_a_mask(kernel, grid):
    values = slow.with_gaps(slow.clustered(300, 20), 0.001)
    assert_sequential_is_right(values, grid, kernel, 0.9, np.resize([1, 0, 3], 20))


def test_sequential_at_the_highest_rate():
    assert_sequential_is_right(slow.clustered(100, 20), sv.Grid(9, 10), rate=1)


@pytest.mark.parametrize("algorithm", ["batch", "sequential"])
def test_tight_clusters_are_mapped_as_well_far_apart_as_near(algorithm):
    def error(gap):
        values = np.random.default_rng(0).normal(size=(600, 20)) + gap * (np.arange(600) % 2)[:, None]
        options = {"kernel": "bubble", "radius": (1, 0), "init": values[np.argsort(np.arange(80) % 2)], "epochs": 3}
        return sv.train(values, sv.Grid(8, 10), algorithm=algorithm, scaling=None, **options).evaluate(values)

    assert error(1e9).quantization_error == pytest.approx(error(100).quantization_error, rel=0.02)


@both_algorithms
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"radius": (3, 1), "epochs": 2, "init": "random", "seed": np.int64(5)},
        {"radius": [3, 1], "init": "samples", "scaling": "rank", "mask": [1, 0, 2]},
        {"radius": 2, "epochs": 3, "init": ROWS[:12], "weights": np.arange(200), "scaling": None, "kernel": "ep"},
    ],
)
def test_settings_train_the_same_map_after_a_trip_through_json(algorithm, options):
    som = sv.train(ROWS, sv.Grid(3, 4), algorithm=algorithm, **options)
    settings = json.loads(json.dumps(dict(som.settings), default=np.ndarray.tolist))
    assert_array_equal(sv.train(ROWS, som.grid, mask=som.mask, **settings).codebook, som.codebook)
    assert som.last_radius == np.ravel(options.get("radius", 0.5))[-1]


@both_algorithms
def test_watching_a_run_does_not_change_it(algorithm):
    options, seen = {"algorithm": algorithm, "epochs": 12}, []
    som = sv.train(ROWS, **options)
    watched = sv.train(ROWS, progress=lambda snapshot: seen.append((snapshot, snapshot.map.codebook.copy())), **options)
    assert_array_equal(watched.codebook, som.codebook)
    assert_array_equal(drain(snapshots(ROWS, **options), None).codebook, som.codebook)
    assert all((snapshot.build_map().codebook == codebook).all() for snapshot, codebook in seen)
    assert [snapshot.map.partial for snapshot, _ in seen] == [True] * (len(seen) - 1) + [False]


@pytest.mark.parametrize("every", [1, 7, 450])
def test_sequential_snapshots_come_as_often_as_asked(every):
    values, options = slow.clustered(150, 20), {"grid": sv.Grid(9, 10), "algorithm": "sequential", "epochs": 4}
    run = list(snapshots(values, every=every, **options))
    assert [snapshot.step for snapshot in run] == [*range(0, 600, every), 600]
    assert_allclose(run[-1].map.codebook, sv.train(values, **options).codebook, atol=1e-12)


def test_each_single_step_names_its_row_and_winner_and_reads_the_schedule_afresh():
    class Sliders:
        rate = 0.5

        def radii(self, step, steps):
            return np.full(len(step), 1.0)

        def learning_rates(self, step, steps):
            return np.full(len(step), self.rate)

    sliders = Sliders()
    run = snapshots(ROWS, algorithm="sequential", every=1, schedule=sliders)
    before = next(run).map
    for sliders.rate in (0.5, 0, 1):
        now = next(run)
        assert (now.learning_rate, now.bmu) == (sliders.rate, before.evaluate(ROWS).bmu[now.row])
        old, row = before.prototypes[now.bmu], ROWS[now.row]
        assert_allclose(now.map.prototypes[now.bmu], old + sliders.rate * (row - old))
        before = now.map


def test_sequential_epochs_visit_rows_by_their_weight():
    def visits(**options):
        run = snapshots(ROWS[:6], algorithm="sequential", every=1, epochs=1, **options)
        return [snapshot.row for snapshot in islice(run, 1, None)]

    assert visits(shuffle=False) == sorted(visits()) == [0, 1, 2, 3, 4, 5] != visits()
    assert visits(shuffle=False, weights=[7] * 6) == [0, 1, 2, 3, 4, 5]
    assert np.bincount(visits(weights=[0, 3, 0.5, 0.25, 0.25, 1]))[[0, 1, 5]].tolist() == [0, 3, 1]


@both_algorithms
def test_cancelling_inside_an_epoch_keeps_the_last_snapshot(algorithm):
    seen = []

    def cancel_after_one_snapshot(_):
        if seen:
            raise Cancelled

    with observing(cancel_after_one_snapshot):
        som = sv.train(ROWS, algorithm=algorithm, progress=seen.append)
    assert som.partial
    assert_array_equal(som.codebook, seen[0].map.codebook)


@both_algorithms
def test_reported_progress_only_rises(algorithm):
    fractions = []
    with observing(fractions.append):
        sv.train(slow.clustered(9000, 70), sv.Grid(4, 4), algorithm=algorithm, epochs=2)
    assert (np.diff(fractions) > -1e-12).all()
    assert fractions[-1] == pytest.approx(1, abs=0.01)


@both_algorithms
def test_the_same_seed_gives_the_same_map_on_any_number_of_threads(algorithm):
    values, codebooks = slow.clustered(9000, 70), []
    for threads in (1, 2, 5):
        with using_threads(threads):
            codebooks.append(sv.train(values, sv.Grid(6, 6), algorithm=algorithm, epochs=1, init="samples").codebook)
    assert (codebooks[0] == codebooks).all()


@both_algorithms
@pytest.mark.parametrize("init", ["pca", "random", "samples"])
@pytest.mark.parametrize("scaling", [*SCALINGS, None])
def test_degenerate_columns_train(algorithm, init, scaling):
    values = np.column_stack([np.full(9, 0.1), np.full(9, np.nan), [np.nan, *range(8)]])
    som = sv.train(values, algorithm=algorithm, init=init, scaling=scaling, epochs=2)
    assert_allclose(som.prototypes[:, 0], 0.1, rtol=1e-15)
    assert np.isfinite(som.evaluate(values).goodness)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": (3, 4)}, "must be a Grid"),
        ({"algorithm": "fast"}, "Unknown algorithm"),
        ({"init": "linear"}, "Unknown start"),
        ({"init": None}, "Unknown start"),
        ({"grid": sv.Grid(2, 2), "init": np.zeros((5, 3))}, "must be 4 units"),
        ({"grid": sv.Grid(2, 2), "init": np.zeros((4, 2))}, "2 features but data has 3"),
        ({"grid": sv.Grid(2, 2), "init": np.full((4, 3), np.nan)}, "missing or infinite"),
        ({"kernel": "box"}, "Unknown kernel"),
        ({"epochs": 0}, "at least 1"),
        ({"epochs": 2.5}, "whole number"),
        ({"epochs": 10**30}, "beyond the limit"),
        ({"radius": (-1, 1)}, "at least 0"),
        ({"radius": (np.nan, 1)}, "finite"),
        ({"radius": "3"}, "finite number"),
        ({"radius": (3, 2, 1)}, "first, last"),
        ({"radius": []}, "one per epoch"),
        ({"radius": [3, 1], "epochs": 5}, "has 2 for 5 epochs"),
        ({"radius_decay": "inverse"}, "Unknown radius decay"),
        ({"learning_rate": 0}, "above 0"),
        ({"learning_rate": 1.5}, "at most 1"),
        ({"learning_rate_decay": "geometric"}, "Unknown learning rate decay"),
        ({"shuffle": "no"}, "shuffle"),
        ({"scaling": "minmax"}, "Unknown scaling"),
        ({"mask": [1, 1]}, "2 weights for 3 features"),
        ({"mask": [0, 0, 0]}, "at least one"),
        ({"weights": [1, 2]}, "one per row"),
        ({"weights": np.zeros(200)}, "weight above 0"),
        ({"seed": -1}, "seed"),
        ({"progress": True}, "function"),
        ({"algorithm": "sequential", "client": object()}, "cluster"),
    ],
)
def test_impossible_settings(options, message):
    with pytest.raises(sv.InputError, match=message):
        sv.train(ROWS, **options)


def test_a_map_too_large_for_the_memory():
    with pytest.raises(sv.InputError, match="smaller map"):
        sv.train(np.eye(2, 20_000), sv.Grid(2000, 2000))
