from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import somviewer as sv
from somviewer.core.data.columns import Categories
from tests.core.analysis.cases import blobs, evaluation


def chain(values, **labels):
    return sv.Map(sv.Grid(1, 3), [[0], [10], [20]]).evaluate(
        sv.Dataset(np.array(values, float)[:, None], labels=labels)
    )


def test_class_counts_equal_a_tally(ev):
    counts, names = sv.class_counts(ev, ev.data.column("kind").categories)
    tally = Counter(zip(ev.bmu, ev.data.labels["kind"], strict=True))
    assert names == ["x", "y", "z", "(none)"]
    assert counts.tolist() == [[tally[unit, kind] for kind in ("x", "y", "z", "")] for unit in range(ev.map.units)]


def test_rare_classes_are_pooled_apart_from_a_class_called_other():
    classes = Categories.of(["z", "z", "z", "other", "other", "b", "c", "unmapped"])
    counts, names = sv.class_counts(chain([0, 0, 10, 10, 10, 20, 20, np.nan]), classes, most=2)
    assert names == ["other", "z", "other (2)"]
    assert counts.tolist() == [[0, 2, 0], [2, 1, 0], [0, 0, 2]]


def test_labels_by_vote_and_by_name():
    ev = chain([1, 2, 0.5, 0, 11, 12], word=["b", "b", "a", "", "d", "c"], size=[2, 2, 1.5, np.nan, 10, 9], no=[""] * 6)
    assert sv.unit_labels(ev, "word") == ["b", "c", ""]
    assert sv.unit_labels(ev, "word", "name") == ["a +3", "d +1", ""]
    assert sv.unit_labels(ev, "size") == ["2", "9", ""]
    assert sv.unit_labels(ev, "size", "name") == ["1.5 +3", "10 +1", ""]
    assert sv.unit_labels(ev, "no") == sv.unit_labels(ev, "no", "name") == ["", "", ""]


@pytest.mark.parametrize("kind", ["hex", "rect torus", "chain"])
def test_hit_density_is_a_weighted_mean(kind):
    ev = evaluation(kind)
    units = np.arange(ev.map.units)
    weights = np.exp(-ev.map.grid.squared_distances(units[:, None], units) / (2 * 1.5**2))
    assert sv.hit_density(ev, 1.5) == pytest.approx(weights @ ev.hits / weights.sum(1), rel=1e-5)


def test_no_smoothing_gives_the_hits(ev):
    assert sv.hit_density(ev, 0) == pytest.approx(ev.hits)


def test_hit_density_stays_within_a_part_of_a_mesh():
    som = evaluation("parted mesh").map
    density = sv.hit_density(som.evaluate(som.codebook[[4, 4]]))
    assert density == pytest.approx(
        np.array([0, 0, 0, 0, 2, 2 * np.exp(-0.5), 2 * np.exp(-0.5)]) / (1 + 2 * np.exp(-0.5))
    )


def test_p_matrix_counts_the_rows_within_the_pareto_radius(ev):
    rows = np.where(np.isnan(ev.data.values), ev.map.codebook[ev.bmu], ev.data.values)[ev.is_mapped]
    distances = pdist(rows, w=ev.map.mask)
    radius = np.quantile(distances[distances > 0], 0.18)
    assert sv.p_matrix(ev).tolist() == (cdist(ev.map.codebook, rows, w=ev.map.mask) <= radius).sum(1).tolist()


def test_a_sampled_p_matrix_is_scaled_to_all_rows():
    ev = chain(np.random.default_rng(0).uniform(0, 20, 30_000))
    radius = 20 * (1 - np.sqrt(1 - 0.18))
    assert sv.p_matrix(ev) == pytest.approx(np.array([1, 2, 1]) * radius / 20 * 30_000, rel=0.1)


def test_u_star_lowers_dense_units_and_raises_sparse_ones():
    data = blobs(2)[0]
    ev = sv.train(data, sv.Grid(5, 8)).evaluate(data)
    density, factor = sv.p_matrix(ev), sv.u_star_matrix(ev) / ev.map.u_matrix().ravel()
    assert factor[density.argmax()] == 0
    assert ((factor > 1) == (density < density.mean())).all()


@pytest.mark.parametrize("values", [[np.nan, np.nan], [5], [5, 5, 5]])
def test_densities_of_degenerate_data_are_finite(values):
    assert sv.u_star_matrix(chain(values)).tolist() == [10, 10, 10]


@pytest.mark.parametrize("size", [1, 1e-170])
def test_planes_are_ordered_by_likeness(size):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 30))
    order = sv.order_planes(
        sv.Map(sv.Grid(5, 6), size * np.column_stack([a, 0 * a + 0.1, b, noise / 9 - a, b + noise / 9]))
    )
    assert {frozenset(order[:2]), frozenset(order[2:4])} == {frozenset({0, 3}), frozenset({2, 4})}
    assert order[4] == 1


def test_bad_arguments_are_named():
    ev = evaluation("hex")
    with pytest.raises(sv.InputError, match="no column 'sort'"):
        sv.unit_labels(ev, "sort")
    with pytest.raises(sv.InputError, match="radius"):
        sv.hit_density(ev, -1)
    with pytest.raises(sv.InputError, match="one per row"):
        sv.class_counts(ev, Categories.of("ab"))
