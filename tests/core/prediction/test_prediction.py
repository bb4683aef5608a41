import json
import pickle

import duckdb
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somviewer as sv
from somviewer.cli import main
from somviewer.core.chunks import using_threads
from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import as_dataset
from somviewer.core.maps.column_names import with_column_names
from somviewer.core.progress import Cancelled, observing
from somviewer.resources import resource
from tests.core import slow
from tests.core.stored import lazy_dataset

PENGUINS = resource("examples", "penguins.csv")
MASS = "body_mass_g"


def surface(rows, seed):
    """A curved surface whose noise grows along the third feature."""
    random = np.random.default_rng(seed)
    x = random.uniform(-2, 2, (rows, 3))
    return x, np.sin(2 * x[:, 0]) + x[:, 1] ** 2 + random.normal(size=rows) * 0.2 * (x[:, 2] + 2.5)


def r2(predicted, truth):
    return 1 - np.mean((predicted - truth) ** 2) / truth.var()


@pytest.fixture(scope="module")
def penguins():
    data = sv.read_data(PENGUINS)
    new = np.arange(len(data)) % 4 == 0
    return sv.train(data.take(~new), targets=["species", MASS]), data.take(~new), data.take(new)


@pytest.fixture(scope="module")
def curved():
    x, y = surface(1500, 0)
    return sv.train(x, targets={"y": y}), *surface(2000, 1)


def test_numbers_beat_nearest_neighbours(curved):
    som, x, y = curved
    known, values = surface(1500, 0)
    neighbours = values[np.argsort(((x[:, None] - known) ** 2).sum(2), 1)[:, :5]].mean(1)
    assert r2(som.predict(x)["y"], y) > r2(neighbours, y) > 0.6


def test_the_spread_covers_the_truth_and_follows_the_noise(curved):
    som, x, y = curved
    found = som.predict(x)
    assert 0.92 < np.mean(np.abs(found["y"] - y) < 2 * found.spread["y"]) < 0.99
    assert found.spread["y"][x[:, 2] > 1].mean() > 1.3 * found.spread["y"][x[:, 2] < -1].mean()


def test_a_gap_widens_the_spread_by_what_its_feature_matters(curved):
    som, x, _ = curved
    whole, without_needed, without_idle = (
        som.predict(np.where(np.arange(3) == gap, np.nan, x)).spread["y"].mean() for gap in (-1, 1, 2)
    )
    assert without_needed > 1.05 * without_idle
    assert without_needed > whole


def test_far_and_empty_rows_are_unsure(curved):
    som, x, _ = curved
    assert som.predict(x).unsure["y"].mean() < 0.03
    found = som.predict([[0, 0, 0], [0, 40, 0], [1e90, 0, 0], [np.nan] * 3])
    assert found.unsure["y"].tolist() == [False, True, True, True]
    assert np.isnan([found["y"][3], found.spread["y"][3]]).all()
    assert found["y"][1:3].max() <= som.targets["y"].extremes[1]
    assert found.spread["y"][1] > 3 * found.spread["y"][0]


def test_a_wild_value_spoils_no_model_and_marks_its_row(curved):
    (x, y), (_, new, truth) = surface(1500, 0), curved
    x[7, 0] = 1e9
    som = sv.train(x, targets={"y": y})
    assert r2(som.predict(new)["y"], truth) > r2(curved[0].predict(new)["y"], truth) - 0.02
    assert som.predict(x).unsure["y"][7]


@pytest.mark.parametrize("wild", [1e4, -1e4])
def test_a_wild_outcome_drags_no_model_and_the_scores_say_so(wild, tmp_path):
    (x, y), (new, truth) = surface(600, 0), surface(300, 1)
    clean = r2(sv.train(x, targets={"y": y}).predict(new)["y"], truth)
    y[7] = wild
    sv.write_map(sv.train(x, targets={"y": y}), path := tmp_path / "map.som.h5")
    som = sv.read_map(path)
    scores = sv.score_predictions(som.evaluate(new), {"y": truth})["y"]
    assert scores.r2 > clean - 0.02
    assert som.targets["y"].extremes == (np.delete(y, 7).min(), np.delete(y, 7).max())
    assert "wild values" in str(scores) and "wild values" in sv.cross_validate(som, x, folds=2)["y"].method


