"""Fields and pictures on the command line."""

import numpy as np
import pytest

import somviewer as sv
from somviewer.cli import main
from somviewer.resources import resource

netCDF4 = pytest.importorskip("netCDF4")
WEATHER = str(resource("examples", "weather-europe.nc"))
READING = ["--variable", "msl", "--season", "NDJFM", "--region", "-5", "20", "35", "60"]


@pytest.fixture
def som(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["train", WEATHER, *READING, "--anomalies", "month", "-o", "m.som.h5"]) == 0
    return sv.read_map("m.som.h5")


def test_it_trains_and_exports_as_python_does(som, capsys):
    data = sv.read_data(WEATHER, variable="msl", season="NDJFM", region=(-5, 20, 35, 60))
    np.testing.assert_array_equal(som.codebook, sv.train(data, anomalies="month").codebook)
    flags = ["-o", "p.nc", "--frequencies", "f.csv", "--composite-variable", "z500"]
    assert main(["patterns", "m.som.h5", WEATHER, *READING, *flags]) == 0
    ev = som.evaluate(data)
    with netCDF4.Dataset("p.nc") as file:
        assert (file["msl"].shape, file["z500_composite"].shape) == ((12, 11, 11), (12, 13, 17))
        np.testing.assert_array_equal(file["bmu"][:], ev.bmu)
    np.testing.assert_allclose(sv.read_data("f.csv").column("persistence").array(), sv.transitions(ev).persistence)
    assert f"r0 c0{ev.hits[0] / len(data):14.1%}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--view", "codes"], "Sea-level pressure anomalies"),
        ([WEATHER, *READING, "--view", "row", "--row", "2"], "2000-01-02"),
        ([WEATHER, *READING, "--view", "frequencies", "--show", "season"], "Frequency by season"),
        ([WEATHER, *READING, "--view", "transitions"], "none across 3 gaps"),
        ([WEATHER, *READING, "--view", "composites", "--composite-variable", "z500"], "454 rows matched by day"),
    ],
)
def test_it_draws_each_view(som, qapp, tmp_path, flags, words):
    assert main(["plot", "m.som.h5", *flags, "-o", "f.svg"]) == 0
    assert words in (tmp_path / "f.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["train", WEATHER, "-o", "n.som.h5"], "(--variable)"),
        (["patterns", "m.som.h5"], "need DATA"),
        (["patterns", "m.som.h5", WEATHER, *READING, "-o", WEATHER], "also an input"),
        (["patterns", "m.som.h5", WEATHER, *READING, "-o", "p.nc", "--composite", WEATHER], "(--composite-variable)"),
        (["plot", "m.som.h5", "--view", "codes", "--field", "rain", "-o", "f.png"], "Choose one of: msl"),
    ],
)
def test_what_is_missing_is_named(som, capsys, words, said):
    assert main(words) == 2
    assert said in capsys.readouterr().err


def test_pictures_from_an_array_or_from_columns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pictures = np.random.default_rng(0).random((40, 2, 6))
    np.save("a.npy", pictures)
    np.savetxt("a.csv", pictures.reshape(40, -1), delimiter=",")
    for flags, shape in ((["a.npy", "--holds", "pictures"], (2, 6)), (["a.csv", "--row-shape", "2x2x3"], (2, 2, 3))):
        assert main(["train", *flags, "-o", f"{flags[0]}.som.h5"]) == 0
        assert sv.read_map(f"{flags[0]}.som.h5").recipe.row_shape == shape
