"""What the operations on columns share: their operands, the checks of types, and the path that goes cell by cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import polars as pl

from interp.builtins.table import building, guest, value_types
from interp.builtins.table.columns import Column, nothings
from interp.builtins.table.problems import Problem, Problems, illegal_argument
from interp.builtins.table.tables import frame_of
from interp.builtins.table.value_types import BOOLEAN, CHAR, DATE, DATE_TIME, FLOAT, INTEGER, MIXED, ValueType
from interp.nodes.world import World
from interp.values.errors import DataflowError
from interp.values.vectors import Vector

_ROWS_LISTED = 9


class Scalar(Column):
    """A constant operand: one row, which stands for all. Its name is how the value is written."""

    __slots__ = ()

    @staticmethod
    def of(column: Column) -> Scalar:
        return Scalar(column.name, column.type, column.series, column.pool, column.zone)


def written(world: World, value: Any) -> str:
    """How an operand appears in the name of a result."""
    if isinstance(value, Column):
        return value.name if isinstance(value, Scalar) else f"[{value.name}]"
    if type(value) is int and abs(value) < 2**63:
        return str(value)
    is_long = isinstance(value, Vector) and value.length > _ROWS_LISTED
    return guest.helper(world, "brief" if is_long else "written", value).replace("\0", "\\0")  # type: ignore[no-any-return]


def call_name(world: World, function: str, *operands: Any) -> str:
    return f"{function}({', '.join([written(world, each) for each in operands])})"


def infix_name(world: World, left: Column, symbol: str, right: Any) -> str:
    return f"{written(world, left)} {symbol} {written(world, right)}"


def operand(world: World, value: Any, beside: Column) -> Column:
    """A column, cut or padded to the length of the one that it goes with, or a constant as a `Scalar`."""
    value = guest.plain(value)
    if isinstance(value, Column):
        return value.resized(len(beside))
    return Scalar.of(building.column_of(Problems(world), written(world, value), [value]))


def broadcast(column: Column, length: int) -> Column:
    return column.with_series(column.series.new_from_index(0, length)) if isinstance(column, Scalar) else column


def literal(column: Column, series: pl.Series | None = None) -> pl.Expr:
    """The operand, or a series that stands for it, in a Polars expression."""
    expression = pl.lit(column.series if series is None else series)
    return expression.first() if isinstance(column, Scalar) else expression


def evaluate(expression: pl.Expr) -> pl.Series:
    return pl.select(expression).to_series()


def is_untyped(column: Column) -> bool:
    """Whether an operand has only `Nothing`, and no type to check."""
    return column.type == MIXED and column.series.null_count() == len(column)


class Expected(NamedTuple):
    description: str | ValueType
    accepts: Callable[[ValueType], bool]
    default: ValueType
    """What an untyped operand is taken for."""


NUMERIC = Expected("a numeric", lambda type: type.is_numeric, INTEGER)
WHOLE = Expected("Integer", lambda type: type.is_whole, INTEGER)
TEXT = Expected("Char", lambda type: type.is_text, CHAR)
LOGICAL = Expected(BOOLEAN, lambda type: type == BOOLEAN, BOOLEAN)
WITH_DATE = Expected("Date or Date_Time", lambda type: type.has_date, DATE)
WITH_TIME = Expected("Time or Date_Time", lambda type: type.has_time, DATE_TIME)
TEMPORAL = Expected("Date, Time or Date_Time", lambda type: type.has_date or type.has_time, DATE_TIME)


def exactly(wanted: ValueType) -> Expected:
    return Expected(wanted.kind, lambda type: type.kind == wanted.kind, wanted)


def expect(world: World, column: Column, expected: Expected) -> Column:
    """The operand under a type that the operation takes. A mixed column is judged by its values."""
    if is_untyped(column):
        typed = nothings(column.name, expected.default, len(column))
        return Scalar.of(typed) if isinstance(column, Scalar) else typed
    narrow = building.narrowed(world, column)
    if expected.accepts(narrow.type):
        return narrow
    if isinstance(column, Scalar):
        value = column.value(world, 0)
        raise Problem("Invalid_Value_Type.Value", expected.description, building.narrowest_type(world, value), value)
    raise Problem("Invalid_Value_Type.Column", expected.description, column.type, column.name)


def expect_comparable(world: World, left: Column, right: Column) -> None:
    types = building.narrowed(world, left).type, building.narrowed(world, right).type
    if not value_types.are_comparable(*types) and MIXED not in (left.type, right.type):
        raise Problem("Invalid_Value_Type.Incomparable", *types)


def are_native(*operands: Column) -> bool:
    return all(each.pool is None for each in operands)


def at_rows(message: str, rows: Sequence[int]) -> str:
    listed = list(map(str, rows if len(rows) <= _ROWS_LISTED + 1 else [*rows[:_ROWS_LISTED], "..."]))
    return f"{message} (at rows [{', '.join(listed)}])."


def arithmetic_problem(message: str, rows: Sequence[int]) -> Problem:
    return Problem("Base.Errors.Common.Arithmetic_Error.Error", at_rows(message, rows))


def report_division_by_zero(problems: Problems, is_zero: pl.Series) -> None:
    if is_zero.any():
        problems.report(arithmetic_problem("Division by zero", is_zero.arg_true().head(_ROWS_LISTED + 2).to_list()))


class BadCell(Exception):
    """`BadCell(message)` gives `Nothing` for one row, and an `Arithmetic_Error` as a warning."""


def cellwise(problems: Problems, function: Callable[..., Any], *operands: Column) -> list[Any]:
    """The generic path: a function of the Enso values in each row that has no `Nothing`.

    If it gives an `Arithmetic_Error` or an `Illegal_Argument`, the row gets `Nothing` and the error is a warning.
    """
    world, results = problems.world, []
    failures: dict[tuple[bool, str], list[int]] = defaultdict(list)
    columns = [repeat(each.value(world, 0)) if isinstance(each, Scalar) else each.values(world) for each in operands]
    for row, values in enumerate(zip(*columns, strict=False)):
        try:
            result = None if any(value is None for value in values) else function(*values)
        except BadCell as bad:
            result = None
            failures[True, bad.args[0]].append(row)
        if type(result) is DataflowError and (kind := guest.type_name(result.payload)) in _WARNED:
            failures[kind == "Arithmetic_Error", guest.field(result.payload, "message")].append(row)
            result = None
        results.append(guest.plain(result))
    for (is_arithmetic, message), rows in failures.items():
        problems.report(
            arithmetic_problem(message, rows)
            if is_arithmetic
            else illegal_argument(at_rows(f"Error: {message.rstrip('.')}", rows))
        )
    return results


_WARNED = ("Arithmetic_Error", "Illegal_Argument")


def computed(problems: Problems, name: str, type: ValueType, function: Callable[..., Any], *operands: Column) -> Column:
    """`cellwise`, as a column of a type."""
    return building.column_of(problems, name, cellwise(problems, function, *operands), type)


def patched(
    problems: Problems, result: pl.Series, mask: pl.Series, function: Callable[..., Any], *operands: Column
) -> pl.Series:
    """Replaces the rows of a result that Polars may have got wrong, computing each distinct row once."""
    if not mask.any():
        return result
    rows = mask.arg_true()
    varying = [each for each in operands if not isinstance(each, Scalar)]
    # Floats go by their bits, as the two zeros may give different results.
    keys = [each.series.reinterpret(dtype=pl.Int64) if each.type == FLOAT else each.series for each in varying]
    frame = frame_of([rows, *[key.gather(rows) for key in keys]])
    firsts = frame.select(pl.col("c0").first().over(frame.columns[1:])).to_series()
    distinct = firsts.unique()
    values = cellwise(
        problems, function, *[each if isinstance(each, Scalar) else each.gather(distinct) for each in operands]
    )
    return result.scatter(rows, firsts.replace_strict(distinct, pl.Series(values, dtype=result.dtype)))


def in_enso(world: World, method: str, *options: Any) -> Callable[..., Any]:
    """A method of `Internal.Callbacks` as a function of cells. The options are its last arguments."""
    return lambda *values: guest.call_helper(world, method, *values, *options)
