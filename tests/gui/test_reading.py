"""The questions and notes that come with opening tables."""

import numpy as np
from PySide6.QtGui import QGuiApplication

import somviewer as sv
from somviewer.gui.shell.cautions import Cautions
from somviewer.workspace import edits
from somviewer.workspace.data import column_edits
from somviewer.workspace.map.reproduction import reproducing_code
from tests.formats.test_ordinary_files import INPUTS
from tests.gui.driving import answer, open_dialog, settle, train
from tests.gui.test_files import choose


def open_texts(window, folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text, "utf-8")
    window.opening.open([folder / f"{name}.csv" for name in texts])
    settle(window)


def run(window, command):
    window.session.commanded.emit(command)
    settle(window)


def test_files_that_are_alike_can_be_joined_and_parted_again(window, tmp_path, monkeypatch):
    workspace = window.workspace
    open_texts(window, tmp_path, other="u,v\n1,2\n", a="x,y\n1,2\n3,-999\n2,7\n", b="Y;X\n5;6\n1;0\n")
    answer(window, "Keep them apart")
    assert len(workspace.state.datasets) == 3
    run(window, "join")
    answer(window, "Join them")
    assert [entry.name for entry in workspace.state.datasets] == ["other", "a and b"]
    np.testing.assert_array_equal(workspace.data.dataset.values, [[1, 2], [3, np.nan], [2, 7], [6, 5], [0, 1]])
    workspace.undo()
    assert len(workspace.state.datasets) == 3
    workspace.redo()
    train(window)
    monkeypatch.chdir(tmp_path)
    exec(reproducing_code(workspace.map, workspace.data, True), names := {})
    np.testing.assert_array_equal(names["som"].codebook, workspace.map.codebook)


def test_the_window_asks_about_a_column_of_classes(window):
    window.opening.open([INPUTS / "no-header-id-class.data"])
    settle(window)
    assert "column 4" in open_dialog().windowTitle()
    answer(window, "Make it a label")
    assert window.workspace.data.resolve().names == ("column 2", "column 3")


def test_each_guess_can_be_changed_by_reading_again(window, tmp_path):
    workspace = window.workspace
    open_texts(window, tmp_path, t="site,x,y\nZoë,1,2\nb,-999,3\nc,2,4\nTotal,3,9\n")
    column_edits.set_weights(workspace, ["y"], 2)
    assert (len(workspace.data.dataset), workspace.data.dataset.missing.sum()) == (3, 1)
    run(window, "reread")
    dialog = open_dialog()
    assert dialog.codes.placeholderText() == "Auto: -999"
    dialog.codes.setText("many")
    assert not dialog.buttons["Import"].isEnabled() and "numbers such as" in dialog.banner.message.text()
    dialog.codes.setText("none")
    choose(dialog, "Totals and remarks", False)
    choose(dialog, "Encoding", "cp1252")
    settle(window)
    answer(window, "Import")
    data = workspace.data.resolve()
    assert (data.values[:, 0].tolist(), data.labels["site"][0], data.mask.tolist()) == ([1, -999, 2, 3], "ZoÃ«", [1, 2])
    workspace.undo()
    assert (len(workspace.state.datasets), len(workspace.data.dataset)) == (1, 3)


def test_what_matching_finds_stays_on_show(window, tmp_path):
    (tmp_path / "old.csv").write_text("sex,mass\n,kg\nfemale,1\nmale,2\nmale,4\nfemale,3\n")
    som = sv.train(sv.read_data(tmp_path / "old.csv", roles={"sex": "feature"}), sv.Grid(1, 2))
    edits.add(window.workspace, maps=[som])
    open_texts(window, tmp_path, new="sex,mass\n,g\nMale,1500\nother,2500\n")
    told = window.findChild(Cautions).banner.message.text()
    assert all(each in told for each in ("from g to kg", "not seen 'other'", "'Male' was matched"))


def test_copied_rows_paste_back_with_the_same_features(trained):
    names = trained.workspace.map.names
    run(trained, "copy")
    assert "goodness" in QGuiApplication.clipboard().text()
    run(trained, "paste")
    assert (len(trained.workspace.state.datasets), trained.workspace.data.dataset.names) == (2, names)
