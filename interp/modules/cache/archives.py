"""The machine code that every program shares, as one file in the cache folder.

    file   size of the index | its checksum | index | entries...

The file is mapped, and an entry is checked when it is first read. Its name is a digest of all that it depends on.
"""

from __future__ import annotations

import marshal
import os
import sys
from binascii import crc32
from struct import Struct

from interp.modules.cache import OBJECT_SUFFIX, Unusable
from interp.modules.cache.folder import read_private
from interp.modules.files import digest, own_sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

_HEAD = Struct("<II")
_PREFIX = "base-"
_COMPILED_PACKAGES = ("framework", "values", "nodes", "builtins", "jit")


def open_archive(folder: str, variant: str, loaded_at: float, trace: Callable[[str], None]) -> Archive | None:
    """None if the source has changed since this process loaded it."""
    sources = own_sources(_COMPILED_PACKAGES)
    if max([changed for _, _, changed in sources]) >= loaded_at * 1e9:
        return None
    name = digest(repr((sys.version, sys.flags.optimize, variant, sources)).encode())
    return Archive(os.path.join(folder, f"{_PREFIX}{name}{OBJECT_SUFFIX}"), trace)


def archives_in(folder: str) -> Iterator[Archive]:
    """Whatever source they were made from, the most recently used first."""
    from interp.modules.cache.writing import cache_files

    for path, _ in cache_files(folder):
        if os.path.basename(path).startswith(_PREFIX):
            yield Archive(path, lambda _: None)


class Archive:
    def __init__(self, path: str, trace: Callable[[str], None]) -> None:
        self.path = path
        self.trace = trace
        self._pending: dict[str, bytes] = {}
        self._open()

    def _open(self) -> None:
        self._index: dict[str, tuple[int, int, int]] = {}
        try:
            data = read_private(self.path)
            size, checksum = _HEAD.unpack_from(data)
            index, self._entries = data[_HEAD.size : _HEAD.size + size], data[_HEAD.size + size :]
            if crc32(index, crc32(os.path.basename(self.path).encode())) != checksum:
                raise Unusable("it is damaged")
            self._index = marshal.loads(index)
            self.trace(f"opened {self.path}")
        except Unusable as reason:
            self.trace(f"not using {self.path}: {reason}")

    def keys(self) -> list[str]:
        return [*self._index]

    def get(self, key: str) -> bytes | None:
        if key not in self._index:
            return self._pending.get(key)
        start, end, checksum = self._index[key]
        data = bytes(self._entries[start:end])
        return data if crc32(data) == checksum else self._pending.get(key)

    def put(self, key: str, data: bytes) -> None:
        self._pending[key] = data

    def save(self) -> list[str]:
        """Merges the new entries into the newest file, or gives the reason why not."""
        if not self._pending:
            return []
        from interp.modules.cache.writing import write_files

        self._open()
        entries = {key: data for key in self._index if (data := self.get(key)) is not None} | self._pending
        index, end = {}, 0
        for key, data in entries.items():
            index[key] = end, end + len(data), crc32(data)
            end += len(data)
        listed = marshal.dumps(index)
        head = _HEAD.pack(len(listed), crc32(listed, crc32(os.path.basename(self.path).encode())))
        try:
            write_files(os.path.dirname(self.path), {self.path: b"".join([head, listed, *entries.values()])})
        except OSError as error:
            self.trace(failure := f"could not write {self.path}: {error.strerror or error}")
            return [failure]
        self.trace(f"wrote {self.path}: {len(self._pending)} new entries")
        self._pending = {}
        self._open()
        return []
