import numpy as np
import pytest

import somviewer as sv
from somviewer.cli import main
from tests.core import slow
from tests.core.selection.test_model_selection import GRIDS, figures
from tests.core.stored import lazy_dataset
from tests.core.training.test_distributed import client as client

VALUES = slow.with_gaps(slow.clustered(600, 5), 0.02)
OPTIONS = {"restarts": 3, "epochs": 3, "holdout": 0.2, "weights": np.arange(600) % 5}


@pytest.mark.parametrize("is_lazy", [False, True])
def test_the_cluster_finds_the_same_maps(client, tmp_path, is_lazy):
    data = lazy_dataset(VALUES, tmp_path) if is_lazy else VALUES
    there, here = sv.select_map(data, GRIDS, client=client, **OPTIONS), sv.select_map(VALUES, GRIDS, **OPTIONS)
    assert figures(there) == figures(here)
    assert np.array_equal(there.best.prototypes, here.best.prototypes)


def test_every_worker_that_has_the_data_is_lost(client):
    def end_the_workers(so_far):
        if len(so_far.candidates) == 1:
            assert set(client.restart_workers(list(client.nthreads())).values()) == {"OK"}

    options = {"algorithm": "sequential", "restarts": 8, "epochs": 6}
    there = sv.select_map(VALUES, GRIDS, client=client, progress=end_the_workers, **options)
    assert figures(there) == figures(sv.select_map(VALUES, GRIDS, **options))


def test_stopping_keeps_what_is_finished(client):
    assert len(sv.select_map(VALUES, GRIDS, client=client, progress=lambda _: False, **OPTIONS).candidates) == 1


def test_a_worker_s_refusal_arrives_as_it_is(client):
    with pytest.raises(sv.InputError, match="number of epochs"):
        sv.select_map(VALUES, GRIDS, client=client, epochs=0)


def finished_tasks(client):
    return {task["key"] for task in client.get_task_stream() if "run_on_worker" in task["key"]}


def test_the_command_line(client, tmp_path):
    np.save(data := tmp_path / "rows.npy", VALUES)
    flags = ["--sizes", "12,24", "--restarts", "2", "--scheduler", client.scheduler.address]
    earlier = finished_tasks(client)
    assert main(["select", str(data), "-o", str(tmp_path / "map.som.h5"), *flags]) == 0
    assert len(finished_tasks(client) - earlier) >= 4
    here = sv.select_map(sv.read_data(data), [12, 24], restarts=2)
    assert np.array_equal(sv.read_map(tmp_path / "map.som.h5").codebook, here.best.codebook)
