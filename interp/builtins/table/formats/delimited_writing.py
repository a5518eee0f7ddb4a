"""Writing a table as delimited text."""

from __future__ import annotations

import io
import re
from dataclasses import replace
from typing import Any

import polars as pl

from interp.builtins.table import guest
from interp.builtins.table.building import type_of_value
from interp.builtins.table.columns import Column
from interp.builtins.table.formats import delimited
from interp.builtins.table.formats.delimited import Format, format_of
from interp.builtins.table.formats.matching import matched
from interp.builtins.table.formats.records import Dialect, MismatchedQuote, first_ending
from interp.builtins.table.formats.sources import corrupted, existing_content
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation
from interp.builtins.table.spelling import formatting
from interp.builtins.table.spelling.settings import Settings
from interp.builtins.table.tables import Table, frame_of
from interp.builtins.table.value_types import DATE, MIXED
from interp.builtins.text import encodings
from interp.nodes.world import World

_ROWS_LISTED = 1000


def _needs_quotes(texts: pl.Series, dialect: Dialect) -> pl.Series:
    marks = "".join(mark or "" for mark in (dialect.delimiter, dialect.quote, dialect.escape, dialect.comment))
    special = "[\r\n" + "".join(rf"\x{{{ord(mark):x}}}" for mark in marks) + "]"
    return texts.str.contains(rf"{special}|^[ \t]|[ \t]$|^$" if dialect.quote else special)  # a reader trims the rest


def _quoted(texts: pl.Series, forced: Any, dialect: Dialect) -> pl.Series:
    """`forced` says, for all rows or for each, whether to quote a text that needs none."""
    quote, escape = dialect.quote, dialect.escape or ""
    if quote is None or not (chosen := _needs_quotes(texts, dialect) | forced).any():
        return texts
    escaped = texts if escape == quote else texts.str.replace_all(escape, escape * 2, literal=True)
    return (quote + escaped.str.replace_all(quote, escape + quote, literal=True) + quote).zip_with(chosen, texts)


def _is_bare(column: Column, settings: Settings, dialect: Dialect) -> bool:
    """Whether no value of the column's type can need quotes."""
    marks = "".join(mark or "" for mark in (dialect.delimiter, dialect.quote, dialect.escape, dialect.comment))
    if column.pool is not None or re.search(r"[-+.\w]", marks):
        return False
    if column.type == DATE:
        return settings.has_iso_dates
    return column.type.is_numeric and not settings.group and settings.point in (None, ".")


def _cells(problems: Problems, column: Column, format: Format, has_header: bool) -> tuple[pl.Series, Any]:
    """Their texts, and what `_quoted` is to force, or None if they never need quotes."""
    world, dialect, settings = problems.world, format.dialect, format.settings
    if settings is None and not column.type.is_text:
        raise illegal_argument(f"With no Data_Formatter only text can be written, but {column.name} is not text.")
    settings = settings or Settings()
    is_bare = _is_bare(column, settings, dialect)
    is_native = is_bare and formatting.is_spelled_as_in_polars(column)
    texts = column.series if is_native else formatting.written(world, column, settings)
    if dialect.quote is None:
        rows = [-1] if has_header and _needs_quotes(pl.Series([column.name]), dialect)[0] else []
        rows += [] if is_bare else _needs_quotes(texts, dialect).arg_true().head(_ROWS_LISTED).to_list()
        if rows:
            problems.warn(Problem("Unquoted_Characters_In_Output.Warning", column.name, rows))
    forced: Any = format.always_quote and column.type.is_text
    if format.always_quote and column.type == MIXED:
        types = map(type_of_value, column.values(world))
        forced = pl.Series([type == MIXED or type.is_text for type in types], dtype=pl.Boolean)
    return texts, None if is_bare else forced


