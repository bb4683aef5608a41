import json
import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

import somviewer as sv
from somviewer.core.progress import Cancelled, observing
from somviewer.formats.atomic import replacing
from tests.formats import samples
from tests.formats.samples import FILES, described


@pytest.fixture
def path(tmp_path):
    sv.write_project(samples.project(), tmp_path / "p.som.h5")
    return tmp_path / "p.som.h5"


def test_everything_comes_back(path):
    assert described(sv.read_project(path)) == described(samples.project())
    assert (sv.read_map(path).name, sv.read_map(path, name="grown").units) == ("loose", 4)
    assert (sv.read_data(path).name, len(sv.read_data(path, name="plant / 1"))) == ("data", 4)


def test_a_project_opens_under_the_name_that_a_download_gives_it(path):
    assert described(sv.read_file(path.rename(path.with_name("p.som (1).h5")))) == described(samples.project())


def test_version_1_still_opens():
    assert described(sv.read_project(FILES / "version-1.som.h5")) == described(samples.project())


def test_a_trained_map_trains_again_from_its_settings(tmp_path):
    data = samples.data()
    som = sv.train(data, sv.Grid(3, 4), epochs=2, radius=(2, 1), weights=np.arange(40.0) + 1, seed=np.int64(3))
    sv.write_map(som, tmp_path / "m.som.h5")
    back = sv.read_map(tmp_path / "m.som.h5")
    np.testing.assert_array_equal(sv.train(data, back.grid, mask=back.mask, **back.settings).codebook, som.codebook)


def test_a_map_is_added_to_a_project_and_replaces_a_bare_one(path, tmp_path):
    before = samples.project()
    sv.write_map(samples.som(name="first"), path, data=before.datasets[0])
    after = sv.read_project(path)
    assert described([after.datasets, after.maps[:3], after.view]) == described(
        [before.datasets, before.maps, before.view]
    )
    assert (sv.read_map(path).name, after.active_data) == ("first (2)", 0)
    sv.write_map(samples.som(), path, data=samples.data())
    assert [data.name for data in sv.read_project(path).datasets] == ["plant / 1", "data", "data (2)"]
    for rows in (2, 3):
        sv.write_map(sv.train(samples.data(), sv.Grid(rows, 2)), tmp_path / "m.som.h5")
    assert [som.units for som in sv.read_project(tmp_path / "m.som.h5").maps] == [6]


def test_a_search_and_a_maps_records_come_back(tmp_path):
    data = samples.data()
    search = sv.select_map(data, [6], restarts=2, holdout=0.2, weights=np.arange(40.0))
    som = (
        sv.segment(search.best, data, 2, "kmeans").with_segment_names({1: "läst"}).with_region([2], "r").with_limit(3.0)
    )
    project = sv.Project((data.with_weights({"pH": 2.0}),), (som,), searches={data.name: search})
    sv.write_project(project, tmp_path / "p.som.h5")
    assert described(sv.read_project(tmp_path / "p.som.h5")) == described(project)


@pytest.mark.parametrize("fault", ["newer", "cut short", "not a project"])
def test_a_file_that_cannot_be_read_is_not_written_to(path, fault):
    with h5py.File(path, "r+") as file:
        file.attrs.update({"newer": {"version": 3}, "not a project": {"format": 1}}.get(fault, {}))
    content = path.read_bytes()[: -100 if fault == "cut short" else None]
    path.write_bytes(content)
    for attempt in (sv.read_project, lambda path: sv.write_map(samples.som(), path)):
        with pytest.raises(sv.InputError, match=fault.replace("newer", "version 3")):
            attempt(path)
    assert path.read_bytes() == content


def test_a_size_that_the_file_does_not_back_is_refused(path):
    with h5py.File(path, "r+") as file:
        del file["maps/0/codebook"]
        file.create_dataset("maps/0/codebook", (10**8, 3), "f8", chunks=(4, 3))
    with pytest.raises(sv.InputError, match="lacks its values"):
        sv.read_map(path)


def test_classes_that_are_said_to_be_numbers_must_be(tmp_path):
    x = np.arange(40.0).reshape(20, 2)
    sv.write_map(sv.train(x, targets={"kind": np.array(["a", "b"] * 10)}), path := tmp_path / "kinds.som.h5")
    with h5py.File(path, "r+") as file:
        info = json.loads(file["maps/0"].attrs["info"])
        info["targets"][0]["is_coded"] = True
        file["maps/0"].attrs["info"] = json.dumps(info)
    with pytest.raises(sv.InputError, match="damaged"):
        sv.read_map(path)


def test_plain_h5py_reads_it(path):
    with h5py.File(path) as file:
        assert json.loads(file["data/0"].attrs["info"])["features"] == ["x", "y"]
        assert file["data/0/values"][:, 1].tolist() == [4, 5, 6, 7]


def test_saving_reports_progress_and_can_be_cancelled(path):
    content, seen = path.read_bytes(), []
    large = sv.Project((sv.Dataset(np.zeros((40_000, 32))),), (samples.som(),))

    def cancel(fraction):
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled), observing(cancel):
        sv.write_project(large, path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (content, [path])
    with observing(seen.append):
        sv.write_project(large, path)
    assert seen == sorted(seen) and len(set(seen)) > 4 and seen[-1] <= 1


@pytest.mark.parametrize("name", ["p.som.h5", "m.mat", "m.cod", "m.wts"])
@pytest.mark.parametrize("room", [100, 30_000, 300_000])
def test_a_full_disk_leaves_the_old_file(tmp_path, name, room):
    resource = pytest.importorskip("resource")
    sv.write_map(samples.som(sv.Grid(4, 3, "rect")), tmp_path / name)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    som, limits = sv.Map(sv.Grid(20, 20, "rect"), samples.numbers(400, 100)), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(sv.InputError, match="Nothing was changed"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            sv.write_map(som, tmp_path / name)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_kills_in_mid_save_leave_a_whole_file():
    script = Path(__file__).parents[2] / "scripts" / "kill_during_save.py"
    result = subprocess.run([sys.executable, script, "--kills", "3"], capture_output=True, text=True)
    assert (result.returncode, result.stdout[:6]) == (0, "3 of 3"), result.stderr


def test_only_abandoned_scratch_files_are_removed(path):
    others = [path.with_name(name) for name in (".p.som.00000000-1-00000000.part.h5", ".notes.part.h5")]
    old = path.with_name(".q.som.00000000-1-00000000.part.h5")
    for each in (*others, old):
        each.touch()
    for each in (others[1], old):
        os.utime(each, (1, 1))
    with replacing(path.with_name("other.txt")) as live:
        sv.write_project(sv.Project(), path)
        assert set(path.parent.iterdir()) == {path, live, *others}
