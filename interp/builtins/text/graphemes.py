"""What is remembered of the characters of a text.

A text is *plain* if each of its code points is a character, so that indexes are offsets. ASCII is not enough, since
CR LF is one character. A short text is scanned each time. What was found out about a longer one is remembered by
identity: the last two plain texts where compiled code can compare them, and others in a small cache. So `length`
and `at` take constant time in a loop over any text.
"""

from __future__ import annotations

from interp.builtins.text.boundaries import (
    BLOCK,
    Boundaries,
    are_always_apart,
    clusters,
    is_simple,
)
from interp.framework.directives import apart, assume_class, code_point, inline
from interp.framework.nodes import BranchProfile
from interp.framework.records import Record, record
from interp.values.text import LONGEST_SCANNED, ORDINARY, UNCOUNTED, Rope, flatten, is_ordinary, outer_points, parts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LINE_FEED, CARRIAGE_RETURN = 10, 13

_SHORTEST_REMEMBERED, _SHORTEST_CACHED = 13, 24
_FEWEST_CACHED, _MOST_CACHED, _CACHED_CODE_POINTS = 8, 1024, 1 << 20


class Characters:
    """The characters of a text. A slice shares the boundaries of the whole, from the index `first` on."""

    __slots__ = ("boundaries", "counted", "first", "keys", "origin", "text", "wide_offsets")

    def __init__(self, text: str, boundaries: Boundaries, first: int = 0) -> None:
        self.text = text
        self.boundaries = boundaries
        self.first = first
        self.origin = first and boundaries.offset(first)
        self.counted = UNCOUNTED
        self.wide_offsets: Any = None
        self.keys: dict[str | None, Any] = {}
        """The forms of the text that searches have used."""

    @property
    def count(self) -> int:
        if self.counted == UNCOUNTED:
            self.counted = self.holding(len(self.text))
        return self.counted

    def is_cut(self) -> bool:
        """Whether `count` is at hand."""
        return self.boundaries.offsets[-1] >= self.origin + len(self.text)

    def proves_plain(self) -> bool:
        """Each call looks at one more block at most, so a long text is found plain only once it is much used."""
        boundaries = self.boundaries
        if not self.is_cut() and boundaries.offsets[-1] == boundaries.indexes[-1]:
            boundaries.add_block()
        return self.is_cut() and self.count == len(self.text)

    def offset(self, index: int) -> int:
        """Where a character begins, or the end of the text for any index past the last."""
        return min(self.boundaries.offset(self.first + index) - self.origin, len(self.text))

    def holding(self, offset: int) -> int:
        """The index of the character that has the code point at `offset`, or the count for the end."""
        return self.boundaries.holding(self.origin + offset) - self.first

    def is_boundary(self, offset: int) -> bool:
        return self.offset(self.holding(offset)) == offset

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The indexes of the fewest characters that cover the code points between two offsets."""
        first = self.holding(start)
        return first, first if start == end else self.holding(end - 1) + 1

    def between(self, start: int, end: int) -> str:
        offset, first, origin = self.boundaries.offset, self.first, self.origin
        return self.text[offset(first + start) - origin : offset(first + end) - origin]


class _Cache:
    """The most recently used `Characters`, by the identity of their texts, which they keep alive."""

    def __init__(self) -> None:
        self.entries: dict[int, Characters] = {}
        self.size = 0
        self.last = Characters("", Boundaries(""))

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
        self.size += len(found.boundaries.text)
        while len(entries) > (_MOST_CACHED if self.size <= _CACHED_CODE_POINTS else _FEWEST_CACHED):
            self.size -= len(entries.pop(next(iter(entries))).boundaries.text)


@record
class _PlainTexts(Record):
    last: object
    previous: object
    part: object  # the last slice of a plain text. It has a place of its own, so that it does not displace the whole
    ordinary: object  # the last text beyond ASCII that was found ordinary
    clustered: object  # the last text that was found not to be plain

    mutable = ("last", "previous", "part", "ordinary", "clustered")


_not_evident = BranchProfile()
_CACHE = _Cache()
_PLAIN = _PlainTexts(None, None, None, None, None)


@inline
def is_short(text: str) -> bool:
    """Whether looking through the text again costs less than remembering it."""
    return len(text) < _SHORTEST_CACHED


def characters_of(text: str) -> Characters:
    if _CACHE.last.text is text:
        return _CACHE.last
    found = _CACHE.get(text)
    if found is None:
        is_evident = is_simple(text) if len(text) <= BLOCK else text.isascii() and "\r" not in text
        found = Characters(text, Boundaries(text, range(len(text) + 1) if is_evident else None))
        found.counted = len(text) if is_evident else UNCOUNTED
        _CACHE.add(found)
    return found


def is_counted(text: str) -> bool:
    found = _CACHE.get(text)
    return found is not None and found.is_cut()


@inline
def is_plain(text: str) -> bool:
    """Whether the text is known to be plain. A long one beyond ASCII may be plain and not yet known to be."""
    if len(text) < _SHORTEST_REMEMBERED:
        if len(text) < 2 or is_ordinary(text):
            return True
    elif text is _PLAIN.last or text is _PLAIN.previous or text is _PLAIN.part:
        return True
    elif len(text) <= LONGEST_SCANNED and ("\r" not in text if text.isascii() else is_still_ordinary(text)):
        _remember_plain(text)
        return True
    _not_evident.enter()
    return text is not _PLAIN.clustered and _proves_plain(text)


@inline
def is_still_ordinary(text: str) -> bool:
    """`is_ordinary`, for a text that is likely to be asked about again."""
    if text is not _PLAIN.ordinary:
        if not is_ordinary(text):
            return False
        _PLAIN.ordinary = text
    return True


@inline
def _remember_plain(text: str) -> None:
    _PLAIN.previous = _PLAIN.last
    _PLAIN.last = text


def _proves_plain(text: str) -> bool:
    if len(text) < _SHORTEST_CACHED:
        return is_simple(text) or len(clusters(text)) == len(text)
    found = characters_of(text)
    if found.counted != len(text) and not found.proves_plain():
        if found.counted != UNCOUNTED:
            _PLAIN.clustered = text
        return False
    _remember_plain(text)
    return True


@inline
def count_characters(text: str) -> int:
    return len(text) if is_plain(text) else count_clusters(text)


def count_clusters(text: str) -> int:
    return len(clusters(text)) if is_short(text) else characters_of(text).count


@inline
def slice_plain(text: str, start: int, end: int) -> str:
    """Part of a plain text, between indexes that are in order and in range."""
    if end - start == 1:
        return chr(code_point(text, start))
    part = text[start:end]
    assume_class(part, str)
    if end - start > LONGEST_SCANNED:
        _remember_plain(part)
    elif end - start >= _SHORTEST_REMEMBERED:
        _PLAIN.part = part
    return part


def slice_clusters(text: str, start: int, end: int) -> str:
    """Part of any text, between indexes that are not negative."""
    whole = characters_of(text)
    part = whole.between(start, end)
    if not is_short(part):
        sliced = Characters(part, whole.boundaries, whole.first + start)
        if whole.counted != UNCOUNTED:
            sliced.counted = min(end, whole.counted) - start
            if sliced.counted != len(part):
                _PLAIN.clustered = part
        _CACHE.add(sliced)
    return part


@inline
def length_of(text: Any) -> int:
    if type(text) is Rope:
        count = _count_rope(text) if text.characters == UNCOUNTED else text.characters
        return text.size if count == ORDINARY else count
    return count_characters(text)


@apart
@inline
def _count_rope(rope: Rope) -> int:
    if rope.size <= LONGEST_SCANNED:
        text = flatten(rope)
        assume_class(text, str)
        if is_ordinary(text):
            rope.characters = ORDINARY
            return ORDINARY
    return _count_parts(rope)


def _count_parts(rope: Rope) -> int:
    """Counts only what was added to ropes already counted, unless a character may lie across a seam."""
    parts: list[Any] = []
    strings: list[str] = []
    for part in parts_of(rope):
        if type(part) is str and len(part) <= BLOCK:  # the count of a longer one may be remembered
            strings.append(part)
        else:
            parts += ("".join(strings), part)
            strings.clear()
    parts = [part for part in (*parts, "".join(strings)) if part]
    if all(map(_is_wholly_ordinary, parts)):
        count = ORDINARY
    elif len(parts) > 1 and all(map(_surely_apart, parts, parts[1:])):
        count = sum(map(length_of, parts))
    elif len(parts) == 1 and type(parts[0]) is Rope:
        count = parts[0].characters
    else:
        count = count_characters(flatten(rope))
    rope.characters = count
    return count


def _is_wholly_ordinary(part: Any) -> bool:
    if type(part) is Rope:
        return part.characters == ORDINARY
    return "\r" not in part if part.isascii() else is_ordinary(part)


def _surely_apart(before: Any, after: Any) -> bool:
    last = before[-1] if type(before) is str else outer_points(before, 1, True)
    return are_always_apart(last, after[0] if type(after) is str else outer_points(after, 1, False))
