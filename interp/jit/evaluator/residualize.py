"""From a call target to its residual IR."""

from __future__ import annotations

from typing import NamedTuple

import interp.jit.evaluator.intrinsics  # noqa: F401
from interp.framework.calls import CallTarget, RootNode
from interp.framework.loops import LoopRoot
from interp.jit.escape.heap import scalar_kind
from interp.jit.evaluator.evaluator import Evaluator
from interp.jit.evaluator.frames import Frames
from interp.jit.evaluator.operations import Operations, intrinsic
from interp.jit.inlining.policies import POLICIES, Effort, InlinedCall
from interp.jit.ir import cleanup
from interp.jit.ir.emitter import Emitter
from interp.jit.ir.paths import Unreachable
from interp.jit.ir.speculations import Speculations
from interp.jit.ir.ssa import Op, Residual
from interp.jit.ir.values import Choice, Value
from interp.jit.runtime.convention import MOST_UNBOXED


class Evaluation(NamedTuple):
    residual: Residual
    calls: InlinedCall
    size: int
    """The operations written, before clean-up."""
    virtual_objects: int


def residualize(target: CallTarget, budget: int | None = None, effort: Effort | None = None) -> Evaluation:
    options, signature = target.root.engine.options, target.signature
    policy = POLICIES[options.inlining](options)
    policy.budget = policy.budget if budget is None else budget
    policy.effort = effort
    frames = Frames(InlinedCall(None, None, target.root))
    frames.call.policy = policy
    ir = Emitter(options, frames)
    ir.notes_origins = target.engine.profiler is not None
    ops = Operations(frames, ir, Speculations(target.speculation_log, frames.speculation_log), policy.explores)
    entry = ir.path.block
    kinds = [kind if index < MOST_UNBOXED else object for index, kind in enumerate(signature.arguments or ())]
    given = ir.lattice.anything if isinstance(target.root, LoopRoot) else ir.stored
    parameters = [
        Op("parameter", (), kind, given if kind is object else ir.lattice.exactly(kind), index, entry)
        for index, kind in enumerate(kinds)
    ]
    ir.emit("check_stack", (), info=())
    Evaluator(ops, outlines=policy.is_quick).invoke(_whole, [target.root, tuple(parameters)])  # type: ignore[arg-type]
    residual = Residual(entry, parameters)
    cleanup.simplify(residual)
    return Evaluation(residual, frames.call, ir.size, ops.heap.virtual_objects)


def _whole(root: RootNode, arguments: tuple[object, ...]) -> object:
    return _leave(root.execute_as_unit(arguments))


def _leave(result: object) -> object:
    return result


@intrinsic(_leave)
def _return(ops: Operations, function: Value, value: Value) -> Value:
    if type(value) is Choice:
        return ops.fork_on(function, (value,), 0)
    kind = object if ops.frames.call.root.target.signature.result is object else scalar_kind(value)
    ops.ir.emit("return", (ops.heap.reference(value) if kind is object else value,), info=kind)
    raise Unreachable
