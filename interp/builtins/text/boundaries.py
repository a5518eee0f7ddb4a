"""Cutting text into characters, which are Unicode's grapheme clusters."""

from __future__ import annotations

from array import array
from bisect import bisect_right

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

FIRST_COMBINING = "\u0300"
FIRST_BLOCK, BLOCK = 32, 1024
"""Blocks double in size from the first, since often only the start of a text is read."""

_ALOOF: set[str] = set()
_JOINING: set[str] = set()
_CONTEXTS = ("", "\u0915\u094d", "\U0001f600")
"""What can make two code points after it join: nothing, the start of a conjunct, or a pictograph."""
_find_clusters: Any = None


def is_simple(text: str) -> bool:
    """Whether each code point is a character because none of them ever joins another, and there is no CR LF."""
    return not ("\r" in text and "\r\n" in text) and _is_aloof(text)


def _is_aloof(text: str) -> bool:
    if text.isascii() or len(text.encode("latin-1", "ignore")) == len(text):
        return True
    for point in set(text) - _ALOOF:
        if point in _JOINING or (point >= FIRST_COMBINING and len(clusters(f"a{point}{point}a")) < 4):
            _JOINING.add(point)
            return False
        _ALOOF.add(point)
    return True


def split_characters(text: str) -> list[str]:
    return list(text) if is_simple(text) else clusters(text)


def clusters(text: str) -> list[str]:
    global _find_clusters
    if _find_clusters is None:
        import regex

        _find_clusters = regex.compile(r"\X").findall
    return _find_clusters(text)


def are_apart(before: str, after: str) -> bool:
    """Whether two code points, on their own, are two characters."""
    return len(split_characters(before + after)) == 2


def are_always_apart(before: str, after: str) -> bool:
    """Whether a character begins between two code points, whatever went before them."""
    pair = before + after
    if _is_aloof(pair):
        return pair != "\r\n"
    return all(clusters(context + pair)[-1] == after for context in _CONTEXTS)


def starts_of(pieces: list[str]) -> Sequence[int]:
    """The offset of each piece in their concatenation, then that of its end."""
    from itertools import accumulate

    return array("q", accumulate(map(len, pieces), initial=0))


class Boundaries:
    """Where the characters of a text begin. It is cut into blocks from the front, as far as has been asked.

    `offsets` and `indexes` say where each block begins, and where the last ends. A block's own table of starts is
    made when it is first needed. If `starts` is given, it is the table of the whole text as one block.
    """

    __slots__ = ("indexes", "latest", "offsets", "tables", "text")

    def __init__(self, text: str, starts: Sequence[int] | None = None) -> None:
        self.text = text
        self.offsets = [0] if starts is None else [0, len(text)]
        self.indexes = [0] if starts is None else [0, len(starts) - 1]
        self.tables = {} if starts is None else {0: starts}
        self.latest: tuple[int, int, int, Sequence[int]] = (0, 0, 0, ())
        """The block that was read last: its first index, that of the next, its offset and its table."""

    def add_block(self) -> None:
        block = len(self.offsets) - 1
        start, size = self.offsets[block], min(FIRST_BLOCK + self.offsets[block], BLOCK)
        while True:
            window = self.text[start : start + size]
            if _is_aloof(window):
                count, last = len(window) - window.count("\r\n"), 2 if window.endswith("\r\n") else 1
            else:
                self.tables[block] = starts = starts_of(clusters(window))
                count, last = len(starts) - 1, starts[-1] - starts[-2]
            end = start + len(window)
            if end < len(self.text):  # the last character may go on
                count, end = count - 1, end - last
            if count or not window:
                break
            size *= 2
        # Assigned by position, so that two threads which cut the same block agree.
        self.indexes[block + 1 : block + 2] = [self.indexes[block] + count]
        self.offsets[block + 1 : block + 2] = [end]

    def offset(self, index: int) -> int:
        """Where a character begins, or the end of the text for any index past the last."""
        first, beyond, start, table = self.latest
        if first <= index < beyond:
            return start + table[index - first]
        indexes, end = self.indexes, len(self.text)
        while indexes[-1] <= index < end and self.offsets[-1] < end:
            self.add_block()
        if index >= indexes[-1]:
            return end
        block = _last_at_most(indexes, index)
        self.latest = first, _, start, table = (
            indexes[block],
            indexes[block + 1],
            self.offsets[block],
            self._table(block),
        )
        return start + table[index - first]

    def holding(self, offset: int) -> int:
        """The index of the character that has the code point at `offset`, or the count for the end."""
        offsets = self.offsets
        while offsets[-1] <= offset and offsets[-1] < len(self.text):
            self.add_block()
        if offset >= offsets[-1]:
            return self.indexes[-1]
        block = _last_at_most(offsets, offset)
        table, within = self._table(block), offset - offsets[block]
        return self.indexes[block] + (within if type(table) is range else _last_at_most(table, within))

    def _table(self, block: int) -> Sequence[int]:
        table = self.tables.get(block)
        if table is None:
            start, end = self.offsets[block : block + 2]
            is_plain = end - start == self.indexes[block + 1] - self.indexes[block]
            table = self.tables[block] = range(end - start) if is_plain else starts_of(clusters(self.text[start:end]))
        return table


def _last_at_most(ascending: Sequence[int], value: int) -> int:
    return bisect_right(ascending, value) - 1
