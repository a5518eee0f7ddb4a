"""`round`, `floor`, `ceil` and `truncate` on columns."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import polars as pl

from interp.builtins.table import building, guest
from interp.builtins.table.columns import Column
from interp.builtins.table.operations import casts, operands
from interp.builtins.table.operations.operands import NUMERIC, expect
from interp.builtins.table.problems import Problems, operation
from interp.builtins.table.tables import frame_of
from interp.builtins.table.value_types import BIG_INTEGER, DATE, DATE_TIME, DECIMAL, FLOAT, INTEGER
from interp.nodes.world import World

_LARGEST_ROUNDED = 99_999_999_999_999
_WHOLE_FLOATS = 2.0**52


def _is_below(series: pl.Series, limit: float) -> bool:
    """NaN is not."""
    return ((series >= -limit) & (series <= limit)).all()


def _by_cell(problems: Problems, name: str, column: Column, function: Callable[[Any], Any], is_whole: bool) -> Column:
    def finite(number: Any) -> Any:
        if isinstance(number, float) and not math.isfinite(number):
            raise operands.BadCell(f"Value is {guest.text_of(problems.world, number)}")
        return function(number)

    values = operands.cellwise(problems, finite, column)
    is_big = any(building.type_of_value(value) == BIG_INTEGER for value in values)
    return building.column_of(
        problems, name, values, column.type if not is_whole else BIG_INTEGER if is_big else INTEGER
    )


@operation
def to_whole(world: World, column: Column, method: str) -> object:
    """`floor`, `ceil` or `truncate`, which also takes the date of a date and time."""
    problems, name = Problems(world), operands.call_name(world, method, column)
    if method == "truncate" and (moments := building.narrowed(world, column)).type == DATE_TIME:
        return casts.converted(problems, moments, DATE).renamed(name)
    column = expect(world, column, NUMERIC)
    if column.type.is_whole:
        return column.renamed(name)
    if column.type == FLOAT and _is_below(column.series, 2.0**62):
        whole = column.series if method == "truncate" else getattr(column.series, method)()
        return Column(name, INTEGER, whole.cast(pl.Int64))
    return problems.attach(_by_cell(problems, name, column, lambda number: world.invoke(number, method), True))


@operation
def to_places(world: World, column: Column, places: int, to_even: bool) -> object:
    problems, name = Problems(world), operands.call_name(world, "round", column)
    column = expect(world, column, NUMERIC)
    guest.send(world, 0, "round", places)  # refuses what is out of range
    if column.type.is_whole and places >= 0:
        return column.renamed(name)
    if column.pool is None and _is_below(column.series, _LARGEST_ROUNDED):
        series = _rounded(column.series.cast(pl.Float64), places, to_even)
        return Column(name, FLOAT if places > 0 else INTEGER, series)
    is_whole = places <= 0 and column.type != DECIMAL
    function = operands.in_enso(world, "round", places, to_even)
    return problems.attach(_by_cell(problems, name, column, function, is_whole))


def _rounded(numbers: pl.Series, places: int, to_even: bool) -> pl.Series:
    """`Float.round`, step for step: the float nearest to a midpoint counts as that midpoint."""
    value, scale = pl.col("c0"), 10.0 ** abs(places)
    divisor = value * 0.0 + scale  # given a constant, Polars would multiply by its reciprocal
    size = value.abs()
    scaled = size * scale if places >= 0 else size / divisor
    units = scaled.floor()
    half = (units + 0.5) / divisor if places > 0 else (units + 0.5) * scale
    goes_up = (size > half) | ((size == half) & (units % 2.0 == 1.0)) if to_even else size >= half
    units = (units + goes_up.cast(pl.Float64)) * value.sign()
    if places <= 0:
        result = units.cast(pl.Int64) * 10**-places
    else:  # an integer has no negative zero, and Polars would leave out an addition of zero
        result = (units + 1.0 - 1.0) / divisor
        if not _is_below(numbers, _WHOLE_FLOATS / scale / 2):
            result = pl.when(scaled >= _WHOLE_FLOATS).then(value).otherwise(result)
    return frame_of([numbers]).lazy().select(result).collect(engine="streaming").to_series()
