"""Methods that choose one of their arguments."""

from __future__ import annotations

from interp.framework.directives import inline
from interp.nodes.primitives import Raw, Suspended, builtin


@builtin
@inline
def first(value: Raw, ignored: Suspended) -> object:
    return value
