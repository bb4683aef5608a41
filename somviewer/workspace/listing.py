"""The table of rows: its columns, and which rows it lists in which order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from somviewer.core.analysis.results import seen_or_unseen
from somviewer.core.caching import cached_property
from somviewer.core.data.columns import Categories, Column, cell_text
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.conditions import rows_found
from somviewer.core.data.expressions.vocabulary import Computed
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.wording import number
from somviewer.workspace.predict.prediction_columns import prediction_columns

# A label with more classes than this is a name, not something to colour by unasked.
FEW_CLASSES = 20


@dataclass(frozen=True, eq=False)
class TableColumn:
    """`text` gives one row's cell, and `values` what the whole column sorts by."""

    key: str
    title: str
    text: Callable[[int], str]
    values: Callable[[], np.ndarray]
    is_number: bool = True
    source: Column | None = None

    @cached_property
    def longest(self) -> str:
        """The longest of its texts, or of the first thousand, for its width."""
        cells = self.source and self.source.cells
        return max(cells.names[:1000], key=len, default="") if isinstance(cells, Categories) else ""


@dataclass(frozen=True, eq=False)
class Order:
    data: Dataset
    evaluation: Evaluation | None
    rows: np.ndarray


def table_columns(data: Dataset, evaluation: Evaluation | None) -> list[TableColumn]:
    """The row's number, name, segment, error and predictions, then the user's own columns, and last the diagnostics."""
    own = [_own_column(column) for column in data.columns]
    naming = name_column(data.columns)
    name = next((own[i] for i, column in enumerate(data.columns) if column.name == naming and _is_name(column)), None)
    row = TableColumn("row", "Row", lambda row: f"{row + 1:,}", lambda: np.arange(1.0, len(data) + 1))
    error, *diagnostics = _measure_columns(evaluation) if evaluation else [None]
    lead = filter(None, (row, name, *(_group_columns(evaluation) if evaluation else ()), error))
    rest, predicted = {each.title: each for each in own if each is not name}, list[TableColumn]()
    for target, columns in prediction_columns(evaluation).items() if evaluation else ():
        predicted += filter(None, [rest.pop(target, None), *(_own_column(each, "prediction") for each in columns)])
    return [*lead, *predicted, *rest.values(), *filter(None, diagnostics)]


def name_column(columns: Sequence[Column]) -> str:
    """The column that best names a row: the text with the most different values, else an ID, else none."""
    texts = {c.name: len(c.cells.names) for c in columns if isinstance(c.cells, Categories) and c.role != "feature"}
    ids = {
        c.name: len(c.cells)
        for c in columns
        if c.reason == "an ID" and not (texts and max(texts.values()) > FEW_CLASSES)
    }
    return max(found, key=found.__getitem__) if (found := ids | texts) else ""


def _is_name(column: Column) -> bool:
    """Whether it tells rows apart, and does not just sort them into a few classes."""
    cells = column.cells
    return not isinstance(cells, Categories) or len(cells.names) > min(FEW_CLASSES, len(cells) / 2)


def _group_columns(evaluation: Evaluation) -> list[TableColumn]:
    som = evaluation.map
    kinds = ("Segment", som.segments, evaluation.segment), ("Region", som.regions, evaluation.region)
    named = {title: Categories(of_rows, np.array(groups.names, object)) for title, groups, of_rows in kinds if groups}
    if (seen := seen_or_unseen(evaluation)) is not None:
        named["Training"] = seen
    return [_own_column(Column(title, cells), "group") for title, cells in named.items()]


def sort_order(data: Dataset, evaluation: Evaluation | None, key: str, descending: bool) -> Order:
    """All rows in order, those with no value last."""
    for column in table_columns(data, evaluation):
        if column.key == key:
            rows = np.argsort(-column.values() if descending else column.values(), kind="stable")
            return Order(data, evaluation, rows.astype(np.int32 if len(rows) < 2**31 else int))
    return Order(data, evaluation, np.arange(len(data)))


def listed_rows(order: Order, only: str, find: str, scope: np.ndarray | None) -> np.ndarray:
    """The rows of `order` that pass the filter and the search, and lie within the scope."""
    data, evaluation = order.data, order.evaluation
    passed = np.ones(len(data), bool) if scope is None else scope.copy()
    if only == "topographic":
        passed &= evaluation.is_topographic_error if evaluation else False
    elif only == "unseen":
        passed &= ~evaluation.seen if evaluation and evaluation.seen is not None else False
    elif only != "all":
        missing = (evaluation.data if evaluation else data).missing
        unusable = ~evaluation.is_mapped if evaluation else missing == len(data.names)
        passed &= unusable if only == "unusable" else (missing > 0) & ~unusable
    if find.strip():
        passed &= rows_found(data.columns, find, _computed(data, evaluation))
    return order.rows[passed[order.rows]]


