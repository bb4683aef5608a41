"""Writing the profile of a map's segments, as a shaded workbook or as a plain table."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.progress import report
from somviewer.core.segmentation.agreement import Agreement, agreements
from somviewer.core.segmentation.profiles import ALL_ROWS, Profile, profile
from somviewer.formats.atomic import replacing
from somviewer.formats.tables.table_writing import new_workbook, write_table, write_text

_ABOVE, _BELOW = (230, 97, 1), (33, 113, 181)
_LEGEND = "Orange is above all rows and blue below; the stronger the colour, the more standard deviations away."


def shade_colour(shade: float, paper: Sequence[int] = (255, 255, 255)) -> str:
    """The background, as '#rrggbb', of a profile's cell that departs by `shade` (-1 to 1) on paper of some RGB."""
    ink, strength = _ABOVE if shade > 0 else _BELOW, 0.65 * abs(shade)
    return "#" + "".join(f"{round(base + (own - base) * strength):02x}" for base, own in zip(paper, ink, strict=True))


def write_segments(ev: Evaluation, path: str | Path) -> None:
    """Write the profile of the map's segments on the evaluated rows.

    .csv and .tsv hold `segment_table`. .xlsx has the segments side by side and shaded, in sheets of means and of
    medians, and a sheet with their agreement with each label.
    """
    if Path(path).suffix.lower() != ".xlsx":
        write_table(profile(ev).table(), path)
        return
    found, agreed = profile(ev), agreements(ev)
    if len(found.names) > 16_000:
        raise InputError(f"A sheet cannot hold {len(found.names):,} segments side by side. Save them as .csv.")
    with replacing(path) as scratch, new_workbook(scratch, in_memory=True) as book:
        style = cache(lambda **properties: book.add_format(properties))
        _fill_profile(book.add_worksheet("Means"), style, found, "mean")
        _fill_profile(book.add_worksheet("Medians"), style, found, "median")
        if agreed:
            _fill_agreement(book.add_worksheet("Agreement"), style, agreed)


def _fill_profile(sheet: Any, style: Any, found: Profile, statistic: str) -> None:
    for column, title in enumerate(["Column", *found.names, ALL_ROWS]):
        header = style(bold=True, bottom=1, text_wrap=True, align="right" if column else "left")
        write_text(sheet, 0, column, title, header)
    sheet.write_column(1, 0, ["Rows", "Share of rows"])
    sheet.write_row(1, 1, [*found.sizes.tolist(), int(found.sizes.sum())], style(num_format="#,##0"))
    sheet.write_row(2, 1, [*found.shares.tolist(), 1], style(num_format="0.0%"))
    for row, trait in enumerate(found.traits, 3):
        report(row / (len(found.traits) + 3))
        write_text(sheet, row, 0, trait.name)
        form = "0.0%" if trait.is_share else f"#,##0.{'0' * min(trait.decimals(statistic), 20)}".rstrip(".")
        cells = zip(trait.values(statistic).tolist(), [*trait.shades(statistic).round(1).tolist(), 0], strict=True)
        for column, (value, shade) in enumerate(cells, 1):
            if math.isfinite(value):
                fill = {"bg_color": shade_colour(shade)} if shade else {}
                sheet.write_number(row, column, value, style(num_format=form, **fill))
    sheet.write_comment(0, 0, _LEGEND)
    sheet.set_column(0, 0, min(50, 2 + max([13, *(len(trait.name) for trait in found.traits)])))
    sheet.set_column(1, len(found.names) + 1, 17)
    sheet.freeze_panes(1, 1)


def _fill_agreement(sheet: Any, style: Any, agreed: list[Agreement]) -> None:
    titles = ["Label", "Rows", "Adjusted Rand index", "Purity", "Purity without segments"]
    sheet.write_row(0, 0, titles, style(bold=True, bottom=1))
    for row, each in enumerate(agreed, 1):
        write_text(sheet, row, 0, each.column)
        sheet.write_number(row, 1, each.rows, style(num_format="#,##0"))
        sheet.write_number(row, 2, each.adjusted_rand, style(num_format="0.00"))
        sheet.write_row(row, 3, [each.purity, each.baseline], style(num_format="0.0%"))
    sheet.set_column(0, len(titles) - 1, 23)
