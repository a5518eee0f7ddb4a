"""Joining and measuring text."""

from __future__ import annotations

from interp.framework.directives import inline
from interp.nodes.primitives import builtin
from interp.values.text import Rope, concatenate


@builtin
@inline
def plus(left: str | Rope, right: str | Rope) -> object:
    return concatenate(left, right)
