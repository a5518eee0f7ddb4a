"""Reading and writing Parquet."""

from __future__ import annotations

import io

import polars as pl

from interp.builtins.table import arrow
from interp.builtins.table.formats.matching import matched
from interp.builtins.table.formats.sources import content, corrupted, existing_content
from interp.builtins.table.names import UniqueNames
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation
from interp.builtins.table.tables import Table
from interp.nodes.world import World

MOST_CELLS = 2_000_000_000
"""A few bytes of Parquet can stand for any number of equal values."""


def _frame(world: World, path: str, data: bytes) -> pl.DataFrame:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        height, width = scan.select(pl.len()).collect().item(), scan.collect_schema().len()
        if height * width > MOST_CELLS:
            raise corrupted(world, path, f"it has {height * width:,} cells, past the limit of {MOST_CELLS:,}.")
        return scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise corrupted(world, path, str(error).split("\n")[0]) from None


@operation
def read(world: World, path: str, on_problems: object) -> object:
    problems, frame, unique = Problems(world, on_problems), _frame(world, path, content(world, path)), UniqueNames()
    if frame.width == 0:
        raise Problem("Empty_File_Error.Error")
    named = list(zip(unique.add_all(frame.columns), frame.get_columns(), strict=True))
    unique.report(problems)
    return problems.attach(Table([arrow.imported(problems, name, series) for name, series in named]))


@operation
def to_bytes(world: World, table: Table, continued: str | None, by_name: bool) -> object:
    """`continued` is the path of a file whose rows come first. Its columns keep their types."""
    old = _frame(world, continued, data) if continued and (data := existing_content(world, continued)) else None
    if old is not None:
        table = matched(table, list(old.columns), old.width, by_name)
    try:
        columns = [arrow.exported(column) for column in table.columns]
    except TypeError as error:
        raise illegal_argument(f"The table cannot be written as Parquet: {error}.") from None
    if old is not None:
        columns = [_continued(*pair) for pair in zip(old.get_columns(), columns, strict=True)]
    pl.DataFrame(columns).write_parquet(output := io.BytesIO())
    return output.getvalue()


def _continued(old: pl.Series, new: pl.Series) -> pl.Series:
    is_alike = old.dtype.base_type() == new.dtype.base_type() or (old.dtype.is_numeric() and new.dtype.is_numeric())
    if is_alike or not new.count():
        cast = new.cast(old.dtype, strict=False)
        if cast.cast(new.dtype, strict=False).equals(new):
            return pl.concat([old, cast])
    raise Problem("Column_Type_Mismatch.Error", old.name, str(old.dtype), str(new.dtype))
