import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

import somviewer as sv
from somviewer.gui.data.column_model import AFTER, BEFORE, CODES, GAPS, NAME, ROLE, TRANSFORM, WEIGHT
from somviewer.gui.data.column_painter import LINE_HEIGHT
from somviewer.resources import resource
from somviewer.workspace import edits
from somviewer.workspace.data import column_edits
from somviewer.workspace.map.reproduction import reproducing_code
from tests.core.stored import lazy_dataset
from tests.gui.driving import answer, click, evaluation, open_dialog, set_form, settle, show, side, train, wait_until

ROWS = 300


@pytest.fixture
def path(tmp_path):
    random = np.random.default_rng(0)
    age, depth = random.normal(40, 10, (2, ROWS)).round(1)
    age[7], depth[:12] = 4000.5, -999
    columns = {
        "kind": random.choice(list("abc"), ROWS), "year": 2000 + np.arange(ROWS) % 5,
        "income": random.lognormal(8, 1.5, ROWS).round(2), "age": age, "depth": depth,
    }  # fmt: skip
    lines = [",".join(columns), *(",".join(map(str, row)) for row in zip(*columns.values(), strict=True))]
    (tmp_path / "survey.csv").write_text("\n".join(lines) + "\n")
    return tmp_path / "survey.csv"


class Page:
    """The Data task, worked by mouse and keyboard."""

    def __init__(self, window):
        self.window, self.panel = window, show(window, "data")
        self.table, self.model = self.panel.table, self.panel.table.columns

    def rows(self, name):
        return [row for row in range(self.model.rowCount()) if self.model.column_at(row).name == name]

    def cell(self, name, section):
        return self.model.index(self.rows(name)[0], section)

    def text(self, name, section):
        return self.model.texts_at(self.cell(name, section))[0]

    def remarks(self, name):
        return " ".join(self.model.lines[row].remark.text for row in self.rows(name)[1:])

    def click(self, name, section, keys=Qt.KeyboardModifier.NoModifier):
        self.table.scrollTo(self.cell(name, section))
        click(self.table.viewport(), self.table.visualRect(self.cell(name, section)).center(), keys)

    def follow_link(self, name):
        self.table.scrollTo(self.model.index(row := self.rows(name)[1], 0))
        click(self.table.viewport(), self.table.painter.remark_areas(row, self.model.lines[row].remark)[1].center())
        settle(self.window)

    def choose(self, name, section, title):
        self.click(name, section)
        menu = self.table.menus[section]
        assert menu.isVisible()
        click(menu, menu.actionGeometry(next(each for each in menu.actions() if each.text() == title)).center())
        settle(self.window)

    def type(self, name, section, text):
        self.click(name, section)
        if section == NAME:
            QTest.keyClick(self.table, Qt.Key.Key_F2)
        editor = next(each for each in self.table.findChildren(QLineEdit) if each.isVisible())
        editor.setText(text)
        QTest.keyClick(editor, Qt.Key.Key_Return)
        settle(self.window)
        settle(self.window)

    def trained(self):
        train(self.window)
        show(self.window, "data")
        return self.window.workspace.map


@pytest.fixture
def page(window, path):
    window.opening.open([path])
    settle(window)
    return Page(window)


def test_each_automatic_choice_shows_its_reason_and_one_click_undoes_it(page, path):
    reasons = {"year": "years", "income": "Skewed", "age": "1 wild value", "depth": "-999 counts as missing in 12"}
    assert all(words in page.remarks(name) for name, words in reasons.items())
    assert [page.text("income", TRANSFORM), page.text("depth", GAPS), page.text("depth", CODES)] == [
        "Logarithm",
        "4%",
        "-999",
    ]
    before, after = (page.model.histogram_at(page.cell("income", each)).counts for each in (BEFORE, AFTER))
    assert before.sum() == after.sum() == ROWS and before.argmax() == 0 and 5 < after.argmax() < 18
    for name in reasons:
        page.follow_link(name)
    # As numbers, the codes are wild values.
    assert "12 wild values" in page.remarks("depth")
    page.follow_link("depth")
    assert [line for line in page.model.lines if line.remark] == []
    assert {page.table.rowHeight(row) for row in range(5)} == {LINE_HEIGHT}
    data = sv.read_data(path, missing=(), roles={"year": "feature"})
    assert_array_equal(page.trained().codebook, sv.train(data, scaling="zscore").codebook)


