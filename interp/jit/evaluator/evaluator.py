"""The partial evaluator: runs flow graphs on values that are partly unknown, and writes down the rest.

It follows one path at a time. A branch on an unknown condition forks the path; paths wait for each other at
joins, lowest position first. A loop is evaluated until the shape of its variables settles.
"""

from __future__ import annotations

from collections import Counter
from operator import getitem
from types import FunctionType, MethodType
from typing import Any

from interp.framework.calls import CallTarget
from interp.framework.directives import Stable
from interp.framework.nodes import Node, Uninitialized
from interp.framework.stack import GuestError
from interp.jit.escape import merges, mutables
from interp.jit.escape.heap import EscapesInLoop, Heap
from interp.jit.escape.merge_plans import Merge, Slot, integers_in
from interp.jit.escape.merges import make_phi
from interp.jit.evaluator.outlining import is_worth_outlining
from interp.jit.frontend import flow
from interp.jit.frontend.flow import APPLY, BACK, BRANCH, CALL, CALL_SPREAD, JUMP, MOVE, NEXT, RAISE, RETURN, Graph
from interp.jit.frontend.source import SubsetError
from interp.jit.inlining.policies import InlinedCall, Policy
from interp.jit.ir.emitter import UNKNOWN, Outcomes, Split
from interp.jit.ir.paths import LoopScope, Path, SavedFrame, Snapshot, Unreachable, values_in
from interp.jit.ir.ssa import Block, Dynamic, Op
from interp.jit.ir.values import Binder, Choice, Derived, Virtual, key_of
from interp.jit.runtime.callouts import call_with

_MOST_APART = 6
"""More paths than this are merged wherever they meet."""

_MOST_PASSES = 24
_PASSES_OF_GROWTH = 3
_MOST_NESTED, _NESTING_CHECKED, _FEWEST_NODES = 20_000, 256, 8
_NOT_SAVED: Any = object()


class Bailout(Exception):
    """This compilation cannot go on."""


class Unbounded(SubsetError, Bailout):
    """A function is outside the subset in a way that only evaluating it shows."""

    def __init__(self, function: FunctionType, message: str) -> None:
        super().__init__(function.__code__, function.__code__.co_firstlineno, message)
        self.culprit = function


class Activation:
    """One call of a Python function, as the evaluator runs it."""

    __slots__ = (
        "call",
        "caller",
        "catcher",
        "depth",
        "end",
        "graph",
        "position",
        "registers",
        "returns",
        "saved",
        "waiting",
    )

    def __init__(self, graph: Graph, caller: Activation | None, call: InlinedCall) -> None:
        self.graph = graph
        self.caller = caller
        self.call = call
        self.depth: int = caller.depth + 1 if caller else 0
        self.catcher: Activation | None = caller and (
            caller if caller.graph.handlers[caller.position] else caller.catcher
        )
        self.waiting: dict[int, list[tuple[Path, list[Any]]]] = {}
        self.returns: Outcomes = []
        self.end = len(graph.code)
        """Paths that get this far have left the loop under evaluation, and must wait."""
        self.position: int = 0
        self.registers: list[Any] = []
        self.saved: Any = _NOT_SAVED

    def saved_caller(self) -> SavedFrame | None:
        """The frames above this one. Those that would only pass its result on are left out."""
        if self.saved is _NOT_SAVED:
            caller = self.caller
            self.saved = caller and caller.awaiting()
        return self.saved

    def awaiting(self) -> SavedFrame | None:
        graph, at = self.graph, self.position
        destination, handler = graph.code[at][1], graph.handlers[at]
        if graph.code[at + 1][:3:2] == (RETURN, destination) and not handler:
            return self.saved_caller()
        live = {*graph.live[at + 1], *(graph.live[handler[0]] if handler else ())} - {destination}
        return SavedFrame(self, at + 1, tuple(live - {handler[1]} if handler else live), destination)

    def check_nesting(self) -> None:
        """A deep tree has many nodes, and deep inlining many guest calls. A recursion in Python has neither."""
        outer = [self]
        while len(outer) < _NESTING_CHECKED and outer[-1].caller is not None:
            outer.append(outer[-1].caller)
        nodes = {id(one.registers[0]) for one in outer[1:] if isinstance(one.registers[0], Node)}
        if self.depth > _MOST_NESTED or (len(nodes) < _FEWEST_NODES and outer[-1].call is self.call):
            raise Unbounded(Counter([one.graph.function for one in outer]).most_common(1)[0][0], "it calls itself")

    def wait(self, position: int, path: Path, registers: list[Any]) -> None:
        self.waiting.setdefault(position, []).append((path, registers))


