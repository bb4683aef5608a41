import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from scipy.stats import rankdata

import somviewer as sv
from somviewer.cli import main
from somviewer.core.data.columns import Column
from somviewer.core.data.preparation.fitting import fit_scaling
from somviewer.core.settings import ROW_SCALINGS, SCALINGS

AMOUNTS = np.random.default_rng(0).lognormal(3, 1.5, (200, 4))
DATA = sv.Dataset(AMOUNTS, list("abcd"))
SHARES = AMOUNTS / AMOUNTS.sum(1, keepdims=True)
GRID = sv.Grid(4, 5)
RECIPES = [
    {},
    {"transforms": {"a": "log", "b": "sqrt", "c": "rank", "d": "clip"}},
    {"scaling": "logarithm"},
    {"scaling": "histogram", "transforms": {"a": "log"}, "row_scaling": "sum"},
    *({"row_scaling": name} for name in ROW_SCALINGS),
]


def scaled(values, *choices):
    return fit_scaling(sv.Dataset(values), *choices).scaling.apply(values)


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        ("log", np.log),
        ("sqrt", np.sqrt),
        ("rank", lambda x: (rankdata(x) - 0.5) / len(x)),
        ("clip", lambda x: np.clip(x, *np.sort(x)[[2, -3]])),
        ("none", lambda x: x),
    ],
)
def test_transforms_are_what_they_say(transform, expected):
    column = AMOUNTS[:, 0].round() + 1
    plain = expected(column)
    assert_allclose(scaled(np.c_[column], None, {"column 1": transform})[:, 0], plain, atol=1e-12)
    z = (plain - plain.mean()) / plain.std(ddof=1)
    assert_allclose(scaled(np.c_[column], "auto", {"column 1": transform})[:, 0], z, atol=1e-12)


def test_the_logarithm_makes_no_outlier_of_the_least_value():
    assert scaled(AMOUNTS * 1e6, "logarithm").min() > -4


@pytest.mark.parametrize("transform", ["log", "sqrt", "rank", "clip"])
@pytest.mark.parametrize("column", [[0, 0, 3, -7, 1e9], [5] * 5, [np.nan] * 5, [np.nan, 2, np.nan, np.nan, np.nan]])
def test_transforms_take_any_column_and_any_new_value(transform, column):
    som = sv.train(np.c_[np.arange(5), column], transforms={"column 2": transform}, epochs=2)
    new = som.scaling.apply(np.c_[np.zeros(6), [-1e100, -1, 0, 1e-300, 1e100, np.nan]])[:, 1]
    assert np.isfinite(som.prototypes).all()
    assert_array_equal(np.isfinite(new), [1, 1, 1, 1, 1, 0])
    assert (np.diff(new[:5]) >= 0).all()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("unit", 2 * pdist(AMOUNTS, "cosine")),
        ("standard", 2 * 3 * pdist(AMOUNTS, "correlation")),
        ("sum", pdist(SHARES) ** 2),
        ("hellinger", pdist(np.sqrt(SHARES)) ** 2),
        ("clr", pdist(np.log(AMOUNTS) - np.log(AMOUNTS).mean(1, keepdims=True)) ** 2),
    ],
)
def test_row_scalings_give_their_distances_whatever_a_rows_size(name, expected):
    som = sv.train(DATA, GRID, row_scaling=name)
    assert_allclose(pdist(som.scaling.apply(AMOUNTS)) ** 2, expected, atol=1e-9)
    assert_allclose(som.evaluate(AMOUNTS * 1e-3).distance, som.evaluate(AMOUNTS).distance)
    odd = som.scaling.apply(np.array([[0, 0, 0, 0], [1, 0, np.nan, 2], [np.nan] * 4, [-1, 2, 3, 4]]))
    assert_array_equal(np.isfinite(odd).sum(1), [4, 3, 0, 4])


def test_a_transform_comes_before_the_row_scaling_and_a_column_scaling_after():
    logs = np.log(AMOUNTS)
    unit = logs / np.linalg.norm(logs, axis=1, keepdims=True)
    som = sv.train(DATA, GRID, scaling="range", transforms=dict.fromkeys("abcd", "log"), row_scaling="unit")
    assert_allclose(som.scaling.apply(AMOUNTS), (unit - unit.min(0)) / np.ptp(unit, axis=0), atol=1e-12)
    assert_allclose(sv.explain_row(som.evaluate(DATA), 3).values, unit[3])
    assert_allclose(som.scaling.of_prototypes.apply(som.prototypes), som.codebook, atol=1e-12)


