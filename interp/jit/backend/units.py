"""Residual IR to LLVM: control flow, calls, and the ways out of a unit."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Protocol

from interp.framework.calls import DirectCall
from interp.framework.nodes import InlineCache
from interp.jit.backend.lowering import LIKELY, TYPES, UNLIKELY, Lowering
from interp.jit.backend.refcounts import Counts
from interp.jit.backend.vectorization import VectorLoop
from interp.jit.escape.heap import scalar_kind
from interp.jit.frontend.instructions import is_inline
from interp.jit.ir.counted_loops import counted_loop
from interp.jit.ir.kinds import PAIR
from interp.jit.ir.ssa import Block, Op, Operand, Residual
from interp.jit.ir.states import state_of
from interp.jit.machine import llvm
from interp.jit.machine.llvm import I1, I64, NULL, POINTER, RESULT, VOID, Value, integer
from interp.jit.runtime import cpython
from interp.jit.runtime.convention import BETWEEN_UNITS, RAISED, pack_kinds, tag_of
from interp.jit.runtime.deopt import Exit
from interp.jit.runtime.selectors import SCATTER, Selector
from interp.jit.runtime.shared import ENTRY_OFFSETS, Runtime
from interp.jit.runtime.stacks import STACK_RESERVE, STACK_SIZE, Position

_TABLE_ROWS, _HASHES_TRIED = 64, 64
_BALLAST_WORDS = 384
"""Pads a frame with a handler. An overflow may deoptimise each, so the stack should hold a few seconds' worth."""


class Owner(Protocol):
    """A unit or a stencil."""

    constants: dict[int, object]


Incoming = list[tuple[Value, llvm.Block]]


