"""`==`."""

from __future__ import annotations

from interp.framework.directives import inline
from interp.nodes.primitives import specializing
from interp.values.text import same_text

_NUMBERS = (int, float)


@specializing
def equals(left: object, right: object) -> object:
    if left in _NUMBERS and right in _NUMBERS:
        return _same_number
    return same_text if left is str and right is str else _identical


@inline
def _same_number(left: float, right: float) -> bool:
    return left == right


@inline
def _identical(left: object, right: object) -> bool:
    return left is right
