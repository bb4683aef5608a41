import json

import numpy as np
import pytest

import somviewer as sv
from somviewer.cli import main
from tests.core.analysis.cases import blobs

RAW = blobs(4)[0] * 50 + 900
MISFIT = "Data does not fit"


def imported(method):
    """A map as another tool saves it, and the same map with its scaling."""
    options = {"scaling": None, "row_scaling": "unit"} if method == "unit" else {"scaling": method}
    som = sv.train(RAW, sv.Grid(6, 8, "rect"), **options)
    return sv.Map(som.grid, som.codebook), som


def titles(som, data):
    return [finding.title for finding in sv.health_check(som.evaluate(data))]


@pytest.mark.parametrize("method", ["zscore", "range", "log", "unit"])
def test_raw_data_is_noticed_and_its_scaling_found(method):
    bare, som = imported(method)
    assert titles(bare, RAW) == [MISFIT]
    assert sv.fitting_scalings(bare, RAW)[0].method == method
    mended = sv.with_scaling(bare, method, RAW)
    np.testing.assert_allclose(mended.evaluate(RAW).distance, som.evaluate(RAW).distance)
    assert MISFIT not in titles(mended, RAW) + titles(bare, som.scaling.apply(RAW))
    assert (
        sv.fitting_scalings(mended, som.scaling.apply(RAW))[0].quantization_error
        < 1.1 * som.evaluate(RAW).quantization_error
    )


def test_a_part_of_the_data_takes_its_scaling_from_a_reference_table():
    bare, som = imported("zscore")
    part = RAW[RAW[:, 0] < np.median(RAW[:, 0])]
    assert MISFIT not in titles(bare, som.scaling.apply(part))
    fits = {fit.method: fit for fit in sv.fitting_scalings(bare, part, RAW)}
    assert fits["zscore"].quantization_error == pytest.approx(som.evaluate(part).quantization_error)


def test_rows_that_fit_under_no_scaling_are_told_their_odd_column():
    bare, shifted = imported(None)[0], RAW.copy()
    shifted[:, 1] *= 1000
    [finding] = sv.health_check(bare.evaluate(shifted))
    assert "most of all in 'column 2'" in finding.text
    assert sv.fitting_scalings(bare, np.full_like(RAW, 7)) == []


def test_a_map_that_was_trained_here_keeps_its_scaling():
    with pytest.raises(sv.InputError, match="train it again"):
        sv.with_scaling(imported("range")[1], "zscore", RAW)


def test_the_command_line_warns_and_takes_a_scaling(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    bare, som = imported("range")
    sv.write_map(bare, "m.wts")
    np.save("all.npy", RAW), np.save("part.npy", RAW[:20])
    quality = ["quality", "m.wts", "--shape", "sheet", "--json"]
    main([*quality, "all.npy"])
    assert f"Warning: {MISFIT}" in capsys.readouterr().err
    for flags, rows in (
        (["all.npy", "--scaling", "range"], RAW),
        (["part.npy", "--scaling-from", "all.npy"], RAW[:20]),
    ):
        main([*quality, *flags])
        printed = capsys.readouterr()
        assert json.loads(printed.out)["quantization_error"] == pytest.approx(
            som.evaluate(rows).quantization_error, 1e-4
        )
        assert MISFIT not in printed.err
        assert "Add --diagonals" in printed.err


def test_train_prints_warnings_and_tells_seen_rows_from_unseen(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", np.exp(2 * np.random.default_rng(0).normal(size=(200, 2))))
    main(["train", "a.npy", "-o", "m.som.h5", "--rows", "row <= 150", "--scaling", "zscore", "--shape", "sheet"])
    printed = capsys.readouterr()
    assert "Warning: Skew" in printed.err
    assert "Unseen              50 rows" in printed.out
    assert sv.read_map("m.som.h5").grid == sv.default_grid(np.load("a.npy")[:150], scaling="zscore")
