import numpy as np
import pytest
import tifffile
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox

from somviewer.cli import main
from somviewer.core.palettes import deep_segment_colour
from somviewer.workspace.map.place_options import PlaceOptions, place_colourings
from tests.formats.rasters.scenes import WIDTH, bands, geo_tags, truth, write_layers, write_tiff
from tests.gui.driving import (
    NO_KEY,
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
    train,
    unit_point,
    wait_until,
)


def drop(window, *paths):
    window.opening.open(paths)
    settle(window)


@pytest.fixture
def scene(window, tmp_path):
    drop(window, *write_layers(tmp_path))
    train(window)
    return window


@pytest.fixture
def sites(window, tmp_path):
    """Twenty wells in a row, each sampled twice, and one sample with no place."""
    values = np.random.default_rng(0).normal(size=(41, 2))
    lines = [f"{10 + row // 2 / 10},{50 + row // 2 % 2 / 5},{a},{b}" for row, (a, b) in enumerate(values[:40])]
    (path := tmp_path / "wells.csv").write_text("\n".join(["lon,lat,Ca,Mg", *lines, ",,0.5,0.5"]))
    drop(window, path)
    train(window)
    show(window, view="place")
    return window


def point(window, row, right=0, down=0):
    sheet = main_view(window).ground.sheet
    x, y = sheet.pixels(sheet.picture.ground.x[row], sheet.picture.ground.places.y[row])
    return QPoint(round(x + right), round(y + down))


def colour_at(window, row):
    return main_view(window).ground.viewport().grab().toImage().pixelColor(point(window, row)).name()


def lasso(window, first, last, keys=NO_KEY):
    a, b = point(window, first, -9, -9), point(window, last, 9, 9)
    drag(main_view(window).ground.viewport(), [a, QPoint(b.x(), a.y()), b, QPoint(a.x(), b.y())], keys)
    settle(window)


def selected(window):
    return np.flatnonzero(selection(window).rows).tolist()


def test_three_layers_become_a_segment_raster_in_five_actions(scene, tmp_path):
    assert (len(scene.workspace.state.datasets), main_view(scene).name) == (1, "place")
    click(main_view(scene).export)
    answer(scene, "Save…")
    choose_file(scene, tmp_path / "segments.tif")
    assert np.array_equal(tifffile.imread(tmp_path / "segments.tif")[2:].ravel(), evaluation(scene).segment + 1)
    before = (tmp_path / "b.tif").read_bytes()
    scene.exports.write_raster(None, tmp_path / "b.tif")
    settle(scene)
    assert (tmp_path / "b.tif").read_bytes() == before


def test_each_pixel_has_its_segments_colour_with_north_up(scene):
    scene.commands["clear"].trigger()
    settle(scene)
    segments = evaluation(scene).segment
    assert [colour_at(scene, row) for row in range(0, 160, 7)] == [deep_segment_colour(each) for each in segments[::7]]
    assert point(scene, 0).y() < point(scene, WIDTH).y()


def test_a_lasso_on_the_ground_shows_on_the_map(scene):
    lasso(scene, 1, WIDTH + 2)
    assert selected(scene) == [1, 2, WIDTH + 1, WIDTH + 2]
    discs = main_view(scene).canvas.pictures[0].discs
    assert set(np.flatnonzero(discs.radii)) == set(evaluation(scene).bmu[selected(scene)])
    lasso(scene, 5, 6, Qt.KeyboardModifier.ShiftModifier)
    lasso(scene, 2, WIDTH + 2, Qt.KeyboardModifier.ControlModifier)
    assert selected(scene) == [1, 5, 6, WIDTH + 1]


@pytest.mark.parametrize("at_once", [1000, 10])
def test_a_unit_picked_on_the_map_shows_on_the_ground(scene, monkeypatch, at_once):
    monkeypatch.setattr("somviewer.gui.base.panel._ROWS_AT_ONCE", at_once)
    ev, canvas = evaluation(scene), main_view(scene).canvas
    click(canvas.viewport(), unit_point(canvas, unit := ev.hits.argmax()))
    settle(scene)
    assert [colour_at(scene, row) == deep_segment_colour(ev.segment[row]) for row in range(160)] == [*(ev.bmu == unit)]


def test_zoom_keeps_the_pixel_under_the_pointer_and_clicks_stay_true(scene):
    ground, at = main_view(scene).ground, point(scene, 70)
    wheel = QWheelEvent(QPointF(at), QPointF(), QPoint(), QPoint(0, 600), Qt.MouseButton.NoButton, NO_KEY,
                        Qt.ScrollPhase.NoScrollPhase, False)  # fmt: skip
    QApplication.sendEvent(ground.viewport(), wheel)
    assert ground.camera.zoom > 2
    assert (point(scene, 70) - at).manhattanLength() <= 3
    drag(ground.viewport(), [at, at + QPoint(30, 20)], button=Qt.MouseButton.RightButton)
    settle(scene)
    assert (point(scene, 70) - at - QPoint(30, 20)).manhattanLength() <= 3
    QTest.mouseMove(ground.viewport(), point(scene, 71))
    wait_until(lambda: main_view(scene).canvas.cursor_unit == evaluation(scene).bmu[71])
    click(ground.viewport(), point(scene, 71))
    settle(scene)
    assert (selection(scene).row, ground.camera.zoom > 2) == (71, True)
    scene.commands["fit"].trigger()
    assert ground.camera.zoom == 1