@pytest.mark.parametrize("is_logarithmic", [True, False])
def test_a_long_tail_of_outcomes_is_learned_in_full(is_logarithmic):
    x = np.random.default_rng(0).normal(size=(600, 2))
    y = np.exp(1.5 * x[:, 0]) if is_logarithmic else np.append(x[6:, 0], [5, 7, 9, 12, 15, 19])
    som = sv.train(x, targets={"y": y})
    assert som.targets["y"].extremes == (y.min(), y.max())
    assert "wild" not in sv.score_predictions(som.evaluate(x + 0.01), {"y": y})["y"].method


@pytest.mark.parametrize("kinds", ["ab", "abcde"])
def test_a_new_category_marks_its_row_but_a_gap_does_not(kinds, tmp_path):
    def table(x, y, words):
        columns = [Column("u", x[:, 0]), Column("v", x[:, 1]), Column.of("kind", np.array(words), "feature")]
        return sv.Dataset.from_columns([*columns, Column("y", y, "target")])

    words = [*kinds * (300 // len(kinds)), "z"]
    old, new = table(*surface(301, 0), words), table(np.zeros((4, 2)), np.zeros(4), ["a", "", "z", "q"])
    for som in (sv.train(old.take(np.arange(300))), sv.train(old, rows=np.arange(300))):
        sv.write_map(som, path := tmp_path / "map.som.h5")
        assert sv.read_map(path).predict(new).unsure["y"].tolist() == [False, False, True, True]


def test_probabilities_are_the_true_ones():
    random = np.random.default_rng(0)
    x = random.normal(size=(5000, 2))
    chance = 1 / (1 + np.exp(1.5 - 2 * x[:, 0]))
    y = np.where(random.random(5000) < chance, "yes", "no")
    found = sv.train(x[:3000], targets={"y": y[:3000]}).predict(x[3000:])
    assert found.classes["y"] == ("no", "yes")
    assert np.abs(found.probabilities["y"][:, 1] - chance[3000:]).mean() < 0.04
    assert_allclose(found.probabilities["y"].sum(1), 1)
    assert_array_equal(found["y"], np.array(["no", "yes"])[found.probabilities["y"].argmax(1)])


@pytest.mark.parametrize("width", [60, 400])
def test_a_faint_signal_in_wide_spectra_with_gaps(width):
    random, channel = np.random.default_rng(0), np.linspace(0, 1, width)
    amount = random.random(200)
    x = random.normal(size=(200, 2)) @ [channel**0, channel] + 0.05 * amount[:, None] * np.sin(9 * channel)
    x += random.normal(size=x.shape) * 0.002
    som = sv.train(x[:150], targets={"amount": amount[:150]})
    assert r2(som.predict(x[150:])["amount"], amount[150:]) > 0.95
    assert r2(som.predict(slow.with_gaps(x[150:], 0.1))["amount"], amount[150:]) > 0.8


def test_a_target_has_no_say_in_the_map_or_in_new_rows(penguins):
    som, old, new = penguins
    assert MASS not in som.names
    assert_array_equal(som.codebook, sv.train(old.with_roles({MASS: "ignored"})).codebook)
    bare = sv.Dataset.from_columns([each for each in new.columns if each.name in som.names])
    for name in som.targets:
        assert_array_equal(som.predict(new)[name], som.predict(bare)[name])
    assert np.mean(som.predict(new)["species"] == new.labels["species"]) > 0.93


def test_the_role_and_learning_later_give_the_same(penguins):
    som, old, new = penguins
    marked = old.with_roles({"species": "target", MASS: "target"})
    later = sv.learn_targets(sv.train(marked, targets=()), marked)
    with using_threads(1):
        twins = [sv.train(marked), later, sv.retrain(som, old), pickle.loads(pickle.dumps(som))]
    for twin in twins:
        assert_array_equal(twin.predict(new)[MASS], som.predict(new)[MASS])


def test_a_feature_or_the_source_of_one_cannot_be_predicted(penguins):
    _, old, _ = penguins
    with pytest.raises(sv.InputError, match="to place rows"):
        sv.learn_targets(sv.train(old), old, [MASS])
    with pytest.raises(sv.InputError, match="to place rows"):
        sv.cross_validate(sv.train(old.with_roles({"sex": "feature"})), old, ["sex"])
    with pytest.raises(sv.InputError, match="give that target away"):
        sv.train(old.with_column("kg", f"{MASS} / 1000"), targets=[MASS])


def test_new_rows_do_not_vote_on_themselves(penguins):
    som, old, new = penguins
    votes = sv.unit_labels(som.replace(targets={}).evaluate(old), "species")
    assert sv.unit_labels(som.evaluate(new), "species") == votes
    whole = sv.read_data(PENGUINS).with_roles({MASS: "label"})
    assert sv.unit_labels(sv.train(whole, rows=np.arange(len(whole)) % 4 > 0).evaluate(whole), "species") == votes


def test_a_column_that_is_no_target_is_summed_up_from_the_rows_given(penguins):
    som, _, new = penguins
    ev = som.evaluate(new)
    islands, labels = new.column("island").array(), sv.unit_labels(ev, "island")
    assert all(label in (islands[ev.bmu == unit].tolist() or [""]) for unit, label in enumerate(labels))


@pytest.mark.parametrize("how", ["rows", "weights"])
def test_rows_left_out_of_training_teach_nothing(how):
    x, y = surface(300, 0)
    kept = np.arange(300) < 200
    one, other = (sv.train(x, targets={"y": np.where(kept, y, rest)}, **{how: kept}) for rest in (0.5, 99.5))
    assert_array_equal(one.predict(x)["y"], other.predict(x)["y"])
    assert sv.score_predictions(one.evaluate(x))["y"].rows.tolist() == list(range(200, 300))
    assert sv.cross_validate(one, x)["y"].rows.tolist() == list(range(200))


def test_few_whole_numbers_are_classes_unless_told_otherwise():
    x = slow.clustered(200, 3)
    codes = np.digitize(x[:, 0], np.quantile(x[:, 0], [0.3, 0.7])) * 5
    data = sv.Dataset(x, labels={"code": codes})
    coded = sv.train(data, targets="code").predict(x)
    assert coded.classes["code"] == ("0", "5", "10")
    assert np.mean(coded["code"] == codes) > 0.9
    assert len(set(sv.train(data, targets={"code": "numbers"}).predict(x)["code"])) > 20


@pytest.mark.parametrize("train", [sv.grow_cells, sv.train_mscl, lambda *a, **k: sv.select_map(*a, 12, **k).best])
def test_every_way_to_a_map_learns_targets(penguins, train):
    _, old, new = penguins
    assert sv.score_predictions(train(old, targets=["species"]).evaluate(new))["species"].accuracy > 0.9


def test_rows_in_a_file_give_the_same(tmp_path):
    x, y = surface(300, 0)
    lazy = lazy_dataset(x, tmp_path)
    assert_allclose(sv.train(lazy, targets={"y": y}).predict(lazy)["y"], sv.train(x, targets={"y": y}).predict(x)["y"])


@pytest.mark.parametrize("x", [np.ones((8, 2)), np.arange(8.0)[:, None], np.eye(8) * 1e60, np.eye(8)[:, :2] * 1e-60])
@pytest.mark.parametrize("y", [list("aaaaaaab"), np.arange(8) * 1e-30])
@pytest.mark.parametrize("scaling", ["zscore", None])
def test_degenerate_tables(x, y, scaling):
    som = sv.train(x, targets={"y": y}, scaling=scaling)
    assert np.isfinite(som.predict(x).of["y"].sureness).all()
    assert np.isfinite(sv.cross_validate(som, x)["y"].score)


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (["nothing"], "no column"),
        (np.arange(30), "column names"),
        ({"y": np.arange(5)}, "each of 30 rows"),
        ({"y": np.ones(30)}, "only one"),
        ({"y": np.full(30, np.nan)}, "no value"),
        ({"y": [f"id{n}" for n in range(30)]}, "must repeat"),
        ({"y": np.arange(30).astype("datetime64[D]")}, "dates"),
        ({"y": [np.inf, *range(29)]}, "infinite"),
        ({"y": [1.5, 2.5, *[np.nan] * 28]}, "at least 3 rows"),
        ({"column 1": "words"}, "Unknown kind"),
    ],
)
def test_bad_targets(targets, message):
    with pytest.raises(sv.InputError, match=message):
        sv.train(slow.clustered(30, 2), targets=targets)


