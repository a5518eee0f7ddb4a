"""`Table`: columns of one length, with distinct names."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import polars as pl

from interp.builtins.table.columns import Column
from interp.builtins.table.names import name_key
from interp.builtins.table.problems import Problem, common


class Table:
    __slots__ = ("columns", "_positions")
    type_name = "Standard.Table.Table.Table"

    def __init__(self, columns: Iterable[Column]) -> None:
        """There is at least one column. `building.table_of` checks columns that come from a program."""
        self.columns = tuple(columns)
        self._positions: dict[str, int] | None = None

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        from interp.builtins.table.arrow import exported

        return pl.DataFrame(list(map(exported, self.columns))).__arrow_c_stream__(requested_schema)

    @property
    def row_count(self) -> int:
        return len(self.columns[0])

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def position(self, selector: str | int) -> int | None:
        """Where the column with a name, or at an index from either end, is."""
        if isinstance(selector, int):
            return selector % len(self.columns) if -len(self.columns) <= selector < len(self.columns) else None
        if self._positions is None:
            self._positions = {name_key(column.name): at for at, column in enumerate(self.columns)}
        return self._positions.get(name_key(selector))

    def find(self, selector: str | int) -> Column | None:
        at = self.position(selector)
        return None if at is None else self.columns[at]

    def at(self, selector: str | int) -> Column:
        if (column := self.find(selector)) is not None:
            return column
        if isinstance(selector, str):
            raise Problem("No_Such_Column.Error", selector)
        raise common("Index_Out_Of_Bounds", selector, len(self.columns))

    def with_column(self, column: Column) -> Table:
        """Replaces the column of that name, or adds one at the end."""
        at = self.position(column.name)
        at = len(self.columns) if at is None else at
        return Table((*self.columns[:at], column, *self.columns[at + 1 :]))

    def rearranged(self, move: Callable[[pl.DataFrame], pl.DataFrame]) -> Table:
        """Moves the rows of all columns in one Polars call, which works on them in parallel."""
        moved = move(frame_of([column.series for column in self.columns])).get_columns()
        return Table([column.with_series(series) for column, series in zip(self.columns, moved, strict=True)])

    def slice(self, start: int, length: int) -> Table:
        return Table([column.with_series(column.series.slice(start, length)) for column in self.columns])

    def gather(self, rows: pl.Series) -> Table:
        """A null among the rows gives a row of `Nothing`."""
        return self.rearranged(lambda frame: frame[rows])

    def filter(self, mask: pl.Series) -> Table:
        return self.rearranged(lambda frame: frame.filter(mask))


def frame_of(series: Iterable[pl.Series], prefix: str = "c") -> pl.DataFrame:
    """Names the series `c0`, `c1` and so on, since Polars reads patterns into some names."""
    return pl.DataFrame([each.alias(f"{prefix}{at}") for at, each in enumerate(series)])
