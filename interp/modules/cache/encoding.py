"""Records to a segment. `schema` describes the format."""

from __future__ import annotations

import marshal
from binascii import crc32

from interp.ir.record import Lazy, LazyMap, Record
from interp.modules.cache import schema
from interp.modules.cache.decoding import StoredLazy, StoredTable
from interp.modules.cache.schema import CELL_HEAD, CHECKSUM, OFFSET, SEGMENT_HEAD, SEPARATOR, text_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

_MARSHAL_VERSION = 2  # later ones write a value differently if something else refers to it
_LONGEST_NAME = 64  # longer texts are not worth interning
_TAGS = {cls: tag for module in schema.MODULES for tag, cls in schema.classes_of(module).items()}
_OWN_KEYS = {str, bool, type(None), *_TAGS}
"""No instance of these is equal to a value of another class that is a key as well."""
_INTEGER = {int}


def encode(key: str, root: Record) -> bytes:
    """A segment that only `key` opens. Equal records give equal bytes."""
    encoder = _Encoder()
    return encoder.seal(key, encoder.cell(root))


class _Encoder:
    def __init__(self) -> None:
        self._data = bytearray(SEGMENT_HEAD.size)
        self._cells: dict[bytes, int] = {}
        # By identity, as are records in a cell: a graph costs its size, not that of the tree it unfolds to.
        self._seen: dict[int, tuple[int, object]] = {}

    def cell(self, value: object) -> int:
        """Gives its offset."""
        if id(value) not in self._seen:
            payload = _Cell(self).payload(value)
            if payload not in self._cells:
                self._cells[payload] = len(self._data)
                self._data += CELL_HEAD.pack(0, len(payload)) + payload
            self._seen[id(value)] = self._cells[payload], value
        return self._seen[id(value)][0]

    def table(self, table: Mapping[str, object]) -> tuple[bytes, bytes]:
        names = SEPARATOR.join([b"", *map(text_bytes, table), b""])
        return names, b"".join([OFFSET.pack(self.cell(one)) for one in table.values()])

    def seal(self, key: str, root: int) -> bytes:
        data, salt = self._data, crc32(self._data)
        for payload, offset in self._cells.items():
            CHECKSUM.pack_into(data, offset, crc32(payload, salt ^ offset))
        SEGMENT_HEAD.pack_into(data, 0, crc32(text_bytes(key) + CHECKSUM.pack(salt) + OFFSET.pack(root)), salt, root)
        return bytes(data)


class _Cell:
    def __init__(self, encoder: _Encoder) -> None:
        self._encoder = encoder
        self._values: list[object] = []
        self._names: list[int] = []
        self._rows: list[int] = []
        self._seen: dict[object, int] = {}

    def payload(self, value: object) -> bytes:
        self._indices((value,))
        packed = bytes if len(self._values) <= 256 else tuple
        return marshal.dumps((self._values, packed(self._names), packed(self._rows)), _MARSHAL_VERSION)

    def _indices(self, parts: Iterable[Any]) -> bytes | tuple[int, ...]:
        indices = []
        for part in parts:
            cls = type(part)
            index = self._seen.get(part) if cls in _OWN_KEYS else None
            indices.append(self._add(cls, part) if index is None else index)
        return bytes(indices) if not indices or max(indices) < 256 else tuple(indices)

    def _add(self, cls: type, value: Any) -> int:
        """Gives its index. A value comes after its parts, so the last is the cell's own."""
        key, listed = value, self._rows
        if cls in _TAGS:
            key = _TAGS[cls], self._indices(map(vars(value).__getitem__, value.fields))
        elif cls is tuple and not _INTEGER.issuperset(map(type, value)):
            key = schema.TUPLE, self._indices(value)
        elif cls is Lazy or cls is StoredLazy:
            key = schema.LAZY, self._indices([self._encoder.cell(value.load())])
        elif cls is LazyMap or cls is StoredTable:
            key = schema.TABLE, self._indices(self._encoder.table(value))
        elif cls is str and len(value) <= _LONGEST_NAME:
            listed = self._names
        else:
            key, listed = value if cls in _OWN_KEYS else (cls, value.hex() if cls is float else value), []
        index = self._seen.setdefault(key, len(self._values))
        if index == len(self._values):
            self._values.append(key if listed is self._rows else value)
            listed.append(index)
        if cls in _TAGS:
            self._seen[value] = index
        return index
