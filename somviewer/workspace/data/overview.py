"""What the Data task says of each column: its values, what the next map would see, and every choice made for it."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from somviewer.core.data.columns import Column, cell_text
from somviewer.core.data.lazy import LazyColumn
from somviewer.core.data.no_data import coded_count
from somviewer.core.data.roles import MAY_BE_CLASSES
from somviewer.core.data.scaling import Choice, Scaling
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.settings import ALGORITHMS, ROW_SCALINGS, SCALINGS, TRANSFORMS, CommonSettings
from somviewer.core.training.chosen_rows import chosen_rows
from somviewer.core.training.training_rows import training_rows
from somviewer.core.wording import counted, listed
from somviewer.workspace.data.histograms import ColumnSummary, Histogram, column_summaries, scaled_histograms
from somviewer.workspace.data.map_choices import MapChoices, map_choices
from somviewer.workspace.map.live_training import training_options
from somviewer.workspace.request import Request
from somviewer.workspace.row_choice import chosen_mask
from somviewer.workspace.state import DataEntry
from somviewer.workspace.view_options import TrainingForm

Field = Literal["role", "weight", "transform", "codes", "formula", "scaling"]
_CHOICE_TITLES = {"wild": "Wild limited", "rare": "Rare limited", "category": "As one", "field": "Shared scale"}
# The settings in the form on which the preview depends.
_PREVIEWED = ("scaling", "anomalies", "weights")


@dataclass(frozen=True)
class Remark:
    """A sentence on a column, and the `action` that gives one of its fields another value."""

    text: str
    action: str
    field: Field
    value: Any = None


@dataclass(frozen=True, eq=False)
class ColumnReport:
    """`after` and `treatment` are for a feature of the next map. `in_map` is where the active one differs."""

    before: Histogram
    gaps: int
    after: Histogram | None = None
    treatment: str = ""
    remarks: tuple[Remark, ...] = ()
    in_map: dict[Field, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class TableReport:
    """`problem` is why no map could be trained, and `departure` how the next would differ from the active one."""

    entry: DataEntry
    columns: list[ColumnReport]
    problem: str
    departure: str
    can_revert: bool


@dataclass(frozen=True, eq=False)
class _Preview:
    """The scaling that the next map would get, with a histogram per feature and each column's first feature."""

    scaling: Scaling
    histograms: list[Histogram]
    features: dict[str, int]


def overview(request: Request) -> TableReport:
    if not (entry := request.data):
        raise InputError("No data is open.")
    form = request.get(TrainingForm)
    relevant = repr([form.algorithm, *(form.values.get(name, ...) for name in _PREVIEWED)])
    # The preview is the slow part, and stays valid when the map changes.
    try:
        preview, problem = request.memo(_preview, entry, form, keep=2, key=(entry.dataset, entry, relevant)), ""
    except InputError as error:
        preview, problem = None, str(error)
    som, summaries = request.state.map, request.memo(column_summaries, entry.dataset, keep=2)
    key = entry.dataset, entry, som and som.codebook, som, relevant
    return request.memo(_overview, entry, som, form, summaries, preview, problem, keep=1, key=key)


def _preview(entry: DataEntry, form: TrainingForm) -> _Preview:
    try:
        has_rows = chosen_mask(entry).sum() >= 2
    except InputError:
        has_rows = False
    # A condition that is half typed has its own message.
    data, options = training_options(entry if has_rows else replace(entry, training_rows=None), form)
    options.pop("radius", None)
    chosen = chosen_rows(data, ALGORITHMS[form.algorithm].settings.picked_from(options).checked())
    rows = training_rows(chosen.data, chosen.settings)
    first = {each.column or each.name: index for index, each in reversed(list(enumerate(rows.data.features)))}
    return _Preview(rows.fitted.scaling, scaled_histograms(rows), first)


