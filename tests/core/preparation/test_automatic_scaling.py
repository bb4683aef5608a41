import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somviewer as sv
from somviewer.core.data.columns import Column
from somviewer.core.data.preparation.fitting import fit_scaling
from somviewer.core.wording import span
from somviewer.resources import resource
from tests.core.stored import lazy_dataset

ROWS = 1000
RANDOM = np.random.default_rng(0)
NORMAL = RANDOM.normal(50, 10, (ROWS, 3))
TAIL = RANDOM.lognormal(0, 1.5, ROWS)


def kinds(scaling):
    return [[choice.kind for choice in choices] for choices in scaling.choices]


def scaling_of(column):
    return fit_scaling(sv.Dataset(np.c_[column])).scaling


def with_categories(**texts):
    numbers = sv.Dataset(NORMAL).columns
    return sv.Dataset.from_columns([*numbers, *(Column.of(name, cells) for name, cells in texts.items())])


@pytest.mark.parametrize("name", ["penguins.csv", "iris.csv", "plant-normal.csv"])
def test_well_behaved_tables_keep_their_numbers(name):
    data = sv.read_data(resource("examples", name))
    som = sv.train(data, epochs=3)
    assert som.settings["scaling"] == "auto"
    assert_array_equal(som.codebook, sv.train(data, epochs=3, scaling="zscore").codebook)


@pytest.mark.parametrize(
    "column",
    [
        TAIL, -TAIL, 1000 + TAIL, 100 - TAIL, TAIL - 2, TAIL * 1e-30, TAIL * 1e100,
        TAIL**1.5 * RANDOM.choice([-1, 1], ROWS), np.where(RANDOM.random(ROWS) < 0.4, 0, TAIL), np.floor(TAIL),
        np.where(RANDOM.random(ROWS) < 0.5, np.nan, TAIL),
    ],
)  # fmt: skip
def test_a_long_tail_gets_a_logarithm_that_keeps_order_and_can_be_undone(column):
    scaling, rising = scaling_of(column), np.c_[np.unique(column[~np.isnan(column)])]
    scaled = scaling.apply(rising)
    assert kinds(scaling) == [["log"]]
    assert "logarithm" in scaling.choices[0][0].reason
    assert np.abs(scaled).max() < 5
    assert (np.diff(scaled[:, 0]) > 0).all()
    assert_allclose(scaling.undo(scaled), rising, atol=1e-12 * np.abs(rising).max())


@pytest.mark.parametrize(
    "column",
    [
        NORMAL[:, 0], RANDOM.random(ROWS), RANDOM.lognormal(0, 0.3, ROWS), RANDOM.integers(1, 6, ROWS),
        RANDOM.random(ROWS) < 0.3, NORMAL[:, 0] + 120 * (np.arange(ROWS) < 80), np.full(ROWS, 5), [1, 2, 3, 1000],
        np.full(ROWS, np.nan),
    ],
)  # fmt: skip
def test_plain_columns_and_distant_groups_get_a_z_score(column):
    assert scaling_of(column).methods == ("zscore",)


@pytest.mark.parametrize("train", [sv.train, lambda x: sv.train(x, algorithm="sequential", epochs=2), sv.grow_cells])
@pytest.mark.parametrize("wild", [{7: 1e6}, {7: -999, 8: 400, 500: 1e100}])
def test_wild_values_set_no_scale_drag_no_unit_and_fit_worst(train, wild):
    values, rows = NORMAL.copy(), list(wild)
    values[rows, 1] = list(wild.values())
    som, clean = train(values), np.delete(values, rows, 0)
    assert kinds(som.scaling) == [[], ["wild"], []]
    assert som.scaling.choices[1][0].reason.startswith(f"{len(wild)} wild value")
    assert_allclose(som.scaling.steps[1][-1].params, [clean[:, 1].mean(), clean[:, 1].std(ddof=1)])
    assert clean[:, 1].min() <= som.prototypes[:, 1].min() < som.prototypes[:, 1].max() <= clean[:, 1].max()
    assert set(np.argsort(-som.evaluate(values).distance)[: len(wild)]) == set(rows)
    expected = train(clean).evaluate(clean).quantization_error
    assert som.evaluate(clean).quantization_error == pytest.approx(expected, rel=0.04)
    assert_allclose(som.scaling.undo(som.scaling.apply(values)), values)


