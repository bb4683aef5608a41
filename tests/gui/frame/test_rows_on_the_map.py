"""Names, points, trajectories and codes: single rows as they are drawn on the map."""

from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint

import somviewer as sv
from somviewer.cli import main
from somviewer.core.analysis.display.codes import find_series, mean_and_band
from somviewer.core.analysis.display.placement import journeys, row_places
from somviewer.core.maps.layout import layout_of
from somviewer.gui.map.codes_view import CodesView
from somviewer.gui.rendering.rows.names import SMALLEST, _blocks, _width
from somviewer.workspace.view_options import Display
from tests.gui.driving import click, evaluation, figure, main_view, selection, settle, show, train

LANDS = [f"{first} {second}" for first in ("Upper", "Saint", "Democratic") for second in ("Elm", "Oak<&>", "Sycamore")]
LANDS += [f"Land{index}ia" for index in range(51)]
YEARS = range(2000, 2006)


def texts(svg):
    return [each.text or "" for each in ElementTree.fromstring(svg).iter() if each.tag.endswith("}text")]


def write_lands(path, years):
    """Each land drifts in its own direction. The years are out of order."""
    random = np.random.default_rng(0)
    start, drift = random.normal(size=(2, len(LANDS), 3))
    lines = [
        f"{land},{year}-06-30,{','.join(map(str, start[index] + 0.4 * (year - 2000) * drift[index]))}"
        for year in random.permutation(years)
        for index, land in enumerate(LANDS)
    ]
    path.write_text("\n".join(["land,date,health,wealth,school", *lines]))
    return path


def open_and_train(window, path):
    window.opening.open([path])
    train(window)
    return window


@pytest.fixture
def spectra(window, tmp_path):
    """Curves with one peak of varying place and height, and a column that is not part of them."""
    random, waves = np.random.default_rng(1), np.arange(400, 700, 10)
    peak, height = random.uniform(450, 650, (200, 1)), random.uniform(1, 3, (200, 1))
    values = np.hstack([random.normal(size=(200, 1)), height * np.exp(-(((waves - peak) / 120) ** 2))])
    header = ",".join(["price", *(f"nm{wave}" for wave in waves)])
    np.savetxt(tmp_path / "spectra.csv", values, delimiter=",", header=header, comments="")
    return open_and_train(window, tmp_path / "spectra.csv")


def test_a_figure_is_as_wide_as_all_names_need_and_a_narrow_one_says_what_it_lacks(window, tmp_path):
    open_and_train(window, write_lands(tmp_path / "lands.csv", [2000]))
    window.workspace.set(Display, names="land")
    words = " ".join(texts(figure(window, "u-matrix").encoded(".svg"))).replace(",", " ").split()
    wanted = " ".join(LANDS).split()
    assert {word: words.count(word) for word in wanted} == {word: wanted.count(word) for word in wanted}
    assert any(text.startswith("No room for") for text in texts(figure(window, "u-matrix", 260).encoded(".svg")))


@pytest.mark.parametrize("shape", ["hex", "rect"])
def test_a_block_of_names_stays_inside_its_cell(qapp, shape):
    random = np.random.default_rng(0)
    for count in range(1, 12):
        for block in _blocks(tuple((str(name), "") for name in random.choice(LANDS, count, replace=False)), shape):
            for text, _, left, middle in block.pieces:
                x, y = max(abs(left), abs(left + _width(text))) / block.cell, (abs(middle) + 0.5) / block.cell
                assert x <= 0.5
                assert (x / 2 + 3**0.5 / 2 * y if shape == "hex" else y) <= 0.5
            assert block.cell * SMALLEST < 200


