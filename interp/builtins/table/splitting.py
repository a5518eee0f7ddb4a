"""Cutting the texts of a column into columns or rows: at a delimiter, or by a regular expression."""

from __future__ import annotations

from typing import Any

import polars as pl

from interp.builtins.table import guest
from interp.builtins.table.columns import INDEX, Column
from interp.builtins.table.fanning import repeated, replaced, row_indices
from interp.builtins.table.problems import Problem, Problems, operation
from interp.builtins.table.spelling.parsing import parsed, texts_of
from interp.builtins.table.spelling.settings import Settings
from interp.builtins.table.tables import Table
from interp.builtins.table.value_types import CHAR
from interp.builtins.text import patterns
from interp.nodes.world import World
from interp.values.types import Atom

_PIECES = pl.List(pl.String)
_MAY_CLUSTER = "[\r\u0300-\U0010ffff]"
"""Without these, each code point is a character with one spelling, so Polars splits as Enso does."""


class Pieces:
    """What the texts of a column were cut into."""

    def __init__(self, column: Column, lists: pl.Series) -> None:
        self.column, self.lists = column, lists


@operation
def split(world: World, column: Column, delimiter: object, split_text: object) -> object:
    texts, delimiter = texts_of(world, column), guest.plain(delimiter)
    is_simple = isinstance(delimiter, str) and delimiter.isascii() and delimiter != "" and "\r" not in delimiter
    lists = texts.str.split(delimiter) if is_simple else pl.Series(dtype=_PIECES).extend_constant(None, texts.len())
    is_hard = texts.str.contains(_MAY_CLUSTER).fill_null(False) if is_simple else texts.is_not_null()
    if is_hard.any():
        distinct = texts.filter(is_hard).unique()
        cut = pl.Series([guest.items(world.call(split_text, text)) for text in distinct], dtype=_PIECES)
        lists = texts.replace_strict(distinct, cut, default=None, return_dtype=_PIECES).zip_with(is_hard, lists)
    return Pieces(column, lists.fill_null([None]))


@operation
def tokenize(world: World, column: Column, regex: Atom) -> object:
    programs, tokens, counts = patterns.Programs(world.host), [], []
    for text in texts_of(world, column).to_list():
        found: Any = () if text is None else patterns.tokenize(programs, regex, text).values()  # type: ignore[attr-defined]
        tokens += found
        counts.append(len(found))
    return Pieces(column, _grouped(pl.Series(tokens, dtype=pl.String), counts))


def _grouped(items: pl.Series, counts: list[int]) -> pl.Series:
    """Polars is slow to build a series of Python's lists."""
    sizes = pl.Series(counts, dtype=INDEX)
    lists = pl.DataFrame({"row": row_indices(sizes), "item": items}).group_by("row", maintain_order=True).agg("item")
    is_filled = sizes > 0
    at = (is_filled.cum_sum().cast(pl.Int64) - 1).set(~is_filled, None)
    return lists["item"].gather(at).fill_null([])


@operation
def to_columns(world: World, table: Table, pieces: Pieces, count: int | None, on_problems: object) -> object:
    problems, name = Problems(world, on_problems), pieces.column.name
    most: Any = pieces.lists.list.len().max() or 1
    if count is not None and most > count:
        problems.report(Problem("Column_Count_Exceeded.Error", count, most))
    count = most if count is None else max(count, 1)
    parts = [pieces.lists.list.get(at, null_on_oob=True) for at in range(count)]
    columns = [Column(name if count == 1 else f"{name} {at}", CHAR, part) for at, part in enumerate(parts, 1)]
    return problems.attach(replaced(problems, table, pieces.column, columns))


@operation
def to_rows(world: World, table: Table, pieces: Pieces, at_least_one_row: bool) -> object:
    counts = pieces.lists.list.len().clip(int(at_least_one_row))
    texts = pieces.lists.filter(counts > 0).explode(empty_as_null=True)
    return repeated(table, counts).with_column(Column(pieces.column.name, CHAR, texts))


def _matches(
    problems: Problems, regex: Any, texts: list[Any], pad: bool, parses: bool
) -> tuple[list[Column], list[int]]:
    """A column for each group, named only if the group is, and the number of rows that each text gave."""
    programs = patterns.Programs(problems.world.host)
    program = programs.of(regex, "")
    numbers = range(1, program.groups + 1) or range(1)
    blank = [[None] * len(numbers)] * pad
    rows: list[list[Any]] = []
    counts = []
    for text in texts:
        matches = () if text is None else programs.of(regex, text).finditer(text)
        found = [[match[number] for number in numbers] for match in matches]
        rows += found or blank
        counts.append(len(found or blank))
    names = {number: name for name, number in program.names.items()}
    columns = [
        Column(names.get(number, ""), CHAR, pl.Series([row[at] for row in rows], dtype=pl.String))
        for at, number in enumerate(numbers)
    ]
    return [parsed(problems, each.name, each.series, Settings(), None) if parses else each for each in columns], counts


@operation
def parse_to_columns(
    world: World, table: Table, column: Column, regex: Atom, parses: bool, on_problems: object
) -> object:
    problems = Problems(world, on_problems)
    columns, counts = _matches(problems, regex, texts_of(world, column).to_list(), True, parses)
    has_groups, numbers = patterns.program_of(regex).groups > 0, iter(range(1, len(columns) + 1))
    named = [
        each.renamed(each.name or (f"{column.name} {next(numbers)}" if has_groups else column.name)) for each in columns
    ]
    return problems.attach(replaced(Problems(world), repeated(table, counts), column, named))


@operation
def parse_to_table(world: World, text: str, regex: Atom, parses: bool, on_problems: object) -> object:
    problems, has_groups = Problems(world, on_problems), patterns.program_of(regex).groups > 0
    columns = enumerate(_matches(problems, regex, [text], False, parses)[0], 1)
    return problems.attach(
        Table([each.renamed(each.name or (f"Column {at}" if has_groups else "Column")) for at, each in columns])
    )
