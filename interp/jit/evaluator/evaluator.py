"""Runs flow graphs on values that are partly unknown.

It follows one path at a time. A branch on an unknown condition forks the path; paths wait for each other at
joins, lowest position first. What an instruction does to values is for `operations` to say.
"""

from __future__ import annotations

from operator import getitem, is_, not_
from types import FunctionType, MethodType
from typing import Any

from interp.framework.directives import Stable
from interp.framework.nodes import Uninitialized
from interp.jit.evaluator.frames import NESTING_CHECKED, Activation, Arrival, Registers, Unbounded
from interp.jit.evaluator.operations import Operations
from interp.jit.evaluator.outlining import is_worth_outlining
from interp.jit.frontend import flow
from interp.jit.frontend.instructions import (
    APPLY,
    BACK,
    BRANCH,
    CALL,
    CALL_SPREAD,
    JUMP,
    MOVE,
    NEXT,
    RAISE,
    RETURN,
    profiling,
)
from interp.jit.ir.emitter import UNKNOWN, Fork
from interp.jit.ir.paths import Outcomes, Path, Unreachable
from interp.jit.ir.ssa import Dynamic
from interp.jit.ir.values import Binder, Choice, Derived, Value, key_of
from interp.jit.runtime.callouts import call_with

_MOST_APART = 6
"""More paths than this are merged wherever they meet."""


