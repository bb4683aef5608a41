"""The dialog for NetCDF files: which variables, level, region and season to read, beside a preview."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QListWidget, QListWidgetItem, QSpinBox

from somviewer.core.errors import InputError
from somviewer.core.fields.calendars import MONTHS, SEASONS
from somviewer.core.settings import ANOMALIES
from somviewer.gui.base.controls import (
    STRETCH,
    NumberBox,
    button,
    column,
    combo,
    described,
    fill_combo,
    fit_to_screen,
    frame,
    having,
    label,
    row,
    tip,
)
from somviewer.gui.base.mac import CONTROL
from somviewer.gui.base.session import Session
from somviewer.gui.fields.region_picker import RegionPicker
from somviewer.gui.rendering.shapes.plates import Plates, plates_of
from somviewer.gui.widgets.asking import Dialog, DialogWork, form
from somviewer.gui.widgets.banner import Banner

if TYPE_CHECKING:
    from somviewer.formats.geo.netcdf import Catalogue
    from somviewer.workspace.data.netcdf_preview import FieldPreview

_SEASONS = [(None, "All year"), *((each, each) for each in (*SEASONS, "NDJFM", "ONDJFM", "AMJJAS", "JJAS", *MONTHS))]
_SIDES = {"West": 720, "East": 720, "South": 90, "North": 90}


class NetcdfDialog(Dialog):
    """`done` gets the options for reading the first of `paths`, with the rest among them, and the kind of anomalies.

    It begins with `options`, or else with the active map's variables. `for_composites` begins with another variable.
    """

    def __init__(
        self,
        session: Session,
        paths: Sequence[Path],
        options: Mapping[str, Any],
        anomalies: str | None,
        done: Callable[[dict[str, Any], str | None], None],
        *,
        for_composites: bool = False,
    ) -> None:
        variables = described(QListWidget(), "Variables", f"{CONTROL}-click to put several side by side in each row.")
        having(variables, selectionMode=QListWidget.SelectionMode.ExtendedSelection, minimumHeight=50)
        variables.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        fields: dict[str, Any] = {
            "Level": combo("Level"),
            "Season": combo("Season", _SEASONS),
            "Anomalies": combo("Anomalies", list(ANOMALIES.items()), "What is subtracted from each cell."),
            "Grid": having(QSpinBox(minimum=1, maximum=100, prefix="1 point in "), specialValueText="Every point"),
        }
        sides = {
            name: described(having(NumberBox(-most, most, 5), suffix="°", keyboardTracking=False), name)
            for name, most in _SIDES.items()
        }
        places = QGridLayout()
        for index, (name, box) in enumerate(sides.items()):
            places.addWidget(label(name, "muted"), index // 2, index % 2 * 2)
            places.addWidget(box, index // 2, index % 2 * 2 + 1)
        whole = button("All of it", lambda: self._set_region(None), "link")
        region = frame(column(row(label("Region", "heading"), STRETCH, whole), places))
        areas = described(QCheckBox("Weight cells by area"), "Weight cells by area", "Values count by √cos(latitude).")
        picker, summary, banner = RegionPicker(session.theme), label(wrap=True), Banner("caution", can_close=False)
        choices = form(fields)
        left = having(frame(column(label("Variables", "heading"), variables, choices, region, areas)), fixedWidth=290)
        name = paths[0].name if len(paths) == 1 else f"{len(paths):,} NetCDF files"
        answers = {"Open": lambda: done(self.options(), fields["Anomalies"].currentData())}
        super().__init__(
            session.window, f"Open {name}", [row(left, column(banner, picker, summary), spacing=14)], answers
        )
        self.variables, self.fields, self.sides, self.areas = variables, fields, sides, areas
        self.picker, self.summary, self.banner, self._form, self._region_box = picker, summary, banner, choices, region
        self._session, self._paths, self._start, self._for_composites = session, list(paths), options, for_composites
        self._found: Catalogue = {}
        self._region: tuple[float, ...] | None = options.get("region")
        fill_combo(fields["Season"], _SEASONS, options.get("season"))
        fill_combo(fields["Anomalies"], list(ANOMALIES.items()), anomalies)
        fields["Grid"].setValue(options.get("thin", 1))
        having(areas, checked=options.get("area_weights", True), visible=not for_composites)
        variables.itemSelectionChanged.connect(self._change_variables)
        for signal in (
            fields["Level"].currentIndexChanged,
            fields["Season"].currentIndexChanged,
            fields["Grid"].valueChanged,
        ):
            signal.connect(self._update)
        for box in sides.values():
            box.valueChanged.connect(lambda _: self._set_region(tuple(each.value() for each in sides.values())))
        picker.picked.connect(self._set_region)
        self._work = DialogWork(self, session, self._refuse)
        self.buttons["Open"].setEnabled(False)
        fit_to_screen(self, 920, 540)
        self._work.start(self._list, self._offer)

    def options(self) -> dict[str, Any]:
        others = {"others": [str(path) for path in self._paths[1:]]} if self._paths[1:] else {}
        return self._choice() | others | ({} if self.areas.isChecked() else {"area_weights": False})

    def _choice(self) -> dict[str, Any]:
        items = map(self.variables.item, range(self.variables.count()))
        choice = {
            "variable": [item.data(Qt.ItemDataRole.UserRole) for item in items if item.isSelected()],
            "level": self.fields["Level"].currentData(),
            "season": self.fields["Season"].currentData(),
            "region": self._region,
            "thin": thin if (thin := self.fields["Grid"].value()) > 1 else None,
        }
        return {option: value for option, value in choice.items() if value is not None}

    def _list(self) -> "Catalogue":
        from somviewer.formats.geo.netcdf import catalogue

        return catalogue(self._paths)

    def _offer(self, found: "Catalogue") -> None:
        self._found, som = found, self._session.workspace.map
        own = {each.name.split()[0] for each in som.recipe.fields} if som else set()
        wanted = [name for name in found if name not in own][:1] if self._for_composites else [*own & found.keys()]
        wanted = self._start.get("variable") or wanted or list(found)[:1]
        with QSignalBlocker(self.variables):
            for name, (stored, *_) in found.items():
                text = f"{name}{f': {stored.title}' * bool(stored.title)}{f' ({stored.unit})' * bool(stored.unit)}"
                item = QListWidgetItem(text, self.variables)
                item.setData(Qt.ItemDataRole.UserRole, name)
                having(item, toolTip=tip(text), selected=name in wanted)
        self._change_variables()

    def _change_variables(self) -> None:
        chosen, box = [self._found[name][0] for name in self._choice()["variable"]], self.fields["Level"]
        axis = next((each.level for each in chosen if each.level), None)
        levels = [(value, f"{value:g} {axis.unit}") for value in axis.values.tolist()] if axis else []
        fill_combo(box, levels, self._start.get("level") if box.currentData() is None else box.currentData())
        self._form.setRowVisible(box, bool(levels))
        if not (is_placed := all(each.latitudes is not None for each in chosen)):
            self._region = None
        self._region_box.setEnabled(is_placed)
        self._update()

    def _set_region(self, region: tuple[float, ...] | None) -> None:
        self._region = region
        self._update()

    def _update(self) -> None:
        if not (found := self._found):
            return
        choice = self._choice()

        def look() -> tuple["FieldPreview", Plates | None]:
            from somviewer.workspace.data.netcdf_preview import field_preview

            preview = field_preview(found, choice)
            if not preview.part or preview.values is None:
                return preview, None
            return preview, plates_of(preview.part, preview.values, False).prepared()

        self._work.start(look, self._show)

    def _show(self, found: tuple["FieldPreview", Plates | None]) -> None:
        preview, plates = found
        self.picker.show_field(plates, preview.caption or "There is no picture to show.", self._region)
        self.summary.setText(
            f"{preview.summary}{' Drag to choose a region.' * bool(preview.extent and not self._region)}"
        )
        self.banner.say(preview.problem)
        self.buttons["Open"].setEnabled(not preview.problem)
        for box, value in zip(self.sides.values(), self._region or preview.extent or (0, 0, 0, 0), strict=True):
            with QSignalBlocker(box):
                box.setValue(value)

    def _refuse(self, error: InputError) -> None:
        self.picker.show_field(None, "", None)
        self.banner.say(str(error))
        self.buttons["Open"].setEnabled(False)
