"""Runs the turns of a counted loop many at a time, in vector registers.

The vector loop is a short cut at the top of the plain one, which it only moves on by whole turns. It has no exits of
its own: it stops before any turn that might end the loop or overflow, and leaves that to the plain loop. That also
runs one turn, with its poll, after each stretch.
"""

from __future__ import annotations

from interp.jit.backend.lowering import BINARY, LIKELY, TYPES, Lowering
from interp.jit.ir.counted_loops import MOST_OPERATIONS, Change, CountedLoop
from interp.jit.ir.ssa import Op, Operand
from interp.jit.ir.stamps import MAX
from interp.jit.machine import llvm
from interp.jit.machine.llvm import I1, I64, Callee, Value, integer

LANES, STRETCH = 16, 4096
_WORDS = llvm.vector_type(LANES, I64)
_ZEROS = Value(_WORDS, "zeroinitializer")

_SAFE_BITS = 61
"""Two numbers of this many bits and a sign can be added."""

_ADDEND_BITS = _SAFE_BITS - (STRETCH * MOST_OPERATIONS - 1).bit_length()


class VectorLoop:
    """Writes the short cut where the header's phis have been written, and gives them the values that it leaves."""

    def __init__(self, backend: Lowering, loop: CountedLoop) -> None:
        self.backend, self.f, self.loop = backend, backend.f, loop
        self.lanes: dict[Op, Value] = {}
        self.too_large = _ZEROS
        """Not zero in the lanes that might overflow."""
        self.sums = [phi for phi in loop.carried if loop.change_of(phi) is Change.SUMS]
        self.counters = [phi for phi in loop.carried if loop.change_of(phi) is Change.COUNTS]

    def write(self, is_wanted: Value) -> Value:
        """Gives whether the short cut is worth trying after the next plain turn."""
        f, values = self.f, self.backend.values
        skipped, after = f.new_block(), f.new_block()
        self._only_if(is_wanted, skipped)
        turns = self._count_turns(skipped)
        done, partial_sums = self._run(turns)
        moved = {phi: f.binary("add", values[phi], done) for phi in self.counters}
        for phi, lanes in zip(self.sums, partial_sums, strict=True):
            moved[phi] = f.binary("add", values[phi], self._reduced("add", lanes))
        for store in self.loop.stores:
            last = f.binary("add", values[store.arguments[1]], f.binary("sub", done, integer(1)))
            f.store(last, self.backend.value(store.arguments[0]), store.info.offset)
        is_long, end = f.compare("eq", done, integer(STRETCH)), f.block
        f.jump(after)
        f.block = skipped
        again = self.backend.rejoin(after, (is_long, end), (integer(0, I1), skipped))
        for phi, value in moved.items():
            values[phi] = f.phi(after, I64, [(value, end), (values[phi], skipped)])
        return again

    def _only_if(self, condition: Value, otherwise: llvm.Block, truth: bool = True) -> None:
        following = self.f.new_block()
        self.f.branch(condition, *((following, otherwise) if truth else (otherwise, following)))
        self.f.block = following

    def _count_turns(self, skipped: llvm.Block) -> Value:
        """Computes what does not vary as the next turn would. Gives how many turns are sure to go round."""
        f, loop, backend, turns = self.f, self.loop, self.backend, integer(STRETCH)
        for op in loop.ops:
            change = loop.change_of(op)
            if change in (Change.VARIES, Change.SUMS) or op.name == "store":
                continue
            if op not in loop.conditions:
                backend.values[op] = backend.lower(op)  # type: ignore[assignment]
                continue
            self._only_if(backend.values[op.arguments[0]], skipped, loop.conditions[op])
            if change is Change.BOUNDED:
                room = self._room(op.arguments[0], loop.conditions[op])
                turns = f.call(Callee("llvm.umin.i64", I64), turns, room)
        for phi in self.sums:
            self._only_if(f.compare("eq", self._excess(backend.values[phi], _SAFE_BITS), integer(0)), skipped)
        self._only_if(f.compare("uge", turns, integer(LANES)), skipped)
        return f.binary("and", turns, integer(-LANES))

    def _room(self, condition: Op, truth: bool) -> Value:
        """For how many turns a comparison that holds now goes on holding, at least."""
        if condition.name == "not":
            return self._room(condition.arguments[0], not truth)
        is_left = self.loop.change_of(condition.arguments[0]) is Change.COUNTS
        counter, bound = condition.arguments if is_left else condition.arguments[::-1]
        highest = bound if is_left == truth else MAX
        return self.f.binary("sub", self.backend.value(highest, int), self.backend.value(counter, int))

    def _run(self, turns: Value) -> tuple[Value, list[Value]]:
        """Gives how many turns were done, and what they have added to each sum."""
        f, loop = self.f, self.loop
        before, top, finished = f.block, f.new_block(), f.new_block()
        f.jump(top)
        f.block = top
        ways = [[(start, before)] for start in (integer(0), *[_ZEROS] * len(self.sums))]
        state = [f.phi(top, way[0][0].type, way) for way in ways]
        self.done, self.lanes = state[0], dict(zip(self.sums, state[1:], strict=True))
        written = None
        for op in loop.ops:
            if op.name == "set_element":
                written = op
            elif loop.change_of(op) in (Change.VARIES, Change.SUMS) and op.kind not in (None, bool):
                self.lanes[op] = self._lower(op)
        is_safe, tested, safe = f.compare("eq", self._reduced("or", self.too_large), integer(0)), f.block, f.new_block()
        f.branch(is_safe, safe, finished, LIKELY)
        f.block = safe
        if written is not None:
            f.store(self._lanes(written.arguments[2], written.info), self._place(written))
        onward = [f.binary("add", self.done, integer(LANES)), *[self.lanes[loop.carried[phi]] for phi in self.sums]]
        f.branch(f.compare("ult", onward[0], turns), top, finished, LIKELY)
        for way, value in zip(ways, onward, strict=True):
            way.append((value, safe))
        f.block = finished
        left = [f.phi(finished, old.type, [(old, tested), (new, safe)]) for old, new in zip(state, onward, strict=True)]
        return left[0], left[1:]

    def _lower(self, op: Op) -> Value:
        f, name = self.f, op.name
        if name in ("peek", "element"):
            return f.load(llvm.vector_type(LANES, TYPES[op.kind]), self._place(op))
        operands = [self._lanes(one, float if op.kind is float and name != "to_float" else int) for one in op.arguments]
        if name == "word":
            return operands[0]
        if name == "fneg":
            return f.negative(*operands)
        if name == "to_float":
            return f.cast("sitofp", operands[0], llvm.vector_type(LANES, llvm.DOUBLE))
        if name == "checked":
            for operand, lanes, bits in zip(op.arguments, operands, self._bits_allowed(op), strict=True):
                if self.loop.change_of(operand) is not Change.SUMS:
                    self.too_large = f.binary("or", self.too_large, self._excess(lanes, bits))
        # A lane that is going to be thrown away may wrap round, so nothing is promised of any.
        return f.binary(BINARY[op.info if name == "checked" else name].removesuffix(" nsw"), *operands)

    def _bits_allowed(self, op: Op) -> tuple[int, int]:
        """For each operand, a size up to which there can be no overflow."""
        if op.info != "mul":
            return (_ADDEND_BITS if self.loop.change_of(op) is Change.SUMS else _SAFE_BITS,) * 2
        left, right = (min(one.bit_length(), _SAFE_BITS) if type(one) is int else None for one in op.arguments)
        first = left if left is not None else _SAFE_BITS // 2 if right is None else _SAFE_BITS - right
        return first, _SAFE_BITS - first

    def _excess(self, value: Value, bits: int) -> Value:
        """Zero where a number fits so many bits and a sign."""
        raised = self.f.binary("add", value, llvm.uniform(value.type, integer(1 << bits)))
        return self.f.binary("and", raised, llvm.uniform(value.type, integer(-2 << bits)))

    def _reduced(self, operation: str, lanes: Value) -> Value:
        return self.f.call(Callee(f"llvm.vector.reduce.{operation}.v{LANES}i64", I64), lanes)

    def _now(self, counter: Operand) -> Value:
        return self.f.binary("add", self.backend.value(counter, int), self.done)

    def _place(self, op: Op) -> Value:
        return self.f.offset(self.backend.value(op.arguments[0]), self._now(op.arguments[1]), I64)

    def _lanes(self, operand: Operand, kind: type) -> Value:
        change = self.loop.change_of(operand)
        if change is Change.NONE:
            return self.f.splat(LANES, self.backend.value(operand, kind))
        if change is Change.COUNTS:
            steps = Value(_WORDS, f"<{', '.join([str(integer(lane)) for lane in range(LANES)])}>")
            return self.f.binary("add", self.f.splat(LANES, self._now(operand)), steps)
        return self.lanes[operand]  # type: ignore[index]
