from collections import Counter
from itertools import pairwise

import numpy as np

import somviewer as sv
from somviewer.core.analysis.bundles import common_paths, error_traffic
from somviewer.core.analysis.thinning import extremes


def tangled():
    random = np.random.default_rng(0)
    return sv.Map(sv.Grid(4, 5), random.normal(size=(20, 2))).evaluate(random.normal(size=(300, 2)))


def test_the_busiest_broken_paths_come_first():
    ev = tangled()
    bundle = common_paths(ev, np.ones(300, bool), most=5)
    pairs = Counter(zip(ev.bmu[ev.is_topographic_error], ev.second_bmu[ev.is_topographic_error], strict=True))
    assert bundle.counts.tolist() == [count for _, count in pairs.most_common(5)]
    assert [pairs[path[0], path[-1]] for path in bundle.paths] == bundle.counts.tolist()
    assert bundle.total == len(set(zip(ev.bmu, ev.second_bmu, strict=True)))


def test_traffic_counts_every_step_of_every_error():
    ev = tangled()
    rows = np.flatnonzero(ev.is_topographic_error)
    steps = Counter(
        tuple(sorted(step)) for row in rows for step in pairwise(ev.map.path(ev.bmu[row], ev.second_bmu[row]))
    )
    assert error_traffic(ev).tolist() == [steps[tuple(edge)] for edge in ev.map.edges.tolist()]


def test_thinning_keeps_spikes_and_drops_gaps():
    values = np.random.default_rng(0).random(100_003)
    values[[17, 100_002]], values[50_000], values[60_000:70_000] = 9, -9, np.nan
    kept = extremes(values, -5, 10**6, bins=50)
    assert {17, 50_000, 100_002} <= set(kept)
    assert len(kept) <= 100
    assert not np.isnan(values[kept]).any()
    assert extremes(values, 59_998, 60_005).tolist() == [59_998, 59_999]


def test_a_spike_on_a_large_offset_survives_thinning():
    values = np.full(10_000, 1e9)
    values[1234] += 1
    assert 1234 in extremes(values, 0, len(values), bins=10)
