"""Figures for a paper: their settings, scales and numbers."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtTest import QTest

import somviewer as sv
from somviewer.cli import main
from somviewer.gui.files.figures import make_figure
from somviewer.gui.rendering.colours import Scale
from somviewer.gui.rendering.legend import _ticks
from somviewer.gui.rendering.ticks import number_texts, round_values
from somviewer.resources import resource
from somviewer.workspace.selection import Selection
from tests.gui.driving import figure, open_dialog, selection, settle


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter() if each.tag.endswith("}text")]


def test_the_selection_prints_only_if_the_user_keeps_it(trained):
    assert selection(trained).row is not None
    plain, marked = figure(trained, "u-matrix").image(96), figure(trained, "u-matrix", marks_selection=True).image(96)
    trained.workspace.select(Selection())
    assert plain == figure(trained, "u-matrix", marks_selection=True).image(96)
    assert plain != marked


def test_the_dialog_previews_its_title_palette_and_range(trained):
    trained.commands["export_figure"].trigger()
    settle(trained)
    dialog, previews = open_dialog(), []
    for change in (
        lambda: QTest.keyClicks(dialog.fields["Title"], "<b>Mine "),
        lambda: dialog.fields["Palette"].setCurrentText("Magma"),
        lambda: QTest.keyClicks(dialog.fields["Colours to"], "12,5"),
        lambda: dialog.fields["Font size"].setValue(12),
    ):
        change()
        settle(trained)
        settle(trained)
        assert dialog.preview.pixmap().toImage() not in previews
        previews.append(dialog.preview.pixmap().toImage())
    drawn = texts(make_figure(trained.workspace.request(), dialog.choice()).encoded(".svg"))
    assert "<b>Mine U-matrix" in drawn
    assert "10" in drawn
    QTest.keyClicks(dialog.fields["Colours from"], "20")
    settle(trained)
    settle(trained)
    assert "must run upwards" in dialog.preview.text()
    assert not dialog.buttons["Save…"].isEnabled()
    dialog.reject()


def test_plot_takes_millimetres_and_a_title(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    data = str(resource("examples", "iris.csv"))
    assert main(["train", data, "-o", "m.som.h5"]) == 0
    assert main(["plot", "m.som.h5", data, "-o", "f.png", "--mm", "127x254", "--dpi", "100"]) == 0
    with Image.open("f.png") as image:
        assert image.size == (500, 1000)
    assert main(["plot", "m.som.h5", "-o", "f.svg", "--title", "Irises & more", "--range", "0,300"]) == 0
    assert {"Irises & more", "300"} <= set(texts((tmp_path / "f.svg").read_bytes()))


@pytest.mark.parametrize(
    ("low", "high", "kind", "expected"),
    [
        (0, 1.14e9, "number", ["0", "0.5 B", "1.0 B"]),
        (0.03, 0.8684, "percent", ["20%", "40%", "60%", "80%"]),
        (1987, 2016, "number", ["1990", "2000", "2010"]),
        (-0.11, 0.12, "number", ["-0.1", "0.0", "0.1"]),
    ],
)
def test_ticks_are_round_and_in_one_format(low, high, kind, expected):
    assert number_texts(round_values(low, high, 4.5), kind) == expected


def test_a_few_outliers_do_not_flatten_a_scale():
    values = np.linspace(0, 1, 100)
    wild, even = (Scale.fitted(("#000000", "#ffffff"), each) for each in (np.append(values, 500), values))
    assert (wild.high, wild.over, wild.under) == (1, True, False)
    assert (even.high, even.over) == (1, False)


def test_a_flag_reads_as_a_share_and_other_values_from_0_to_1_do_not():
    values = np.column_stack([np.arange(40) < 13, np.linspace(0, 1, 40), np.arange(40) % 2 * 2]).astype(float)
    data = sv.Dataset(values)
    ev = sv.train(data, sv.Grid(3, 3)).evaluate(data)
    read = {each.name: str(each) for each in sv.distinguishing_features(ev, np.arange(40) < 15)}
    assert read["column 1"] == "87% here, 0% elsewhere"
    assert "%" not in read["column 2"] + read["column 3"]


@pytest.mark.parametrize("height", [40, 110, 260])
def test_the_ticks_of_a_logarithmic_scale_keep_clear_of_each_other(height):
    random = np.random.default_rng(0)
    debts = np.append(np.full(300, 0.0), random.lognormal(8, 1, 100))[:, None]
    scaling = sv.train(sv.Dataset(debts, ["debt"]), sv.Grid(2, 2), transforms={"debt": "log"}).scaling
    low, high = scaling.apply(np.array([[0.0004], [30_000]]))[:, 0]
    shares, words = zip(*_ticks(Scale(("#000000", "#ffffff"), low, high, scaling=scaling), height), strict=True)
    assert len(shares) > 1 and np.diff(shares).min() * height >= 12
    assert not {"1000", "10,000"} <= set(words)
