"""Text that is cheap to extend.

A text is a `str` or a `Rope`. Short concatenations are copied; a long one makes a rope, which is joined when its
characters are first needed. Successive appends share a `Run`, so that one costs a store and joining them is one call.
"""

from __future__ import annotations

from codecs import utf_16_be_encode
from itertools import repeat

from interp.framework.arrays import ObjectArray, copy_items, joined, new_objects
from interp.framework.directives import all_marked, apart, assume_class, code_point, inline, pure
from interp.framework.nodes import BranchProfile, Node
from interp.framework.records import Count, Record, record
from interp.values.capacity import SURELY_FITS, fits_in_memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

UNCOUNTED, ORDINARY = -1, -2
"""In place of a rope's number of characters. The second says that it is ordinary, so that its size is that number."""

LONGEST_SCANNED = 1024
_ORDINARY_RANGES = (
    *((0x0, 0xC), (0xE, 0x2FF), (0x388, 0x482), (0x48A, 0x58F), (0x5D0, 0x5EA), (0x620, 0x64A), (0x10A0, 0x10FF)),
    *((0x1E00, 0x1EFF), (0x2010, 0x2027), (0x202F, 0x205F), (0x20A0, 0x20C0), (0x2100, 0x2125), (0x2190, 0x2328)),
    *((0x2460, 0x27FF), (0x3000, 0x3029), (0x3041, 0x3096), (0x309B, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7A3)),
    (0xFF01, 0xFF9D),
)

_LONGEST_COPIED = 128
_SHORTEST_RUN, _FEW_PARTS = 4, 16
_LONGEST_RUN = 256
_DEEPEST_END = 32
_MOST_DECOMPOSED = 4
"""No code point decomposes into more."""
_COMPARED_AT_ONCE = 64
_beyond_ascii = BranchProfile()
_not_ordinary = BranchProfile()
_very_long = BranchProfile()
_counted_as_built = BranchProfile()


def _ordinary_marks() -> bytes:
    marks = bytearray(0x10000)
    for first, last in _ORDINARY_RANGES:
        marks[first : last + 1] = b"\1" * (last + 1 - first)
    return bytes(marks)


_ORDINARY_MARKS = _ordinary_marks()


@inline
def is_ordinary(text: str) -> bool:
    """Whether a text is short enough to scan, and has only the letters and signs of the commonest scripts, and no CR.

    None of those joins or composes with another. So each is a character, and such texts are equal only if identical.
    """
    return len(text) <= LONGEST_SCANNED and all_marked(text, _ORDINARY_MARKS)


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
    """Strings appended one after another. Ropes share a run, and only the one that ends with it may append."""

    pieces: ObjectArray
    used: int

    mutable = ("used",)


class Concatenation(Node, final=True):
    """One `+` on strings. Until it has made a rope its result is known to be a string, so a chain makes just one."""

    def __init__(self) -> None:
        self.long = BranchProfile()

    def of_strings(self, left: str, right: str) -> Any:
        size = len(left) + len(right)
        if size <= _LONGEST_COPIED:
            return left + right
        self.long.enter()
        return Rope(left, right, 0, size, UNCOUNTED)


_ANYWHERE = Concatenation()


@inline
def concatenate(left: Any, right: Any) -> Any:
    if type(right) is str:
        return _ANYWHERE.of_strings(left, right) if type(left) is str else _append(left, right)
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
    capacity, size, characters = _SHORTEST_RUN, rope.size + len(piece), UNCOUNTED
    if rope.characters == ORDINARY:
        _counted_as_built.enter()
        characters = ORDINARY if is_ordinary(piece) else UNCOUNTED
    if type(run) is Run and run.used == rope.taken:
        used = run.used
        if used < len(run.pieces):
            run.pieces[used] = piece
            run.used = used + 1
            return Rope(rope.left, run, used + 1, size, characters)
        capacity = min(4 * used, _LONGEST_RUN)
        if used == _LONGEST_RUN:
            _close_run(rope)
    pieces = new_objects(capacity)
    pieces[0] = piece
    return Rope(rope, Run(pieces, 1), 1, size, characters)


