"""Writing the older, binary workbooks. No library edits one in place, so it is made anew from its values."""

from __future__ import annotations

import io
from datetime import timedelta
from typing import Any

from interp.builtins.table.formats.cells import NUMBER_FORMATS, serial_number
from interp.builtins.table.formats.workbooks import Grid, Workbook

_AUTHOR = "interp: values only"
"""Excel replaces it when it saves, so it marks a file that has nothing else to lose."""


def is_ours(data: bytes) -> bool:
    return _AUTHOR.encode() in data


class Values:
    """Does for xls what `xlsx_editing.Package` does."""

    def __init__(self, book: Workbook | None) -> None:
        self.sheets: dict[str, dict[tuple[int, int], Any]] = {}
        for name in book.sheet_names if book else ():
            self.empty_sheet(name)
            self.write(name, 0, 0, book.grid(name))  # type: ignore[union-attr]

    def add_sheet(self, name: str, at_start: bool) -> None:
        self.sheets = {name: {}, **self.sheets} if at_start else {**self.sheets, name: {}}

    def empty_sheet(self, name: str) -> None:
        self.sheets[name] = {}

    def write(self, name: str, top: int, left: int, grid: Grid) -> None:
        for row, values in enumerate(grid, top):
            self.sheets[name].update(((row, column), value) for column, value in enumerate(values, left))

    def to_bytes(self) -> bytes:
        import xlwt

        book, output = xlwt.Workbook(), io.BytesIO()
        book.owner = _AUTHOR
        styles = {kind: xlwt.easyxf(num_format_str=code) for kind, code in NUMBER_FORMATS.items()}
        duration = xlwt.easyxf(num_format_str="[h]:mm:ss")
        for name, cells in self.sheets.items():
            sheet = book.add_sheet(name)
            for (row, column), value in cells.items():
                if type(value) in styles:
                    sheet.write(row, column, serial_number(value), styles[type(value)])
                elif type(value) is timedelta:
                    sheet.write(row, column, value / timedelta(days=1), duration)
                elif value is not None:
                    sheet.write(row, column, getattr(value, "value", value))  # an error such as #N/A has its text
        book.save(output)
        return output.getvalue()