def test_learning_can_be_stopped():
    def cancel(fraction):
        if fraction > 0.85:
            raise Cancelled

    x, y = surface(200, 0)
    with observing(cancel):
        som = sv.train(x, targets={"y": y})
    assert som.partial
    with pytest.raises(sv.InputError, match="no targets"):
        som.predict(x)


@pytest.mark.parametrize("copies", [1, 3])
def test_noise_scores_no_better_than_the_baseline_even_with_copied_rows(copies):
    random = np.random.default_rng(0)
    x, y = np.tile(random.normal(size=(150, 12)), (copies, 1)), np.tile(random.normal(size=150), copies)
    scores = sv.cross_validate(sv.train(x, targets={"y": y, "sign": y > 0}), x)
    assert -0.1 < scores["y"].r2 < 0.05
    assert scores["y"].coverage > 0.9
    assert scores["sign"].accuracy < 0.65
    assert -0.1 < scores["y"].baseline < 0


def test_rows_in_time_are_left_out_in_stretches():
    walks = np.random.default_rng(3).normal(size=(600, 6)).cumsum(0)
    data = sv.Dataset(walks[:, 1:], labels={"y": walks[:, 0]}, time=np.arange(600))
    som = sv.train(data, targets="y")
    shuffled = sv.cross_validate(som, data.with_roles({"time": "ignored"}))["y"]
    assert sv.cross_validate(som, data)["y"].r2 < shuffled.r2 - 0.2


