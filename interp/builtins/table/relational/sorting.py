"""Putting rows in order. Every sort is stable, and `Nothing` is below every value."""

from __future__ import annotations

from typing import Any, NamedTuple

import polars as pl

from interp.builtins.table import guest, keys
from interp.builtins.table.columns import Column
from interp.builtins.table.problems import Problem, Problems, operation
from interp.builtins.table.relational.selection import Selection
from interp.builtins.table.tables import Table, frame_of
from interp.nodes.world import World


class SortKey(NamedTuple):
    column: Column
    descending: bool = False


def sort_keys(problems: Problems, table: Table, selectors: Any, error_on_missing: bool = True) -> list[SortKey]:
    """What names, indices and `Sort_Column`s stand for. The first mention of a column decides its direction."""
    selection, found = Selection(problems, table), dict[str, SortKey]()
    for selector in [] if selectors is None else guest.items(selectors):
        selector, descending = guest.resolved(problems.world, selector, "Sort_Column.Sort_Column"), False
        selection.language = None
        if guest.type_name(selector) == "Sort_Column":
            selector, direction, *sensitivity = guest.fields(selector)
            descending = guest.tag(direction) == "Descending"
            selection.language = guest.language_of(problems.world, sensitivity[0]) if sensitivity else None
        for column in selection.one(selector):
            found.setdefault(column.name, SortKey(column, descending))
    selection.report(error_on_missing)
    return list(found.values())


def sorted_rows(world: World, by: list[SortKey], text_ordering: Any = None) -> pl.Series:
    """The indices of the rows, in order."""
    frame = frame_of([keys.order_keys(world, [key.column], text_ordering)[0] for key in by])
    descending = [key.descending for key in by]
    order = pl.arg_sort_by(frame.columns, descending=descending, nulls_last=descending, maintain_order=True)
    return frame.select(order).to_series()


@operation
def sort(
    world: World, table: Table, selectors: object, text_ordering: object, strict: bool, on_problems: object
) -> object:
    problems = Problems(world, on_problems)
    if not (by := sort_keys(problems, table, selectors, strict)):
        raise Problem("No_Input_Columns_Selected")
    return problems.attach(table.gather(sorted_rows(world, by, text_ordering)))


@operation
def sort_column(world: World, column: Column, direction: object, missing_last: bool) -> object:
    descending, (key,) = guest.tag(direction) == "Descending", keys.order_keys(world, [column])
    if key is column.series:
        return column.with_series(key.sort(descending=descending, nulls_last=missing_last))
    order = pl.arg_sort_by("c0", descending=descending, nulls_last=missing_last, maintain_order=True)
    return column.gather(frame_of([key]).select(order).to_series())
