"""From a call target to its residual IR."""

from __future__ import annotations

from typing import Any, NamedTuple

import interp.jit.evaluator.intrinsics  # noqa: F401
from interp.framework.calls import CallTarget
from interp.framework.loops import LoopRoot
from interp.framework.options import Options
from interp.jit.effort import Effort
from interp.jit.escape.heap import Heap, scalar_kind
from interp.jit.evaluator.evaluator import Evaluator
from interp.jit.evaluator.frames import Frames
from interp.jit.evaluator.operations import Operations, intrinsic
from interp.jit.inlining.inliner import Inliner
from interp.jit.inlining.policy import Policy
from interp.jit.inlining.tree import Call, CallTree
from interp.jit.ir import cleanup
from interp.jit.ir.emitter import Emitter
from interp.jit.ir.paths import Unreachable
from interp.jit.ir.speculations import Speculations
from interp.jit.ir.ssa import Op, Residual
from interp.jit.ir.values import Choice, Value
from interp.jit.runtime.convention import MOST_UNBOXED
from interp.jit.runtime.entries import leave_unit, whole_unit


class Evaluation(NamedTuple):
    residual: Residual
    calls: CallTree
    policy: Policy
    virtual_objects: int
    reads: list[tuple[Any, ...]]


def residualize(target: CallTarget, effort: Effort | None = None, options: Options | None = None) -> Evaluation:
    options = options or target.engine.options
    inliner = Inliner(options, effort)
    (residual, heap), calls = inliner.run(target.root, lambda top: _evaluate(top, inliner, options))
    cleanup.simplify(residual, is_sampled=inliner.is_quick)
    return Evaluation(residual, calls, inliner.policy, heap.virtual_objects, heap.reads)


def _evaluate(top: Call, inliner: Inliner, options: Options) -> tuple[Residual, Heap]:
    target, frames = top.root.target, Frames(top)
    signature = target.signature
    ir = Emitter(options, frames)
    ir.notes_origins = target.engine.profiler is not None
    ir.hoists_guards = not inliner.is_quick
    keeps_unreached = inliner.effort is not None and inliner.effort.keeps_unreached
    ops = Operations(frames, ir, Speculations(target.speculation_log, frames.speculation_log), keeps_unreached)
    ops.inliner, ops.finds_low_words = inliner, not inliner.is_quick
    entry = ir.path.block
    kinds = [kind if index < MOST_UNBOXED else object for index, kind in enumerate(signature.arguments or ())]
    given = ir.lattice.anything if isinstance(target.root, LoopRoot) else ir.stored
    parameters = [
        Op("parameter", (), kind, given if kind is object else ir.lattice.exactly(kind), index, entry)
        for index, kind in enumerate(kinds)
    ]
    ir.emit("check_stack", (), info=())
    Evaluator(ops, outlines=inliner.is_quick).invoke(whole_unit, [target.root, tuple(parameters)])  # type: ignore[arg-type]
    top.note_explored(ir.size)
    return Residual(entry, parameters), ops.heap


@intrinsic(leave_unit)
def _return(ops: Operations, function: Value, value: Value) -> Value:
    if type(value) is Choice:
        return ops.fork_on(function, (value,), 0)
    kind = object if ops.frames.call.root.target.signature.result is object else scalar_kind(value)
    ops.ir.emit("return", (ops.heap.reference(value) if kind is object else value,), info=kind)
    raise Unreachable
