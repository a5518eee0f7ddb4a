"""Tables and columns to and from anything that speaks Arrow's C stream interface."""

from __future__ import annotations

from typing import Any

import polars as pl

from interp.builtins.table import building
from interp.builtins.table.columns import INSTANT, NANOS, Column, nothings
from interp.builtins.table.names import UniqueNames
from interp.builtins.table.problems import Problems
from interp.builtins.table.tables import Table
from interp.builtins.table.value_types import (
    BIG_INTEGER,
    BOOLEAN,
    BYTE,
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
)
from interp.builtins.time import python, zones
from interp.nodes.world import World

_TYPES: dict[Any, Any] = {
    **dict.fromkeys((pl.String, pl.Categorical, pl.Enum), CHAR),
    **dict.fromkeys((pl.Float16, pl.Float32, pl.Float64), FLOAT),
    **dict.fromkeys((pl.Int64, pl.UInt32), INTEGER),
    **dict.fromkeys((pl.Int32, pl.UInt16), INT32),
    **dict.fromkeys((pl.Int16, pl.UInt8), INT16),
    pl.Int8: BYTE,
    pl.Boolean: BOOLEAN,
    pl.Time: TIME,
}
_NARROW_INTEGERS = {BYTE: pl.Int8, INT16: pl.Int16, INT32: pl.Int32}


def exported(column: Column) -> pl.Series:
    """The series that other libraries get. It shares the column's memory, unless that is pooled or a narrow integer."""
    series = column.series.alias(column.name)
    if column.pool is not None:
        return _unpooled(column)
    if column.type == DATE_TIME:
        try:
            return series.dt.convert_time_zone(column.zone)
        except pl.exceptions.PolarsError:  # Polars has no name for this zone, and the instants stay in UTC
            return series
    return series.cast(_NARROW_INTEGERS.get(column.type, series.dtype))


def _unpooled(column: Column) -> pl.Series:
    pool = column.pool or []
    values = [None if row is None else pool[row] for row in column.series]
    types = {building.type_of_class(type(value)) for value in values if value is not None}
    try:
        if types == {DATE_TIME}:
            micros = [value and value.f0 * 10**6 + value.f1 // 1000 for value in values]
            return pl.Series(column.name, micros, dtype=pl.Int64).cast(pl.Datetime("us", "UTC"))
        if column.type == BIG_INTEGER:
            return pl.Series(column.name, values, dtype=pl.Int128).cast(pl.Decimal(38, 0))
        if len(types) <= 1 and MIXED not in types:
            convert = building.python_decimal if types == {DECIMAL} else python.to_python
            plain = [value if value is None else convert(value) for value in values]
            return pl.Series(column.name, plain)
    except (pl.exceptions.PolarsError, OverflowError, RuntimeError, TypeError, ValueError):
        pass
    raise TypeError(f"no Arrow type holds the values of the column {column.name!r}; cast it to Char first")


def imported(problems: Problems, name: str, series: pl.Series) -> Column:
    """Shares the memory of a series whose type is the one that a column stores."""
    from interp.builtins.host.values import to_enso

    dtype: Any = series.dtype
    if type := _TYPES.get(dtype.base_type()):
        return Column(name, type, series.cast(building.DTYPES[type.kind]))
    if dtype == pl.Null:
        return nothings(name, MIXED, len(series))
    if dtype == pl.Date and (series.to_physical().abs() <= building.FARTHEST_DAY).all():
        return Column(name, DATE, series)
    if dtype == pl.Datetime and (column := _instants(name, series)) is not None:
        return column
    values = [to_enso(problems.world, value) for value in series.to_list()]
    return building.column_of(problems, name, values)


def _instants(name: str, series: pl.Series) -> Column | None:
    """As elsewhere in Python, a value with no zone is in the system's."""
    dtype: Any = series.dtype
    zone, scale = dtype.time_zone or zones.system(), {"ns": 1, "us": 1000, "ms": 10**6}[dtype.time_unit]
    offset = 0 if dtype.time_zone else zones.constant_offset(zone)
    ticks, limit = series.to_physical(), building.FARTHEST_SECOND * NANOS // scale
    if offset is None or not ticks.is_between(-limit, limit).all():
        return None
    nanos = ticks * scale - offset * NANOS if scale > 1 or offset else ticks
    return Column(name, DATE_TIME, nanos.cast(INSTANT), zone=zones.canonical(zone))


def from_arrow(world: World, source: Any) -> Any:
    """A table for a stream of records, and a column for any other."""
    problems = Problems(world)
    try:
        series = source.to_struct() if isinstance(source, pl.DataFrame) else pl.Series(_Stream(source))
    except Exception as error:  # whatever the other library raises
        return world.illegal_argument(f"This {type(source).__name__} cannot be read through Arrow: {error}")
    if series.dtype != pl.Struct:
        name = getattr(source, "name", None)
        return problems.attach(
            imported(problems, UniqueNames().add(name if type(name) is str else series.name), series)
        )
    frame, unique = series.struct.unnest(), UniqueNames()
    if frame.width == 0:
        return world.illegal_argument("Cannot create a table with no columns.")
    names = unique.add_all(frame.columns)
    unique.report(problems)
    return problems.attach(Table([imported(problems, *pair) for pair in zip(names, frame.get_columns(), strict=True)]))


class _Stream:
    """Hides all else about a source, so that Polars reads it through Arrow and by no other route."""

    def __init__(self, source: Any) -> None:
        self.__arrow_c_stream__ = source.__arrow_c_stream__