@apart
@inline
def _close_run(rope: Rope) -> None:
    """Joins the pieces of a run, so that they are freed while the processor's cache still has them."""
    rope.right = _text_of_run(rope)


@inline
def _text_of_run(rope: Rope) -> str | None:
    run: Any = rope.right
    assume_class(run, Run)
    return joined("", run.pieces, 0, rope.taken)


@inline
def flatten(rope: Rope) -> Any:
    if rope.right is None:
        return rope.left
    return _join(rope)


@apart
@inline
def _join(rope: Rope) -> str:
    """Walks it from the end. The strings fill an array from the top, and the parts that wait fill it from below."""
    parts, waiting, first = new_objects(_FEW_PARTS), 0, _FEW_PARTS
    part: Any = rope
    while True:
        if waiting == first:
            found, wider = len(parts) - first, new_objects(4 * len(parts))
            copy_items(parts, 0, wider, 0, waiting)
            copy_items(parts, first, wider, len(wider) - found, found)
            parts, first = wider, len(wider) - found
        if type(part) is not Rope:
            first -= 1
            parts[first] = part
            if waiting == 0:
                break
            waiting -= 1
            part = parts[waiting]
        elif part.right is None:
            part = part.left
        else:
            parts[waiting] = part.left
            waiting, part = waiting + 1, _text_of_run(part) if type(part.right) is Run else part.right
    rope.left, rope.right = joined("", parts, first, len(parts) - first), None
    return rope.left  # type: ignore[return-value]


def parts_of(rope: Rope) -> list[Any]:
    """The strings of a rope in order, and the whole ropes in it whose characters have been counted.

    The ropes that it opens are left without runs.
    """
    parts: list[Any] = []
    pending: list[Any] = [rope]
    while pending:
        part = pending.pop()
        while type(part) is Rope and part.characters == UNCOUNTED:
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
def _start_differently(left: str, right: str) -> bool:
    """Whether the first code points to differ come early, and all up to there are ASCII, which nothing decomposes."""
    index, end = 0, min(min(len(left), len(right)), _COMPARED_AT_ONCE)
    while index < end:
        first, second = code_point(left, index), code_point(right, index)
        if first | second > 0x7F:
            return False
        if first != second:
            return True
        index += 1
    return False


@inline
def same_text(left: str, right: str) -> bool:
    """Canonical equivalence."""
    if left.isascii() and right.isascii():
        return left == right
    _beyond_ascii.enter()
    if _start_differently(left, right):
        return False
    if is_ordinary(left) and is_ordinary(right):
        return left == right
    _not_ordinary.enter()
    return _same_decomposed(left, right)


class TextEquality(Node, final=True):
    """The call that normalises is compiled only at a site that has met text beyond ASCII."""

    def __init__(self) -> None:
        self.beyond_ascii = BranchProfile()

    def same(self, left: str, right: str, depth: int = 0) -> bool:
        if left.isascii() and right.isascii():
            return left == right
        self.beyond_ascii.enter()
        return same_text(left, right)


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


def sortable(texts: list[str]) -> list[Any]:
    """Keys that order these texts as their `order_key`s do. Code points will do, unless one takes two units."""
    if all(map(str.isascii, texts)):
        return texts
    import unicodedata

    decomposed = list(map(unicodedata.normalize, repeat("NFD"), texts))  # type: ignore[arg-type]
    whole = "".join(decomposed)
    is_narrow = len(utf_16_be_encode(whole, "surrogatepass")[0]) == 2 * len(whole)
    return decomposed if is_narrow else list(map(order_key, texts))


_normalize: Any = None


def normalized(form: str, text: str) -> str:
    global _normalize
    if _normalize is None:
        if text.isascii():
            return text
        from unicodedata import normalize as _normalize
    return _normalize(form, text)
