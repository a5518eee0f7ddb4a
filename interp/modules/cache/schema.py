"""The binary form of records, derived from their declarations.

A *segment* holds one record and all that it refers to. It is self-contained, so a writer can copy it from
one cache file to the next without decoding it.

    segment   checksum of the key and the next two fields | salt | offset of the root's cell | cells...
    cell      checksum | payload size | payload

A *cell* is what is decoded at once: the root, the target of a `Lazy`, or an entry of a `LazyMap`. Its payload is
what `marshal` makes of a list of values, the last of which is the result, and of the indices of those that are names
and of those that are rows. A *row* is a tag and the indices of earlier values, and stands for what is built from them.
Equal values are stored once in a cell, and equal cells once in a segment. A cell's checksum is seeded with its offset
and with the salt, itself a checksum of the whole segment, so a sound cell from another place or an older file is
rejected too.
"""

from __future__ import annotations

import sys
from _struct import Struct

from interp.ir.record import Record
from interp.modules.files import digest, own_sources

SEGMENT_HEAD = Struct("<III")
CELL_HEAD = Struct("<II")
CHECKSUM = OFFSET = Struct("<I")

SEPARATOR = b"\xff"
"""Stands around each of a table's names. UTF-8 has no such byte."""

# The tag of a row. That of a record says which of MODULES declares its class, and where among that module's classes.
TUPLE, LAZY, TABLE = -1, -2, -3
MODULES = (
    "interp.ir.tree",
    "interp.ir.outline",
    "interp.ir.diagnostics",
    "interp.modules.shapes",
    "interp.modules.cache.entries",
)
_classes: dict[str, dict[int, type[Record]]] = {}


def classes_of(module: str) -> dict[int, type[Record]]:
    """By tag. A module is imported only when one of its records is met."""
    if module not in _classes:
        __import__(module)
        members = vars(sys.modules[module]).values()
        own = [one for one in members if isinstance(one, type) and issubclass(one, Record) and one.__module__ == module]
        _classes[module] = {at * len(MODULES) + MODULES.index(module): cls for at, cls in enumerate(own)}
    return _classes[module]


def text_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def version() -> str:
    """Changes with Python, and with any file of the code that declares, produces or stores IR."""
    return digest(repr((sys.version, own_sources(("syntax", "ir", "modules")))).encode())
