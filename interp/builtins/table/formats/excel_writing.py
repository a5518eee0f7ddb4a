"""Writing a table to a sheet or a range of a workbook."""

from __future__ import annotations

import io
import re
from dataclasses import dataclass
from typing import Any

from interp.builtins.table.formats import workbooks, xls_editing
from interp.builtins.table.formats.addresses import LAST_COLUMN, LAST_ROW, Area
from interp.builtins.table.formats.cells import NUMBER_FORMATS, cells_of, serial_number
from interp.builtins.table.formats.delimited import has_header
from interp.builtins.table.formats.excel_reading import area_at, as_problems, header_of, is_all_text
from interp.builtins.table.formats.matching import matched
from interp.builtins.table.formats.sources import existing_content, irregularity
from interp.builtins.table.formats.workbooks import Grid, NoSuchLocation, Workbook
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation
from interp.builtins.table.tables import Table
from interp.nodes.world import World

_XLS_SIZE = 65_536, 256
_SHEET_NAME = re.compile(r"(?!')[^\[\]:*?/\\\x00-\x1f]{1,31}(?<!')")


@dataclass
class Request:
    problems: Problems
    table: Table
    header: bool | None
    skip: int
    appends: bool
    by_name: bool
    is_xls: bool

    def cells(self, table: Table, with_header: bool) -> Grid:
        rows = zip(*[cells_of(self.problems, column) for column in table.columns], strict=True)
        return [table.names] * with_header + list(map(list, rows))

    def check_room(self, top: int, left: int, with_header: bool, area: Area) -> None:
        bottom, right = _XLS_SIZE if self.is_xls else (LAST_ROW, LAST_COLUMN)
        if not area.is_anchor:
            bottom, right = min(bottom, area.bottom or bottom), min(right, area.right or right)
        height, width = self.table.row_count + with_header, len(self.table.columns)
        if top + height > bottom or left + width > right:
            room = f"{max(bottom - top, 0):,} rows and {right - left:,} columns"
            raise Problem(
                "Range_Exceeded.Error",
                f"The table needs {height:,} rows and {width:,} columns, but there is room for {room}.",
            )


def _check_free(grid: Grid, top: int, left: int, cells: Grid, cleared: tuple[range, range]) -> None:
    columns = range(left, left + len(cells[0]) if cells else left)
    for row in range(top, min(top + len(cells), len(grid))):
        for column in columns[: max(0, len(grid[row]) - left)]:
            if grid[row][column] is not None and not (row in cleared[0] and column in cleared[1]):
                raise Problem("Existing_Data.Error", f"The table would overwrite other data, in row {row + 1}.")


def _placed(request: Request, grid: Grid, area: Area) -> tuple[int, int, Grid]:
    """The corner to write at, and the cells to write there, with None for those to clear."""
    rows, columns = workbooks.bounds(grid, area)
    top, left = rows.start + request.skip, columns.start
    old = workbooks.cut(grid, range(top, min(rows.stop, len(grid))), columns[: len(grid[0]) if grid else 0])
    while old and all(cell is None for cell in old[-1]):
        old.pop()
    with_header = not old or is_all_text(old[0]) if request.header is None else request.header
    if request.appends and old:
        width = len(old[0])
        while all(row[width - 1] is None for row in old):
            width -= 1
        header = header_of([row[:width] for row in old[:1]], columns[:width], with_header)
        table, top = matched(request.table, header, width, request.by_name), top + len(old)  # type: ignore[arg-type]
        request.check_room(top, left, False, area)
        _check_free(grid, top, left, cells := request.cells(table, False), (range(0), range(0)))
        return top, left, cells
    request.check_room(top, left, with_header, area)
    _check_free(grid, top, left, cells := request.cells(request.table, with_header), (rows, columns))
    shape = range(max(len(cells), len(old))), range(max(len(request.table.columns), len(old[0]) if old else 0))
    return top, left, workbooks.cut(cells, *shape)