def _computed(data: Dataset, evaluation: Evaluation | None) -> Computed:
    """The table's columns that are not the data's own, for conditions on them."""

    def made(column: TableColumn) -> Column:
        return column.source or Column(column.title, np.asarray(column.values(), float))

    added = (column for column in table_columns(data, evaluation) if not column.key.startswith("column:"))
    return {column.title: partial(made, column) for column in added}


def _own_column(column: Column, kind: str = "column") -> TableColumn:
    # A label such as a postcode is no amount.
    cells = _ShownCells(column, kind == "prediction" or column.role in ("feature", "target"))
    return TableColumn(f"{kind}:{column.name}", column.name, cells.text, cells.values, column.kind == "number", column)


@dataclass(eq=False)
class _ShownCells:
    column: Column
    is_amount: bool

    def values(self) -> np.ndarray:
        return self.column.array() if self.column.kind == "number" else _absent_as_nan(self.column.categories.codes)

    def text(self, row: int) -> str:
        if self.column.kind != "number" or self.column.is_boolean or self.column.reason == "an ID":
            return self.column.text(row)
        shown = _short(self.column.take(slice(row, row + 1)).array()[0])
        whole, _, fraction = shown.partition(".")
        if not shown or "," in whole or "e" in shown:
            return shown
        if self.is_amount and len(whole.lstrip("-")) > 4:
            whole = f"{int(whole):,}"
        return f"{whole}.{fraction:0<{self._decimals}}".rstrip(".")

    @cached_property
    def _decimals(self) -> int:
        """As many as the first rows need, so that the points line up."""
        first = map(_short, self.column.take(slice(0, 20)).array())
        return max((len(text.partition(".")[2]) for text in first if "e" not in text), default=0)


def _short(value: float) -> str:
    """A number as it was typed or, if that is long, rounded."""
    typed = cell_text(value)
    if 1e6 <= abs(value) < 1e18:
        return f"{value:,.{0 if len(typed) > 12 or abs(value) >= 1e8 else len(typed.partition('.')[2])}f}"
    if len(typed) <= 9 or "." not in typed:
        return typed
    return f"{value:.4f}" if 0.001 <= abs(value) < 1e12 else f"{value:.3e}"


def _measure_columns(evaluation: Evaluation) -> list[TableColumn]:
    # One number of decimals for all distances, so that their points line up.
    decimals = (
        int(np.clip(3 - np.log10(evaluation.quantization_error), 0, 12)) if evaluation.quantization_error > 0 else 3
    )

    def length(key: str, title: str, values: np.ndarray) -> TableColumn:
        def text(row: int) -> str:
            return f"{values[row]:,.{decimals}f}" if np.isfinite(values[row]) else number(values[row])

        return TableColumn(f"measure:{key}", title, text, lambda: values)

    def whole(key: str, title: str, values: np.ndarray, show: Callable[[int], str] = str) -> TableColumn:
        def text(row: int) -> str:
            return show(int(values[row])) if values[row] >= 0 else "–"

        return TableColumn(f"measure:{key}", title, text, lambda: _absent_as_nan(values))

    def steps(row: int) -> str:
        return str(found) if (found := evaluation.steps_of(row)) >= 0 else "–"

    unit_name = evaluation.map.graph.unit_name
    along_map = [
        TableColumn("measure:steps", "Steps", steps, lambda: _absent_as_nan(evaluation.path_steps)),
        length("path", "Path", evaluation.path_length),
        length("goodness", "Goodness", evaluation.row_goodness),
    ]
    return [
        length("distance", "QE", evaluation.distance),
        whole("bmu", "BMU 1", evaluation.bmu, unit_name),
        whole("second_bmu", "BMU 2", evaluation.second_bmu, unit_name),
        *(along_map if evaluation.has_topology else []),
        whole("missing", "Missing", evaluation.data.missing),
    ]


def _absent_as_nan(codes: np.ndarray) -> np.ndarray:
    return np.where(codes < 0, np.nan, codes)
