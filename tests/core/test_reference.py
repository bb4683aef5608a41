"""Agreement with the SOM Toolbox's results, where it is right."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somviewer as sv
from somviewer.core.data.scaling import Scaling
from somviewer.core.data.statistics import column_statistics
from somviewer.core.settings import KERNELS
from somviewer.core.training.algorithms import snapshots

FOLDER = Path(__file__).parents[1] / "data" / "reference"
OURS = {"hexa": "hex", "cyl": "cylinder", "toroid": "torus", "inv": "inverse"}
OURS |= {"var": "zscore", "histD": "rank", "histC": "histogram"}


def cases(pattern):
    """One test per run: its input, with the Toolbox's words made ours, and the values to match."""
    found = []
    for path in sorted(FOLDER.glob(f"{pattern}*.json")):
        case = json.loads(path.read_text())
        for number, run in enumerate(case.get("runs", [case])):
            given = {key: ours(value) for key, value in (case["input"] | run["input"]).items()}
            target = run["toolbox"] | run["corrected"] | case.get("extra", {})
            found.append(pytest.param(given, target, id=f"{path.stem}-{number}"))
    assert found
    return pytest.mark.parametrize(("given", "target"), found)


def ours(value):
    if isinstance(value, list):
        return np.array(value, float)
    return OURS.get(value, value)


def grid_of(given, **more):
    return sv.Grid(*map(int, given["msize"]), given.get("lattice", "hex"), given.get("shape", "sheet"), **more)


def theirs(grid):
    """The Toolbox's number for each of our units."""
    return np.arange(grid.units).reshape(grid.cols, grid.rows).T.ravel()


def assert_close(actual, expected):
    expected = np.array(expected, float)
    assert_allclose(actual, expected, rtol=0, atol=1e-9 * np.abs(np.nan_to_num(expected)).max())


def codebooks_agree(actual, expected):
    return np.abs(actual - expected).max() <= 1e-9 * np.ptp(expected, axis=0).max() + 1e-14 * np.abs(expected).max()


@cases("measures")
def test_geometry_and_u_matrix(given, target):
    grid = grid_of(given)
    order = theirs(grid)
    som = sv.Map(grid, given["codebook"][order], given["mask"])
    assert_close(som.positions, np.array(target["unit_coords"])[order])
    assert sorted(np.sort(order[som.edges]).tolist()) == target["neighbours"]
    if "unit_dists" in target:
        units = np.arange(grid.units)
        expected = np.array(target["unit_dists"])[np.ix_(order, order)]
        assert_close(np.sqrt(grid.squared_distances(units[:, None], units)), expected)
    for key, statistic in (("umat", "median"), ("umat_mean", "mean")):
        expanded = som.u_matrix(expanded=True, statistic=statistic)
        assert_close(expanded, np.array(target[key], float).reshape(expanded.shape))
        assert_array_equal(som.u_matrix(statistic=statistic), expanded[::2, ::2])


@pytest.mark.parametrize("copies", [1, 30], ids=["by differences", "by products"])
@cases("measures")
def test_measures(given, target, copies):
    grid, data = grid_of(given), np.tile(given["data"], (copies, 1))
    order = theirs(grid)
    som = sv.Map(grid, given["codebook"][order], given["mask"])
    ev = som.evaluate(data)
    bmus, distances = (np.tile(np.array(target[key], float), (copies, 1)) for key in ("bmus", "bmu_dists"))
    seen, counted = (~np.isnan(data) & (som.mask > 0)).any(1), np.count_nonzero(~np.isnan(bmus[:, 0]))
    assert_array_equal(ev.is_mapped, seen)
    assert_close(np.column_stack([ev.distance, ev.second_distance])[seen], distances[seen])
    # The Toolbox counts a row that the mask hides as a hit on its units 0 and 1, at distance 0.
    hidden = counted - seen.sum()
    assert_close(ev.quantization_error * seen.sum() / counted, target["qe"])
    if len(np.unique(som.codebook, axis=0)) < som.units:
        return
    assert_array_equal(order[np.column_stack([ev.bmu, ev.second_bmu])[seen]], bmus[seen])
    assert_array_equal(ev.hits + hidden * (order == 0), np.array(target["hits"])[order] * copies)
    assert_close(ev.topographic_error * seen.sum() / counted, target["te"])
    hidden_path = som.distances(*np.argsort(order)[:2, None])[0]
    assert_close((ev.goodness * seen.sum() + hidden * hidden_path) / counted, target["kaski_lagus"])
    for kernel in KERNELS:
        cost = som.distortion(data, kernel, given["distortion_radius"])
        assert_close(cost * seen.sum() / counted, target[f"distortion_{kernel}"])
    if "te_8" in target:
        diagonal = som.replace(graph=grid_of(given, diagonals=True)).evaluate(data)
        assert_close(diagonal.topographic_error * seen.sum() / counted, target["te_8"])


