import inspect
import json
from itertools import islice, pairwise

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.core.settings import ALGORITHMS
from somviewer.core.training.algorithms import snapshots
from somviewer.core.training.snapshot import drain

DATA = np.random.default_rng(0).random((60, 3))
RELATIVES = pytest.mark.parametrize("algorithm", ["cells", "mscl"])


def trained(data, algorithm, **options):
    size = {"units": 8} if not ALGORITHMS[algorithm].has_lattice else {"grid": sv.Grid(2, 4)}
    return drain(snapshots(data, algorithm=algorithm, **size | options), None)


@pytest.mark.parametrize(
    ("name", "function"), [("sequential", sv.train), ("cells", sv.grow_cells), ("mscl", sv.train_mscl)]
)
def test_each_function_takes_and_documents_its_declared_settings(name, function):
    parameters = inspect.signature(function).parameters
    for setting in ALGORITHMS[name].settings.declared().values():
        assert parameters[setting.name].default == setting.default and setting.about in function.__doc__


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_retraining_gives_the_same_map(algorithm):
    som = trained(DATA, algorithm, mask=[1, 2, 0], seed=3, scaling="range")
    assert json.loads(json.dumps(dict(som.settings)))["algorithm"] == algorithm
    assert_array_equal(sv.retrain(som, DATA).codebook, som.codebook)


def test_retraining_on_some_rows_takes_their_weights():
    weights, rows = np.arange(60.0), np.arange(60) % 3 > 0
    again = sv.retrain(trained(DATA, "batch", weights=weights, radius=1), DATA, rows)
    assert_array_equal(again.codebook, trained(DATA[rows], "batch", weights=weights[rows], radius=1).codebook)


def test_what_cannot_be_run_is_explained():
    with pytest.raises(sv.InputError, match="'cells' does not take 'radius', 'grid'"):
        snapshots(DATA, sv.Grid(2, 2), algorithm="cells", radius=(2, 1))
    with pytest.raises(sv.InputError, match="Unknown algorithm"):
        snapshots(DATA, algorithm="gas")
    with pytest.raises(sv.InputError, match="weights for 60 rows"):
        sv.retrain(trained(DATA, "batch", weights=np.ones(60)), DATA[:30], [1, 2, 3])
    with pytest.raises(sv.InputError, match="does not store a function"):
        sv.retrain(trained(DATA, "mscl", magnitude=np.linalg.norm), DATA)


@RELATIVES
def test_snapshots_are_frozen_and_do_not_change_the_result(algorithm):
    every_one, sparse = (list(snapshots(DATA, algorithm=algorithm, units=8, every=every)) for every in (1, 777))
    steps = every_one[0].steps
    assert [snapshot.step for snapshot in every_one] == list(range(steps + 1))
    assert [snapshot.step for snapshot in sparse] == [*range(0, steps, 777), steps]
    assert not np.array_equal(every_one[1].map.codebook, every_one[50].map.codebook)
    for snapshot in sparse:
        twin = every_one[snapshot.step]
        assert (snapshot.row, snapshot.bmu, snapshot.map.partial) == (twin.row, twin.bmu, snapshot.step < steps)
        assert_array_equal(snapshot.map.codebook, twin.map.codebook)
        assert_array_equal(snapshot.map.positions, twin.map.positions)


@pytest.mark.parametrize("train", [sv.grow_cells, sv.train_mscl])
def test_progress_can_stop_the_run(train):
    assert train(DATA, progress=lambda snapshot: False).partial


@RELATIVES
def test_missing_values_and_masked_features_do_not_steer(algorithm):
    data = DATA.copy()
    data[::5, 0], data[7] = np.nan, np.nan
    noisy = data * [1, 1, -1000]
    one, other = (trained(each, algorithm, mask=[1, 1, 0], scaling=None) for each in (data, noisy))
    assert one.codebook * [1, 1, -1000] == pytest.approx(other.codebook)
    assert one.evaluate(data).quantization_error < 0.15


def test_winners_are_exact_in_tight_clusters_far_apart():
    data = DATA + 1e9 * (np.arange(60) % 2)[:, None]
    run = snapshots(data, algorithm="mscl", magnitude="constant", scaling=None, every=1)
    for before, after in pairwise(islice(run, 100)):
        assert after.bmu == np.linalg.norm(before.map.codebook - data[after.row], axis=1).argmin()


@RELATIVES
def test_constant_data_and_fewer_rows_than_units(algorithm):
    for data in (np.full((5, 2), 5.0), DATA[:2]):
        som = trained(data, algorithm)
        assert som.units == len(np.unique(som.positions, axis=0)) == 8
        assert som.evaluate(data).quantization_error < 0.5
