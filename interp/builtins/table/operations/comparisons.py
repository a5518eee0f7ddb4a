"""Equality, order and membership on columns. Comparing with `Nothing` gives `Nothing`."""

from __future__ import annotations

import operator
from typing import Any

import polars as pl

from interp.builtins.table import building, guest, keys, value_types
from interp.builtins.table.columns import Column, nothings
from interp.builtins.table.operations import operands
from interp.builtins.table.operations.operands import TEXT, Scalar, expect, operand
from interp.builtins.table.problems import Problems, operation, type_error
from interp.builtins.table.value_types import BOOLEAN, FLOAT, MIXED
from interp.nodes.world import World
from interp.values.vectors import Vector

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_HAVE_EQUIVALENTS = frozenset("K;`")
"""The only ASCII characters to which others are canonically equivalent."""


def nan_mask(world: World, column: Column) -> pl.Series:
    """Null where the column has `Nothing`."""
    if column.type == FLOAT:
        return column.series.is_nan()
    if column.type == MIXED:
        return pl.Series(
            [v if v is None else type(v) is float and v != v for v in column.values(world)], dtype=pl.Boolean
        )
    return constant_mask(column, False)


def constant_mask(column: Column, value: bool) -> pl.Series:
    """Null where the column has `Nothing`."""
    present = column.series.is_not_null()
    return (present if value else ~present).zip_with(present, pl.Series([None], dtype=pl.Boolean))


def _without_nan(world: World, result: pl.Series, *columns: Column) -> pl.Series:
    """Polars holds NaN equal to itself and above all else, but in Enso it fails every test."""
    for column in columns:
        if column.type in (FLOAT, MIXED) and (is_nan := nan_mask(world, column)).any():
            result = result > is_nan
    return result


def _has_one_spelling(column: Column) -> bool:
    text = column.series[0] if isinstance(column, Scalar) and column.series.dtype == pl.String else None
    return text is not None and text.isascii() and _HAVE_EQUIVALENTS.isdisjoint(text)


def equal(problems: Problems, left: Column, right: Column, name: str) -> pl.Series:
    world = problems.world
    if left.series.dtype == pl.String and _has_one_spelling(right):
        return left.series == right.series
    if FLOAT in (left.type, right.type):
        keys.report_floats(problems, left if left.type == FLOAT else right, name)
    if operands.is_untyped(right) or not value_types.are_comparable(left.type, right.type):
        return constant_mask(left, False) != constant_mask(right, False)
    first, second = keys.equality_keys(world, [left, right])
    return _without_nan(world, first == second, left)


def ordered(problems: Problems, left: Column, symbol: str, right: Column) -> pl.Series:
    world, holds = problems.world, _ORDERS[symbol]
    operands.expect_comparable(world, left, right)
    if operands.is_untyped(right):
        return nothings("", BOOLEAN, len(left)).series
    if (series := keys.native_order_keys(world, [left, right])) is not None:
        return _without_nan(world, holds(*series), left, right)

    def test(first: Any, second: Any) -> bool:
        sign = keys.compare(world, first, second)
        return sign is not None and holds(sign, 0)

    return pl.Series(operands.cellwise(problems, test, left, right), dtype=pl.Boolean)


@operation
def apply(world: World, column: Column, symbol: str, other: object) -> object:
    problems, right = Problems(world), operand(world, other, column)
    name = operands.infix_name(world, column, symbol, right)
    result = ordered(problems, column, symbol, right) if symbol in _ORDERS else equal(problems, column, right, name)
    return problems.attach(Column(name, BOOLEAN, ~result if symbol == "!=" else result))


@operation
def between(world: World, column: Column, lower: object, upper: object) -> object:
    problems, low, high = Problems(world), operand(world, lower, column), operand(world, upper, column)
    name = f"{operands.infix_name(world, column, 'between', low)} and {operands.written(world, high)}"
    return Column(name, BOOLEAN, ordered(problems, column, ">=", low) & ordered(problems, column, "<=", high))


@operation
def equals_ignore_case(world: World, column: Column, other: object, locale: object) -> object:
    pair = [expect(world, each, TEXT) for each in (column, operand(world, other, column))]
    first, second = keys.equality_keys(world, pair, guest.language_of(world, locale))
    return Column(operands.call_name(world, "equals_ignore_case", *pair), BOOLEAN, first == second)


@operation
def is_in(world: World, column: Column, values: object) -> object:
    """As in SQL: where `Nothing` might have been the match, the result is `Nothing`."""
    name = operands.infix_name(world, column, "in", values)
    if isinstance(values, Vector):
        problems = Problems(world)
        found = building.column_of_vector(problems, name, values)
        values = building.column_of_vector(problems, name, values, MIXED) if problems.reported else found
    if not isinstance(values, Column):
        raise type_error(world, "Vector or Column", values, "vector")
    if len(values) == 0:
        return Column(name, BOOLEAN, pl.repeat(False, len(column), eager=True))
    own, others = keys.equality_keys(world, [column, values])
    result = own.is_in(others.drop_nulls().implode())
    return Column(name, BOOLEAN, result | pl.Series([None], dtype=pl.Boolean) if others.has_nulls() else result)
