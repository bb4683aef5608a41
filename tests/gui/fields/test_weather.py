"""NetCDF files, pictures and the views of time, in the real window."""

import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QScrollArea

import somviewer as sv
from somviewer.gui.rendering.shapes.panel_layout import panels_in
from somviewer.gui.rendering.styles import FigureStyle
from somviewer.resources import resource
from somviewer.workspace import edits
from somviewer.workspace.data.map_choices import with_map_choices
from somviewer.workspace.map.field_display import FieldDisplay
from somviewer.workspace.map.reproduction import reproducing_code
from somviewer.workspace.state import DataEntry
from tests.gui.driving import (
    answer,
    choose_file,
    click,
    drag,
    evaluation,
    figure,
    main_view,
    open_dialog,
    selection,
    set_form,
    settle,
    show,
    side,
    train,
    unit_point,
)
from tests.gui.frame.test_frame import clipped, pages

netCDF4 = pytest.importorskip("netCDF4")
WEATHER = resource("examples", "weather-europe.nc")


def open_files(window, *paths):
    window.opening.open(list(paths))
    settle(window)
    return open_dialog()


def choose(window, box, text):
    box.setCurrentIndex(box.findText(text))
    settle(window)


@pytest.fixture
def weather(window):
    dialog = open_files(window, WEATHER)
    choose(window, dialog.fields["Anomalies"], "From each month's mean")
    answer(window, "Open")
    train(window)
    return window


def plates_in(view):
    return view.answer.pictures[0].layers[0].plates


def assert_trains_again(window, folder, monkeypatch):
    """By the code that the report shows."""
    monkeypatch.chdir(folder)
    exec(code := reproducing_code(window.workspace.map, window.workspace.data, True), names := {})
    np.testing.assert_array_equal(names["som"].codebook, window.workspace.map.codebook)
    assert len(code) < 1000 and str(folder) not in code


def test_a_file_becomes_a_figure_of_anomalies(weather, tmp_path):
    som, view = weather.workspace.map, main_view(weather)
    assert (som.grid, som.settings["anomalies"], view.name) == (sv.Grid(3, 4, "rect"), "month", "codes")
    scale = view.answer.pictures[0].scale
    assert (scale.low, scale.title) == (-scale.high, "Pa") and 1000 < scale.high < 3000
    weather.commands["export_figure"].trigger()
    settle(weather)
    choose(weather, open_dialog().fields["Format"], "SVG drawing")
    answer(weather, "Save…")
    choose_file(weather, tmp_path / "types.svg")
    drawing = (tmp_path / "types.svg").read_text("utf-8")
    for text in ("Sea-level pressure anomalies", "60°N", *(f"{hits / 1096:.1%}" for hits in evaluation(weather).hits)):
        assert text in drawing
    assert "<image" not in drawing


def test_each_unit_shows_its_own_pattern_with_north_at_the_top(weather):
    view, som = main_view(weather), weather.workspace.map
    weather.commands["clear"].trigger()
    settle(weather)
    image, patterns = view.canvas.viewport().grab().toImage(), som.recipe.pictures["msl"].pictures(som.prototypes)
    boxes = panels_in(view.canvas.sheet.tiles[0].frame)
    # The North Sea at 55N 2.5E, and the Sahara at 32.5N 2.5E.
    for lat, lon in ((10, 5), (1, 5)):
        colours = [
            QColor(image.pixel(int(b.left() + b.width() * lon / 16), int(b.bottom() - b.height() * lat / 12)))
            for _, b in boxes
        ]
        redness = [colour.red() - colour.blue() for colour in colours]
        clear = np.abs(patterns[:, lat, lon]) > 100
        assert clear.any() and (np.sign(redness) == np.sign(patterns[:, lat, lon]))[clear].all()


def test_a_click_on_a_pattern_selects_its_days(weather):
    canvas = main_view(weather).canvas
    click(canvas.viewport(), unit_point(canvas, 7))
    settle(weather)
    assert np.array_equal(selection(weather).rows, evaluation(weather).bmu == 7)
    assert side(weather).pictures.height() == 0


