"""Reading bytes, from a whole file or from a stream."""

from __future__ import annotations

import io
import os

from interp.builtins.files.failures import attempt
from interp.nodes.primitives import builtin
from interp.nodes.world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CHUNK = 1 << 20


class Source:
    """An open input stream. `path` is that of its file, if it has one."""

    __slots__ = ("delete_on_close", "file", "path")

    def __init__(self, file: Any, path: str | None, delete_on_close: bool = False) -> None:
        self.file = file
        self.path = path
        self.delete_on_close = delete_on_close

    def read(self, count: int) -> bytes:
        """Up to `count` bytes, in pieces, so that a generous count costs no memory."""
        pieces = []
        while count > 0 and (piece := self.file.read(min(count, _CHUNK))):
            pieces.append(piece)
            count -= len(piece)
        return b"".join(pieces)

    def peek(self, count: int) -> bytes:
        data = self.read(count)
        self.file.seek(-len(data), os.SEEK_CUR)
        return data

    def close(self) -> None:
        if not self.file.closed:
            self.file.close()
            if self.delete_on_close and self.path is not None:
                os.remove(self.path)


@builtin
def whole(world: World, path: str) -> object:
    def read() -> bytes:
        with open(path, "rb") as file:
            return file.read()

    return attempt(world, path, read)


@builtin
def tail(world: World, path: str, count: int) -> object:
    def read() -> bytes:
        with open(path, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(size - min(max(count, 0), size))
            return file.read()

    return attempt(world, path, read)


@builtin
def open_file(world: World, path: str, delete_on_close: bool) -> object:
    return attempt(world, path, lambda: Source(open(path, "rb"), path, delete_on_close))


@builtin
def open_bytes(data: bytes) -> object:
    return Source(io.BytesIO(data), None)


@builtin
def take(world: World, source: Source, count: int) -> object:
    return attempt(world, source.path, source.read, count)


@builtin
def take_byte(world: World, source: Source) -> object:
    """From 0 to 255, or -1 at the end."""
    data = attempt(world, source.path, source.file.read, 1)
    return data if type(data) is not bytes else data[0] if data else -1


@builtin
def take_rest(world: World, source: Source) -> object:
    return attempt(world, source.path, source.file.read)


@builtin
def peek(world: World, source: Source, count: int) -> object:
    return attempt(world, source.path, source.peek, count)


@builtin
def can_peek(world: World, source: Source) -> object:
    return attempt(world, source.path, source.file.seekable)


@builtin
def close(world: World, source: Source) -> object:
    return attempt(world, source.path, source.close)