def test_given_values_score_only_the_table_they_belong_to(curved):
    som, x, y = curved
    with pytest.raises(sv.InputError, match="no values of 'y'"):
        sv.cross_validate(som, surface(1500, 0)[0][::-1])
    assert sv.score_predictions(som.evaluate(x)) == {}
    assert sv.score_predictions(som.evaluate(x), {"y": y})["y"].r2 == pytest.approx(r2(som.predict(x)["y"], y))


def test_scores_leave_out_the_rows_that_the_map_has_seen(penguins):
    som, old, new = penguins
    assert sv.score_predictions(som.evaluate(old)) == {}
    scores, alone = (sv.score_predictions(som.evaluate(each))["species"] for each in (sv.read_data(PENGUINS), new))
    assert (scores.rows % 4 == 0).all()
    assert_array_equal(scores.confusion, alone.confusion)
    assert "that it was trained on" in str(scores)


def test_the_measures(penguins):
    som, old, new = penguins
    scores, found = sv.score_predictions(som.evaluate(new)), som.predict(new)
    kinds, mass = scores["species"], scores[MASS]
    truth, predicted = new.labels["species"][kinds.rows], found["species"][kinds.rows]
    assert kinds.confusion.tolist() == [
        [sum((truth == a) & (predicted == b)) for b in kinds.classes] for a in kinds.classes
    ]
    assert kinds.baseline == np.mean(truth == "Adelie")
    assert kinds.balanced_accuracy == pytest.approx(
        np.mean([np.mean(predicted[truth == a] == a) for a in kinds.classes])
    )
    true = new.column(MASS).array()[mass.rows]
    errors = found[MASS][mass.rows] - true
    assert (mass.rmse, mass.mae) == pytest.approx((np.sqrt(np.mean(errors**2)), np.abs(errors).mean()))
    assert mass.baseline_mae == pytest.approx(np.abs(true - np.nanmean(old.column(MASS).array())).mean())


def test_a_class_that_was_never_learned_counts_as_wrong():
    data = sv.read_data(PENGUINS)
    som = sv.train(data, rows=data.labels["species"] != "Chinstrap", targets="species")
    scores = sv.score_predictions(som.evaluate(data))["species"]
    assert (scores.accuracy, len(scores.rows), scores.classes) == (0, 68, ("Adelie", "Chinstrap", "Gentoo"))


def test_a_file_keeps_the_targets(penguins, curved, tmp_path):
    for som, rows in ((penguins[0], penguins[2]), curved[:2]):
        sv.write_map(som, path := tmp_path / "map.som.h5")
        again = sv.read_map(path)
        for name, each in som.predict(rows).of.items():
            for own, other in zip(each.columns(), again.predict(rows).of[name].columns(), strict=True):
                assert_array_equal(own.array(), other.array())


