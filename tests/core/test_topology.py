import itertools
import math

import numpy as np
import pytest

import somviewer as sv
from tests.core import slow

GRIDS = [sv.Grid(3, 4), sv.Grid(4, 4, "rect", "torus"), sv.Grid(1, 7)]


def squared_distance(a, b, mask):
    shared = ~np.isnan(a + b) & (mask > 0)
    return ((a - b) ** 2 * mask)[shared].sum() * mask.sum() / mask[shared].sum() if shared.any() else math.inf


def slow_rank_measure(near_in, ranked_in, k):
    """One minus the penalty of those among the k nearest in one space, by their rank in the other, over all ties."""
    count, total = len(near_in), 0

    def ranks(distances, i, j):
        others = np.delete(distances[i], i)
        return range((others < distances[i, j]).sum() + 1, (others <= distances[i, j]).sum() + 1)

    for i, j in itertools.permutations(range(count), 2):
        pairs = list(itertools.product(ranks(near_in, i, j), ranks(ranked_in, i, j)))
        total += sum(rank - k for near, rank in pairs if near <= k < rank) / len(pairs)
    return 1 - 2 * total / (count * k * (2 * count - 3 * k - 1))


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("kind", ["plain", "gaps", "ties"])
def test_rank_measures_equal_the_definition(grid, kind):
    values, mask = slow.clustered(40, 4), np.array([1, 2, 0, 0.5])
    values = {"plain": values, "gaps": slow.with_gaps(values, 0.25), "ties": values.round()}[kind]
    som = sv.train(values, grid, mask=mask, scaling=None)
    ev = som.evaluate(values)
    rows, bmu = values[ev.is_mapped], ev.bmu[ev.is_mapped]
    in_data = np.array([[squared_distance(a, b, mask) for b in rows] for a in rows])
    on_map = grid.squared_distances(bmu[:, None], bmu)
    for k, found in ((10, (ev.trustworthiness, ev.neighbourhood_preservation)), (3, ev.rank_measures(3))):
        assert found == pytest.approx((slow_rank_measure(on_map, in_data, k), slow_rank_measure(in_data, on_map, k)))


@pytest.mark.parametrize("grid", GRIDS)
def test_the_topographic_product_equals_the_definition(grid):
    mask = np.array([1, 2, 0])
    som, total = sv.Map(grid, np.random.default_rng(0).normal(size=(grid.units, 3)), mask), 0
    for j in range(grid.units):
        data = {u: math.sqrt((som.codebook[u] - som.codebook[j]) ** 2 @ mask) for u in range(grid.units) if u != j}
        lattice = {u: math.sqrt(grid.squared_distances(u, j)) for u in data}
        by_lattice = sorted(data, key=lambda u: (lattice[u], data[u]))
        ratios = [
            data[a] / data[v] * lattice[a] / lattice[v]
            for a, v in zip(by_lattice, sorted(data, key=data.get), strict=True)
        ]
        total += sum(math.log(math.prod(ratios[:k]) ** (1 / (2 * k))) for k in range(1, grid.units))
    assert som.topographic_product == pytest.approx(total / (grid.units * (grid.units - 1)))


def test_a_perfect_map_and_one_with_too_few_dimensions():
    grid = sv.Grid(6, 6, "rect")
    assert sv.Map(grid, grid.positions).topographic_product == pytest.approx(0, abs=1e-12)
    square = np.random.default_rng(0).random((800, 2))
    sheet, chain = (sv.train(square, each).evaluate(square) for each in (grid, sv.Grid(1, 36)))
    assert chain.topographic_product < -0.03 < sheet.topographic_product
    assert chain.neighbourhood_preservation < sheet.neighbourhood_preservation


def test_explained_variance_equals_the_definition():
    values, mask = slow.with_gaps(slow.clustered(200, 4), 0.2) + 1e6, np.array([1, 2, 0, 0.5])
    som = sv.train(values[:100], mask=mask, scaling=None)
    ev = som.evaluate(values)
    rows = values[ev.is_mapped]
    left = np.nansum((rows - som.codebook[ev.bmu[ev.is_mapped]]) ** 2 * mask)
    assert ev.explained_variance == pytest.approx(1 - left / np.nansum((rows - np.nanmean(rows, 0)) ** 2 * mask))


def test_where_they_are_undefined():
    values = slow.clustered(100, 2)
    names = ("explained_variance", "trustworthiness", "neighbourhood_preservation", "topographic_product")

    def defined(som, rows):
        summary = sv.quality_summary(som.evaluate(rows))
        return [summary[name] is not None for name in names]

    assert defined(sv.grow_cells(values, units=12), values) == [True] * 4
    assert defined(sv.train_mscl(values, units=5), values) == [True, False, False, False]
    for rows in (values[:1], np.full((5, 2), np.nan)):
        assert defined(sv.train(values), rows) == [False, False, False, True]