def test_every_change_reaches_the_map_and_the_code_that_repeats_it(page, path, monkeypatch):
    page.choose("kind", ROLE, "Feature")
    assert "3 categories weigh as one" in page.remarks("kind")
    page.choose("income", TRANSFORM, "Rank")
    page.type("age", CODES, "4000.5")
    page.type("depth", WEIGHT, "0,5")
    click(page.panel.add)
    QTest.keyClicks(open_dialog().formula, "income / age")
    answer(page.window, "Add")
    page.type("income", NAME, "Pay <b>& tips")
    assert page.remarks("income / age").startswith("Calculated as `Pay <b>& tips` / age")
    data = sv.read_data(path, missing={"age": [4000.5]}, roles={"kind": "feature"})
    data = data.with_column("income / age", "income / age").with_weights({"depth": 0.5})
    expected, som = sv.train(data, transforms={"income": "rank"}), page.trained()
    assert_array_equal(som.codebook, expected.codebook)
    assert_array_equal(som.evaluate(sv.read_data(path)).distance, expected.evaluate(data).distance)
    monkeypatch.chdir(path.parent)
    exec(reproducing_code(som, page.window.workspace.data, True), names := {})
    assert_array_equal(names["som"].codebook, som.codebook)


def test_a_change_applies_to_all_selected_columns_which_stay_selected(page):
    page.click("income", BEFORE)
    page.click("depth", BEFORE, Qt.KeyboardModifier.ShiftModifier)
    page.choose("age", TRANSFORM, "Square root")
    page.type("age", WEIGHT, "2")
    assert [(c.name, c.weight) for c in page.table.selected_columns()] == [("income", 2), ("age", 2), ("depth", 2)]
    assert page.window.workspace.data.transforms == dict.fromkeys(["income", "age", "depth"], "sqrt")


def test_it_works_by_keyboard(page):
    page.table.setFocus()
    page.table.setCurrentIndex(page.cell("kind", NAME))
    for key in ("Space", "Down", "Down", "Down", "Return"):
        QTest.keyClick(page.table, getattr(Qt.Key, f"Key_{key}"))
        settle(page.window)
    assert [page.text(name, ROLE) for name in ("kind", "year")] == ["Feature", "Feature"]


def test_what_the_active_map_uses_is_shown_beside_a_change_and_can_be_restored(page):
    first = page.trained()
    assert not page.panel.departure.isVisible()
    click(page.table.viewport(), page.table.visualRect(page.cell("age", NAME)).topLeft() + QPoint(10, 19))
    page.follow_link("income")
    set_form(page.window, scaling="range")
    settle(page.window)
    assert page.model.in_map_at(page.cell("age", ROLE)) == "feature"
    assert page.model.in_map_at(page.cell("income", TRANSFORM)) == "logarithm"
    assert "the scaling 'Automatic'" in page.panel.departure.message.text()
    click(page.panel.departure.other)
    settle(page.window)
    assert not page.panel.departure.isVisible()
    assert_array_equal(page.trained().codebook, first.codebook)


def test_renaming_reaches_the_maps_and_is_one_step_of_undo(page):
    before = page.trained()
    page.type("age", NAME, "Age (years)")
    assert page.window.workspace.map.names == ("income", "Age (years)", "depth")
    assert not page.panel.departure.isVisible()
    page.window.workspace.undo()
    settle(page.window)
    assert page.window.workspace.map is before and page.rows("age")


def test_row_scaling_is_previewed_and_a_choice_that_cannot_work_says_why(page):
    def choose(name):
        page.panel.row_scaling.setCurrentIndex(place := page.panel.row_scaling.findData(name))
        page.panel.row_scaling.activated.emit(place)
        settle(page.window)

    choose("sum")
    assert 0 <= page.model.histogram_at(page.cell("age", AFTER)).high <= 1
    assert page.trained().scaling.rows == "sum"
    page.follow_link("depth")
    choose("clr")
    assert "'depth' can be negative" in page.panel.problem.message.text()


@pytest.mark.parametrize(("section", "text"), [(NAME, "depth"), (NAME, " "), (WEIGHT, "-1"), (CODES, "n/a")])
def test_bad_input_is_refused_and_changes_nothing(page, section, text):
    failures, state = [], page.window.workspace.state
    page.window.session.failed.connect(lambda message, _: failures.append(message))
    page.type("age", section, text)
    assert len(failures) == 1 and page.window.workspace.state is state


