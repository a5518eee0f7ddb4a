"""Opening xlsx and xls files, within limits, and reading their cells with calamine."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from interp.builtins.table.formats.addresses import Area, column_number, parse_address

MOST_UNPACKED_BYTES = 2 * 2**30
MOST_CELLS = 50_000_000
"""In the rectangle from a sheet's first cell to its last. Calamine allocates all of it."""

XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_CHUNK = 1 << 22
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]{1,3})([0-9]+)["'][^>/]*>""")

Grid = list[list[Any]]
"""A sheet's rows from the first on, all of one length, with None for an empty cell."""


class Corrupted(Exception):
    """The message says why a file cannot be read."""


class NoSuchLocation(Exception):
    """Its arguments are the location and a message."""


@contextmanager
def _failures_as_corruption() -> Iterator[None]:
    try:
        yield
    except (Corrupted, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in Rust is no `Exception`
        raise Corrupted(str(error).strip().split("\n")[0]) from None


def _check_size(data: bytes) -> None:
    """Unpacks each part in pieces. `zipfile` fails on one that is longer than it claims to be."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise Corrupted(f"it would unpack to more than the limit of {MOST_UNPACKED_BYTES >> 30} GiB.")
            for part in archive.infolist():
                with archive.open(part) as stream:
                    _check_extent(stream, part.filename)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError) as error:
        raise Corrupted(f"it is not a whole xlsx workbook ({error}).") from None


def _check_extent(stream: Any, name: str) -> None:
    height = width = 0
    rest = b""
    while chunk := stream.read(_CHUNK):
        if cells := _FILLED_CELL.findall(rest + chunk):
            columns, rows = (set(part) for part in zip(*cells, strict=True))
            width = max(width, *(column_number(column.decode()) for column in columns))
            height = max(height, *map(int, rows))
            if height * width > MOST_CELLS:
                raise Corrupted(
                    f"{name} spans {height:,} rows by {width:,} columns, past the limit of {MOST_CELLS:,} cells."
                )
        rest = chunk[-256:]


class Workbook:
    def __init__(self, data: bytes, is_xls: bool | None) -> None:
        """With `is_xls` None, the content decides."""
        from python_calamine import CalamineWorkbook

        self.data, self.is_xls = data, data.startswith(XLS_SIGNATURE)
        if self.is_xls and "EncryptedPackage".encode("utf-16-le") in data:
            raise Corrupted("the workbook is protected by a password.")
        if is_xls not in (None, self.is_xls) or not data.startswith((XLS_SIGNATURE, b"PK")):
            raise Corrupted(f"it is not an {'Excel' if is_xls is None else 'xls' if is_xls else 'xlsx'} workbook.")
        if not self.is_xls:
            _check_size(data)
        with _failures_as_corruption():
            self.book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        self.sheet_names: list[str] = self.book.sheet_names

    @cached_property
    def named_ranges(self) -> dict[str, str]:
        import fastexcel  # another binding of calamine, and the only one that gives the names

        with _failures_as_corruption():
            return {name.name: name.formula for name in fastexcel.read_excel(self.data).defined_names()}

    def find_sheet(self, name: str) -> str | None:
        """As in Excel, case does not matter."""
        return next((sheet for sheet in self.sheet_names if sheet.casefold() == name.casefold()), None)

    def sheet(self, sheet: str | int) -> str:
        if isinstance(sheet, int):
            if not 1 <= sheet <= len(self.sheet_names):
                raise NoSuchLocation(str(sheet), f"Sheet {sheet} is not among sheets 1 to {len(self.sheet_names)}.")
            return self.sheet_names[sheet - 1]
        if (found := self.find_sheet(sheet)) is None:
            raise NoSuchLocation(sheet, f"Unknown sheet '{sheet}'. The sheets are: {', '.join(self.sheet_names)}.")
        return found

    def area(self, location: str) -> Area:
        """The area with this name or address."""
        try:
            return parse_address(location)
        except ValueError:
            names = {name.casefold(): address for name, address in self.named_ranges.items()}
        try:
            return parse_address(names.get(location.casefold(), ""))
        except ValueError:
            raise NoSuchLocation(location, f"Unknown sheet or range name or invalid address: '{location}'.") from None

    def grid(self, sheet: str) -> Grid:
        name = self.sheet(sheet)
        with _failures_as_corruption():
            cells = self.book.get_sheet_by_name(name, load_merged_cells=False)
            return cells.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)


def bounds(grid: Grid, area: Area) -> tuple[range, range]:
    """The rows and the columns that an area covers on a sheet, from 0."""
    if area.is_anchor:
        return _block(grid, (area.top or 1) - 1, (area.left or 1) - 1)
    rows = range((area.top or 1) - 1, area.bottom or len(grid))
    return rows, range((area.left or 1) - 1, area.right or (len(grid[0]) if grid else 0))


def _block(grid: Grid, top: int, left: int) -> tuple[range, range]:
    """It grows downwards until an empty row, and to the right wherever a row goes on."""
    bottom, right = top, left + 1
    while bottom < len(grid) and any(cell is not None for cell in grid[bottom][left:right]):
        while right < len(grid[bottom]) and grid[bottom][right] is not None:
            right += 1
        bottom += 1
    return range(top, bottom), range(left, right)


def cut(grid: Grid, rows: range, columns: range) -> Grid:
    """The cells of some rows and columns, which may reach beyond the grid."""
    if len(rows) * len(columns) > MOST_CELLS:
        raise Corrupted(f"the range has more than the limit of {MOST_CELLS:,} cells.")
    blank = [None] * len(columns)
    inside = [row[columns.start : columns.stop] for row in grid[rows.start : rows.stop]]
    return [row + blank[len(row) :] for row in inside] + [blank] * (len(rows) - len(inside))
