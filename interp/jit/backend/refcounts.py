"""Inserts reference counts, late and from liveness.

A reference is either owned, and then released where it dies, or borrowed from something that outlives it:
a constant, an argument, or an owned *anchor* whose life each use of the borrower extends. What is read from
an immutable field is borrowed from the record. What is read from a mutable place is borrowed too, unless it
is still needed after something that could overwrite that place. An owned reference that dies by being stored,
returned or merged is moved, with no count at all.

Sets of references are bit masks.
"""

from __future__ import annotations

from collections.abc import Iterable

from interp.jit.frontend.liveness import members
from interp.jit.ir.kinds import ALLOCATIONS, Opcode
from interp.jit.ir.ssa import UNDEFINED, Block, Op, Operand, Residual, statement
from interp.jit.ir.states import state_of

_NEW_REFERENCES = ALLOCATIONS | {"join_texts", "call_c", "call_python", "call_pure", "result", "catch"}
_BORROWING = frozenset(("load", "peek", "element", "items_of", "class_of"))
_RUNS_ANYTHING = frozenset(("call", "call_python", "call_pure", "poll", "lookup"))
_MAY_RAISE = frozenset(("call_python", "result", "check_stack", "poll", "raise_if_failed"))
_CONSUMED = {"store": slice(1, 2), "set_element": slice(2, 3)} | dict.fromkeys(
    ("allocate", "tuple", "return", "throw", "catch"), slice(None)
)
_OWNED: Operand = object()


def _is_mutable_read(op: Op) -> bool:
    return op.kind is object and (op.name == "element" or (op.name == "load" and op.info.mutable))


def _consumed(op: Op) -> list[Operand]:
    """The references that an op takes over."""
    if op.name not in _CONSUMED:
        return []
    arguments = op.arguments[_CONSUMED[op.name]]
    if op.name == "allocate":
        return [value for value, field in zip(arguments, op.info.layout, strict=True) if field.kind is object]
    kind = op.info.kind if op.name == "store" else op.info if op.name in ("set_element", "return") else object
    return list(arguments) if kind is object else []


