"""`Column`, and the reading of its cells as Enso values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import polars as pl

from interp.builtins.table.value_types import ValueType
from interp.builtins.time import atoms, zones
from interp.nodes.world import World

NANOS = 1_000_000_000
INSTANT = pl.Datetime("ns", "UTC")
INDEX = pl.get_index_type()
DTYPES: dict[str, Any] = {
    "Boolean": pl.Boolean,
    "Byte": pl.Int64,
    "Integer": pl.Int64,
    "Float": pl.Float64,
    "Char": pl.String,
    "Date": pl.Date,
    "Time": pl.Time,
    "Date_Time": INSTANT,
}
"""How the series of a column with no pool is stored, by the kind of its type."""


class Column:
    __slots__ = ("name", "type", "series", "pool", "zone", "is_ascii", "narrowed")
    type_name = "Standard.Table.Column.Column"

    def __init__(
        self, name: str, type: ValueType, series: pl.Series, pool: list[Any] | None = None, zone: str = "UTC"
    ) -> None:
        self.name = name
        self.type = type
        self.series = series
        self.pool = pool
        self.zone = zone
        self.is_ascii: bool | None = None
        """Whether every text is ASCII, once that is known."""
        self.narrowed: Column | None = None
        """The values of a mixed column under their narrowest type, once that has been needed."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        from interp.builtins.table.arrow import exported

        return exported(self).__arrow_c_stream__(requested_schema)

    def __len__(self) -> int:
        return self.series.len()

    def with_series(self, series: pl.Series, name: str | None = None) -> Column:
        """A column of some of this one's cells, or nulls, in any order."""
        column = Column(self.name if name is None else name, self.type, series, self.pool, self.zone)
        column.is_ascii = self.is_ascii or None
        return column

    def renamed(self, name: str) -> Column:
        return self if name == self.name else self.with_series(self.series, name)

    def gather(self, rows: pl.Series) -> Column:
        """A null among the rows gives `Nothing`."""
        return self.with_series(self.series.gather(rows))

    def resized(self, length: int) -> Column:
        """Cut to a length, or padded with `Nothing`."""
        missing = length - len(self)
        if missing == 0:
            return self
        return self.with_series(self.series.extend_constant(None, missing) if missing > 0 else self.series.head(length))

    def values(self, world: World) -> list[Any]:
        """The cells as Enso values, in a new list."""
        if (decode := self.decoder(world)) is None:
            return self.series.to_list()
        return [None if item is None else decode(item) for item in physical(self.series).to_list()]

    def value(self, world: World, row: int) -> Any:
        decode = self.decoder(world)
        item = self.series[row] if decode is None else physical(self.series.slice(row, 1))[0]
        return item if item is None or decode is None else decode(item)

    def decoder(self, world: World) -> Callable[[int], Any] | None:
        """What makes an Enso value of the integer that stands for it. None where the series has the values."""
        if self.pool is not None:
            return self.pool.__getitem__
        if self.type.kind == "Date_Time":
            zone, offset = self.zone, zones.constant_offset(self.zone)
            return lambda nanos: atoms.date_time(world, nanos // NANOS, nanos % NANOS, zone, offset)
        if path := {"Date": atoms.DATE, "Time": atoms.TIME_OF_DAY}.get(self.type.kind):
            return lambda number: world.atom_of(path, (number,))
        return None


def physical(series: pl.Series) -> pl.Series:
    """The integers behind dates, times or the indices of a pool."""
    return series.cast(pl.Int64)


def extremes(integers: pl.Series) -> tuple[int, int]:
    """The least and the greatest, or zeros if there is none."""
    return integers.min() or 0, integers.max() or 0  # type: ignore[return-value]


def magnitude(integers: pl.Series) -> int:
    return max(map(abs, extremes(integers)))


def pooled(name: str, type: ValueType, values: list[Any]) -> Column:
    """A column that keeps the list as its pool."""
    rows = pl.Series([None if value is None else row for row, value in enumerate(values)], dtype=INDEX)
    return Column(name, type, rows, values)


def nothings(name: str, type: ValueType, length: int) -> Column:
    series = pl.Series(dtype=DTYPES.get(type.kind, INDEX)).extend_constant(None, length)
    return Column(name, type, series, None if type.kind in DTYPES else [])


def rows_where(mask: pl.Series) -> list[int]:
    return mask.arg_true().to_list()


def row_numbers(length: int) -> pl.Series:
    return pl.int_range(0, length, dtype=INDEX, eager=True)
