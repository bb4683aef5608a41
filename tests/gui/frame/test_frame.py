"""The window's frame: what it offers, and that all of it fits."""

import gc
import re
import sys
import weakref

import pytest
from PySide6.QtCore import QLocale, QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QComboBox,
    QDoubleSpinBox,
    QLabel,
    QLineEdit,
    QToolButton,
    QWidget,
)

import somviewer as sv
from somviewer.gui.base.controls import NumberBox
from somviewer.gui.shell.collector import Collector
from somviewer.gui.shell.toolbar import Toolbar
from somviewer.gui.tasks import TASKS
from somviewer.workspace import edits
from somviewer.workspace.state import State
from somviewer.workspace.view_options import Listing
from somviewer.workspace.workspace import Workspace
from tests.gui.driving import main_view, open_example, settle, show, wait_until


def scrolls(widget):
    return widget is not None and (isinstance(widget, QAbstractScrollArea) or scrolls(widget.parentWidget()))


def clipped(window):
    """The controls on show that are cut off by a parent or are narrower than their text."""
    found = []
    for widget in window.findChildren(QWidget):
        if not (isinstance(widget, QLabel | QAbstractButton | QComboBox | QLineEdit) and widget.isVisible()):
            continue
        text = widget.currentText() if isinstance(widget, QComboBox) else widget.text()
        if isinstance(widget, QToolButton) and not widget.icon().isNull():
            text *= widget.toolButtonStyle() != Qt.ToolButtonStyle.ToolButtonIconOnly
        needs = widget.fontMetrics().horizontalAdvance(text) + 4 if isinstance(widget, QAbstractButton) else 0
        if isinstance(widget, QLabel) and not widget.wordWrap() and widget is not window.status.text:
            needs = widget.sizeHint().width()
        parent, is_cut = widget.parentWidget(), widget.width() < needs - 1
        while parent and not is_cut:
            box, room = QRect(widget.mapTo(parent, QPoint()), widget.size()), parent.rect().adjusted(-1, -1, 1, 1)
            is_cut = box.right() > room.right() if scrolls(widget) else not room.contains(box)
            parent = parent.parentWidget()
        if is_cut and text:
            found.append(text)
    return found


def pages(window):
    """Show every tab of every task in turn."""
    for task in (name for name, task in TASKS.items() if task.is_useful(window.workspace)):
        show(window, task)
        page = window.tasks.current
        for tabs in (page.main, page.side, page.below):
            for name in [name for name, tab in tabs.tabs.items() if tab.is_useful(window.workspace)][::-1]:
                tabs.show_page(name)
                settle(window)
                yield f"{task}/{name}"


# The smaller is all that a screen of 1920 x 1080 has at a scale factor of 2.
@pytest.mark.parametrize("size", [(1024, 640), (950, 500)])
def test_nothing_is_clipped_and_the_three_measures_stay(trained, size):
    trained.resize(*size)
    assert {name: cut for name in pages(trained) if (cut := clipped(trained))} == {}
    assert trained.size().toTuple() == size
    assert all(value.isVisible() and value.text() for value in trained.findChild(Toolbar).values.values())


def test_the_map_has_half_of_the_window(trained):
    # Wine's fallback font is taller, and takes a few pixels.
    share = 0.49 if sys.platform == "win32" else 0.5
    assert main_view(trained).width() * main_view(trained).height() >= 1280 * 720 * share


def test_no_empty_task_is_offered(window):
    open_example(window, "penguins.csv")
    assert not any(window.tasks.buttons[name].isVisible() for name in ("map", "segments"))
    assert window.tasks.buttons["data"].isVisible()


@pytest.mark.parametrize("typed", ["2.5", "2,5"])
def test_a_number_box_takes_either_decimal_mark_in_a_german_locale(qtbot, typed):
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    try:
        qtbot.addWidget(box := NumberBox(0, 100))
        box.selectAll()
        QTest.keyClicks(box, typed)
        box.interpretText()
    finally:
        QLocale.setDefault(before)
    assert box.value() == 2.5


def test_every_box_for_decimals_is_a_number_box(trained):
    list(pages(trained))
    assert {type(box) for box in trained.findChildren(QDoubleSpinBox)} <= {NumberBox}


def test_a_status_message_expires(trained):
    trained.status.expiry.setInterval(20)
    trained.session.noticed.emit("Saved")
    assert trained.status.text.text() == "Saved"
    wait_until(lambda: not trained.status.text.text(), 5)


def test_the_report_opens_with_the_findings(trained, tmp_path):
    trained.exports.write_report(tmp_path / "report.html")
    settle(trained)
    headings = re.findall("<h2>(.*?)</h2>", (tmp_path / "report.html").read_text())
    assert headings[: headings.index("Measures")] == ["The map", "Segments", "Features"]
    assert "Alarms" not in headings


def test_the_first_screen_fits(window):
    window.resize(950, 500)
    settle(window)
    assert clipped(window) == []


def test_the_table_widens_for_a_long_number_that_comes_into_view(window, tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n" + "".join(f"{row % 7},{row % 5}\n" for row in range(99)) + "1e15,9\n")
    window.opening.open([tmp_path / "t.csv"])
    window.workspace.set(Listing, find="b = 9")
    panel = show(window, "data", lower="rows")
    index = next(index for index, each in enumerate(panel.model.columns) if each.title == "a")
    assert panel.table.columnWidth(index) > panel.fontMetrics().horizontalAdvance("1,000,000,000,000,000")


def test_a_cycle_that_dies_old_is_collected_in_a_lull_and_not_during_work(qapp, monkeypatch):
    collector, cycle = qapp.findChild(Collector), Workspace()
    cycle.listeners.append(cycle.undo)
    gc.collect()
    alive, cycle = weakref.ref(cycle), None
    for _ in range(40):
        young = [[] for _ in range(5000)]
        collector.collect_young()
        del young
    for worked, is_kept in ((1e6, True), (1e6 + 0.01, False)):
        monkeypatch.setattr("time.process_time", lambda worked=worked: worked)
        collector.collect_old()
        assert (alive() is not None) == is_kept


@pytest.mark.parametrize("is_replaced", [False, True])
def test_no_page_keeps_closed_data_in_memory(trained, is_replaced):
    list(pages(trained))
    closed = weakref.ref(trained.workspace.data.dataset.values)
    trained.workspace.reset(State(), {}, None)
    if is_replaced:
        edits.add(trained.workspace, [sv.Dataset([[1.0], [2.0]])])
    settle(trained)
    trained.recovery.timer.timeout.emit()
    settle(trained)
    gc.collect()
    assert closed() is None
