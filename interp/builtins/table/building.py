"""Making columns of Enso values, and tables of columns."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

import polars as pl

from interp.builtins.numeric.short_decimals import lengthened, shortened
from interp.builtins.table import guest, names, value_types
from interp.builtins.table.columns import DTYPES, INSTANT, NANOS, Column, nothings, pooled
from interp.builtins.table.compiled.buffers import series_of
from interp.builtins.table.problems import Problem, Problems, common, illegal_argument, operation
from interp.builtins.table.tables import Table
from interp.builtins.table.value_types import (
    BIG_INTEGER,
    BOOLEAN,
    CHAR,
    DATE,
    DATE_TIME,
    DECIMAL,
    FLOAT,
    INT16,
    INT32,
    INTEGER,
    MIXED,
    TIME,
    ValueType,
)
from interp.nodes.world import World
from interp.values.errors import DataflowError, Warned
from interp.values.text import Rope
from interp.values.types import Atom, MultiValue
from interp.values.vectors import FloatVector, IntVector, Vector

FARTHEST_DAY = 90_000_000
"""Polars' calendar ends a little past this many days from 1970, each way."""
FARTHEST_SECOND = 9_200_000_000
"""The same for instants, which are nanoseconds in 64 bits."""

_TYPES_OF_CLASSES = {bool: BOOLEAN, int: INTEGER, float: FLOAT, str: CHAR}
_TYPES_OF_ATOMS = {
    "Standard.Base.Data.Time.Date.Date": DATE,
    "Standard.Base.Data.Time.Time_Of_Day.Time_Of_Day": TIME,
    "Standard.Base.Data.Time.Date_Time.Date_Time": DATE_TIME,
    "Standard.Base.Data.Decimal.Decimal": DECIMAL,
}


def type_of_class(cls: type) -> ValueType:
    if issubclass(cls, Atom):
        return _TYPES_OF_ATOMS.get(cls.constructor.type.qualified_name, MIXED)
    return _TYPES_OF_CLASSES.get(cls, MIXED)


def type_of_value(value: Any) -> ValueType:
    """The type of a column that has only this value."""
    return BIG_INTEGER if type(value) is int and not -(2**63) <= value < 2**63 else type_of_class(type(value))


def narrowest_integer(least: int, greatest: int, types: tuple[ValueType, ...] = (INT16, INT32, INTEGER)) -> ValueType:
    return next((each for each in types if each.bounds[0] <= least and greatest <= each.bounds[1]), BIG_INTEGER)


def narrowest_type(world: World, value: Any) -> ValueType:
    """The most specific type that holds the value."""
    if type(value) is int:
        return narrowest_integer(value, value)
    if type(value) is str:
        return ValueType("Char", length, False) if (length := text_length(world, value)) else ValueType("Char", 1, True)
    return type_of_value(value)


def text_length(world: World, text: str) -> int:
    return len(text) if text.isascii() and "\r" not in text else guest.send(world, text, "length")


def decimal_of(world: World, host: Any) -> Any:
    """The Enso `Decimal` for a Python one."""
    return decimal_holding(world, shortened(host))


def decimal_holding(world: World, held: object) -> Any:
    return world.atom("Data.Decimal.Decimal.Value", held, False)


def python_decimal(value: Any) -> Decimal:
    return lengthened(value.f0)


def column_of(problems: Problems, name: str, values: list[Any], wanted: ValueType | None = None) -> Column:
    """A column of the wanted type, or of the narrowest that holds all the values. It may keep the list."""
    classes = set(map(type, values))
    if DataflowError in classes:
        at, error = next((at, value) for at, value in enumerate(values) if type(value) is DataflowError)
        raise Problem("Base.Data.Vector.Map_Error.Error", at, error.payload)
    if any(cls is Rope or cls is Warned or issubclass(cls, MultiValue) for cls in classes):
        values = [guest.plain(value) for value in values]
        classes = set(map(type, values))
    found = {type_of_class(cls) for cls in classes - {type(None)}}
    if wanted is not None:
        _check(problems.world, values, found, wanted)
        return _stored(problems, name, values, found, wanted)
    inferred = value_types.common_type(found) if found and (DECIMAL not in found or len(found) == 1) else MIXED
    if inferred == INTEGER and narrowest_integer(*_extremes(values)) == BIG_INTEGER:
        inferred = BIG_INTEGER
    return _stored(problems, name, values, found, inferred)


