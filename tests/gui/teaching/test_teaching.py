import gc
import subprocess
import sys
import weakref
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QSlider
from shiboken6 import isValid

from somviewer.core.maps.grid import Grid
from somviewer.gui.base.presenting import magnification
from somviewer.gui.files.figure_dialog import FigureDialog
from somviewer.gui.rendering.marks import BADGE_RADIUS
from somviewer.gui.teaching.classroom import Classroom
from somviewer.gui.teaching.column_choice import ColumnsDialog
from somviewer.gui.teaching.playground_controls import size_name
from somviewer.workspace.teaching.exhibits import trained
from somviewer.workspace.teaching.lessons import LESSONS
from somviewer.workspace.teaching.pages import Slide
from somviewer.workspace.teaching.scene import MAP_VIEWS
from somviewer.workspace.themes import load_theme
from tests.gui.driving import (
    NO_KEY,
    choose_file,
    click,
    drag,
    main_view,
    open_example,
    settle,
    show,
    train,
    wait_until,
)

Key = Qt.Key


def rooms():
    return [each for each in QApplication.topLevelWidgets() if isinstance(each, Classroom) and each.isVisible()]


def enter(window, command):
    window.commands[command].trigger()
    (opened,) = rooms()
    wait_until(lambda: QApplication.activeWindow() is opened)
    return opened


@pytest.fixture
def room(window):
    """The playground, with a run that is over in a moment."""
    opened = enter(window, "playground")
    opened.playground.change(points=200, grid=Grid(4, 4), algorithm="batch")
    opened.refresh()
    return opened


def rest(room):
    wait_until(lambda: not room.playground.is_moving)
    settle(room)


def to_end(room):
    room.transport.time.setValue(room.transport.time.maximum())
    rest(room)


def choose(box, value):
    box.setCurrentIndex(index := box.findData(value))
    box.activated.emit(index)


def export(room, text):
    menu = room.buttons["export"].menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == text).trigger()


def pixel(room, place):
    return QPoint(
        *(room.stage.board.planes[0].frame.pixels(place) * room.stage.magnification).round().astype(int).tolist()
    )


def picture(widget):
    return widget.grab().toImage()


def test_starting_the_window_loads_no_playground():
    code = "import sys, somviewer.gui.shell.window\n"
    code += "print(sorted(m.split('.')[-1] for m in sys.modules if '.teaching.' in m))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == "['learn_menu', 'titles']"


def test_page_down_alone_goes_through_the_whole_course(window):
    room, seen = enter(window, "lesson_unfold"), []
    playground = room.playground
    while True:
        page = playground.shown
        seen += [page] * (not seen or seen[-1] is not page)
        assert room.lesson.text.text() == page.text
        settle(room)
        if exhibit := playground.exhibit:
            assert room.easel.views[exhibit.view].shown.map is trained(exhibit.study).map
        else:
            assert room.setup.boxes["size"].currentData() == size_name(page.setup.grid)
            room.stage.repaint()
        assert room.lesson.fits
        if not room.buttons["next"].isEnabled():
            break
        QTest.keyClick(QApplication.focusWidget(), Key.Key_PageDown)
    assert seen == [page for lesson in LESSONS.values() for page in lesson]
    assert not window.workspace.is_modified


def test_each_lesson_is_one_click_away(window):
    for name, lesson in LESSONS.items():
        assert enter(window, f"lesson_{name}").playground.shown is lesson[0]


def test_an_exhibit_can_be_saved_and_explored(window, tmp_path):
    room = enter(window, "lesson_animals")
    settle(room)
    (picture,) = room.easel.views["u-matrix"].answer.pictures
    assert {"dove", "zebra"} < {name for cell in picture.content.names for name, _ in cell}
    export(room, "Figure…")
    room.findChild(FigureDialog).fields["Format"].setCurrentIndex(1)
    settle(room)
    click(room.findChild(FigureDialog).buttons["Save…"])
    choose_file(room, tmp_path / "animals.svg")
    assert ">zebra<" in (tmp_path / "animals.svg").read_text("utf-8")
    click(room.buttons["explore"])
    settle(window)
    assert main_view(window).answer.pictures[0].content.names == picture.content.names


def test_neighbours_on_a_chain_are_drawn_on_their_own_units(window):
    room = enter(window, "lesson_chain")
    (panes,) = room.stage.board.panes(room.playground.scene)
    assert np.hypot(*np.diff(panes.map.centres[0], axis=0).T).min() > 2 * BADGE_RADIUS


