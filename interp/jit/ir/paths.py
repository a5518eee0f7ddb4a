"""One path through the code being evaluated: where it writes, what it knows and where it would resume."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from interp.jit.ir.speculations import Speculation
from interp.jit.ir.ssa import Block
from interp.jit.ir.values import Value, Virtual

if TYPE_CHECKING:
    from interp.framework.calls import DirectCall, Location
    from interp.jit.frontend.flow import Graph

Facts = dict[object, Any]
Identities = dict[Virtual, Value]
Views = dict[Virtual, tuple[Value, ...] | None]


class Unreachable(Exception):
    """The current path has ended."""


class Path:
    __slots__ = ("block", "facts", "made", "resume", "scope", "stored")

    def __init__(
        self,
        block: Block,
        facts: Facts,
        made: Identities,
        stored: Views,
        resume: Snapshot | None,
        scope: LoopScope | None,
    ) -> None:
        self.block = block
        self.facts = facts
        """For an op, its stamp or truth here. For the description of a pure operation, the op that did it."""
        self.made = made
        """For a virtual object that has been allocated, its identity. Never changed in place."""
        self.stored = stored
        """For a virtual object that has been assigned to, its fields; or None once it is dead. Likewise."""
        self.resume = resume
        """Where a guard resumes. A side effect clears it, and the evaluator then records a new one."""
        self.scope = scope

    def fork(self, block: Block) -> Path:
        return Path(block, self.facts.copy(), self.made, self.stored, self.resume, self.scope)

    def leave_loops(self, scope: LoopScope | None) -> bool:
        """Brings the path out to `scope`. False if it belongs to a pass over a loop that has been thrown away."""
        while self.scope is not scope:
            if self.scope is None or self.scope.discarded:
                return False
            entry = self.scope.entry
            if entry.made:
                self.made = {**self.made, **entry.made}
            self.scope = entry.scope
        return True


Outcomes = list[tuple[Path, Value]]
"""The paths on which something has ended, each with its value there."""


class LoopScope:
    """One pass over a loop. `entry` is the path that leads in; it stays open, to receive what is hoisted."""

    __slots__ = ("back_edges", "depth", "discarded", "entry")

    def __init__(self, entry: Path) -> None:
        self.entry = entry
        self.depth: int = entry.scope.depth + 1 if entry.scope else 1
        self.discarded = False
        self.back_edges: list[tuple[Path, list[Value]]] = []


def outermost_path(path: Path, depth: int) -> Path:
    """The path into the outermost loop that something defined at this dominator depth is invariant in."""
    while path.scope is not None and depth <= path.scope.entry.block.depth:
        path = path.scope.entry
    return path


class SavedFrame:
    """A Python frame, as it would be at `position`. A caller's frame awaits a result in register `awaits`."""

    __slots__ = ("awaits", "caller", "calls", "graph", "position", "registers", "values")

    def __init__(
        self,
        graph: Graph,
        calls: tuple[DirectCall, ...],
        position: int,
        registers: tuple[int, ...],
        values: tuple[Value, ...],
        awaits: int | None,
        caller: SavedFrame | None,
    ) -> None:
        self.graph = graph
        self.calls = calls
        """The inlined guest calls around it, innermost first."""
        self.position = position
        self.registers = registers
        self.values = values
        self.awaits = awaits
        self.caller = caller


def values_in(frame: SavedFrame | None) -> list[Value]:
    """What a frame and its callers still need."""
    found: list[Value] = []
    while frame is not None:
        found += frame.values
        frame = frame.caller
    return found


class Snapshot:
    """The interpreter's state at the last side effect. Guards that follow share it, and redo the pure work since."""

    __slots__ = ("description", "frame", "made", "scope", "stored")

    def __init__(self, frame: SavedFrame, path: Path) -> None:
        self.frame = frame
        self.made = path.made
        self.stored = path.stored
        self.scope = path.scope
        self.description: Any = None


class Guard:
    """Why compiled code may leave at some point, and which speculations have failed if it does."""

    __slots__ = ("location", "reason", "snapshot", "speculations", "throws")

    def __init__(
        self, snapshot: Snapshot | None, reason: str, location: Location | None, speculations: tuple[Speculation, ...]
    ) -> None:
        self.snapshot = snapshot
        self.reason = reason
        self.location = location
        self.speculations = speculations
        self.throws = False
        """The interpreter is to raise the pending exception, rather than carry on."""

    def detached(self) -> Guard:
        """A copy for a unit to keep, which does not hold on to the evaluator's state."""
        copy = Guard(None, self.reason, self.location, self.speculations)
        copy.throws = self.throws
        return copy