def test_the_saved_map_alone_draws_its_patterns(weather, tmp_path):
    sv.write_map(weather.workspace.map, tmp_path / "m.som.h5")
    shares = main_view(weather).answer.pictures[0].content.texts
    edits.close_data(weather.workspace)
    edits.delete_map(weather.workspace)
    open_files(weather, tmp_path / "m.som.h5")
    assert weather.workspace.data is None
    assert show(weather, view="codes").answer.pictures[0].content.texts == shares


def test_a_selected_day_shows_beside_its_bmus_and_its_residual(weather):
    weather.workspace.select_rows(40)
    settle(weather)
    ev, strip = evaluation(weather), side(weather).pictures
    expected = ev.map.recipe.pictures["msl"].pictures(
        np.vstack([ev.data.values[40], ev.map.prototypes[[ev.bmu[40], ev.second_bmu[40]]]])
    )
    assert strip.height() > 150 and strip.answer.captions[0] == "2000-02-10"
    np.testing.assert_allclose(strip.answer.plates.values, expected[:, ::-1], atol=0.01)
    np.testing.assert_allclose(strip.answer.residual.values[0], (expected[0] - expected[1])[::-1], atol=0.01)
    assert b"Residual" in figure(weather, "row", marks_selection=True).encoded(".svg")


def test_the_inspector_keeps_its_width_at_the_height_where_it_begins_to_scroll(weather):
    weather.workspace.select_rows(40)
    settle(weather)
    strip, area = side(weather).pictures, side(weather).findChild(QScrollArea)
    just_fits, seen = area.height() + area.verticalScrollBar().maximum(), set()
    for height in range(just_fits - 30, just_fits + 60, 3):
        area.setFixedHeight(height)
        settle(weather)
        seen.add((strip.width(), area.verticalScrollBar().isEnabled()))
    assert seen == {(strip.width(), True), (strip.width(), False)}


