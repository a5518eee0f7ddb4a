"""What each `Aggregate_Column` computes, as a Polars expression over a group's rows."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import MAX_PREC, Decimal, localcontext
from typing import Any, NamedTuple

import polars as pl

from interp.builtins.table import building, guest, keys
from interp.builtins.table.columns import Column, magnitude, rows_where
from interp.builtins.table.operations import casts, texts
from interp.builtins.table.operations.logic import blank_mask
from interp.builtins.table.operations.operands import NUMERIC, TEXT, expect
from interp.builtins.table.problems import Problem, Problems, illegal_argument
from interp.builtins.table.relational.sorting import SortKey, sorted_rows
from interp.builtins.table.value_types import CHAR, FLOAT, INTEGER, ValueType

WORTH_STREAMING = 100_000
"""Above so many rows, Polars' threads share each group, unless an aggregate `adds_floats`."""


class Aggregate(NamedTuple):
    """An `Aggregate_Column` whose selectors have been resolved."""

    atom: Any
    name: str
    columns: list[Column]
    order: list[SortKey]

    @property
    def kind(self) -> str:
        return guest.tag(self.atom)

    def option(self, name: str) -> Any:
        return guest.field(self.atom, name)


class Plan(NamedTuple):
    expression: pl.Expr
    finish: Callable[[pl.Series], Column]
    """Makes the column from the expression's value for each group."""
    adds_floats: bool = False
    """Then its last digits depend on the order of the additions."""


class Inputs:
    """The series that the expressions of one aggregation read."""

    def __init__(self, problems: Problems) -> None:
        self.problems = problems
        self.world = problems.world
        self.series: list[pl.Series] = []

    def add(self, series: pl.Series) -> pl.Expr:
        at = next((at for at, known in enumerate(self.series) if known is series), len(self.series))
        self.series[at : at + 1] = [series]
        return pl.col(f"c{at}")


def plan(inputs: Inputs, aggregate: Aggregate) -> Plan:
    return _PLANNERS[aggregate.kind](inputs, aggregate, *aggregate.columns[:1])


def _typed(expression: pl.Expr, type: ValueType) -> Plan:
    return Plan(expression, lambda series: Column("", type, series.cast(building.DTYPES[type.kind])))


def _of_floats(expression: pl.Expr) -> Plan:
    return _typed(expression, FLOAT)._replace(adds_floats=True)


def _count(inputs: Inputs, aggregate: Aggregate, column: Column | None = None) -> Plan:
    if column is None:
        return _typed(pl.len(), INTEGER)
    is_empty = aggregate.kind.endswith("Empty")
    missing = blank_mask(inputs.world, expect(inputs.world, column, TEXT)) if is_empty else column.series.is_null()
    return _typed(inputs.add(~missing if "Not" in aggregate.kind.split("_") else missing).sum(), INTEGER)


def _count_distinct(inputs: Inputs, aggregate: Aggregate, _: Column) -> Plan:
    for column in aggregate.columns:
        keys.report_floats(inputs.problems, column, aggregate.name)
    parts = [inputs.add(keys.equality_keys(inputs.world, [column])[0]) for column in aggregate.columns]
    count = (parts[0] if len(parts) == 1 else pl.struct([p.alias(str(at)) for at, p in enumerate(parts)])).n_unique()
    if aggregate.option("ignore_nothing"):
        count -= pl.all_horizontal([part.is_null() for part in parts]).any().cast(pl.UInt32)
    return _typed(count, INTEGER)


def _floats(inputs: Inputs, column: Column) -> pl.Series:
    column = expect(inputs.world, column, NUMERIC)
    if column.pool is None:
        return column.series.cast(pl.Float64)
    return casts.converted(inputs.problems, column, FLOAT).series


def _total(values: pl.Expr, series: pl.Series) -> pl.Expr:
    return pl.when(values.count() > 0).then(values.sum()) if series.has_nulls() or not len(series) else values.sum()


def _exact_total(inputs: Inputs, floats: pl.Series) -> pl.Expr | None:
    """Many floats are added as integers of 128 bits, in any order. None if they are few, or too unlike in size."""
    if len(floats) <= WORTH_STREAMING:
        return None
    size = pl.first().abs()
    sizes = floats.to_frame().lazy().select(least=size.filter(size > 0).min(), most=size.nan_max())
    least, most = sizes.collect(engine="streaming").row(0)
    if least is None or not least > 2.0**-900:
        return None
    scale = 2.0 ** (53 - math.frexp(least)[1])
    if not most * scale * len(floats) < 2.0**126:
        return None
    return _total((inputs.add(floats) * scale).cast(pl.Int128), floats).cast(pl.Float64) * (1 / scale)


def _sum(inputs: Inputs, aggregate: Aggregate, column: Column) -> Plan:
    column = expect(inputs.world, column, NUMERIC)
    series = column.series
    if column.pool is not None:
        return Plan(inputs.add(series).drop_nulls().implode(), lambda groups: _exact_sums(inputs, column, groups))
    if column.type == FLOAT:
        exact = _exact_total(inputs, series)
        return _of_floats(_total(inputs.add(series), series)) if exact is None else _typed(exact, FLOAT)
    is_wide = magnitude(series) * len(series) >= 2**63
    total = _total(inputs.add(series.cast(pl.Int128) if is_wide else series), series)

    def as_floats(totals: pl.Series) -> Column:
        if keys.is_exact_as_float(totals):
            return Column("", FLOAT, totals.cast(pl.Float64))
        return building.column_of(inputs.problems, "", totals.to_list(), FLOAT)

    return Plan(total, as_floats)


