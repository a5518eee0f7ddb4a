"""Records to a segment. `schema` describes the format."""

from __future__ import annotations

from binascii import crc32
from struct import pack

from interp.ir.record import Lazy, LazyMap, Record
from interp.modules.cache import schema
from interp.modules.cache.decoding import StoredLazy, StoredTable
from interp.modules.cache.schema import CELL_HEAD, CHECKSUM, SEGMENT_HEAD, WORD_LIMIT, Layout, text_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

_CONSTANT_WORDS = {value: word for word, value in schema.CONSTANTS.items()}
_LAYOUTS = {cls: (tag, Layout(cls)) for tag, cls in enumerate(schema.CLASSES, schema.FIRST_RECORD)}


def encode(key: str, root: Record) -> bytes:
    """A segment that only `key` opens. Equal records give equal bytes."""
    encoder = _Encoder()
    return encoder.seal(key, encoder.word(root))


def _packed(words: Iterable[int]) -> bytes:
    listed = list(words)
    return pack(f"<{len(listed)}I", *listed)


class _Encoder:
    def __init__(self) -> None:
        self._data = bytearray(SEGMENT_HEAD.size)
        self._cells: dict[bytes, int] = {}
        # Texts by value and records by identity: a graph costs its size, not that of the tree it unfolds to.
        self._seen: dict[Record | str, int] = {}

    def word(self, value: Any) -> int:
        return _WRITERS[type(value)](self, value)

    def seal(self, key: str, root: int) -> bytes:
        data, salt = self._data, crc32(self._data)
        for cell, offset in self._cells.items():
            CHECKSUM.pack_into(data, offset, crc32(cell[CHECKSUM.size :], salt ^ offset))
        SEGMENT_HEAD.pack_into(data, 0, crc32(text_bytes(key) + _packed((salt, root))), salt, root)
        return bytes(data)

    def _cell(self, tag: int, payload: bytes) -> int:
        cell = CELL_HEAD.pack(0, len(payload), tag) + payload
        offset = self._cells.get(cell)
        if offset is None:
            offset = self._cells[cell] = len(self._data)
            self._data += cell
        return offset << 2 | schema.CELL

    def _constant(self, value: bool | None) -> int:
        return _CONSTANT_WORDS[value]

    def _integer(self, value: int) -> int:
        if 0 <= value < WORD_LIMIT:
            return value << 2 | schema.SMALL_INTEGER
        return self._cell(schema.INTEGER, value.to_bytes(value.bit_length() // 8 + 1, "little", signed=True))

    def _float(self, value: float) -> int:
        return self._cell(schema.FLOAT, schema.DOUBLE.pack(value))

    def _text(self, value: str) -> int:
        if value not in self._seen:
            self._seen[value] = self._cell(schema.TEXT, text_bytes(value))
        return self._seen[value]

    def _tuple(self, value: tuple[object, ...]) -> int:
        return self._cell(schema.TUPLE, _packed([self.word(item) for item in value])) if value else _CONSTANT_WORDS[()]

    def _lazy(self, value: Lazy[object]) -> int:
        word = self.word(value.load())
        return (self._cell(schema.TUPLE, b"") if word == _CONSTANT_WORDS[()] else word) | schema.LAZY

    def _table(self, table: Mapping[str, object]) -> int:
        items = list(table.items())
        hashes = [crc32(text_bytes(name)) for name, _ in items]
        words = [self.word(part) for item in items for part in item]
        return self._cell(schema.TABLE, _packed(hashes + words))

    def _record(self, value: Any) -> int:
        word = self._seen.get(value)
        if word is None:
            tag, layout = _LAYOUTS[type(value)]
            words = [self.word(getattr(value, field)) for field in layout.word_fields]
            if layout.has_span:
                words += getattr(value, value.fields[-1])
            word = self._seen[value] = self._cell(tag, layout.payload.pack(*words))
        return word


_WRITERS: dict[type, Callable[[_Encoder, Any], int]] = {
    type(None): _Encoder._constant,
    bool: _Encoder._constant,
    int: _Encoder._integer,
    float: _Encoder._float,
    str: _Encoder._text,
    tuple: _Encoder._tuple,
    Lazy: _Encoder._lazy,
    StoredLazy: _Encoder._lazy,
    LazyMap: _Encoder._table,
    StoredTable: _Encoder._table,
    **dict.fromkeys(schema.CLASSES, _Encoder._record),
}
