"""Reading the lines of a file that may be too large to hold. One block of whole lines is in memory at a time."""

from __future__ import annotations

import re
import weakref
from array import array
from bisect import bisect_right

from interp.builtins.files.failures import attempt
from interp.builtins.text import encodings
from interp.builtins.text.indexing import split_lines
from interp.builtins.text.units import integers
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.types import Atom
from interp.values.vectors import ObjectVector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_BLOCK = 1 << 16


class Lines:
    """An open file. For each block met so far, and for the next, it keeps the offset and the first line's number."""

    def __init__(self, path: str, name: str | None, offset: int) -> None:
        self.path = path
        self.file = open(path, "rb")
        weakref.finalize(self, self.file.close)
        self.codec, mark = encodings.codec_for(self.file.read(4), name)
        """None for the default encoding, until a byte beyond ASCII calls for a choice."""
        self.line_feed, self.carriage_return = (end.encode(self.codec or "ascii") for end in "\n\r")
        self.offsets, self.firsts = array("q", [max(offset, mark)]), array("q", [0])
        self.held: tuple[int, list[str]] = (0, [])

    def block_of(self, number: int) -> tuple[int, list[str]]:
        """The number of a block's first line, and its lines. Past the end, the count of all lines, and none."""
        while not 0 <= number - self.held[0] < len(self.held[1]):
            block = bisect_right(self.firsts, number) - 1
            data = self._bytes_from(self.offsets[block])
            if not data:
                return self.firsts[block], []
            self.held = self.firsts[block], split_lines(self._decode(data, self.offsets[block]))
            if block + 1 == len(self.offsets):
                self.offsets.append(self.offsets[block] + len(data))
                self.firsts.append(self.firsts[block] + len(self.held[1]))
        return self.held

    def positions(self) -> list[int]:
        feed, carriage = re.escape(self.line_feed), re.escape(self.carriage_return)
        line = re.compile(
            b"(?s)(?:%s)*?(?:%s%s|%s|%s)|.+" % (b"." * len(self.line_feed), carriage, feed, carriage, feed)
        )
        found, offset = [], self.offsets[0]
        while data := self._bytes_from(offset):
            found += [offset + match.start() for match in line.finditer(data)]
            offset += len(data)
        return found

    def _bytes_from(self, offset: int) -> bytes:
        size, unit = _BLOCK, len(self.line_feed)
        while True:
            self.file.seek(offset)
            data = self.file.read(size)
            if len(data) < size:
                return data
            # A carriage return at the very end may be half of a line break.
            last = max(_last_unit(data, self.line_feed, size), _last_unit(data, self.carriage_return, size - unit))
            if last >= 0:
                return data[: last + unit]
            size *= 2

    def _decode(self, data: bytes, offset: int) -> str:
        if self.codec is None and not data.isascii():
            self.file.seek(offset)
            self.codec = encodings.unmarked_codec(iter(lambda: self.file.read(_BLOCK), b""))
        try:
            return data.decode(self.codec or "ascii")
        except UnicodeDecodeError as error:
            raise UnicodeError(f"{self.path} is not valid {self.codec} at byte {offset + error.start}.") from None


def _last_unit(data: bytes, unit: bytes, end: int) -> int:
    while (found := data.rfind(unit, 0, end)) > 0 and found % len(unit):
        end = found + len(unit) - 1
    return found


@builtin
def open_file(world: World, path: str, encoding: Atom, offset: int) -> object:
    return attempt(world, path, Lines, path, encodings.name_of(encoding), offset)


def _in_block(world: World, lines: Lines, number: int, select: Callable[[int, list[str]], Any]) -> Any:
    return attempt(world, lines.path, lambda: select(*lines.block_of(number)))


@builtin
def count_up_to(world: World, lines: Lines, limit: int) -> object:
    return _in_block(world, lines, max(limit - 1, 0), lambda first, block: min(first + len(block), limit))


@builtin
def run_from(world: World, lines: Lines, number: int) -> object:
    """Some lines from a number on, and at least one unless the file ends before it."""

    def rest(first: int, block: list[str]) -> object:
        start = min(number - first, len(block))
        return ObjectVector(block, start, len(block) - start)

    return _in_block(world, lines, number, rest)


@builtin
def positions(world: World, lines: Lines) -> object:
    return attempt(world, lines.path, lambda: integers(lines.positions()))
