"""The first or the last few characters of a text, at a cost that does not depend on the rest of it.

`front` and `back` give a string that starts or ends with the same `count` characters as the text, or is all of it.
"""

from __future__ import annotations

from interp.builtins.text.boundaries import BLOCK, FIRST_BLOCK, are_always_apart
from interp.builtins.text.graphemes import characters_of, count_characters, is_counted, length_of
from interp.framework.directives import apart, assume_class, inline
from interp.values.text import Rope, Run, flatten, is_ordinary, may_be_same, outer_points, same_text, size_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FEW = 16
_COPIED_IN_A_READ = 4096
"""Joining a rope of this size takes about as long as reading one end of it."""


class _Reads:
    """How often the rope that was read last has been read in a row."""

    rope_id = count = 0


def _stays_apart(rope: Rope) -> bool:
    """Whether to read a rope as it is. It is joined once reading it has cost as much as that would."""
    if rope.right is None:
        return False
    identity = id(rope) + rope.size  # the next rope may get the same address
    _Reads.count = _Reads.count + 1 if _Reads.rope_id == identity else 1
    _Reads.rope_id = identity
    return _Reads.count * _COPIED_IN_A_READ < rope.size


@inline
def _is_at_hand(text: Any) -> bool:
    return type(text) is str or text.right is None or text.size <= _COPIED_IN_A_READ


@inline
def _whole(text: Any) -> str:
    whole = text if type(text) is str else flatten(text)
    assume_class(whole, str)
    return whole


@inline
def front(text: Any, count: int) -> str:
    return _whole(text) if _is_at_hand(text) else _front_of_rope(text, count)


@inline
def back(text: Any, count: int) -> str:
    """Gives a string as it is. `cut_back` shortens one too."""
    return _whole(text) if _is_at_hand(text) else _back_of_rope(text, count)


@apart
@inline
def _back_of_rope(rope: Rope, count: int) -> str:
    """Reads the pieces that were appended last. If they are ordinary, all but the first code point are characters."""
    tail, steps = "", 0
    part: Any = rope
    while type(part) is Rope and type(part.right) is not Rope and len(tail) <= count <= _FEW and steps < _FEW:
        right = part.right
        if type(right) is Run:
            taken = part.taken
            while taken > 0 and len(tail) <= count:
                taken -= 1
                tail = _extended(right.pieces[taken], tail, count + 1)
        elif right is not None:
            tail = _extended(right, tail, count + 1)
        part, steps = part.left, steps + 1
    if type(part) is str and len(tail) <= count:
        tail = _extended(part, tail, count + 1)
    return tail if 0 <= count < len(tail) and is_ordinary(tail) else cut_back(rope, count)


@inline
def _extended(piece: Any, tail: str, size: int) -> str:
    assume_class(piece, str)
    return piece[max(len(piece) + len(tail) - size, 0) :] + tail


def _front_of_rope(rope: Rope, count: int) -> str:
    size = max(count, 0) + 1
    while size <= BLOCK and _stays_apart(rope):
        part = outer_points(rope, size, False)
        if count_characters(part) > count:
            return part
        size *= 4
    return flatten(rope)


def cut_back(text: Any, count: int) -> str:
    size = max(count, 0) + 1
    while size <= BLOCK:
        if type(text) is Rope and not _stays_apart(text):
            text = flatten(text)
        if type(text) is str and (len(text) <= max(size, FIRST_BLOCK) or is_counted(text)):
            break
        part = text[-size:] if type(text) is str else outer_points(text, size, True)
        start = 1
        while start < size and not are_always_apart(part[start - 1], part[start]):
            start += 1
        if count_characters(part := part[start:]) >= count:
            return part
        size *= 4
    return _whole(text)


@inline
def same_ropes(left: Any, right: Any, depth: int = 0) -> bool:
    """Equality of two texts of which one or both are ropes."""
    if not may_be_same(left, right):
        return False
    if not (_is_at_hand(left) and _is_at_hand(right)) and _plainly_differ(left, right):
        return False
    return same_text(_whole(left), _whole(right))


def _plainly_differ(left: Any, right: Any) -> bool:
    """Equal texts have as many characters, and each is equal to its counterpart."""
    firsts = [characters_of(front(text, 1)).between(0, 1) for text in (left, right)]
    lasts = [(tail := characters_of(cut_back(text, 1))).between(tail.count - 1, tail.count) for text in (left, right)]
    if not (same_text(*firsts) and same_text(*lasts)):
        return True
    return size_of(left) != size_of(right) and length_of(left) != length_of(right)