@pytest.mark.parametrize(
    "changes", [{}, {"grid": Grid(1, 30, shape="cylinder")}, {"beside": ("cells", "mscl")}, {"data": "rgb"}]
)
def test_every_view_of_the_map_can_be_drawn_and_pointed_at(room, changes):
    room.playground.change(**changes)
    room.playground.show(probe=(0.3, 0.3))
    pictures = []
    for _ in MAP_VIEWS:
        pictures.append(picture(room.stage))
        panes = room.stage.board.panes(room.playground.scene)[0]
        assert [panes.unit_at(QPointF(*centres[5])) for centres in panes.map.centres] == [5] * len(panes.map.centres)
        QTest.keyClick(room.stage, Key.Key_M)
    assert all(a != b for a, b in pairwise(pictures))
    assert room.playground.layers.view == "places"


@pytest.mark.parametrize(
    ("pane", "text"),
    [("Whole picture", "Map of 16"), ("Input space", "200 rows"), ("Map", "Map of 16"), ("Topographic error", "SOM")],
)
def test_any_pane_is_saved_as_png_svg_or_pdf(room, tmp_path, pane, text):
    for suffix in ("png", "svg", "pdf"):
        export(room, f"{pane}…")
        choose_file(room, tmp_path / f"pane.{suffix}")
    drawing = (tmp_path / "pane.svg").read_text("utf-8")
    assert f">{text}" in drawing
    assert "<image" not in drawing
    assert (">SOM in input space<" in drawing) == (pane in ("Whole picture", "Input space"))
    assert (tmp_path / "pane.pdf").read_bytes().startswith(b"%PDF")
    with Image.open(tmp_path / "pane.png") as opened:
        assert (opened.width > 1200, opened.getpixel((0, 0))) == (True, (255, 255, 255))


def test_the_numbers_of_a_step_are_saved_as_text(window, tmp_path):
    room = enter(window, "lesson_step")
    for _ in range(3):
        click(room.buttons["next"])
    export(room, "Numbers…")
    choose_file(room, tmp_path / "step.svg")
    drawing = (tmp_path / "step.svg").read_text("utf-8")
    assert all(f">{cell}<" in drawing for column in room.playground.slow.table for cell in column.cells)


def test_the_smallest_window_still_draws_everything(room):
    room.resize(room.minimumSize())
    room.playground.change(beside=("cells", "mscl"))
    room.playground.show(voronoi=True, errors=True, held_out=True, numbers=True, view="errors")
    for _ in range(2):
        room.refresh()
        settle(room)
        room.stage.repaint()
        assert min(plane.frame.area.height() for plane in room.stage.board.planes) > 20
        room.playground.slow_step()


def test_a_saved_set_up_opens_from_the_menu_and_a_bad_one_changes_nothing(room, window, tmp_path):
    room.playground.change(grid=Grid(3, 7), points=77)
    setup = room.playground.setup
    export(room, "Save set-up for students…")
    choose_file(room, tmp_path / "run.json")
    room.close()
    window.commands["open_setup"].trigger()
    (room,) = rooms()
    choose_file(room, tmp_path / "run.json")
    assert (room.playground.setup, room.setup.boxes["size"].currentText()) == (setup, "3 × 7")
    (tmp_path / "bad.json").write_text("{}")
    room.open(tmp_path / "bad.json")
    settle(room)
    assert "bad.json is not a set-up" in room.failure.message.text()
    assert room.playground.setup == setup


def test_presenting_enlarges_the_main_window_and_clicks_still_hit(window):
    open_example(window, "penguins.csv")
    train(window)
    canvas, text = main_view(window).canvas, next(iter(window.toolbar.values.values()))
    before = text.fontMetrics().height()
    window.commands["present"].trigger()
    settle(window)
    scale = canvas.viewport().width() / canvas.sheet.size.width()
    assert scale >= 1.25
    assert text.fontMetrics().height() > before
    click(canvas.viewport(), (QPointF(*canvas.sheet.tiles[0].frame.centres(17)) * scale).toPoint())
    assert np.flatnonzero(window.workspace.state.selection.units).tolist() == [17]
    window.commands["present"].trigger()
    settle(window)
    assert (text.fontMetrics().height(), canvas.sheet.size.width()) == (before, canvas.viewport().width())


def test_presenting_enlarges_what_plots_and_the_data_task_paint(window):
    open_example(window, "plant-normal.csv")
    settle(window)
    table = show(window, "data").table
    before = table.rowHeight(0)
    window.commands["present"].trigger()
    settle(window)
    scale, plot, painted = magnification(window), show(window, "monitor").plot, []
    plot.show_live([lambda painter, frame: painted.append(painter.transform().mapRect(frame.area).size())])
    plot.grab()
    assert scale >= 1.25 and plot.frame.area.width() * scale == pytest.approx(plot.box.width())
    assert painted[-1].width() == pytest.approx(plot.box.width())
    assert show(window, "data").table.rowHeight(0) == round(scale * before)


