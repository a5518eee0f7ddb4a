"""Where the characters of a text begin.

A text is *plain* if each of its code points is a character, so that indexes are offsets. ASCII is not enough, since
CR LF is one character. A short text is scanned each time. What was found out about a longer one is remembered by
identity: the last two plain texts where compiled code can compare them, and others in a small cache. So `length`
and `at` take constant time in a loop over any text.
"""

from __future__ import annotations

from array import array

from interp.framework.directives import INTERPRETING, assume_class, code_point, inline
from interp.framework.records import Record, record
from interp.values.text import Rope, flatten, parts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

LINE_FEED, CARRIAGE_RETURN = 10, 13

_FIRST_COMBINING = "\u0300"
_LONGEST_SCANNED = 12
_LONGEST_SEARCHED = 1024
_SHORTEST_CACHED = 24
_FEWEST_CACHED, _MOST_CACHED, _CACHED_CODE_POINTS = 8, 1024, 1 << 20


class Characters:
    """The characters of a text. `starts` has an entry for each and one for the end, all `origin` too high.

    That lets a slice of a text share the entries of the whole.
    """

    __slots__ = ("count", "keys", "origin", "starts", "text")

    def __init__(self, text: str, starts: Sequence[int]) -> None:
        self.text = text
        self.starts = starts
        self.origin = starts[0]
        self.count = len(starts) - 1
        self.keys: dict[str | None, Any] = {}
        """The forms of the text that searches have used."""

    def offset(self, index: int) -> int:
        return self.starts[index] - self.origin

    def holding(self, offset: int) -> int:
        """The index of the character that has the code point at `offset`, or the count for the end."""
        if self.count == len(self.text):
            return offset
        from bisect import bisect_right

        return bisect_right(self.starts, offset + self.origin) - 1

    def is_boundary(self, offset: int) -> bool:
        return self.offset(self.holding(offset)) == offset

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The indexes of the fewest characters that cover the code points between two offsets."""
        first = self.holding(start)
        return first, first if start == end else self.holding(end - 1) + 1

    def between(self, start: int, end: int) -> str:
        return self.text[self.starts[start] - self.origin : self.starts[end] - self.origin]


class _Cache:
    """The most recently used `Characters`, by the identity of their texts, which they keep alive."""

    def __init__(self) -> None:
        self.entries: dict[int, Characters] = {}
        self.size = 0
        self.last = Characters("", range(1))

    def get(self, text: str) -> Characters | None:
        found = self.entries.pop(id(text), None)
        if found is not None:
            self.entries[id(text)] = self.last = found
        return found

    def add(self, found: Characters) -> None:
        entries = self.entries
        if is_short(found.text) or id(found.text) in entries:
            return
        entries[id(found.text)] = found
        self.size += len(found.text)
        while len(entries) > (_MOST_CACHED if self.size <= _CACHED_CODE_POINTS else _FEWEST_CACHED):
            self.size -= len(entries.pop(next(iter(entries))).text)


@record
class _PlainTexts(Record):
    last: object
    previous: object

    mutable = ("last", "previous")


_CACHE = _Cache()
_PLAIN = _PlainTexts(None, None)
_ALOOF: set[str] = set()
_JOINING: set[str] = set()
_find_clusters: Any = None


@inline
def is_short(text: str) -> bool:
    """Whether looking through the text again costs less than remembering it."""
    return len(text) < _SHORTEST_CACHED


def is_simple(text: str) -> bool:
    """Whether the text is plain because none of its code points ever joins another, CR LF aside."""
    if "\r" in text and "\r\n" in text:
        return False
    if text.isascii() or _ALOOF.issuperset(text):
        return True
    for point in set(text) - _ALOOF:
        if point in _JOINING or (point >= _FIRST_COMBINING and len(_clusters(f"a{point}{point}a")) < 4):
            _JOINING.add(point)
            return False
        _ALOOF.add(point)
    return True


def split_characters(text: str) -> list[str]:
    return list(text) if is_simple(text) else _clusters(text)


def _clusters(text: str) -> list[str]:
    global _find_clusters
    if _find_clusters is None:
        import regex

        _find_clusters = regex.compile(r"\X").findall
    return _find_clusters(text)


def starts_of(pieces: list[str]) -> Sequence[int]:
    """The offset of each piece in their concatenation, then that of its end."""
    from itertools import accumulate

    return memoryview(array("q", accumulate(map(len, pieces), initial=0)))


def characters_of(text: str) -> Characters:
    if _CACHE.last.text is text:
        return _CACHE.last
    found = _CACHE.get(text)
    if found is None:
        pieces: Any = text if is_simple(text) else _clusters(text)
        found = Characters(text, range(len(text) + 1) if len(pieces) == len(text) else starts_of(pieces))
        _CACHE.add(found)
    return found


@inline
def is_plain(text: str) -> bool:
    if len(text) <= _LONGEST_SCANNED or (len(text) < _SHORTEST_CACHED and not text.isascii()):
        if is_latin(text):
            return True
    elif text is _PLAIN.last or text is _PLAIN.previous:
        return True
    elif len(text) <= _LONGEST_SEARCHED and text.isascii() and "\r" not in text:
        _remember_plain(text)
        return True
    return _proves_plain(text)


@inline
def is_latin(text: str) -> bool:
    """Whether there is no carriage return, and nothing from the first combining mark on. Such text is plain and NFC."""
    if INTERPRETING:
        return "\r" not in text and (text.isascii() or max(text) < _FIRST_COMBINING)
    offset = 0
    while offset < len(text):
        point = code_point(text, offset)
        if point == CARRIAGE_RETURN or point >= ord(_FIRST_COMBINING):
            return False
        offset += 1
    return True


@inline
def _remember_plain(text: str) -> None:
    _PLAIN.previous = _PLAIN.last
    _PLAIN.last = text


def _proves_plain(text: str) -> bool:
    if len(text) < _SHORTEST_CACHED:
        return len(text) < 2 or is_simple(text) or len(_clusters(text)) == len(text)
    if characters_of(text).count != len(text):
        return False
    _remember_plain(text)
    return True


@inline
def count_characters(text: str) -> int:
    return len(text) if is_plain(text) else count_clusters(text)


def count_clusters(text: str) -> int:
    return len(_clusters(text)) if is_short(text) else characters_of(text).count


@inline
def slice_plain(text: str, start: int, end: int) -> str:
    """Part of a plain text, between indexes that are in order and in range."""
    if end - start == 1:
        return chr(code_point(text, start))
    part = text[start:end]
    assume_class(part, str)
    if end - start > _LONGEST_SEARCHED:
        _remember_plain(part)
    return part


def slice_clusters(text: str, start: int, end: int) -> str:
    """Part of any text, between indexes that are in order and in range."""
    whole = characters_of(text)
    part = whole.between(start, end)
    if not is_short(part):
        _CACHE.add(Characters(part, whole.starts[start : end + 1]))
    return part


def count_rope(rope: Rope) -> int:
    """Counts only what was added to ropes already counted, unless a character may lie across a seam."""
    parts: list[Any] = []
    strings: list[str] = []
    for part in parts_of(rope, True):
        if type(part) is str:
            strings.append(part)
        else:
            parts += ("".join(strings), part)
            strings.clear()
    parts = [part for part in (*parts, "".join(strings)) if part]
    if len(parts) > 1 and all(map(_surely_apart, parts, parts[1:])):
        count = sum([count_characters(part) if type(part) is str else part.characters for part in parts])
    elif len(parts) == 1 and type(parts[0]) is Rope:
        count = parts[0].characters
    else:
        count = count_characters(flatten(rope))
    rope.characters = count
    return count


def _surely_apart(before: Any, after: Any) -> bool:
    while type(before) is Rope:
        before = before.right or before.left
    while type(after) is Rope:
        after = after.left or after.right
    last, first = before[-1], after[0]
    # Marks, joiners and flag halves join what follows or not, depending on what went before them.
    return is_simple(last + first) or (first.isascii() and are_apart(last, first))


def are_apart(before: str, after: str) -> bool:
    """Whether two code points, on their own, are two characters."""
    return len(split_characters(before + after)) == 2
