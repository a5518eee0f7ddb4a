"""Changing the type of a column."""

from __future__ import annotations

import math
from collections import defaultdict
from decimal import Decimal
from functools import partial
from typing import Any

import polars as pl

from interp.builtins.table import building, guest, keys, value_types
from interp.builtins.table.columns import DTYPES, INSTANT, NANOS, Column, extremes, nothings, physical, pooled
from interp.builtins.table.operations import operands, texts, times
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation
from interp.builtins.table.value_types import (
    BIG_INTEGER,
    BOOLEAN,
    BYTE,
    CHAR,
    DATE,
    DATE_TIME,
    DECIMAL,
    FLOAT,
    INTEGER,
    MIXED,
    TIME,
    ValueType,
)
from interp.builtins.time import zones
from interp.nodes.world import World

_EXAMPLES = 3
_SHORT_TEXT = 255


def can_convert(source: ValueType, target: ValueType) -> bool:
    if source.kind == target.kind or MIXED in (source, target) or target.is_text:
        return True
    if target.is_numeric:
        return source.is_numeric or source == BOOLEAN
    return (source, target) in ((DATE_TIME, DATE), (DATE_TIME, TIME), (DATE, DATE_TIME))


@operation
def cast(world: World, column: Column, value_type: object, on_problems: object) -> object:
    problems = Problems(world, on_problems)
    target = building.storable(problems, value_types.from_guest(value_type))
    if not can_convert(column.type, target):
        advice = " `parse` should be used instead." if column.type.is_text else ""
        raise illegal_argument(f"A column of type {column.type.kind} cannot be cast to {target.kind}.{advice}")
    return problems.attach(converted(problems, column, target))


def widened(problems: Problems, column: Column, target: ValueType) -> Column:
    """Under a type that holds all its values."""
    if column.type.is_text and target.is_text:
        return Column(column.name, target, column.series, column.pool)
    return converted(problems, column, target)


def converted(problems: Problems, column: Column, target: ValueType) -> Column:
    """A value that cannot be converted is reported, and becomes `Nothing`."""
    if column.type == target:
        return column
    if column.series.null_count() == len(column):
        return nothings(column.name, target, len(column))
    if target == MIXED:
        return pooled(column.name, MIXED, column.values(problems.world))
    if target.is_text:
        return _as_text(problems, column, target)
    if column.pool is None and (result := _in_polars(column, target)) is not None:
        return result
    failures: dict[str, list[Any]] = defaultdict(list)
    values = [v if v is None else _value_as(problems.world, v, target, failures) for v in column.values(problems.world)]
    for kind, failed in failures.items():
        problems.report(Problem(f"Conversion_Failure.{kind}", target, column.name, len(failed), failed[:_EXAMPLES]))
    return building.column_of(problems, column.name, values, target)


def _in_polars(column: Column, target: ValueType) -> Column | None:
    """None unless every value converts, and exactly."""
    series = column.series
    if target.is_integer:
        whole = series.cast(pl.Int64, strict=False)
        least, greatest = target.bounds
        fits = target == INTEGER or whole.is_between(least, greatest).all()
        return Column(column.name, target, whole) if fits and whole.null_count() == series.null_count() else None
    if target == FLOAT and (column.type == BOOLEAN or keys.is_exact_as_float(series)):
        return Column(column.name, FLOAT, series.cast(pl.Float64))
    if target in (DATE, TIME) and (local := times.wall_clock(column)) is not None:
        return Column(column.name, target, local.cast(DTYPES[target.kind]))
    if target == DATE_TIME and (offset := zones.constant_offset(zones.system())) is not None:
        seconds = physical(series) * 86400 - offset
        if (seconds.abs() <= building.FARTHEST_SECOND).all():
            return Column(column.name, target, (seconds * NANOS).cast(INSTANT), zone=zones.system())
    return None


def _value_as(world: World, value: Any, target: ValueType, failures: dict[str, list[Any]]) -> Any:
    source, failure = building.type_of_class(type(value)), "Error"
    if source != MIXED and can_convert(source, target):
        if not target.is_numeric:
            return value if source == target else guest.helper(world, f"as_{target.kind.lower()}", value)
        number = building.python_decimal(value) if source == DECIMAL else int(value) if source == BOOLEAN else value
        if target == FLOAT:
            return value if source == DECIMAL else number
        if source != FLOAT or math.isfinite(number):
            if target == DECIMAL:
                return building.decimal_of(world, Decimal(repr(number) if source == FLOAT else number))
            # The greatest integer has no float of its own, and turns into this one.
            whole = INTEGER.bounds[1] if source == FLOAT and number == 2.0**63 and target == INTEGER else int(number)
            if building.fits(world, whole, target):
                return whole
            failure = "Error" if source == FLOAT else "Out_Of_Range"
    failures[failure].append(value)
    return None


def _written(problems: Problems, column: Column) -> Column:
    """The `to_text` of each value. Polars writes those that it writes as Enso does."""
    write, series, type = partial(guest.text_of, problems.world), column.series, column.type
    if column.pool is not None or type.has_time:
        return operands.computed(problems, column.name, CHAR, write, column)
    result = series.cast(pl.String)
    if type in (FLOAT, DATE):
        is_usual = series.abs().is_between(1e-3, 1e7, "left") if type == FLOAT else series.dt.year().is_between(0, 9999)
        result = operands.patched(problems, result, ~is_usual, write, column)
    return Column(column.name, CHAR, result.str.to_titlecase() if type == BOOLEAN else result)


def _as_text(problems: Problems, column: Column, target: ValueType) -> Column:
    world, source = problems.world, column.type
    result = column if source.is_text else _written(problems, column)
    if target.size is not None:
        lengths = texts.lengths(world, result).series
        if (too_long := lengths > target.size).any():
            if not source.is_text:
                examples = result.gather(too_long.arg_true().head(_EXAMPLES)).values(world)
                problems.report(
                    Problem("Conversion_Failure.Text_Too_Long", target, column.name, too_long.sum(), examples)
                )
            result = texts.end_of(world, result, "text_left", operands.operand(world, target.size, result))
        if not target.option:
            missing = Column("", INTEGER, target.size - lengths)
            result = operands.computed(problems, "", CHAR, lambda text, count: text + " " * count, result, missing)
    return Column(column.name, target, result.series, result.pool)


@operation
def auto_cast(world: World, column: Column, shrink: bool) -> object:
    column = building.narrowed(world, column)
    target, series = column.type, column.series
    is_blank = series.null_count() == len(column)
    if target == FLOAT and not is_blank and ((series == series.floor()) & (series.abs() < 2.0**63)).all():
        column = converted(Problems(world), column, target := INTEGER)
    if target == BIG_INTEGER:
        column = building.column_of(Problems(world), column.name, column.values(world)) if not is_blank else column
        target = column.type
    if shrink and target.is_integer and target != BYTE:
        target = building.narrowest_integer(*extremes(column.series))
    if shrink and target.is_text:
        lengths = texts.lengths(world, column).series
        longest: Any = lengths.max()
        if longest and longest == lengths.min():
            target = ValueType("Char", longest, False)
        elif longest and longest <= _SHORT_TEXT < (target.size or math.inf):
            target = ValueType("Char", _SHORT_TEXT, True)
    return Column(column.name, target, column.series, column.pool, column.zone)
