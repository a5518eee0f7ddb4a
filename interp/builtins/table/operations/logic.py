"""Boolean operators, and tests for missing and unusual values."""

from __future__ import annotations

import polars as pl

from interp.builtins.table.columns import Column
from interp.builtins.table.operations import operands
from interp.builtins.table.operations.comparisons import constant_mask, nan_mask
from interp.builtins.table.operations.operands import LOGICAL, NUMERIC, TEXT, call_name, expect
from interp.builtins.table.problems import operation
from interp.builtins.table.value_types import BOOLEAN, FLOAT
from interp.nodes.world import World


@operation
def apply(world: World, column: Column, symbol: str, other: object) -> object:
    """`&&` and `||`, in the logic of three values."""
    left, right = (expect(world, each, LOGICAL) for each in (column, operands.operand(world, other, column)))
    result = left.series & right.series if symbol == "&&" else left.series | right.series
    return Column(operands.infix_name(world, left, symbol, right), BOOLEAN, result)


@operation
def negate(world: World, column: Column) -> object:
    return Column(f"not [{column.name}]", BOOLEAN, ~expect(world, column, LOGICAL).series)


@operation
def is_nothing(world: World, column: Column) -> object:
    return Column(f"[{column.name}] is Nothing", BOOLEAN, column.series.is_null())


@operation
def is_present(world: World, column: Column) -> object:
    return Column(call_name(world, "is_present", column), BOOLEAN, column.series.is_not_null())


@operation
def test_number(world: World, column: Column, test: str) -> object:
    """`is_nan`, `is_infinite` or `is_finite`."""
    numbers = expect(world, column, NUMERIC)
    result = getattr(numbers.series, test)() if numbers.type == FLOAT else constant_mask(numbers, test == "is_finite")
    return Column(f"[{column.name}] is NaN" if test == "is_nan" else call_name(world, test, column), BOOLEAN, result)


def blank_mask(world: World, column: Column, with_nan: bool = False) -> pl.Series:
    """Where the column has `Nothing`, the empty text or, if asked, NaN."""
    if column.pool is not None:
        mask = pl.Series([v is None or (type(v) is str and not v) for v in column.values(world)], dtype=pl.Boolean)
    else:
        mask = (column.series == "").fill_null(True) if column.type.is_text else column.series.is_null()
    return mask | nan_mask(world, column) if with_nan else mask


@operation
def is_empty(world: World, column: Column) -> object:
    return Column(f"[{column.name}] is empty", BOOLEAN, blank_mask(world, expect(world, column, TEXT)))


@operation
def is_blank(world: World, column: Column, with_nan: bool) -> object:
    return Column(call_name(world, "is_blank", column), BOOLEAN, blank_mask(world, column, with_nan))
