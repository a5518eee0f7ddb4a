"""What a reader should be told about the columns of a file that was read with no format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from interp.builtins.table.columns import Column
from interp.builtins.table.formats.delimited import Layout
from interp.builtins.table.formats.sources import irregularity
from interp.builtins.table.problems import Problem
from interp.builtins.table.spelling import parsing
from interp.builtins.table.spelling.settings import Settings
from interp.nodes.world import World

_DAY_OR_MONTH = "(?:0?[1-9]|1[0-2])"
_AMBIGUOUS_DATE = rf"^{_DAY_OR_MONTH}[-/.]{_DAY_OR_MONTH}[-/.](?:[0-9]{{2}}){{1,2}}(?: .*)?$"
_AMBIGUOUS_NUMBER = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SMALL_INTEGER = re.compile(r"-?[0-9]{0,3}")


def in_columns(world: World, layout: Layout, columns: list[Column]) -> Iterator[Problem]:
    for at, column in enumerate(columns):
        if column.type.is_text and (reason := _why_text(world, layout, column)):
            yield irregularity(f"The column {column.name} was kept as text: {reason}")
        elif column.type.is_numeric and (example := _ambiguous_number(layout, at)):
            yield irregularity(
                f"In the column {column.name}, {example} was read as {example.replace(',', '')}. "
                "If the file has decimal commas, give a `Data_Formatter` with that `decimal_point`."
            )


def _why_text(world: World, layout: Layout, column: Column) -> str | None:
    """For a column that one might expect to have another type."""
    sample, settings = parsing.sample_of(column.series), layout.settings or Settings()
    if not sample or not sample[0].lstrip("-(")[:1].isdigit():
        return None
    if re.match(_AMBIGUOUS_DATE, sample[0]) and column.series.str.contains(_AMBIGUOUS_DATE).all():
        return (
            f"in dates such as {sample[0]}, the day may come before the month or after it. Give the order to `parse`."
        )
    if example := next((text for text in sample if layout.dialect.delimiter in text), None):
        if any(parsing.readings(world, replace(settings, exponent=True), sample)):
            return f"numbers such as {example} are in quotes. `parse` reads them."
    return None


def _ambiguous_number(layout: Layout, at: int) -> str | None:
    """Semicolons suggest decimal commas, and a column in which every mark has three digits after it does not tell."""
    if layout.dialect.delimiter != ";" or (layout.settings and layout.settings.prefer_comma):
        return None
    cells = [row.cells[at].strip(' "') for row in layout.rows if at < len(row.cells)]
    marked = [cell for cell in cells if not _SMALL_INTEGER.fullmatch(cell)]
    return marked[0] if marked and all(map(_AMBIGUOUS_NUMBER.fullmatch, marked)) else None
