"""From a table's cells to its columns, settling the conventions that hold for the whole table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from somviewer.core.data.columns import Column
from somviewer.core.data.roles import are_day_numbers
from somviewer.core.errors import ChoiceNeeded
from somviewer.core.progress import report, stage
from somviewer.core.wording import counted
from somviewer.formats.tables.parsing.dates import DAY_ZERO, NO_DATE
from somviewer.formats.tables.parsing.kinds import CLOCK, DATE, NUMBER, STATUS, TRUTH, Kind, Survey
from somviewer.formats.tables.parsing.numbers import MARKS
from somviewer.formats.tables.read_options import Options


@dataclass(frozen=True)
class Conventions:
    """What earlier rows have shown: their decimal marks, their values of `day_first`, and their words for 'missing'."""

    marks: frozenset[str] = frozenset()
    day_orders: frozenset[bool] = frozenset()
    empties: frozenset[str] = frozenset({"#N/A"})

    def including(self, surveys: Sequence[Survey], kinds: Sequence[Kind]) -> "Conventions":
        numeric = [survey for survey, kind in zip(surveys, kinds, strict=True) if kind == "number"]
        dated = [survey for survey, kind in zip(surveys, kinds, strict=True) if kind == "date"]
        return Conventions(
            self.marks.union(*(survey.marks for survey in numeric)),
            self.day_orders.union(*(survey.day_orders for survey in dated)),
            self.empties.union(*(survey.empties for survey in numeric + dated if survey.counts[TRUTH:].any())),
        )


@dataclass
class Interpreter:
    """`lines` has the line or sheet row of each row, and `place` says which of the two."""

    options: Options
    conventions: Conventions
    lines: np.ndarray
    place: str
    notes: list[str] = field(default_factory=list)

    def columns(self, surveys: Sequence[Survey], kinds: Sequence[Kind]) -> list[Column]:
        readers = {"number": self._numbers, "date": self._dates, "text": self._texts}
        columns = []
        for index, (survey, kind) in enumerate(zip(surveys, kinds, strict=True)):
            with stage(index / len(kinds), (index + 1) / len(kinds)):
                columns.append(readers[kind](survey))
                report(1)
        for index, survey in enumerate(surveys):
            if kinds[index] == "text" and survey.is_clock:
                self._add_clock(columns, index, survey)
        return columns

    def mark_of(self, survey: Survey, written: str) -> str | None:
        """The decimal mark of a column's numbers such as 1.234, which have the mark `written`. None if it is open."""
        marks = set(survey.marks or self.conventions.marks)
        # Programs write the files that commas or blanks separate, and they do not group thousands with points.
        if written == "." and self.options.separator in (",", " ") and survey.marks != {","}:
            marks = {"."} if survey.marks else marks | {"."}
        # With a point for thousands, the smaller numbers of a column would have none.
        if written == "." and self.options.separator == "\t" and not marks and not survey.has_whole:
            marks = {"."}
        return self.options.decimal or (marks.pop() if len(marks) == 1 else None)

    def _numbers(self, survey: Survey) -> Column:
        if not survey.cells.texts:
            return Column(survey.name, survey.cells.numbers)
        values = survey.numbers.copy()
        for written in MARKS:
            doubtful = survey.doubts == written
            if not doubtful.any():
                continue
            mark = self.mark_of(survey, written)
            if mark is None:
                value = values[doubtful.argmax()]
                raise ChoiceNeeded(
                    f"{self._where(survey, doubtful)} can mean {value:.3f} or {value * 1000:.0f}. "
                    "Choose the decimal mark: '.' or ','.",
                    {"decimal": list(MARKS)},
                )
            if self.options.separator == "\t" and not (self.options.decimal or self.conventions.marks):
                self.notes.append(f"The points in '{survey.name}' count as decimal marks, not as marks for thousands.")
            if mark != written:
                values[doubtful] = np.round(values[doubtful] * 2000) / 2
        if survey.counts[TRUTH]:
            self.notes.append(f"True and false in '{survey.name}' count as 1 and 0.")
        if "%" in survey.symbols:
            self.notes.append(f"Percentages in '{survey.name}' count as fractions, so 50% is 0.5.")
        for bound, side, taken in (("<", "under", "half that limit"), (">", "over", "that limit")):
            if count := survey.count(survey.bounds == bound):
                example = survey.cells.first(survey.bounds == bound)[1]
                self.notes.append(
                    f"A value {side} a limit, such as {example}, counts as {taken} "
                    f"({counted(count, 'cell')} of '{survey.name}')."
                )
        self._note_words(survey, (TRUTH, NUMBER))
        unit = "".join(survey.symbols - {"%"})
        is_boolean = bool(survey.counts[TRUTH] and not survey.counts[NUMBER])
        return Column(survey.name, survey.cells.spread(values, survey.cells.numbers), unit=unit, is_boolean=is_boolean)

    def _dates(self, survey: Survey) -> Column:
        orders = survey.day_orders or self.conventions.day_orders
        day_first = self.options.day_first
        if day_first is None and len(orders) == 1:
            (day_first,) = orders
        month_first_dates, day_first_dates = survey.dates
        doubtful = (month_first_dates < day_first_dates) | (month_first_dates > day_first_dates)
        if day_first is None and doubtful.any():
            raise ChoiceNeeded(
                f"{self._where(survey, doubtful)} can have the day or the month first. Choose which comes first.",
                {"day_first": [True, False]},
            )
        dates = np.fmin(*survey.dates) if day_first is None else survey.dates[int(day_first)]
        survey.sorts[(survey.sorts == DATE) & np.isnat(dates)] = STATUS
        if survey.has_zone:
            self.notes.append(f"The times in '{survey.name}' name a time zone, and are shown in UTC.")
        is_day = are_day_numbers(days := survey.values)
        if is_day.any():
            self.notes.append(f"Numbers in '{survey.name}' count as a spreadsheet's dates, where 45292 is 2024-01-01.")
        self._note_words(survey, (DATE, NUMBER), int(survey.counts[NUMBER] - is_day.sum()))
        dates = survey.cells.spread(np.where(survey.sorts == DATE, dates, NO_DATE), np.full(len(days), NO_DATE))
        dates[is_day] = DAY_ZERO + np.round(days[is_day] * 86_400).astype("m8[s]")
        return Column(survey.name, dates)

    def _texts(self, survey: Survey) -> Column:
        empty = self.conventions.empties & survey.empties
        if "NA" in empty and survey.is_code_list():
            empty -= {"NA"}
        if survey.holds_ids and survey.counts[NUMBER] == survey.counts[STATUS:].sum():
            self.notes.append(
                f"'{survey.name}' stays text, since a number would not keep {survey.id_example} as it is."
            )
        return Column(survey.name, survey.cells.categories(empty))

    def _add_clock(self, columns: list[Column], index: int, clock: Survey) -> None:
        """Join a time of day to the column of whole days that is beside it."""
        for beside in (index - 1, index + 1):
            if not 0 <= beside < len(columns) or columns[beside].kind != "date":
                continue
            days = columns[beside].array()
            if (days > days.astype("M8[D]")).any():
                continue
            times = np.where(clock.sorts == CLOCK, clock.dates[0].astype(np.int64), 0)
            times = clock.cells.spread(times, np.zeros(len(days), np.int64)).astype("m8[us]")
            columns[beside] = replace(columns[beside], cells=days + times)
            self.notes.append(f"The time of day in '{clock.name}' was added to the dates in '{columns[beside].name}'.")
            return

    def _note_words(self, survey: Survey, kept: Sequence[int], others: int = 0) -> None:
        lost = [sort for sort in range(STATUS, CLOCK + 1) if sort not in kept]
        count = others + survey.count(np.isin(survey.sorts, lost))
        if count:
            words = [word[:30] for word in survey.words(lost)] or ["numbers"]
            shown = ", ".join(words[:4]) + (", ..." if len(words) > 4 else "")
            verb = "holds a word ({}) and counts" if count == 1 else "hold words ({}) and count"
            self.notes.append(f"{counted(count, 'cell')} of '{survey.name}' {verb.format(shown)} as missing.")

    def _where(self, survey: Survey, chosen: np.ndarray) -> str:
        row, text = survey.cells.first(chosen)
        return f"In {self.place} {self.lines[row]:,}, the value {text} of '{survey.name}'"