class Backend(Lowering):
    result, word = RESULT, I64
    calls_stencils = vectorizes = True

    def __init__(self, residual: Residual, counts: Counts, unit: Owner, runtime: Runtime, stress: int | None) -> None:
        self.module = llvm.Module()
        function = self.module.function(
            "body", self.result, [POINTER] + [self.word] * len(residual.parameters), BETWEEN_UNITS
        )
        super().__init__(function, runtime, unit.constants)
        self.residual = residual
        self.counts = counts
        self.unit = unit
        self.stress = stress
        self.exits: dict[object, tuple[llvm.Block, Incoming]] = {}
        self.tables: dict[int, ctypes.Array[ctypes.c_int64]] = {}
        """By address, the memory that the code needs for itself."""
        self.previous: Op | None = None
        self.positions: dict[tuple[Operand, ...], Value] = {}
        self.origins: dict[object, int] = {}
        """By the `origin` of operations, the line that their instructions have in the debugging information."""
        self.may_allocate = any(op.name in ("allocate", "call", "call_python") for op in residual)
        self.link = function.stack_words(2)
        ballast = _BALLAST_WORDS * any(op.name == "call" and op.is_caught for op in residual)
        self.buffer = function.stack_words(max(ballast, *map(self._words_needed, residual)) + 1)
        self._write_body(function.parameters[1:])
        self._write_adapter()
        if self.origins:
            self.module.function("origins", POINTER, []).leave(self.value(tuple(self.origins)))

    def _words_needed(self, op: Op) -> int:
        saved = len(state_of(op).ops) + len(self.counts.held[op]) + 1 if op.exit else 0
        return max(saved, len(op.arguments) if op.name.startswith(("call", "join")) else 0)

    def _write_body(self, words: list[Value]) -> None:
        f, residual = self.f, self.residual
        for op, word in zip(residual.parameters, words, strict=True):
            self.values[op] = self.from_word(word, op.kind)
        self.is_linked = residual.blocks[0].ops[0].name == "check_stack"
        self.starts = {block: f.new_block() for block in residual.blocks}
        f.jump(self.starts[residual.blocks[0]])
        ends: dict[Block, llvm.Block] = {}
        phis: list[tuple[Op, Incoming]] = []
        short_cuts: list[tuple[Block, Incoming, Value]] = []
        for block in residual.blocks:
            f.block, self.is_cold = self.starts[block], block.cold or block.ops[-1].name == "throw"
            for phi in block.phis:
                phis.append((phi, []))
                self.values[phi] = f.phi(f.block, TYPES[phi.kind], phis[-1][1])
            if block.runs_long and self.vectorizes and (loop := counted_loop(block)) is not None:
                is_wanted: Incoming = []
                short_cuts.append((block, is_wanted, VectorLoop(self, loop).write(f.phi(f.block, I1, is_wanted))))
            for op in block.ops:
                if op.origin is not None:
                    f.start_line(self.origins.setdefault(op.origin, len(self.origins) + 1))
                self.values[op] = self.lower(op)  # type: ignore[assignment]
                self.previous = op
            ends[block] = f.block
        for phi, incoming in phis:
            ways = zip(phi.arguments, phi.block.predecessors, strict=True)
            incoming += [(self.value(operand, phi.kind), ends[way]) for operand, way in ways]
        for header, incoming, again in short_cuts:
            incoming += [
                (integer(1, I1) if way.number < header.number else again, ends[way]) for way in header.predecessors
            ]

    def _write_adapter(self) -> None:
        """The same function with its arguments in memory, for the runtime to call."""
        f = self.module.function("adapter", RESULT, [POINTER, POINTER])
        words = [f.load(I64, f.parameters[1], 8 * index) for index in range(len(self.residual.parameters))]
        f.leave(f.call_at(self.f.value, RESULT, [f.parameters[0], *words], BETWEEN_UNITS))

    def _position(self, calls: tuple[DirectCall, ...]) -> Value:
        if calls not in self.positions:
            position = Position(calls)
            position.unit = self.unit
            self.positions[calls] = self.value(position)
        return self.positions[calls]

    def _stand_at(self, calls: tuple[DirectCall, ...]) -> Value:
        """Notes in the link where this activation is. A unit with no calls fills in its link only when it must."""
        if not self.is_linked:
            self.f.store(self.f.parameters[0], self.link)
        self.f.store(self._position(calls), self.link, 8)
        return self.link

    def _spill(self, values: list[Value], start: int = 0) -> Value:
        for index, value in enumerate(values, start):
            self.f.store(self.as_word(value) if value.type == I1 else value, self.buffer, 8 * index)
        return self.buffer

    def _only_if(self, condition: Value, otherwise: llvm.Block, truth: bool = True) -> None:
        following = self.f.new_block()
        if truth:
            self.f.branch(condition, following, otherwise, LIKELY)
        else:
            self.f.branch(condition, otherwise, following, UNLIKELY)
        self.f.block = following

    # Control flow

    def op_jump(self, op: Op) -> None:
        self.f.jump(self.starts[op.block.successors[0]])

    def op_branch(self, op: Op, condition: Op) -> None:
        yes, no = op.block.successors
        weights = op.info or (UNLIKELY if yes.cold > no.cold else LIKELY if no.cold > yes.cold else None)
        self.f.branch(self.values[condition], self.starts[yes], self.starts[no], weights)

    def op_allocation_clock(self, op: Op) -> Value:
        return self.f.load(I64, self.pointer(self.runtime.pages.swept)) if self.may_allocate else integer(0)

    def op_trap(self, op: Op) -> None:
        self.f.trap()

    def op_return(self, op: Op, operand: Operand) -> None:
        self.f.leave(self.f.pair(RESULT, self.as_word(self.value(operand, op.info)), integer(tag_of(op.info))))

    # Deoptimisation

    def _exit_from(self, op: Op, result: Value | None = None) -> llvm.Block:
        """The block to go to from the current one if this guard fails. Guards with one state share it."""
        assert op.exit is not None
        f, state, held = self.f, state_of(op), self.counts.held[op]
        key = (state, op.exit.throws, *held) if result is None else op
        if key not in self.exits:
            saved = state.ops + [one for one in held if one not in state.ops]
            owned = [at for at, one in enumerate(saved) if one in held or one.kind is PAIR]
            origin, f.block = f.block, f.new_block()
            incoming: Incoming = []
            self.exits[key] = (f.block, incoming)
            guard = f.phi(f.block, POINTER, incoming)
            self._spill([result if one.kind is PAIR else self.values[one] for one in saved], 1)  # type: ignore[misc]
            exit = self.value(Exit(self.unit, state.frames, owned))
            self._leave(
                self.call("deoptimize", RESULT, self._stand_at(()), exit, guard, self.buffer, attributes="cold")
            )
            f.block = origin
        block, incoming = self.exits[key]
        incoming.append((self.value(op.exit.detached()), f.block))
        return block

    def op_deoptimize(self, op: Op) -> None:
        self.f.jump(self._exit_from(op))

    def op_guard(self, op: Op, condition: Op) -> None:
        if condition is self.previous and condition.name == "has_key" and op.info and len(condition.info) > 1:
            # As a chain of branches, which LLVM threads into the tests that tell these classes apart.
            # It reads the subject again, so nothing may come between that could release it.
            passed = self.f.new_block()
            for test in self.key_tests(condition.arguments[0], condition.info):
                self.f.branch(test, passed, following := self.f.new_block())
                self.f.block = following
            self.op_deoptimize(op)
            self.f.block = passed
        else:
            self._only_if(self.values[condition], self._exit_from(op), op.info)
        if self.stress is not None:
            self._only_if(self.call("stress", I1, self.pointer(self.stress)), self._exit_from(op), False)

    def _leave(self, pair: Value) -> None:
        self.f.leave(pair)

    # Exceptions

    def _unwind(self, link: Value, error: Value) -> None:
        """Leaves with an exception, which is the pending one if `error` is null."""
        self._leave(self.call("unwind", RESULT, link, error, attributes="cold"))

    def _unwinding(self, op: Op) -> llvm.Block:
        f, held = self.f, tuple(self.counts.held[op])
        if held not in self.exits:
            origin, f.block = f.block, f.new_block()
            self.exits[held] = (f.block, [])
            for reference in held:
                self.call("release", VOID, self.values[reference])
            self._unwind(self.link, NULL)
            f.block = origin
        return self.exits[held][0]

    def op_failed(self, op: Op, call: Op) -> Value:
        if call.kind is PAIR:
            return self.f.compare("eq", self.half(call, 1), integer(RAISED))
        return self.f.compare("eq", self.values[call], NULL)

    def op_throw(self, op: Op, error: Operand) -> None:
        self._unwind(self._stand_at(op.info), self.value(error))

    def op_catch(self, op: Op, *error: Operand) -> Value:
        given = self.value(error[0]) if error else NULL
        return self.call("catch", POINTER, self._stand_at(()), given, self._position(op.info))

    def _poll(self, is_due: Value, calls: tuple[DirectCall, ...], on_error: Callable[[], llvm.Block]) -> None:
        after = self.when(is_due, UNLIKELY)
        raised = self.call("poll", I1, self._stand_at(calls), attributes="cold", convention="preserve_allcc")
        self.f.branch(raised, on_error(), after, UNLIKELY)
        self.f.block = after

    def _limit(self) -> Value:
        return self.f.load(I64, self.pointer(self.runtime.limit), volatile=True)

    def op_poll(self, op: Op) -> None:
        leave = self._exit_from if op.exit else self._unwinding
        self._poll(self.f.compare("ne", self._limit(), integer(STACK_RESERVE)), op.info, lambda: leave(op))

    def op_check_stack(self, op: Op) -> None:
        self.f.store(self.f.parameters[0], self.link)
        room = self.f.binary("and", self.as_word(self.link), integer(STACK_SIZE - 1))
        self._poll(self.f.compare("ult", room, self._limit()), (), lambda: self._unwinding(op))

    # Calls

    def op_call_pure(self, op: Op, function: Operand, *arguments: Operand) -> Value:
        if is_inline(function) and self.calls_stencils:
            salt, count = integer(Selector(None, len(op.arguments), -1).salt()), integer(len(op.arguments))
            words = self._spill([self.value(operand) for operand in op.arguments])
            return self.call("send_to_function", POINTER, self._stand_at(op.info), salt, words, count)
        words = self._spill([self.value(argument) for argument in arguments])
        return self.call(
            "call_python", POINTER, self._stand_at(op.info), self.value(function), words, integer(len(arguments))
        )

    def op_call_python(self, op: Op, function: Operand, *arguments: Operand) -> Value:
        result = self.op_call_pure(op, function, *arguments)
        if not op.is_caught:
            self._only_if(self.f.compare("eq", result, NULL), self._unwinding(op), False)
        return result

    def op_join_texts(self, op: Op, *parts: Operand) -> Value:
        kinds = [scalar_kind(part) for part in parts]
        if kinds == [object, object]:
            may_grow = op in self.counts.last_uses and self.stress is None  # stress leaves after the join, to redo it
            return self.call("extend_text" if may_grow else "add_texts", POINTER, *map(self.value, parts))
        numbers = sum(1 << index for index, kind in enumerate(kinds) if kind is int)
        words = self._spill([self.value(part, kind) for part, kind in zip(parts, kinds, strict=True)])
        return self.call("join_texts", POINTER, words, integer(len(parts)), integer(numbers))

    def op_lookup(self, op: Op, subject: Operand, cache: InlineCache) -> Value:
        """Each site has a small table of its own, indexed by a hash of the class, in front of the cache."""
        f, cls = self.f, self.f.load(POINTER, self.value(subject), cpython.CLASS)
        rows = max(_TABLE_ROWS, 1 << (8 * len(cache)).bit_length())
        words = (ctypes.c_int64 * (2 + 2 * rows))(SCATTER, _HASHES_TRIED)
        self.tables[ctypes.addressof(words)] = self.constants[id(words)] = words
        table = self.pointer(ctypes.addressof(words))
        mixed = f.binary("mul", self.as_word(cls), f.load(I64, table))
        row = f.offset(f.offset(table, 16), f.binary("lshr", mixed, integer(65 - rows.bit_length())), RESULT)
        found = (f.load(POINTER, row, 8), f.block)
        after = self.when(f.compare("ne", f.load(POINTER, row), cls), UNLIKELY)
        operands = (self._stand_at(op.info), table, integer(16 * rows), row, self.value(cache), cls)
        filled = self.call("fill_table", POINTER, *operands, attributes="cold")
        return self.rejoin(after, found, (filled, f.block))

    def op_call(self, op: Op, callee: Operand, *arguments: Operand) -> None:
        f, entry, kinds = self.f, self.value(callee), integer(pack_kinds(op.info.kinds))
        words = [self.as_word(self.value(one, kind)) for one, kind in zip(arguments, op.info.kinds, strict=True)]
        link, direct, slow, after = self._stand_at(op.info.calls), f.new_block(), f.new_block(), f.new_block()
        f.branch(f.compare("eq", f.load(I64, entry, ENTRY_OFFSETS["kinds"]), kinds), direct, slow, LIKELY)
        f.block = direct
        address = f.load(POINTER, entry, ENTRY_OFFSETS["address"])
        quick = self.parted(f.call_at(address, RESULT, [link, *words], BETWEEN_UNITS))
        f.jump(after)
        f.block = slow
        adapted = self.call("call_slowly", RESULT, link, entry, kinds, self._spill(words), integer(len(words)))
        self.rejoin_pair(op, after, quick, self.parted(adapted))

    def op_result(self, op: Op, call: Op) -> Value:
        f, wanted = self.f, integer(tag_of(op.kind))
        word, tag = self.halves[call]
        expected, after = (word, f.block), self.when(f.compare("ne", tag, wanted), UNLIKELY)
        coerced = self.call("coerce", RESULT, word, tag, wanted)
        word, tag = f.part(coerced, 0), f.part(coerced, 1)
        self._only_if(f.compare("eq", tag, integer(RAISED)), self._unwinding(op), False)
        if op.exit is not None:
            self._only_if(f.compare("eq", tag, wanted), self._exit_from(op, word))
        return self.from_word(self.rejoin(after, expected, (word, f.block)), op.kind)