class Evaluator(Heap):
    is_profiling = False
    fixed: tuple[type, ...] = (Stable,)
    """The classes of the constants whose attributes are constants too."""

    def __init__(self, target: CallTarget, policy: Policy) -> None:
        super().__init__(target.root.engine.options)
        self.target = target
        self.policy = policy
        self.lessons = target.history
        self.call = InlinedCall(None, None, target.root)
        """The innermost guest function."""
        self.activation: Any = None
        self.scope: LoopScope | None = None
        self.loop_shapes: dict[Any, Slot] = {}
        self.expected_changes: tuple[Any, Any] = (self, ())
        """A tuple that the next loop carries, and for some of its items how low they will go."""
        self.unpeeled: list[Path] | None = None
        """While only the base cases of a call are being inlined, the paths that have proved to be more."""
        self.passes = self.effects = 0
        self.held: list[Any] = []
        """Values whose `id` is in use as a key."""

    def apply(self, function: Any, arguments: list[Any]) -> Any:
        """The result of a function that is not read. It may be a `Split`."""
        raise NotImplementedError

    def truth(self, value: Any) -> Any:
        raise NotImplementedError

    def join(self, outcomes: Outcomes) -> Any:
        return merges.merge(self, outcomes)

    def join_operands(self, outcomes: Outcomes, layout: list[tuple[Any, Any, bool]]) -> list[Any]:
        return merges.join_flat(self, outcomes, layout)

    def is_in_recursion(self) -> bool:
        return self.call.root.owner.is_recursive and not self.call.root.owner.has_loop

    def values_of_callers(self) -> list[Any]:
        return values_in(self.activation.saved_caller())

    def stop_peeling(self) -> None:
        if self.unpeeled is not None:
            self.unpeeled.append(self.path)
            raise Unreachable

    def location(self) -> Any:
        """The place in the guest program of the innermost node that has one."""
        activation = self.activation
        while activation is not None and activation.call is self.call:
            node = activation.registers[0]
            if isinstance(node, Node) and (found := node.source_location()) is not None:
                return found
            activation = activation.caller
        return self.call.location()

    # Calls

    def call_value(self, function: Any, arguments: list[Any]) -> Any:
        cls = type(function)
        if cls is MethodType:
            function, arguments = function.__func__, [function.__self__, *arguments]
        elif cls is Derived and type(function.function) is Binder:
            function, arguments = function.function.method, [function.subject, *arguments]
        elif cls is Choice:
            return Split(self.cases(function, lambda option: self.call_value(option, arguments)))
        directive = function.__dict__.get("directive") if type(function) is FunctionType else None
        if directive == "inline":
            if function is Uninitialized.execute and self.policy.explores:
                return self.apply(function, arguments)
            if self.policy.is_quick and self._is_held(function) and is_worth_outlining(function, arguments):
                return self.apply(function, arguments)
            return Split(self.invoke(function, arguments))
        return self._invoke_once(function, arguments) if directive == "repeatable" else self.apply(function, arguments)

    def _is_held(self, function: FunctionType) -> bool:
        """Whether a node has it in a field, as one does a builtin, and the source does not name it."""
        return not any([function is constant for constant in self.activation.graph.template])

    def _invoke_once(self, method: FunctionType, arguments: list[Any]) -> Any:
        key = ("result", method, *[key_of(self.simplify(argument)) for argument in arguments[1:]])
        if (known := self.recall(key, "effects")) is not UNKNOWN:
            return known
        effects = self.effects
        outcomes = self.invoke(method, arguments, most_apart=1)
        if outcomes and self.effects == effects:
            self.path = outcomes[0][0]
            self.remember(key, "effects", outcomes[0][1], arguments)
        return Split(outcomes)

    def invoke(self, function: FunctionType, arguments: list[Any], most_apart: int = _MOST_APART) -> Outcomes:
        graph = flow.graph_of(function, self.is_profiling)
        if (registers := graph.registers(arguments)) is None:
            self.deoptimize("it raises TypeError")
        caller, scope = self.activation, self.scope
        self.activation = activation = Activation(graph, caller, self.call)
        if activation.depth % _NESTING_CHECKED == _NESTING_CHECKED - 1:
            activation.check_nesting()
        try:
            self.follow(activation, self.path, registers, 0)
            if activation.waiting:
                self.resume_waiting(activation)
            outcomes = activation.returns
            if len(outcomes) != 1 or outcomes[0][0].scope is not scope:
                outcomes = [outcome for outcome in outcomes if outcome[0].leave_loops(scope)]
                if len(outcomes) > most_apart:
                    value = self.join(outcomes)
                    return [(self.path, value)]
            return outcomes
        finally:
            self.activation = caller

    def resume_waiting(self, activation: Activation) -> None:
        waiting, graph = activation.waiting, activation.graph
        while waiting and (position := min(waiting)) < activation.end:
            arrivals = [arrival for arrival in waiting.pop(position) if arrival[0].leave_loops(self.scope)]
            later: list[tuple[Path, list[Any]]] = []
            if len(arrivals) > 1:
                arrivals, later = self.mergeable(arrivals, graph.live[position])
            if len(arrivals) > (1 if graph.joins[position] else _MOST_APART):
                live, registers = graph.live[position], graph.template[:]
                merged = self.join([(path, tuple([given[at] for at in live])) for path, given in arrivals])
                for at, value in zip(live, merged, strict=True):
                    registers[at] = value
                arrivals = [(self.path, registers)]
            if later or len(arrivals) > 1:
                waiting[position] = arrivals[1:] + later
            if arrivals:
                self.follow(activation, *arrivals[0], position)

    def mergeable(self, arrivals: list[Any], live: tuple[int, ...]) -> tuple[list[Any], list[Any]]:
        """Of the paths that wait at one place, those that may be merged with the first, and the others."""
        return arrivals, []

    def follow(self, activation: Activation, path: Path, registers: list[Any], position: int) -> None:
        """Runs one path until it returns, ends, or has to wait for others."""
        graph, waiting, first = activation.graph, activation.waiting, position
        code, joins = graph.code, graph.joins
        self.path, activation.registers = path, registers
        try:
            while True:
                if (waiting and joins[position] and position != first) or position >= activation.end:
                    return activation.wait(position, self.path, registers)
                first = -1
                kind, destination, a, b = code[position]
                if kind == RETURN:
                    return activation.returns.append((self.path, registers[a]))
                if kind == MOVE:
                    registers[destination] = registers[a]
                    position += 1
                    continue
                if kind == APPLY and (a is getattr or a is getitem):
                    owner, key = registers[b[0]], registers[b[1]]
                    if isinstance(owner, self.fixed) if a is getattr else type(owner) is tuple and type(key) is int:
                        try:  # most of all instructions: reading a node's child, or a slot of a frame
                            registers[destination] = a(owner, key)
                            position += 1
                            continue
                        except (AttributeError, IndexError, TypeError):
                            pass
                activation.position = position
                if self.path.resume is None:
                    self.path.resume = Snapshot(SavedFrame(activation, position, graph.live[position]), self.path)
                if kind == APPLY:
                    result = self.apply(a, [registers[at] for at in b])
                elif kind == CALL:
                    result = self.call_value(self.simplify(registers[a]), [registers[at] for at in b])
                elif kind == CALL_SPREAD:
                    result = self._call_spread(registers[a], registers[b])
                else:
                    position = self._control(activation, kind, destination, a, b)
                    if position < 0:
                        return None
                    continue
                position += 1
                if type(result) is Split:
                    outcomes = result.outcomes
                    if len(outcomes) != 1:
                        return self._continue_apart(activation, outcomes, destination, position)
                    self.path, result = outcomes[0]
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

    def _call_spread(self, function: Any, arguments: Any) -> Any:
        arguments = self.simplify(arguments)
        if type(arguments) is Choice:
            return Split(self.cases(arguments, lambda option: self._call_spread(function, option)))
        if type(arguments) is not tuple:
            return self.apply(call_with, [function, arguments])
        return self.call_value(self.simplify(function), list(arguments))

    def _control(self, activation: Activation, kind: int, destination: int, a: Any, b: Any) -> int:
        """Runs an instruction that decides where to go on. Gives the position, or -1 if the path is done with."""
        registers, position = activation.registers, activation.position
        if kind == BRANCH:
            condition = registers[a]
            if type(condition) is not bool:
                condition = self.truth(condition)
            if type(condition) is bool:
                return position + 1 if condition else b
            yes, no = self.branch(condition)
            activation.wait(b, no, registers[:])
            self.path = yes
            return position + 1
        if kind == JUMP:
            return b
        if kind == NEXT:
            items, index = self.simplify(registers[a[0]]), registers[a[1]]
            if isinstance(items, Dynamic) or type(index) is not int:
                raise Unbounded(activation.graph.function, "it has a `for` over something that is not constant")
            if index == len(items):
                return b
            registers[destination], registers[a[1]] = items[index], index + 1
            return position + 1
        if kind == RAISE:
            self.throw(registers[a])
        elif kind == BACK:
            assert self.scope is not None
            self.scope.back_edges.append((self.path, registers))
        else:
            others = activation.waiting.pop(position, None)  # each has a loop of its own
            try:
                self._loop(activation, position, b)
            finally:
                if others:
                    activation.waiting[position] = others
        return -1

    # Exceptions

    def catcher(self) -> Activation | None:
        """The activation whose handler an exception raised now would reach."""
        activation = self.activation
        return activation if activation.graph.handlers[activation.position] else activation.catcher

    def calls_to_unwind(self) -> tuple[Any, ...]:
        catcher = self.catcher()
        return self.call.nodes(catcher.call if catcher else None)

    def throw(self, error: Any) -> None:
        """Raises on the current path, which ends."""
        self.stop_peeling()
        error = self.simplify(error)
        if type(error) is Choice:
            self.cases(error, self.throw)
            return
        calls = self.calls_to_unwind()
        if type(error) is Virtual and issubclass(error.cls, GuestError) and self.catcher() is not None:
            rest = error.fields[1]
            crossed = (calls, None, rest, len(calls)) if calls else rest
            self._to_handler(Virtual(error.cls, (error.fields[0], crossed), self.path.block))
        elif self.catcher() is None:
            self.emit("throw", (self.reference(error),), info=calls)
        else:
            self._to_handler(self.emit("catch", (self.reference(error),), object, info=calls))

    def divert_failure(self, op: Op) -> None:
        """If a handler is in place, sends there the exception that `op` may raise. Otherwise it leaves the unit."""
        if self.catcher() is None:
            return
        op.is_caught = True
        failed, passed = self.branch(self.emit("failed", (op,), bool), (1, 1000))
        self.path, failed.block.cold, failed.resume = failed, True, None
        self._to_handler(self.emit("catch", (), object, info=self.calls_to_unwind()))
        self.path = passed

    def _to_handler(self, error: Any) -> None:
        catcher = self.catcher()
        assert catcher is not None
        position, register = catcher.graph.handlers[catcher.position]
        registers = catcher.registers[:]
        registers[register] = error
        catcher.wait(position, self.path, registers)

    # Loops

    def _loop(self, activation: Activation, header: int, end: int) -> None:
        self.stop_peeling()
        graph, outer_end, outer_scope = activation.graph, activation.end, self.scope
        live, given = graph.live[header], activation.registers
        name = (graph, header, given[0] if isinstance(given[0], Stable) else None, self.call.nodes(None))
        slot = self.loop_shapes.setdefault(name, Slot())
        slot.forget()
        start = tuple([given[at] for at in live])
        for at, value in enumerate(start):
            for index, least in self.expected_changes[1] if value is self.expected_changes[0] else ():
                slot.expect(len(start), at).expect(len(value), index).least = least
        call, start = self.call, mutables.into_loop(self, start)
        before = (self.size, self.virtual_objects, len(call.children), len(call.boundaries))
        back_edges: list[tuple[Path, Any]] = []
        entry = self.path
        for passes in range(_MOST_PASSES):
            plan = Merge(self, entry.block.depth, entry, name[:3])
            plan.may_grow = passes < _PASSES_OF_GROWTH
            if not back_edges:
                plan.bounds = integers_in(start)
                plan.plan(slot, [(entry, start)])
                slot.is_planned()
            scope = self.scope = LoopScope(entry)
            self.size, self.virtual_objects = before[:2]
            del call.children[before[2] :], call.boundaries[before[3] :]
            self.passes += 1
            try:
                phis, block = self._evaluate_body(activation, plan, slot, header, end)
                activation.position = header
                back_edges = [(path, tuple([registers[at] for at in live])) for path, registers in scope.back_edges]
                back_edges = [(plan.separate_shared(path, value), value) for path, value in back_edges]
                plan.changed, plan.fresh_bounds, plan.bounds = False, False, integers_in(start)
                plan.plan(slot, [(entry, start), *back_edges])
                if not plan.changed:
                    return self._close_loop(plan, slot, phis, block, [(entry, start), *back_edges])
            except EscapesInLoop as escape:
                if escape.virtual.block.depth <= (entry.scope.entry.block.depth if entry.scope else -1):
                    raise
                self.activation, self.call, self.scope, self.path = activation, activation.call, outer_scope, entry
                for position in [position for position in activation.waiting if position < end]:
                    del activation.waiting[position]
                self.make_real_if_it_exists(escape.virtual, escape.virtual.exists_if)
                entry, back_edges = self.path, []
                slot.forget()
            finally:
                activation.end, self.scope = outer_end, outer_scope
            scope.discarded = True
        raise Bailout(f"a loop in {graph.name} does not settle")

    def _evaluate_body(self, activation: Activation, plan: Merge, slot: Slot, header: int, end: int) -> Any:
        entry, scope, graph = plan.entry, self.scope, activation.graph
        assert entry is not None and scope is not None
        block = Block(entry.block, scope.depth)
        phis = [make_phi(block, [], *shape) for shape in plan.layout(slot)]
        activation.registers = registers = graph.template[:]
        for at, value in zip(graph.live[header], plan.build(slot, iter(phis), block), strict=True):
            registers[at] = value
        self.path = path = Path(block, entry.facts.copy(), entry.made, entry.stored, None, scope)
        path.resume = Snapshot(SavedFrame(activation, header + 1, graph.live[header]), path)
        self.forget_contents()
        if header not in graph.bounded:
            poll = self.emit("poll", (), info=self.call.nodes(None))
            if activation.catcher is not None or graph.handlers[header]:
                poll.exit = self.new_guard("interrupted")
                poll.exit.throws = True
        activation.end = end
        self.follow(activation, path, registers, header + 1)
        self.resume_waiting(activation)
        return phis, block

    def _close_loop(self, plan: Merge, slot: Slot, phis: list[Op], header: Block, edges: Outcomes) -> None:
        # The back edges go first: feeding them may still hoist something into the entry's block.
        rows = []
        for path, value in [*edges[1:], edges[0]]:
            fed = self.attempt(path if path is not plan.entry else path.fork(path.block), plan.operands, slot, value)
            rows += [(operands, end.block) for end, operands in fed]
            if path is plan.entry and fed:
                path.made = fed[0][0].made  # what has been allocated to enter the loop is still that object after it
        for operands, block in rows[::-1]:
            block.jump_to(header)
            for phi, operand in zip(phis, operands, strict=True):
                phi.arguments.append(operand)
        if len(edges) == 1 and header.ops[0].name == "poll":
            del header.ops[0]
