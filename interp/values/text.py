"""Text that is cheap to extend.

A text is a `str` or a `Rope`. Short concatenations are copied; a long one makes a rope, which is joined when its
characters are first needed. Successive appends share a `Run`, so that one costs a store and joining them is one call.
"""

from __future__ import annotations

from codecs import utf_16_be_encode

from interp.framework.arrays import ObjectArray, new_objects
from interp.framework.directives import inline, pure
from interp.framework.nodes import BranchProfile
from interp.framework.records import Count, Record, record
from interp.values.capacity import SURELY_FITS, fits_in_memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

UNCOUNTED = -1

_LONGEST_COPIED = 128
_SHORTEST_RUN = 4
_LONGEST_RUN = 256
_DEEPEST_END = 32
_MOST_DECOMPOSED = 4
"""No code point decomposes into more."""
_COMPARED_AT_ONCE = 64
_beyond_ascii = BranchProfile()
_very_long = BranchProfile()


@record
class Rope(Record):
    """A concatenation not yet carried out. Once it has been, `left` is the text and `right` is None.

    A rope is never empty. A builtin that asks for a `str` gets one: its call site flattens a rope.
    """

    left: object
    right: object
    taken: int  # if `right` is a run, how many of its pieces are this rope's
    size: Count  # in code points
    characters: int

    mutable = ("left", "right", "characters")
    type_name = "Standard.Base.Data.Text.Text"


@record
class Run(Record):
    """Strings appended one after another. Only the rope that has taken all of them may add one."""

    pieces: ObjectArray
    used: int

    mutable = ("used",)


@inline
def concatenate(left: Any, right: Any) -> Any:
    if type(right) is str:
        if type(left) is not str:
            return _append(left, right)
        size = len(left) + len(right)
        return left + right if size <= _LONGEST_COPIED else Rope(left, right, 0, size, UNCOUNTED)
    size = size_of(left) + size_of(right)
    if size > SURELY_FITS:
        _very_long.enter()
        _require_room(size)
    return Rope(left, right, 0, size, UNCOUNTED)


def _require_room(size: int) -> None:
    """Doubling a rope costs nothing, so a few steps make one that could never be joined."""
    if not fits_in_memory(size):
        raise MemoryError


@inline
def size_of(text: Any) -> int:
    return len(text) if type(text) is str else text.size


@inline
def _append(rope: Rope, piece: str) -> Rope:
    run = rope.right
    capacity, size = _SHORTEST_RUN, rope.size + len(piece)
    if type(run) is Run and run.used == rope.taken:
        used = run.used
        if used < len(run.pieces):
            run.pieces[used] = piece
            run.used = used + 1
            return Rope(rope.left, run, used + 1, size, UNCOUNTED)
        capacity = min(4 * used, _LONGEST_RUN)
        if used == _LONGEST_RUN:
            _close_run(rope)
    pieces = new_objects(capacity)
    pieces[0] = piece
    return Rope(rope, Run(pieces, 1), 1, size, UNCOUNTED)


def _close_run(rope: Any) -> None:
    """Joins the pieces of a run, so that they are freed while the processor's cache still has them."""
    rope.right = "".join(rope.right.pieces[: rope.taken])


@inline
def flatten(rope: Rope) -> Any:
    if rope.right is None:
        return rope.left
    return _join(rope)


def _join(rope: Rope) -> str:
    rope.left = text = "".join(parts_of(rope, False))
    rope.right = None
    return text


def parts_of(rope: Rope, keep_counted: bool) -> list[Any]:
    """The strings of a rope in order, and perhaps whole ropes whose characters have been counted.

    The ropes that it opens are left without runs.
    """
    parts: list[Any] = []
    pending: list[Any] = [rope]
    while pending:
        part = pending.pop()
        while type(part) is Rope and not (keep_counted and part.characters != UNCOUNTED):
            if type(part.right) is Run:
                _close_run(part)
            if part.right is not None:
                pending.append(part.right)
            part = part.left
        parts.append(part)
    return parts


