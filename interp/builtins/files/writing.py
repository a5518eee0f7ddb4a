"""Writing files so that a write which fails leaves the old content, or no file if there was none.

A sink is committed once everything has been written to it, and abandoned in any case afterwards. Replacing
goes through a new file beside the old one, and appending is undone by cutting the file back.
"""

from __future__ import annotations

import errno
import io
import os
import stat
from contextlib import suppress

from interp.builtins.files.failures import attempt, refusal
from interp.builtins.text import encodings
from interp.builtins.vectors.bulk import plain_values
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.errors import DataflowError
from interp.values.types import Atom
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
    keeps_part = False
    """A new file stays if it is the program that gave up, and no write failed."""

    def __init__(self, file: Any, path: str) -> None:
        self.file = file
        self.path = path
        self.created: str | None = None
        """The real path of a file that this sink made and has not committed."""
        self.is_after_old_content = False
        self.head = self.beyond_ascii = b""
        """The first of the bytes that this sink has written, and the last piece that was not all ASCII."""
        self.failure: Exception | None = None
        """Kept so that the commit fails too, even if the program has dropped the error."""

    @classmethod
    def in_place(cls, path: str, flags: int) -> Sink:
        is_new = not os.path.exists(path)
        flags |= os.O_WRONLY | getattr(os, "O_BINARY", 0)
        sink = cls(open(os.open(path, flags, 0o666), "ab" if flags & os.O_APPEND else "wb"), path)
        sink.created = os.path.realpath(path) if is_new else None
        sink.is_after_old_content = bool(flags & os.O_APPEND) and not is_new and _is_ordinary(path)
        return sink

    def write(self, data: bytes) -> None:
        self._noting_failure(self.file.write, data)
        if len(self.head) < encodings.HEAD:
            self.head += data[: encodings.HEAD - len(self.head)]
        if not data.isascii():
            self.beyond_ascii = _last_beyond_ascii(io.BytesIO(data))

    def encode(self, text: str, encoding: Atom) -> tuple[bytes, str | None]:
        """The bytes that continue the file with a text, and what could not be encoded."""
        old = b""
        if self.is_after_old_content:
            with suppress(PermissionError), open(self.path, "rb") as file:  # a log may be for writing only
                old = file.read(encodings.HEAD)
        return self._noting_failure(encodings.continuation, old or self.head, self._later, text, encoding)

    def _later(self) -> bytes:
        if self.beyond_ascii or not self.is_after_old_content:
            return self.beyond_ascii
        with suppress(PermissionError), open(self.path, "rb") as file:
            return _last_beyond_ascii(file)
        return b""

    def close(self) -> None:
        self._noting_failure(self.file.close)

    def commit(self) -> None:
        self.close()
        if self.failure is not None:
            raise self.failure
        self.created = None

    def abandon(self) -> None:
        with suppress(OSError):
            self.close()
        if self.delete_on_close or (self.created and (self.failure or not self.keeps_part)):
            with suppress(OSError):
                os.remove(self.created or self.path)

    def _noting_failure(self, action: Any, *arguments: Any) -> Any:
        try:
            return action(*arguments)
        except (OSError, UnicodeError) as error:
            self.failure = error
            raise


class Addition(Sink):
    def __init__(self, file: Any, path: str) -> None:
        super().__init__(file, path)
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
        return Sink.in_place(path, os.O_CREAT | os.O_TRUNC)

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


def _last_beyond_ascii(file: Any) -> bytes:
    """The last piece of a file that is not all ASCII, after the one before it. Appending more moves it to the end."""
    for end in range(file.seek(0, os.SEEK_END), 0, -encodings.HEAD):
        start = file.seek(max(end - encodings.HEAD, 0))
        if not file.read(end - start).isascii():
            start = file.seek(max(start - encodings.HEAD, 0))
            return file.read(end + 1 - start)
    return b""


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
            return Sink.in_place(path, os.O_CREAT | os.O_EXCL)
        if name == "Append":
            return (Addition if _is_ordinary(path) else Sink).in_place(path, os.O_CREAT | os.O_APPEND)
        return Replacement.open(path, keep_backup=name == "Backup")

    return attempt(world, path, open_sink)


@builtin
def open_with(world: World, path: str, options: Vector) -> object:
    """Opens a file with `File_Access` options. With none, it is created or emptied."""
    names = {option.constructor.name for option in options.values()} or {"Create", "Truncate_Existing"}
    flags = 0
    for name in names:
        flags |= _FLAGS.get(name, 0)

    def open_sink() -> Sink:
        _require_parent(path)
        sink = Sink.in_place(path, flags)
        sink.delete_on_close = "Delete_On_Close" in names
        return sink

    return attempt(world, path, open_sink)


@builtin
def keeping_part(sink: Sink) -> object:
    sink.keeps_part = True
    return sink


@builtin
def write(world: World, sink: Sink, data: bytes) -> object:
    return attempt(world, sink.path, sink.write, data)


@builtin
def write_text(world: World, sink: Sink, content: str | Vector, encoding: Atom, on_problems: Atom) -> object:
    """Writes a text, or a vector of texts and UTF-16 units in which a surrogate pair may come in two pieces."""

    def encode_and_write() -> object:
        data, problem = sink.encode(content if type(content) is str else _joined(content), encoding)
        if problem and type(content) is not str:
            problem = problem.replace(" at ", " at codepoints ")
        outcome = encodings.reported(world, None, problem, on_problems)
        if type(outcome) is not DataflowError:
            sink.write(data)
        return outcome

    return attempt(world, sink.path, encode_and_write)


def _joined(pieces: Any) -> str:
    parts = [chr(piece & 0xFFFF) if type(piece) is int else piece for piece in plain_values(pieces)[0]]
    return "".join(parts).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


@builtin
def close(world: World, sink: Sink) -> object:
    return attempt(world, sink.path, sink.close)


@builtin
def commit(world: World, sink: Sink) -> object:
    return attempt(world, sink.path, sink.commit)


@builtin
def abandon(sink: Sink) -> None:
    sink.abandon()
