"""A `Delimited_Format`, and where its table starts in a text."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Any

from interp.builtins.table import guest
from interp.builtins.table.formats import sniffing
from interp.builtins.table.formats.records import Dialect, Record, first_ending
from interp.builtins.table.formats.sources import irregularity
from interp.builtins.table.problems import Problem, Problems, illegal_argument
from interp.builtins.table.spelling.parsing import readings
from interp.builtins.table.spelling.settings import Settings, settings_of
from interp.nodes.world import World

_ENDINGS = {"Unix": "\n", "Windows": "\r\n", "Mac_Legacy": "\r"}
_DECIMAL_COMMA = re.compile(r"\s*-?[0-9][0-9. ]*,(?:[0-9]{1,2}|[0-9]{4,})\s*|\s*-?0,[0-9]+\s*")
RECORDS_SAMPLED = 200


def has_header(headers: Any) -> bool | None:
    """What a `Headers` says. None is for detecting it."""
    return {"Has_Headers": True, "No_Headers": False}.get(guest.tag(headers))


def _character(text: str | None, role: str, may_be_empty: bool = False) -> str | None:
    if text is not None and not (text == "" and may_be_empty) and (len(text) != 1 or text > "\uffff" or text in "\r\n"):
        raise illegal_argument(f"The {role} must be one character of 16 bits and no line break, but got {text!r}.")
    return text


@dataclass(frozen=True)
class Format:
    dialect: Dialect
    encoding: Any
    skip: int
    limit: int | None
    always_quote: bool
    header: bool | None
    settings: Settings | None
    keeps_invalid_rows: bool
    sniffs: bool
    """Whether it only stands in for a format that the program did not give."""


def format_of(world: World, atom: Any, sniffs: bool = False) -> Format:
    delimiter, encoding, skip, limit, style, headers, formatter, keep, ending, comment = guest.fields(atom)
    always_quote, quote, escape = guest.fields(style) or (False, None, None)
    dialect = Dialect(
        _character(delimiter, "delimiter", may_be_empty=True) or "",
        _character(quote, "quote"),
        _character(escape, "quote escape"),
        _character(comment, "comment character"),
        _ENDINGS[guest.tag(ending)] if guest.type_name(ending) != "Infer" else None,
    )
    if delimiter == quote:
        raise illegal_argument("The delimiter and the quote cannot be the same.")
    settings, most = formatter and settings_of(formatter), guest.send(world, limit, "rows_to_read")
    return Format(
        dialect,
        encoding,
        max(skip, 0),
        most and max(most, 0),
        always_quote,
        has_header(headers),
        settings,
        keep,
        sniffs,
    )


@dataclass
class Layout:
    dialect: Dialect
    settings: Settings | None
    sample: list[Record]
    """The first records from the top of the table on."""
    start: int
    """How many records come before the first row of data."""
    first_line: int = 0
    """Where that row is, if the sample has it."""
    header: list[str | None] | None = None
    notes: list[Problem] = field(default_factory=list)

    @property
    def width(self) -> int:
        return len(self.sample[0].cells)

    @property
    def rows(self) -> list[Record]:
        return self.sample[self.header is not None :]


class InvalidRows:
    """The rows that have too many cells or too few."""

    MOST_LISTED = 10

    def __init__(self) -> None:
        self.count = 0
        self.listed: list[tuple[int, int | None, list[str | None]]] = []

    def add(self, dialect: Dialect, record: Record, index: int | None) -> None:
        """`index` is its place in the table, if it stays."""
        self.count += 1
        if self.count <= self.MOST_LISTED:
            self.listed.append((record.line, index, dialect.row(record)))

    def report(self, problems: Problems, width: int) -> None:
        for row in self.listed:
            problems.report(Problem("Invalid_Row.Error", *row, width))
        if self.count > self.MOST_LISTED:
            problems.report(Problem("Additional_Invalid_Rows.Error", self.count - self.MOST_LISTED))


def _is_text(world: World, layout: Layout, raw: str) -> bool:
    """Whether a cell is neither missing nor a value of another type."""
    text, dialect = raw.strip(), layout.dialect
    if dialect.quotes_everything:
        text = text[1:-1].strip()
    elif dialect.is_quoted(raw):
        return True
    return text != "" and not any(readings(world, layout.settings or Settings(), [text]))


def _looks_like_header(world: World, layout: Layout, records: list[Record], is_lenient: bool) -> bool:
    """It is all text, and the next record is not."""
    if len(records) < 2:
        return False
    first, second = records[0].cells, records[1].cells
    if is_lenient and len(first) > 2 and len(first) == len(second):
        if not first[-1].strip() and not second[-1].strip():  # a delimiter ends each line
            first, second = first[:-1], second[:-1]
        if not first[0].strip():  # a data frame's index has no name
            first = first[1:]
    return all(_is_text(world, layout, cell) for cell in first) and not all(
        _is_text(world, layout, cell) for cell in second
    )


def locate(world: World, text: str, format: Format) -> Layout | None:
    """None if the text has no records. It may be only the start of a file."""
    dialect, skip = format.dialect, format.skip
    if dialect.ending is None:
        dialect = replace(dialect, ending=(first_ending(text, dialect.quote) or "\n").replace("\r\n", "\n"))
    if format.sniffs:
        dialect, skip = sniffing.sniff(text, dialect)
    if not dialect.delimiter:
        dialect = replace(dialect, quote=None)
    records = dialect.records(text, skip + RECORDS_SAMPLED)
    layout = Layout(dialect, format.settings, records[skip:], skip)
    if format.sniffs:
        _skip_decoration(world, layout)
    if not layout.sample:
        return None
    detects = format.header is None
    if format.header or (detects and _looks_like_header(world, layout, layout.sample, format.sniffs)):
        layout.header = layout.dialect.row(layout.sample[0])
    layout.start = records.index(layout.sample[0]) + (layout.header is not None)
    layout.first_line = records[layout.start].line if layout.start < len(records) else 0
    return layout


def _skip_decoration(world: World, layout: Layout) -> None:
    records = [record for record in layout.sample if record.filled]
    cells = [cell for record in records for cell in record.cells]
    if all(map(layout.dialect.is_quoted, cells)):
        layout.dialect = replace(layout.dialect, quotes_everything=True)
    if layout.settings and layout.dialect.delimiter != ",":
        has_commas = any(_DECIMAL_COMMA.fullmatch(cell.strip('"')) for cell in cells)
        layout.settings = replace(layout.settings, prefer_comma=has_commas)
    length = sniffing.title_length(
        [record.filled for record in records],
        sniffing.usual_width(records),
        lambda index: _looks_like_header(world, layout, records[index:], is_lenient=True),
    )
    if length:
        title = next(cell for cell in layout.dialect.row(records[0]) if cell is not None)
        where = f"The table starts at line {records[length].line}"
        layout.notes.append(irregularity(f"{where}. What stands above it was skipped: {title[:60]!r}."))
    layout.sample = records[length:]
