"""Operations that take each row's value from one of several operands: `iif`, `coalesce`, the fills, `min` and `max`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import polars as pl

from interp.builtins.table import building, guest, keys, value_types
from interp.builtins.table.columns import Column, nothings, row_numbers
from interp.builtins.table.operations import casts, operands
from interp.builtins.table.operations.logic import blank_mask
from interp.builtins.table.operations.operands import LOGICAL, TEXT, Scalar, evaluate, expect, literal, operand
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation
from interp.builtins.table.value_types import FLOAT, MIXED, ValueType
from interp.nodes.world import World


def unified(problems: Problems, columns: Sequence[Column], name: str | None = None) -> list[Column]:
    """The operands under their common type and one storage. Only a mixed one lets the type be `Mixed`."""
    typed = [each for each in columns if not (isinstance(each, Scalar) and operands.is_untyped(each))]
    types = [_type_to_unify(problems.world, each) for each in typed]
    type = value_types.common_type(types) if types else MIXED
    if type == MIXED and types and MIXED not in types:
        raise Problem("No_Common_Type.Error", list(dict.fromkeys(types)), name)
    shared = share_storage(problems.world, [casts.widened(problems, each, type) for each in columns])
    return [Scalar.of(new) if isinstance(old, Scalar) else new for old, new in zip(columns, shared, strict=True)]


def _type_to_unify(world: World, column: Column) -> ValueType:
    is_text = isinstance(column, Scalar) and column.type.is_text
    return building.narrowest_type(world, column.value(world, 0)) if is_text else column.type


def share_storage(world: World, columns: Sequence[Column]) -> list[Column]:
    """Columns of one type, stored so that the series of any can be read as that of the first."""
    zones = {column.zone for column in columns if column.series.null_count() < len(column)}
    if operands.are_native(*columns) and len(zones) <= 1:
        zone = zones.pop() if zones else columns[0].zone
        return [Column(column.name, column.type, column.series, None, zone) for column in columns]
    pool: list[Any] = []
    shared = []
    for column in columns:
        rows = (row_numbers(len(column)) + len(pool)).set(column.series.is_null(), None)
        pool += column.values(world)
        shared.append(Column(column.name, column.type, rows, pool))
    return shared


def concatenated(world: World, name: str, columns: Sequence[Column]) -> Column:
    """Columns of one type, end to end."""
    shared = share_storage(world, columns)
    return shared[0].with_series(pl.concat([column.series for column in shared]), name)


def _only_where(column: Column, mask: pl.Series) -> Column:
    if isinstance(column, Scalar) or column.type == FLOAT:
        return column
    return column.with_series(column.series.set(~mask.fill_null(False), None))


def chosen(problems: Problems, name: str, mask: pl.Series, when_true: Column, when_false: Column) -> Column:
    """A null in the mask gives `Nothing`."""
    pair = [when_true, when_false]
    if FLOAT in (when_true.type, when_false.type):  # an integer that is not chosen loses no precision
        pair = [_only_where(when_true, mask), _only_where(when_false, ~mask)]
    first, second = unified(problems, pair, name)
    start = pl.when(mask).then(literal(first))
    choice = start.when(~mask).then(literal(second)) if mask.has_nulls() else start.otherwise(literal(second))
    return first.with_series(evaluate(choice), name)


@operation
def iif(world: World, column: Column, when_true: object, when_false: object) -> object:
    problems, mask = Problems(world), expect(world, column, LOGICAL).series
    first, second = operand(world, when_true, column), operand(world, when_false, column)
    name = "if {} then {} else {}".format(*[operands.written(world, each) for each in (column, first, second)])
    return problems.attach(chosen(problems, name, mask, first, second))


@operation
def const(world: World, column: Column, value: object) -> object:
    if isinstance(value, Column):
        raise illegal_argument("A constant column cannot be made from a column.")
    return operands.broadcast(operand(world, value, column), len(column))


def _with_others(world: World, column: Column, others: object) -> list[Column]:
    return [column, *[operand(world, each, column) for each in guest.items(others)]]


def _coalesced(problems: Problems, name: str, columns: list[Column]) -> Column:
    columns = unified(problems, columns, name)
    return columns[0].with_series(evaluate(pl.coalesce(map(literal, columns))), name)


@operation
def coalesce(world: World, column: Column, values: object) -> object:
    problems, columns = Problems(world), _with_others(world, column, values)
    return problems.attach(_coalesced(problems, operands.call_name(world, "coalesce", *columns), columns))


@operation
def fill_nothing(world: World, column: Column, default: object) -> object:
    if guest.type_name(default) == "Previous_Value":
        return column.with_series(column.series.fill_null(strategy="forward"))
    problems, other = Problems(world), operand(world, default, column)
    if operands.is_untyped(column) and not isinstance(other, Scalar):
        column = nothings(column.name, other.type, len(column))
    return problems.attach(_coalesced(problems, column.name, [column, other]))


@operation
def fill_empty(world: World, column: Column, default: object) -> object:
    problems, is_empty = Problems(world), blank_mask(world, expect(world, column, TEXT))
    if guest.type_name(default) == "Previous_Value":
        earlier = column.series.set(is_empty, None).fill_null(strategy="forward")
        return column.with_series(earlier.zip_with(earlier.is_not_null(), column.series))
    other = operand(world, default, column)
    expect(world, other, TEXT)
    return problems.attach(chosen(problems, column.name, is_empty, other, column))


@operation
def extreme(world: World, column: Column, which: str, values: object) -> object:
    """`min` or `max`, which skip `Nothing`."""
    problems, columns = Problems(world), _with_others(world, column, values)
    name = operands.call_name(world, which, *columns)
    for other in columns[1:]:
        operands.expect_comparable(world, column, other)
    best, *others = unified(problems, columns, name)
    for other in others:
        own, its = keys.order_keys(world, [best, other])
        is_better = (its < own if which == "min" else its > own).fill_null(False) | own.is_null()
        best = Column(
            name,
            best.type,
            evaluate(pl.when(is_better).then(literal(other)).otherwise(literal(best))),
            best.pool,
            best.zone,
        )
    return problems.attach(best.renamed(name))
