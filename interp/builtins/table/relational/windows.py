"""Values that depend on the rows before them, in groups and in an order: row numbers and running statistics."""

from __future__ import annotations

from typing import Any

import polars as pl

from interp.builtins.table import guest, keys, names
from interp.builtins.table.columns import Column, rows_where
from interp.builtins.table.operations import casts
from interp.builtins.table.operations.operands import NUMERIC, expect
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation
from interp.builtins.table.relational.selection import selected, with_column
from interp.builtins.table.relational.sorting import sort_keys, sorted_rows
from interp.builtins.table.tables import Table, frame_of
from interp.builtins.table.value_types import FLOAT, INTEGER
from interp.nodes.world import World

_VALUE = pl.col("c0")
_FAR_FROM_ZERO = 100
"""In standard deviations. Sums of powers of such numbers would lose the digits in which they differ."""


def windowed(
    problems: Problems, table: Table, group_by: Any, order_by: Any, values: pl.Series, expression: pl.Expr
) -> pl.Series:
    """Evaluates an expression of `_VALUE` in each group, in the given order. The results are in the table's order."""
    groups, by = selected(problems, table, group_by), sort_keys(problems, table, order_by)
    frame = frame_of([values, *keys.group_keys(problems, groups)])
    expression = expression.over(frame.columns[1:]) if groups else expression
    if not by:
        return frame.select(expression).to_series()
    order = sorted_rows(problems.world, by)
    return frame[order].select(expression).to_series().gather(order.arg_sort())


@operation
def add_row_number(
    world: World,
    table: Table,
    name: str,
    start: int,
    step: int,
    group_by: object,
    order_by: object,
    on_problems: object,
) -> object:
    problems, unique = Problems(world, on_problems), names.UniqueNames([names.checked(name)])
    kept = [column.renamed(new) for column, new in zip(table.columns, unique.add_all(table.names), strict=True)]
    unique.report(problems)
    numbers = windowed(
        problems, table, group_by, order_by, table.columns[0].series, pl.int_range(pl.len(), dtype=pl.Int64)
    )
    last: Any = numbers.max() or 0
    if not all(-(2**63) <= number < 2**63 for number in (start, step, start + last * step)):
        raise illegal_argument("The row number has exceeded the 64-bit integer range.")
    numbers = numbers if step == 1 else numbers * step
    return problems.attach(Table([*kept, Column(name, INTEGER, numbers + start if start else numbers)]))


@operation
def running(
    world: World,
    table: Table,
    statistic: object,
    of: int | str,
    name: str,
    mode: object,
    group_by: object,
    order_by: object,
    on_problems: object,
) -> object:
    problems, column, kind = Problems(world, on_problems), table.at(of), guest.tag(statistic)
    is_update = guest.tag(mode) == "Update"
    name = name or (column.name if is_update else f"Running {guest.text_of(world, statistic)} of {column.name}")
    if kind == "Count":
        type, values, expression = INTEGER, column.series, pl.int_range(1, pl.len() + 1, dtype=pl.Int64)
    else:
        column = expect(world, column, NUMERIC)
        type = column.type if kind in ("Minimum", "Maximum") and column.type.is_integer else FLOAT
        values = casts.converted(problems, column, type).series
        expression = _statistic(statistic, values)
        if values.has_nulls():
            problems.report(Problem("Ignored_Nothing_Values.Warning", column.name, rows_where(values.is_null())))
        if type == FLOAT and values.is_nan().any():
            problems.report(Problem("Ignored_NaN_Values.Warning", column.name, rows_where(values.is_nan())))
            expression = pl.coalesce(expression, _VALUE)
    result = Column(names.checked(name), type, windowed(problems, table, group_by, order_by, values, expression))
    return problems.attach(with_column(table, result, mode))


def _statistic(statistic: Any, values: pl.Series) -> pl.Expr:
    """Skips `Nothing` and NaN."""
    kind = guest.tag(statistic)
    value = _VALUE.fill_nan(None) if values.dtype == pl.Float64 else _VALUE
    simple = {"Sum": value.cum_sum, "Product": value.cum_prod, "Minimum": value.cum_min, "Maximum": value.cum_max}
    if kind in simple:
        return simple[kind]().forward_fill()
    count = value.cum_count().cast(pl.Float64)
    if kind == "Mean":
        return (value.cum_sum() / count).forward_fill()
    if kind not in ("Variance", "Standard_Deviation", "Skew", "Kurtosis"):
        raise illegal_argument(f"{kind} cannot be computed as a running statistic.")
    finite: Any = values.filter(values.is_finite())
    if abs(finite.mean() or 0) > _FAR_FROM_ZERO * (finite.std() or 0) or len(finite) > _FAR_FROM_ZERO:
        value = value - value.drop_nulls().first()
    population = kind != "Kurtosis" and guest.field(statistic, "population")
    return _moment(kind, population, value, count).forward_fill()


def _moment(kind: str, population: bool, value: pl.Expr, count: pl.Expr) -> pl.Expr:
    total, squares = value.cum_sum(), (value * value).cum_sum()
    variance = ((count * squares - total * total) / (count * (count if population else count - 1))).clip(0.0)
    mean, cubes, deviation = total / count, (value * value * value).cum_sum(), variance.sqrt()
    if kind == "Skew":
        weight = count if population else (count - 1) * (count - 2) / count
        scale = 1.0 / (deviation * deviation * deviation) / weight
        least, result = 3, (cubes - 3.0 * mean * squares + 2.0 * mean * mean * total) * scale
    elif kind == "Kurtosis":
        fourths = (value * value * value * value).cum_sum()
        central = fourths - 4.0 * mean * cubes + 6.0 * mean * mean * squares - 3.0 * mean * mean * mean * total
        scale = count * (count + 1) / ((count - 1) * (count - 2) * (count - 3) * variance * variance)
        least, result = 4, central * scale - 3.0 * (count - 1) * (count - 1) / ((count - 2) * (count - 3))
    else:
        least, result = 2 - population, variance if kind == "Variance" else deviation
    return pl.when(value.is_not_null()).then(pl.when(count >= least).then(result).otherwise(float("nan")))
