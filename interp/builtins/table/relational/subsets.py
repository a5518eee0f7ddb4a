"""Keeping some of a table's rows."""

from __future__ import annotations

import operator
from functools import reduce

import polars as pl

from interp.builtins.table import building, guest, keys
from interp.builtins.table.columns import INDEX, Column, row_numbers
from interp.builtins.table.operations.logic import blank_mask
from interp.builtins.table.operations.operands import LOGICAL, expect
from interp.builtins.table.problems import Problem, Problems, operation
from interp.builtins.table.relational.selection import selected
from interp.builtins.table.tables import Table, frame_of
from interp.builtins.table.value_types import INTEGER
from interp.nodes.world import World
from interp.values.vectors import Vector


@operation
def filter_by_mask(world: World, table: Table, mask: Column) -> object:
    return table.filter(expect(world, mask, LOGICAL).resized(table.row_count).series)


@operation
def filter_blank(world: World, table: Table, when: object, with_nan: bool) -> object:
    combine = operator.or_ if guest.tag(when) == "Any_Cell" else operator.and_
    return table.filter(~reduce(combine, [blank_mask(world, column, with_nan) for column in table.columns]))


@operation
def between(world: World, table: Table, start: int, end: int) -> object:
    start, end = (max(0, min(bound, table.row_count)) for bound in (start, end))
    return table.slice(start, max(end - start, 0))


@operation
def at_indices(world: World, table: Table, indices: Vector) -> object:
    """They are in range."""
    return table.gather(building.column_of_vector(Problems(world), "", indices, INTEGER).series.cast(INDEX))


@operation
def every(world: World, table: Table, step: int, first: int) -> object:
    step, first = min(step, table.row_count + 1), min(first, table.row_count)
    return table.gather(pl.int_range(first, table.row_count, step, dtype=INDEX, eager=True))


@operation
def reverse(world: World, table: Table) -> object:
    return table.rearranged(pl.DataFrame.reverse)


@operation
def by_repetition(
    world: World, table: Table, repeated: bool, selectors: object, sensitivity: object, on_problems: object
) -> object:
    """`duplicates` if `repeated`, and else `distinct`."""
    problems = Problems(world, on_problems)
    if not (columns := selected(problems, table, selectors)):
        raise Problem("No_Input_Columns_Selected")
    frame = frame_of(keys.group_keys(problems, columns, guest.language_of(world, sensitivity)))
    if repeated:
        return problems.attach(table.filter(frame.is_duplicated()))
    firsts = frame.with_row_index("row").unique(frame.columns, keep="first", maintain_order=True)
    return problems.attach(table if firsts.height == table.row_count else table.gather(firsts["row"]))


@operation
def duplicate_count(world: World, column: Column) -> object:
    frame = frame_of([*keys.equality_keys(world, [column]), row_numbers(len(column))])
    counts = frame.select(pl.col("c1").cum_count().over("c0")).to_series().cast(pl.Int64) - 1
    return Column(f"{column.name}_duplicate_count", INTEGER, counts)
