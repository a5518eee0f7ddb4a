"""Putting columns end to end: `union` and `transpose`."""

from __future__ import annotations

from typing import Any

from interp.builtins.table import building, guest, names, value_types
from interp.builtins.table.columns import Column, nothings, row_numbers
from interp.builtins.table.operations import casts
from interp.builtins.table.operations.choices import concatenated
from interp.builtins.table.operations.operands import is_untyped
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation, type_error
from interp.builtins.table.relational.selection import others, selected
from interp.builtins.table.tables import Table
from interp.builtins.table.value_types import BOOLEAN, CHAR, DATE, DATE_TIME, MIXED, ValueType
from interp.nodes.world import World
from interp.values.vectors import Vector

Matched = dict[str, list[Column | None]]
"""For each column of a union, what each table gives to it."""


def _by_name(problems: Problems, tables: list[Table], keep: Any) -> Matched:
    mode = guest.tag(keep)
    wanted = (
        guest.items(guest.fields(keep)[0]) if mode == "In_List" else [name for table in tables for name in table.names]
    )
    if not wanted or not all(type(name) is str for name in wanted):
        raise illegal_argument("`In_List` needs the name of at least one column.")
    distinct: dict[str, str] = {}
    for name in wanted:
        distinct.setdefault(names.name_key(names.checked(name)), name)
    matched: Matched = {name: [table.find(name) for table in tables] for name in distinct.values()}
    partial = [name for name, columns in matched.items() if any(column is None for column in columns)]
    if mode == "In_All" and not (matched := {name: matched[name] for name in matched if name not in partial}):
        message = "Unmatched columns are set to be dropped, but no common column names were found."
        raise Problem("No_Output_Columns.Error", message)
    if partial and mode in ("In_All", "In_Any_Warn_On_Missing"):
        problems.report(Problem("Unmatched_Columns.Error", partial))
    return matched


def _by_position(problems: Problems, tables: list[Table], keep: Any) -> Matched:
    mode, widths = guest.tag(keep), [len(table.columns) for table in tables]
    if mode == "In_List":
        raise illegal_argument("`In_List` cannot be used when columns are matched by position.")
    if min(widths) < max(widths) and mode != "In_Any":
        problems.report(Problem("Column_Count_Mismatch.Error", max(widths), min(widths)))
    titles = tables[0].names[: min(widths)] if mode == "In_All" else tables[widths.index(max(widths))].names
    return {name: [table.find(at) for table in tables] for at, name in enumerate(titles)}


def _union_type(problems: Problems, name: str, columns: list[Column]) -> ValueType:
    types = list(dict.fromkeys(column.type for column in columns if not is_untyped(column)))
    if not types or MIXED in types:
        return MIXED
    if set(types) == {DATE, DATE_TIME}:
        problems.report(Problem("Mixing_Date_Time_Types.Date_To_Date_Time", name))
        return DATE_TIME
    has_numbers = any(type.is_numeric for type in types)
    common = value_types.common_type(type for type in types if not (has_numbers and type == BOOLEAN))
    if common == MIXED:
        problems.report(Problem("No_Common_Type.Warning_Convert_To_Text", types, name))
    return CHAR if common == MIXED else common


@operation
def union(world: World, given: Vector, keep: object, match: object, on_problems: object) -> object:
    problems, tables = Problems(world, on_problems), guest.items(given)
    if not tables:
        raise illegal_argument("A union needs at least 1 table.")
    for table in tables:
        if not isinstance(table, Table):
            raise type_error(world, "Table", table, "tables")
    columns = []
    for name, parts in (_by_name if guest.tag(match) == "By_Name" else _by_position)(problems, tables, keep).items():
        type = _union_type(problems, name, [part for part in parts if part is not None])
        pieces = [
            nothings(name, type, table.row_count) if part is None else casts.widened(problems, part, type)
            for part, table in zip(parts, tables, strict=True)
        ]
        columns.append(concatenated(world, name, pieces))
    return problems.attach(Table(columns))


@operation
def transpose(
    world: World, table: Table, selectors: object, attribute: str, value: str, strict: bool, on_problems: object
) -> object:
    problems = Problems(world, on_problems)
    kept = selected(problems, table, selectors, strict)
    moved, height = others(table, kept), table.row_count
    unique = names.UniqueNames(column.name for column in kept)
    attribute, value = unique.add(names.checked(attribute)), unique.add(names.checked(value))
    unique.report(problems)
    if not moved:
        return problems.attach(Table([*kept, nothings(attribute, CHAR, height), nothings(value, MIXED, height)]))
    type = value_types.common_type([column.type for column in moved if not is_untyped(column)] or [MIXED])
    stacked = concatenated(world, value, [casts.widened(problems, column, type) for column in moved])
    cells = row_numbers(height * len(moved))
    rows, sources = cells // len(moved), cells % len(moved)
    titles = building.column_of(problems, attribute, [column.name for column in moved])
    repeated = Table(kept).gather(rows).columns if kept else ()
    return problems.attach(Table([*repeated, titles.gather(sources), stacked.gather(sources * height + rows)]))
