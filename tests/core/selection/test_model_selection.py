import itertools
import pickle
import threading
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.core.chunks import using_threads
from somviewer.core.data.statistics import data_hash
from somviewer.core.progress import Cancelled, observing
from somviewer.core.selection import trials
from somviewer.core.selection.candidate_table import headings, table_lines
from somviewer.resources import resource
from tests.core import slow
from tests.core.stored import lazy_dataset

VALUES = slow.with_gaps(slow.clustered(200, 4), 0.05)
GRIDS = [sv.Grid(3, 4), sv.Grid(4, 6, "rect", "torus")]
QUICK = {"restarts": 3, "epochs": 4}


def figures(selection):
    return [(c.number, c.seed, c.distortion, c.goodness, c.map.codebook.tobytes()) for c in selection.candidates]


@pytest.fixture(scope="module")
def wide():
    return sv.select_map(VALUES, GRIDS, radii=(0.5, 1.5), kernels=("gaussian", "bubble"), mask=[1, 2, 0, 1], **QUICK)


def test_the_two_stages(wide):
    assert (len(wide.candidates), wide.planned, wide.partial) == (24, 24, False)
    winners = []
    for combination in itertools.product(GRIDS, ("gaussian", "bubble"), (0.5, 1.5)):
        alike = [c for c in wide.candidates if (c.map.grid, c.map.kernel, c.map.last_radius) == combination]
        assert [c.map.settings["init"] for c in alike] == ["pca", "random", "random"]
        winners.append(min(alike, key=lambda c: c.map.distortion(VALUES)))
    assert set(wide.winners) == set(winners)
    assert wide.best is min(winners, key=lambda c: c.map.evaluate(VALUES).goodness).map


def test_a_start_that_loses_stage_one_cannot_win_on_goodness(wide):
    loser = next(c for c in wide.candidates if not wide.stages_won(c))
    flattered = [replace(c, goodness=0.0) if c is loser else c for c in wide.candidates]
    assert replace(wide, candidates=flattered).winner is wide.winner


def test_each_candidate_has_the_measures_of_its_map(wide):
    for each in wide.candidates:
        found, terms = each.map.evaluate(VALUES), each.map.distortion_terms(VALUES, each.kernel, each.radius)
        assert (each.accuracy, each.ordering, each.distortion) == (terms.accuracy, terms.ordering, terms.total)
        for name in ("quantization_error", "topographic_error", "goodness"):
            assert getattr(each, name) == getattr(found, name)


@pytest.mark.parametrize(
    "options", [{}, {"algorithm": "sequential"}, {"weights": np.arange(200) % 3, "scaling": "rank", "first_radius": 3}]
)
def test_each_candidate_is_what_train_gives(options):
    for each in sv.select_map(VALUES, GRIDS, restarts=2, epochs=2, seed=7, **options).candidates:
        again = sv.train(VALUES, each.grid, mask=each.map.mask, **each.map.settings)
        assert_array_equal(each.map.prototypes, again.prototypes)
        assert (each.map.training.data_hashes, each.map.settings.keys()) == (
            again.training.data_hashes,
            again.settings.keys(),
        )


@pytest.mark.parametrize("name", ["iris.csv", "penguins.csv"])
@pytest.mark.parametrize("size", [None, sv.Grid(4, 3), sv.Grid(6, 9, "rect", "cylinder")])
def test_the_default_search_keeps_the_size_and_never_loses_to_plain_training(name, size):
    data = sv.read_data(resource("examples", name))
    selection, plain = sv.select_map(data, size=size, seed=3), sv.train(data, size, seed=3)
    assert_array_equal(selection.reference.map.codebook, plain.codebook)
    best, usual = selection.best.evaluate(data), plain.evaluate(data)
    assert best.goodness <= usual.goodness
    assert best.topographic_error <= usual.topographic_error
    assert all(abs(each.grid.units / plain.units - 1) <= 0.1 for each in selection.candidates)
    assert len({each.grid for each in selection.candidates}) > 1
    assert len({each.radius for each in selection.candidates}) == 3
    assert (selection.best.names, selection.notes) == (data.names, [])
    assert "plain training" in selection.reason


def test_a_cheaper_start_does_not_displace_plain_training_for_a_worse_map():
    selection = sv.select_map(VALUES, **QUICK)
    plain, *others = selection.candidates
    cheap = [replace(each, accuracy=0.0, ordering=0.0, goodness=plain.goodness + 1) for each in others]
    assert replace(selection, candidates=[plain, *cheap]).winner is plain


