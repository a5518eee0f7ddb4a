"""Splitting delimited text into records, with Python's `csv` or with Polars.

Enso treats a quoted cell differently from a bare one: it is neither trimmed nor parsed. Both libraries forget the
quotes, so each one is tripled beforehand. `"a""b"` then comes back as a *raw cell*, which still has its outer quotes,
and three for each inner one.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

import polars as pl

from interp.builtins.table.tables import frame_of

_BLANKS = " \t\r\n"
_LONGEST_CELL = 2**31 - 1
_HIDDEN_BREAKS = {"\r": "\ufdd0", "\n": "\ufdd1"}  # noncharacters, which Unicode keeps for such private use
_NO_DELIMITER = "\ufdd2"
_FOREIGN_BREAKS = {"\n": r"\r(?!\n)", "\r\n": r"\r(?!\n)|(?<!\r)\n", "\r": r"\n"}


class MismatchedQuote(Exception):
    """Its argument is the raw cell."""


class Record(NamedTuple):
    line: int
    """Where it starts, from 1."""
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip(_BLANKS))


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str | None = '"'
    escape: str | None = '"'
    comment: str | None = None
    ending: str | None = None
    """Any other line break is part of a cell, except that LF stands for CRLF too."""
    blanks: str = _BLANKS
    """The characters that are trimmed from a cell, less any that the text is known to lack."""
    quotes_everything: bool = False
    """Then quotes do not tell that a cell is text."""

    def records(self, text: str, limit: int | None = None) -> list[Record]:
        hidden = 0
        if self.ending and ("\r" in text or self.ending != "\n"):
            text, hidden = re.subn(_FOREIGN_BREAKS[self.ending], lambda found: _HIDDEN_BREAKS[found[0]], text)
        records: list[Record] = []
        starts: list[int] = []  # the line of each record, including one that is being read

        def lines() -> Iterator[str]:
            for number, line in enumerate(io.StringIO(self._tripled(text), newline=""), 1):
                if len(starts) == len(records):
                    if self.comment and line.startswith(self.comment):
                        continue
                    starts.append(number)
                yield line

        reader = csv.reader(
            lines(),
            delimiter=self.delimiter or _NO_DELIMITER,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=self.delimiter != " ",
        )
        shown = str.maketrans({mark: character for character, mark in _HIDDEN_BREAKS.items()})
        usual_limit = csv.field_size_limit(_LONGEST_CELL)
        try:
            for cells in reader:
                cells = [cell.translate(shown) for cell in cells] if hidden else cells
                records.append(Record(starts[-1], cells or [""]))
                if len(records) == limit:
                    break
        finally:
            csv.field_size_limit(usual_limit)
        return records

    def _tripled(self, text: str) -> str:
        if not self.quote:
            return text
        if self.escape and self.escape != self.quote:
            quote, escape = re.escape(self.quote), re.escape(self.escape)
            doubled = {self.quote: self.quote * 2, self.escape: self.escape}
            text = re.sub(
                rf"(?s){quote}(?:[^{quote}{escape}]|{escape}.)*+(?:{quote}|\Z)",
                lambda cell: re.sub(f"{escape}([{quote}{escape}])", lambda found: doubled[found[1]], cell[0]),
                text,
            )
        return text.replace(self.quote, self.quote * 3)

    @property
    def suits_polars(self) -> bool:
        marks = self.delimiter + (self.quote or "")
        is_simple = self.comment is None and self.escape in (self.quote, None) and self.ending == "\n"
        return is_simple and len(self.delimiter) == 1 and marks.isascii()

    def is_quoted(self, raw: str) -> bool:
        return self.quote is not None and raw.lstrip(_BLANKS).startswith(self.quote)

    def padded(self, columns: list[pl.Series]) -> tuple[bool, ...]:
        """Which columns have a cell that is empty, or has blanks around it."""
        return _found_in(columns, reduce(or_, map(pl.all().str.ends_with, self.blanks), pl.all() < "!"))

    def texts(self, columns: list[pl.Series]) -> list[tuple[pl.Series, bool]]:
        """For each column of raw cells: their texts, with null for an empty bare one, and whether any was quoted."""
        padded = self.padded(columns)
        trimmed = [_trimmed(raw) if needs_it else raw for raw, needs_it in zip(columns, padded, strict=True)]
        if not self.quote:
            return [(texts, False) for texts in trimmed]
        quoted = _found_in(columns, pl.all().str.contains(self.quote, literal=True))
        return [
            self._unquoted(raw, texts) if needs_it else (texts, False)
            for raw, texts, needs_it in zip(columns, trimmed, quoted, strict=True)
        ]

    def _unquoted(self, raw: pl.Series, texts: pl.Series) -> tuple[pl.Series, bool]:
        quote = self.quote or ""
        is_quoted = texts.str.starts_with(quote)
        mark = re.escape(quote)
        is_broken = is_quoted & ~texts.str.contains(f"^{mark}(?:[^{mark}]|{mark * 3})*{mark}$")
        if is_broken.any():
            raise MismatchedQuote(raw.filter(is_broken)[0].replace(quote * 3, quote))
        texts = texts.str.strip_prefix(quote).str.strip_suffix(quote).zip_with(is_quoted, texts)
        texts = texts.str.replace_all(quote * 3, quote, literal=True)
        return (_trimmed(texts), False) if self.quotes_everything else (texts, bool(is_quoted.any()))

    def row(self, record: Record) -> list[str | None]:
        return self.texts([pl.Series(record.cells, dtype=pl.String)])[0][0].to_list()


def _found_in(columns: list[pl.Series], condition: pl.Expr) -> tuple[bool, ...]:
    return frame_of(columns).select(condition.any()).row(0) if columns else ()


def _trimmed(raw: pl.Series) -> pl.Series:
    texts = pl.first().str.strip_chars(_BLANKS)
    return raw.to_frame("raw").select(pl.when(texts != "").then(texts)).to_series()


def first_ending(text: str, quote: str | None) -> str | None:
    """The first line break that is not within quotes."""
    mark = re.escape(quote or _NO_DELIMITER)
    return next((found[1] for found in re.finditer(rf"{mark}[^{mark}]*{mark}|(\r\n|\r|\n)", text) if found[1]), None)
