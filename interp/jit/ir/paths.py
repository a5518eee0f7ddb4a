"""One path through the code being evaluated: where it writes, what it knows and where it would resume."""

from __future__ import annotations

from typing import Any

from interp.jit.ir.ssa import Block


class Unreachable(Exception):
    """The current path has ended."""


class Path:
    __slots__ = ("block", "facts", "made", "resume", "scope", "stored")

    def __init__(
        self, block: Block, facts: dict[Any, Any], made: dict[Any, Any], stored: dict[Any, Any], resume: Any, scope: Any
    ) -> None:
        self.block = block
        self.facts = facts
        """For an op, its stamp or truth here. For the description of a pure operation, the op that did it."""
        self.made = made
        """For a virtual object that has been allocated, its identity. Never changed in place."""
        self.stored = stored
        """For a virtual object that has been assigned to, its fields; or None once it is dead. Likewise."""
        self.resume: Snapshot | None = resume
        """Where a guard resumes. A side effect clears it, and the evaluator then records a new one."""
        self.scope: LoopScope | None = scope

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


class LoopScope:
    """One pass over a loop. `entry` is the path that leads in; it stays open, to receive what is hoisted."""

    __slots__ = ("back_edges", "depth", "discarded", "entry")

    def __init__(self, entry: Path) -> None:
        self.entry = entry
        self.depth: int = entry.scope.depth + 1 if entry.scope else 1
        self.discarded = False
        self.back_edges: list[tuple[Path, list[Any]]] = []


def outermost_path(path: Path, depth: int) -> Path:
    """The path into the outermost loop that something defined at this dominator depth is invariant in."""
    while path.scope is not None and depth <= path.scope.entry.block.depth:
        path = path.scope.entry
    return path


class SavedFrame:
    """A Python frame, as it would be at `position`. A caller's frame awaits a result in register `awaits`."""

    __slots__ = ("awaits", "call", "caller", "graph", "position", "registers", "values")

    def __init__(self, activation: Any, position: int, registers: tuple[int, ...], awaits: int | None = None) -> None:
        self.graph = activation.graph
        self.call = activation.call
        self.position = position
        self.registers = registers
        self.values = tuple([activation.registers[register] for register in registers])
        self.awaits = awaits
        self.caller: SavedFrame | None = activation.saved_caller()


def values_in(frame: SavedFrame | None) -> list[Any]:
    """What a frame and its callers still need."""
    found: list[Any] = []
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
    """Why compiled code may leave at some point, and what to learn if it does."""

    __slots__ = ("lesson", "location", "reason", "snapshot", "throws")

    def __init__(self, snapshot: Snapshot, reason: str, location: Any, lesson: Any = None) -> None:
        self.snapshot = snapshot
        self.reason = reason
        self.location = location
        self.lesson: tuple[Any, ...] = lesson or ()
        """For the compiler's own speculations, which no node records: a set, what to add to it, and so on."""
        self.throws = False
        """The interpreter is to raise the pending exception, rather than carry on."""

    def detached(self) -> Guard:
        """A copy for a unit to keep, which does not hold on to the evaluator's state."""
        copy = Guard(None, self.reason, self.location, self.lesson)  # type: ignore[arg-type]
        copy.throws = self.throws
        return copy
