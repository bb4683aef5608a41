from functools import cache
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist

import somviewer as sv
from somviewer.core.training.algorithms import snapshots
from tests.core.analysis.cases import blobs, same_partition

_random = np.random.default_rng(0)
UNEVEN = np.vstack([_random.random((1600, 2)) * 0.3, _random.random((400, 2))])
BLOBS, GROUP = blobs(3, 900, 2, gap=15)


@cache
def grown_on_blobs(dimension):
    return sv.grow_cells(BLOBS, units=60, dimension=dimension)


def parts(som):
    return connected_components(coo_array((som.edge_lengths + 1, som.edges.T), (som.units,) * 2), directed=False)[1]


def crossings(som):
    def side(p, q, r):
        return ((q - p).conj() * (r - p)).imag

    a, b = (som.positions @ [1, 1j])[som.edges.T]
    straddles = side(a[:, None], b[:, None], a) * side(a[:, None], b[:, None], b) < -1e-12
    return (straddles & straddles.T).sum() // 2


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_the_mesh_stays_whole_cells(dimension):
    maps = [snapshot.map for snapshot in snapshots(BLOBS, algorithm="cells", units=40, dimension=dimension, every=100)]
    assert (maps[0].units, maps[-1].units) == (dimension + 1, 40)
    for som in maps:
        cells = [frozenset(cell) for cell in som.graph.simplices.tolist()]
        assert {len(cell) for cell in cells} == {dimension + 1}
        assert len(set(cells)) == len(cells)
        assert set().union(*cells) == set(range(som.units))
        assert pdist(som.positions).min() > 0


def test_a_sample_moves_the_winner_and_its_neighbours_only():
    run = [s for s in snapshots(UNEVEN, algorithm="cells", units=12, scaling=None, every=1) if s.step in (1050, 1051)]
    before, after, sample = run[0].map, run[1].map, UNEVEN[run[1].row]
    assert run[1].bmu == before.evaluate([sample]).bmu[0]
    rates = 0.002 * before.graph.adjacent(np.arange(before.units), run[1].bmu)
    rates[run[1].bmu] = 0.06
    assert 2 < np.count_nonzero(rates) < before.units
    assert after.codebook == pytest.approx(before.codebook + rates[:, None] * (sample - before.codebook), abs=1e-12)


def test_hits_follow_the_density_and_error_evens_out_the_error():
    maps = (sv.grow_cells(UNEVEN, units=50, measure=measure, scaling="zscore") for measure in ("hits", "error"))
    by_hits, by_error = (som.evaluate(UNEVEN) for som in maps)

    def in_dense_corner(points):
        return (points < 0.3).all(1).mean()

    def unevenness(ev):
        totals = np.bincount(ev.bmu, ev.distance)
        return totals.std() / totals.mean()

    assert in_dense_corner(by_hits.map.prototypes) == pytest.approx(in_dense_corner(UNEVEN), abs=0.1)
    assert in_dense_corner(by_error.map.prototypes) < in_dense_corner(by_hits.map.prototypes) - 0.1
    assert by_hits.hits.std() < by_error.hits.std()
    assert unevenness(by_error) < 0.8 * unevenness(by_hits)


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_separate_blobs_end_as_separate_meshes(dimension):
    som = grown_on_blobs(dimension)
    assert same_partition(parts(som)[som.evaluate(BLOBS).bmu], GROUP)


def test_sparse_data_does_not_tear_the_mesh():
    assert parts(sv.grow_cells(UNEVEN[-100:], units=60)).max() == 0


def test_a_row_between_two_meshes_has_no_path_and_the_means_stay_finite():
    som = grown_on_blobs(2)
    line = np.linspace(BLOBS[0], BLOBS[1], 2000)
    ev = som.evaluate(line)
    assert ev.unreachable > 0
    assert np.isfinite(ev.goodness)


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_the_layout_is_fit_to_draw(dimension):
    som = grown_on_blobs(dimension)
    assert np.median(np.linalg.norm(np.diff(som.positions[som.edges], axis=1), axis=2)) == pytest.approx(1, abs=0.25)
    assert pdist(som.positions).min() > 0.3
    assert dimension == 3 or crossings(som) <= 2
    pieces = [som.positions[parts(som) == part] for part in range(3)]
    for a, b in combinations(pieces, 2):
        assert np.maximum(a.min(0) - b.max(0), b.min(0) - a.max(0)).max() > 1.5


@pytest.mark.parametrize("options", [{"units": 2}, {"measure": "size"}, {"dimension": 4}, {"seed": -1}])
def test_bad_options_are_refused(options):
    with pytest.raises(sv.InputError, match=next(iter(options))):
        sv.grow_cells(BLOBS, **options)
