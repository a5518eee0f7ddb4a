"""Joining, comparing and printing text."""

from __future__ import annotations

from interp.builtins.printing.quoting import literal
from interp.framework.directives import inline
from interp.nodes.primitives import builtin
from interp.values.text import Rope, concatenate, may_be_same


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
def may_be_alike(left: str | Rope, right: str | Rope) -> bool:
    """Folding case makes no code point longer than decomposing can."""
    return may_be_same(left, right)


@builtin
@inline
def pretty(text: str) -> str:
    return literal(text)
