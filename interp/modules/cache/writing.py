"""Writing the IR cache, and keeping its folder private and bounded.

A file is written under a temporary name and renamed, so readers see the old file or the new one. Racing
writers need no lock: each merges its entries into the newest file, and the loser of a race costs only a
recompilation. Nor is there an `fsync`, since whatever a power cut leaves fails its checksums.
"""

from __future__ import annotations

import errno
import os
import time

from interp.ir.record import LazyMap
from interp.modules.cache import (
    BINARY,
    DIRECTORY_KEY,
    FILE_HEAD,
    IS_POSIX,
    MAGIC,
    OBJECT_SUFFIX,
    SUFFIX,
    Unusable,
)
from interp.modules.cache.decoding import Corrupt
from interp.modules.cache.encoding import encode
from interp.modules.cache.entries import Directory
from interp.modules.errors import LoadError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.modules.cache.folder import Store

DEFAULT_LIMIT_MB = 256
MOST_FILES = 2000  # of each kind; keeps `trim` quick
_TEMPORARY = ".tmp"
_ABANDONED_AFTER_SECONDS = 600


def size_limit() -> int:
    """In bytes."""
    setting = os.environ.get("INTERP_CACHE_LIMIT_MB") or str(DEFAULT_LIMIT_MB)
    if not (setting.isascii() and setting.isdigit()):
        raise OSError(errno.EINVAL, f"INTERP_CACHE_LIMIT_MB must be a whole number, not {setting!r}")
    return int(setting) << 20


def write(store: Store, version: str) -> int:
    """Replaces the store's file with one that also has its pending entries. Gives the new size."""
    segments = _surviving(store) | store.pending
    extents, end = {}, FILE_HEAD.size
    for key, segment in segments.items():
        extents[key] = end, end + len(segment)
        end += len(segment)
    directory = encode(DIRECTORY_KEY, Directory(store.owner, LazyMap(extents)))
    data = b"".join([FILE_HEAD.pack(MAGIC, version.encode(), end), *segments.values(), directory])
    write_files(os.path.dirname(store.path), {store.path: data})
    return len(data)


def write_files(folder: str, files: dict[str, bytes]) -> None:
    limit = size_limit()
    if sum(map(len, files.values())) > limit:
        raise OSError(errno.EFBIG, "it would be larger than the cache's size limit")
    _make_private(folder)
    for path, data in files.items():
        _replace(path, data)
    trim(folder, limit)


def cache_files(folder: str) -> list[tuple[str, os.stat_result]]:
    """The files that the cache made in its folder, most recently used first."""
    found = []
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if name.endswith((SUFFIX, OBJECT_SUFFIX, _TEMPORARY)):
            path = os.path.join(folder, name)
            try:
                found.append((path, os.lstat(path)))
            except FileNotFoundError:  # renamed or removed by another process
                pass
    return sorted(found, key=lambda file: -file[1].st_mtime_ns)


def trim(folder: str, limit: int) -> None:
    """Removes the least recently used files until the rest fit, machine code first, and what killed writers left."""
    size, counts = 0, [0, 0]
    for path, status in sorted(cache_files(folder), key=lambda file: file[0].endswith(OBJECT_SUFFIX)):
        is_code = path.endswith(OBJECT_SUFFIX)
        if path.endswith(_TEMPORARY):
            if time.time() - status.st_mtime > _ABANDONED_AFTER_SECONDS:
                remove(path)
        elif size + status.st_size > limit or counts[is_code] == MOST_FILES:
            remove(path)
        else:
            size += status.st_size
            counts[is_code] += 1


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def _surviving(store: Store) -> dict[str, bytes | memoryview]:
    """The entries of the file as it is now, which another process may have added to."""
    try:
        return {key: segment for key, segment in store.reopen().segments() if store.is_current(key)}
    except (Unusable, Corrupt, LoadError):
        return {}


def _make_private(folder: str) -> None:
    os.makedirs(folder, 0o700, exist_ok=True)
    if not IS_POSIX:
        return
    status = os.stat(folder)
    if status.st_uid != os.geteuid():
        raise OSError(errno.EPERM, "its folder belongs to another user")
    if status.st_mode & 0o077:
        os.chmod(folder, status.st_mode & 0o700)


def _replace(path: str, data: bytes) -> None:
    temporary = f"{path}.{os.urandom(8).hex()}{_TEMPORARY}"
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, 0o600), "wb") as file:
            file.write(data)
        os.replace(temporary, path)
    except BaseException:
        remove(temporary)
        raise
