"""Which functions a quick unit calls through their stencils, which are compiled already, rather than read."""

from __future__ import annotations

from functools import cache
from types import FunctionType
from typing import Any

from interp.framework.layout import Slotted
from interp.framework.loops import Loop
from interp.jit.frontend.flow import graph_of
from interp.jit.frontend.instructions import APPLY, CALL, is_inline
from interp.jit.runtime.selectors import MOST_WORDS

_HEAVY = 60
"""Instructions, with those of all that a function calls."""

_DEEPEST = 4
_UNKNOWN_CALL = 10


def is_worth_outlining(function: FunctionType, arguments: list[Any]) -> bool:
    """A loop stays, since its unit may know the closure that it calls."""
    if len(arguments) >= MOST_WORDS:
        return False
    helpers = [argument for argument in arguments if isinstance(argument, Slotted)]
    if any(isinstance(helper, Loop) for helper in helpers):
        return False
    return weight_of(function, tuple(dict.fromkeys(map(type, helpers))), _DEEPEST) > _HEAVY


@cache
def weight_of(function: FunctionType, helpers: tuple[type, ...], depth: int) -> int:
    graph = graph_of(function)
    weight, names = len(graph.code), {}
    for kind, destination, a, b in graph.code if depth else ():
        if kind == APPLY and a is getattr:
            names[destination] = graph.template[b[1]]
        elif kind == CALL:
            callee = graph.template[a] or next(
                filter(None, [getattr(cls, names.get(a, ""), None) for cls in helpers]), None
            )
            if is_inline(callee):
                weight += weight_of(callee, helpers, depth - 1)
            elif callee is None:
                weight += _UNKNOWN_CALL
    return weight
