"""Every writer takes maps as training makes them, with all that their settings hold."""

from functools import cache

import numpy as np
import pytest

import somviewer as sv
from tests.formats import samples
from tests.formats.samples import assert_same_measures, described

GRID, WEIGHTS = sv.Grid(4, 3), np.arange(1.0, 41)
TRAINERS = {
    "batch": lambda data: sv.train(data, GRID, weights=WEIGHTS, mask=[1, 0, 2]),
    "radii": lambda data: sv.train(data, GRID, radius=[3, 2, 0.5], init=samples.numbers(12, 3), scaling="rank"),
    "sequential": lambda data: sv.train(data, GRID, algorithm="sequential", epochs=2, radius=(2, 0.5), kernel="ep"),
    "stopped": lambda data: sv.train(data, GRID, progress=lambda _: False),
    "selected": lambda data: sv.select_map(data, [GRID], restarts=1).best,
    "cells": lambda data: sv.grow_cells(data, units=6),
    "mscl": lambda data: sv.train_mscl(data, units=4),
}
MESHES = ("cells", "mscl")


@cache
def trained(name):
    return sv.calibrate(TRAINERS[name](samples.data()), samples.data(), quantile=0.9)


@pytest.mark.parametrize("name", TRAINERS)
def test_a_project_keeps_everything(tmp_path, name):
    sv.write_map(trained(name), tmp_path / "m.som.h5")
    assert described(sv.read_map(tmp_path / "m.som.h5")) == described(trained(name))


@pytest.mark.parametrize("suffix", [".mat", ".cod", ".wts"])
@pytest.mark.parametrize("name", TRAINERS)
def test_other_programs_formats_keep_the_measures(tmp_path, name, suffix):
    som, data, path = trained(name), samples.data(), tmp_path / f"m{suffix}"
    if name in MESHES:
        with pytest.raises(sv.InputError, match="needs a lattice"):
            sv.write_scaled(som, data, path)
        return
    if suffix == ".wts":
        som = som.replace(graph=sv.Grid(4, 3, "rect"))
    with pytest.warns(UserWarning, match="cannot keep the alarm limit"):
        paths = sv.write_scaled(som, data, path)
    assert_same_measures(som, data, sv.read_map(paths[0]), sv.read_data(paths[-1]))


@pytest.mark.parametrize(("name", "radii"), [("radii", (3, 0.5)), ("sequential", (2, 0.5))])
def test_a_mat_file_keeps_the_kernel_and_radii(tmp_path, name, radii):
    sv.write_map(trained(name), tmp_path / "m.mat", lossy=True)
    assert sv.read_map(tmp_path / "m.mat").settings == {"kernel": trained(name).kernel, "radius": radii}


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@pytest.mark.parametrize("name", TRAINERS)
def test_a_table_holds_the_prototypes(tmp_path, name, suffix):
    som = trained(name)
    sv.write_map(som, tmp_path / f"m{suffix}", lossy=True)
    np.testing.assert_array_equal(som.match(sv.read_data(tmp_path / f"m{suffix}")).values, som.prototypes)
