"""Changing the cells of an existing xlsx file.

Libraries that load and save a whole workbook drop what they do not model: shapes, slicers, and the stored results of
formulas. So only the XML of the sheet that is written is edited here, and the other parts are copied as they are.
"""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from datetime import datetime
from typing import Any

from lxml import etree

from interp.builtins.table.formats.addresses import column_name, column_number
from interp.builtins.table.formats.cells import NUMBER_FORMATS, serial_number
from interp.builtins.table.formats.workbooks import Grid

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_BOOK, _LINKS, _STYLES, _TYPES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml", "[Content_Types].xml"
_BUILT_IN_TIME_FORMATS = {*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59)}
_FIRST_CUSTOM_FORMAT = 164
_AFTER_CALCULATION = ("oleSize", "customWorkbookViews", "pivotCaches", "webPublishing", "fileRecoveryPr", "extLst")
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


class CannotEdit(Exception):
    """The message says why."""


def _add(parent: Any, tag: str, /, **attributes: str) -> Any:
    return etree.SubElement(parent, f"{parent.tag[: parent.tag.index('}') + 1]}{tag}", attributes)


class Package:
    def __init__(self, data: bytes) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(data))
        self.trees: dict[str, Any] = {}
        self.dropped: set[str] = set()
        self.styles: dict[type, str] = {}
        self.time_styles = self._find_time_styles()
        properties = self.tree(_BOOK).find("{*}workbookPr")
        self.counts_from_1904 = properties is not None and properties.get("date1904") in ("1", "true")

    def tree(self, part: str) -> Any:
        if part not in self.trees:
            try:
                parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
                self.trees[part] = etree.fromstring(self.archive.read(part), parser)
            except (KeyError, etree.XMLSyntaxError):
                raise CannotEdit(f"its part {part} is missing or malformed") from None
        return self.trees[part]

    def _sheet_part(self, name: str) -> str:
        entry = next(sheet for sheet in self.tree(_BOOK).find("{*}sheets") if sheet.get("name") == name)
        key = next(value for attribute, value in entry.items() if attribute.endswith("}id"))
        target = next(link.get("Target") for link in self.tree(_LINKS) if link.get("Id") == key)
        return posixpath.normpath(posixpath.join("/xl", target))[1:]

    def add_sheet(self, name: str, at_start: bool) -> None:
        book, links = self.tree(_BOOK), self.tree(_LINKS)
        sheets = book.find("{*}sheets")
        number = max(int(sheet.get("sheetId")) for sheet in sheets) + 1
        taken = {*self.archive.namelist(), *(link.get("Id") for link in links)}
        while {part := f"xl/worksheets/sheet{number}.xml", key := f"rId{number}"} & taken:
            number += 1
        _add(links, "Relationship", Id=key, Type=f"{_RELATIONS}/worksheet", Target=part.removeprefix("xl/"))
        _add(self.tree(_TYPES), "Override", PartName=f"/{part}", ContentType=_SHEET_TYPE)
        entry = _add(sheets, "sheet", name=name, sheetId=str(number))
        entry.set(f"{{{_RELATIONS}}}id", key)
        if at_start:
            sheets.insert(0, entry)
            for scoped in book.iterfind(".//{*}definedName[@localSheetId]"):
                scoped.set("localSheetId", str(int(scoped.get("localSheetId")) + 1))
        self.empty_sheet(name)

    def empty_sheet(self, name: str) -> None:
        part = self._sheet_part(name)
        self.trees[part] = etree.fromstring(f'<worksheet xmlns="{_MAIN}"><sheetData/></worksheet>')
        self.dropped.add("{}/_rels/{}.rels".format(*posixpath.split(part)))

    def write(self, name: str, top: int, left: int, grid: Grid) -> None:
        """Sets the cells from a corner on, which counts from 0. They keep their styles, where those fit."""
        sheet = self.tree(self._sheet_part(name))
        for extent in sheet.findall("{*}dimension"):
            sheet.remove(extent)
        data = sheet.find("{*}sheetData")
        rows = _numbered(data, int)
        letters = [column_name(left + index + 1) for index in range(len(grid[0]) if grid else 0)]
        for number, values in enumerate(grid, top + 1):
            row = rows[number] = rows[number] if number in rows else _add(data, "row", r=str(number))
            row.attrib.pop("spans", None)
            cells = _numbered(row, lambda address: column_number(address.rstrip("0123456789")))
            for column, (letter, value) in enumerate(zip(letters, values, strict=True), left + 1):
                if value is not None and column not in cells:
                    cells[column] = _add(row, "c")
                if column in cells:
                    self._set(cells[column], f"{letter}{number}", value)
            row[:] = [cells[column] for column in sorted(cells)]
        data[:] = [rows[number] for number in sorted(rows)]
        shared = data.findall(".//{*}f[@t='shared']")
        if {formula.get("si") for formula in shared} != {formula.get("si") for formula in shared if formula.text}:
            raise CannotEdit("the range covers the start of a formula that is filled into cells outside it")

    def _set(self, cell: Any, address: str, value: Any) -> None:
        style = cell.get("s")
        cell.clear()
        cell.set("r", address)
        if type(value) is str:
            cell.set("t", "inlineStr")
            text = _add(_add(cell, "is"), "t")
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            text.text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        elif type(value) is bool:
            cell.set("t", "b")
            _add(cell, "v").text = str(int(value))
        elif type(value) in NUMBER_FORMATS:
            style = style if style in self.time_styles else self._style_for(type(value))
            epoch = datetime(1904, 1, 1) if self.counts_from_1904 else None
            _add(cell, "v").text = repr(serial_number(value, epoch))
        elif value is not None:
            style = None if style in self.time_styles else style
            _add(cell, "v").text = repr(value)
        if style is not None:
            cell.set("s", style)

    def _find_time_styles(self) -> set[str]:
        styles, formats = self.tree(_STYLES), set(_BUILT_IN_TIME_FORMATS)
        for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
            if re.search("(?i)[dmyhs]", re.sub(r'"[^"]*"|\[[^]]*]|[\\_].', "", custom.get("formatCode", ""))):
                formats.add(int(custom.get("numFmtId")))
        listed = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(index) for index, style in listed if int(style.get("numFmtId", 0)) in formats}

    def _style_for(self, kind: type) -> str:
        if kind not in self.styles:
            styles = self.tree(_STYLES)
            if (formats := styles.find("{*}numFmts")) is None:
                styles.insert(0, formats := _add(styles, "numFmts"))
            known = {custom.get("formatCode"): custom.get("numFmtId") for custom in formats}
            key = known.get(NUMBER_FORMATS[kind])
            if key is None:
                key = str(max([_FIRST_CUSTOM_FORMAT, *(int(custom.get("numFmtId")) + 1 for custom in formats)]))
                _add(formats, "numFmt", numFmtId=key, formatCode=NUMBER_FORMATS[kind])
            listed = styles.find("{*}cellXfs")
            wanted = dict(numFmtId=key, fontId="0", fillId="0", borderId="0", xfId="0", applyNumberFormat="1")
            same = next((style for style in listed if dict(style.attrib) == wanted and not len(style)), None)
            self.styles[kind] = str(listed.index(_add(listed, "xf", **wanted) if same is None else same))
            for group in (formats, listed):
                group.set("count", str(len(group)))
        return self.styles[kind]

    def _ask_for_recalculation(self) -> None:
        """The list of the cells that have formulas is out of date too. Excel makes a new one."""
        self.dropped.add("xl/calcChain.xml")
        for index in (self.tree(_LINKS), self.tree(_TYPES)):
            index[:] = [
                entry for entry in index if not any(value.endswith("calcChain.xml") for value in entry.values())
            ]
        book = self.tree(_BOOK)
        if (settings := book.find("{*}calcPr")) is None:
            later = [child for child in book if child.tag.rpartition("}")[2] in _AFTER_CALCULATION]
            settings = _add(book, "calcPr")
            if later:
                later[0].addprevious(settings)
        settings.set("fullCalcOnLoad", "1")

    def to_bytes(self) -> bytes:
        self._ask_for_recalculation()
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            for part in dict.fromkeys([*self.archive.namelist(), *self.trees]):
                if part in self.trees:
                    archive.writestr(part, etree.tostring(self.trees[part], encoding="UTF-8", standalone=True))
                elif part not in self.dropped:
                    archive.writestr(part, self.archive.read(part))
        return output.getvalue()


def _numbered(parent: Any, number_of: Any) -> dict[int, Any]:
    """The rows of a sheet or the cells of a row, by their positions."""
    if any(child.get("r") is None for child in parent):
        raise CannotEdit("its cells have no addresses")
    return {number_of(child.get("r")): child for child in parent}