def test_plot_writes_names_and_only_the_trajectories_asked_for(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    write_lands(tmp_path / "lands.csv", YEARS)
    write_lands(tmp_path / "one.csv", [2000])
    assert main(["train", "lands.csv", "-o", "m.som.h5"]) == 0
    assert main(["plot", "m.som.h5", "one.csv", "-o", "names.svg", "--names", "land"]) == 0
    assert all(land in "".join(texts((tmp_path / "names.svg").read_bytes())) for land in LANDS[9:])
    plot = ["plot", "m.som.h5", "lands.csv", "-o", "ways.svg", "--trajectories"]
    assert main([*plot, "land=land7ia, Saint Elm"]) == 0
    drawn = texts((tmp_path / "ways.svg").read_bytes())
    assert {land for land in LANDS if land in drawn} == {"Land7ia", "Saint Elm"}
    assert main([*plot, "land=Atlantis"]) != 0


def test_a_trajectory_follows_time_and_the_selected_group(window, tmp_path, monkeypatch):
    open_and_train(window, write_lands(tmp_path / "lands.csv", YEARS))
    data, ev = window.workspace.data.dataset, evaluation(window)
    land, date = data.column("land"), data.column("date")
    for journey in journeys(ev, land, date, np.arange(len(LANDS))):
        rows = sorted((row for row in range(len(data)) if land.text(row) == journey.name), key=date.text)
        stays = [
            row
            for before, row in zip([None, *rows], rows, strict=False)
            if before is None or ev.bmu[row] != ev.bmu[before]
        ]
        assert (journey.arrivals.tolist(), journey.last_row) == (stays, rows[-1])
        assert_array_equal(journey.units, ev.bmu[stays])
    window.workspace.select_rows(next(row for row in range(len(data)) if land.text(row) == "Land40ia"))
    show(window, view="trajectories")
    drawn = texts(figure(window, "trajectories").encoded(".svg"))
    assert [each for each in LANDS if each in drawn] == ["Land40ia"]
    assert any(text.startswith("Land40ia 2005") for text in drawn)
    assert not any("alarm" in text.lower() or "stays" in text for text in drawn)
    monkeypatch.setattr("somviewer.gui.views.row_overlays._MOST_STAYS", 1)
    shortened = texts(figure(window, "trajectories").encoded(".svg"))
    assert set(shortened) - set(drawn) == {"the last 1 stays of each"}
    assert len(shortened) <= len(drawn)


def test_a_row_lies_in_its_own_cell_on_the_side_of_its_second_bmu(trained):
    ev = evaluation(trained)
    layout, rows = layout_of(ev.map.grid), np.flatnonzero(ev.is_mapped)
    places = row_places(ev, layout, rows)
    assert_array_equal(np.linalg.norm(places[:, None] - layout.positions, axis=2).argmin(1), ev.bmu[rows])
    first, second = layout.positions[ev.bmu[rows]], layout.positions[ev.second_bmu[rows]]
    assert (np.linalg.norm(places - second, axis=1) < np.linalg.norm(first - second, axis=1)).all()


def test_a_click_on_a_point_selects_its_row(trained):
    trained.workspace.set(Display, points="error")
    settle(trained)
    tile = main_view(trained).canvas.sheet.tiles[0]
    pixels = tile.frame.pixels(tile.picture.points.places)
    alone = np.sort(np.linalg.norm(pixels[:, None] - pixels, axis=2))[:, 1].argmax()
    click(main_view(trained).canvas.viewport(), QPoint(*pixels[alone].round().astype(int).tolist()))
    assert selection(trained).row == tile.picture.points.rows[alone]


def test_a_spectrum_is_drawn_as_a_curve_with_the_row_over_both_its_bmus(spectra):
    som, ev, row = spectra.workspace.map, evaluation(spectra), selection(spectra).row
    series = find_series(som)
    assert som.names[series.features] == tuple(f"nm{wave}" for wave in range(400, 700, 10))
    assert_array_equal(series.places, np.arange(400, 700, 10))
    glyphs = CodesView.compute(spectra.workspace.request()).pictures[0].content
    assert (glyphs.kind, glyphs.bmus) == ("curve", (ev.bmu[row], ev.second_bmu[row]))
    curves = som.prototypes[:, 1:]
    assert_allclose(glyphs.shares * np.ptp(curves) + curves.min(), curves, atol=1e-9)
    assert_allclose(glyphs.row * np.ptp(curves) + curves.min(), ev.data.values[row : row + 1][0, 1:], atol=1e-9)


def test_numbered_columns_that_are_unrelated_are_no_series(trained):
    noise = sv.Dataset(np.random.default_rng(0).normal(size=(2000, 12)))
    assert find_series(sv.train(noise, sv.Grid(6, 6))) is None
    assert CodesView.compute(trained.workspace.request()).pictures[0].content.kind == "fan"


def test_the_band_holds_the_middle_rows(spectra):
    ev = evaluation(spectra)
    rows = ev.bmu < 30
    values = ev.data.values[:][rows]
    expected = [values.mean(0), *np.percentile(values, [10, 90], axis=0, method="nearest")]
    assert_allclose(mean_and_band(ev, rows, scaled=False), expected)