@cases("measures_duplicates")
def test_ties_and_steps_of_no_length(given, target):
    """With the Toolbox's own choice among tied units, the measures that depend on that choice agree too."""
    grid = grid_of(given)
    som = sv.Map(grid, given["codebook"][theirs(grid)], given["mask"])
    bmus = np.argsort(theirs(grid))[np.array(target["bmus"])]
    ev = sv.Evaluation(som, sv.Dataset(given["data"]), *bmus.T, *np.array(target["bmu_dists"]).T)
    assert_close([ev.goodness, ev.topographic_error], [target["kaski_lagus"], target["te"]])


def trained(given, data, **options):
    grid = grid_of(given)
    start = given["codebook"][theirs(grid)]
    som = sv.train(data, grid, init=start, kernel=given["kernel"], scaling=None, mask=given["mask"], **options)
    return som.codebook[np.argsort(theirs(grid))]


@cases("batch")
def test_batch_training(given, target):
    codebook = trained(given, given["data"], radius=list(given["radius"]), weights=given.get("weights"))
    assert codebooks_agree(codebook, np.array(target["codebook"]))


@cases("seq")
def test_sequential_training(given, target):
    codebook = trained(
        given,
        np.roll(given["data"][~np.isnan(given["data"]).all(1)], -1, axis=0),
        algorithm="sequential",
        shuffle=False,
        epochs=int(given["epochs"]),
        radius=(given["radius_ini"], given["radius_fin"]),
        radius_decay="linear",
        learning_rate=given["alpha_ini"],
        learning_rate_decay=given["alpha_type"],
    )
    assert codebooks_agree(codebook, np.array(target["codebook"]))


@cases("lininit")
def test_pca_start(given, target):
    grid = grid_of(given)
    planes = np.array(target["codebook"]).reshape(grid.cols, grid.rows, -1).transpose(1, 0, 2)
    if planes.shape[2] == 1:
        planes = np.reshape(target["codebook"], planes.shape)
    elif grid.rows < grid.cols and grid.rows > 1:
        # The Toolbox lays the first axis down the rows, and we along the longer side.
        corner, first, second = planes[0, 0], planes[-1, 0] - planes[0, 0], planes[0, -1] - planes[0, 0]
        row, col = np.linspace(0, 1, grid.rows)[:, None, None], np.linspace(0, 1, grid.cols)[:, None]
        planes = corner + col * first + row * second
    start = next(snapshots(given["data"], grid, scaling=None)).map.codebook.reshape(planes.shape)
    assert any(codebooks_agree(start[::down, ::across], planes) for down in (1, -1) for across in (1, -1))


@cases("make")
def test_the_toolbox_default_run(given, target):
    grid = grid_of(target)
    phases = (target["rough"], target["finetune"])
    radii = [r for phase in phases for r in np.linspace(phase["radius_ini"], phase["radius_fin"], phase["epochs"])]
    start = np.array(target["init_codebook"])[theirs(grid)]
    som = sv.train(given["data"], grid, init=start, radius=radii, scaling=None)
    assert codebooks_agree(som.codebook, np.array(target["codebook"])[theirs(grid)])
    ev = som.evaluate(given["data"])
    assert_close([ev.quantization_error, ev.topographic_error], [target["qe"], target["te"]])


@cases("defaults")
def test_default_size_is_the_toolbox_size_on_its_side(given, target):
    rows, features = min(given["dlen"], 2000), given["dim"]
    noise = np.random.default_rng(0).normal(size=(rows, min(features, 2)))
    data = np.zeros((rows, features))
    data[:, :2] = np.linalg.qr(noise - noise.mean(0)).Q * np.sqrt(given["eigenvalues"][: noise.shape[1]])
    units = int(np.ceil(5 * np.sqrt(given["dlen"])))
    grid = sv.default_grid(data, given["lattice"], given["shape"], units=units, scaling=None)
    short, long = sorted(target["topol_msize"])
    assert grid.rows <= grid.cols
    assert grid.units == pytest.approx(short * long, rel=0.2)
    if features > 1 and given["eigenvalues"][1] * units < given["eigenvalues"][0]:
        # The Toolbox falls back to a square map for the thinnest data, where ours stays long.
        assert grid.cols > 2 * grid.rows
        return
    # Hex rows are closer together than columns, so turning the map changes the counts by that factor.
    assert grid.rows == pytest.approx(short, abs=1 + 0.16 * short * (grid.lattice == "hex"))


@cases("normalize")
def test_scalings(given, target):
    data, new = given["data"], given["new_data"]
    scaling = Scaling.fit(given["method"], column_statistics(sv.Dataset(data)))
    for (step,), params in zip(scaling.steps, target["params"], strict=True):
        assert_close(step.params, params)
    assert_close(scaling.apply(data), target["normalized"])
    # Beyond the training range, these two continue linearly where the Toolbox clips or fails.
    beyond = {"log": new < np.nanmin(data, 0), "rank": (new < np.nanmin(data, 0)) | (new > np.nanmax(data, 0))}
    same = ~beyond.get(given["method"], np.zeros(new.shape, bool))
    assert_close(scaling.apply(new)[same], np.array(target["new_normalized"], float)[same])
    assert_close(scaling.undo(scaling.apply(new)), np.where(same, np.array(target["new_restored"], float), new))
