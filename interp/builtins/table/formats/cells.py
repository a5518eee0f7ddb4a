"""Converting between columns and the cells of a worksheet, which hold Python's own values."""

from __future__ import annotations

import math
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import polars as pl

from interp.builtins.printing.printer import show
from interp.builtins.table.building import column_of, nearest_float, python_decimal, type_of_value
from interp.builtins.table.columns import Column
from interp.builtins.table.formats.sources import irregularity
from interp.builtins.table.problems import Problems, illegal_argument
from interp.builtins.table.value_types import DATE
from interp.builtins.time.python import from_python, to_python

NUMBER_FORMATS = {date: "yyyy-mm-dd", time: "hh:mm:ss", datetime: "yyyy-mm-dd hh:mm:ss"}
_EPOCH, _DAY = datetime(1899, 12, 30), timedelta(days=1)
_FIRST_DAY = date(1900, 3, 1)  # Excel takes 1900 for a leap year, so programs disagree about the days before
_LARGEST_EXACT = 2**53
_LONGEST_TEXT = 32_767
_PLAIN = {str, float, int, bool, type(None)}
_TIMES = {date, time, datetime, timedelta}


def serial_number(value: Any, epoch: datetime | None = None) -> float:
    """The days since the epoch, which is how a cell holds a date or a time."""
    epoch = epoch or _EPOCH
    if type(value) is not datetime:
        value = datetime.combine(epoch, value) if type(value) is time else datetime.combine(value, time())
    return (value - epoch) / _DAY  # type: ignore[no-any-return]


def column_from(problems: Problems, name: str, cells: list[Any]) -> Column:
    classes = set(map(type, cells))
    if errors := classes - _PLAIN - _TIMES:
        failed = [cell.value for cell in cells if type(cell) in errors]
        problems.warn(irregularity(f"In the column {name}, {len(failed)} errors such as {failed[0]} became Nothing."))
        return column_from(problems, name, [None if type(cell) in errors else cell for cell in cells])
    if float in classes:
        cells = [int(c) if type(c) is float and c.is_integer() and abs(c) <= _LARGEST_EXACT else c for c in cells]
    if classes - {type(None)} == {date}:
        return Column(name, DATE, pl.Series(cells, dtype=pl.Date))
    if classes - {type(None)} == {date, datetime}:
        cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
    if classes & _TIMES:
        cells = [from_python(problems.world, cell) if type(cell) in _TIMES else cell for cell in cells]
    return column_of(problems, name, cells)


def _cell(problems: Problems, value: Any) -> Any:
    """What a cell cannot hold exactly becomes text."""
    kind = type_of_value(value).kind
    if kind in ("Date", "Time", "Date_Time") and type(moment := to_python(value)) in NUMBER_FORMATS:
        if kind == "Time" or _FIRST_DAY.toordinal() <= moment.toordinal():
            return moment.replace(tzinfo=None) if kind == "Date_Time" else moment
    elif kind == "Decimal" and type(value) is not int and Decimal(repr(nearest_float(value))) == python_decimal(value):
        return nearest_float(value)
    return show(problems.world, value)


def _is_held(value: Any) -> bool:
    if type(value) is int:
        return abs(value) <= _LARGEST_EXACT
    return math.isfinite(value) if type(value) is float else type(value) in _PLAIN


def cells_of(problems: Problems, column: Column) -> list[Any]:
    cells = [value if _is_held(value) else _cell(problems, value) for value in column.values(problems.world)]
    if any(type(cell) is str and len(cell) > _LONGEST_TEXT for cell in cells):
        raise illegal_argument(
            f"The column {column.name} has a text of more than the {_LONGEST_TEXT:,} characters of a cell."
        )
    return cells
