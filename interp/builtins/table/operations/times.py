"""Operations on columns of dates and times."""

from __future__ import annotations

from typing import Any

import polars as pl

from interp.builtins.table import building, guest
from interp.builtins.table.columns import DTYPES, NANOS, Column, extremes, magnitude, physical
from interp.builtins.table.operations import operands
from interp.builtins.table.operations.arithmetic import remainder
from interp.builtins.table.operations.operands import TEMPORAL, WHOLE, WITH_DATE, WITH_TIME, expect, in_enso, operand
from interp.builtins.table.problems import Problems, illegal_argument, operation
from interp.builtins.table.value_types import DATE, INTEGER, TIME
from interp.builtins.time import zones
from interp.nodes.world import World

_NANOS_IN = {
    "Hour": 3600 * NANOS,
    "Minute": 60 * NANOS,
    "Second": NANOS,
    "Millisecond": 10**6,
    "Microsecond": 1000,
    "Nanosecond": 1,
}
_DAYS_IN = {"Day": 1, "Week": 7}
_MONTHS_IN = {"Month": 1, "Quarter": 3, "Year": 12}
_END_OF_RULES = 4_000_000_000 * NANOS
"""Polars knows no change of daylight saving time after 2099."""
_POLARS_NAMES = {"day_of_year": "ordinal_day", "day_of_week": "weekday"}
_TIME_PARTS = [unit.lower() for unit in _NANOS_IN]


def wall_clock(column: Column) -> pl.Series | None:
    """The local dates and times of a column, with no zone. None if Polars cannot work them out."""
    if column.pool is not None or column.type in (DATE, TIME):
        return column.series if column.pool is None else None
    if (offset := zones.constant_offset(column.zone)) is not None:
        return (physical(column.series) + offset * NANOS).cast(pl.Datetime("ns"))
    if extremes(physical(column.series))[1] > _END_OF_RULES:
        return None
    try:
        return column.series.dt.convert_time_zone(column.zone).dt.replace_time_zone(None)
    except pl.exceptions.PolarsError:
        return None


def _part(world: World, column: Column, name: str, part: str) -> Column:
    if (local := wall_clock(column)) is None:
        return operands.computed(Problems(world), name, INTEGER, in_enso(world, "part", part), column)
    series = getattr(local.dt, _POLARS_NAMES.get(part, part))().cast(pl.Int64)
    return Column(name, INTEGER, series % 1000 if part in ("microsecond", "nanosecond") else series)


@operation
def field(world: World, column: Column, part: str) -> object:
    typed = expect(world, column, WITH_TIME if part in _TIME_PARTS else WITH_DATE)
    return _part(world, typed, operands.call_name(world, part, column), part)


def _unit(column: Column, period: Any) -> str:
    unit = guest.tag(period)
    if column.type == (DATE if unit in _NANOS_IN else TIME):
        raise illegal_argument(f"A column of type {column.type.kind} has no {unit.lower()}s.")
    return unit


def _name(world: World, method: str, period: Any, *columns: Column) -> str:
    return f"{operands.call_name(world, method, *columns)[:-1]}, {guest.tag(period)})"


@operation
def date_part(world: World, column: Column, period: object) -> object:
    column = expect(world, column, TEMPORAL)
    return _part(world, column, _name(world, "date_part", period, column), _unit(column, period).lower())


def _quotient(series: pl.Series, divisor: int) -> pl.Series:
    """Rounded toward zero."""
    return series if divisor == 1 else (series - remainder(series, pl.Series([divisor]))) // divisor


@operation
def date_diff(world: World, column: Column, end: object, period: object) -> object:
    start = expect(world, column, TEMPORAL)
    stop = expect(world, operand(world, end, column), operands.exactly(start.type))
    name, unit = _name(world, "date_diff", period, start, stop), _unit(start, period)
    if operands.are_native(start, stop):
        size = _DAYS_IN.get(unit) if start.type == DATE else _NANOS_IN.get(unit)
        if size and magnitude(physical(start.series)) + magnitude(physical(stop.series)) < 2**63:
            return Column(name, INTEGER, _quotient(physical(stop.series) - physical(start.series), size))
        if start.type == DATE:
            packed = [
                (e.dt.year().cast(pl.Int64) * 12 + e.dt.month()) * 32 + e.dt.day() for e in (start.series, stop.series)
            ]
            return Column(name, INTEGER, _quotient(packed[1] - packed[0], 32 * _MONTHS_IN[unit]))
    problems = Problems(world)
    return problems.attach(operands.computed(problems, name, INTEGER, in_enso(world, "date_diff", period), start, stop))


@operation
def date_add(world: World, column: Column, amount: object, period: object) -> object:
    start, amounts = expect(world, column, TEMPORAL), expect(world, operand(world, amount, column), WHOLE)
    name, unit = _name(world, "date_add", period, start, amounts), _unit(start, period)
    if operands.are_native(start, amounts) and (series := _shifted(start, amounts.series, unit)) is not None:
        return start.with_series(series, name)
    problems = Problems(world)
    return problems.attach(
        operands.computed(problems, name, start.type, in_enso(world, "date_add", period), start, amounts)
    )


def _shifted(start: Column, amounts: pl.Series, unit: str) -> pl.Series | None:
    """None if the result may be out of Polars' range, or depends on the rules of a zone."""
    day, limit = (1, building.FARTHEST_DAY) if start.type == DATE else (86400 * NANOS, building.FARTHEST_SECOND * NANOS)
    size = _NANOS_IN.get(unit) or day * (_DAYS_IN.get(unit) or 31 * _MONTHS_IN[unit])
    offset = zones.constant_offset(start.zone)
    if magnitude(physical(start.series)) + magnitude(amounts) * size > limit or (
        offset is None and unit not in _NANOS_IN
    ):
        return None
    if unit in _MONTHS_IN:
        months = (amounts * _MONTHS_IN[unit]).cast(pl.String) + "mo"
        moved = operands.evaluate(pl.lit(wall_clock(start)).dt.offset_by(pl.lit(months))).to_physical()
        moved = moved if start.type == DATE else moved - (offset or 0) * NANOS
    else:
        moved = physical(start.series) + amounts * size
    return (moved % day if start.type == TIME else moved).cast(DTYPES[start.type.kind])
