"""The builtins of `Excel_Range`, and those of `Excel_Workbook` that read."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from interp.builtins.table import guest
from interp.builtins.table.formats import addresses, sniffing, workbooks
from interp.builtins.table.formats.addresses import Area, column_name
from interp.builtins.table.formats.cells import column_from
from interp.builtins.table.formats.delimited import has_header
from interp.builtins.table.formats.sources import content, corrupted, irregularity
from interp.builtins.table.formats.workbooks import Corrupted, Grid, NoSuchLocation, Workbook
from interp.builtins.table.names import UniqueNames
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation
from interp.builtins.table.tables import Table
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.vectors import Vector, vector_of


@contextmanager
def as_problems(world: World, path: str) -> Iterator[None]:
    try:
        yield
    except Corrupted as error:
        raise corrupted(world, path, str(error)) from None
    except NoSuchLocation as error:
        raise Problem("Invalid_Location.Error", *error.args) from None


class Connection:
    """An `Excel_Workbook`. It follows changes to its file, and keeps the last content if the file goes away."""

    def __init__(self, path: str, is_xls: bool | None) -> None:
        self.path, self.is_xls = path, is_xls
        self.is_closed = False
        self.loaded: Workbook | None = None
        self.signature: object = None

    def workbook(self, world: World) -> Workbook:
        if self.is_closed:
            raise Problem("Base.Errors.Illegal_State.Illegal_State.Error", "The workbook is closed.", None)
        signature = self.signature
        with suppress(OSError, ValueError):
            status = os.stat(self.path)
            signature = status.st_ino, status.st_size, status.st_mtime_ns
        if self.loaded is None or signature != self.signature:
            with as_problems(world, self.path):
                self.loaded, self.signature = Workbook(content(world, self.path), self.is_xls), signature
        return self.loaded


@operation
def connect(world: World, path: str, is_xls: bool | None) -> object:
    connection = Connection(path, is_xls)
    connection.workbook(world)
    return connection


@builtin
def close(connection: Connection) -> None:
    connection.is_closed, connection.loaded = True, None


@operation
def is_xls(world: World, connection: Connection) -> object:
    return connection.workbook(world).is_xls


@operation
def sheet_names(world: World, connection: Connection) -> object:
    return vector_of(list(connection.workbook(world).sheet_names))


@operation
def named_ranges(world: World, connection: Connection) -> object:
    with as_problems(world, connection.path):
        return vector_of(list(connection.workbook(world).named_ranges))


def is_all_text(row: list[Any]) -> bool:
    return all(cell is None or type(cell) is str for cell in row)


def header_of(cells: Grid, columns: range, given: bool | None) -> list[str] | None:
    """Unless told, the first row is one if it has only text and the second has something else."""
    if given is None:
        given = len(cells) > 1 and any(cells[0]) and is_all_text(cells[0]) and not is_all_text(cells[1])
    if not given or not cells:
        return None
    texts = [
        str(int(cell)) if type(cell) is float and cell.is_integer() else str(getattr(cell, "value", cell or ""))
        for cell in cells[0]
    ]
    return [text or column_name(column + 1) for text, column in zip(texts, columns, strict=True)]


def _note_title(problems: Problems, cells: Grid, rows: range) -> None:
    """The table stays what Enso gives, since programs name its columns A, B and so on."""
    filled = [
        (at, row)
        for at, row in enumerate(cells[: 2 * sniffing.MOST_TITLE_ROWS])
        if any(cell is not None for cell in row)
    ]
    counts = [sum(cell is not None for cell in row) for _, row in filled]

    def is_header(index: int) -> bool:
        return header_of([row for _, row in filled[index : index + 2]], range(len(cells[0])), None) is not None

    index = sniffing.title_length(counts, max(counts, default=0), is_header)
    if filled and filled[index][0] > 0 and is_header(index):
        above = rows.start + filled[index][0]
        problems.warn(
            irregularity(
                f"The header seems to be in row {above + 1}. To use it, read with `..Sheet skip_rows={above}`."
            )
        )


def _read(problems: Problems, book: Workbook, area: Area, given: bool | None, skip: int, limit: int | None) -> Table:
    grid = book.grid(area.sheet)
    if area.is_anchor:
        area, skip = Area(area.sheet, (area.top or 1) + skip, area.left, is_anchor=True), 0
    rows, columns = workbooks.bounds(grid, area)
    rows = rows[skip : None if limit is None else skip + limit + 2]
    if not columns:
        raise Problem("Empty_Sheet.Error")
    cells = workbooks.cut(grid, rows, columns)
    header = header_of(cells, columns, given)
    if header is None and given is None and area.top is None:
        _note_title(problems, cells, rows)
    unique, cells = UniqueNames(), cells[header is not None :][:limit]
    names = unique.add_all(header or [column_name(column + 1) for column in columns])
    table = Table([column_from(problems, name, [row[at] for row in cells]) for at, name in enumerate(names)])
    unique.report(problems)
    return table


@operation
def read(
    world: World,
    connection: Connection,
    kind: str,
    location: int | str | Area,
    headers: object,
    skip: int,
    limit: int | None,
    on_problems: object,
) -> object:
    """`kind` says whether the location is a `sheet`, a `range`, or `either`."""
    problems, book = Problems(world, on_problems), connection.workbook(world)
    with as_problems(world, connection.path):
        area = area_at(book, kind, location)
        return problems.attach(_read(problems, book, area, has_header(headers), max(skip, 0), limit and max(limit, 0)))


def area_at(book: Workbook, kind: str, location: int | str | Area) -> Area:
    if isinstance(location, Area):
        return location
    is_sheet = isinstance(location, int) or kind == "sheet" or (kind == "either" and book.find_sheet(location))
    return Area(book.sheet(location)) if is_sheet else book.area(str(location))


@operation
def parse_address(world: World, address: str) -> object:
    try:
        return addresses.parse_address(address)
    except ValueError as error:
        raise illegal_argument(str(error)) from None


@operation
def area_between(world: World, sheet: str, rows: Vector, columns: Vector) -> object:
    try:
        return addresses.area_between(sheet, guest.items(rows), guest.items(columns))
    except ValueError as error:
        raise illegal_argument(str(error)) from None


@builtin
def area_part(area: Area, name: str) -> object:
    return getattr(area, name)
