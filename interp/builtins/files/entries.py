"""Examining, creating, moving and deleting files and directories."""

from __future__ import annotations

import errno
import os
import stat
import sys

from interp.builtins.files.failures import attempt, refusal
from interp.nodes.primitives import builtin
from interp.nodes.world import World


@builtin
def exists(path: str) -> bool:
    return os.path.exists(path)


@builtin
def is_directory(path: str) -> bool:
    return os.path.isdir(path)


@builtin
def is_regular_file(path: str) -> bool:
    return os.path.isfile(path)


@builtin
def is_writable(path: str) -> bool:
    return os.path.exists(path) and os.access(path, os.W_OK)


@builtin
def size(world: World, path: str) -> object:
    def measure() -> int:
        if os.path.isdir(path):
            raise refusal(errno.EISDIR, path)
        return os.path.getsize(path)

    return attempt(world, path, measure)


@builtin
def mode(world: World, path: str) -> object:
    return attempt(world, path, lambda: stat.S_IMODE(os.stat(path).st_mode))


@builtin
def modified(world: World, path: str) -> object:
    """In nanoseconds since the epoch."""
    return attempt(world, path, lambda: os.stat(path).st_mtime_ns)


@builtin
def created(world: World, path: str) -> object:
    """Like `modified`, which it gives where the system does not tell when a file was made."""

    def find() -> int:
        status = os.stat(path)
        born = getattr(status, "st_birthtime", None)
        return _born_on_linux(path) or status.st_mtime_ns if born is None else int(born * 1e9)

    return attempt(world, path, find)


def _born_on_linux(path: str) -> int | None:
    """`os` has no `statx`. Its structure has the same layout on every processor."""
    import ctypes
    import struct

    working_directory, birth_time, place_of_birth_time = -100, 0x800, 80
    statx = getattr(ctypes.CDLL(None), "statx", None) if sys.platform == "linux" else None
    status = ctypes.create_string_buffer(256)
    if statx is None or statx(working_directory, os.fsencode(path), 0, birth_time, status) != 0:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", status, place_of_birth_time)
    return seconds * 10**9 + nanoseconds if struct.unpack_from("I", status)[0] & birth_time else None


@builtin
def create_directory(world: World, path: str) -> object:
    def create() -> None:
        existing = path
        while existing != os.path.dirname(existing) and not os.path.exists(existing):
            existing = os.path.dirname(existing)
        if existing not in ("", path) and not os.path.isdir(existing):
            raise refusal(errno.ENOTDIR, existing)
        os.makedirs(path, exist_ok=True)

    return attempt(world, path, create)


@builtin
def delete(world: World, path: str, recursive: bool, may_be_missing: bool) -> object:
    """A link is removed, never what it points to."""

    def remove() -> None:
        if may_be_missing and not os.path.lexists(path):
            return
        if os.path.islink(path) or not os.path.isdir(path):
            os.remove(path)
        elif recursive:
            import shutil

            shutil.rmtree(path)
        else:
            os.rmdir(path)

    return attempt(world, path, remove)


@builtin
def copy(world: World, source: str, target: str, replace: bool) -> object:
    """Of a directory it makes an empty one."""

    def carry_out() -> None:
        import shutil

        from interp.builtins.files.writing import Replacement

        if not _must_transfer(source, target, replace):
            return
        if os.path.isdir(source):
            os.makedirs(target, exist_ok=True)
            return
        with open(source, "rb") as original:
            is_new = not os.path.exists(target)
            sink = Replacement.open(target, keep_backup=False)
            try:
                shutil.copyfileobj(original, sink.file)
                sink.commit()
            finally:
                sink.abandon()
        if is_new:
            shutil.copymode(source, target)

    return attempt(world, source, carry_out)


@builtin
def move(world: World, source: str, target: str, replace: bool) -> object:
    def carry_out() -> None:
        if not _must_transfer(source, target, replace):
            return
        try:
            os.replace(source, target)
        except OSError as error:
            if error.errno != errno.EXDEV or os.path.isdir(target):
                raise OSError(error.errno, error.strerror, target) from error
            import shutil

            shutil.move(source, target)

    return attempt(world, source, carry_out)


def _must_transfer(source: str, target: str, replace: bool) -> bool:
    """False when both paths are one file. Raises if the transfer is not allowed."""
    if os.path.abspath(source) == os.path.abspath(target) and not os.path.lexists(source):
        source = target
    os.lstat(source)
    if not os.path.lexists(target):
        return True
    if os.path.realpath(source) == os.path.realpath(target):
        return False
    if not replace:
        raise refusal(errno.EEXIST, target)
    return True
