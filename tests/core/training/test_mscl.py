from itertools import islice, pairwise

import numpy as np
import pytest

import somviewer as sv
from somviewer.core.training.algorithms import snapshots

_random = np.random.default_rng(1)
SQUARE = _random.random((1500, 2)) * 100
UNEVEN = np.vstack([_random.normal(25, 5, (1200, 2)), SQUARE[:300]])


def test_error_is_more_even_than_with_a_constant_magnitude():
    def unevenness(magnitude):
        ev = sv.train_mscl(UNEVEN, magnitude=magnitude).evaluate(UNEVEN)
        errors = ev.per_unit(ev.distance)
        return errors.std() / errors.mean()

    assert unevenness("error") < 0.75 * unevenness("constant")


def test_a_magnitude_that_is_high_in_one_region_draws_units_there():
    heat = np.where(SQUARE[:, 0] > 70, 1, 0.1)
    heat[::50] = np.nan
    data = sv.Dataset(SQUARE, labels={"heat": heat})

    def share(magnitude):
        return (sv.train_mscl(data, magnitude=magnitude).prototypes[:, 0] > 70).mean()

    assert share("constant") < 0.4
    assert share("heat") > 0.55
    assert share(lambda vector: 1 if vector[0] > 70 else 0.1) > 0.55


def test_each_step_follows_the_documented_rule():
    def magnitude(vector):
        return vector[0] ** 2

    wins, upsets = np.ones(8), 0
    run = snapshots(SQUARE, algorithm="mscl", units=8, magnitude=magnitude, scaling=None, every=1)
    for before, after in pairwise(islice(run, 200)):
        codebook, sample = before.map.codebook.copy(), SQUARE[after.row]
        distances = np.linalg.norm(codebook - sample, axis=1)
        rivals = distances.argsort()[:3]
        winner = min(rivals, key=lambda unit: magnitude(codebook[unit]) * distances[unit])
        wins[winner] += 1
        upsets += winner != rivals[0]
        codebook[winner] += (1 - before.fraction) ** 2 * wins[winner] ** -0.25 * (sample - codebook[winner])
        assert after.bmu == winner
        assert after.map.codebook == pytest.approx(codebook)
    assert upsets > 10


def test_rare_colours_get_a_unit_of_their_own():
    pixels = np.repeat(np.eye(4), [970, 10, 10, 10], axis=0)
    som = sv.train_mscl(pixels, units=4, magnitude="constant", scaling=None)
    assert som.evaluate(pixels).quantization_error == pytest.approx(0, abs=1e-12)


def test_there_is_no_topology_and_every_unit_has_its_own_place():
    ev = sv.train_mscl(SQUARE, units=7).evaluate(SQUARE)
    assert np.isnan([ev.topographic_error, ev.goodness]).all()
    assert len(np.unique(ev.map.positions, axis=0)) == 7


@pytest.mark.parametrize(
    ("magnitude", "message"),
    [
        ("absent", "no column 'absent'"),
        ("word", "holds no numbers"),
        ("signed", "row 2 of 'signed' is -1"),
        ("zero", "no value above 0"),
        (3, "must be 'error'"),
        (lambda vector: -1, "at least 0"),
        (lambda vector: vector, "one finite number"),
    ],
)
def test_a_bad_magnitude_is_explained(magnitude, message):
    data = sv.Dataset(SQUARE[:3], labels={"word": list("abc"), "signed": [1, -1, 1], "zero": [0, 0, np.nan]})
    with pytest.raises(sv.InputError, match=message):
        sv.train_mscl(data, units=2, magnitude=magnitude)