def _extremes(integers: list[Any]) -> tuple[int, int]:
    present = [value for value in integers if value is not None] if None in integers else integers
    return min(present, default=0), max(present, default=0)


def _check(world: World, values: list[Any], found: set[ValueType], wanted: ValueType) -> None:
    if wanted == MIXED or (found <= {wanted} and not wanted.is_integer):
        return
    for value in values:
        if value is not None and not fits(world, value, wanted):
            raise Problem("Invalid_Value_Type.Value", wanted, narrowest_type(world, value), value)


def fits(world: World, value: Any, wanted: ValueType) -> bool:
    """Whether a column of the type can take the value with no cast."""
    actual = type_of_class(type(value))
    if wanted.is_whole:
        return actual == INTEGER and (wanted == BIG_INTEGER or wanted.bounds[0] <= value <= wanted.bounds[1])
    if wanted.is_numeric:
        return actual.is_numeric
    if wanted.is_text and actual.is_text and wanted.size is not None:
        length = text_length(world, value)
        return length == wanted.size or (wanted.option and length < wanted.size)
    return wanted.kind == actual.kind or wanted == MIXED


def _stored(problems: Problems, name: str, values: list[Any], found: set[ValueType], type: ValueType) -> Column:
    if not found:
        return nothings(name, type, len(values))
    if type == FLOAT and found != {FLOAT}:
        values = _floats(problems, values)
    elif type == DECIMAL and found != {DECIMAL}:
        world = problems.world
        values = [decimal_of(world, Decimal(str(v))) if isinstance(v, int | float) else v for v in values]
    if type.has_date or type.has_time:
        return _temporal(name, type, values) or pooled(name, type, values)
    if type.kind in DTYPES:
        try:
            return Column(name, type, pl.Series(values, dtype=DTYPES[type.kind]))
        except (TypeError, ValueError):  # half of a surrogate pair, which UTF-8 cannot hold
            pass
    return pooled(name, type, values)


def _temporal(name: str, type: ValueType, values: list[Any]) -> Column | None:
    present = [value for value in values if value is not None]
    if type != TIME and max([abs(value.f0) for value in present]) > (FARTHEST_DAY if type == DATE else FARTHEST_SECOND):
        return None
    if type != DATE_TIME:
        series = pl.Series([value and value.f0 for value in values], dtype=pl.Int32 if type == DATE else pl.Int64)
        return Column(name, type, series.cast(DTYPES[type.kind]))
    zones = {value.f3 for value in present}
    if len(zones) > 1:
        return None
    series = pl.Series([value and value.f0 * NANOS + value.f1 for value in values], dtype=pl.Int64)
    return Column(name, type, series.cast(INSTANT), zone=guest.plain(zones.pop()))


def nearest_float(number: Any) -> float:
    """Of an integer of any size or a `Decimal`."""
    try:
        return float(lengthened(getattr(number, "f0", number)))
    except OverflowError:
        return float("inf") if number > 0 else float("-inf")


def _changes(integer: int, converted: float) -> bool:
    """Past 64 bits, Enso goes by the digits that the float is written with."""
    return integer != (converted if abs(integer) <= 2**63 else Decimal(repr(converted)))


def _floats(problems: Problems, values: list[Any]) -> list[Any]:
    converted = [value if value is None else nearest_float(value) for value in values]
    pairs: list[Any] = list(zip(values, converted, strict=True))
    if integers := [(old, new) for old, new in pairs if type(old) is int and _changes(old, new)]:
        problems.report(Problem("Loss_Of_Integer_Precision.Warning", len(integers), *integers[0]))
    if decimals := [
        (old, new) for old, new in pairs if isinstance(old, Atom) and Decimal(repr(new)) != python_decimal(old)
    ]:
        problems.report(Problem("Loss_Of_Decimal_Precision.Warning", len(decimals), *decimals[0]))
    return converted


def storable(problems: Problems, wanted: ValueType) -> ValueType:
    """The type that a column gets when a program asks for this one."""
    actual = value_types.stored_as(wanted)
    if actual is None:
        raise illegal_argument(f"A column cannot have the type {wanted.kind}.")
    if actual != wanted:
        problems.report(Problem("Inexact_Type_Coercion.Warning", wanted, actual, True))
    return actual