def outer_points(rope: Rope, size: int, from_end: bool) -> str:
    """The first or the last `size` code points of a rope that has as many. It is not joined."""
    if from_end and type(run := rope.right) is Run:
        newest = "".join([piece[-size:] for piece in run.pieces[max(rope.taken - size, 0) : rope.taken]])
        if len(newest) >= size:
            return newest[-size:]
    met: list[str] = []
    pending: list[Any] = [rope]
    missing = size
    while missing > 0:
        part = pending.pop()
        while type(part) is Rope:
            if type(part.right) is Run:
                _close_run(part)
            if part.right is not None:
                pending.append(part.left if from_end else part.right)
            part = part.right if from_end and part.right is not None else part.left
        met.append(part)
        missing -= len(part)
    if len(pending) > _DEEPEST_END:
        _balance(rope, pending + met[::-1] if from_end else met + pending[::-1])
    met[-1] = met[-1][-missing:] if from_end else met[-1][: len(met[-1]) + missing]
    return "".join(met[::-1] if from_end else met)


def _balance(rope: Rope, parts: list[Any]) -> None:
    """Rebuilds a rope from its parts, so that the way to either end is short."""
    while len(parts) > 2:
        pairs = zip(parts[::2], parts[1::2], strict=False)
        joined = [Rope(left, right, 0, size_of(left) + size_of(right), UNCOUNTED) for left, right in pairs]
        parts = joined + parts[2 * len(joined) :]
    rope.left, rope.right = parts


@inline
def may_be_same(left: Any, right: Any) -> bool:
    """Whether the sizes of two texts allow them to be equal."""
    return size_of(left) <= _MOST_DECOMPOSED * size_of(right) and size_of(right) <= _MOST_DECOMPOSED * size_of(left)


@inline
def same_text(left: str, right: str) -> bool:
    """Canonical equivalence."""
    if left.isascii() and right.isascii():
        return left == right
    _beyond_ascii.enter()
    return _same_decomposed(left, right)


@pure
def _same_decomposed(left: str, right: str) -> bool:
    if left == right:
        return True
    if _normalize and len(left) + len(right) <= 2 * _COMPARED_AT_ONCE:
        return _normalize("NFD", left) == _normalize("NFD", right)
    first, second = where_unlike(left, right)
    return first == second


def where_unlike(left: str, right: str) -> tuple[str, str]:
    """Decomposed parts of two texts, which compare as the texts do. What follows the first difference is not read."""
    normalize = _normalize or normalized
    size = _COMPARED_AT_ONCE
    from unicodedata import combining

    start = 0
    while start + size < len(left) and left[start : start + size + 1] == right[start : start + size + 1]:
        start += size
        size = min(2 * size, SURELY_FITS >> 8)
    while start > 0 and combining(normalize("NFD", left[start])[0]):  # marks are sorted among their neighbours
        start -= 1
    while True:
        first, second = (normalize("NFD", text[start : start + size]) for text in (left, right))
        if start + size >= max(len(left), len(right)):
            return first, second
        first, second = _settled(first, start + size >= len(left)), _settled(second, start + size >= len(right))
        if not (first.startswith(second) and start + size < len(right)):
            if not (second.startswith(first) and start + size < len(left)):
                return first, second
        size *= 4


def _settled(decomposed: str, is_whole: bool) -> str:
    """The part of a decomposed text that nothing after it can change."""
    from unicodedata import combining

    end = len(decomposed)
    while not is_whole and end > 0 and combining(decomposed[end - 1]):
        end -= 1
    return decomposed[:end]


def order_keys(left: str, right: str) -> tuple[bytes, bytes]:
    """Keys that order these two texts as their `order_key`s do."""
    if len(left) + len(right) > 2 * _COMPARED_AT_ONCE:
        left, right = where_unlike(left, right)
    return order_key(left), order_key(right)


def order_key(text: str) -> bytes:
    """Texts are ordered by the UTF-16 units of their decomposed forms."""
    return utf_16_be_encode(normalized("NFD", text), "surrogatepass")[0]


_normalize: Any = None


def normalized(form: str, text: str) -> str:
    global _normalize
    if _normalize is None:
        if text.isascii():
            return text
        from unicodedata import normalize as _normalize
    return _normalize(form, text)
