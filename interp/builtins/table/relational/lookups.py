"""Updating a table from a lookup table: `merge` and `replace`."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from interp.builtins.table.columns import Column
from interp.builtins.table.operations.choices import chosen
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation
from interp.builtins.table.relational.joins import Condition, matches
from interp.builtins.table.relational.selection import Selection, others, selected
from interp.builtins.table.tables import Table
from interp.nodes.world import World


def _looked_up(problems: Problems, own: Sequence[Column], theirs: Sequence[Column], allow_unmatched: bool) -> pl.Series:
    """For each row, the one row of the lookup table with its key, or a null."""
    world = problems.world
    for column in theirs:
        if column.series.has_nulls():
            row = column.series.is_null().arg_true()[0]
            raise Problem("Null_Values_In_Key_Columns.Error", [each.value(world, row) for each in theirs], False)
    rows, found = matches(problems, [Condition(left, [right]) for left, right in zip(own, theirs, strict=True)], True)
    if len(rows) > len(own[0]):
        row = rows.filter(rows.is_duplicated())[0]
        key = [column.value(world, row) for column in own]
        raise Problem("Non_Unique_Key.Error", [column.name for column in own], key, (rows == row).sum())
    if found.has_nulls() and not allow_unmatched:
        row = found.is_null().arg_true()[0]
        raise Problem("Unmatched_Rows_In_Lookup.Error", [column.value(world, row) for column in own])
    return found


def _updated(problems: Problems, old: Column, new: Column, rows: pl.Series, allow_unmatched: bool) -> Column:
    """Where rows may be unmatched the type must hold the old values too, whether or not any is."""
    if not allow_unmatched:
        return new.gather(rows).renamed(old.name)
    return chosen(problems, old.name, rows.is_null(), old, new.gather(rows))


@operation
def merge(
    world: World,
    table: Table,
    lookup: Table,
    selectors: object,
    add_new: bool,
    allow_unmatched: bool,
    on_problems: object,
) -> object:
    problems = Problems(world, on_problems)
    if not (own := selected(problems, table, selectors)):
        raise illegal_argument("`merge` needs at least one key column.")
    selection = Selection(problems, lookup)
    theirs = [found for column in own for found in selection.one(column.name)]
    selection.report(where="the lookup table")
    extra = [column for column in lookup.columns if table.find(column.name) is None]
    if extra and not add_new:
        problems.report(Problem("Unexpected_Extra_Columns.Warning", [column.name for column in extra]))
    rows = _looked_up(problems, own, theirs, allow_unmatched)
    for column in others(lookup, theirs):
        if (old := table.find(column.name)) is not None:
            table = table.with_column(_updated(problems, old, column, rows, allow_unmatched))
        elif add_new:
            table = table.with_column(column.gather(rows))
    return problems.attach(table)


@operation
def replace(
    world: World,
    table: Table,
    lookup: Table,
    selectors: object,
    source: object,
    target: object,
    allow_unmatched: bool,
    on_problems: object,
) -> object:
    problems = Problems(world, on_problems)
    selection = Selection(problems, lookup)
    pair = selection.all(source) + selection.all(target)
    selection.report(where="the lookup table")
    columns = selected(problems, table, selectors)
    if lookup.row_count == 0 and (allow_unmatched or table.row_count == 0):
        problems.warn(Problem("Base.Errors.Empty_Error.Empty_Error.Error", "lookup_table"))
        return problems.attach(table)
    for column in columns:
        rows = _looked_up(problems, [column], pair[:1], allow_unmatched)
        table = table.with_column(_updated(problems, column, pair[1], rows, allow_unmatched))
    return problems.attach(table)