@pytest.mark.parametrize(("rows", "wild"), [(30, 2), (150, 6), (ROWS, 60)])
def test_more_than_a_few_values_are_wild_if_they_would_erase_the_rest(rows, wild):
    column = np.append(NORMAL[: rows - wild, 0], np.geomspace(1e4, 1e7, wild))
    scaling = scaling_of(column)
    assert kinds(scaling) == [["wild"]]
    assert scaling.apply(np.c_[column[:-wild]]).std(ddof=1) == pytest.approx(1)


def test_a_wild_value_is_found_outside_the_sample_and_after_a_logarithm(tmp_path):
    random = np.random.default_rng(1)
    values = np.c_[random.normal(size=200_000), random.lognormal(0, 1, 200_000)]
    values[123_457] = 40, 1e30
    scaling = fit_scaling(lazy_dataset(values, tmp_path)).scaling
    assert kinds(scaling) == [["wild"], ["log", "wild"]]
    assert_array_equal(scaling.apply(values), fit_scaling(sv.Dataset(values)).scaling.apply(values))


def test_a_category_column_weighs_as_one_feature():
    data = with_categories(many=RANDOM.choice(list("abcdefgh"), ROWS), two=np.tile(["x", "y"], ROWS // 2))
    variances = fit_scaling(data).scaling.apply(data.values).var(0, ddof=1)
    assert_allclose([variances[3:11].sum(), variances[11:].sum()], 1)


@pytest.mark.parametrize("texts", [("common", "rare"), (0.0, 1.0)])
def test_a_rare_category_or_flag_makes_no_island(texts):
    is_rare = np.arange(ROWS) < 10
    data = with_categories(kind=np.array(texts)[is_rare.astype(int)])

    def share_of_rare_rows_on_their_units(**options):
        ev = sv.train(data, **options).evaluate(data)
        return ev.per_unit(is_rare * 1.0)[ev.bmu[is_rare]].mean()

    assert share_of_rare_rows_on_their_units() < 0.4
    assert share_of_rare_rows_on_their_units(transforms={"kind": "none"}) == 1


def test_rows_of_weight_0_have_no_say():
    values = np.c_[NORMAL, TAIL]
    padded, weights = np.vstack([values, values[:400] * 1e6]), np.arange(ROWS + 400) < ROWS
    som, expected = sv.train(padded, sv.Grid(5, 6), weights=weights), sv.train(values, sv.Grid(5, 6))
    assert_allclose(som.scaling.apply(values), expected.scaling.apply(values), atol=1e-9)
    assert_allclose(som.codebook, expected.codebook, atol=1e-6)


def test_none_undoes_every_choice_for_a_column():
    values = np.c_[TAIL, TAIL, np.append(NORMAL[1:, 0], 1e9)]
    som = sv.train(values, epochs=1, transforms={"column 1": "none", "column 3": "none"})
    assert kinds(som.scaling) == [[], ["log"], []]


def test_the_search_for_the_best_map_scales_as_train_does():
    data = with_categories(kind=RANDOM.choice(list("abc"), ROWS))
    data = sv.Dataset.from_columns([*data.columns, Column("wild", np.append(NORMAL[1:, 0], 1e9))])
    options = {"epochs": 2, "transforms": {"column 1": "sqrt", "kind": "auto"}}
    (best,) = sv.select_map(data, [sv.Grid(4, 5)], restarts=1, **options).candidates
    expected = sv.train(data, sv.Grid(4, 5), radius=(1.25, 1), **options)
    assert_array_equal(best.map.codebook, expected.codebook)
    assert best.map.evaluate(data).quantization_error == best.quantization_error


@pytest.mark.parametrize(
    ("ends", "text"), [((0, 7), "0 to 7"), ((0.5, 1000), "0.5 to 1,000"), ((10.05, 2e6), "10.05 to 2 M")]
)
def test_the_range_of_ordinary_values_is_not_padded_with_zeros(ends, text):
    assert span(*ends) == text
