"""Text that is cheap to extend.

A text is a `str` or a `Rope`. Short concatenations are copied; a long one makes a rope, which is joined when its
characters are first needed. Successive appends share a `Run`, so that one costs a store and joining them is one call.
"""

from __future__ import annotations

from codecs import utf_16_be_encode

from interp.framework.arrays import ObjectArray, new_objects
from interp.framework.directives import inline, pure
from interp.framework.nodes import BranchProfile
from interp.framework.records import Record, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

UNCOUNTED = -1

_LONGEST_COPIED = 128
_SHORTEST_RUN = 4
_LONGEST_RUN = 256
_beyond_ascii = BranchProfile()


@record
class Rope(Record):
    """A concatenation not yet carried out. Once it has been, `left` is the text and `right` is None.

    A rope is never empty. A builtin that asks for a `str` gets one: its call site flattens a rope.
    """

    left: object
    right: object
    taken: int  # if `right` is a run, how many of its pieces are this rope's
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
        if len(left) + len(right) <= _LONGEST_COPIED:
            return left + right
    return Rope(left, right, 0, UNCOUNTED)


@inline
def _append(rope: Rope, piece: str) -> Rope:
    run = rope.right
    capacity = _SHORTEST_RUN
    if type(run) is Run and run.used == rope.taken:
        used = run.used
        if used < len(run.pieces):
            run.pieces[used] = piece
            run.used = used + 1
            return Rope(rope.left, run, used + 1, UNCOUNTED)
        capacity = min(4 * used, _LONGEST_RUN)
        if used == _LONGEST_RUN:
            _close_run(rope)
    pieces = new_objects(capacity)
    pieces[0] = piece
    return Rope(rope, Run(pieces, 1), 1, UNCOUNTED)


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


@inline
def same_text(left: str, right: str) -> bool:
    """Canonical equivalence."""
    if left.isascii() and right.isascii():
        return left == right
    _beyond_ascii.enter()
    return _same_decomposed(left, right)


@pure
def _same_decomposed(left: str, right: str) -> bool:
    normalize = _normalize or normalized
    return left == right or normalize("NFD", left) == normalize("NFD", right)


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
