"""The builtins that read a table's columns, and a column's name, type and cells."""

from __future__ import annotations

from interp.builtins.table import building, guest, names
from interp.builtins.table.columns import Column
from interp.builtins.table.compiled.buffers import unboxed_vector
from interp.builtins.table.problems import common, operation, type_error
from interp.builtins.table.tables import Table
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.vectors import vector_of


@builtin
def name(column: Column) -> str:
    return column.name


@builtin
def length(column: Column) -> int:
    return len(column)


@builtin
def count_nothing(column: Column) -> int:
    return column.series.null_count()


@builtin
def value_type(world: World, column: Column) -> object:
    return column.type.to_guest(world)


@builtin
def precise_type(world: World, column: Column) -> object:
    return building.narrowed(world, column).type.to_guest(world)


@builtin
def to_vector(world: World, column: Column) -> object:
    if column.pool is None and column.type.is_numeric and len(column) and not column.series.has_nulls():
        return unboxed_vector(column.series)
    return vector_of(column.values(world))


@operation
def cell(world: World, column: Column, index: int) -> object:
    if not -len(column) <= index < len(column):
        raise common("Index_Out_Of_Bounds", index, len(column))
    return column.value(world, index)


@operation
def rename(world: World, column: Column, new_name: object) -> object:
    if (new_name := guest.plain(new_name)) is not None and type(new_name) is not str:
        raise type_error(world, "Text", new_name, "name")
    return column.renamed(names.checked(new_name))


@builtin
def columns(table: Table) -> object:
    return vector_of(table.columns)


@builtin
def column_names(table: Table) -> object:
    return vector_of(table.names)


@builtin
def row_count(table: Table) -> int:
    return table.row_count


@operation
def column_at(world: World, table: Table, selector: int | str) -> object:
    return table.at(selector)


@builtin
def find_column(table: Table, selector: int | str) -> object:
    return table.find(selector)