@pytest.mark.parametrize(("name", "write"), [("classes.tif", write_tiff), ("classes.npy", np.save)])
def test_a_raster_of_classes_joins_the_open_scene_as_one_step_of_undo(scene, tmp_path, name, write):
    write(tmp_path / name, truth())
    drop(scene, tmp_path / name)
    answer(scene, "Add as a layer")
    assert np.array_equal(scene.workspace.data.dataset.labels["classes"].astype(int), truth()[2:].ravel())
    assert evaluation(scene)
    scene.workspace.undo()
    assert not scene.workspace.data.dataset.labels


def test_rasters_of_other_places_can_be_opened_one_by_one(window, tmp_path):
    drop(window, write_tiff(tmp_path / "a.tif", bands()), write_tiff(tmp_path / "b.tif", bands(), tags=geo_tags(9e5)))
    assert window.workspace.is_empty
    click(window.failure.action)
    settle(window)
    assert [data.name for data in window.workspace.state.datasets] == ["a", "b"]


@pytest.mark.parametrize("algorithm", ["batch", "cells", "mscl"])
def test_every_colouring_draws_and_exports(window, tmp_path, algorithm):
    drop(window, *write_layers(tmp_path), write_tiff(tmp_path / "classes.tif", truth()))
    workspace = window.workspace
    workspace.change_data("roles", workspace.data.changed({"classes": {"role": "target"}, "c": {"role": "target"}}))
    set_form(window, algorithm)
    train(window)
    view, pictures = show(window, view="place"), set()
    for name, title in (offered := place_colourings(workspace.map, workspace.data)).items():
        workspace.set(PlaceOptions, show=name)
        settle(window)
        assert view.answer.title == title
        pictures.add(figure(window, "place").encoded(".png", 48))
    assert len(pictures) == len(offered) >= 10
    window.commands["export_raster"].trigger()
    assert open_dialog().findChild(QComboBox).currentData() is None
    answer(window, "Save…")
    choose_file(window, tmp_path / "all.tif")
    assert tifffile.imread(tmp_path / "all.tif").shape[2] == 7 + (algorithm != "mscl")


def test_a_click_on_a_site_takes_all_its_samples(sites):
    assert not main_view(sites).export.isVisible()
    click(main_view(sites).ground.viewport(), point(sites, 6, 2, 1))
    settle(sites)
    assert selected(sites) == [6, 7]
    lasso(sites, 2, 8)
    assert selected(sites) == list(range(2, 10))
    sites.workspace.select_rows(40)
    settle(sites)
    assert not main_view(sites).ground.grab().isNull()


def test_the_place_and_its_colouring_come_back_with_the_project(sites, new_window, tmp_path):
    sites.workspace.set(PlaceOptions, show="map_colours")
    sites.commands["save"].trigger()
    choose_file(sites, tmp_path / "wells.som.h5")
    drop(other := new_window(), tmp_path / "wells.som.h5")
    assert main_view(other).answer.title == "Map colours"


def test_the_report_shows_the_places(sites, tmp_path):
    sites.exports.write_report(tmp_path / "report.html")
    settle(sites)
    assert "The rows at their places" in (tmp_path / "report.html").read_text("utf-8")


def test_a_table_without_coordinates_has_no_place_tab(trained):
    assert not trained.tasks.current.main.buttons["place"].isVisible()
    assert not trained.commands["export_raster"].isEnabled()


def test_the_example_ends_at_predicted_crops_on_pages_that_were_made_ahead(window):
    window.tasks.prepare()
    wait_until(lambda: "training" in window.tasks.page("map").below.made)
    click(next(tile for tile in window.welcome.examples if tile.accessibleName() == "Classify a scene"))
    settle(window)
    assert main_view(window).answer.title == "Predicted crop"


def test_plot_draws_the_place_of_several_layers(tmp_path, capsys):
    layers, project = [*map(str, write_layers(tmp_path))], str(tmp_path / "a.som.h5")
    main(["train", *layers, "-o", project])
    plot = ["plot", project, *layers, "--view", "place", "-o"]
    assert main([*plot, str(tmp_path / "a.png")]) == 0
    with Image.open(tmp_path / "a.png") as image:
        right = np.asarray(image.convert("RGB"))[:, image.width // 2 :]
    assert (right == tuple(bytes.fromhex(deep_segment_colour(2)[1:]))).all(2).mean() > 0.05
    assert main([*plot, str(tmp_path / "a.svg"), "--show", "quantization-error", "--title", "A <b> & c"]) == 0
    assert "A &lt;b&gt; &amp; c" in (tmp_path / "a.svg").read_text("utf-8")
    assert main([*plot, str(tmp_path / "a.pdf"), "--colour-by", "b"]) == 0
    assert main([*plot, str(tmp_path / "a.pdf"), "--show", "prediction"]) != 0
    assert "map-colours" in capsys.readouterr().err


def test_layers_are_one_entry_among_the_recent_files(window, new_window, tmp_path):
    drop(window, *write_layers(tmp_path))
    other = new_window()
    other.recent_menu.aboutToShow.emit()
    [entry] = other.recent_menu.actions()
    assert entry.text().endswith(" and 2 more")
    entry.trigger()
    settle(other)
    assert other.workspace.data.dataset.names == window.workspace.data.dataset.names
