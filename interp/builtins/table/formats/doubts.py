"""What a reader should be told about the columns of a file that was read with no format."""

from __future__ import annotations

import re
from collections.abc import Iterator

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
    settings, dialect = layout.settings or Settings(), layout.dialect
    quoted = []
    for at, column in enumerate(columns):
        if column.type.is_text and (sample := parsing.sample_of(column.series)):
            if re.match(_AMBIGUOUS_DATE, sample[0]) and column.series.str.contains(_AMBIGUOUS_DATE).all():
                yield irregularity(
                    f"The column {column.name} was kept as text: in dates such as {sample[0]}, the day may come "
                    "before the month or after it. Give the order to `parse`."
                )
            elif all(dialect.is_quoted(cell) or not cell for row in layout.sample for cell in row.cells):
                quoted += [column.name] if any(parsing.readings(world, settings, sample)) else []
        elif column.type.is_numeric and dialect.delimiter == ";" and not settings.prefer_comma:
            cells = [row.cells[at].strip() for row in layout.rows if at < len(row.cells)]
            marked = [cell for cell in cells if not _SMALL_INTEGER.fullmatch(cell)]
            if marked and all(map(_AMBIGUOUS_NUMBER.fullmatch, marked)):
                yield irregularity(
                    f"In the column {column.name}, {marked[0]} was read as {marked[0].replace(',', '')}. "
                    "If the file has decimal commas, give a `Data_Formatter` with that `decimal_point`."
                )
    if quoted:
        yield irregularity(f"Every cell is in quotes, so these stay text until `parse` is used: {', '.join(quoted)}.")
