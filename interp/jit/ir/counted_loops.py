"""Finds the loops of which several turns can run at once, and says how each of their values changes between turns.

Such a loop has one way round, on which it only computes with numbers, reads arrays at a counter and writes one. All
that can end it is a counter reaching a bound, or an overflow.
"""

from __future__ import annotations

from enum import Enum

from interp.jit.ir.ssa import Block, Op, Operand

MOST_OPERATIONS = 64

LANEWISE = frozenset(
    "add sub mul wrapping_add wrapping_multiply and or xor shift_left shift_right checked word overflowed "
    "fadd fsub fmul fdiv fneg to_float".split()
)
_ADDITIONS = ("add", "wrapping_add")
_SCALAR = LANEWISE | {"load", "length", "items_of", "peek", "element", "compare", "not", "has_key", "allocation_clock"}
"""Operations with no effect, which are done once if their operands stay the same."""


class Change(Enum):
    NONE = "the same in each turn"
    COUNTS = "one more in each turn"
    BOUNDED = "a comparison of what counts with what stays the same"
    VARIES = "computed from this turn's elements and counters alone"
    SUMS = "what has been added up so far"


class _Irregular(Exception):
    pass


class CountedLoop:
    def __init__(self, header: Block) -> None:
        self.header = header
        self.ops: list[Op] = []
        """One turn, in order."""
        self.conditions: dict[Op, bool] = {}
        """For each guard and branch, the truth with which the loop goes on."""
        self.changes: dict[Op, Change] = {}
        self.sums: dict[Op, Op] = {}
        """For each value that sums, its phi."""
        way = self._follow()
        self.carried = {phi: phi.arguments[way] for phi in header.phis}
        self.stores = [op for op in self.ops if op.name == "store"]
        self._classify()

    def _follow(self) -> int:
        """Goes back from the only back edge, and gives its index."""
        header = self.header
        latches = [block for block in header.predecessors if block.number >= header.number]
        if len(latches) != 1:
            raise _Irregular
        blocks = [header, latches[0]]
        while blocks[-1] is not header:
            if len(blocks[-1].predecessors) != 1:
                raise _Irregular
            blocks += blocks[-1].predecessors
        for block, following in zip(blocks[:0:-1], blocks[-2::-1], strict=True):
            self.ops += [op for op in block.ops if op.name not in ("jump", "poll")]
            self.conditions |= {op: op.info for op in block.ops if op.name == "guard"}
            if block.ops[-1].name == "branch":
                self.conditions[block.ops[-1]] = block.successors[0] is following
        return header.predecessors.index(latches[0])

    def change_of(self, operand: Operand) -> Change:
        return self.changes.get(operand, Change.NONE) if type(operand) is Op else Change.NONE

    def _classify(self) -> None:
        for phi, carried in self.carried.items():
            if carried is not phi:
                self.changes[phi] = Change.COUNTS if _is_one_more(carried, phi) else Change.SUMS
                self.sums[phi] = phi
        for op in self.ops:
            self.changes[op] = self._change(op, [self.change_of(operand) for operand in op.arguments])
        names = [op.name for op in self.ops]
        sums = [phi for phi in self.carried if self.change_of(phi) is Change.SUMS]
        if (
            len(names) > MOST_OPERATIONS
            or names.count("set_element") > ("element" not in names)
            or any(phi.kind is not int or self.sums.get(self.carried[phi]) is not phi for phi in sums)
            or not (sums or "set_element" in names)
        ):
            raise _Irregular

    def _change(self, op: Op, operands: list[Change]) -> Change:
        name, kinds = op.name, set(operands) - {Change.NONE}
        if op in self.conditions:
            is_overflow = op.arguments[0].name == "overflowed" and not self.conditions[op]
            if kinds <= {Change.BOUNDED} or is_overflow:
                return operands[0]
        elif name == "store":
            if operands[0] is Change.NONE and self._counts_in_field(op):
                return Change.COUNTS
        elif name == "load" and not kinds and any(store.info is op.info for store in self.stores):
            return Change.COUNTS
        elif not kinds and name in _SCALAR:
            return Change.NONE
        elif name in ("peek", "element", "set_element"):
            is_number = (op.kind or op.info) in (int, float) and Change.SUMS not in kinds
            if is_number and operands[:2] == [Change.NONE, Change.COUNTS]:
                return Change.VARIES
        elif Change.SUMS in kinds:
            return self._summing(op, operands)
        elif name in _ADDITIONS and Change.NONE in operands and kinds == {Change.COUNTS}:
            return Change.COUNTS
        elif name == "compare" and op.info == "<" and Change.NONE in operands and kinds == {Change.COUNTS}:
            return Change.BOUNDED
        elif name == "not" and kinds == {Change.BOUNDED}:
            return Change.BOUNDED
        elif name == "overflowed" or (name in LANEWISE and op.kind is not bool):
            return Change.VARIES
        raise _Irregular

    def _summing(self, op: Op, operands: list[Change]) -> Change:
        operation = op.info if op.name == "checked" else op.name
        adds = operation in (*_ADDITIONS, "word", "overflowed") or (operation == "sub" and operands[0] is Change.SUMS)
        if not adds or operands.count(Change.SUMS) > 1:
            raise _Irregular
        self.sums[op] = self.sums[op.arguments[operands.index(Change.SUMS)]]
        return Change.SUMS

    def _counts_in_field(self, store: Op) -> bool:
        """Whether the loop reads the field once, of this record, and stores one more."""
        uses = [op for op in self.ops if op.name in ("load", "store") and op.info is store.info]
        record, value = store.arguments
        return len(uses) == 2 and uses[0].arguments[0] is record and _is_one_more(value, uses[0])


def _is_one_more(value: Operand, counter: Op) -> bool:
    return type(value) is Op and value.name in _ADDITIONS and tuple(value.arguments) in ((counter, 1), (1, counter))


def counted_loop(header: Block) -> CountedLoop | None:
    try:
        return CountedLoop(header)
    except _Irregular:
        return None
