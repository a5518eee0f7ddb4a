"""A segment to records, on demand. `schema` describes the format.

Every cell is checked before it is believed.
"""

from __future__ import annotations

import _struct as struct
import marshal
from _collections_abc import Mapping  # loaded already, unlike `collections`
from binascii import crc32
from sys import intern

from interp.modules.cache import schema
from interp.modules.cache.schema import CELL_HEAD, CHECKSUM, LAZY, OFFSET, SEGMENT_HEAD, SEPARATOR, TUPLE, text_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


class _Makers(dict):  # type: ignore[type-arg]
    """By tag, what builds a record."""

    def __missing__(self, tag: int) -> Any:
        cls: Any = schema.classes_of(schema.MODULES[tag % len(schema.MODULES)])[tag]
        if (maker := cls.maker()) is None:
            return lambda values, indices: cls(*map(values.__getitem__, indices))
        return self.setdefault(tag, maker)


_makers = _Makers({TUPLE: lambda values, indices: tuple([values[at] for at in indices])})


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

    def decode(self, offset: int) -> Any:
        try:
            payload = self._payload(offset)
        except Corrupt:
            if self.repair is None:
                raise
            self.data = memoryview(self.repair())
            payload = self._payload(offset)
        values, names, rows = marshal.loads(payload)
        for at in names:
            values[at] = intern(values[at])
        for at in rows:
            tag, indices = values[at]
            if tag >= TUPLE:
                values[at] = _makers[tag](values, indices)
            elif tag == LAZY:
                values[at] = StoredLazy(self, values[indices[0]])
            else:
                values[at] = StoredTable(self, values[indices[0]], values[indices[1]])
        return values[-1]

    def _payload(self, offset: int) -> memoryview:
        try:
            checksum, size = CELL_HEAD.unpack_from(self.data, offset)
        except struct.error:  # type: ignore[attr-defined]
            raise Corrupt("a record lies outside its segment") from None
        start = offset + CELL_HEAD.size
        payload = self.data[start : start + size]
        if len(payload) != size or checksum != crc32(payload, self.salt ^ offset):
            raise Corrupt("a record fails its checksum")
        return payload


class StoredLazy:
    """A `Lazy` in a segment. It keeps nothing, so what it loads is freed when its user lets go."""

    __slots__ = ("_offset", "_segment")

    def __init__(self, segment: Segment, offset: int) -> None:
        self._segment = segment
        self._offset = offset

    def load(self) -> Any:
        value = self._segment.decode(self._offset)
        if self._segment.on_load is not None:
            self._segment.on_load(value)
        return value


class StoredTable(Mapping):  # type: ignore[type-arg]
    """A `LazyMap` in a segment: its names between separators, and the offset of each one's cell."""

    def __init__(self, segment: Segment, names: bytes, offsets: bytes) -> None:
        self._segment = segment
        self._names = names
        self._offsets = offsets
        self._places: dict[str, int] = {}
        self._values: dict[str, Any] = {}

    def __len__(self) -> int:
        return len(self._offsets) // OFFSET.size

    def __iter__(self) -> Iterator[str]:
        names = [intern(name.decode("utf-8", "surrogatepass")) for name in self._names.split(SEPARATOR)[1:-1]]
        self._places = {name: place for place, name in enumerate(names)}
        return iter(names)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._place(name) >= 0

    def __getitem__(self, name: str) -> Any:
        if (value := self.get(name, self)) is self:
            raise KeyError(name)
        return value

    def get(self, name: str, default: Any = None) -> Any:
        if name not in self._values:
            if (place := self._place(name)) < 0:
                return default
            self._values[name] = self._segment.decode(OFFSET.unpack_from(self._offsets, place * OFFSET.size)[0])
        return self._values[name]

    def _place(self, name: str) -> int:
        """Negative if there is no such name."""
        if name not in self._places:
            at = self._names.find(SEPARATOR + text_bytes(name) + SEPARATOR)
            self._places[name] = at if at < 0 else self._names.count(SEPARATOR, 0, at)
        return self._places[name]
