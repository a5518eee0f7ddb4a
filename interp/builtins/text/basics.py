"""Joining, comparing and printing text."""

from __future__ import annotations

from interp.builtins.printing.quoting import literal
from interp.framework.directives import inline
from interp.nodes.primitives import builtin, specializing
from interp.values.text import Concatenation, Rope, concatenate, may_be_same


@specializing
def plus(left: str | Rope, right: str | Rope) -> object:
    return Concatenation().of_strings if left is str and right is str else concatenate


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
