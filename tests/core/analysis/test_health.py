import numpy as np
import pytest

import somviewer as sv
from somviewer.core.analysis.baselines import kmeans_baseline
from somviewer.core.progress import Cancelled, observing
from tests.core.analysis.cases import blobs

SQUARE = np.random.default_rng(0).random((800, 2))
NOISE = np.random.default_rng(0).normal(size=(300, 6))
HEALTHY = {
    "square": SQUARE,
    "noise": NOISE,
    "blobs": blobs(5)[0],
    "tight blobs": blobs(3, gap=300)[0],
    "one feature": SQUARE[:, :1],
    "a curve": np.column_stack([6 * SQUARE[:, 0], np.sin(6 * SQUARE[:, 0])]),
    "a strip": SQUARE @ [[1, 1], [0, 0.1]],
    "few rows": NOISE[:25],
    "flags": SQUARE.round(),
}


def findings(som, data, holdout=False):
    return {finding.title: finding for finding in sv.health_check(som.evaluate(data), holdout)}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_default_map_raises_no_warning(name):
    found = findings(sv.train(HEALTHY[name]), HEALTHY[name], holdout=True)
    assert len(found) == 9
    assert [finding for finding in found.values() if finding.level == "warning"] == []


def test_every_kind_of_map_gets_whole_sentences(ev):
    found = {finding.title: finding for finding in sv.health_check(ev, holdout=True)}
    assert all(f.text.endswith(".") and f.advice.endswith(".") and "–" not in f.text for f in found.values())
    assert "does not record how it was trained" in found["Held-out rows"].text
    assert ("Not applicable" in found["Twists"].text) != ev.has_topology
    assert ("No path joins" in found["Twists"].text) == bool(ev.unreachable)
    assert f"{len(ev.data) - ev.mapped_rows} rows" in found["Missing values"].text


def test_too_many_units_flatter_and_held_out_rows_show_it():
    som = sv.train(NOISE[:100], sv.Grid(18, 18))
    found = findings(som, NOISE[:100], holdout=True)
    assert found["Overfitting"].level == found["Held-out rows"].level == "warning"
    assert sv.flatters(som.evaluate(NOISE[:100]))
    assert not sv.flatters(som.evaluate(np.tile(NOISE, (3, 1))))


def test_a_twisted_map():
    grid = sv.Grid(10, 10)
    x, y = (grid.positions / grid.positions.max(0)).T
    doubled_back = sv.Map(grid, np.column_stack([np.abs(2 * x - 1), y]))
    assert findings(doubled_back, SQUARE)["Twists"].level == "warning"
    assert findings(sv.Map(grid, np.column_stack([x, y])), SQUARE)["Twists"].level == "good"


def test_a_sheet_on_a_line_is_told_to_become_a_chain():
    line = SQUARE[:, :1]
    assert "chain" in findings(sv.train(line, sv.Grid(10, 10)), line)["Twists"].advice


def test_a_stiff_map_has_empty_units_and_loses_to_kmeans():
    data = blobs(7)[0]
    found = findings(sv.train(data, sv.Grid(10, 12), radius=(6, 5)), data)
    assert found["Empty units"].level == found["Error against k-means"].level == "warning"


def test_a_dominant_feature_is_named_with_its_cause():
    data = sv.Dataset(NOISE[:, :3] * [1, 100, 1], ["a", "grams", "c"])
    unscaled = findings(sv.train(data, scaling=None), data)["Balance of features"]
    weighted = findings(sv.train(data, mask=[1, 20, 1]), data)["Balance of features"]
    masked = findings(sv.train(data, scaling=None, mask=[1, 0, 1]), data)["Balance of features"]
    assert (unscaled.level, weighted.level, masked.level) == ("warning", "note", "good")
    assert unscaled.text.startswith("'grams' makes up 100%")


def test_constant_columns_are_named():
    data = sv.Dataset(NOISE[:, :3] * [1, 0, 1] + 0.1, ["a", "flat", "c"])
    assert "'flat'" in findings(sv.train(data), data)["Constant columns"].text


def test_a_stopped_run_and_rows_that_cannot_be_mapped():
    found = findings(sv.train(SQUARE).with_training(partial=True), [[np.nan, np.nan]], holdout=True)
    assert [finding.level for finding in found.values()] == ["note", "warning", "warning", "note"]


def test_a_big_map_is_judged_by_patches_with_all_their_rows():
    grid = sv.Grid(40, 40, "rect")
    ev = sv.Map(grid, grid.positions).evaluate(np.random.default_rng(0).uniform(-0.5, 39.5, (32_000, 2)))
    baseline = kmeans_baseline(ev)
    assert baseline.centres == 600
    assert baseline.rows / baseline.centres == pytest.approx(20, rel=0.05)
    assert 0.85 < baseline.kmeans_error / baseline.map_error < 1


