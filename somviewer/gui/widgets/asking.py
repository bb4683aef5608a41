"""Questions to the user. None blocks: each calls back with the answer, and says nothing if it is cancelled."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QLayout, QLineEdit, QWidget

from somviewer.core.errors import InputError
from somviewer.gui.base.controls import column, described, label
from somviewer.gui.base.jobs import Job
from somviewer.gui.base.session import Session

T = TypeVar("T")
Filters = Sequence[tuple[str, Sequence[str]]]


class Dialog(QDialog):
    """Content over a row of buttons. `answers` maps each button's text to what it does; the first is the default."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        content: Sequence[QWidget | QLayout],
        answers: Mapping[str, Callable[[], Any]],
        dismiss: str = "Cancel",
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(440)
        box = QDialogButtonBox()
        self.buttons = {text: box.addButton(text, QDialogButtonBox.ButtonRole.ActionRole) for text in answers}
        for text, action in answers.items():
            self.buttons[text].clicked.connect(lambda _=False, action=action: self._answer(action))
        self.buttons[dismiss] = box.addButton(dismiss, QDialogButtonBox.ButtonRole.RejectRole)
        box.rejected.connect(self.reject)
        self.setLayout(column(*content, box, margin=16, spacing=12))
        for widget in self.buttons.values():
            widget.setAutoDefault(False)
        next(iter(self.buttons.values())).setDefault(True)

    def _answer(self, action: Callable[[], Any]) -> None:
        self.accept()
        action()


class DialogWork:
    """A dialog's job in the background. Starting another abandons it, and so does closing the dialog."""

    def __init__(self, dialog: QDialog, session: Session, refused: Callable[[InputError], None] | None = None) -> None:
        self._session, self._refused = session, refused
        self._job: Job | None = None
        self._is_closed = False
        dialog.finished.connect(lambda _: self._close())

    def start(self, work: Callable[[], T], done: Callable[[T], Any], title: str = "Previewing", **more: Any) -> None:
        """`more` is for `Session.run`."""
        self.abandon()
        # A closed dialog's timers can still fire before it is deleted.
        if self._is_closed:
            return
        more = {"refused": self._refused, "quiet": True, **more}
        self._job = self._session.run(title, lambda _: work(), done, **more)

    def abandon(self) -> None:
        if self._job:
            self._job.abandon()

    def _close(self) -> None:
        self._is_closed = True
        self.abandon()


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
    layout = QFormLayout(horizontalSpacing=12)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, widget in fields.items():
        widget.setAccessibleName(widget.accessibleName() or title)
        layout.addRow(title, widget)
    return layout


def ask(
    parent: QWidget, title: str, question: str, answers: Mapping[str, Callable[[], Any]], dismiss: str = "Cancel"
) -> Dialog:
    dialog = Dialog(parent, title, [label(title, "title", wrap=True), label(question, wrap=True)], answers, dismiss)
    dialog.open()
    return dialog


def ask_text(parent: QWidget, title: str, explanation: str, text: str, done: Callable[[str], None]) -> None:
    line = described(QLineEdit(text), title)
    Dialog(parent, title, [label(explanation, "muted", wrap=True), line], {"OK": lambda: done(line.text())}).open()
    line.selectAll()
    line.setFocus()


def ask_to_open(parent: QWidget, title: str, filters: Filters, done: Callable[[list[Path]], None]) -> None:
    dialog = _file_dialog(parent, title, filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda names: done([Path(name) for name in names]))
    dialog.open()


def ask_for_folder(parent: QWidget, title: str, done: Callable[[Path], None]) -> None:
    dialog = _file_dialog(parent, title, ())
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.fileSelected.connect(lambda name: done(Path(name)))
    dialog.open()


def ask_to_save(parent: QWidget, title: str, filters: Filters, name: str, done: Callable[[Path], None]) -> None:
    """`name` is a suggestion without its suffix. A name that ends in none of the filters' gets the chosen one's."""
    dialog = _file_dialog(parent, title, filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    suffixes = dict(zip(dialog.nameFilters(), (own[0] for _, own in filters), strict=True))
    dialog.setDefaultSuffix(filters[0][1][0])
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectFile("".join(letter if letter.isalnum() or letter in " -_" else "-" for letter in name))

    def finish(chosen: str) -> None:
        if chosen.lower().endswith(tuple(suffix for _, own in filters for suffix in own)):
            done(Path(chosen))
        elif (path := Path(f"{chosen}.{dialog.defaultSuffix()}")).exists():
            ask(parent, f"Replace {path.name}?", "A file of this name exists.", {"Replace": lambda: done(path)})
        else:
            done(path)

    dialog.fileSelected.connect(finish)
    dialog.open()


def _file_dialog(parent: QWidget, title: str, filters: Filters) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(QSettings().value("folder", "")))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters([f"{text} ({' '.join(f'*{suffix}' for suffix in own)})" for text, own in filters])
    dialog.accepted.connect(lambda: QSettings().setValue("folder", str(Path(dialog.selectedFiles()[0]).parent)))
    return dialog