class Evaluator:
    """If it `outlines`, it calls the stencils of large builtins rather than read them."""

    is_profiling = False
    fixed: tuple[type, ...] = (Stable,)
    """The classes of the constants whose attributes are constants too."""

    def __init__(self, ops: Operations, outlines: bool = False) -> None:
        self.ops = ops
        self.ir, self.heap, self.frames, self.loops = ops.ir, ops.heap, ops.frames, ops.loops
        self.outlines = outlines
        ops.evaluator = self

    # Calls

    def call_value(self, function: Value, arguments: list[Value]) -> Value:
        if type(function) is MethodType:
            arguments, function = [function.__self__, *arguments], function.__func__
        elif type(function) is Derived and type(function.function) is Binder:
            arguments, function = [function.subject, *arguments], function.function.method
        elif type(function) is Choice:
            return Fork(self.ir.cases(function, lambda option: self.call_value(option, arguments)))
        if type(function) is FunctionType:
            directive = function.__dict__.get("directive")
            if directive == "repeatable":
                return self._invoke_once(function, arguments)
            if directive == "inline" and not (
                (function is Uninitialized.execute and self.ops.keeps_unreached)
                or ("is_apart" in function.__dict__ and "." not in function.__qualname__)
                or (self.outlines and self._is_held(function) and is_worth_outlining(function, arguments))
            ):
                return Fork(self.invoke(function, arguments))
        return self.ops.apply(function, arguments)

    def _is_held(self, function: FunctionType) -> bool:
        """Whether a node has it in a field, as one does a builtin, and the source does not name it."""
        return "." not in function.__qualname__ and function not in self.frames.activation.graph.functions

    def _invoke_once(self, method: FunctionType, arguments: list[Value]) -> Value:
        key = ("result", method, *[key_of(self.ir.simplify(argument)) for argument in arguments[1:]])
        if (known := self.heap.recall(key, "effects")) is not UNKNOWN:
            return known
        effects = self.ops.effects
        outcomes = self.invoke(method, arguments, most_apart=1)
        if outcomes and self.ops.effects == effects:
            self.ir.path = outcomes[0][0]
            self.heap.remember(key, "effects", outcomes[0][1], arguments)
        return Fork(outcomes)

    def _call_spread(self, function: Value, arguments: Value) -> Value:
        arguments = self.ir.simplify(arguments)
        if type(arguments) is Choice:
            return Fork(self.ir.cases(arguments, lambda option: self._call_spread(function, option)))
        if type(arguments) is tuple:
            return self.call_value(self.ir.simplify(function), list(arguments))
        return self.ops.apply(call_with, [function, arguments])

    def invoke(self, function: FunctionType, arguments: list[Value], most_apart: int = _MOST_APART) -> Outcomes:
        graph, frames = flow.graph_of(function, self.is_profiling), self.frames
        if (registers := graph.registers(arguments)) is None:
            self.ir.deoptimize("it raises TypeError")
        caller, scope = frames.top, self.loops.scope
        frames.top = activation = Activation(graph, caller, frames.call)
        if activation.depth % NESTING_CHECKED == NESTING_CHECKED - 1:
            activation.check_nesting()
        try:
            self._follow(activation, self.ir.path, registers, 0)
            if activation.waiting:
                self._resume_waiting(activation)
            outcomes = activation.returns
            if len(outcomes) != 1 or outcomes[0][0].scope is not scope:
                outcomes = [outcome for outcome in outcomes if outcome[0].leave_loops(scope)]
                if len(outcomes) > most_apart:
                    value = self.heap.join(outcomes)
                    return [(self.ir.path, value)]
            return outcomes
        finally:
            frames.top = caller

    # Paths

    def mergeable(self, arrivals: list[Arrival], live: tuple[int, ...]) -> tuple[list[Arrival], list[Arrival]]:
        """Of the paths that wait at one place, those that may be merged with the first, and the others."""
        return arrivals, []

    def _follow_all(self, activation: Activation, path: Path, registers: Registers, position: int) -> None:
        self._follow(activation, path, registers, position)
        self._resume_waiting(activation)

    def _resume_waiting(self, activation: Activation) -> None:
        waiting, graph = activation.waiting, activation.graph
        while waiting and (position := min(waiting)) < activation.end:
            arrivals = [arrival for arrival in waiting.pop(position) if arrival[0].leave_loops(self.loops.scope)]
            later: list[Arrival] = []
            if len(arrivals) > 1:
                arrivals, later = self.mergeable(arrivals, graph.live[position])
            if len(arrivals) > (1 if graph.joins[position] else _MOST_APART):
                live, registers = graph.live[position], graph.template[:]
                merged = self.heap.join([(path, tuple([given[at] for at in live])) for path, given in arrivals])
                assert type(merged) is tuple
                for at, value in zip(live, merged, strict=True):
                    registers[at] = value
                arrivals = [(self.ir.path, registers)]
            if later or len(arrivals) > 1:
                waiting[position] = arrivals[1:] + later
            if arrivals:
                self._follow(activation, *arrivals[0], position)

    def _follow(self, activation: Activation, path: Path, registers: Registers, position: int) -> None:
        """Runs one path until it returns, ends, or has to wait for others."""
        ir, graph, waiting, first = self.ir, activation.graph, activation.waiting, position
        code, joins, reads, fixed = graph.code, graph.joins, self.heap.reads, self.fixed
        ir.path, activation.registers = path, registers
        try:
            while True:
                if (waiting and joins[position] and position != first) or position >= activation.end:
                    return activation.wait(position, ir.path, registers)
                first = -1
                kind, destination, a, b = code[position]
                if kind == APPLY:
                    # Most instructions read a node's child or a slot of a frame, or test what they have read.
                    if a is getattr or a is getitem:
                        owner, key = registers[b[0]], registers[b[1]]
                        if isinstance(owner, fixed) if a is getattr else type(owner) is tuple and type(key) is int:
                            try:
                                registers[destination] = result = a(owner, key)
                                if a is getattr:
                                    reads.append((result, a, owner, key))
                                position += 1
                                continue
                            except (AttributeError, IndexError, TypeError):
                                pass
                    elif a is is_:
                        left, right = registers[b[0]], registers[b[1]]
                        if not (isinstance(left, Dynamic) or isinstance(right, Dynamic)):
                            registers[destination] = left is right
                            position += 1
                            continue
                    elif a is profiling:
                        registers[destination] = self.is_profiling
                        position += 1
                        continue
                    elif a is not_ and type(registers[b[0]]) is bool:
                        registers[destination] = not registers[b[0]]
                        position += 1
                        continue
                elif kind == BRANCH and type(registers[a]) is bool:
                    position = position + 1 if registers[a] else b
                    continue
                elif kind == RETURN:
                    return activation.returns.append((ir.path, registers[a]))
                elif kind == MOVE:
                    registers[destination] = registers[a]
                    position += 1
                    continue
                elif kind == JUMP:
                    position = b
                    continue
                activation.position = position
                if ir.path.resume is None:
                    ir.path.resume = activation.snapshot(position, ir.path)
                if kind == APPLY:
                    result = self.ops.apply(a, [registers[at] for at in b])
                elif kind == CALL:
                    result = self.call_value(ir.simplify(registers[a]), [registers[at] for at in b])
                elif kind == CALL_SPREAD:
                    result = self._call_spread(registers[a], registers[b])
                else:
                    position = self._control(activation, kind, destination, a, b)
                    if position < 0:
                        return None
                    continue
                position += 1
                if type(result) is Fork:
                    outcomes = result.outcomes
                    if len(outcomes) != 1:
                        return self._continue_apart(activation, outcomes, destination, position)
                    ir.path, result = outcomes[0]
                registers[destination] = result
        except Unreachable:
            return None

    def _continue_apart(self, activation: Activation, outcomes: Outcomes, destination: int, position: int) -> None:
        if activation.graph.code[position][:3:2] == (RETURN, destination):
            activation.returns += outcomes
            return
        for path, value in outcomes:
            registers = activation.registers[:]
            registers[destination] = value
            activation.wait(position, path, registers)

    def _control(self, activation: Activation, kind: int, destination: int, a: Any, b: int) -> int:
        """Runs an instruction that decides where to go on. Gives the position, or -1 if the path is done with."""
        registers, position = activation.registers, activation.position
        if kind == BRANCH:
            condition = self.ops.truth(registers[a])
            if isinstance(condition, bool):
                return position + 1 if condition else b
            yes, no = self.ir.branch(condition)
            activation.wait(b, no, registers[:])
            self.ir.path = yes
            return position + 1
        if kind == NEXT:
            items: Any = self.ir.simplify(registers[a[0]])
            index = registers[a[1]]
            if isinstance(items, Dynamic) or not isinstance(index, int):
                raise Unbounded(activation.graph.function, "it has a `for` over something that is not constant")
            if index == len(items):
                return b
            registers[destination], registers[a[1]] = items[index], index + 1
            return position + 1
        if kind == RAISE:
            self.ops.exceptions.throw(registers[a])
        elif kind == BACK:
            assert self.loops.scope is not None
            self.loops.scope.back_edges.append((self.ir.path, registers))
        else:
            others = activation.waiting.pop(position, None)  # each has a loop of its own
            try:
                self.loops.evaluate(activation, position, b, self._follow_all)
            finally:
                if others:
                    activation.waiting[position] = others
        return -1
