"""The binary form of records, derived from their declarations.

A *segment* holds one record and all that it refers to. It is self-contained, so a writer can copy it from
one cache file to the next without decoding it.

    segment   checksum of the key and the next two fields | salt | root word | cells...
    cell      checksum | payload size | tag | payload

A *word* is 32 bits: a small integer, a constant, the offset of a cell, or the offset of a cell behind a
`Lazy`. A record's payload is one word per declared field, except that a final `Span` is stored in place.
Equal cells are stored once. A cell's checksum is seeded with its offset and with the salt, itself a
checksum of the whole segment, so a sound cell from another place or an older file is rejected too.
"""

from __future__ import annotations

import sys
from _struct import Struct

from interp.ir import diagnostics, outline, tree
from interp.ir.record import Record
from interp.modules import shapes
from interp.modules.cache import entries
from interp.modules.files import digest, own_sources

SEGMENT_HEAD = Struct("<III")
CELL_HEAD = Struct("<IIB")
CHECKSUM = Struct("<I")
DOUBLE = Struct("<d")

# The low two bits of a word.
CELL, SMALL_INTEGER, LAZY, CONSTANT = range(4)
CONSTANTS = {0 << 2 | CONSTANT: None, 1 << 2 | CONSTANT: False, 2 << 2 | CONSTANT: True, 3 << 2 | CONSTANT: ()}
WORD_LIMIT = 1 << 30

# The tag of a cell. A record's tag is FIRST_RECORD plus the place of its class in CLASSES.
TEXT, TUPLE, TABLE, INTEGER, FLOAT, FIRST_RECORD = range(6)

CLASSES: list[type[Record]] = [
    value
    for module in (tree, outline, diagnostics, shapes, entries)
    for value in vars(module).values()
    if isinstance(value, type) and issubclass(value, Record) and value.__module__ == module.__name__
]


class Layout:
    """The payload of one record class."""

    def __init__(self, cls: type[Record]) -> None:
        self.cls = cls
        self.has_span = bool(cls.fields) and cls.__annotations__.get(cls.fields[-1]) == "Span"
        self.word_fields = cls.fields[:-1] if self.has_span else cls.fields
        self.payload = Struct(f"<{len(self.word_fields) + 4 * self.has_span}I")


def text_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def version() -> str:
    """Changes with Python, and with any file of the code that declares, produces or stores IR."""
    return digest(repr((sys.version, own_sources(("syntax", "ir", "modules")))).encode())
