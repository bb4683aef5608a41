import numpy as np
import pytest

import somviewer as sv
from tests.core.analysis.cases import NAMES, evaluation


def test_contrasts_equal_plain_means():
    ev = evaluation("hex")
    values, chosen = ev.data.values, ev.bmu % 3 == 0
    contrasts = sv.distinguishing_features(ev, chosen)
    assert [abs(c.effect) for c in contrasts] == sorted((abs(c.effect) for c in contrasts), reverse=True)
    assert len(contrasts) == 3
    for contrast in contrasts:
        column = values[:, NAMES.index(contrast.name)]
        mean, rest = np.nanmean(column[chosen]), np.nanmean(column[~chosen])
        expected = mean, rest, (mean - rest) / np.nanstd(column, ddof=1)
        assert (contrast.mean, contrast.rest_mean, contrast.effect) == pytest.approx(expected)


def test_effects_stay_finite_and_exact_on_awkward_columns():
    values = [[1, 0.1, np.nan, 1e30], [0, 0.1, 1, 1], [0, 0.1, 2, 2], [0, 0.1, 3, 3]]
    data = sv.Dataset(values, ["flag", "flat", "gap", "sentinel"])
    ev = sv.Map(sv.Grid(1, 2), np.eye(2, 4)).evaluate(data)
    found = {contrast.name: contrast for contrast in sv.distinguishing_features(ev, np.arange(4) == 0)}
    assert [found[name].effect for name in ("flag", "flat", "gap")] == [2, 0, 0]
    assert np.isnan(found["gap"].mean)
    assert found["sentinel"].rest_mean == 2


def test_nothing_sets_all_rows_or_none_apart():
    ev = evaluation("hex")
    assert sv.distinguishing_features(ev, ev.bmu > 99) == sv.distinguishing_features(ev, ev.bmu < 99) == []
    with pytest.raises(sv.InputError, match="True or False"):
        sv.distinguishing_features(ev, [1, 2])


def test_shares_add_up_to_the_masked_error(ev):
    for row in np.flatnonzero(ev.is_mapped)[:30]:
        explanation = sv.explain_row(ev, row)
        squares = np.nan_to_num(explanation.values - explanation.first) ** 2 * ev.map.mask
        assert explanation.shares == pytest.approx(squares / ev.distance[row] ** 2)
        assert explanation.second == pytest.approx(ev.map.codebook[ev.second_bmu[row]])


def test_values_are_in_the_datas_own_units():
    data = np.random.default_rng(0).normal(1000, 50, (40, 2))
    ev = sv.train(data).evaluate(data)
    explanation = sv.explain_row(ev, 7)
    assert explanation.values.tolist() == data[7].tolist()
    assert explanation.first == pytest.approx(ev.map.prototypes[ev.bmu[7]])


def test_a_row_with_no_bmu_or_no_error_has_no_shares():
    ev = evaluation("hex")
    assert np.isnan(sv.explain_row(ev, 1).first).all()
    assert not sv.explain_row(ev, 1).shares.any()
    assert not sv.explain_row(ev.map.evaluate(ev.map.codebook), 3).shares.any()
    with pytest.raises(sv.InputError, match="no row 120"):
        sv.explain_row(ev, 120)