def test_anomalies_from_the_mean_are_one_click_away(window):
    open_files(window, WEATHER)
    answer(window, "Open")
    train(window)
    view, data = main_view(window), window.workspace.data.dataset
    before = plates_in(view).values
    assert before.min() > 90_000
    click(view.fields.anomalies, QPoint(6, view.fields.anomalies.height() // 2))
    settle(window)
    mean = data.values.mean(0, dtype=float).reshape(13, 17)[::-1]
    np.testing.assert_allclose(plates_in(view).values, before - mean, atol=0.05)


def test_a_figure_takes_a_palette_and_a_range(weather):
    picture = main_view(weather).answer.pictures[0].styled(FigureStyle(None, "greys", -500, 500), weather.session.theme)
    assert (picture.scale.low, picture.scale.high, picture.scale.over) == (-500, 500, True)
    assert picture.layers[0].plates.scale == picture.scale
    assert all(QColor(stop).saturation() == 0 for stop in picture.scale.stops)


def test_the_dialog_previews_a_region_a_season_and_several_variables(window):
    dialog = open_files(window, WEATHER)
    box = dialog.picker.box
    corners = [
        QPoint(int(box.left() + x * box.width()), int(box.top() + y * box.height()))
        for x, y in ((0.22, -0.05), (0.78, 0.53))
    ]
    drag(dialog.picker, corners)
    dialog.variables.item(1).setSelected(True)
    choose(window, dialog.fields["Season"], "DJF")
    assert dialog.summary.text().startswith("271 rows, 2000-01-01 to 2002-12-31. 126 cells in each (7 × 9)")
    dialog.sides["South"].setValue(70)
    settle(window)
    assert not dialog.buttons["Open"].isEnabled()
    dialog.sides["South"].setValue(45)
    settle(window)
    answer(window, "Open")
    assert window.workspace.data.dataset.row_shape == (2, 7, 9)
    train(window)
    assert [each.scale.title for each in main_view(window).answer.pictures] == ["Pa", "m"]
    window.commands["reread"].trigger()
    settle(window)
    assert open_dialog().options() == window.workspace.data.read_options


def test_a_damaged_file_is_explained_in_the_dialog(window, tmp_path):
    (tmp_path / "cut.nc").write_bytes(WEATHER.read_bytes()[:5000])
    dialog = open_files(window, tmp_path / "cut.nc")
    assert not dialog.buttons["Open"].isEnabled() and "cut.nc is damaged" in dialog.banner.message.text()
    answer(window, "Cancel")
    assert window.workspace.is_empty


def test_composites_of_another_variable_go_into_the_export(weather, tmp_path):
    view = show(weather, view="composites")
    choose(weather, view.source.box, "Another variable…")
    answer(weather, "Open")
    ev = evaluation(weather)
    expected = sv.composites(ev, sv.read_data(WEATHER, variable="z500"), "month").pictures()
    np.testing.assert_allclose(plates_in(view).values, expected[:, ::-1], atol=1e-3)
    weather.commands["export_patterns"].trigger()
    choose_file(weather, tmp_path / "types.nc")
    with netCDF4.Dataset(tmp_path / "types.nc") as file:
        np.testing.assert_allclose(file["z500_composite"][:], expected)
        assert np.array_equal(file["bmu"][:], ev.bmu)


def test_an_export_never_replaces_one_of_several_files(window, tmp_path, monkeypatch):
    paths = [shutil.copy(WEATHER, tmp_path / name) for name in ("a.nc", "b.nc")]
    open_files(window, *paths)
    answer(window, "Open")
    assert (window.workspace.data.name, len(window.workspace.data.dataset)) == ("a and b", 2192)
    window.exports.write(paths[1], lambda _: paths[1].write_text("lost"))
    settle(window)
    assert paths[1].read_bytes() == WEATHER.read_bytes()
    train(window)
    assert_trains_again(window, tmp_path, monkeypatch)


def test_frequencies_and_transitions_are_drawn_and_exported(weather, tmp_path):
    ev, view = evaluation(weather), show(weather, view="frequencies")
    for period in ("month", "season", "year"):
        weather.workspace.set(FieldDisplay, period=period)
        settle(weather)
        np.testing.assert_array_equal(view.answer.pictures[0].layers[0].shares, sv.frequencies(ev, period).shares)
    weather.workspace.set(FieldDisplay, period="trend")
    settle(weather)
    np.testing.assert_allclose(view.answer.pictures[0].values, 1000 * sv.frequencies(ev, "year").trend)
    persistence = sv.transitions(ev).persistence
    np.testing.assert_array_equal(show(weather, view="transitions").answer.pictures[0].values, persistence)
    weather.commands["export_frequencies"].trigger()
    choose_file(weather, tmp_path / "f.csv")
    np.testing.assert_allclose(sv.read_data(tmp_path / "f.csv").column("persistence").array(), persistence)


@pytest.mark.parametrize(
    "form", [{"lattice": "hex", "shape": "torus", "size": [4, 4]}, {"algorithm": "cells", "units": 9}]
)
def test_every_kind_of_map_draws_every_view(weather, form):
    set_form(weather, **form)
    train(weather)
    for name in ("codes", "row", "frequencies", "transitions"):
        assert show(weather, view=name).answer and not main_view(weather).grab().isNull()
        assert figure(weather, name, marks_selection=True).encoded(".pdf")
    canvas = show(weather, view="codes").canvas
    click(canvas.viewport(), unit_point(canvas, 5))
    assert np.flatnonzero(selection(weather).units).tolist() == [5]


def test_nothing_is_clipped_on_a_small_screen(weather):
    weather.resize(950, 500)
    assert {name: cut for name in pages(weather) if (cut := clipped(weather))} == {}


def test_the_example_ends_at_the_patterns(window):
    click(next(tile for tile in window.welcome.examples if tile.accessibleName() == "Weather types"))
    settle(window)
    assert plates_in(main_view(window)).values.shape == (12, 13, 17)
    assert "NCEP/NCAR" in window.status.text.text()


def bars(count=60):
    """Pictures of 4 x 6 pixels with one bright line."""
    pictures = np.random.default_rng(0).integers(0, 30, (count, 4, 6)).astype(np.uint8)
    pictures[np.arange(count), np.arange(count) % 4] += 200
    return pictures


def test_a_tables_columns_become_a_picture_as_one_step_of_undo(window, tmp_path, monkeypatch):
    header = ",".join(["weight", *(f"p{index}" for index in range(24))])
    np.savetxt(
        tmp_path / "t.csv",
        np.column_stack([np.linspace(0, 1, 60), bars().reshape(60, -1)]),
        "%g",
        ",",
        header=header,
        comments="",
    )
    open_files(window, tmp_path / "t.csv")
    window.commands["picture"].trigger()
    settle(window)
    dialog = open_dialog()
    np.testing.assert_array_equal(dialog.rows.plates.values, bars()[:16])
    dialog.sides[0].setValue(40)
    settle(window)
    assert not dialog.buttons["Make them a picture"].isEnabled()
    dialog.sides[0].setValue(4)
    settle(window)
    answer(window, "Make them a picture")
    train(window)
    assert window.workspace.map.recipe.row_shape == plates_in(main_view(window)).values.shape[1:] == (4, 6)
    assert_trains_again(window, tmp_path, monkeypatch)
    plain = DataEntry(sv.read_data(tmp_path / "t.csv"), "t")
    assert with_map_choices(plain, window.workspace.map).resolve().row_shape == (4, 6)
    window.workspace.undo()
    window.workspace.undo()
    assert window.workspace.data.resolve().row_shape is None


def test_a_3d_array_is_asked_about(window, tmp_path):
    np.save(tmp_path / "a.npy", bars())
    dialog = open_files(window, tmp_path / "a.npy")
    holds = next(box for box in dialog.findChildren(QComboBox) if box.accessibleName() == "It holds")
    holds.setCurrentIndex(holds.findData("pictures"))
    answer(window, "Open")
    assert (window.workspace.data.dataset.row_shape, window.workspace.data.read_options) == (
        (4, 6),
        {"holds": "pictures"},
    )


def test_a_folder_of_colour_pictures_trains_and_draws(window, tmp_path):
    for index, picture in enumerate(bars(20)):
        Image.fromarray(np.stack([picture, picture // 2, 0 * picture], -1)).save(tmp_path / f"{index}.png")
    open_files(window, tmp_path)
    train(window)
    assert plates_in(main_view(window)).values.shape[1:] == (4, 6, 3)
    assert b"<image" in figure(window, "codes").encoded(".svg")


@pytest.mark.parametrize("place", [0, 16])
def test_the_classes_beside_nameless_pixels_become_a_label(window, tmp_path, place):
    pictures = bars()[:, :, :4].reshape(60, -1) * np.r_[0, np.ones(14), 0]
    np.savetxt(tmp_path / "t.csv", np.insert(pictures, place, np.arange(60) % 4, 1), "%d", ",")
    if dialog := open_files(window, tmp_path / "t.csv"):
        dialog.reject()
    window.commands["picture"].trigger()
    settle(window)
    answer(window, "Make them a picture")
    data = window.workspace.data.resolve()
    assert (data.row_shape, list(data.labels)) == ((4, 4), [f"column {place + 1}"])


def test_the_next_table_does_not_inherit_a_files_anomalies(weather):
    open_files(weather, resource("examples", "iris.csv"))
    answer(weather, "Add it to this one")
    train(weather)
    assert len(weather.workspace.map.names) == 4 and "anomalies" not in weather.workspace.map.settings


def test_the_data_task_shows_the_anomalies_that_the_map_sees(weather):
    som, model = weather.workspace.map, show(weather, "data").table.columns
    seen = som.scaling.apply(evaluation(weather).data.values)[:, 0]
    after = model.report_at([model.column_at(row).name for row in range(3)].index(som.names[0])).after
    assert (after.low, after.high) == pytest.approx((seen.min(), seen.max()), rel=1e-4)