def _overview(
    entry: DataEntry,
    som: Map | None,
    form: TrainingForm,
    summaries: list[ColumnSummary],
    preview: _Preview | None,
    problem: str,
) -> TableReport:
    choices = map_choices(som, entry) if som else None
    reports, is_changed, explained = [], False, set()
    for column, as_read, summary in zip(entry.columns, entry.dataset.columns, summaries, strict=True):
        remarks, after, treatment = _own_remarks(column, as_read), None, ""
        if preview and (feature := preview.features.get(column.name)) is not None:
            after = summary.histogram if column.kind == "text" else preview.histograms[feature]
            treatment = _treatment(preview.scaling, feature)
            for choice in preview.scaling.choices[feature]:
                # One remark stands for all the pixels of a field.
                if choice.kind != "field" or choice not in explained:
                    remarks.append(_undoing(choice, preview.scaling.transform(feature)))
                    explained.add(choice)
        in_map: dict[Field, str] = {}
        if som and choices and column.name != form.values.get("weights"):
            in_map = _differences(column, entry, choices)
            is_changed |= bool(in_map)
            use = choices.uses.get(column.name)
            if use and treatment and (own := _treatment(som.scaling, use.feature)) != treatment:
                in_map["transform"] = own.lower()
        reports.append(ColumnReport(summary.histogram, summary.gaps, after, treatment, tuple(remarks), in_map))
    departure = _departure(som, choices, entry, form, is_changed) if som and choices else ""
    return TableReport(entry, reports, problem, departure, bool(choices and not choices.lacking))


def _treatment(scaling: Scaling, feature: int) -> str:
    transform, choices = scaling.transform(feature), scaling.choices[feature]
    return _CHOICE_TITLES[choices[0].kind] if choices and transform == "none" else TRANSFORMS[transform]


def _undoing(choice: Choice, transform: str) -> Remark:
    """A logarithm stays when only the limit on wild values is undone."""
    if choice.kind == "field":
        return Remark(choice.reason, "Scale each column on its own", "scaling", "zscore")
    return Remark(choice.reason, "Undo", "transform", transform if choice.kind == "wild" else "none")


def _own_remarks(column: Column, as_read: Column) -> list[Remark]:
    remarks = []
    if column.formula:
        remarks.append(Remark(f"Calculated as {column.formula}", "Edit…", "formula"))
    if column.reason == MAY_BE_CLASSES and column.role == "feature":
        remarks.append(Remark("These may be class numbers and no measurements.", "Make it a label", "role", "label"))
    elif column.reason and column.kind == "number" and column.role == as_read.role != "feature":
        remarks.append(Remark(f"Not a feature by default: {column.reason}.", "Make it a feature", "role", "feature"))
    if column.missing_codes and (column.original is not None or isinstance(column.cells, LazyColumn)):
        codes = " or ".join(map(cell_text, column.missing_codes))
        where = f" in {counted(cells, 'cell')}" if (cells := coded_count(column)) else ""
        remarks.append(Remark(f"The no-data code {codes} counts as missing{where}.", "Undo", "codes", ()))
    return remarks


def _differences(column: Column, entry: DataEntry, choices: MapChoices) -> dict[Field, str]:
    """The user's choices for a column in which the map differs, with the map's."""
    if (role := choices.role_of(column)) != column.role:
        return {"role": role if role in ("feature", "target") else "unused"}
    found: dict[Field, str] = {}
    if use := choices.uses.get(column.name):
        if use.weight != column.weight:
            found["weight"] = f"{use.weight:.4g}"
        if use.transform != entry.transforms.get(column.name, "auto"):
            found["transform"] = TRANSFORMS[use.transform].lower()
    return found


def _departure(som: Map, choices: MapChoices, entry: DataEntry, form: TrainingForm, is_changed: bool) -> str:
    parts = ["what is marked 'map'"] if is_changed else []
    scaling = form.values.get("scaling", CommonSettings.scaling)
    if (own := som.settings.get("scaling", scaling)) != scaling:
        parts.append(f"the scaling '{SCALINGS.get(own, 'None')}'")
    if choices.row_scaling != entry.row_scaling:
        parts.append(
            f"the row scaling '{ROW_SCALINGS[choices.row_scaling]}'" if choices.row_scaling else "no row scaling"
        )
    if choices.calculated:
        parts.append(f"the calculated {listed(choices.calculated, 3)}")
    if parts and choices.lacking:
        parts.append(f"also {listed(choices.lacking, 3)}")
    return f"{som.name} uses {' and '.join(parts)}. The next map gets the choices shown." if parts else ""
