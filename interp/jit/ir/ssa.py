"""The residual IR: what is left of a tree once all that is constant has been evaluated.

It is in SSA form. An operand is an `Op` or a Python constant. Guards and operations that may raise leave
their block sideways, so blocks are long and only real control flow ends one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Final, TypeAlias, final

from interp.jit.ir.kinds import ENDS, Kind, Opcode
from interp.jit.ir.stamps import ANYTHING, Keys, Stamp

if TYPE_CHECKING:
    from interp.framework.calls import DirectCall, Location
    from interp.jit.ir.paths import Guard

Operand: TypeAlias = object
"""An `Op`, or any other object as a constant."""

UNDEFINED: Final[Operand] = type("Undefined", (), {"__repr__": lambda self: "undefined"})()
"""What a phi receives on a path where it has no meaning. For a reference it is null."""

Existence = tuple[tuple["Op", Keys], ...]
"""For a value that only some ways into a merge define: selectors, outermost first, and the keys that they then have."""

Weights = tuple[int, int]
"""How often a condition is true, and how often false."""


class Dynamic:
    """A value that is not a constant. Tuples, which may hold such values, stand for themselves."""

    __slots__ = ()
    block: Block


@final
class Op(Dynamic):
    __slots__ = (
        "arguments",
        "block",
        "exists_if",
        "exit",
        "info",
        "is_caught",
        "kind",
        "name",
        "nullable",
        "number",
        "origin",
        "stamp",
    )

    def __init__(self, name: Opcode, arguments: Any, kind: Kind | None, stamp: Stamp, info: Any, block: Block) -> None:
        self.name = name
        self.arguments = arguments
        self.kind = kind
        self.stamp = stamp
        self.info = info
        self.block = block
        self.exit: Guard | None = None
        """How to deoptimise here, if that can happen."""
        self.exists_if: Existence = ()
        self.is_caught = False
        """An exception from it goes to a handler in this unit."""
        self.nullable = False
        self.number = -1
        self.origin: tuple[tuple[DirectCall, ...], Location | None] | None = None
        """For a profiler: the inlined calls around it, and its place in the guest program."""

    def __str__(self) -> str:
        return f"v{self.number}"


Condition = Op | bool
Integer = Op | int
Double = Op | float
"""Operands that are held unboxed."""


def statement(name: Opcode, arguments: tuple[Operand, ...], block: Block, info: object = None) -> Op:
    """An op that has no value."""
    return Op(name, arguments, None, ANYTHING, info, block)


class Block:
    __slots__ = (
        "cold", "depth", "dominator", "loop_depth", "number", "ops", "phis", "predecessors", "runs_long", "successors",
    )  # fmt: skip

    def __init__(self, dominator: Block | None, loop_depth: int = 0) -> None:
        self.dominator = dominator
        self.depth: int = dominator.depth + 1 if dominator else 0
        """In the dominator tree. A value in use is available at a dominator if its own block is no deeper."""
        self.loop_depth = loop_depth
        self.phis: list[Op] = []
        self.ops: list[Op] = []
        self.predecessors: list[Block] = []
        self.successors: tuple[Block, ...] = ()
        self.cold: bool = dominator.cold if dominator else False
        self.runs_long = False
        """It is the header of a loop that has been seen to take many turns."""
        self.number = -1

    def jump_to(self, target: Block) -> None:
        self.ops.append(statement("jump", (), self))
        self.successors = (target,)
        target.predecessors.append(self)


def common_dominator(blocks: list[Block]) -> Block:
    found = blocks[0]
    for block in blocks[1:]:
        while block is not found:
            if block.depth > found.depth:
                block = block.dominator  # type: ignore[assignment]
            else:
                found = found.dominator  # type: ignore[assignment]
    return found


class Residual:
    """A whole function. Its blocks are in reverse postorder."""

    def __init__(self, entry: Block, parameters: list[Op]) -> None:
        self.parameters = parameters
        self.blocks = [entry]
        self.reorder()

    def reorder(self) -> None:
        order: list[Block] = []
        seen, path = {self.blocks[0]}, [(self.blocks[0], reversed(self.blocks[0].successors))]
        while path:
            successor = next((block for block in path[-1][1] if block not in seen), None)
            if successor is None:
                order.append(path.pop()[0])
            else:
                seen.add(successor)
                path.append((successor, reversed(successor.successors)))
        self.blocks = order[::-1]
        for number, block in enumerate(self.blocks):
            block.number = number

    def __iter__(self) -> Iterator[Op]:
        for block in self.blocks:
            yield from block.phis
            yield from block.ops

    def loop_blocks(self) -> set[Block]:
        """The blocks that can run more than once in an activation."""
        inside: set[Block] = set()
        for header in self.blocks:
            pending = [block for block in header.predecessors if block.number >= header.number]
            seen = {header} if pending else set()
            while pending:
                if (block := pending.pop()) not in seen:
                    seen.add(block)
                    pending += block.predecessors
            inside |= seen
        return inside

    def warm_blocks(self) -> list[Block]:
        """Those of the loops, or all if there is no loop, that are not cold."""
        loops = self.loop_blocks()
        return [block for block in self.blocks if not block.cold and (block in loops or not loops)]

    def counts(self, in_loops: bool = False) -> Counter[str]:
        blocks = self.loop_blocks() if in_loops else self.blocks
        return Counter(op.name for block in blocks for op in (*block.phis, *block.ops))

    def __str__(self) -> str:
        for number, op in enumerate([*self.parameters, *self]):
            op.number = number
        lines = ["function(" + ", ".join(f"{op}: {_kind(op)}" for op in self.parameters) + ")"]
        loops = self.loop_blocks()
        for block in self.blocks:
            origins = ", ".join(f"b{other.number}" for other in block.predecessors)
            lines.append(f"b{block.number}:{' <- ' + origins if origins else ''}{'  (in a loop)' * (block in loops)}")
            lines += ["    " + _line(op) for op in (*block.phis, *block.ops)]
        return "\n".join(lines)


def _kind(op: Op) -> str:
    known = str(op.stamp)
    return known if op.kind in (int, float, bool) else f"{getattr(op.kind, '__name__', op.kind)} {known}".strip()


def show(value: Operand) -> str:
    """Text for an operand that is the same from run to run."""
    if isinstance(value, frozenset | tuple):
        items = [show(item) for item in value]
        return "{" + ", ".join(sorted(items)) + "}" if isinstance(value, frozenset) else f"({', '.join(items)})"
    if isinstance(value, Op):
        return str(value)
    if value is None or value is UNDEFINED or type(value) in (int, float, bool, str):
        return repr(value)[:40]
    name = getattr(value, "name", None) if not isinstance(value, type) else None
    return name if isinstance(name, str) else getattr(value, "__qualname__", f"<{type(value).__name__}>")


def _line(op: Op) -> str:
    is_position = type(op.info) is tuple and op.name != "branch"
    words: list[str] = (
        [op.name] + ([] if op.info is None or is_position else [show(op.info)]) + [", ".join(map(show, op.arguments))]
    )
    if op.name in ENDS:
        words += [f"b{block.number}" for block in op.block.successors]
    text = " ".join(filter(None, words))
    text = f"{op} = {text}  : {_kind(op)}" if op.kind else text
    return f"{text}  ; {op.exit.reason}" if op.exit else text