def test_a_formula_is_tried_as_it_is_typed_and_can_be_changed_and_removed(page):
    click(page.panel.add)
    dialog = open_dialog()
    QTest.keyClicks(dialog.formula, "height * 2")
    answer(page.window, "Add")
    assert dialog.isVisible() and "height" in dialog.outcome.text()
    dialog.formula.setText("depth * 0 + 2")
    dialog.name.setText("two")
    assert dialog.formula.nextInFocusChain() is dialog.name
    wait_until(lambda: "No result in 12 rows" in dialog.outcome.text())
    answer(page.window, "Add")
    page.follow_link("two")
    open_dialog().formula.setText("year - 2000")
    answer(page.window, "Change")
    assert page.window.workspace.data.dataset.column("two").array().max() == 4
    page.click("two", BEFORE)
    page.table.customContextMenuRequested.emit(QPoint())
    page.table.context_menu.actions()[-1].trigger()
    page.table.context_menu.close()
    settle(page.window)
    assert not page.rows("two")


def test_a_wide_table_in_a_file_can_be_narrowed_to_a_name_or_to_its_remarks(window, tmp_path):
    values = np.random.default_rng(0).normal(size=(200, 3000))
    values[5, 1234], values[:3, 2999] = 1e6, np.nan
    edits.add(window.workspace, [lazy_dataset(values, tmp_path)])
    page = Page(window)
    column_edits.replace_table(
        window.workspace, "", data := page.model.entry.dataset, data.with_column("x", "`column 1` * 2")
    )
    settle(window)
    assert page.table.viewport().rect().contains(page.table.visualRect(page.cell("x", NAME)))
    click(page.panel.remarked)
    assert [line.place for line in page.model.lines] == [1234, 1234, 3000, 3000]
    click(page.panel.remarked)
    QTest.keyClicks(page.panel.search, "N 3000")
    assert page.model.rowCount() == 1 and page.text("column 3000", GAPS) == "2%"


def test_a_field_has_one_remark_and_its_preview_follows_the_settings(window):
    pytest.importorskip("netCDF4")
    edits.add(
        window.workspace,
        [data := sv.read_data(resource("examples", "weather-europe.nc"), variable="msl").take(slice(400))],
    )
    page, first = Page(window), data.names[0]
    assert sum(bool(line.remark) for line in page.model.lines) == 1
    before = page.model.histogram_at(page.cell(first, AFTER))
    set_form(window, anomalies="month")
    settle(window)
    assert page.model.histogram_at(page.cell(first, AFTER)).high != before.high
    page.follow_link(first)
    assert page.trained().scaling.methods == ("zscore",)
    expected = evaluation(window).distance
    page.type(first, NAME, "corner")
    assert_array_equal(evaluation(window).distance, expected)


def test_the_toolboxs_log_is_offered_only_for_a_map_that_has_it(page):
    scalings = side(page.window).fields["Scaling"]
    assert (scalings.findData("log"), scalings.itemData(scalings.findText("Logarithm"))) == (-1, "logarithm")
    edits.add(page.window.workspace, maps=[sv.train(page.model.entry.dataset, scaling="log", epochs=1)])
    settle(page.window)
    click(page.panel.departure.other)
    settle(page.window)
    assert scalings.currentData() == "log"


def prepared_elsewhere(path):
    """A map of the file whose names, formula and codes the plain table has not."""
    data = sv.read_data(path, roles={"kind": "feature"}, missing={"year": [2003]}).with_names({"age": "years"})
    data = data.with_column("rate", "income / years").with_roles({"year": "feature"})
    return sv.train(data, rows="years > 30", transforms={"rate": "rank"})


def test_a_plain_table_takes_all_that_an_exported_map_was_prepared_with(page, path):
    edits.add(page.window.workspace, maps=[som := prepared_elsewhere(path)])
    settle(page.window)
    assert (page.text("kind", ROLE), page.model.entry.training_rows.strip("`")[:3]) == ("Feature", "age")
    assert "the calculated 'rate'" in page.panel.departure.message.text()
    click(page.panel.departure.other)
    settle(page.window)
    assert not page.panel.departure.isVisible()
    assert_array_equal(page.trained().codebook, som.codebook)


def test_the_reports_code_prepares_a_plain_table_as_the_map_did(page, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    som, entry = prepared_elsewhere(path), page.window.workspace.data
    exec(reproducing_code(som, entry, True), names := {})
    assert_array_equal(names["som"].codebook, som.codebook)
    reordered = sv.train(entry.dataset.with_columns(entry.dataset.columns[::-1]))
    assert "read_map" in reproducing_code(reordered, entry, True)
