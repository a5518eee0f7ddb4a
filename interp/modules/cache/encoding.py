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
    from collections.abc import Mapping
    from typing import Any

_MARSHAL_VERSION = 2  # later ones write a value differently if something else refers to it
_LONGEST_NAME = 64  # longer texts are not worth interning
_NAME, _PLAIN, _ROW = range(3)
_TAGS = {cls: tag for module in schema.MODULES for tag, cls in schema.classes_of(module).items()}


def encode(key: str, root: Record) -> bytes:
    """A segment that only `key` opens. Equal records give equal bytes."""
    encoder = _Encoder()
    return encoder.seal(key, encoder.cell(root))


class _Encoder:
    def __init__(self) -> None:
        self._data = bytearray(SEGMENT_HEAD.size)
        self._cells: dict[bytes, int] = {}
        # Tables here, and records in a cell, by identity: a graph costs its size, not that of the tree it unfolds to.
        self._tables: dict[int, tuple[object, bytes, bytes]] = {}

    def cell(self, value: object) -> int:
        """Gives its offset."""
        payload = _Cell(self).payload(value)
        if payload not in self._cells:
            self._cells[payload] = len(self._data)
            self._data += CELL_HEAD.pack(0, len(payload)) + payload
        return self._cells[payload]

    def table(self, table: Mapping[str, object]) -> tuple[bytes, bytes]:
        if id(table) not in self._tables:
            names = SEPARATOR.join([b"", *map(text_bytes, table), b""])
            self._tables[id(table)] = table, names, b"".join([OFFSET.pack(self.cell(one)) for one in table.values()])
        return self._tables[id(table)][1:]

    def seal(self, key: str, root: int) -> bytes:
        data, salt = self._data, crc32(self._data)
        for payload, offset in self._cells.items():
            CHECKSUM.pack_into(data, offset, crc32(payload, salt ^ offset))
        SEGMENT_HEAD.pack_into(data, 0, crc32(text_bytes(key) + CHECKSUM.pack(salt) + OFFSET.pack(root)), salt, root)
        return bytes(data)


class _Cell:
    """Until all its values are known, each is referred to by its place among those of its kind, and that kind."""

    def __init__(self, encoder: _Encoder) -> None:
        self._encoder = encoder
        self._kinds: tuple[list[Any], ...] = [], [], []
        self._seen: dict[object, int] = {}

    def payload(self, value: object) -> bytes:
        result = self._refer(value)
        names, plain, rows = self._kinds
        starts = 0, len(names), len(names) + len(plain)
        packed: Any = bytes if starts[_ROW] + len(rows) <= 256 else tuple
        rows = [(tag, packed([starts[part & 3] + (part >> 2) for part in parts])) for tag, parts in rows]
        return marshal.dumps((names, plain, rows, starts[result & 3] + (result >> 2)), _MARSHAL_VERSION)

    def _refer(self, value: Any) -> int:
        cls, seen = type(value), self._seen
        if cls is str:
            key, kind = value, _NAME if len(value) <= _LONGEST_NAME else _PLAIN
        elif cls in _TAGS:
            if value not in seen:
                seen[value] = self._row(_TAGS[cls], [getattr(value, field) for field in cls.fields])
            return seen[value]
        elif cls is Lazy or cls is StoredLazy:
            return self._row(schema.LAZY, [self._encoder.cell(value.load())])
        elif cls is LazyMap or cls is StoredTable:
            return self._row(schema.TABLE, self._encoder.table(value))
        elif cls is tuple and not {*map(type, value)} <= {int}:
            return self._row(schema.TUPLE, value)
        else:
            key, kind = (cls, value.hex() if cls is float else value), _PLAIN
        return seen[key] if key in seen else self._add(key, kind, value)

    def _row(self, tag: int, parts: Any) -> int:
        row = tag, tuple([self._refer(part) for part in parts])
        return self._seen[row] if row in self._seen else self._add(row, _ROW, row)

    def _add(self, key: object, kind: int, value: object) -> int:
        self._seen[key] = reference = len(self._kinds[kind]) << 2 | kind
        self._kinds[kind].append(value)
        return reference
