"""Reading delimited text.

Polars reads a large text in a dialect that it knows, and Python's `csv` any other. Both give raw cells, which then get
their types in the same way.
"""

from __future__ import annotations

import os
from typing import Any

import polars as pl

from interp.builtins.table.columns import Column
from interp.builtins.table.formats import bulk, delimited, doubts
from interp.builtins.table.formats.bulk import Cells
from interp.builtins.table.formats.delimited import Format, InvalidRows, Layout, format_of
from interp.builtins.table.formats.records import MismatchedQuote
from interp.builtins.table.formats.sources import content, corrupted
from interp.builtins.table.names import UniqueNames
from interp.builtins.table.problems import Problem, Problems, operation
from interp.builtins.table.spelling import parsing
from interp.builtins.table.tables import Table
from interp.builtins.table.value_types import CHAR
from interp.builtins.text import encodings
from interp.nodes.world import World

HEAD = 1 << 16
"""So many bytes show the layout of a file. A file that is no longer is not worth Polars' start."""


def _read_records(problems: Problems, text: str, layout: Layout, format: Format) -> list[Cells]:
    width, invalid = layout.width, InvalidRows()
    rows: list[list[str]] = []
    needed = layout.start + format.limit if format.limit is not None and format.keeps_invalid_rows else None
    for record in layout.dialect.records(text, needed)[layout.start :]:
        cells = record.cells
        if len(rows) == format.limit:
            break
        if format.sniffs and width > 1 and not cells[0].strip() and not record.filled:
            continue
        if len(cells) != width:
            invalid.add(layout.dialect, record, len(rows) if format.keeps_invalid_rows else None)
            if not format.keeps_invalid_rows:
                continue
            cells = cells[:width] + [""] * (width - len(cells))
        rows.append(cells)
    invalid.report(problems, width)
    return [pl.Series(cells, dtype=pl.String) for cells in (zip(*rows, strict=True) if rows else [()] * width)]


def _table(problems: Problems, layout: Layout, format: Format, cells: list[Cells]) -> Table:
    header = layout.header
    last = cells[-1]
    if format.sniffs and header and header[-1] is None and isinstance(last, pl.Series) and not (last != "").any():
        header, cells = header[:-1], cells[:-1]
    unique = UniqueNames()
    names = unique.add_all(header) if header else [f"Column {at + 1}" for at in range(len(cells))]
    columns, untyped = [], iter(layout.dialect.texts([raw for raw in cells if isinstance(raw, pl.Series)]))
    for name, raw in zip(names, cells, strict=True):
        if isinstance(raw, Column):
            columns.append(raw.renamed(name))
            continue
        texts, has_quoted = next(untyped)
        if has_quoted or layout.settings is None:
            columns.append(Column(name, CHAR, texts))
        else:
            guess = parsing.guess_leniently if format.sniffs else parsing.guess
            columns.append(guess(problems, name, texts, layout.settings))
    unique.report(problems)
    if format.sniffs:
        for note in [*layout.notes, *doubts.in_columns(problems.world, layout, columns)]:
            problems.warn(note)
    return Table(columns)


def _try_bulk(problems: Problems, data: Any, path: str | None, format: Format) -> Table | None:
    if len(data) <= HEAD or format.limit is not None:
        return None
    try:
        head = data[: data.rfind(b"\n", 0, HEAD) + 1].decode("utf-8-sig")
        layout = delimited.locate(problems.world, head, format)
        cells = layout and bulk.read(problems, data, path, layout, format)
        return _table(problems, layout, format, cells) if layout and cells else None
    except (UnicodeDecodeError, MismatchedQuote):
        return None


def _read_text(problems: Problems, text: str, format: Format) -> Table:
    layout = delimited.locate(problems.world, text, format)
    if layout is None:
        raise Problem("Empty_File_Error.Error")
    return _table(problems, layout, format, _read_records(problems, text, layout, format))


def _read_file(problems: Problems, path: str, format: Format) -> Table:
    data = content(problems.world, path, may_map=True)
    if format.sniffs and data[:4] in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        raise corrupted(problems.world, path, "it is a workbook or an archive, not delimited text. Give its format.")
    if encodings.name_of(format.encoding) in (None, "UTF-8"):
        mapped_path = None if isinstance(data, bytes) else os.path.abspath(path)
        if table := _try_bulk(problems, data, mapped_path, format):
            return table
    text, problem = encodings.decode(data[:], format.encoding)
    if problem:
        problems.report(Problem("Base." + encodings.ERROR, problem))
    if format.sniffs and text[:HEAD].count("\0") > len(text[:HEAD]) // 4:
        raise corrupted(problems.world, path, "it has many NUL bytes. If it is UTF-16 text, give that encoding.")
    is_recoded = len(data) > HEAD and (recoded := text.encode()) != data[:]
    return (is_recoded and _try_bulk(problems, recoded, None, format)) or _read_text(problems, text, format)


@operation
def read_file(world: World, path: str, format: object, sniffs: bool, on_problems: object) -> object:
    problems = Problems(world, on_problems)
    try:
        return problems.attach(_read_file(problems, path, format_of(world, format, sniffs)))
    except MismatchedQuote as error:
        cause = Problem("Mismatched_Quote.Error", error.args[0]).to_guest(world)
        raise corrupted(world, path, world.invoke(cause, "to_display_text"), cause) from None


@operation
def read_text(world: World, text: str, format: object, on_problems: object) -> object:
    problems, given = Problems(world, on_problems), format_of(world, format)
    try:
        data = text.encode(errors="replace")
        return problems.attach(_try_bulk(problems, data, None, given) or _read_text(problems, data.decode(), given))
    except MismatchedQuote as error:
        raise Problem("Mismatched_Quote.Error", error.args[0]) from None
