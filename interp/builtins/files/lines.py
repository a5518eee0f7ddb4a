"""Reading single lines of a file that may be too large to hold."""

from __future__ import annotations

import io
import weakref
from array import array
from itertools import accumulate

from interp.builtins.files.failures import attempt
from interp.builtins.text.encodings import name_of
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.types import Atom


class Lines:
    """An open file, and the offset of each line's start and of the last one's end."""

    def __init__(self, path: str, codec: str, offset: int) -> None:
        self.path = path
        self.file = open(path, "rb")
        weakref.finalize(self, self.file.close)
        if codec in ("UTF-16", "UTF-32"):
            codec += "LE" if self.file.read(2) == b"\xff\xfe" else "BE"
        self.codec = codec
        mark = "\ufeff".encode(codec, "ignore")
        self.file.seek(offset)
        if offset == 0 and self.file.read(len(mark)) == mark:
            offset = len(mark)
        self.file.seek(offset)
        # Where a line break is its ASCII byte, Latin-1 finds the same ones, and counts bytes as characters.
        is_narrow = "\r\n".encode(codec) == b"\r\n"
        text = io.TextIOWrapper(self.file, "latin-1" if is_narrow else codec, "replace", newline="")
        lengths = map(len, text) if is_narrow else (len(line.encode(codec, "replace")) for line in text)
        self.starts = array("q", accumulate(lengths, initial=offset))
        text.detach()

    def read(self, number: int) -> str:
        start = self.file.seek(self.starts[number])
        return self.file.read(self.starts[number + 1] - start).decode(self.codec, "replace").rstrip("\r\n")


@builtin
def index(world: World, path: str, encoding: Atom, offset: int) -> object:
    return attempt(world, path, Lines, path, name_of(encoding) or "UTF-8", offset)


@builtin
def count(lines: Lines) -> int:
    return len(lines.starts) - 1


@builtin
def line(world: World, lines: Lines, number: int) -> object:
    return attempt(world, lines.path, lines.read, number)


@builtin
def position(lines: Lines, number: int) -> int:
    return lines.starts[number]