def _new_workbook(name: str, top: int, cells: Grid) -> bytes:
    import xlsxwriter

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True, "use_zip64": True}) as book:
        sheet = book.add_worksheet(name)
        styles = {kind: book.add_format({"num_format": code}) for kind, code in NUMBER_FORMATS.items()}
        # `write` would make a formula of "=1+1" and a link of an address, so each type has its own call.
        writers: dict[type, Any] = {str: sheet.write_string, bool: sheet.write_boolean}
        for row, values in enumerate(cells, top):
            for column, value in enumerate(values):
                if type(value) in styles:
                    sheet.write_number(row, column, serial_number(value), styles[type(value)])
                elif value is not None:
                    writers.get(type(value), sheet.write_number)(row, column, _exact(value))
    return output.getvalue()


class _Exact(float):
    """XlsxWriter formats a number with 16 digits, and a float may need 17."""

    def __format__(self, specification: str) -> str:
        return repr(float(self))


def _exact(value: Any) -> Any:
    return _Exact(value) if type(value) is float else value


def _new_sheet_name(location: int | str, taken: list[str]) -> str:
    if isinstance(location, int):
        if location not in (0, len(taken) + 1):
            raise NoSuchLocation(str(location), f"Sheet {location} cannot follow the {len(taken)} that there are.")
        used = {name.casefold() for name in taken}
        return next(f"Sheet{n}" for n in range(len(taken) + 1, 2 * len(taken) + 2) if f"sheet{n}" not in used)
    if not _SHEET_NAME.fullmatch(location):
        raise illegal_argument(f"A sheet's name has 1 to 31 characters, and none of []:*?/\\, but got '{location}'.")
    return location


def _edited(request: Request, book: Workbook | None, editor: Any, kind: str, location: Any) -> bytes:
    names, grid = book.sheet_names if book else [], []
    exists = book and (
        1 <= location <= len(names) if type(location) is int else kind != "sheet" or book.find_sheet(location)
    )
    if book and exists:
        area = area_at(book, kind, location)
        name = book.sheet(area.sheet)
        grid = book.grid(name)
        if kind == "sheet" and not request.appends:
            editor.empty_sheet(name)
    else:
        area = Area(name := _new_sheet_name(location, names))
        editor.add_sheet(name, at_start=location == 0)
    editor.write(name, *_placed(request, grid, area))
    return editor.to_bytes()  # type: ignore[no-any-return]


def _written(request: Request, old: bytes, kind: str, location: Any) -> bytes:
    if not old and kind != "sheet":
        shown = location.address if isinstance(location, Area) else location
        raise NoSuchLocation(shown, f"The range {shown} needs an existing workbook.")
    book = Workbook(old, request.is_xls) if old else None
    if request.is_xls:
        if old and not xls_editing.is_ours(old):
            message = (
                "Only the values of the xls file were kept, not its formulas, names or styles. Its backup has those."
            )
            request.problems.warn(irregularity(message))
        return _edited(request, book, xls_editing.Values(book), kind, location)
    if book is None:
        name = _new_sheet_name(location, [])
        top, _, cells = _placed(request, [], Area(name))
        return _new_workbook(name, top, cells)
    from interp.builtins.table.formats.xlsx_editing import CannotEdit, Package

    try:
        return _edited(request, book, Package(old), kind, location)
    except CannotEdit as error:
        raise illegal_argument(f"The workbook cannot be changed, because {error}.") from None


@operation
def to_bytes(
    world: World,
    table: Table,
    path: str,
    is_xls: bool,
    kind: str,
    location: int | str | Area,
    headers: object,
    skip: int,
    appends: bool,
    by_name: bool,
    on_problems: object,
) -> object:
    """The workbook at `path`, or a new one, with the table in a `sheet` or a `range`."""
    request = Request(Problems(world, on_problems), table, has_header(headers), max(skip, 0), appends, by_name, is_xls)
    with as_problems(world, path):
        return request.problems.attach(_written(request, existing_content(world, path), kind, location))


@operation
def needs_backup(world: World, path: str) -> object:
    """Whether rewriting an xls file may lose more than the cells that are replaced."""
    old = existing_content(world, path)
    return bool(old) and not xls_editing.is_ours(old)
