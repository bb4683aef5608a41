from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import cdist

import somviewer as sv
from somviewer.core.segmentation.clusters import METHODS
from somviewer.core.segmentation.kmeans import kmeans
from tests.core.analysis.cases import blobs, evaluation, same_partition


def slow_ward(som, weights):
    """Every partition, by trying each merge of touching clusters."""

    def cost(pair):
        a, b = (labels == each for each in pair)
        gap = np.average(som.codebook[a], 0, weights[a]) - np.average(som.codebook[b], 0, weights[b])
        return gap**2 @ som.mask / (1 / weights[a].sum() + 1 / weights[b].sum())

    labels, edges = np.arange(som.units), som.edges if len(som.edges) else list(combinations(range(som.units), 2))
    yield labels
    while pairs := {(labels[a], labels[b]) for a, b in edges if labels[a] != labels[b]}:
        kept, merged = min(pairs, key=cost)
        labels = np.where(labels == merged, kept, labels)
        yield labels


def test_ward_equals_the_slow_version(ev):
    weights = ev.hits + 1.0
    clustering, partitions = sv.Clustering(ev.map, hits=weights), list(slow_ward(ev.map, weights))
    assert (clustering.fewest, clustering.most) == (len(set(partitions[-1])), ev.map.units)
    for labels in partitions:
        assert same_partition(clustering.labels(len(set(labels))), labels)


def test_without_edges_it_is_plain_ward():
    som = evaluation("no edges").map
    assert same_partition(sv.cluster_units(som, 3), fcluster(ward(som.codebook * np.sqrt(som.mask)), 3, "maxclust"))


def test_ward_joins_only_what_touches_and_kmeans_what_is_alike():
    sheet, ring = (sv.Map(sv.Grid(1, 5, shape=shape), [[0], [1], [9], [10], [0.5]]) for shape in ("sheet", "cylinder"))
    assert same_partition(sv.cluster_units(sheet, 3), "aabbc")
    assert same_partition(sv.cluster_units(ring, 2), "aabba")
    assert same_partition(sv.cluster_units(sheet, 2, "kmeans"), "aabba")


@pytest.mark.parametrize("method", METHODS)
def test_every_count_uses_every_number(ev, method):
    clustering = sv.Clustering(ev.map, method, hits=ev.hits)
    assert clustering.fewest <= clustering.suggested <= clustering.most
    for count in range(clustering.fewest, clustering.most + 1):
        assert set(clustering.labels(count)[ev.hits > 0]) == set(range(count))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [2, 3, 5, 7])
def test_the_obvious_groups_are_suggested(method, count):
    data, group = blobs(count)
    ev = sv.train(data, scaling=None).evaluate(data)
    assert same_partition(sv.cluster_units(ev.map, method=method, hits=ev.hits)[ev.bmu], group)


def test_one_more_cluster_leaves_the_others_their_numbers():
    som = sv.train(blobs(4)[0])
    by_ward, by_kmeans = sv.Clustering(som), sv.Clustering(som, "kmeans")
    assert by_ward.most == by_kmeans.most == 20
    for count in range(1, 20):
        before, after = by_ward.labels(count), by_ward.labels(count + 1)
        assert set(after[before != after]) == {count}
        assert (by_kmeans.labels(count) == by_kmeans.labels(count + 1)).mean() >= 0.5


@pytest.mark.parametrize("method", METHODS)
def test_repeated_vectors_and_many_clusters(method):
    assert not sv.cluster_units(sv.Map(sv.Grid(3, 3), np.ones((9, 2))), method=method).any()
    assert same_partition(sv.cluster_units(sv.Map(sv.Grid(1, 6), [[0]] * 3 + [[1]] * 3), method=method), "aaabbb")
    som = sv.Map(sv.Grid(6, 6), np.random.default_rng(0).random((36, 2)))
    assert len(set(sv.cluster_units(som, 25, method))) == 25


def test_impossible_requests_are_explained():
    som = evaluation("parted mesh").map
    for count in (1, 8):
        with pytest.raises(sv.InputError, match="clusters"):
            sv.cluster_units(som, count)
    with pytest.raises(sv.InputError, match="one per unit"):
        sv.Clustering(som, hits=[1, 2])


def test_kmeans_revives_idle_centres_and_skips_missing_values():
    points, group = blobs(3, 90, 3, gap=100)
    points[::7, 2] = np.nan
    found = kmeans(points, np.ones(90), points[[1, 2, 2]], np.ones(3), np.random.default_rng(0))
    assert same_partition(found.labels, group)
    means = [np.nanmean(points[group == each], 0) for each in range(3)]
    assert cdist(found.centres, means).min(1) == pytest.approx(0, abs=1e-9)