def _polars_can_quote(format: Format, cells: list[tuple[pl.Series, Any]]) -> bool:
    """It quotes what is empty or has a delimiter, a quote or a line break, but not what has blanks around it."""
    dialect = replace(format.dialect, ending="\n", blanks=" \t")
    if format.always_quote or not dialect.suits_polars or dialect.quote is None or dialect.escape is None:
        return False
    return not any(dialect.padded([texts for texts, forced in cells if forced is not None]))


def _utf_8(problems: Problems, table: Table, format: Format) -> bytes:
    dialect, has_header = format.dialect, format.header is not False
    if not dialect.delimiter and len(table.columns) > 1:
        raise illegal_argument("With no delimiter, only a table of one column can be written.")
    output, ending = io.BytesIO(), dialect.ending or "\n"
    if has_header:
        names = _quoted(pl.Series(table.names), format.always_quote, dialect)
        output.write((dialect.delimiter.join(names) + ending).encode())
    cells = [_cells(problems, column, format, has_header) for column in table.columns]
    if _polars_can_quote(format, cells):
        marks: Any = {"separator": dialect.delimiter, "quote_char": dialect.quote, "line_terminator": ending}
        frame_of([texts for texts, _ in cells]).write_csv(output, include_header=False, **marks)
        return output.getvalue()
    frame = frame_of([texts if forced is None else _quoted(texts, forced, dialect) for texts, forced in cells])
    is_byte = len(dialect.delimiter.encode()) == 1
    if not is_byte:
        frame = frame.select(pl.concat_str(pl.all().cast(pl.String).fill_null(""), separator=dialect.delimiter))
    separator = dialect.delimiter if is_byte else ","
    frame.write_csv(output, include_header=False, separator=separator, line_terminator=ending, quote_style="never")
    return output.getvalue()


def _continuing(world: World, old: bytes, table: Table, format: Format, by_name: bool) -> tuple[Table, Format, str]:
    """The table and the format that continue a file, and the line break that its end lacks."""
    text = encodings.decode(old, format.encoding)[0]
    given, found = format.dialect.ending, first_ending(text, format.dialect.quote)
    if given and found and given != found:
        raise illegal_argument(
            f"The explicitly provided line endings ({given!r}) do not match the line endings in the file ({found!r})."
        )
    ending = given or found or "\n"
    codec = encodings.codec_for(old, encodings.name_of(format.encoding))[0] or encodings.unmarked_codec([old])
    encoding = guest.atom(world, "Base.Data.Text.Encoding.Encoding.Value", codec)
    if layout := delimited.locate(world, text, format):
        table = matched(table, layout.header, layout.width, by_name)
        format = replace(format, dialect=replace(format.dialect, delimiter=layout.dialect.delimiter), header=False)
        if layout.settings and layout.settings.prefer_comma:
            format = replace(format, settings=replace(layout.settings, point=","))
    format = replace(format, dialect=replace(format.dialect, ending=ending), encoding=encoding)
    return table, format, "" if not text or text[-1] in "\r\n" else ending


@operation
def to_text(world: World, table: Table, format: object) -> object:
    problems = Problems(world)
    return problems.attach(_utf_8(problems, table, format_of(world, format)).decode())


@operation
def to_bytes(
    world: World, table: Table, atom: object, sniffs: bool, continued: str | None, by_name: bool, on_problems: object
) -> object:
    """What to write to a file. `continued` is the path of one that it is appended to."""
    problems, format, start = Problems(world, on_problems), format_of(world, atom, sniffs), ""
    if continued is not None and (old := existing_content(world, continued)):
        try:
            table, format, start = _continuing(world, old, table, format, by_name)
        except MismatchedQuote:
            raise corrupted(world, continued, "a quote in its header is never closed.") from None
    data = start.encode() + _utf_8(problems, table, format)
    if encodings.name_of(format.encoding) not in (None, "UTF-8"):
        data, problem = encodings.encode(data.decode(), format.encoding)
        if problem:
            message = problem.replace(" at ", " at codepoints " if "," in problem else " at codepoint ")
            problems.report(Problem("Base." + encodings.ERROR, message))
    return problems.attach(data)
