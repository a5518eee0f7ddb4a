"""Compiles the routines of runtime/routines/, which join the runtime's own functions in one module."""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import partial

import interp.jit.evaluator.intrinsics  # noqa: F401
from interp.framework.calls import RootNode
from interp.framework.engine import Engine
from interp.framework.options import Options
from interp.jit.backend.lowering import TYPES, Lowering
from interp.jit.backend.units import Backend
from interp.jit.escape.heap import scalar_kind
from interp.jit.evaluator.evaluator import Evaluator
from interp.jit.evaluator.frames import Frames
from interp.jit.evaluator.operations import Operations
from interp.jit.inlining.tree import Call
from interp.jit.ir import cleanup
from interp.jit.ir.emitter import Emitter
from interp.jit.ir.kinds import Kind
from interp.jit.ir.paths import Unreachable
from interp.jit.ir.speculations import Speculations
from interp.jit.ir.ssa import Op, Operand, Residual
from interp.jit.ir.values import Value
from interp.jit.machine import llvm
from interp.jit.runtime.routines.raw import ROUTINES, Primitive, Routine, converted


class _NoSpeculation(set[Hashable]):
    def __contains__(self, key: object) -> bool:
        return True


class _RawOperations(Operations):
    def apply(self, function: Value, arguments: list[Value]) -> Value:
        primitive = ROUTINES[function].foreign() if function in ROUTINES else function
        if not isinstance(primitive, Primitive):
            return super().apply(function, arguments)
        words = tuple([self.heap.unbox(one, self.ir.class_of(one) or int) for one in arguments])
        if primitive.result == llvm.I1:
            return self.effect("call", words, bool, primitive)
        op = self.effect("call", words, int, primitive)
        op.stamp = self.ir.lattice.integer(*primitive.bounds)
        return op


def _return(ir: Emitter, value: Value) -> Value:
    ir.emit("return", (value,))
    raise Unreachable


def _residualize(routine: Routine) -> Residual:
    options = Options()
    frames = Frames(Call(RootNode(Engine(options, None), routine.function.__name__, None)))
    ir = Emitter(options, frames)
    evaluator = Evaluator(_RawOperations(frames, ir, Speculations(_NoSpeculation(), set)))
    entry, kinds = ir.path.block, [float if name == "float" else int for name in routine.parameters]
    parameters = [Op("parameter", (), kind, ir.lattice.exactly(kind), at, entry) for at, kind in enumerate(kinds)]
    for path, value in evaluator.invoke(routine.function, list(parameters)):
        ir.path = path
        ir.cases(ir.simplify(value), partial(_return, ir))
    residual = Residual(entry, parameters)
    for op in residual:
        op.exit = None
    for block in residual.blocks:
        block.ops = [op for op in block.ops if op.name not in ("guard", "poll")]
    cleanup.remove_dead_code(residual)
    return residual


class _RawBackend(Backend):
    """Every value is a number, and every guard is a promise that the routine has made."""

    def __init__(self, module: llvm.Module, routine: Routine) -> None:
        self.signature = routine.foreign()
        function = module.function(self.signature.name, self.signature.result, list(self.signature.parameters))
        Lowering.__init__(self, function, None, {})  # type: ignore[arg-type]
        self.module, self.residual = module, _residualize(routine)
        self._write_body(function.parameters)

    def from_word(self, word: llvm.Value, kind: Kind | None) -> llvm.Value:
        return converted(self.f, word, TYPES[kind])

    def op_checked(self, op: Op, a: Operand, b: Operand) -> llvm.Value:
        return self.f.binary(op.info, self.value(a, int), self.value(b, int))

    def op_word(self, op: Op, pair: Op) -> llvm.Value:
        return self.values[pair]

    def op_branch(self, op: Op, condition: Op) -> None:
        yes, no = op.block.successors
        self.f.branch(self.values[condition], self.starts[yes], self.starts[no])

    def op_call(self, op: Op, *operands: Operand) -> llvm.Value:  # type: ignore[override]
        return op.info.lower(self.f, *[self.value(one, scalar_kind(one)) for one in operands])

    def op_return(self, op: Op, operand: Operand) -> None:
        self.f.leave(converted(self.f, self.value(operand, scalar_kind(operand)), self.signature.result))

    def op_deoptimize(self, op: Op) -> None:
        self.f.trap()


def with_routines(runtime_text: str) -> str:
    module = llvm.Module()
    for routine in ROUTINES.values():
        _RawBackend(module, routine)
    present = re.findall(r"^(?:declare|define) [^@]*@([\w.]+)", runtime_text, re.MULTILINE)
    for name in *present, *[routine.function.__name__ for routine in ROUTINES.values()]:
        module.declared.pop(name, None)
    return f"{runtime_text}\n{module}"