def _exact_sums(inputs: Inputs, column: Column, groups: pl.Series) -> Column:
    def total(numbers: list[Any]) -> Any:
        if column.type.is_whole:
            return sum(numbers)
        with localcontext(prec=MAX_PREC):
            return building.decimal_of(inputs.world, sum(map(building.python_decimal, numbers), Decimal(0)))

    pool = column.pool or []
    totals = [total([pool[row] for row in rows]) if rows else None for rows in groups.to_list()]
    return building.column_of(inputs.problems, "", totals, column.type)


def _average(inputs: Inputs, aggregate: Aggregate, column: Column) -> Plan:
    if column.type.is_integer and magnitude(column.series) * len(column) < 2**53:  # each partial sum is exact
        return _typed(inputs.add(column.series).mean(), FLOAT)
    values = inputs.add(floats := _floats(inputs, column))
    exact = _exact_total(inputs, floats)
    return _of_floats(values.mean()) if exact is None else _typed(exact / values.count(), FLOAT)


def _deviation(inputs: Inputs, aggregate: Aggregate, column: Column) -> Plan:
    return _of_floats(inputs.add(_floats(inputs, column)).std(0 if aggregate.option("population") else 1))


def _percentile(inputs: Inputs, aggregate: Aggregate, column: Column) -> Plan:
    share = 0.5 if aggregate.kind == "Median" else aggregate.option("percentile")
    if not 0 <= share <= 1:
        raise illegal_argument(f"A percentile is a fraction from 0 to 1, but got {share}.")
    values = inputs.add(series := _floats(inputs, column))
    result = values.quantile(share, "linear")
    if not series.is_finite().all():
        low, high = values.quantile(share, "lower"), values.quantile(share, "higher")
        result = pl.when(low.is_infinite() | high.is_infinite()).then(low + high).otherwise(result)
        result = pl.when(values.is_nan().any()).then(float("nan")).otherwise(result)
    return _typed(result, FLOAT)


def _mode(inputs: Inputs, aggregate: Aggregate, column: Column) -> Plan:
    """Of values that are equally common, the first."""
    keys.report_floats(inputs.problems, column, aggregate.name)
    key = inputs.add(keys.equality_keys(inputs.world, [column])[0]).drop_nulls()
    values = inputs.add(column.series).drop_nulls().filter(key.is_first_distinct())
    return Plan(values.sort_by(key.unique_counts(), descending=True, maintain_order=True).first(), column.with_series)


def _concatenate(inputs: Inputs, aggregate: Aggregate, column: Column) -> Plan:
    separator, prefix, suffix, quote = map(aggregate.option, ("separator", "prefix", "suffix", "quote_char"))
    series = expect(inputs.world, column, TEXT).series
    if series.dtype != pl.String:
        raise illegal_argument(f"The column {column.name} has text that is not valid Unicode.")
    is_ambiguous = series.str.contains(separator, literal=True) if separator else pl.Series([False])
    if quote:
        quoted = quote + series.str.replace_all(quote, quote * 2, literal=True) + quote
        needs_quotes = is_ambiguous | (series == "") | series.str.contains(quote, literal=True)
        series = quoted.zip_with(needs_quotes, series)
    elif is_ambiguous.any():
        inputs.problems.report(Problem("Unquoted_Delimiter.Error", aggregate.name, rows_where(is_ambiguous)))
    joined = pl.lit(prefix) + inputs.add(series.fill_null("")).str.join(separator) + pl.lit(suffix)
    return _typed(pl.when(pl.len() > 0).then(joined), CHAR)


def _first_or_last(inputs: Inputs, aggregate: Aggregate, column: Column) -> Plan:
    values = inputs.add(column.series)
    if aggregate.order:
        values = values.sort_by(inputs.add(sorted_rows(inputs.world, aggregate.order).arg_sort()))
    values = values.drop_nulls() if aggregate.option("ignore_nothing") else values
    return Plan(values.first() if aggregate.kind == "First" else values.last(), column.with_series)


def _extreme(inputs: Inputs, aggregate: Aggregate, column: Column) -> Plan:
    is_greatest = aggregate.kind in ("Maximum", "Longest")
    if aggregate.kind in ("Shortest", "Longest"):
        key = texts.lengths(inputs.world, expect(inputs.world, column, TEXT)).series
    else:
        key = _order_key(inputs, aggregate, column)
    values = inputs.add(column.series)
    if key is column.series:
        return Plan(values.max() if is_greatest else values.min(), column.with_series)
    best = inputs.add(key).max() if is_greatest else inputs.add(key).min()
    return Plan(values.filter(inputs.add(key) == best).first(), column.with_series)


def _order_key(inputs: Inputs, aggregate: Aggregate, column: Column) -> pl.Series:
    try:
        return keys.order_keys(inputs.world, [column])[0]
    except Problem as problem:
        culprits, values = problem.fields, column.values(inputs.world)
        row = max(next(row for row, value in enumerate(values) if value is culprit) for culprit in culprits)
        shown = " and ".join(guest.helper(inputs.world, "written", culprit) for culprit in culprits)
        raise Problem("Invalid_Aggregation.Error", aggregate.name, [row], f"Cannot compare values {shown}.") from None


_PLANNERS: dict[str, Callable[..., Plan]] = {
    **dict.fromkeys(("Count", "Count_Nothing", "Count_Not_Nothing", "Count_Empty", "Count_Not_Empty"), _count),
    **dict.fromkeys(("Minimum", "Maximum", "Shortest", "Longest"), _extreme),
    **dict.fromkeys(("Median", "Percentile"), _percentile),
    **dict.fromkeys(("First", "Last"), _first_or_last),
    "Count_Distinct": _count_distinct,
    "Sum": _sum,
    "Average": _average,
    "Standard_Deviation": _deviation,
    "Mode": _mode,
    "Concatenate": _concatenate,
}
