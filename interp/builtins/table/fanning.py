"""Putting several columns, or several rows, in the place of one."""

from __future__ import annotations

import polars as pl

from interp.builtins.table.columns import INDEX, Column, row_numbers
from interp.builtins.table.names import UniqueNames
from interp.builtins.table.problems import Problems
from interp.builtins.table.tables import Table


def replaced(problems: Problems, table: Table, old: Column, new: list[Column]) -> Table:
    """The other columns keep their names, and the new ones give way."""
    at = table.position(old.name) or 0
    before, after = table.columns[:at], table.columns[at + 1 :]
    unique = UniqueNames(column.name for column in before + after)
    names = unique.add_all(column.name for column in new)
    unique.report(problems)
    return Table((*before, *[column.renamed(name) for column, name in zip(new, names, strict=True)], *after))


def row_indices(counts: pl.Series) -> pl.Series:
    """Each index so many times."""
    kept = pl.DataFrame({"row": row_numbers(counts.len()), "count": counts}).filter(pl.col("count") > 0)
    return kept.select(pl.col("row").repeat_by("count").explode()).to_series()


def repeated(table: Table, counts: pl.Series | list[int]) -> Table:
    """Each row so many times."""
    counts = pl.Series(counts, dtype=INDEX)
    return table if (counts == 1).all() else table.gather(row_indices(counts))
