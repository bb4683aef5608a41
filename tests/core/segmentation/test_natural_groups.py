from itertools import pairwise

import numpy as np
import pytest

import somviewer as sv
from somviewer.core.segmentation.agreement import adjusted_rand
from somviewer.core.segmentation.borders import has_valley
from somviewer.core.segmentation.links import find_links
from somviewer.core.segmentation.segmenting import METHODS, divide
from somviewer.core.segmentation.validity import validity
from somviewer.resources import resource


def blobs(random, centres, size=150):
    classes = np.repeat(np.arange(len(centres)), size)
    return np.array(centres, float)[classes] + random.normal(size=(len(classes), len(centres[0]))), classes


def rings(random):
    classes, angles = np.repeat([0, 1], 450), random.uniform(0, 2 * np.pi, 900)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return circle * (1 + classes[:, None]) + random.normal(0, 0.08, (900, 2)), classes


def chain(random):
    classes, angles = np.repeat([0, 1], 500), random.uniform(0, 2 * np.pi, 1000)
    x, y = np.cos(angles), np.sin(angles)
    return np.column_stack([x + classes, y * classes, y * (1 - classes)]) + random.normal(0, 0.08, (1000, 3)), classes


SHAPES = {
    "rings": rings,
    "chain": chain,
    "overlapping": lambda random: blobs(random, [[0, 0], [4.5, 0], [2, 4.5]], 400),
    "more than the slider's twenty": lambda random: blobs(random, 7 * np.indices((5, 5)).reshape(2, -1).T, 100),
    "many dimensions": lambda random: blobs(random, 1.5 * random.normal(size=(4, 60))),
    "a line": lambda random: blobs(random, [[0], [6], [12]]),
}


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("shape", SHAPES)
def test_groups_of_any_shape_and_their_number_are_found(shape, seed):
    rows, classes = SHAPES[shape](np.random.default_rng(seed))
    som = sv.segment(sv.train(rows), rows)
    assert som.segments.natural
    assert len(som.segments) == classes.max() + 1
    assert adjusted_rand(som.evaluate(rows).segment, classes) > 0.88


@pytest.mark.parametrize(("count", "features"), [(200, 2), (1000, 1), (1000, 3), (3000, 10), (300, 40)])
@pytest.mark.parametrize("kind", ["round", "even", "ratings", "gaps"])
def test_one_cloud_has_no_natural_groups_and_gets_wards_segments(kind, count, features):
    random = np.random.default_rng(count)
    rows = random.random((count, features)) if kind == "even" else random.normal(size=(count, features))
    if kind == "ratings":
        rows = np.round(1.2 * rows)
    elif kind == "gaps":
        rows[random.random(rows.shape) < 0.3] = np.nan
    som = sv.train(rows)
    found = sv.segment(som, rows).segments
    assert not found.natural
    np.testing.assert_array_equal(found.of_unit, sv.cluster_units(som, len(found), hits=som.training.hits))


