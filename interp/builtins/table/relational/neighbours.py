"""What a row gets from the rows around it: the number of its group, and the values of an earlier or later row."""

from __future__ import annotations

import polars as pl

from interp.builtins.table import guest, keys
from interp.builtins.table.columns import Column, row_numbers
from interp.builtins.table.problems import Problems, illegal_argument, operation
from interp.builtins.table.relational.selection import selected
from interp.builtins.table.relational.windows import windowed
from interp.builtins.table.tables import Table, frame_of
from interp.builtins.table.value_types import INTEGER
from interp.nodes.world import World
from interp.values.vectors import vector_of


@operation
def group_numbers(world: World, table: Table, method: object, on_problems: object) -> object:
    """From 0, by a `Grouping_Method`."""
    problems, rows = Problems(world, on_problems), row_numbers(table.row_count)
    if guest.tag(method) == "Unique":
        if not (columns := selected(problems, table, guest.field(method, "on"))):
            raise illegal_argument("Groups need at least one column.")
        frame = frame_of([rows, *keys.group_keys(problems, columns)])
        numbers = frame.select(pl.col("c0").min().over(frame.columns[1:]).rank("dense") - 1).to_series()
    else:
        count, order_by = guest.fields(method)
        if count < 1:
            raise illegal_argument("There must be at least one group.")
        numbers = windowed(problems, table, vector_of([]), order_by, rows, pl.int_range(pl.len()))
        numbers //= max(1, -(-table.row_count // count))
    return problems.attach(Column("Group", INTEGER, numbers.cast(pl.Int64)))


@operation
def offset_rows(
    world: World, table: Table, distance: int, fill: object, group_by: object, order_by: object, on_problems: object
) -> object:
    """The table with each row replaced by the one at that distance from it in its group."""
    problems, distance = Problems(world, on_problems), max(-(2**62), min(distance, 2**62))
    wanted, length = pl.int_range(pl.len(), dtype=pl.Int64) + distance, pl.len().cast(pl.Int64)
    position = {
        "Nothing": pl.when(wanted.is_between(0, length - 1)).then(wanted),
        "Closest_Value": wanted.clip(0, length - 1),
        "Wrap_Around": wanted % length,
    }[guest.tag(fill)]
    rows = windowed(problems, table, group_by, order_by, row_numbers(table.row_count), pl.col("c0").gather(position))
    return problems.attach(table.gather(rows))
