from dataclasses import replace

import numpy as np
import pytest

from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.maps.mesh import Mesh
from somviewer.core.teaching.probing import probe
from somviewer.core.teaching.toys import make_toy
from somviewer.core.training.algorithms import snapshots
from somviewer.workspace.teaching.lessons import LESSONS
from somviewer.workspace.teaching.playground_state import PART_SECONDS, Playground
from somviewer.workspace.teaching.run import MARKS, Dials, Run, Setup
from somviewer.workspace.teaching.scene import spelled_out
from tests.workspace.teaching.stages import come_to_rest


def go_to(playground, mark):
    playground.seek(playground.run.marks[mark])
    come_to_rest(playground)
    return playground.run.now.maps[0].codebook


@pytest.fixture
def playground():
    made = Playground()
    made.change(points=200, grid=Grid(4, 4))
    return made


@pytest.mark.parametrize("algorithm", ["sequential", "batch"])
def test_a_run_in_pieces_equals_one_training(algorithm):
    setup, toy = Setup(grid=Grid(4, 4), algorithm=algorithm, scaling="zscore", ignored=1), make_toy("ring", 200)
    run = Run(setup, toy)
    run.finish(Dials())
    options = {"epochs": 40} if setup.is_batch else {"epochs": 100, "shuffle": False, "learning_rate_decay": "power"}
    rows = toy.rows[np.random.default_rng(0).permutation(200)]
    *_, whole = snapshots(rows, setup.grid, algorithm=algorithm, init="random", radius=(2, 0.5), mask=[1, 0], **options)
    assert run.now.maps[0].codebook == pytest.approx(whole.map.codebook)
    assert len(run.history) == len(run.errors) <= MARKS + 1


def test_winding_back_shows_the_past_and_playing_on_repeats_it(playground):
    early, late = go_to(playground, 10), go_to(playground, 20)
    assert go_to(playground, 10) is early
    assert go_to(playground, 20) is late
    go_to(playground, 10)
    while playground.run.now.step < playground.run.marks[20]:
        playground.step()
    assert playground.run.now.maps[0].codebook == pytest.approx(late)


def test_a_slider_changes_the_future_and_not_the_past(playground):
    early, late = go_to(playground, 10), go_to(playground, 20)
    go_to(playground, 10)
    playground.hold(radius=0.2, rate=0.1)
    playground.step()
    now = playground.run.now
    moved = (now.maps[0].codebook - early) / (playground.toy.rows[now.row] - early)
    assert moved == pytest.approx(np.outer(np.arange(16) == now.last.bmu, [0.1, 0.1]), abs=1e-5)
    assert len(playground.run.history) == 11
    assert go_to(playground, 20) != pytest.approx(late)
    assert go_to(playground, 10) is early


def test_a_slow_step_shows_the_move_that_is_then_made(playground):
    before = playground.run.now.maps[0].codebook
    for part in range(3):
        playground.slow_step()
        assert (playground.slow.part, playground.run.now.step) == (part, 0)
    playground.hold(radius=1.0)
    playground.slow_step()
    come_to_rest(playground)
    slow = playground.slow
    row, winner, radius, rate = slow.facts
    sample = playground.toy.rows[row]
    assert (winner, radius, playground.run.now.step) == (np.hypot(*(before - sample).T).argmin(), 1, 1)
    assert slow.prototypes == pytest.approx(before + rate * slow.neighbourhood[:, None] * (sample - before))


@pytest.mark.parametrize("algorithm", ["sequential", "batch"])
@pytest.mark.parametrize(
    "changes", [{}, {"kernel": "bubble"}, {"data": "parcels", "scaling": "zscore", "ignored": 0}, {"data": "rgb"}]
)
def test_the_worked_numbers_add_up_to_what_training_did(playground, algorithm, changes):
    playground.change(algorithm=algorithm, **changes)
    go_to(playground, 3)
    formulas = []
    for _ in range(4):
        playground.slow_step()
        formulas.append(playground.slow.formula)
    slow, new = playground.slow, playground.run.now.maps[0].codebook
    weights, old = slow.neighbourhood, slow.som.codebook
    if algorithm == "batch":
        assert new[slow.centre] == pytest.approx(
            weights * slow.hits @ np.nan_to_num(slow.means) / (weights @ slow.hits)
        )
    else:
        assert slow.distances.argmin() == slow.centre
        assert new == pytest.approx(old + slow.facts[3] * weights[:, None] * (slow.sample - old))
    cells = slow.table[-1].cells
    shown = np.array([cell.strip("()").replace("−", "-").split(",") for cell in cells], float)
    assert shown == pytest.approx(new[slow.listed], abs=0.05 * np.abs(new - old).max())
    assert formulas[-1].rpartition("= ")[2] in cells


