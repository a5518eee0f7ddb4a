"""Residual IR to LLVM, for a stencil.

A stencil takes a link and references, all borrowed, and gives a new reference, or null if it has raised. It passes its
caller's link on unchanged. Only a guest call has one of its own, so a stack trace sees just those.
"""

from __future__ import annotations

from types import MethodType

from interp.framework.calls import DirectCall
from interp.framework.memory import slot_offset
from interp.framework.nodes import InlineCache
from interp.jit.backend.lowering import UNLIKELY
from interp.jit.backend.refcounts import Counts
from interp.jit.backend.units import Backend, Owner
from interp.jit.base.operations import Native
from interp.jit.ir.kinds import Kind
from interp.jit.ir.ssa import Op, Operand, Residual
from interp.jit.machine import llvm
from interp.jit.machine.llvm import I64, NULL, POINTER, Callee, Value, integer
from interp.jit.runtime import cpython
from interp.jit.runtime.convention import BETWEEN_UNITS
from interp.jit.runtime.selectors import MOST_WORDS, ROW_MASK, SCATTER, Selector
from interp.jit.runtime.shared import FUNCTION, Runtime

_MOST_COMPARED = 3
_POSITION = slot_offset(DirectCall, "position")
_FIRST_CLASS, _FIRST_ENTRY = slot_offset(InlineCache, "quick_0_class"), slot_offset(InlineCache, "quick_0_entry")