def test_the_command_line(penguins, tmp_path, capsys):
    som, old, new = penguins
    files = {name: str(tmp_path / name) for name in ("old.csv", "new.csv", "map.som.h5", "rows.csv")}
    sv.write_data(old, files["old.csv"])
    sv.write_data(new, files["new.csv"])
    assert main(["train", files["old.csv"], "-o", files["map.som.h5"], "--target", "species", "--target", MASS]) == 0
    capsys.readouterr()
    assert main(["quality", files["map.som.h5"], files["new.csv"], "--json", "--rows", files["rows.csv"]]) == 0
    printed, rows = json.loads(capsys.readouterr().out), sv.read_data(files["rows.csv"])
    assert printed["targets"][MASS]["r2"] == pytest.approx(sv.score_predictions(som.evaluate(new))[MASS].r2)
    assert_array_equal(rows.column("predicted_species").array(), som.predict(new)["species"])
    assert_allclose(rows.column(f"spread_{MASS}").array(), som.predict(new).spread[MASS])
    assert main(["quality", files["map.som.h5"], files["old.csv"]]) == 0
    assert "Add --cross-validate" in capsys.readouterr().err
    assert main(["quality", files["map.som.h5"], files["old.csv"], "--cross-validate"]) == 0
    assert str(sv.cross_validate(som, old)["species"]) in capsys.readouterr().out


def test_a_calculated_target_is_scored_in_a_table_that_has_only_its_sources(tmp_path):
    values = np.random.default_rng(0).uniform(1, 2, (160, 3))
    old, new = (
        sv.Dataset(part[:, :2], ["a", "b"], {"price": np.exp(part[:, 0] + 0.1 * part[:, 2])})
        for part in (values[:120], values[120:])
    )
    som = sv.train(old.with_column("level", "log(price)"), targets="level")
    expected = sv.score_predictions(som.evaluate(new.with_column("level", "log(price)")))["level"]
    sv.write_map(with_column_names(som, old, {"price": "cost"}), tmp_path / "map.som.h5")
    assert str(sv.score_predictions(sv.read_map(tmp_path / "map.som.h5").evaluate(new))["level"]) == str(expected)


@pytest.mark.parametrize("source", ["frame", "array", "t.csv", "t.parquet", "t.som.h5"])
def test_true_and_false_are_predicted_under_those_names(source, tmp_path):
    x, y = surface(200, 0)
    frame = pd.DataFrame(x, columns=list("abc")).assign(paid=y > 1)
    data, targets = (x, {"paid": y > 1}) if source == "array" else (frame, "paid")
    if source == "t.som.h5":
        sv.write_data(as_dataset(frame), tmp_path / source)
    elif "." in source:
        duckdb.sql(f"COPY frame TO '{tmp_path / source}'")
    data = sv.read_data(tmp_path / source) if "." in source else data
    sv.write_map(sv.train(data, targets=targets), tmp_path / "map.som.h5")
    som = sv.read_map(tmp_path / "map.som.h5")
    found = som.predict(x)
    assert found.classes["paid"] == sv.cross_validate(som, data)["paid"].classes == ("False", "True")
    assert np.mean(found["paid"] == (y > 1)) > 0.8
    assert found.of["paid"].columns()[0].text(int(y.argmax())) == "True"


@pytest.mark.parametrize(
    ("old", "new"), [(["no", "yes"], ["NO", "Yes"]), ([False, True], [0, 1]), ([0, 1], ["false", "true"])]
)
def test_new_rows_may_spell_the_classes_differently(old, new):
    (x, y), (other, truth) = surface(200, 0), surface(100, 1)
    som = sv.train(sv.Dataset(x, labels={"y": np.take(old, y > 1)}), targets="y")
    alike, unlike = (
        sv.score_predictions(som.evaluate(sv.Dataset(other, labels={"y": np.take(names, truth > 1)})))["y"]
        for names in (old, new)
    )
    assert (unlike.classes, unlike.accuracy) == (alike.classes, alike.accuracy)


def test_a_frames_categories_are_classes_though_they_are_numbers():
    frame = pd.DataFrame(surface(90, 0)[0], columns=list("abc")).assign(kind=pd.Categorical(np.arange(90) % 30))
    assert len(sv.train(frame, targets="kind").targets["kind"].classes) == 30


def test_predictions_outlast_a_naming_but_not_a_new_lesson(penguins):
    som, old, new = penguins
    ev = som.evaluate(new)
    before = ev.predictions.of[MASS].values
    assert ev.on(som.with_region([0], "corner")).predictions.of[MASS].values is before
    taught = sv.learn_targets(som, old.take(slice(100)), MASS)
    assert_array_equal(ev.on(taught).predictions[MASS], taught.predict(new)[MASS])
