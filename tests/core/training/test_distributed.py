import os

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.core.progress import Cancelled, observing
from tests.core import slow
from tests.core.stored import lazy_dataset

distributed = pytest.importorskip("distributed")

VALUES = slow.with_gaps(slow.clustered(11_000, 130), 0.001)
OPTIONS = {"grid": sv.Grid(5, 6), "epochs": 4, "weights": np.arange(11_000) % 5}


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, cluster.get_client() as it:
        yield it


def assert_same_map(actual, expected):
    assert_array_equal(actual.codebook, expected.codebook)
    assert_array_equal(actual.prototypes, expected.prototypes)
    assert (actual.training.data_hashes, actual.partial) == (expected.training.data_hashes, False)


def test_rows_in_memory_with_the_default_grid(client):
    assert_same_map(sv.train(VALUES, epochs=2, client=client), sv.train(VALUES, epochs=2))


@pytest.mark.parametrize("is_lazy", [False, True])
def test_quick_training(client, tmp_path, is_lazy):
    data, options = lazy_dataset(VALUES, tmp_path) if is_lazy else VALUES, {"weights": OPTIONS["weights"]}
    som = sv.train(data, sv.Grid(6, 30), client=client, **options)
    assert som.settings["effort"] == "quick"
    assert_same_map(som, sv.train(VALUES, sv.Grid(6, 30), **options))


def test_quick_training_with_shortlists(client):
    values = slow.with_gaps(slow.clustered(40_000, 16), 0.002)
    assert_same_map(sv.train(values, sv.Grid(24, 24), client=client), sv.train(values, sv.Grid(24, 24)))


def test_quick_training_of_wide_rows(client):
    values = slow.clustered(3000, 700)
    assert_same_map(sv.train(values, sv.Grid(5, 6), client=client), sv.train(values, sv.Grid(5, 6)))


def test_the_workers_read_each_row_once_and_the_client_reads_no_range(client, tmp_path):
    data = lazy_dataset(VALUES, tmp_path)
    assert_same_map(sv.train(data, client=client, **OPTIONS), sv.train(VALUES, **OPTIONS))
    read = data.values.source.ranges_read()
    assert os.getpid() not in read
    starts, stops = np.sort(np.concatenate(list(read.values())), axis=0).T
    assert len(starts) > 2
    assert [*starts, len(VALUES)] == [0, *stops]


@pytest.mark.parametrize("row_scaling", [None, "standard"])
def test_skew_wild_values_and_row_scalings_are_fitted_alike(client, tmp_path, row_scaling):
    values = VALUES.copy()
    values[:, 0], values[9001, 1] = np.random.default_rng(0).lognormal(0, 2, len(values)), 1e9
    som = sv.train(lazy_dataset(values, tmp_path), client=client, row_scaling=row_scaling, **OPTIONS)
    assert {"standard"} <= {*som.scaling.methods} if row_scaling else {"logarithm", "wild"} <= {*som.scaling.methods}
    assert_same_map(som, sv.train(values, row_scaling=row_scaling, **OPTIONS))


def test_bad_values_on_a_worker_are_named(client, tmp_path):
    values = VALUES.copy()
    values[9000, 2] = np.inf
    with pytest.raises(sv.InputError, match="row 9,001 of 'column 3' is infinite"):
        sv.train(lazy_dataset(values, tmp_path), client=client, **OPTIONS)


def test_cancelling_keeps_the_partial_map(client):
    def cancel(fraction):
        if fraction > 0.3:
            raise Cancelled

    with observing(cancel):
        assert sv.train(VALUES, client=client, **OPTIONS).partial


@pytest.mark.parametrize("is_lazy", [False, True])
def test_a_worker_lost_in_mid_run(client, tmp_path, is_lazy):
    def end_the_fullest_worker(snapshot):
        if snapshot.step == 2:
            held = client.has_what()
            address = max(held, key=lambda worker: len(held[worker]))
            assert held[address]
            assert client.restart_workers([address]) == {address: "OK"}

    data = lazy_dataset(VALUES, tmp_path) if is_lazy else VALUES
    som = sv.train(data, client=client, progress=end_the_fullest_worker, **OPTIONS)
    assert_same_map(som, sv.train(VALUES, **OPTIONS))


def test_something_that_is_no_client():
    with pytest.raises(sv.InputError, match="Client"):
        sv.train(VALUES[:10], client="a name")