class StencilBackend(Backend):
    result, word = POINTER, POINTER
    calls_stencils = False
    """A stencil that calls an inline function as Python has been given what it was not compiled for."""

    def __init__(self, is_guest_call: bool, residual: Residual, owner: Owner, runtime: Runtime) -> None:
        self.is_guest_call = is_guest_call
        self.described: dict[Selector, tuple[str | None, bytes]] = {}
        super().__init__(residual, Counts(residual), owner, runtime, None)
        self.f.head += ' "no-jump-tables"="true"'  # the few cases of a length are quicker compared

    def _write_adapter(self) -> None:
        pass

    def from_word(self, word: Value, kind: Kind | None) -> Value:
        return word if word.type == POINTER else super().from_word(word, kind)

    def _position(self, calls: tuple[DirectCall, ...]) -> Value:
        return self.value(())

    def _stand_at(self, calls: tuple[DirectCall, ...]) -> Value:
        return self.link if self.is_guest_call else self.f.parameters[0]

    def _leave(self, pair: Value) -> None:
        self.f.leave(self.from_word(self.f.part(pair, 0), object))

    def _unwind(self, link: Value, error: Value) -> None:
        if self.is_guest_call:
            return super()._unwind(link, error)
        if error is not NULL:
            self.call("raise_error", llvm.I32, error, attributes="cold")
        return self.f.leave(NULL)

    def op_return(self, op: Op, operand: Operand) -> None:
        if self.is_guest_call:  # a profiler takes any position that it finds on the stack for a call under way
            self.f.store(NULL, self.link, 8, volatile=True)
        self.f.leave(self.value(operand))

    def op_check_stack(self, op: Op) -> None:
        if self.is_guest_call:
            self.f.store(self.f.load(POINTER, self.f.parameters[1], _POSITION), self.link, 8)
            super().op_check_stack(op)

    def op_raise_if_failed(self, op: Op, call: Op) -> None:
        self._only_if(self.op_failed(op, call), self._unwinding(op), False)

    def op_retain(self, op: Op, operand: Operand) -> None:
        if type(operand) in (str, float, tuple):  # another process may not have made it immortal
            self.retain(self.value(operand))
        else:
            super().op_retain(op, operand)

    def op_has_key(self, op: Op, subject: Op) -> Value:
        """No profile says which of many classes is usual, but the first to be defined are the likeliest."""
        if len(op.info) <= _MOST_COMPARED:
            return super().op_has_key(op, subject)
        f, after, ways = self.f, self.f.new_block(), []
        for test in self.key_tests(subject, op.info):
            ways.append((integer(1, llvm.I1), f.block))
            f.branch(test, after, following := f.new_block())
            f.block = following
        return self.rejoin(after, *ways, (integer(0, llvm.I1), f.block))

    def op_lookup(self, op: Op, key: Operand, cache: Operand) -> Value:
        """The cache has the first classes that it was asked for in words of its own."""
        f, cls, held = self.f, self.value(key), self.value(cache)
        first = (f.load_reference(held, _FIRST_ENTRY), f.block)
        after = self.when(f.compare("ne", f.load(POINTER, held, _FIRST_CLASS), cls), (1, 3))
        found = self.call("look_up", POINTER, self._stand_at(()), held, cls, convention="preserve_mostcc")
        return self.rejoin(after, first, (found, f.block))

    # Calls

    def _native(self, callee: Native, operands: tuple[Operand, ...], *link: Value) -> Value:
        fixed = [self.value(operand, kind) for operand, kind in zip(operands, callee.parameters, strict=False)]
        if callee.takes_words:
            rest = operands[len(fixed) :]
            fixed += [self._spill([self.value(operand) for operand in rest]), integer(len(rest))]
        return self.call(callee.name, POINTER, *link, *fixed)

    def op_call_c(self, op: Op, *operands: Operand) -> Value:
        return self._native(op.info, operands) if type(op.info) is Native else super().op_call_c(op, *operands)

    def op_call_pure(self, op: Op, *operands: Operand) -> Value:
        if type(op.info) is Native:
            return self._native(op.info, operands, self._stand_at(()))
        return self._send(op, op.info) if type(op.info) is Selector else super().op_call_pure(op, *operands)

    def _words_needed(self, op: Op) -> int:
        return 0 if type(op.info) is Selector else super()._words_needed(op)

    def _send(self, op: Op, selector: Selector) -> Value:
        """A miss goes to a function that takes the same registers, and the selector in one more."""
        f, link, salt = self.f, self._stand_at(()), integer(selector.salt())
        receiver, *words = [self.value(operand) for operand in op.arguments]
        direct, slow = f.new_block(), f.new_block()
        key, first = f.load(I64, receiver, cpython.CLASS), receiver
        if selector.name is None:
            key, first = self._callable_key(receiver, key)
        key = f.binary("add", key, salt)
        row = f.offset(self.pointer(self.runtime.addresses["rows"]), f.binary("and", key, integer(ROW_MASK)))
        address = f.load(POINTER, row, 8)
        f.branch(f.compare("ne", f.load(I64, row), key), slow, direct, UNLIKELY)
        unused = [Value(POINTER, "poison")] * (MOST_WORDS - selector.words)
        missed = Callee(FUNCTION + "send_in_registers", POINTER, "", BETWEEN_UNITS)
        described = self.value(self.described.setdefault(selector, (selector.name, selector.packed())))
        self.module.declare(missed, (link, receiver, *words, *unused, described))
        ways, marker = [], "tail" * self._is_last(op)
        after = f.new_block()
        for f.block, callee, operands in (  # noqa: B020
            (slow, Value(POINTER, f"@{missed.name}"), [receiver, *words, *unused, described]),
            (direct, address, [first, *words]),
        ):
            ways.append((f.call_at(callee, POINTER, [link, *operands], BETWEEN_UNITS, marker), f.block))
            f.leave(ways[-1][0]) if marker else f.jump(after)
        f.block = after
        return Value(POINTER, "poison") if marker else f.phi(after, POINTER, ways)

    def _callable_key(self, callee: Value, cls: Value) -> tuple[Value, Value]:
        """Its key without the salt, and the first word to pass to its stencil."""
        f = self.f
        plain, before = self.as_word(callee), f.block
        after = self.when(f.compare("eq", cls, self.as_word(self.value(MethodType))), (1, 3))
        owner = f.load(POINTER, callee, cpython.METHOD_OWNER)
        scattered = f.binary("mul", f.load(I64, owner, cpython.CLASS), integer(SCATTER))
        bound, inside = f.binary("add", f.load(I64, callee, cpython.METHOD_FUNCTION), scattered), f.block
        key = self.rejoin(after, (plain, before), (bound, inside))
        return key, f.phi(after, POINTER, [(callee, before), (owner, inside)])

    def _is_last(self, op: Op) -> bool:
        last = op.block.ops[-2:]
        if self.is_guest_call or op.is_caught:
            return False
        return last[0] is op and last[1].name == "return" and last[1].arguments[0] is op
