"""Areas of a worksheet, and their addresses."""

from __future__ import annotations

import re
from dataclasses import dataclass

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

_COLUMN, _ROW = r"\$?([A-Z]{1,3})", r"\$?([0-9]{1,9})"
_SHEET = re.compile(r"(?:'((?:[^']|'')+)'|([^!]+))!(.+)", re.DOTALL)
_FORMS = {
    r"R([0-9]{1,9})C([0-9]{1,9})(?::R([0-9]{1,9})C([0-9]{1,9}))?": ("top", "left", "bottom", "right"),
    f"{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?": ("left", "top", "right", "bottom"),
    f"{_COLUMN}(?::{_COLUMN})?": ("left", "right"),
    f"{_ROW}(?::{_ROW})?": ("top", "bottom"),
}


@dataclass(frozen=True)
class Area:
    """Rows and columns count from 1. Whole columns have no `top` and `bottom`, whole rows no `left` and `right`."""

    sheet: str
    top: int | None = None
    left: int | None = None
    bottom: int | None = None
    right: int | None = None
    is_anchor: bool = False
    """A single cell, which stands for the block of data that starts there."""

    @property
    def address(self) -> str:
        sheet = self.sheet if re.fullmatch(r"\w+", self.sheet) else "'" + self.sheet.replace("'", "''") + "'"
        corners = ((self.left, self.top), (self.right, self.bottom))
        first, last = (f"{column_name(column or 0)}{row or ''}" for column, row in corners)
        is_short = self.is_anchor or (first == last and not (self.top and self.left))
        return f"{sheet}!{first}" if is_short else f"{sheet}!{first}:{last}"


def column_name(number: int) -> str:
    name = ""
    while number:
        number, letter = divmod(number - 1, 26)
        name = chr(ord("A") + letter) + name
    return name


def column_number(column: str | int) -> int:
    """Raises ValueError for a column that no sheet has."""
    number = column
    if isinstance(column, str):
        letters = column.upper() if re.fullmatch("[A-Za-z]{1,3}", column) else ""
        number = sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
    if not isinstance(number, int) or not 1 <= number <= LAST_COLUMN:
        raise ValueError(f"Invalid column for Excel: {column}.")
    return number


def _row_number(row: int) -> int:
    if not 1 <= row <= LAST_ROW:
        raise ValueError(f"Invalid row for Excel: {row}.")
    return row


def area_between(sheet: str, rows: list[int], columns: list[str | int]) -> Area:
    """Each list has no, one or two bounds, in any order. One of each makes an anchor."""
    down, across = list(map(_row_number, rows)), list(map(column_number, columns))
    top, left, bottom, right = (pick(bounds, default=None) for pick in (min, max) for bounds in (down, across))
    return Area(sheet, top, left, bottom, right, len(rows) == len(columns) == 1)


def parse_address(address: str) -> Area:
    """Reads the A1 and R1C1 styles. Raises ValueError for anything else."""
    if named := _SHEET.fullmatch(address):
        for form, parts in _FORMS.items():
            if found := re.fullmatch(form, named[3].upper()):
                given = [(part, text) for part, text in zip(parts, found.groups(), strict=True) if text]
                rows = [int(text) for part, text in given if part in ("top", "bottom")]
                columns = [int(text) if text.isdigit() else text for part, text in given if part in ("left", "right")]
                return area_between(named[2] or named[1].replace("''", "'"), rows, columns)
    raise ValueError(f"'{address}' is not a valid Excel address.")