@pytest.mark.parametrize("rows", [2, 5, 9, 30, 150, 2000])
@pytest.mark.parametrize("shape", ["sheet", "torus"])
def test_the_size_curve_is_plain_training_at_sizes_that_cannot_memorise(rows, shape):
    values = slow.clustered(rows, 3)
    curve = sv.select_map(values, restarts=1, epochs=2, shape=shape).size_curve
    grids, usual = [each.grid for each in curve], sv.default_grid(values, shape=shape)
    assert usual in grids
    assert all(grid.units <= max(4, rows // 2) and grid.shape == shape for grid in grids)
    assert rows < 2000 or grids[0].units < usual.units < grids[-1].units
    for each in curve:
        assert_array_equal(each.map.codebook, sv.train(values, each.grid, epochs=2).codebook)


def test_a_project_keeps_the_size_curve(tmp_path):
    data, selection = sv.Dataset(VALUES), sv.select_map(VALUES, restarts=1, epochs=2)
    sv.write_project(sv.Project((data,), searches={data.name: selection}), tmp_path / "search.som.h5")
    again = sv.read_project(tmp_path / "search.som.h5").searches[data.name]
    assert (figures(again), again.reason) == (figures(selection), selection.reason)
    assert [each.map.codebook.tobytes() for each in again.size_curve] == [
        each.map.codebook.tobytes() for each in selection.size_curve
    ]


def test_a_twisted_map_loses_to_an_ordered_one(monkeypatch):
    square, grid = np.random.default_rng(0).random((1500, 2)), sv.Grid(8, 8, "rect")
    y, x = np.mgrid[0:1:8j, 0:1:8j].reshape(2, -1)
    bow_tie = np.column_stack([x, 0.5 + (y - 0.5) * (2 * x - 1)])

    def train(data, grid, init, **options):
        return sv.train(data, grid, init=bow_tie if init == "pca" else np.column_stack([x, y]), **options)

    monkeypatch.setattr(trials, "train", train)
    selection = sv.select_map(square, grid, restarts=2, first_radius=1, epochs=5, scaling=None)
    twisted, ordered = selection.candidates
    assert twisted.topographic_error > ordered.topographic_error
    assert twisted.distortion > ordered.distortion
    assert twisted.goodness > ordered.goodness
    assert selection.winner is ordered


WAYS = {
    "on threads": ("_FEWEST_VALUES", 0),
    "in turn": ("_MOST_VALUES", 0),
    "as for small data": ("_MOST_VALUES", 2**24),
}


@pytest.mark.parametrize(("threads", "way"), [(1, "in turn"), (3, "on threads"), (3, "in turn")])
def test_the_seed_alone_decides(monkeypatch, threads, way):
    expected = figures(sv.select_map(VALUES, GRIDS, holdout=0.2, **QUICK))
    monkeypatch.setattr(trials, *WAYS[way])
    with using_threads(threads):
        assert figures(sv.select_map(VALUES, GRIDS, holdout=0.2, **QUICK)) == expected
        assert figures(sv.select_map(VALUES, GRIDS, holdout=0.2, seed=1, **QUICK)) != expected


@pytest.mark.parametrize(("rows", "threads_used"), [(100, 1), (10_000, 2)])
def test_larger_data_trains_a_candidate_on_each_thread(monkeypatch, rows, threads_used):
    run, seen, together = trials.Trial.run, set(), threading.Barrier(threads_used, timeout=30)

    def meet_then_run(trial, recipe):
        seen.add(threading.get_ident())
        together.wait()
        return run(trial, recipe)

    monkeypatch.setattr(trials.Trial, "run", meet_then_run)
    with using_threads(2):
        sv.select_map(slow.clustered(rows, 8), GRIDS, restarts=1, epochs=1)
    assert len(seen) == threads_used


def test_ties_go_to_the_lower_number_in_any_order(wide):
    tied = [replace(c, accuracy=1.0, ordering=1.0, goodness=1.0) for c in reversed(wide.candidates)]
    assert [c.number for c in replace(wide, candidates=tied).winners] == list(range(1, 9))


def test_held_out_rows_are_measured_and_never_trained_on():
    selection = sv.select_map(VALUES, GRIDS, holdout=0.25, **QUICK)
    held, rest = VALUES[selection.held_out], np.delete(VALUES, selection.held_out, 0)
    assert (len(held), selection.trained_rows) == (50, 150)
    assert selection.best.training.data_hashes == (data_hash(sv.Dataset(rest)), data_hash(sv.Dataset(VALUES)))
    assert sv.calibrate(selection.best, VALUES, 0.5).limit > np.median(selection.best.evaluate(VALUES).distance)
    assert_array_equal(selection.best.prototypes, sv.retrain(selection.best, rest).prototypes)
    for each in selection.candidates:
        assert (each.goodness, each.distortion) == (each.map.evaluate(held).goodness, each.map.distortion(rest))
    assert "held-out rows" in selection.reason
    assert "trained on 150 rows, without the 50 held out" in selection.notes[-1]


@pytest.mark.parametrize("holdout", [None, 0.2])
def test_rows_of_weight_zero_have_no_say(holdout):
    values, weights = VALUES, np.arange(200) % 4
    options = {"weights": weights, "scaling": None, "holdout": holdout, **QUICK}
    selection = sv.select_map(values, GRIDS, **options)
    assert weights[selection.held_out].all()
    counted = np.delete(values, np.union1d(selection.held_out, np.flatnonzero(weights == 0)), 0)
    assert selection.winner.distortion == selection.best.distortion(counted)


def test_candidates_hold_nothing_that_grows_with_the_rows():
    values = slow.clustered(5000, 2)
    few, many = (
        len(pickle.dumps(sv.select_map(values, 6, restarts=n, epochs=1, weights=np.ones(5000), scaling="rank")))
        for n in (1, 9)
    )
    assert (many - few) / 8 < 2000


def test_rows_in_a_file_give_the_same_selection(tmp_path):
    options = {"holdout": 0.2, "weights": np.arange(200) % 5, **QUICK}
    lazy = sv.select_map(lazy_dataset(VALUES, tmp_path), GRIDS, **options)
    assert figures(lazy) == figures(sv.select_map(VALUES, GRIDS, **options))


def test_progress_can_stop_it_once_every_combination_has_a_start():
    seen = []
    stopped = sv.select_map(VALUES, GRIDS, progress=lambda so_far: seen.append(so_far) or len(seen) < 2, **QUICK)
    assert [len(each.candidates) for each in seen] == [1, 2]
    assert [c.grid for c in stopped.candidates] == GRIDS
    assert stopped.notes[0] == "Only 2 of 6 candidates are trained."


@pytest.mark.parametrize("way", WAYS)
def test_cancelling_keeps_the_finished_candidates_and_no_half_trained_one(monkeypatch, way):
    monkeypatch.setattr(trials, *WAYS[way])
    fractions = []

    def cancel_once(fraction):
        fractions.append(fraction)
        if sum(each > 0.4 for each in fractions) == 1 and fraction > 0.4:
            raise Cancelled

    with observing(cancel_once):
        stopped = sv.select_map(VALUES, GRIDS, **QUICK)
    assert figures(stopped) == figures(sv.select_map(VALUES, GRIDS, **QUICK))[:2]


def test_cancelling_before_the_first_candidate():
    def cancel(fraction):
        if fraction > 0:
            raise Cancelled

    with observing(cancel), pytest.raises(Cancelled):
        sv.select_map(VALUES, GRIDS, **QUICK)


def test_what_it_says(wide):
    def with_best(units):
        return replace(wide, candidates=[replace(c, goodness=1.0 + (c.grid.units != units)) for c in wide.candidates])

    assert "simply the largest" in with_best(24).notes[0]
    assert with_best(12).notes == []
    assert wide.reason.startswith(f"Candidate {wide.winner.number} ({wide.best.grid}, {wide.best.kernel}")
    assert "lowest cost of its 3 starts and the best (lowest) goodness of the 8 stage 1 winners" in wide.reason
    alone = sv.select_map(VALUES, 12, restarts=1, epochs=1)
    assert (alone.reason.endswith("is the only one."), alone.notes) == (True, [])


def test_the_table_sorts_by_value(wide):
    titles = [each.title for each in headings(wide)]
    assert [cells[titles.index("Result")] for _, cells in table_lines(wide)] == ["best"] + ["stage 1"] * 7 + [""] * 16
    assert [c.number for c, _ in table_lines(wide, "No.", True)] == list(range(24, 0, -1))
    assert [c.distortion for c, _ in table_lines(wide, "Cost")] == sorted(c.distortion for c in wide.candidates)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grids": []}, "at least one map size"),
        ({"grids": (8, 12)}, r"Grid\(8, 12\)"),
        ({"grids": ["8x12"]}, "number of units"),
        ({"grids": [12], "size": 12}, "either"),
        ({"kernels": ["gauss"]}, "Unknown kernel"),
        ({"radii": [-1]}, "radius"),
        ({"radii": [3], "first_radius": 2}, "smaller than the last"),
        ({"restarts": 0}, "number of starts"),
        ({"restarts": 10**9}, "beyond the limit"),
        ({"holdout": 20}, "such as 0.2"),
        ({"holdout": 0.999}, "Hold out less"),
        ({"init": "pca"}, "does not take 'init'"),
        ({"algorithm": "cells"}, "Unknown algorithm"),
        ({"progress": True}, "function"),
        ({"client": "here"}, "Client"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(sv.InputError, match=message):
        sv.select_map(VALUES, **options)
