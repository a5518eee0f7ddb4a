"""How one stencil names another in the table that they share."""

from __future__ import annotations

from _blake2 import blake2b
from struct import pack
from types import FunctionType

MOST_WORDS = 10
"""How many references a stencil can take."""

ROWS = 1 << 13
ROW_MASK = (ROWS - 1) * 16
"""The table of stencils has rows of two words. A key's row is found by masking it, as classes lie 16 bytes apart."""

SCATTER = -0x61C8864680B583EB


class Selector(tuple):
    """A method's name, or None to call the receiver; how many words are passed; and how many of the last stand for
    one tuple, or -1."""

    def __new__(cls, name: str | None, words: int, unpacked: int) -> Selector:
        return super().__new__(cls, (name, words, unpacked))

    name = property(lambda self: self[0])
    words = property(lambda self: self[1])
    unpacked = property(lambda self: self[2])

    def salt(self) -> int:
        """Added to a class, it gives a key. native/base.ll works it out too, where there is no name."""
        salt = self.words * SCATTER
        if self.name is not None:
            salt = int.from_bytes(blake2b(repr(tuple(self)).encode(), digest_size=8).digest())
        return (salt + (1 << 63)) % (1 << 64) - (1 << 63)

    def packed(self) -> bytes:
        """The salt and the two counts, as words."""
        return pack("<3q", self.salt(), self.unpacked, self.words)


def has_stencil(function: object) -> bool:
    return type(function) is FunctionType and function.__dict__.get("directive") in ("inline", "repeatable", "profiler")
