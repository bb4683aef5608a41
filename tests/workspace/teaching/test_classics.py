"""The classics show what their texts say."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from somviewer.core.teaching.tours import ring_tour
from somviewer.workspace.teaching.playground_state import Playground
from tests.workspace.teaching.stages import Exhibited, Shown


def crossings(points):
    along = np.diff(points, axis=0)

    def sides(ends):
        offsets = ends[None] - points[:-1, None]
        return along[:, None, 0] * offsets[..., 1] - along[:, None, 1] * offsets[..., 0]

    straddles = sides(points[:-1]) * sides(points[1:]) < -1e-18
    return (straddles & straddles.T).sum() // 2


def test_the_animals_sort_themselves():
    shown, masked = Exhibited("animals", 1), Exhibited("animals", 3)
    values, planes = shown.found.data.values, shown.planes
    assert shown.says("{} animals by {} traits".format(*values.shape))
    unit = dict(zip(shown.labels("animal"), shown.found.bmu, strict=True))
    assert (unit["owl"], unit["horse"]) == (unit["hawk"], unit["zebra"])
    assert len(set(unit.values())) == len(np.unique(values, axis=0)) == 14
    assert 0.2 < planes["feathers"][shown.som.u_matrix().argmax()] < 0.8
    assert np.array_equal(planes["feathers"][shown.found.bmu] > 0.5, np.arange(16) < 7)
    assert planes["feathers"] == pytest.approx(planes["2 legs"])
    assert planes["feathers"] == pytest.approx(1 - planes["hair"])
    hunts = planes["hunts"] > 0.5
    assert connected_components(shown.som.edge_matrix[hunts][:, hunts])[0] == 1
    assert np.ptp(planes["feathers"][hunts]) > 0.9
    names, bmu = masked.labels("animal"), masked.found.bmu
    assert masked.som.mask.tolist() == [0] * 9 + [1] * 4
    assert [(names[a], names[b]) for a in range(7) for b in range(7, 16) if bmu[a] == bmu[b]] == [("hen", "cow")]
    assert not values[np.isin(names, ["hen", "cow"]), 9:].any()


def test_the_welfare_map_has_one_main_axis_and_finds_the_continents():
    shown, worst = Exhibited("welfare", 1), Exhibited("welfare", 3)
    found, continents = shown.found, shown.labels("continent")
    assert shown.says(f"has {found.mapped_rows} countries")
    gaps = shown.som.grid.squared_distances(found.bmu[:, None], found.bmu) + np.diag(np.full(len(continents), np.inf))
    nearest = gaps == gaps.min(1, keepdims=True)
    assert ((nearest & (continents[:, None] == continents)).sum(1) / nearest.sum(1)).mean() > 0.5
    assert np.corrcoef(shown.som.codebook.mean(1), shown.som.codebook.T)[0].min() > 0.8
    row = worst.exhibit.row
    assert row == found.distance.argmax()
    assert round(found.distance[row] / found.quantization_error) == 3
    first, last = found.data.values[:, [3, 5]].T
    assert (worst.labels("country")[row], last.argmin()) == ("Congo, Dem. Rep.", row)
    assert worst.says(f"${first[row]:.0f} a head to ${last[row]:.0f}")
    assert round(3 * last[row] / first[row]) == 1


def test_each_digit_gets_a_region_but_not_a_unit():
    def counts(shown):
        table = np.zeros((shown.som.units, 10), int)
        np.add.at(table, (shown.found.bmu, shown.labels("digit").astype(int)), 1)
        return table

    large, small = Exhibited("digits", 2), Exhibited("digits", 3)
    assert Exhibited("digits", 1).says(f"{len(large.found.bmu):,} rows", f"{len(large.som.names)} pixels")
    for shown in (large, small):
        assert shown.says(f"{counts(shown).max(1).sum() / 1000:.0%}")
    assert set(counts(large).argmax(1)) == set(range(10))
    assert counts(small)[:, 4].argmax() == counts(small)[:, 6].argmax()


def test_the_ring_beats_the_nearest_city_rule_only_from_a_wide_radius():
    for number, is_crossed in ((1, False), (2, True)):
        shown, playground = Shown("salesman", number), Playground()
        playground.setup, playground.toy, playground.run = shown.page.setup, shown.toy, shown.run
        cities = shown.toy.rows[ring_tour(shown.som, shown.toy.rows)]
        closed = np.vstack([cities, cities[0]])
        length = f"{np.hypot(*np.diff(closed, axis=0).T).sum():.2f}"
        assert shown.says(f"{length} long")
        assert playground.scene.headline == f"The tour is {length} long. Always going to the nearest city: 6.00"
        assert (crossings(closed) > 0) == is_crossed
        assert shown.qe < 0.01
    assert Shown("salesman", 1).says("gives 6.00")


def test_a_chain_fills_the_square_without_crossing_itself():
    neat, scribble = Shown("peano", 2), Shown("peano", 3)
    assert crossings(neat.som.codebook) == 0
    assert crossings(scribble.som.codebook) > 100
    assert max(neat.qe, scribble.qe) < 0.05
    assert neat.says(f"{neat.probe().steps} steps")
    assert scribble.says(f"{scribble.te:.0%}")
