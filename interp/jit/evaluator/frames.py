"""The evaluator's stack: the Python functions that it is inside, and the guest calls that those belong to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from types import FunctionType
from typing import TYPE_CHECKING

from interp.framework.calls import DirectCall
from interp.framework.nodes import Node
from interp.jit.frontend.flow import Graph
from interp.jit.frontend.instructions import RETURN, SubsetError
from interp.jit.inlining.tree import Call
from interp.jit.ir.paths import Outcomes, Path, SavedFrame, Snapshot, Unreachable, values_in
from interp.jit.ir.values import Value

if TYPE_CHECKING:
    from interp.framework.calls import Location

Registers = list[Value]
Arrival = tuple[Path, Registers]

NESTING_CHECKED = 256
_MOST_NESTED, _FEWEST_NODES = 20_000, 8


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
        "call", "caller", "catcher", "depth", "end", "graph", "is_saved", "position", "registers", "returns", "saved",
        "waiting",
    )  # fmt: skip

    def __init__(self, graph: Graph, caller: Activation | None, call: Call) -> None:
        self.graph = graph
        self.caller = caller
        self.call = call
        self.depth: int = caller.depth + 1 if caller else 0
        self.catcher: Activation | None = caller and (
            caller if caller.graph.handlers[caller.position] else caller.catcher
        )
        self.waiting: dict[int, list[Arrival]] = {}
        self.returns: Outcomes = []
        self.end = len(graph.code)
        """Paths that get this far have left the loop under evaluation, and must wait."""
        self.position: int = 0
        self.registers: Registers = []
        self.is_saved = False

    def save(self, position: int, live: tuple[int, ...], awaits: int | None = None) -> SavedFrame:
        values = tuple([self.registers[register] for register in live])
        return SavedFrame(self.graph, self.call.path, position, live, values, awaits, self.saved_caller())

    def snapshot(self, position: int, path: Path) -> Snapshot:
        return Snapshot(self.save(position, self.graph.live[position]), path)

    def saved_caller(self) -> SavedFrame | None:
        """The frames above this one. Those that would only pass its result on are left out."""
        if not self.is_saved:
            self.saved: SavedFrame | None = self.caller.awaiting() if self.caller else None
            self.is_saved = True
        return self.saved

    def awaiting(self) -> SavedFrame | None:
        graph, at = self.graph, self.position
        destination, handler = graph.code[at][1], graph.handlers[at]
        if graph.code[at + 1][:3:2] == (RETURN, destination) and not handler:
            return self.saved_caller()
        live = {*graph.live[at + 1], *(graph.live[handler[0]] if handler else ())} - {destination}
        return self.save(at + 1, tuple(live - {handler[1]} if handler else live), destination)

    def handler(self) -> tuple[int, int]:
        """For a `catcher`: where an exception goes, and into which register."""
        handler = self.graph.handlers[self.position]
        assert handler is not None
        return handler

    def check_nesting(self) -> None:
        """A deep tree has many nodes, and deep inlining many guest calls. A recursion in Python has neither."""
        outer = [self]
        while len(outer) < NESTING_CHECKED and outer[-1].caller is not None:
            outer.append(outer[-1].caller)
        nodes = {id(one.registers[0]) for one in outer[1:] if isinstance(one.registers[0], Node)}
        if self.depth > _MOST_NESTED or (len(nodes) < _FEWEST_NODES and outer[-1].call is self.call):
            raise Unbounded(Counter([one.graph.function for one in outer]).most_common(1)[0][0], "it calls itself")

    def wait(self, position: int, path: Path, registers: Registers) -> None:
        self.waiting.setdefault(position, []).append((path, registers))


class Frames:
    def __init__(self, call: Call) -> None:
        self.call = call
        """The innermost guest function."""
        self.top: Activation | None = None
        self.unpeeled: list[Path] | None = None
        """While only the base cases of a call are being inlined, the paths that have proved to be more."""

    @property
    def activation(self) -> Activation:
        assert self.top is not None
        return self.top

    def call_nodes(self) -> tuple[DirectCall, ...]:
        return self.call.path

    def location(self) -> Location | None:
        """The place in the guest program of the innermost node that has one."""
        activation = self.top
        while activation is not None and activation.call is self.call:
            node = activation.registers[0]
            if isinstance(node, Node) and (found := node.source_location()) is not None:
                return found
            activation = activation.caller
        return self.call.location()

    def speculation_log(self) -> set[Hashable]:
        return self.call.root.failed_speculations()

    def is_in_recursion(self) -> bool:
        return self.call.root.owner.is_recursive and not self.call.root.owner.has_loop

    def values_of_callers(self) -> list[Value]:
        return values_in(self.activation.saved_caller())

    def catcher(self) -> Activation | None:
        """The activation whose handler an exception raised now would reach."""
        activation = self.activation
        return activation if activation.graph.handlers[activation.position] else activation.catcher

    def calls_to_unwind(self) -> tuple[DirectCall, ...]:
        catcher = self.catcher()
        return self.call.path[: self.call.depth - (catcher.call.depth if catcher else 0)]

    def stop_peeling(self, path: Path) -> None:
        if self.unpeeled is not None:
            self.unpeeled.append(path)
            raise Unreachable