@pytest.mark.parametrize("copies", ["ten each", "uneven"])
@pytest.mark.parametrize("groups", [1, 3])
def test_copies_of_a_row_are_no_group(groups, copies):
    random = np.random.default_rng(0)
    cases, classes = blobs(random, 8 * np.eye(3)[:groups], 150 // groups)
    picked = np.repeat(np.arange(150), 10 if copies == "ten each" else random.geometric(0.15, 150))
    som = sv.segment(sv.train(cases[picked]), cases[picked])
    assert som.segments.natural == (groups > 1)
    if groups > 1:
        assert adjusted_rand(som.evaluate(cases).segment, classes) > 0.95


def test_one_cloud_with_a_satellite_is_divided_further():
    rows = np.random.default_rng(0).normal(size=(1500, 10))
    rows[:150, 0] += 9
    som = sv.train(rows)
    divisions = divide(som, som.match(rows))
    assert divisions.natural_count == 2 < divisions.suggested
    assert not divisions.applied(som).segments.natural
    assert adjusted_rand(divisions.applied(som, 2).evaluate(rows).segment, np.arange(1500) // 150 > 0) > 0.9


def test_counts_are_nested_and_only_natural_borders_are_natural():
    rows, _ = blobs(np.random.default_rng(0), [[0, 0], [7, 0], [0, 30], [30, 30]])
    som = sv.train(rows)
    found = [sv.segment(som, rows, count).segments for count in (1, 2, 3, 4, 5, 30)]
    assert [each.natural for each in found] == [False, True, True, True, False, False]
    assert [len(set(each.of_unit)) for each in found] == [1, 2, 3, 4, 5, 30]
    for coarse, fine in pairwise(found):
        assert len(set(zip(coarse.of_unit, fine.of_unit, strict=True))) == len(fine)


def test_only_the_training_rows_and_the_masked_features_count():
    rows, classes = blobs(np.random.default_rng(0), [[0, 0, 0], [0, 0, 12]], 300)
    assert sv.segment(sv.train(rows), rows).segments.natural
    assert not sv.segment(sv.train(rows, mask=[1, 1, 0]), rows).segments.natural
    assert not sv.segment(sv.train(rows, rows=classes == 0), rows).segments.natural
    assert not sv.segment(sv.train(rows, weights=classes), rows).segments.natural


@pytest.mark.parametrize("train", [sv.grow_cells, sv.train_mscl])
def test_maps_without_a_lattice_are_segmented_too(train):
    rows, classes = blobs(np.random.default_rng(0), [[0, 0], [9, 0], [0, 9]])
    som = sv.segment(train(rows, units=40), rows)
    assert adjusted_rand(som.evaluate(rows).segment, classes) > 0.95
    assert len(sv.segment(som, rows, 7).segments) == 7
    assert len(sv.split_segment(som, 0).segments) == 4


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rows", [[[1, 2]], [[1, 2]] * 30, [[np.nan] * 2] * 3, [[0, 0], [5, 5]], [[0, 0], [5, 5]] * 20])
def test_hardly_any_rows_still_give_segments(rows, method):
    som = sv.Map(sv.Grid(3, 4), np.random.default_rng(0).uniform(0, 5, (12, 2)))
    found = sv.segment(som, rows, method=method).segments
    assert set(found.of_unit) == set(range(len(found)))


@pytest.mark.parametrize("options", [{"count": 0}, {"count": 2.5}, {"count": 500}, {"method": "dbscan"}])
def test_bad_options_are_refused(options):
    rows, _ = blobs(np.random.default_rng(0), [[0, 0], [9, 0]], 40)
    with pytest.raises(sv.InputError):
        sv.segment(sv.train(rows), rows, **options)


@pytest.mark.parametrize("features", [2, 12])
def test_links_equal_a_plain_count(features):
    rows = np.random.default_rng(0).normal(size=(150, features))
    som = sv.train(rows)
    links = find_links(som, som.match(rows))
    counts, site = np.zeros((len(links.sites),) * 2), links.site_of_point
    for row, point in enumerate(links.points):
        assert site[row] == np.linalg.norm(links.sites - point, axis=1).argmin()
        for other in np.linalg.norm(links.points - point, axis=1).argsort()[1 : links.neighbours + 1]:
            counts[site[row], site[other]] += 1 / links.neighbours
    found = np.zeros_like(counts)
    found[tuple(links.pairs.T)] = links.weights
    expected = np.triu(0.1 * (counts + counts.T) + 1.8 * np.sqrt(counts * counts.T), 1)
    np.testing.assert_allclose(found[found > 0], expected[found > 0], atol=1e-6)
    np.testing.assert_allclose(*(np.sort(each + each.T)[:, -10:] for each in (found, expected)), atol=1e-6)


@pytest.mark.parametrize(("gap", "expected"), [(0, False), (1.5, False), (4, True)])
def test_a_valley_needs_two_clouds_apart(gap, expected):
    rows, _ = blobs(np.random.default_rng(0), [[0, 0, 0], [gap, 0, 0]], 1000)
    left = rows[:, 0] < gap / 2
    assert has_valley(rows[left], rows[~left], len(rows)) == expected


def test_average_linkage_equals_the_definition():
    random = np.random.default_rng(0)
    som, hits = sv.Map(sv.Grid(4, 5), random.normal(size=(20, 3))), random.integers(0, 4, 20)
    clustering, groups = sv.Clustering(som, "average", hits=hits), [[unit] for unit in np.flatnonzero(hits)]
    gaps = np.linalg.norm(som.codebook[:, None] - som.codebook, axis=2)
    while len(groups) > 1:
        labels = clustering.labels(len(groups))
        assert sorted(np.flatnonzero((labels == each) & (hits > 0)).tolist() for each in set(labels)) == sorted(groups)
        _, a, b = min((gaps[np.ix_(a, b)].mean(), a, b) for a in groups for b in groups if a < b)
        groups = [*(each for each in groups if each not in (a, b)), sorted(a + b)]


def test_validity_equals_the_definitions():
    rows, _ = blobs(np.random.default_rng(0), [[0, 0], [7, 0], [0, 7]], 25)
    som = sv.train(rows)
    ev, points, divisions = som.evaluate(rows), som.scaling.apply(rows), divide(som, None, "ward")
    found = validity(som, ev, divisions)
    assert np.isnan(found.silhouette[0])
    assert found.counts[np.nanargmax(found.silhouette)] == found.counts[np.nanargmin(found.davies_bouldin)] == 3
    for count in (2, 3, 19):
        groups = [points[divisions.of_unit[count][ev.bmu] == each] for each in range(count)]
        scores, ratios = [], []
        spreads = [np.linalg.norm(group - group.mean(0), axis=1).mean() for group in groups]
        for own, group in enumerate(groups):
            others = [each for each in range(count) if each != own]
            gaps = [np.linalg.norm(group.mean(0) - groups[each].mean(0)) for each in others]
            ratios.append(max((spreads[own] + spreads[each]) / gap for each, gap in zip(others, gaps, strict=True)))
            for point in group:
                inner = np.linalg.norm(group - point, axis=1).sum() / max(len(group) - 1, 1)
                outer = min(np.linalg.norm(groups[each] - point, axis=1).mean() for each in others)
                scores.append((outer - inner) / max(outer, inner) * (len(group) > 1))
        assert found.silhouette[count - 1] == pytest.approx(np.mean(scores))
        assert found.davies_bouldin[count - 1] == pytest.approx(np.mean(ratios))


def test_uneven_steps_of_a_scale_are_no_borders():
    rows, levels = np.random.default_rng(0).random((6000, 2)), np.array([0.15, 0.45, 0.55, 0.62, 0.68, 0.9])
    rows[:, 0] = levels[np.abs(rows[:, :1] - levels).argmin(1)]
    assert not sv.segment(sv.train(rows), rows).segments.natural


def test_a_cloud_gets_few_segments_wherever_its_elbow_falls():
    clouds = [np.random.default_rng(seed).normal(size=(400, 10)) for seed in range(12)]
    maps = [sv.train(rows) for rows in clouds]
    assert max(sv.Clustering(som, hits=som.training.hits).suggested for som in maps) > 8
    assert {len(sv.segment(som, rows).segments) for som, rows in zip(maps, clouds, strict=True)} <= set(range(2, 9))


@pytest.mark.parametrize("start", [{}, {"init": "random", "seed": 0}, {"init": "random", "seed": 3}])
def test_a_branch_that_was_merged_too_early_moves_to_its_own_group(start):
    """From the first two starts, the female Chinstraps are at first merged with the Adelies."""
    data = sv.read_data(resource("examples", "penguins.csv"))
    ev = sv.segment(sv.train(data, **start), data).evaluate(data)
    assert sv.segment_agreement(ev, "species").adjusted_rand > 0.93


@pytest.mark.parametrize("seed", range(4))
def test_the_bend_of_a_thick_arc_is_no_valley(seed):
    random = np.random.default_rng(seed)
    classes, angles = random.integers(0, 2, 10_000), random.uniform(0, np.pi, 10_000)
    arcs = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 - 2 * classes[:, None]) + classes[:, None] * [1, 0.5]
    rows = arcs + random.normal(0, 0.11, arcs.shape)
    assert adjusted_rand(sv.segment(sv.train(rows), rows).evaluate(rows).segment, classes) > 0.95


def test_a_large_map_is_segmented_through_some_of_its_units():
    rows, classes = blobs(np.random.default_rng(0), 8 * np.eye(3), 1500)
    som = sv.train(rows, sv.Grid(50, 50))
    divisions = divide(som, som.match(rows))
    assert len(divisions.links.sites) <= 1200 < np.count_nonzero(som.training.hits)
    assert adjusted_rand(divisions.applied(som).evaluate(rows).segment, classes) > 0.99
