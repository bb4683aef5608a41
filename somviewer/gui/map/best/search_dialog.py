"""Asking what the search should try."""

import re
from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from somviewer.core.errors import InputError
from somviewer.core.maps.grid import Grid
from somviewer.core.selection.model_selection import MAX_CANDIDATES, RESTARTS, RESTARTS_AT_ONE_SIZE
from somviewer.core.selection.plans import MOST_PROPORTIONS
from somviewer.core.settings import KERNELS, BatchSettings, GridSettings
from somviewer.core.wording import counted
from somviewer.gui.base.controls import STRETCH, described, frame, having, label, row, with_role
from somviewer.gui.widgets.asking import Dialog, form

_START = "Start"
_ABOUT = (
    "Each combination of size, kernel and last radius is trained from several starts. All other settings are those "
    "under Settings."
)


class SearchDialog(Dialog):
    """Calls `done` with options for `select_map`. It begins with the `last` ones, or else with the form's `values`."""

    def __init__(
        self,
        parent: QWidget,
        values: dict[str, Any],
        last: dict[str, Any],
        done: Callable[[dict[str, Any]], None],
    ) -> None:
        lattice, (first, final) = GridSettings.picked_from(values), values.get("radius", (0, 0))
        self._kind = lattice.lattice or "hex", lattice.shape, lattice.diagonals
        sizes = [f"{g.rows}x{g.cols}" if isinstance(g, Grid) else str(g) for g in last.get("grids") or []]
        radii = last.get("radii", [final or min(first, 1)] * bool(first or final)) or []
        self.sizes = QLineEdit(", ".join(sizes), placeholderText="The present one, or such as 8x12, 10x15, 300")
        self.radii = QLineEdit(" ".join(f"{radius:g}" for radius in radii), placeholderText="Auto, or such as 0.5 1 2")
        self.kernels = {name: described(QCheckBox(title), title) for name, title in KERNELS.items()}
        for kernel in last.get("kernels", [values.get("kernel", BatchSettings.kernel)]):
            self.kernels[kernel].setChecked(True)
        self.restarts = QSpinBox(maximum=200, value=last.get("restarts") or 0)
        self.restarts.setSpecialValueText("Auto")
        self.holdout = having(QSpinBox(maximum=50, singleStep=5, suffix=" %"), specialValueText="None")
        self.holdout.setValue(round(100 * last.get("holdout", 0)))
        self.summary = label(wrap=True)
        fields: dict[str, tuple[QWidget, str]] = {
            "Sizes": (
                self.sizes,
                "Rows x columns, or numbers of units. Empty keeps the size, and tries other proportions.",
            ),
            "Kernels": (frame(row(*self.kernels.values(), STRETCH, spacing=10)), ""),
            "Last radii": (self.radii, "Less fits closer; more gives a smoother map. Put blanks between them."),
            "Starts": (self.restarts, "For each combination: one along the principal axes, and the rest random."),
            "Held-out rows": (self.holdout, "No candidate is trained on these rows, and goodness is measured on them."),
        }
        layout = form({title: described(widget, title, about) for title, (widget, about) in fields.items()})
        content = label(_ABOUT, "muted", wrap=True), layout, self.summary
        super().__init__(parent, "Find the best map", content, {_START: lambda: done(self.choices())})
        for signal in (self.sizes.textChanged, self.radii.textChanged, self.restarts.valueChanged):
            signal.connect(self._check)
        for box in self.kernels.values():
            box.toggled.connect(self._check)
        self._check()

    def choices(self) -> dict[str, Any]:
        sizes = re.findall(r"[^\s,;]+", re.sub(r"\s*[xX×]\s*", "x", self.sizes.text()))
        kernels = [kernel for kernel, box in self.kernels.items() if box.isChecked()]
        if not kernels:
            raise InputError("Tick at least one kernel.")
        return {
            "grids": list(dict.fromkeys(map(self._size, sizes))) or None,
            "kernels": kernels,
            "radii": _radii(self.radii.text()) or None,
            "restarts": self.restarts.value() or None,
            "holdout": self.holdout.value() / 100,
        }

    def _size(self, text: str) -> Grid | int:
        if not (found := re.fullmatch(r"(\d{1,9})(?:x(\d{1,9}))?", text)) or text in ("0", "1"):
            raise InputError(f"'{text[:30]}' is neither a size such as 8x12 nor a number of units from 2 up.")
        return Grid(int(found[1]), int(found[2]), *self._kind) if found[2] else int(found[1])

    def _check(self) -> None:
        """Say how many maps that makes, or what is wrong."""
        try:
            choices = self.choices()
            grids, radii = choices["grids"], choices["radii"]
            starts = choices["restarts"] or (RESTARTS if grids else RESTARTS_AT_ONE_SIZE)
            shapes, widths = len(grids) if grids else MOST_PROPORTIONS, len(radii) if radii else 1 if grids else 3
            count = shapes * len(choices["kernels"]) * widths * starts
            if count > MAX_CANDIDATES:
                raise InputError(f"That makes over {MAX_CANDIDATES:,} maps. Try fewer.")
            text, role = f"That makes {'' if grids else 'up to '}{counted(count, 'map')}.", ""
        except InputError as error:
            text, role = str(error), "broken"
        with_role(self.summary, role).setText(text)
        self.buttons[_START].setEnabled(not role)


def _radii(text: str) -> list[float]:
    """A comma between digits may be a decimal mark, as in 0,5, or a separator, as in 1,2. Neither is guessed."""
    words = [word.rstrip(",") for word in text.replace(";", " ").split()]
    if not all(re.fullmatch(r"\d{1,4}\.?\d*|\.\d+", word) for word in words):
        raise InputError("Write the last radii with a decimal point and with blanks between them, such as 0.5 1 2.")
    return list(dict.fromkeys(map(float, words)))
