"""What the views draw, and the one selection that they share."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QScrollBar,
    QWidget,
)

import somviewer as sv
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.theme import BROKEN
from somviewer.gui.files.figures import FigureChoice
from somviewer.gui.tasks import TASKS
from somviewer.workspace import edits
from somviewer.workspace.selection import Selection
from somviewer.workspace.view_options import Display
from tests.gui.driving import (
    NO_KEY,
    below,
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
    unit_point,
)

KEYS = Qt.KeyboardModifier
MAP_VIEWS = ["overview", "u-matrix", "hits", "quantization-error", "topographic-error", "components", "error-maps"]


def selected_units(window):
    settle(window)
    return np.flatnonzero(selection(window).units).tolist()


def visit_every_page(window):
    """Click through every task and tab that the window offers."""
    settle(window)
    for task in [name for name in TASKS if window.tasks.buttons[name].isVisible()]:
        click(window.tasks.buttons[task])
        settle(window)
        for tabs in (window.tasks.current.main, window.tasks.current.below, window.tasks.current.side):
            for name in [name for name, tab in tabs.tabs.items() if tab.is_useful(window.workspace)]:
                tabs.show_page(name)
                settle(window)
                yield tabs.current


def plot_point(plot, x, y):
    return plot.graphics.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))


def test_every_map_view_selects_alike(trained):
    ev = evaluation(trained)
    for name in MAP_VIEWS:
        canvas = show(trained, view=name).canvas
        tile = len(canvas.pictures) - 1
        click(canvas.viewport(), unit_point(canvas, 14, tile))
        click(canvas.viewport(), unit_point(canvas, 30), KEYS.ControlModifier)
        assert selected_units(trained) == [14, 30], name
        assert sorted(below(trained).model.order) == np.flatnonzero(np.isin(ev.bmu, [14, 30])).tolist()


def test_lasso_adds_and_subtracts_and_a_right_click_changes_nothing(trained):
    canvas = main_view(trained).canvas

    def around(first, last):
        a, b = unit_point(canvas, first) - QPoint(8, 8), unit_point(canvas, last) + QPoint(8, 8)
        return [a, QPoint(b.x(), a.y()), b, QPoint(a.x(), b.y())]

    drag(canvas.viewport(), around(0, 2))
    drag(canvas.viewport(), around(5, 6), KEYS.ShiftModifier)
    drag(canvas.viewport(), around(1, 1), KEYS.AltModifier)
    click(canvas.viewport(), unit_point(canvas, 40), button=Qt.MouseButton.RightButton)
    assert trained.context_menu.isVisible()
    trained.context_menu.close()
    assert selected_units(trained) == [0, 2, 5, 6]
    QTest.keyClick(canvas, Qt.Key.Key_Down)
    assert selected_units(trained) == [trained.workspace.map.grid.cols]


def test_the_wheel_zooms_at_the_cursor_and_selecting_keeps_the_zoom(trained):
    canvas = main_view(trained).canvas
    at = QPointF(unit_point(canvas, 27))
    wheel = QWheelEvent(
        at, at, QPoint(), QPoint(0, 480), Qt.MouseButton.NoButton, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False
    )
    canvas.wheelEvent(wheel)
    click(canvas.viewport(), at.toPoint())
    assert selected_units(trained) == [27]
    assert canvas.camera.zoom > 2
    assert (unit_point(canvas, 27) - at.toPoint()).manhattanLength() <= 2
    drag(canvas.viewport(), [at.toPoint(), at.toPoint() + QPoint(40, 0)], button=Qt.MouseButton.RightButton)
    assert abs(unit_point(canvas, 27).x() - at.x() - 40) <= 1
    trained.commands["fit"].trigger()
    assert canvas.camera.zoom == 1


def test_many_planes_keep_their_width_at_the_height_where_they_begin_to_scroll(window):
    data = sv.Dataset(np.random.default_rng(0).normal(size=(400, 12)))
    edits.add(window.workspace, [data], [sv.train(data)])
    canvas, seen = show(window, view="components").canvas, set()
    for height in range(560, 900, 20):
        window.resize(1000, height)
        settle(window)
        seen.add((canvas.viewport().width(), canvas.verticalScrollBar().isEnabled()))
    assert seen == {(canvas.viewport().width(), True), (canvas.viewport().width(), False)}


def test_hover_reads_out_the_unit(trained):
    canvas, unit = main_view(trained).canvas, int(evaluation(trained).hits.argmax())
    QTest.mouseMove(canvas.viewport(), unit_point(canvas, unit))
    settle(trained)
    name, hits = trained.workspace.map.graph.unit_name(unit), evaluation(trained).hits[unit]
    assert side(trained).hovered.text().startswith(f"{name}: {hits} rows, mean QE")


def test_a_unit_of_a_map_that_is_still_on_show_is_not_read_out_for_the_next_map(trained, monkeypatch):
    view, workspace = main_view(trained), trained.workspace
    last = unit_point(view.canvas, workspace.map.units - 1)
    monkeypatch.setattr(view._responder, "update", lambda: None)
    edits.add(workspace, [], [sv.train(workspace.data.dataset, sv.Grid(2, 2))])
    settle(trained)
    QTest.mouseMove(view.canvas.viewport(), last)
    settle(trained)
    assert view.canvas.cursor_unit > workspace.map.units
    assert (side(trained).is_current, side(trained).hovered.text()) == (True, "")


def test_a_long_hover_line_shows_whole(trained):
    unit, name = int(evaluation(trained).hits.argmax()), "Long bills, short flippers and a heavy body"
    trained.workspace.change_map("naming", trained.workspace.map.with_region([unit], name))
    settle(trained)
    trained.session.hovered.emit(unit)
    settle(trained)
    line = side(trained).hovered
    assert name in line.text() and line.height() >= line.heightForWidth(line.width()) > 3 * line.fontMetrics().height()


@pytest.mark.parametrize("lattice", ["hex", "rect"])
def test_the_picture_is_not_transposed(window, lattice):
    edits.add(window.workspace, [sv.Dataset([[2.0]])], [sv.Map(sv.Grid(2, 3, lattice), np.arange(6.0)[:, None])])
    window.workspace.select(Selection())
    canvas = show(window, view="hits").canvas
    area = canvas.sheet.tiles[0].frame.extent
    for image in (
        canvas.viewport().grab().toImage(),
        figure(window, "hits", *canvas.viewport().size().toTuple()).image(96),
    ):
        filled = [
            (row, col)
            for row in range(2)
            for col in range(3)
            if image.pixelColor(
                int(area.left() + area.width() * (col + 0.42) / 3), int(area.top() + area.height() * (row + 0.4) / 2)
            )
            != QColor("white")
        ]
        assert filled == [(0, 2)]


@pytest.mark.parametrize(
    "grid", [sv.Grid(7, 9), sv.Grid(6, 5, "hex", "torus"), sv.Grid(40, 50, "rect", "cylinder")], ids=str
)
def test_the_fast_image_has_the_colours_of_the_shapes(window, grid):
    edits.add(window.workspace, maps=[sv.Map(grid, np.random.default_rng(0).normal(size=(grid.units, 2)))])
    window.workspace.set(Display, roll_rows=2, roll_cols=3)
    settle(window)
    canvas = main_view(window).canvas
    fast = canvas.viewport().grab().toImage()
    shapes = figure(window, "u-matrix", *canvas.viewport().size().toTuple()).image(96)
    for unit, colour in enumerate(canvas.pictures[0].colours().tolist()):
        place = QPoint(*canvas.sheet.tiles[0].frame.centres(unit).astype(int).tolist())
        assert fast.pixel(place) == shapes.pixel(place) == colour


def test_a_path_over_the_seam_stays_out_of_the_middle(window):
    angles = np.arange(12) * np.pi / 6
    codebook = np.column_stack([np.cos(angles), np.sin(angles)])
    codebook[[1, 10]] = [[0.5, 0.1], [0.5, -0.1]]
    edits.add(window.workspace, [sv.Dataset([[0.3, 0.01]])], [sv.Map(sv.Grid(1, 12, "rect", "cylinder"), codebook)])
    settle(window)
    canvas = main_view(window).canvas

    def on_path():
        image = canvas.viewport().grab().toImage()
        return [unit for unit in range(12) if image.pixelColor(unit_point(canvas, unit)) == QColor(BROKEN)]

    assert on_path() == [0, 11]
    window.commands["centre"].trigger()
    settle(window)
    assert on_path() == [0, 11]
    assert abs(unit_point(canvas, 0).x() - unit_point(canvas, 11).x()) < 1.1 * canvas.sheet.tiles[0].frame.cell


def test_the_table_sorts_and_selects_and_keeps_its_order(trained):
    panel, values = below(trained), trained.workspace.data.dataset.values
    table, section = panel.table, [column.title for column in panel.model.columns].index("bill_length_mm")
    header = table.horizontalHeader()
    click(header.viewport(), QPoint(header.sectionViewportPosition(section) + 20, 8))
    settle(trained)
    table.scrollToTop()
    click(table.viewport(), table.visualRect(panel.model.index(0, 0)).center())
    click(table.viewport(), table.visualRect(panel.model.index(2, 0)).center(), KEYS.ShiftModifier)
    settle(trained)
    shortest = np.argsort(values[:, 0], kind="stable")[:3]
    assert np.flatnonzero(selection(trained).rows).tolist() == sorted(shortest)
    assert panel.model.order[:3].tolist() == shortest.tolist()
    assert side(trained).bars.bars[0].name == "bill_length_mm"


def test_find_selects_what_it_lists(trained):
    trained.commands["find"].trigger()
    QTest.keyClicks(below(trained).search, "chinstrap")
    QTest.keyClick(below(trained).search, Qt.Key.Key_Return)
    settle(trained)
    assert selection(trained).count == 68


def test_the_error_plots_select_rows(trained):
    view, distance = show(trained, lower="errors"), evaluation(trained).distance
    second = int(np.argsort(-distance)[1])
    click(view.by_row.graphics.viewport(), plot_point(view.by_row, second + 1, distance[second]))
    settle(trained)
    assert selection(trained).row == second
    points = [plot_point(view.histogram, x, 5) for x in (1.0, 1.3, np.nanmax(distance))]
    drag(view.histogram.graphics.viewport(), points)
    settle(trained)
    rows = selection(trained).rows
    assert rows[distance > 1.02].all()
    assert not rows[distance < 0.93].any()


def test_the_net_selects_a_row_and_spells_out_its_goodness(trained):
    view, ev = show(trained, view="net"), evaluation(trained)
    rows = sv.project(ev.map, ev.data).rows
    outermost = int(np.nanargmax(rows[:, 0]))
    click(view.plot.graphics.viewport(), plot_point(view.plot, *rows[outermost]))
    settle(trained)
    assert selection(trained).row == outermost
    assert view.plot.chart.key[-1].text.endswith(f"= {ev.row_goodness[outermost]:.3g}")


def test_the_cluster_slider_is_one_step_of_undo(trained):
    view = show(trained, "segments")
    suggested = view.slider.value()
    for count in (5, 6, 7):
        view.slider.setValue(count)
    settle(trained)
    assert len(set(view.canvas.pictures[0].values)) >= 7
    trained.commands["undo"].trigger()
    settle(trained)
    assert view.slider.value() == suggested


def test_200_planes_scroll_and_a_constant_one_shows_its_value(window):
    values = np.column_stack([np.random.default_rng(0).normal(size=(60, 199)), np.full(60, 5.0)])
    edits.add(window.workspace, maps=[sv.train(values, sv.Grid(3, 4), epochs=1)])
    canvas = show(window, view="components").canvas
    assert 4 <= len(canvas.sheet.tiles) <= 30
    canvas.verticalScrollBar().setValue(canvas.verticalScrollBar().maximum())
    last = canvas.sheet.tiles[-1].picture
    assert (last.title, *last.scale.in_data_units([last.scale.low, last.scale.high]), last.reading(0)) == (
        "column 200",
        5,
        5,
        "5.000",
    )


@pytest.mark.parametrize("algorithm", ["cells", "mscl"])
def test_every_page_copes_with_a_map_that_has_no_lattice(trained, algorithm, tmp_path):
    set_form(trained, algorithm=algorithm, units=12)
    trained.commands["train"].trigger()
    settle(trained)
    assert (trained.toolbar.values["Goodness"].text() == "not applicable") == (algorithm == "mscl")
    pages = [page for page in visit_every_page(trained) if isinstance(page, AnswerPanel)]
    unanswered = {page.name for page in pages if page.answer is None} - {"composites", "transitions"}
    assert len(pages) > 15 and unanswered == (
        {"u-matrix", "topographic-error", "compare"} if algorithm == "mscl" else set()
    )
    trained.exports.write_figure(FigureChoice("overview", 400, 300), tmp_path / "overview.svg")
    settle(trained)
    assert ">Hits<" in (tmp_path / "overview.svg").read_text("utf-8")


@pytest.mark.parametrize("opened", ["nothing", "data", "map"])
def test_every_view_and_action_is_safe_with_little_open(window, opened):
    som = sv.Map(sv.Grid(2, 2), np.eye(4))
    edits.add(window.workspace, [sv.Dataset(np.eye(4))] * (opened == "data"), [som] * (opened == "map"))
    for page in visit_every_page(window):
        for widget in [page, *page.findChildren(QWidget)]:
            if widget.isVisible() and not isinstance(widget, QAbstractButton | QComboBox):
                click(widget)
    for name, command in window.commands.commands.items():
        if name not in ("quit", "close", "close_data", "delete_map", "undo", "desktop") and command.menu != "Learn":
            window.commands[name].trigger()
            while dialog := open_dialog():
                dialog.reject()
    settle(window)
    assert window.isVisible()


def test_every_control_has_a_name_and_takes_the_keyboard(trained):
    list(visit_every_page(trained))
    for widget in trained.findChildren(QWidget):
        is_control = isinstance(widget, QAbstractButton | QAbstractSlider | QAbstractSpinBox | QComboBox | QLineEdit)
        is_inner = isinstance(widget, QScrollBar) or widget.objectName().startswith(("qt_", "Scroll"))
        if (
            is_control
            and not is_inner
            and widget.parent().metaObject().className() not in ("QLineEdit", "QTableView", "CompactTable")
            and "Corner" not in widget.metaObject().className()
        ):
            assert widget.accessibleName() or widget.text(), widget
            assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus, widget