def column_of_vector(problems: Problems, name: str, vector: Vector, wanted: ValueType | None = None) -> Column:
    unboxed = {IntVector: INTEGER, FloatVector: FLOAT}.get(type(vector))
    if unboxed and vector.length and wanted in (None, unboxed):
        return Column(name, unboxed, series_of(vector))
    return column_of(problems, name, list(vector.values()), wanted)


def constant(problems: Problems, name: str, value: Any, length: int) -> Column:
    single = column_of(problems, name, [value])
    return single.with_series(single.series.new_from_index(0, length))


def narrowed(world: World, column: Column) -> Column:
    """A mixed column under the narrowest type that holds its values. Any other is as narrow as it needs to be."""
    if column.type != MIXED:
        return column
    if column.narrowed is None:
        values = column.values(world)
        types = {type_of_class(cls) for cls in set(map(type, values)) - {type(None)}}
        is_decimal = DECIMAL in types and all(each.is_numeric for each in types)
        found = column_of(Problems(world), column.name, values, value_types.common_type(types) if is_decimal else None)
        if found.type == MIXED:
            return column
        column.narrowed = found
    return column.narrowed


def table_of(columns: list[Column]) -> Table:
    """Checks that the columns make a table."""
    if not columns:
        raise illegal_argument("Cannot create a table with no columns.")
    if len({len(column) for column in columns}) > 1:
        lengths = ", ".join(f"{column.name} has {len(column)}" for column in columns)
        raise illegal_argument(f"All columns must have the same row count, but {lengths}.")
    unique = names.UniqueNames()
    unique.add_all(column.name for column in columns)
    if unique.renamed:
        raise illegal_argument(f"Column names must be distinct, but {unique.renamed[0]} is repeated.")
    return Table(columns)


@operation
def from_vector(world: World, name: str, vector: Vector, value_type: object) -> object:
    problems, wanted = Problems(world), value_types.requested(value_type)
    return problems.attach(
        column_of_vector(problems, names.checked(name), vector, wanted and storable(problems, wanted))
    )


@operation
def from_repeated_item(world: World, name: str, item: object, repeats: int) -> object:
    if repeats < 0:
        raise illegal_argument("The number of repeats cannot be negative.")
    return constant(Problems(world), names.checked(name), guest.plain(item), repeats)


def _described(problems: Problems, description: Any) -> Column:
    """A column, or one given as its name, its values and perhaps its type."""
    if isinstance(description, Column):
        return description
    parts = guest.items(description)
    if len(parts) in (2, 3) and not isinstance(parts[0], Vector):
        name = names.checked(parts[0]) if parts[0] is None or type(parts[0]) is str else None
        if guest.type_name(parts[1]) in ("Range", "Date_Range"):
            parts[1] = guest.send(problems.world, parts[1], "to_vector")
        if name and isinstance(parts[1], Column) and len(parts) == 2:
            return parts[1].renamed(name)
        given = guest.resolved(problems.world, parts[2], "Value_Type.Value_Type") if parts[2:] else None
        if (
            name
            and isinstance(parts[1], Vector)
            and (not parts[2:] or guest.type_name(given) in ("Value_Type", "Auto"))
        ):
            wanted = given and value_types.requested(given)
            return column_of_vector(problems, name, parts[1], wanted and storable(problems, wanted))
    raise illegal_argument("Each column must be a Column, or a vector of its name, its values and perhaps its type.")


@operation
def new(world: World, columns: Vector) -> object:
    problems = Problems(world)
    return problems.attach(table_of([_described(problems, each) for each in guest.items(columns)]))


@operation
def from_rows(world: World, header: Vector, rows: Vector) -> object:
    problems, titles = Problems(world), guest.items(header)
    if any(title is not None and type(title) is not str for title in titles):
        raise illegal_argument("The header must be a vector of texts.")
    cells = [
        guest.items(row if isinstance(row, Vector) else guest.send(world, row, "to_vector"))
        for row in guest.items(rows)
    ]
    for at, row in enumerate(cells):
        if len(row) > len(titles):
            raise illegal_argument(f"The row at index {at} has {len(row)} values, but the header has {len(titles)}.")
        if len(row) < len(titles):
            raise Problem("Base.Data.Vector.Map_Error.Error", at, common("Index_Out_Of_Bounds", len(row), len(row)))
    columns = [column_of(problems, names.checked(title), [row[at] for row in cells]) for at, title in enumerate(titles)]
    return problems.attach(table_of(columns))
