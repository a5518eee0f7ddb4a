"""Reading the IR cache: a folder with one memory-mapped file for each project or script.

    file   magic | version | offset of the directory | segments... | directory

A file is a table from keys to segments and knows nothing of what makes an entry stale. Whatever is wrong
with a file, it reads as one that lacks the entry. New entries wait in memory until `Cache.save`.
"""

from __future__ import annotations

import mmap
import os
import stat
import sys
import time
from binascii import crc32

from interp.modules.cache import BINARY, DIRECTORY_KEY, FILE_HEAD, IS_POSIX, MAGIC, SUFFIX, Unusable, schema
from interp.modules.cache.decoding import Corrupt, Segment
from interp.modules.errors import LoadError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, TypeVar

    from interp.ir.record import Record
    from interp.modules.cache.archives import Archive
    from interp.modules.cache.entries import Directory
    from interp.modules.cache.object_files import ObjectFiles

    R = TypeVar("R", bound=Record)

_SMALL_FILE = 64 * 1024  # is read outright, since a mapping ties up a descriptor and scripts may be many
_TOUCH_AFTER_SECONDS = 60  # a file's modification time says when it was last used, to within this


def cache_folder() -> str:
    root = os.environ.get("INTERP_CACHE_DIR")
    if not root:
        default = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
        variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
        root = os.path.join(os.environ.get(variable) or os.path.expanduser(default), "interp")
    return os.path.join(os.path.abspath(root), "ir")


class CacheFile:
    """One file as it was when opened. Writers replace files and never change them, so the mapping is safe."""

    def __init__(self, path: str, version: str) -> None:
        self._data = read_private(path)
        magic, found, start = FILE_HEAD.unpack_from(self._data)
        if magic != MAGIC:
            raise Unusable("it is not a cache file")
        if found != version.encode():
            raise Unusable("another version of the interpreter wrote it")
        try:
            self.directory: Directory = Segment(DIRECTORY_KEY, self._data[start:]).root()
        except Corrupt as error:
            raise Unusable(f"it is damaged: {error}") from None

    def segment(self, key: str) -> memoryview | None:
        extent = self.directory.segments.get(key)
        return extent and self._data[extent[0] : extent[1]]

    def segments(self) -> Iterator[tuple[str, memoryview]]:
        for key, (start, end) in self.directory.segments.items():
            yield key, self._data[start:end]


def read_private(path: str) -> memoryview:
    try:
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | BINARY)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode) or status.st_size < FILE_HEAD.size:
                raise Unusable("it is not a cache file")
            if IS_POSIX and (status.st_uid != os.geteuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)):
                raise Unusable("another user can write to it")
            if time.time() - status.st_mtime > _TOUCH_AFTER_SECONDS and os.access(path, os.W_OK):
                os.utime(path)
            if status.st_size <= _SMALL_FILE or not IS_POSIX:
                return memoryview(os.read(descriptor, status.st_size))
            return memoryview(mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ))
        finally:
            os.close(descriptor)
    except OSError as error:
        raise Unusable((error.strerror or "it cannot be read").lower()) from None


class Store:
    """The entries of one project or script. With no cache, it holds nothing."""

    def __init__(self, cache: Cache | None, owner: str) -> None:
        self.owner = owner
        self.pending: dict[str, bytes] = {}
        self.is_current: Callable[[str], bool] = lambda key: True  # entries that are not get dropped at a save
        self.file: CacheFile | None = None
        self._cache = cache
        if cache is not None:
            name = f"{os.path.basename(owner)[:40]}-{crc32(os.fsencode(owner)):08x}{SUFFIX}"
            self.path = os.path.join(cache.folder, name)
            try:
                self.file = self.reopen()
                cache.trace(f"opened {self.path} for {owner}")
            except Unusable as reason:
                cache.trace(f"not using {self.path} for {owner}: {reason}")

    def reopen(self) -> CacheFile:
        assert self._cache is not None
        file = CacheFile(self.path, self._cache.version)
        if file.directory.owner != self.owner:
            raise Unusable(f"it belongs to {file.directory.owner}")
        return file

    def get(self, key: str, cls: type[R], remake: Callable[[R], R] | None = None) -> R | None:
        """The stored entry. `remake` computes it again, should a part that is read later prove damaged."""
        try:
            data = self.pending.get(key) or (self.file.segment(key) if self.file else None)
            return None if data is None else self._read(key, data, remake)
        except Corrupt as error:
            self.report_damage(key, error)
            return None

    def put(self, key: str, entry: R) -> R:
        """Stores an entry, and gives it back in its stored form, whose lazy parts take up no memory."""
        if self._cache is None:
            return entry
        from interp.modules.cache.encoding import encode

        try:
            self.pending[key] = encode(key, entry)
        except RecursionError:
            self._cache.trace(f"not storing {key}: it is nested too deeply")
            return entry
        return self._read(key, self.pending[key], None)

    def report_damage(self, key: str, error: object) -> None:
        assert self._cache is not None
        self._cache.stats["cache_entries_damaged"] += 1
        self._cache.trace(f"rebuilding {key} in {self.path}: {error}")

    def _read(self, key: str, data: bytes | memoryview, remake: Callable[[R], R] | None) -> Any:
        assert self._cache is not None
        cache, segment = self._cache, Segment(key, data)
        entry = segment.root()
        segment.on_load = lambda value: cache.loaded(key, value)
        if remake is not None:
            segment.repair = lambda: self._repair(key, segment.salt, remake(entry))
        return entry

    def _repair(self, key: str, salt: int, entry: Record) -> bytes:
        self.report_damage(key, "a record fails its checksum")
        self.put(key, entry)
        if key not in self.pending or Segment(key, self.pending[key]).salt != salt:
            raise LoadError(f"The sources in {self.owner} changed while their cache was being repaired. Run again.")
        return self.pending[key]


class Cache:
    def __init__(self, stats: dict[str, int], trace: Callable[[str], None], loaded: Callable[[str, Any], None]) -> None:
        self.folder = cache_folder()
        self.version = schema.version()
        self.stats = stats
        self.trace = trace
        self.loaded = loaded
        self.objection: str | None = None  # to saving anything from this run
        self.object_files: ObjectFiles | None = None
        self.archive: Archive | None = None
        self.programs: dict[str, Archive | None] = {}
        self._stores: dict[str, Store] = {}

    def unsaved(self) -> dict[str, dict[str, bytes]]:
        """The new entries that may be kept, by owner and key."""
        return {} if self.objection else {owner: store.pending for owner, store in self._stores.items()}

    def store(self, owner: str) -> Store:
        if owner not in self._stores:
            self._stores[owner] = Store(self, owner)
        return self._stores[owner]

    def save(self) -> list[str]:
        """Writes the new entries. Gives the reason for each file that could not be written."""
        if self.objection is not None:
            self.trace(f"writing nothing: {self.objection}")
            return [f"wrote nothing: {self.objection}"]
        machine_code = self.object_files, self.archive, *self.programs.values()
        failures = [failure for code in machine_code if code for failure in code.save()]
        for store in self._stores.values():
            if store.pending:
                from interp.modules.cache.writing import write

                try:
                    self.trace(
                        f"wrote {store.path}: {write(store, self.version)} bytes, {len(store.pending)} new entries"
                    )
                    self.stats["cache_files_written"] += 1
                    store.pending = {}
                except OSError as error:
                    failures.append(f"could not write {store.path}: {error.strerror or error}")
                    self.trace(failures[-1])
        return failures
