"""A function of the compiled subset as a flow graph: a list of instructions over registers."""

from __future__ import annotations

from functools import cached_property
from types import FunctionType
from typing import Any

from interp.jit.frontend import stored
from interp.jit.frontend.instructions import (
    APPLIED,
    APPLY,
    BACK,
    CALL,
    CALL_SPREAD,
    LOOP,
    NEXT,
    RETURN,
    SubsetError,
    following,
    is_inline,
    look_up,
)
from interp.jit.frontend.liveness import liveness


class Graph:
    """The base tier's graph `is_profiling`: it has the blocks under `PROFILING`, and a `for` may be a real loop."""

    def __init__(self, function: FunctionType, is_profiling: bool) -> None:
        code, handlers, registers, constants, paths, targets, bounded = stored.lowered(function, is_profiling)
        self.function = function
        self.is_profiling = is_profiling
        self.bounded = bounded
        """The headers of the loops that are soon over, and so need no poll."""
        self.name = function.__qualname__
        self.arity = function.__code__.co_argcount
        self.defaults = function.__defaults__ or ()
        self.handlers = handlers
        """For each instruction, None or where its exception goes: a position and a register."""
        self.template = template = [*registers, None]
        for register, path in paths.items():
            template[register] = look_up(function, path)
        self.code = code
        for at, (kind, destination, a, b) in enumerate(code):
            if kind == APPLY:
                code[at] = APPLY, destination, APPLIED[a], b
            elif kind == CALL and a in constants and not is_inline(template[a]):
                code[at] = APPLY, destination, template[a], b
        self.functions = {constant for constant in self.template if type(constant) is FunctionType}
        self.rest = self.template[self.arity :]
        self.constants = constants
        self.joins = [
            at in targets and kind != RETURN or kind in (CALL, CALL_SPREAD, LOOP)
            for at, (kind, *_) in enumerate(self.code)
        ]
        """Where paths that meet are merged. Elsewhere they go on apart, which threads a test of a call's result."""

    @cached_property
    def live(self) -> list[tuple[int, ...]]:
        return liveness(self.code, self.handlers, self.constants)

    def always_raises(self, position: int) -> bool:
        """Whether the function surely ends in an exception from here."""
        kind, _, _, b = self.code[position]
        if kind in (RETURN, BACK, NEXT) or self.handlers[position]:
            return False
        return all(self.always_raises(after) for after in following(position, kind, b))

    def registers(self, arguments: list[Any]) -> list[Any] | None:
        """The registers at the start of a call, unless the number of arguments is wrong."""
        lacking = self.arity - len(arguments)
        if lacking:
            if not 0 < lacking <= len(self.defaults):
                return None
            return [*arguments, *self.defaults[-lacking:], *self.rest]
        return arguments + self.rest


def graph_of(function: FunctionType, is_profiling: bool = False) -> Graph:
    key = "profiling graph" if is_profiling else "graph"
    graph = function.__dict__.get(key)
    if graph is None:
        try:
            graph = function.__dict__[key] = Graph(function, is_profiling)
        except SubsetError as error:
            error.culprit = function
            raise
    return graph