def test_keys_play_pause_and_step(window):
    room = enter(window, "playground")
    run = room.playground.run
    QTest.keyClick(room.stage, Key.Key_Space)
    wait_until(lambda: run.now.step > 0)
    assert room.buttons["play"].text() == "Pause"
    QTest.keyClick(room.stage, Key.Key_Space)
    paused = run.now.step
    QTest.keyClick(room.stage, Key.Key_Period)
    rest(room)
    assert room.transport.progress.text() == f"Sample {paused + 1} of 20,000"
    sentences, pictures = [], []
    for _ in range(4):
        QTest.keyClick(room.stage, Key.Key_S)
        rest(room)
        sentences.append(room.stage.accessibleDescription())
        pictures.append(picture(room.stage))
    assert [each.split()[0] for each in sentences] == ["Row", "The", "Units", "The"]
    assert all(a != b for a, b in pairwise(pictures))
    assert run.now.step == paused + 2


def test_a_slider_holds_its_value_until_auto_is_ticked(room):
    dial = room.transport.radius
    dial.slider.setValue(0)
    click(room.buttons["step"])
    rest(room)
    assert (room.playground.run.now.last.radius, dial.auto.isChecked()) == (0.2, False)
    dial.auto.click()
    assert (room.playground.dials.radius, dial.value.text()) == (None, "1.9")


@pytest.mark.parametrize("presenting", [False, True])
def test_the_probe_follows_the_mouse_and_the_arrows(room, presenting):
    if presenting:
        QTest.keyClick(room.stage, Key.Key_F11)
    to_end(room)
    assert (room.magnification > 1) == presenting
    drag(room.stage, [pixel(room, (0.5, 0.5)), pixel(room, (0.2, 0.7))])
    x, y = room.playground.layers.probe
    assert (x, y) == pytest.approx((0.2, 0.7), abs=0.01)
    assert "along the map = " in room.stage.accessibleDescription()
    QTest.keyClick(room.stage, Key.Key_Up)
    before, after = room.stage.board.planes[0].frame.pixels([(x, y), room.playground.layers.probe])
    assert after - before == pytest.approx((0, -4))
    (panes,) = room.stage.board.panes(room.playground.scene)
    click(room.stage, (QPointF(*panes.map.centres[0][5]) * room.stage.magnification).toPoint())
    assert room.playground.layers.probe == tuple(panes.som.prototypes[5])
    QTest.keyClick(room.stage, Key.Key_Escape)
    assert (room.playground.layers.probe, room.isFullScreen()) == (None, presenting)
    QTest.keyClick(room.stage, Key.Key_Escape)
    assert (room.magnification, room.isFullScreen()) == (1, False)


