"""Reading delimited text.

Polars reads a large text whose rows are all regular. It cannot say what is wrong with a row, so any other text goes
through Python's `csv`. Both give raw cells, which then get their types in the same way.
"""

from __future__ import annotations

import codecs
import os
from dataclasses import replace
from typing import Any

import polars as pl

from interp.builtins.table.columns import Column
from interp.builtins.table.formats import delimited, doubts
from interp.builtins.table.formats.delimited import Format, Layout, format_of
from interp.builtins.table.formats.records import MismatchedQuote
from interp.builtins.table.formats.sources import content, corrupted
from interp.builtins.table.names import UniqueNames
from interp.builtins.table.problems import Problem, Problems, operation
from interp.builtins.table.spelling import numbers, parsing
from interp.builtins.table.spelling.settings import Settings
from interp.builtins.table.tables import Table
from interp.builtins.table.value_types import CHAR, DATE, ValueType
from interp.builtins.text import encodings
from interp.nodes.world import World

HEAD = 1 << 16
"""So many bytes show the layout of a file. A file that is no longer is not worth Polars' start."""
_INVALID_ROWS_LISTED = 10
_CHUNK = 1 << 18
_SAMPLE = 32

Cells = pl.Series | Column
"""The raw cells of a column, or the column itself if it got its type while it was read."""


def _read_records(problems: Problems, text: str, layout: Layout, format: Format) -> list[Cells]:
    width, rows, invalid = layout.width, [], 0
    for record in layout.dialect.records(text)[layout.start :]:
        cells = record.cells
        if len(rows) == format.limit:
            break
        if format.sniffs and width > 1 and not cells[0].strip() and not record.filled:
            continue
        if len(cells) != width:
            invalid += 1
            if invalid <= _INVALID_ROWS_LISTED:
                index = len(rows) if format.keeps_invalid_rows else None
                problems.report(Problem("Invalid_Row.Error", record.line, index, layout.dialect.row(record), width))
            if not format.keeps_invalid_rows:
                continue
            cells = cells[:width] + [""] * (width - len(cells))
        rows.append(cells)
    if invalid > _INVALID_ROWS_LISTED:
        problems.report(Problem("Additional_Invalid_Rows.Error", invalid - _INVALID_ROWS_LISTED))
    return [pl.Series(cells, dtype=pl.String) for cells in (zip(*rows, strict=True) if rows else [()] * width)]


def _shortcut(world: World, layout: Layout, at: int) -> tuple[ValueType, pl.Expr, pl.Expr] | None:
    """For a column that starts with plain numbers or ISO dates: its type, its values and the rows that are not so."""
    sample = [record.cells[at] for record in layout.rows if at < len(record.cells) and record.cells[at]][:_SAMPLE]
    if layout.settings is None or not (reading := next(parsing.readings(world, layout.settings, sample), None)):
        return None
    (type, grammar), raw = reading, pl.col(str(at))
    if grammar is not None and parsing.is_plain(grammar):
        return type, *numbers.plain(raw, grammar.is_float)
    if type == DATE and [name[0] for name in layout.settings.date_formats] == [Settings().date_formats[0][0]]:
        dates = raw.str.to_date("%Y-%m-%d", strict=False, cache=False)
        return type, dates, (dates.is_null() & raw.is_not_null()) | (raw.str.len_bytes() != 10) | (raw < "1")
    return None


def _count(data: Any, mark: bytes, start: int) -> int:
    return sum(data[at : at + _CHUNK].count(mark) for at in range(start, len(data), _CHUNK))


def _offset_of_line(data: Any, line: int) -> int:
    offset = 0
    for _ in range(line - 1):
        offset = data.find(b"\n", offset) + 1
    return offset


def _read_in_bulk(world: World, data: Any, path: str | None, layout: Layout, format: Format) -> list[Cells] | None:
    """None if some row is irregular. `data` is UTF-8, and is the content of `path` if that is given."""
    dialect, width = layout.dialect, layout.width
    if not dialect.suits_polars or dialect.ending == "\r\n" or len(layout.rows) < 2 or width == 1:
        return None
    start, quote = _offset_of_line(data, layout.rows[0].line), (dialect.quote or "").encode()
    if data[:start].count(b"\r") != data[:start].count(b"\r\n") or start <= len(codecs.BOM_UTF8) < layout.rows[0].line:
        return None
    has_quotes = bool(quote) and data.find(quote, start) >= 0
    source: Any = data[start:].replace(quote, quote * 3) if has_quotes else path or data
    names = [str(at) for at in range(width)]
    scan = pl.scan_csv(
        source,
        has_header=False,
        separator=dialect.delimiter,
        quote_char=dialect.quote if has_quotes else None,
        skip_lines=0 if has_quotes else layout.rows[0].line - 1,
        schema=dict.fromkeys(names, pl.String),
        glob=False,
    )
    shortcuts = {name: found for at, name in enumerate(names) if (found := _shortcut(world, layout, at))}
    values = [shortcuts[name][1].alias(name) if name in shortcuts else pl.col(name) for name in names]
    flags = [unusual.alias(f"?{name}") for name, (_, _, unusual) in shortcuts.items()]
    try:
        frame = scan.select(*values, *flags).collect(engine="streaming")
        if redone := [name for name in shortcuts if frame[f"?{name}"].any()]:
            frame = frame.with_columns(scan.select(redone).collect().get_columns())
    except pl.exceptions.PolarsError:
        return None
    frame = frame.select(names)
    if frame[names[-1]].has_nulls():  # Polars fills a short row with nulls in silence, so the delimiters are counted
        texts = [column for column in frame.get_columns() if has_quotes and column.dtype == pl.String]
        quoted = sum(column.str.count_matches(dialect.delimiter, literal=True).sum() for column in texts)
        filled = frame.filter(~pl.all_horizontal(pl.all().is_null())) if format.sniffs else frame
        tail = data[-HEAD:]
        blank_lines = max(0, tail[len(tail.rstrip(b"\r\n")) :].count(b"\n") - 1) if format.sniffs else 0
        if _count(data, dialect.delimiter.encode(), start) - quoted != (frame.height - blank_lines) * (width - 1):
            return None
        frame = filled
    if not has_quotes:  # spares each column of text the search for what the file does not have
        blanks = "".join(blank for blank in " \t\r" if data.find(blank.encode(), start) >= 0)
        layout.dialect = replace(dialect, quote=None, blanks=blanks)
    frame = frame if format.limit is None else frame.head(format.limit)
    return [
        Column("", shortcuts[name][0], frame[name]) if name in shortcuts and name not in redone else frame[name]
        for name in names
    ]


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
        is_text = has_quoted or layout.settings is None
        columns.append(Column(name, CHAR, texts) if is_text else parsing.guess(problems, name, texts, layout.settings))  # type: ignore[arg-type]
    unique.report(problems)
    if format.sniffs:
        for note in [*layout.notes, *doubts.in_columns(problems.world, layout, columns)]:
            problems.warn(note)
    return Table(columns)


def _try_bulk(problems: Problems, data: Any, path: str | None, format: Format) -> Table | None:
    if len(data) <= HEAD:
        return None
    try:
        head = data[: data.rfind(b"\n", 0, HEAD) + 1].decode("utf-8-sig")
        layout = delimited.locate(problems.world, head, format)
        cells = layout and _read_in_bulk(problems.world, data, path, layout, format)
        attempt = Problems(problems.world)
        attempt.behavior = problems.behavior
        table = _table(attempt, layout, format, cells) if layout and cells else None
    except (UnicodeDecodeError, MismatchedQuote):
        return None
    problems.reported += attempt.reported
    return table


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
