"""Writing files so that a write which fails leaves the old content.

A sink is committed once everything has been written to it, and abandoned in any case afterwards. Replacing
goes through a new file beside the old one, and appending is undone by cutting the file back.
"""

from __future__ import annotations

import errno
import os
import stat
from contextlib import suppress

from interp.builtins.files.failures import attempt, refusal
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.vectors import Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FLAGS = {
    "Append": os.O_APPEND,
    "Create": os.O_CREAT,
    "Create_New": os.O_CREAT | os.O_EXCL,
    "Dsync": getattr(os, "O_DSYNC", 0),
    "Sync": getattr(os, "O_SYNC", 0),
    "Truncate_Existing": os.O_TRUNC,
}


class Sink:
    """An open output stream, written in place."""

    delete_on_close = False

    def __init__(self, file: Any, path: str) -> None:
        self.file = file
        self.path = path
        self.failure: OSError | None = None
        """Kept so that the commit fails too, even if the program has dropped the error."""

    def write(self, data: bytes) -> None:
        self._noting_failure(self.file.write, data)

    def close(self) -> None:
        self._noting_failure(self.file.close)

    def commit(self) -> None:
        self.close()
        if self.failure is not None:
            raise self.failure

    def abandon(self) -> None:
        with suppress(OSError):
            self.file.close()
        if self.delete_on_close:
            with suppress(OSError):
                os.remove(self.path)

    def _noting_failure(self, action: Any, *arguments: bytes) -> None:
        try:
            action(*arguments)
        except OSError as error:
            self.failure = error
            raise


class Addition(Sink):
    def __init__(self, path: str) -> None:
        super().__init__(open(path, "ab"), path)
        self.old_size: int | None = self.file.tell()

    def commit(self) -> None:
        super().commit()
        self.old_size = None

    def abandon(self) -> None:
        super().abandon()
        if self.old_size is not None:
            with suppress(OSError):
                os.truncate(self.path, self.old_size)


class Replacement(Sink):
    def __init__(self, path: str, keep_backup: bool) -> None:
        import tempfile

        self.target = os.path.realpath(path)  # a link stays a link
        self.keep_backup = keep_backup
        descriptor, draft = tempfile.mkstemp(".new", ".", os.path.dirname(self.target))
        self.draft: str | None = draft
        super().__init__(open(descriptor, "wb"), path)
        old = os.stat(self.target)
        with suppress(OSError, AttributeError):  # only some users on some systems may give a file away
            os.chown(draft, old.st_uid, old.st_gid)
        with suppress(OSError):
            os.chmod(draft, stat.S_IMODE(old.st_mode))

    @staticmethod
    def open(path: str, keep_backup: bool) -> Sink:
        """Writes in place where there is nothing to lose, and where no file can be made beside the old one."""
        if _is_ordinary(path):
            if not os.access(path, os.W_OK):
                raise refusal(errno.EACCES, path)
            if os.access(folder := os.path.dirname(os.path.realpath(path)), os.W_OK):
                return Replacement(path, keep_backup)
            if keep_backup:
                raise refusal(errno.EACCES, folder)
        return Sink(open(path, "wb"), path)

    def commit(self) -> None:
        super().commit()
        assert self.draft is not None
        if self.keep_backup:
            os.replace(self.target, self.target + ".bak")
        try:
            os.replace(self.draft, self.target)
        except OSError:
            if self.keep_backup:
                os.replace(self.target + ".bak", self.target)
            raise
        self.draft = None

    def abandon(self) -> None:
        super().abandon()
        if self.draft is not None:
            with suppress(OSError):
                os.remove(self.draft)


def _is_ordinary(path: str) -> bool:
    """Whether a path is a regular file. `/dev/stdout` is not, even when output is redirected to one."""
    return os.path.isfile(path) and not os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))


def _require_parent(path: str) -> None:
    if parent := os.path.dirname(path):
        os.stat(parent)


@builtin
def open_as(world: World, path: str, behavior: object) -> object:
    """Opens a file as an `Existing_File_Behavior` says."""
    name = behavior.constructor.name  # type: ignore[attr-defined]

    def open_sink() -> Sink:
        _require_parent(path)
        if name == "Error":
            return Sink(open(path, "xb"), path)
        if name == "Append":
            return Addition(path) if _is_ordinary(path) else Sink(open(path, "ab"), path)
        return Replacement.open(path, keep_backup=name == "Backup")

    return attempt(world, path, open_sink)


@builtin
def open_with(world: World, path: str, options: Vector) -> object:
    """Opens a file with `File_Access` options. With none, it is created or emptied."""
    names = {option.constructor.name for option in options.values()} or {"Create", "Truncate_Existing"}
    flags = os.O_WRONLY | getattr(os, "O_BINARY", 0)
    for name in names:
        flags |= _FLAGS.get(name, 0)

    def open_sink() -> Sink:
        _require_parent(path)
        sink = Sink(open(os.open(path, flags, 0o666), "wb"), path)
        sink.delete_on_close = "Delete_On_Close" in names
        return sink

    return attempt(world, path, open_sink)


@builtin
def write(world: World, sink: Sink, data: bytes) -> object:
    return attempt(world, sink.path, sink.write, data)


@builtin
def close(world: World, sink: Sink) -> object:
    return attempt(world, sink.path, sink.close)


@builtin
def commit(world: World, sink: Sink) -> object:
    return attempt(world, sink.path, sink.commit)


@builtin
def abandon(sink: Sink) -> None:
    sink.abandon()