def test_categories_and_columns_of_weight_0_stay_out_of_a_row_scaling():
    others = Column.of("kind", ["x", "y"] * 100), Column("size", np.arange(200.0), weight=0)
    data = sv.Dataset.from_columns([*DATA.columns, *others])
    som = sv.train(data, GRID, row_scaling="sum")
    assert_allclose(som.scaling.apply(data.values)[:, :4], SHARES)
    assert_allclose(som.prototypes[:, :4].sum(1), 1)
    assert som.prototypes[:, -1].max() > 50


@pytest.mark.parametrize("scaling", [*SCALINGS, None])
def test_all_features_at_once_equal_one_step_at_a_time(scaling):
    fitted = fit_scaling(DATA, scaling, {"a": "rank", "c": "sqrt"}).scaling
    expected = AMOUNTS.copy()
    for feature, steps in enumerate(fitted.steps):
        for step in steps:
            expected[:, feature] = step.apply(expected[:, feature])
    assert_allclose(fitted.apply(AMOUNTS), expected)


@pytest.mark.parametrize("options", RECIPES)
def test_a_saved_map_measures_and_retrains_alike(options, tmp_path):
    som = sv.train(DATA, GRID, **options)
    sv.write_map(som, tmp_path / "m.som.h5")
    read, new = sv.read_map(tmp_path / "m.som.h5"), AMOUNTS[::-1] * [1, 2, 0, 30]
    assert_array_equal(read.evaluate(new).distance, som.evaluate(new).distance)
    assert_array_equal(sv.retrain(read, DATA).codebook, som.codebook)
    assert read.scaling.choices == som.scaling.choices


@pytest.mark.parametrize("options", RECIPES)
@pytest.mark.parametrize("name", ["m.mat", "m.cod"])
def test_other_formats_refuse_what_they_cannot_keep_and_take_the_scaled_map(options, name, tmp_path):
    som = sv.train(DATA, GRID, **options)
    with pytest.raises(sv.FormatLoss, match="the scaling"):
        sv.write_map(som, tmp_path / name)
    sv.write_map(som, tmp_path / name, lossy=True)
    assert_allclose(sv.read_map(tmp_path / name).codebook, som.prototypes)
    paths = sv.write_scaled(som, DATA, tmp_path / name)
    assert_allclose(sv.read_map(paths[0]).evaluate(sv.read_data(paths[-1])).distance, som.evaluate(DATA).distance)


def test_the_toolbox_keeps_the_scale_of_categories(tmp_path):
    data = sv.Dataset.from_columns([Column("x", np.arange(30.0)), Column.of("kind", list("aab") * 10)])
    som = sv.train(data, GRID)
    sv.write_map(som, tmp_path / "m.mat")
    assert_allclose(sv.read_map(tmp_path / "m.mat").evaluate(data).distance, som.evaluate(data).distance)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transforms": {"z": "log"}}, "name 'z', but the features"),
        ({"transforms": {"x": "cube"}}, "Unknown transform 'cube'"),
        ({"transforms": "log"}, "go by the columns' names"),
        ({"transforms": {"kind": "log"}}, "holds categories"),
        ({"row_scaling": "cosine"}, "Unknown row scaling"),
        ({"row_scaling": "clr"}, "'x' can be negative"),
        ({"row_scaling": "unit", "mask": [1, 0, 1, 1]}, "at least 2 columns of numbers"),
    ],
)
def test_bad_choices_are_named(options, message):
    columns = Column("x", np.arange(-2.0, 4)), Column("y", np.arange(6.0)), Column.of("kind", list("ab") * 3)
    with pytest.raises(sv.InputError, match=message):
        sv.train(sv.Dataset.from_columns(columns), **options)


def test_the_command_takes_both_and_prints_its_choices(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    sv.write_data(DATA, "d.csv")
    flags = "--transform a=none --transform b=sqrt --row-scaling none"
    assert main(f"train d.csv -o a.som.h5 {flags}".split()) == 0
    assert [sv.read_map("a.som.h5").scaling.transform(at) for at in range(4)] == ["none", "sqrt", "log", "log"]
    assert "c: Skewed" in capsys.readouterr().err
    assert main(["train", "d.csv", "-o", "b.som.h5", "--row-scaling", "hellinger"]) == 0
    assert_array_equal(sv.read_map("b.som.h5").codebook, sv.train(DATA, row_scaling="hellinger").codebook)
