"""Records to a segment. `schema` describes the format."""

from __future__ import annotations

import marshal
from _operator import attrgetter
from binascii import crc32

from interp.ir.record import Lazy, LazyMap, Record
from interp.modules.cache import schema
from interp.modules.cache.decoding import StoredLazy, StoredTable
from interp.modules.cache.schema import CELL_HEAD, CHECKSUM, OFFSET, SEGMENT_HEAD, SEPARATOR, text_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

_MARSHAL_VERSION = 2  # later ones write a value differently if something else refers to it
_LONGEST_NAME = 64  # longer texts are not worth interning
_INTEGER = {int}


def _reader(fields: tuple[str, ...]) -> Callable[[Record], Iterable[object]]:
    return attrgetter(*fields) if len(fields) > 1 else lambda record: [getattr(record, name) for name in fields]


_RECORDS = {
    cls: (tag, _reader(cls.fields)) for module in schema.MODULES for tag, cls in schema.classes_of(module).items()
}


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
        """Adds those that are new. A value comes after its parts, so the last is the cell's own."""
        indices, seen, values = [], self._seen, self._values
        for part in parts:
            cls, listed = type(part), None
            if cls is str:
                key, listed = part, self._names if len(part) <= _LONGEST_NAME else None
            elif cls in _RECORDS:
                if part in seen:
                    indices.append(seen[part])
                    continue
                tag, read = _RECORDS[cls]
                key, listed = (tag, self._indices(read(part))), self._rows
            elif cls is bool or part is None:
                key = part
            elif cls is tuple and not (part and type(part[0]) is int and _INTEGER.issuperset(map(type, part))):
                key, listed = ((schema.TUPLE, self._indices(part)), self._rows) if part else (part, None)
            elif cls is Lazy or cls is StoredLazy:
                key, listed = (schema.LAZY, self._indices([self._encoder.cell(part.load())])), self._rows
            elif cls is LazyMap or cls is StoredTable:
                key, listed = (schema.TABLE, self._indices(self._encoder.table(part))), self._rows
            else:
                key = cls, part.hex() if cls is float else part  # Python calls 1, 1.0 and True equal
            index = seen.setdefault(key, len(values))
            if index == len(values):
                values.append(key if listed is self._rows else part)
                if listed is not None:
                    listed.append(index)
            if cls in _RECORDS:
                seen[part] = index
            indices.append(index)
        return bytes(indices) if len(values) <= 256 or max(indices, default=0) < 256 else tuple(indices)
