"""Methods that give one of their arguments, or a constant."""

from __future__ import annotations

from interp.framework.directives import inline
from interp.nodes.primitives import Raw, Suspended, builtin


@builtin
@inline
def first(value: Raw, ignored: Suspended) -> object:
    return value


@builtin
@inline
def itself(value: Raw) -> object:
    return value


@builtin
@inline
def yes(value: Raw) -> bool:
    return True


@builtin
@inline
def no(value: Raw) -> bool:
    return False
