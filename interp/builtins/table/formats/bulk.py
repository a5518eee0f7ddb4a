"""Reading a large delimited text with Polars.

Polars takes `007` and `1e3` for numbers, and forgets which cells were quoted. A search of the bytes costs a fraction of
reading them, and where it finds no such cell, Polars converts the numbers as it reads. Otherwise it gives raw cells.

Polars cuts and pads ragged rows without saying which. Where there are any, the cells of each line are counted.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import polars as pl

from interp.builtins.table.columns import Column
from interp.builtins.table.formats.delimited import Format, InvalidRows, Layout
from interp.builtins.table.formats.records import Dialect
from interp.builtins.table.problems import Problems
from interp.builtins.table.spelling import numbers, parsing
from interp.builtins.table.value_types import CHAR, DATE, FLOAT, INTEGER, ValueType
from interp.nodes.world import World

_CHUNK, _CHUNKS_SEARCHED = 1 << 16, 32
_SAMPLE = 32
_EXPONENT = "(?:" + "|".join(letter + re.escape(mark) for letter in "eE" for mark in "-+0123456789") + ")[0-9]*"
"""Polars finds a list of literals twenty times as fast as the same pattern with classes."""
_BLANK_LINE = re.compile(rb"\n(?=\r?\n)")
_DTYPES = {INTEGER: pl.Int64, FLOAT: pl.Float64}

Cells = pl.Series | Column
"""The raw cells of a column, or the column itself if it got its type while it was read."""


def _type_at_start(world: World, layout: Layout, at: int) -> ValueType | None:
    """`CHAR` for text, and None for a type that is not simply an integer, a float or an ISO date."""
    sample = [cells[at] for _, cells in layout.rows if len(cells) == layout.width and cells[at]][:_SAMPLE]
    if layout.settings is None or not (reading := next(parsing.readings(world, layout.settings, sample), None)):
        return CHAR
    type, grammar = reading
    is_iso = type == DATE and layout.settings.has_iso_dates
    return type if is_iso or parsing.is_plain(grammar) else None


def _conversion(raw: pl.Expr, type: ValueType, is_converted: bool) -> tuple[pl.Expr, pl.Expr]:
    """The values of a column, and the rows for which they may be wrong."""
    if type == DATE:
        dates = raw.str.to_date("%Y-%m-%d", strict=False, cache=False)
        return dates, (dates.is_null() & raw.is_not_null()) | (raw.str.len_bytes() != 10) | (raw < "1")
    if is_converted:
        return raw, numbers.is_huge(raw) if type == FLOAT else raw.is_null() & False
    return numbers.plain(raw, type == FLOAT)


@dataclass
class Body:
    """The rows of a text, from `start` on. `data` is UTF-8, and is the content of `path` if that is given."""

    world: World
    data: Any
    path: str | None
    layout: Layout
    start: int
    format: Format
    dialect: Dialect
    """As it was before anything was learnt of the text."""
    has_long_rows: bool = False
    invalid: InvalidRows = field(default_factory=InvalidRows)

    def chunks(self) -> Iterator[bytes]:
        """Whole lines, between two line breaks. They are small enough to stay in the cache."""
        at, size = self.start, len(self.data)
        while at < size:
            end = self.data.find(b"\n", at + _CHUNK) + 1 or size
            chunk = self.data[at - 1 : end] if at else b"\n" + self.data[:end].removeprefix(b"\xef\xbb\xbf")
            yield chunk if chunk.endswith(b"\n") else chunk + b"\n"
            at = end

    def survey(self, has_floats: bool) -> tuple[set[str], bool]:
        """Which quotes and blanks occur, and whether Polars may take a cell for a number or date that Enso does not."""
        dialect = self.layout.dialect
        quote, edge = re.escape(dialect.quote or ""), rf"[{re.escape(dialect.delimiter)}\r\n \t]"
        sought, is_misled = set(" \t\r" + (dialect.quote or "")), False
        found: set[str] = set()
        chunks = self.chunks()
        while batch := list(islice(chunks, _CHUNKS_SEARCHED)):
            found.update(mark for mark in sought - found if any(mark.encode() in chunk for chunk in batch))
            if is_misled:
                continue
            before = re.escape(dialect.delimiter) + "\n" + "".join(sorted(found & set(" \t")))  # few, for speed
            patterns = {"zero": f"[{before}][-+]?0[0-9][0-9.]*"}
            patterns |= {"quoted": f"{quote}[-+.0-9eE \t]*{quote}"} if dialect.quote in found else {}
            patterns |= {"exponent": _EXPONENT} if has_floats else {}
            frame = pl.Series(batch).cast(pl.String).to_frame()
            hits = frame.select_seq(**{name: pl.first().str.contains(form + edge) for name, form in patterns.items()})
            names = {column.name for column in hits.get_columns() if column.any()}
            is_misled = bool(names) and (
                names != {"exponent"} or frame.to_series().str.contains(f"[0-9.]{_EXPONENT}{edge}").any()
            )
        return found, is_misled

    def read(self, types: list[ValueType | None], has_quotes: bool, converts: bool) -> list[Cells] | None:
        """None if the rows cannot be told apart or, with `converts`, if Polars cannot convert a cell."""
        dialect, names = self.layout.dialect, [str(at) for at in range(len(types))]
        quote, triples = (dialect.quote or "").encode(), has_quotes and not converts
        scan = pl.scan_csv(
            self.data[self.start :].replace(quote, quote * 3) if triples else self.path or self.data,
            has_header=False,
            separator=dialect.delimiter,
            quote_char=dialect.quote if has_quotes else None,
            skip_lines=0 if triples else self.layout.first_line - 1,
            schema={n: _DTYPES.get(t, pl.String) if converts else pl.String for n, t in zip(names, types, strict=True)},  # type: ignore[arg-type]
            glob=False,
            truncate_ragged_lines=self.has_long_rows,
        )
        typed = {name: type for name, type in zip(names, types, strict=True) if type and type != CHAR}
        plans = {name: _conversion(pl.col(name), type, converts) for name, type in typed.items()}
        values = [plans[name][0] if name in plans else pl.col(name) for name in names]
        try:
            flags = [unusual.alias(f"?{name}") for name, (_, unusual) in plans.items()]
            frame = scan.select(*values, *flags).collect(engine="streaming")
            if redone := [name for name in plans if frame[f"?{name}"].any()]:
                if converts:
                    return None
                frame = frame.with_columns(scan.select(redone).collect().get_columns())
        except pl.exceptions.PolarsError as error:
            if self.has_long_rows or "truncate_ragged_lines" not in str(error):
                return None
            self.has_long_rows = True
            return self.read(types, has_quotes, converts)
        frame = frame.select(names)
        rows = None if self.has_long_rows else self._whole_rows(frame, has_quotes)
        if rows is None and (rows := self._ragged_rows(frame, has_quotes)) is None:
            return None
        return [Column("", typed[n], rows[n]) if n in typed and n not in redone else rows[n] for n in names]

    def _whole_rows(self, frame: pl.DataFrame, has_quotes: bool) -> pl.DataFrame | None:
        """Polars fills a short row with nulls in silence, so where there may be one the delimiters are counted."""
        if frame.width == 1 or not frame[frame.columns[-1]].has_nulls():
            return frame
        delimiter = self.layout.dialect.delimiter
        texts = [column for column in frame.get_columns() if has_quotes and column.dtype == pl.String]
        quoted = sum(column.str.count_matches(delimiter, literal=True).sum() for column in texts)
        count, height = sum(chunk.count(delimiter.encode()) for chunk in self.chunks()) - quoted, frame.height
        if self.format.sniffs and (is_empty := frame.select(pl.all_horizontal(pl.all().is_null())).to_series()).any():
            frame = frame.filter(~is_empty)
            height -= sum(len(_BLANK_LINE.findall(chunk)) for chunk in self.chunks())
            if any(column.str.contains("\n\r?\n").any() for column in texts):  # those were no blank lines
                return None
        return frame if count == height * (frame.width - 1) else None

    def _ragged_rows(self, frame: pl.DataFrame, has_quotes: bool) -> pl.DataFrame | None:
        """Notes the invalid rows, and gives those that stay. None unless each line is a record, with plain quoting."""
        dialect, first = self.dialect, self.layout.first_line
        mark, quote, line = pl.escape_regex(dialect.delimiter), pl.escape_regex(dialect.quote or ""), pl.col("line")
        quoted = f"{quote}[^{quote}]*{quote}"
        cell = f"(?:(?:{quoted})+|[^{quote}{mark}]*)"
        bare = line.str.replace_all(quoted, "") if has_quotes else line
        is_empty = line.str.contains(f"^[{mark} \t\r]*$") if self.format.sniffs and frame.width > 1 else pl.lit(False)
        lines = pl.scan_lines(self.path or self.data, glob=False).slice(first - 1)
        facts = lines.select(
            invalid=bare.str.count_matches(dialect.delimiter, literal=True) != frame.width - 1,
            empty=is_empty,
            plain=line.str.contains(f"^\ufeff?{cell}(?:{mark}{cell})*$") if has_quotes else pl.lit(True),
        ).collect(engine="streaming")
        if facts.height != frame.height or not facts["plain"].all():
            return None
        is_invalid, keeps = facts["invalid"] & ~facts["empty"], self.format.keeps_invalid_rows
        self.invalid = InvalidRows()
        listed = is_invalid.arg_true().head(InvalidRows.MOST_LISTED).to_list()
        texts: Any = lines.head(listed[-1] + 1).select(line.gather(listed)).collect().to_series() if listed else []
        for row, text in zip(listed, texts, strict=True):
            record = dialect.records(text.removeprefix("\ufeff") + "\n")[0]._replace(line=first + row)
            self.invalid.add(dialect, record, row - int(facts["empty"].head(row).sum()) if keeps else None)
        self.invalid.count = int(is_invalid.sum())
        return frame.filter(~(facts["empty"] if keeps else facts["empty"] | is_invalid))

    def quotes_matter(self, cells: list[Cells]) -> bool:
        """Whether some column would be trimmed or parsed, which depends on which of its cells were quoted."""
        settings, texts = self.layout.settings, [raw for raw in cells if isinstance(raw, pl.Series)]
        if settings and any(any(parsing.readings(self.world, settings, parsing.sample_of(raw))) for raw in texts):
            return True
        return any(self.layout.dialect.padded(texts))


def read(problems: Problems, data: Any, path: str | None, layout: Layout, format: Format) -> list[Cells] | None:
    """None if Polars cannot do it. It narrows the layout's dialect to what is left to do to the raw cells."""
    world, dialect, start = problems.world, layout.dialect, 0
    if not dialect.suits_polars or len(layout.rows) < 2:
        return None
    for _ in range(layout.first_line - 1):
        start = data.find(b"\n", start) + 1
    body = Body(world, data, path, layout, start, format, dialect)
    types = [_type_at_start(world, layout, at) for at in range(layout.width)]
    try:
        marks, is_misled = body.survey(FLOAT in types)
    except pl.exceptions.PolarsError:  # it is not UTF-8
        return None
    has_quotes = dialect.quote in marks
    layout.dialect = replace(dialect, blanks="".join(marks & set(" \t\r")) + "\n" * has_quotes)
    if not is_misled and not (has_quotes and (None in types or dialect.quotes_everything)):
        cells = body.read(types, has_quotes, converts=True)
        if cells is not None and not (has_quotes and body.quotes_matter(cells)):
            layout.dialect = replace(layout.dialect, quote=None, blanks="" if has_quotes else layout.dialect.blanks)
            body.invalid.report(problems, layout.width)
            return cells
    layout.dialect = replace(layout.dialect, quote=dialect.quote if has_quotes else None)
    if (cells := body.read(types, has_quotes, converts=False)) is not None:
        body.invalid.report(problems, layout.width)
    return cells
