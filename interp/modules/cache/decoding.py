"""A segment to records, on demand. `schema` describes the format.

Reading only ever builds tuples, texts, numbers and instances of the schema's classes, and every cell is
checked before it is believed.
"""

from __future__ import annotations

import _struct as struct
from _collections_abc import Mapping  # loaded already, unlike `collections`
from binascii import crc32
from sys import intern

from interp.modules.cache import schema
from interp.modules.cache.schema import CELL_HEAD, CHECKSUM, SEGMENT_HEAD, SMALL_INTEGER, Layout, text_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Reader = Callable[["_Decoder", memoryview], Any]

_LONGEST_NAME = 64  # longer texts are not worth interning
_PAIR = struct.Struct("<II")
_CHECKED = CHECKSUM.size  # where the part of a cell that its checksum covers starts
_PAYLOAD = CELL_HEAD.size - _CHECKED  # within that part
_cell_head = CELL_HEAD.unpack_from


class Corrupt(Exception):
    """The bytes are not those that were written."""


class Segment:
    def __init__(self, key: str, data: bytes | memoryview) -> None:
        self.data = memoryview(data)
        if len(data) < SEGMENT_HEAD.size:
            raise Corrupt("a segment is cut short")
        checksum, self.salt, self._root = SEGMENT_HEAD.unpack_from(data)
        if checksum != crc32(self.data[CHECKSUM.size : SEGMENT_HEAD.size], crc32(text_bytes(key))):
            raise Corrupt("a segment's head fails its checksum")
        self.on_load: Callable[[object], None] | None = None
        # Gives the segment's bytes anew. Damage behind a lazy reference shows only when the program is
        # already running, and because encoding is deterministic, the old offsets hold in the new bytes.
        self.repair: Callable[[], bytes] | None = None

    def root(self) -> Any:
        return self.decode(self._root)

    def decode(self, word: int) -> Any:
        try:
            return self._decoder()[word]
        except Corrupt:
            if self.repair is None:
                raise
        self.data = memoryview(self.repair())
        return self._decoder()[word]

    def _decoder(self) -> _Decoder:
        decoder = _Decoder(schema.CONSTANTS)
        decoder.segment = self
        return decoder


class StoredLazy:
    """A `Lazy` in a segment. It keeps nothing, so what it loads is freed when its user lets go."""

    __slots__ = ("_segment", "_word")

    def __init__(self, segment: Segment, word: int) -> None:
        self._segment = segment
        self._word = word

    def load(self) -> Any:
        value = self._segment.decode(self._word)
        if self._segment.on_load is not None:
            self._segment.on_load(value)
        return value


class StoredTable(Mapping):  # type: ignore[type-arg]
    """A `LazyMap` in a segment: the hashes of all its names, then a pair of words for each entry."""

    def __init__(self, segment: Segment, payload: bytes) -> None:
        self._segment = segment
        self._payload = payload
        self._size = len(payload) // (CHECKSUM.size + _PAIR.size)
        self._words: dict[str, int | None] = {}
        self._values: dict[int, Any] = {}

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[str]:
        for index in range(self._size):
            name, self._words[name] = self._entry(index)
            yield name

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._find(name) is not None

    def __getitem__(self, name: str) -> Any:
        word = self._find(name)
        if word is None:
            raise KeyError(name)
        if word not in self._values:
            self._values[word] = self._segment.decode(word)
        return self._values[word]

    def _entry(self, index: int) -> tuple[str, int]:
        name, word = _PAIR.unpack_from(self._payload, self._size * CHECKSUM.size + index * _PAIR.size)
        return self._segment.decode(name), word

    def _find(self, name: str) -> int | None:
        if name not in self._words:
            self._words[name] = self._search(name)
        return self._words[name]

    def _search(self, name: str) -> int | None:
        wanted, end = CHECKSUM.pack(crc32(text_bytes(name))), self._size * CHECKSUM.size
        at = -1
        while (at := self._payload.find(wanted, at + 1, end)) >= 0:
            found, word = self._entry(at // CHECKSUM.size)
            if found == name:
                return word
        return None


class _Decoder(dict):  # type: ignore[type-arg]
    """Values by word, for one load. What was shared on disk is shared in memory."""

    __slots__ = ("segment",)
    segment: Segment

    def __missing__(self, word: int) -> Any:
        offset, segment = word >> 2, self.segment
        if kind := word & 3:
            return offset if kind == SMALL_INTEGER else self.setdefault(word, StoredLazy(segment, offset << 2))
        data = segment.data
        try:
            checksum, size, tag = _cell_head(data, offset)
        except struct.error:  # type: ignore[attr-defined]
            raise Corrupt("a record lies outside its segment") from None
        cell = data[offset + _CHECKED : offset + _CHECKED + _PAYLOAD + size]
        if checksum != crc32(cell, segment.salt ^ offset):
            raise Corrupt("a record fails its checksum")
        value = self[word] = (_READERS.get(tag) or _record_reader(tag))(self, cell)
        return value


def _text(decoder: _Decoder, cell: memoryview) -> str:
    text = str(cell[_PAYLOAD:], "utf-8", "surrogatepass")
    return intern(text) if len(text) <= _LONGEST_NAME else text


def _tuple(decoder: _Decoder, cell: memoryview) -> tuple[Any, ...]:
    return tuple(map(decoder.__getitem__, struct.unpack_from(f"<{len(cell) // 4 - 1}I", cell, _PAYLOAD)))


def _record_reader(tag: int) -> Reader:
    """Derives the reader of a class when its first instance is met."""
    layout = Layout(schema.CLASSES[tag - schema.FIRST_RECORD])
    cls, unpack, new = layout.cls, layout.payload.unpack_from, object.__new__
    fields = tuple(enumerate(layout.word_fields))
    span = cls.fields[-1] if layout.has_span else None

    def read(decoder: _Decoder, cell: memoryview) -> Any:
        words, record = unpack(cell, _PAYLOAD), new(cls)
        for index, field in fields:
            setattr(record, field, decoder[words[index]])
        if span:
            setattr(record, span, words[-4:])
        return record

    _READERS[tag] = read
    return read


_READERS: dict[int, Reader] = {
    schema.TEXT: _text,
    schema.TUPLE: _tuple,
    schema.TABLE: lambda decoder, cell: StoredTable(decoder.segment, bytes(cell[_PAYLOAD:])),
    schema.INTEGER: lambda decoder, cell: int.from_bytes(cell[_PAYLOAD:], "little", signed=True),
    schema.FLOAT: lambda decoder, cell: schema.DOUBLE.unpack_from(cell, _PAYLOAD)[0],
}