def test_an_outcome_shows_only_beside_the_run_that_it_describes(playground):
    playground.teach(LESSONS["overfit"], 3)
    assert (playground.awaits_prediction, playground.is_moving, playground.outcome) == (True, False, "")
    playground.next_move()
    assert (playground.is_playing, playground.outcome) == (True, "")
    # A second press, while the run hurries to its end, must not turn the page past the answer.
    playground.next_move()
    playground.next_move()
    come_to_rest(playground)
    assert playground.outcome == LESSONS["overfit"][3].outcome
    go_to(playground, 5)
    assert playground.outcome == ""
    playground.hold(radius=3.0)
    go_to(playground, -1)
    assert (playground.has_strayed, playground.outcome) == (True, "")
    playground.next_move()
    assert playground.shown is LESSONS["scaling"][0]
    playground.turn(-1)
    assert playground.awaits_prediction


def test_the_slowest_speed_plays_the_parts_in_turn(playground):
    playground.speed, parts = 0, []
    playground.toggle_play()
    for _ in range(6):
        playground.tick(PART_SECONDS)
        parts.append(playground.slow.part)
    assert parts == [0, 1, 2, 3, 0, 1]


def test_play_keeps_its_pace_stops_at_the_end_and_starts_over(playground):
    playground.change(algorithm="batch")
    playground.speed = 1
    playground.toggle_play()
    for _ in range(12):
        playground.tick(0.25)
    assert playground.run.now.step == 3
    come_to_rest(playground)
    assert playground.run.is_over
    playground.toggle_play()
    assert (playground.is_playing, playground.run.now.step) == (True, 0)


def test_a_lesson_undoes_what_a_slider_did(playground):
    def end_of_page():
        playground.teach(LESSONS["overfit"])
        come_to_rest(playground)
        return playground.run.now.maps[0].codebook

    first = end_of_page()
    go_to(playground, 3)
    playground.hold(radius=9.0)
    go_to(playground, -1)
    playground.hold(radius=None)
    assert np.array_equal(end_of_page(), first)


def test_relatives_end_as_they_do_alone():
    toy = make_toy("blobs", 200)
    run = Run(Setup(grid=Grid(2, 3), algorithm="batch", beside=("cells", "mscl")), toy)
    twin = run.fork()
    twin.finish(Dials())
    for algorithm, som in zip(("cells", "mscl"), twin.now.maps[1:], strict=True):
        *_, alone = snapshots(toy.rows, algorithm=algorithm, units=6, scaling=None)
        assert np.array_equal(som.codebook, alone.map.codebook)
    assert len(run.history) == 1


def test_the_sum_is_spelled_out_with_and_without_a_path():
    toy, places = make_toy("square", 10), np.array([[0.0, 0], [0, 4], [1, 4], [1, 0]])
    chain = Map(Grid(1, 4, "rect"), places)
    parted = replace(chain, graph=Mesh(places, np.array([[0, 1], [2, 3]])))
    unlinked = replace(chain, graph=Mesh(places, np.empty((0, 2), int)))
    assert [spelled_out(som, probe(som, toy, (0.254, 0))) for som in (chain, parted, unlinked)] == [
        ("0.25 to the BMU + 9.00 along the map = 9.25", "1 and 2 are 3 steps apart: a topographic error."),
        ("0.254 to the BMU, and no path", "1 and 2 lie in parted meshes: a topographic error."),
        ("0.254 to the BMU", "No links, so no topographic error."),
    ]