class Counts:
    """`held` gives, for each op that may leave the unit, the references to release if it does."""

    def __init__(self, residual: Residual) -> None:
        self.residual = residual
        self.held: dict[Op, list[Op]] = {}
        self.last_uses: set[Op] = set()
        """The joins of texts whose first operand is released as soon as they have succeeded."""
        self._entering: dict[Block, list[Op]] = {}
        ops = [op for op in residual if op.kind is object or op.name in ("items_of", "failed")]
        self.owned = {op for op in ops if op.name in _NEW_REFERENCES}
        self._analyse(ops)
        overwritten = self._overwritten_while_live()
        if overwritten:
            self.owned |= overwritten
            self._analyse(ops)
        for block in residual.blocks:
            self._insert(block)

    def _analyse(self, ops: list[Op]) -> None:
        anchors = self._anchor_phis(ops)
        self.tracked = [op for op in ops if op in self.owned or _is_mutable_read(op)]
        self.bits = {op: 1 << index for index, op in enumerate(self.tracked)}
        self.owned_mask = sum(bit for op, bit in self.bits.items() if op in self.owned)
        self.keeps: dict[Op, int] = {}
        for op in ops:
            lender = anchors.get(op) if op.name == "phi" else op.arguments[0] if op.arguments else None
            lends = op not in self.owned and (op.name in _BORROWING or op.name in ("phi", "failed"))
            self.keeps[op] = self.bits.get(op, 0) | (self.keeps.get(lender, 0) if lends and type(lender) is Op else 0)
        self._state_masks: dict[Operand, int] = {}
        self._find_liveness()

    def _anchor_phis(self, ops: list[Op]) -> dict[Op, Operand]:
        """A phi borrows if all that flows into it hangs on at most one older anchor. Otherwise it owns."""
        anchors: dict[Op, Operand] = {}
        anchor: Operand
        changed = True
        while changed:
            changed = False
            for op in ops:
                if op in self.owned:
                    anchor = op
                elif op.name == "phi":
                    found = {anchors.get(operand) for operand in op.arguments if type(operand) is Op} - {None}
                    anchor = found.pop() if len(found) == 1 else _OWNED if found else None
                    if anchor is _OWNED or (type(anchor) is Op and anchor.block.depth >= op.block.depth):
                        self.owned.add(anchor := op)
                elif _is_mutable_read(op):
                    anchor = _OWNED
                else:
                    lender = op.arguments[0] if op.name in _BORROWING else None
                    anchor = anchors.get(lender) if type(lender) is Op else None
                changed |= anchors.get(op) is not anchor
                anchors[op] = anchor
        return anchors

    def _uses(self, op: Op) -> int:
        mask = self._mask_of(op.arguments)
        if op.exit is not None:
            state = state_of(op)
            if state not in self._state_masks:
                self._state_masks[state] = self._mask_of(state.ops)
            mask |= self._state_masks[state]
        return mask

    def _mask_of(self, values: Iterable[Operand]) -> int:
        mask = 0
        for value in values:
            if type(value) is Op:
                mask |= self.keeps.get(value, 0)
        return mask

    def _merged(self, block: Block) -> list[Operand]:
        """The references that a block hands to its successor's owning phis."""
        if len(block.successors) != 1 or not block.successors[0].phis:
            return []
        way = block.successors[0].predecessors.index(block)
        return [phi.arguments[way] for phi in block.successors[0].phis if phi in self.owned]

    def _find_liveness(self) -> None:
        blocks, bits = self.residual.blocks, self.bits
        self.uses = {op: self._uses(op) for block in blocks for op in block.ops}
        summaries = []
        for block in reversed(blocks):
            self.uses[block.ops[-1]] |= self._mask_of(self._merged(block))
            needed = defined = 0
            for op in reversed(block.ops):
                defined |= (bit := bits.get(op, 0))
                needed = needed & ~bit | self.uses[op]
            summaries.append((block, needed, defined, sum(bits.get(phi, 0) for phi in block.phis)))
        self.live_in = dict.fromkeys(blocks, 0)
        """Before the phis."""
        self.live_out = dict.fromkeys(blocks, 0)
        changed = bool(bits)
        while changed:
            changed = False
            for block, needed, defined, phis in summaries:
                out = 0
                for successor in block.successors:
                    out |= self.live_in[successor]
                live = (out & ~defined | needed) & ~phis
                changed |= live != self.live_in[block]
                self.live_in[block], self.live_out[block] = live, out

    def _overwritten_while_live(self) -> set[Op]:
        exposed = {op: bit for op, bit in self.bits.items() if op not in self.owned}
        if not exposed:
            return set()
        places: dict[Operand, int] = {}
        for op, bit in exposed.items():
            places[op.info] = places.get(op.info, 0) | bit  # None stands for every element of every array
        lost = 0
        for block in self.residual.blocks:
            live = self.live_out[block]
            for op in reversed(block.ops):
                live &= ~self.bits.get(op, 0)
                if op.name in _RUNS_ANYTHING:
                    lost |= live | self.uses[op]
                elif op.name == "store":
                    lost |= (live | self.uses[op]) & places.get(op.info, 0)
                elif op.name in ("set_element", "copy_items") and op.info is object:
                    lost |= (live | self.uses[op]) & places.get(None, 0)
                elif op.exit is not None and op.name == "result":
                    lost |= self.uses[op]
                live |= self.uses[op]
        return {op for op, bit in exposed.items() if lost & bit}

    def _references(self, mask: int) -> list[Op]:
        return [self.tracked[index] for index in members(mask & self.owned_mask)]

    def _insert(self, block: Block) -> None:
        def count(name: Opcode, values: Iterable[Operand]) -> list[Op]:
            return [statement(name, (value,), block) for value in values]

        live, end = self.live_out[block], block.ops[-1]
        backwards: list[Op] = []
        for op in reversed(block.ops):
            used, bit = self.uses[op], self.bits.get(op, 0)
            dying, copied = used & ~live & self.owned_mask, []
            for value in self._merged(block) if op.name == "jump" else _consumed(op):
                own = self.bits.get(value, 0) if type(value) is Op else 0
                if own & dying and not (op.name == "store" and own & self._mask_of(op.arguments[:1])):
                    dying &= ~own
                elif value is not UNDEFINED:
                    copied.append(value)
            if op.name == "guard" and op.arguments[0].name == "failed":
                self._note_last_use(op, live)
            if op.exit is not None or op.name in _MAY_RAISE:
                self.held[op] = self._references(live & ~bit | used)
            before, after = count("retain", copied), count("release", self._references(dying | bit & ~live))
            if op in self.owned and op.name in _BORROWING:
                after = count("retain", [op]) + after
            if op is not end:
                backwards += reversed([*before, op, *after])
            elif op.name == "branch":
                self._release_on_edges(block, live | used)
                backwards.append(op)
            else:
                backwards += reversed([*before, *(after if op.name not in ("deoptimize", "trap") else ()), op])
            live = live & ~bit | used
        unused = [phi for phi in block.phis if phi in self.owned and not live & self.bits[phi]]
        block.ops = count("release", unused) + backwards[::-1]
        block.ops[:0] = self._entering.pop(block, [])

    def _note_last_use(self, guard: Op, live_after: int) -> None:
        made, ops = guard.arguments[0].arguments[0], guard.block.ops
        if made.name == "join_texts" and type(first := made.arguments[0]) is Op and first in self.owned:
            is_next = made in ops and ops[ops.index(made) + 2 :][:1] == [guard]
            if is_next and not self.bits[first] & live_after:
                self.last_uses.add(made)

    def _release_on_edges(self, block: Block, live: int) -> None:
        condition = block.ops[-1].arguments[0]
        for successor in block.successors:
            dead = live & ~self.live_in[successor]
            if condition.name == "failed" and successor is block.successors[0]:
                dead &= ~self.bits.get(condition.arguments[0], 0)  # there is no result
            self._entering[successor] = [statement("release", (op,), successor) for op in self._references(dead)]
