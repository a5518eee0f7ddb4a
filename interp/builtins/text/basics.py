"""Joining, comparing and printing text."""

from __future__ import annotations

from interp.framework.directives import inline
from interp.nodes.primitives import builtin
from interp.values.text import Rope, concatenate

_ESCAPES = {
    ord(character): "\\" + letter for character, letter in zip("\\'\n\t\r\0\a\b\f\v\x1b", "\\'ntr0abfve", strict=True)
}


@builtin
@inline
def plus(left: str | Rope, right: str | Rope) -> object:
    return concatenate(left, right)


@builtin
@inline
def is_empty(text: str | Rope) -> bool:
    return type(text) is str and len(text) == 0


@builtin
@inline
def not_empty(text: str | Rope) -> bool:
    return type(text) is not str or len(text) != 0


@builtin
def pretty(text: str) -> str:
    """The text as a literal."""
    return f"'{text.translate(_ESCAPES)}'"
