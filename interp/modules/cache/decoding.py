"""A segment to records, on demand. `schema` describes the format.

Reading only ever builds tuples, texts, numbers and instances of the schema's classes, and every cell is
checked before it is believed.
"""

from __future__ import annotations

import struct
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
            return _Decoder(self)[word]
        except Corrupt:
            if self.repair is None:
                raise
        self.data = memoryview(self.repair())
        return _Decoder(self)[word]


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
    """A `LazyTable` in a segment: the hashes of all its names, then a pair of words for each entry."""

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

    def __init__(self, segment: Segment) -> None:
        self.update(schema.CONSTANTS)
        self.segment = segment

    def __missing__(self, word: int) -> Any:
        offset, kind, segment = word >> 2, word & 3, self.segment
        if kind:
            value: Any = offset if kind == SMALL_INTEGER else StoredLazy(segment, offset << 2)
        else:
            data = segment.data
            try:
                checksum, size, tag = CELL_HEAD.unpack_from(data, offset)
            except struct.error:
                raise Corrupt("a record lies outside its segment") from None
            start = offset + CELL_HEAD.size
            if checksum != crc32(data[offset + CHECKSUM.size : start + size], segment.salt ^ offset):
                raise Corrupt("a record fails its checksum")
            value = (_READERS.get(tag) or _record_reader(tag))(self, data[start : start + size])
        self[word] = value
        return value


def _text(decoder: _Decoder, payload: memoryview) -> str:
    text = str(payload, "utf-8", "surrogatepass")
    return intern(text) if len(text) <= _LONGEST_NAME else text


def _tuple(decoder: _Decoder, payload: memoryview) -> tuple[Any, ...]:
    return tuple([decoder[word] for (word,) in CHECKSUM.iter_unpack(payload)])


def _record_reader(tag: int) -> Reader:
    """Derives the reader of a class when its first instance is met."""
    layout = Layout(schema.CLASSES[tag - schema.FIRST_RECORD])
    cls, fields, unpack, new = layout.cls, layout.word_fields, layout.payload.unpack, object.__new__
    span = cls.fields[-1] if layout.has_span else None

    def read(decoder: _Decoder, payload: memoryview) -> Any:
        words, record = unpack(payload), new(cls)
        values = record.__dict__
        index = 0
        for field in fields:
            values[field] = decoder[words[index]]
            index += 1
        if span:
            values[span] = words[index:]
        return record

    _READERS[tag] = read
    return read


_READERS: dict[int, Reader] = {
    schema.TEXT: _text,
    schema.TUPLE: _tuple,
    schema.TABLE: lambda decoder, payload: StoredTable(decoder.segment, bytes(payload)),
    schema.INTEGER: lambda decoder, payload: int.from_bytes(payload, "little", signed=True),
    schema.FLOAT: lambda decoder, payload: schema.DOUBLE.unpack(payload)[0],
}
