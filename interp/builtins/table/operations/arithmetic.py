"""`+`, `-`, `*`, `/`, `%` and `^` on columns."""

from __future__ import annotations

import math
import operator
from decimal import Decimal
from itertools import product
from typing import Any

import polars as pl

from interp.builtins.table import building
from interp.builtins.table.columns import Column, extremes
from interp.builtins.table.operations import operands
from interp.builtins.table.operations.operands import NUMERIC, TEXT, Scalar, broadcast, computed, expect
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation
from interp.builtins.table.value_types import BIG_INTEGER, CHAR, DECIMAL, FLOAT, INTEGER, MIXED, ValueType
from interp.nodes.world import World

_EXACT = {"+": operator.add, "-": operator.sub, "*": operator.mul}


@operation
def apply(world: World, column: Column, symbol: str, other: object) -> object:
    problems = Problems(world)
    right = operands.operand(world, other, column)
    name = operands.infix_name(world, column, symbol, right)
    types = [building.narrowed(world, each).type for each in (column, right) if not operands.is_untyped(each)]
    if symbol == "+" and not all(type.is_numeric for type in types):
        if not all(type.is_text for type in types):
            found = " and ".join(type.kind for type in types)
            raise illegal_argument(f"The `+` operator needs two numbers or two texts, but got {found}.")
        return _concatenation(problems, name, expect(world, column, TEXT), expect(world, right, TEXT))
    if symbol == "-" and types and (types[0].has_date or types[0].has_time):
        pair = [expect(world, each, operands.exactly(types[0])) for each in (column, right)]
        return computed(problems, name, MIXED, operands.in_enso(world, "time_between"), *pair)
    return problems.attach(
        _numeric(problems, name, symbol, expect(world, column, NUMERIC), expect(world, right, NUMERIC))
    )


def _concatenation(problems: Problems, name: str, left: Column, right: Column) -> Column:
    sizes = left.type.size, right.type.size
    type = CHAR if None in sizes else ValueType("Char", sum(sizes), True)  # type: ignore[arg-type]
    if operands.are_native(left, right):
        return Column(name, type, left.series + right.series)
    return computed(problems, name, type, operator.add, left, right)


def _numeric(problems: Problems, name: str, symbol: str, left: Column, right: Column) -> Column:
    types = left.type, right.type
    if DECIMAL in types and symbol != "^":
        return _generic(problems, name, symbol, DECIMAL, left, right)
    is_float = FLOAT in types or symbol in ("/", "^")
    if is_float:
        return _floats(problems, name, symbol, *[_as_floats(problems.world, each) for each in (left, right)])
    if BIG_INTEGER in types:
        return _generic(problems, name, symbol, BIG_INTEGER, left, right)
    if symbol == "%":
        operands.report_division_by_zero(problems, (right.series == 0) & left.series.is_not_null())
        return Column(name, INTEGER, remainder(left.series, right.series))
    return Column(name, INTEGER, _checked(problems, symbol, left, right))


def _generic(problems: Problems, name: str, symbol: str, type: ValueType, left: Column, right: Column) -> Column:
    world = problems.world

    def exact(number: Any) -> Any:
        if isinstance(number, float) and not math.isfinite(number):
            raise operands.BadCell(f"A Decimal cannot be {number}")
        if type != DECIMAL:
            return number
        if isinstance(number, int | float):
            return building.decimal_of(world, Decimal(repr(number) if isinstance(number, float) else number))
        return building.decimal_holding(world, number.f0)  # a new one, as one made from a float refuses arithmetic

    return computed(problems, name, type, lambda a, b: world.invoke(exact(a), symbol, exact(b)), left, right)


def _as_floats(world: World, column: Column) -> Column:
    if column.pool is None:
        series = column.series.cast(pl.Float64)
    else:
        series = pl.Series(
            [v if v is None else building.nearest_float(v) for v in column.values(world)], dtype=pl.Float64
        )
    return type(column)(column.name, FLOAT, series)


def _floats(problems: Problems, name: str, symbol: str, left: Column, right: Column) -> Column:
    if symbol in _EXACT:
        return Column(name, FLOAT, _EXACT[symbol](left.series, right.series))
    if symbol != "^" and (right.series == 0.0).any():
        operands.report_division_by_zero(problems, (right.series == 0.0) & left.series.is_not_null())
    if symbol == "%":  # Polars' remainder of floats is inexact
        return computed(problems, name, FLOAT, _float_remainder, left, right)
    # Given a constant, Polars multiplies by its reciprocal, or multiplies repeatedly, and either rounds differently.
    first, second = left.series, broadcast(right, len(left)).series
    return Column(name, FLOAT, first / second if symbol == "/" else first.pow(second))


def _float_remainder(left: float, right: float) -> float:
    return math.fmod(left, right) if right and not math.isinf(left) else math.nan


def remainder(left: pl.Series, right: pl.Series) -> pl.Series:
    """With the sign of the dividend, where Polars gives that of the divisor. Null for a divisor of 0."""
    floored = left % right
    if extremes(left)[0] >= 0 and extremes(right)[0] >= 0:
        return floored
    return floored - right * ((floored != 0) & ((left < 0) != (right < 0))).cast(pl.Int64)


def _checked(problems: Problems, symbol: str, left: Column, right: Column) -> pl.Series:
    """A result that overflows is null."""
    apply, (least, greatest) = _EXACT[symbol], INTEGER.bounds
    if all(least <= apply(*pair) <= greatest for pair in product(extremes(left.series), extremes(right.series))):
        return apply(left.series, right.series)  # type: ignore[no-any-return]
    wide = apply(left.series.cast(pl.Int128), right.series.cast(pl.Int128))
    result = wide.cast(pl.Int64, strict=False)
    if count := result.null_count() - wide.null_count():
        row = (result.is_null() & wide.is_not_null()).arg_true()[0]
        example = [left.series[row], symbol, right.series[0 if isinstance(right, Scalar) else row]]
        problems.report(Problem("Arithmetic_Overflow.Warning", INTEGER, count, example))
    return result  # type: ignore[no-any-return]
