"""Joining, comparing and printing text."""

from __future__ import annotations

from interp.builtins.printing import quoted
from interp.framework.directives import INTERPRETING, code_point, inline
from interp.nodes.primitives import builtin
from interp.values.text import Rope, concatenate

_LONGEST_SCANNED = 64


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
@inline
def pretty(text: str) -> str:
    """The text as a literal."""
    if INTERPRETING or len(text) > _LONGEST_SCANNED:
        return quoted(text)
    offset = 0
    while offset < len(text):
        point = code_point(text, offset)
        if point < ord(" ") or point == ord("'") or point == ord("\\"):
            return quoted(text)
        offset += 1
    return "'" + text + "'"
