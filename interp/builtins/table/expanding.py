"""Spreading objects and collections over columns and rows.

JSON and vectors are taken apart here. Any other atom is asked, through its conversion to `Convertible_To_Columns` or
`Convertible_To_Rows`.
"""

from __future__ import annotations

from typing import Any

from interp.builtins.json import objects
from interp.builtins.table import guest
from interp.builtins.table.building import column_of
from interp.builtins.table.columns import Column
from interp.builtins.table.fanning import repeated, replaced
from interp.builtins.table.names import UniqueNames
from interp.builtins.table.problems import Problems, illegal_argument, operation
from interp.builtins.table.tables import Table
from interp.nodes.world import World
from interp.values.vectors import Vector

_SINGLE = (str, int, float, bool, type(None))
_SINGLE_ATOMS = ("Date", "Date_Time", "Time_Of_Day", "Decimal")
_VALUE = "Value"


def _is_single(value: Any) -> bool:
    return type(value) in _SINGLE or guest.type_name(value) in _SINGLE_ATOMS


def _entries(world: World, value: Any) -> dict[str, Any] | None:
    """The fields of a JSON object."""
    if guest.type_name(value) != "JS_Object":
        return None
    data, depth = value.f0.data, value.f0.depth - 1
    return {key: item if type(item) in _SINGLE else objects.revive(world, item, depth) for key, item in data.items()}


def _fields(world: World, value: Any, convert: Any) -> dict[str, Any]:
    if (entries := _entries(world, value)) is not None:
        return entries
    if _is_single(value):
        return {} if value is None else {_VALUE: value}
    if isinstance(value, Vector):
        return {str(at): item for at, item in enumerate(guest.items(value))}
    names, getter = guest.fields(guest.plain(world.call(convert, value)))
    return {name: guest.plain(world.call(getter, name)) for name in guest.items(names)}


def _items(world: World, value: Any, convert: Any) -> tuple[list[Any] | None, list[Any]]:
    """The keys of a collection, if it has any, and its values."""
    if (entries := _entries(world, value)) is not None:
        return list(entries), list(entries.values())
    if _is_single(value) or isinstance(value, Vector):
        return None, guest.items(value)
    rows = guest.plain(world.call(convert, value))
    items = guest.items(guest.send(world, rows, "to_vector"))
    if len(guest.items(guest.field(rows, "columns"))) == 1:
        return None, items
    return [guest.field(item, "key") for item in items], [guest.field(item, "value") for item in items]


def _columns(problems: Problems, records: list[dict[str, Any]], wanted: Any) -> list[Column]:
    """Named after the fields, which may be no valid names."""
    if wanted is None:
        names = list({name: None for record in records for name in record}) or [_VALUE]
    elif not (names := list(dict.fromkeys(guest.items(wanted)))):
        raise illegal_argument("The fields parameter cannot be empty.")
    if any(type(name) is not str for name in names):
        raise illegal_argument("The fields must be texts.")
    return [column_of(problems, name, [record.get(name) for record in records]) for name in names]


@operation
def from_objects(world: World, value: object, fields: Vector | None, to_rows: object, to_columns: object) -> object:
    problems, (keys, values) = Problems(world), _items(world, guest.plain(value), to_rows)
    if keys is None:
        records = [_fields(world, item, to_columns) for item in values]
    else:
        records = [{"Key": key, _VALUE: item} for key, item in zip(keys, values, strict=True)]
    columns, unique = _columns(problems, records, fields), UniqueNames()
    names = unique.add_all(column.name for column in columns)
    unique.report(problems)
    return problems.attach(Table([column.renamed(name) for column, name in zip(columns, names, strict=True)]))


@operation
def to_columns(
    world: World, table: Table, column: Column, fields: Vector | None, prefix: str, convert: object
) -> object:
    problems, values = Problems(world), column.values(world)
    records = [_fields(world, value, convert) for value in values]
    if fields is None and not any(records) and any(value is not None for value in values):
        raise illegal_argument(f"The column {column.name} cannot be expanded, as all inputs had no fields.")
    columns = _columns(problems, records, fields)
    named = [each.renamed(column.name if each.name == _VALUE and prefix else prefix + each.name) for each in columns]
    return problems.attach(replaced(problems, table, column, named))


@operation
def to_rows(world: World, table: Table, column: Column, at_least_one_row: bool, convert: object) -> object:
    problems, has_keys = Problems(world), False
    all_keys, all_values, counts = [], [], []
    for value in column.values(world):
        keys, values = _items(world, value, convert)
        has_keys |= keys is not None
        values = values or [None] * at_least_one_row
        all_keys += keys or [None] * len(values)
        all_values += values
        counts.append(len(values))
    columns = [column_of(problems, f"{column.name} Key", all_keys)] if has_keys else []
    columns.append(column_of(problems, column.name, all_values))
    return problems.attach(replaced(problems, repeated(table, counts), column, columns))
