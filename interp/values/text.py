"""Text that is cheap to extend."""

from __future__ import annotations

from interp.framework.directives import inline, pure
from interp.framework.records import Record, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_COPIED = 128


@record
class Rope(Record):
    """A concatenation not yet carried out. Once it has been, `left` is the text and `right` is None.

    A builtin that asks for a `str` gets one: its call site flattens a rope.
    """

    left: object
    right: object

    mutable = ("left", "right")
    type_name = "Standard.Base.Data.Text.Text"


@inline
def concatenate(left: Any, right: Any) -> Any:
    if type(left) is str and type(right) is str and len(left) + len(right) <= _LONGEST_COPIED:
        return left + right
    return Rope(left, right)


@inline
def flatten(rope: Rope) -> Any:
    if rope.right is None:
        return rope.left
    return _join(rope)


def _join(rope: Rope) -> str:
    pieces: list[str] = []
    pending: list[Any] = [rope]
    while pending:
        part = pending.pop()
        while type(part) is Rope:
            if part.right is not None:
                pending.append(part.right)
            part = part.left
        pieces.append(part)
    rope.left = text = "".join(pieces)
    rope.right = None
    return text


@inline
def same_text(left: str, right: str) -> bool:
    """Canonical equivalence."""
    if left.isascii() and right.isascii():
        return left == right
    return _same_decomposed(left, right)


@pure
def _same_decomposed(left: str, right: str) -> bool:
    from unicodedata import normalize

    return left == right or normalize("NFD", left) == normalize("NFD", right)