def test_the_wheel_zooms_and_f_fits(room):
    whole, at = room.stage.view, QPointF(pixel(room, (0.3, 0.3)))
    wheel = QWheelEvent(
        at, at, QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(room.stage, wheel)
    assert np.ptp(room.stage.view, axis=0) == pytest.approx(0.64 * np.ptp(whole, axis=0))
    assert (pixel(room, (0.3, 0.3)) - at.toPoint()).manhattanLength() <= 3
    QTest.keyClick(room.stage, Key.Key_F)
    assert np.array_equal(room.stage.view, whole)


def test_error_regions_are_shaded_where_the_probe_finds_an_error(window):
    room = enter(window, "lesson_chain")
    to_end(room)
    before = picture(room.stage)
    QTest.keyClick(room.stage, Key.Key_T)
    room.stage.repaint()
    rest(room)
    after = picture(room.stage)
    places = np.column_stack([np.linspace(0, 1, 200), np.full(200, -0.03)])
    is_error = room.playground.run.now.maps[0].evaluate(places).is_topographic_error
    is_shaded = np.array([before.pixel(at) != after.pixel(at) for at in (pixel(room, place) for place in places)])
    assert is_error.sum() > 10
    assert (is_error != is_shaded).sum() <= 4


def test_painted_points_are_learnt_and_can_be_cleared(room):
    choose(room.setup.boxes["data"], "painted")
    assert not room.buttons["play"].isEnabled()
    room.stage.repaint()
    drag(room.stage, [pixel(room, (x, 0.8)) for x in np.linspace(0.2, 0.8, 20)])
    assert room.playground.is_playing
    to_end(room)
    assert np.abs(room.playground.run.now.maps[0].prototypes[:, 1] - 0.8).max() < 0.08
    next(each for each in room.setup.findChildren(QAbstractButton) if each.text() == "Clear").click()
    assert (room.playground.run, room.playground.is_moving) == (None, False)


def test_the_open_table_can_be_the_data(room, window):
    choose(room.setup.boxes["data"], "table")
    assert "No table is open" in room.failure.message.text()
    assert room.setup.boxes["data"].currentData() == "square"
    open_example(window, "penguins.csv")
    settle(window)
    choose(room.setup.boxes["data"], "table")
    rest(room)
    assert (len(room.playground.toy.rows), room.failure.isVisible()) == (342, False)
    choose(room.setup.boxes["data"], "columns")
    dialog = room.findChild(ColumnsDialog)
    choose(dialog.boxes["Third"], "body_mass_g")
    click(dialog.buttons["Use"])
    rest(room)
    to_end(room)
    assert room.playground.toy.names == ("bill_length_mm", "bill_depth_mm", "body_mass_g")
    assert 3000 < room.playground.run.now.maps[0].prototypes[:, 2].mean() < 5000
    assert room.setup.boxes["scaling"].currentData() == "zscore"


def test_rgb_units_show_in_their_own_colours_and_the_theme_follows(room, window):
    choose(room.setup.boxes["data"], "rgb")
    to_end(room)
    window.choose_theme("dark")
    settle(window)
    (panes,) = room.stage.board.panes(room.playground.scene)
    shown = picture(room.stage)
    colour = shown.pixelColor(QPointF(*panes.map.centres[0][6]).toPoint())
    assert colour.getRgbF()[:3] == pytest.approx(panes.som.prototypes[6], abs=0.02)
    assert shown.pixelColor(1, 1) == QColor(load_theme("dark").surface)


def test_the_whole_run_is_exported_and_the_playground_stays_where_it_was(room, tmp_path):
    room.setup.beside["cells"].click()
    room.playground.show(probe=(0.5, 0.5))
    export(room, "Animation of the run…")
    choose_file(room, tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as opened:
        assert (opened.size, opened.n_frames) == ((960, 600), 41)
    assert (room.status.text.text(), room.playground.run.now.step) == ("Saved run.gif.", 0)


def test_it_closes_with_the_main_window_in_mid_work(room, window, tmp_path):
    click(room.buttons["play"])
    room.export(tmp_path / "run.png")
    window.discard_and_close()
    assert not (rooms() or room.session.jobs.running or room._clock.isActive())
    assert not list(tmp_path.glob("*run*"))


def test_it_opens_afresh_after_closing(room, window):
    room.close()
    wait_until(lambda: not isValid(room))
    window.choose_theme("dark")
    settle(window)
    assert enter(window, "playground").playground.setup.algorithm == "sequential"


def test_every_control_has_a_name(room):
    controls = [each for kind in (QAbstractButton, QComboBox, QSlider) for each in room.findChildren(kind)]
    assert len(controls) > 25
    assert [each for each in controls if each.isVisible() and not each.accessibleName()] == []


def test_colours_of_a_picture_outlast_a_file_that_is_none(window, tmp_path):
    room = enter(window, "colours")
    Image.new("RGB", (30, 20), (200, 10, 10)).save(tmp_path / "red.png")
    (tmp_path / "table.png").write_text("a,b\n1,2\n")
    room.open(tmp_path / "red.png")
    settle(room)
    room.open(tmp_path / "table.png")
    settle(room)
    assert "table.png is not a picture" in room.failure.message.text()
    choose(room.count, 4)
    settle(room)
    assert [each.palette.tolist() for each in room.gallery.results] == [[[200, 10, 10]] * 4] * 3
    middle = QPoint(room.gallery.width() // 3, room.gallery.height() // 6)
    assert picture(room.gallery).pixelColor(middle) == QColor(200, 10, 10)
    room.write_figure(room.gallery.figures()["MSCL by vividness, 4 colours"], tmp_path / "mscl.png")
    settle(room)
    with Image.open(tmp_path / "mscl.png") as opened:
        assert opened.getpixel((300, 300)) == (200, 10, 10)


def test_a_closed_lesson_on_real_data_leaves_nothing_in_memory(window):
    name = next(name for name, lesson in LESSONS.items() if isinstance(lesson[0], Slide))
    room = enter(window, f"lesson_{name}")
    wait_until(lambda: room.easel.exhibit)
    closed = weakref.ref(room.session.workspace)
    room.close()
    settle(window)
    room = enter(window, "playground")
    gc.collect()
    assert closed() is None