def test_cancelling_the_retraining_gives_no_verdict():
    ev, calls = sv.train_mscl(SQUARE).evaluate(SQUARE), []

    def cancel_once(fraction):
        if fraction > 0.5 and not calls:
            calls.append(fraction)
            raise Cancelled

    with observing(cancel_once), pytest.raises(Cancelled):
        sv.health_check(ev, holdout=True)


def remedied(finding, som, data):
    """The findings after training again as the finding's first remedy says."""
    settings = dict(som.settings) | dict(finding.remedies[0].settings)
    return findings(sv.train(data, som.grid, **settings), data)


@pytest.mark.parametrize(
    ("options", "level"), [({"scaling": "zscore"}, "warning"), ({"transforms": {"pay": "none"}}, "note")]
)
def test_skew_is_found_and_its_remedy_cures_it(options, level):
    data = sv.Dataset(np.column_stack([NOISE[:, 0], np.exp(2 * NOISE[:, 1])]), ["age", "pay"])
    found = findings(som := sv.train(data, **options), data)
    assert found["Skew"].level == level
    assert found["Skew"].text.startswith("'pay' is strongly skewed")
    assert "Wild values" not in found
    assert "logarithm of 'pay'" in remedied(found["Skew"], som, data)["Skew"].text


@pytest.mark.parametrize("options", [{"scaling": "zscore"}, {"scaling": None}, {"transforms": {"column 2": "sqrt"}}])
def test_a_wild_value_is_found_at_its_row_of_the_whole_table(options):
    data = NOISE[:, :3] + 10
    data[117, 1] = 1e6
    found = findings(som := sv.train(data, rows=np.arange(100, 300), **options), data)["Wild values"]
    assert found.level == "warning"
    assert "(row 118)" in found.text
    assert found.remedies[1].rows.tolist() == [117]
    held_back = remedied(found, som, data)["Wild values"]
    assert (held_back.level, "auto" in held_back.advice) == ("note", False)
    assert findings(sv.train(data, rows=np.arange(300) != 117, **options), data)["Wild values"].level == "good"


def test_a_column_of_categories_dominates_as_a_whole():
    data = sv.Dataset(NOISE[:, :3], labels={"town": list("abcdef") * 50}).with_roles({"town": "feature"})
    found = findings(som := sv.train(data, scaling="zscore"), data)["Balance of features"]
    assert (found.level, found.text[:19]) == ("warning", "'town' makes up 67%")
    assert remedied(found, som, data)["Balance of features"].level == "good"


@pytest.mark.parametrize("factor", [1, 1.2, 1.7, 2, 3])
def test_a_large_share_is_never_called_balanced(factor):
    data = NOISE[:, :4] / NOISE[:, :4].std(0) * [factor, 1, 1, 1]
    found = findings(sv.train(data, scaling=None), data)["Balance of features"]
    assert (found.level == "good") == (factor < 1.5) == ("%" not in found.text)


def test_gaps_are_said_to_shrink_the_error_by_about_what_they_do():
    gappy = np.where(np.random.default_rng(1).random(NOISE.shape) < 0.3, np.nan, NOISE)
    som = sv.train(NOISE)
    found = findings(som, gappy)["Missing values"]
    scaled_up = float(found.text.partition("would be ")[2].split()[0])
    assert found.level == "warning"
    assert 1.1 * som.evaluate(gappy).quantization_error < scaled_up < som.evaluate(NOISE).quantization_error


def test_rows_left_out_are_reported_and_not_held_against_the_map():
    data = np.vstack([SQUARE, SQUARE[:200] + 5])
    found = findings(sv.train(data, rows=np.arange(800)), data, holdout=True)
    unseen = found.pop("Unseen rows")
    assert unseen.remedies[0].rows.tolist() == list(range(800, 1000))
    assert found == findings(sv.train(SQUARE), SQUARE, holdout=True)


def test_no_advice_repeats_what_was_done():
    som = sv.train(NOISE[:100], sv.Grid(18, 18))
    assert "held-out" in findings(som, NOISE[:100])["Overfitting"].advice
    assert "held-out" not in findings(som, NOISE[:100], holdout=True)["Overfitting"].advice
    ordered = sv.train(SQUARE, sv.Grid(10, 10), scaling=None)
    x, y = ordered.codebook.T
    twisted = ordered.replace(codebook=np.column_stack([np.abs(2 * x - 1), y]))
    assert findings(twisted, SQUARE)["Twists"].remedies[0].action == "find_best"


def test_other_rows_in_other_units_are_named():
    data = sv.Dataset(NOISE[:, :3] + 10, ["a", "grams", "c"])
    assert "most of all in 'grams'" in findings(sv.train(data), data.values * [1, 1000, 1])["Other rows"].text


def test_the_column_with_the_most_gaps_is_named():
    gappy = SQUARE.copy()
    gappy[:5, 0], gappy[10:300, 1] = np.nan, np.nan
    data = sv.Dataset(gappy, names=["speed", "gust"])
    assert "'gust' has the most." in findings(sv.train(data), data)["Missing values"].text
