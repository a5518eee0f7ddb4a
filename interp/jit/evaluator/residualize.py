"""From a call target to its residual IR."""

from __future__ import annotations

from typing import Any

import interp.jit.evaluator.intrinsics  # noqa: F401
from interp.framework.calls import CallTarget
from interp.framework.loops import LoopRoot
from interp.jit.escape.heap import scalar_kind
from interp.jit.evaluator.operations import Operations, intrinsic
from interp.jit.inlining.policies import POLICIES, Effort
from interp.jit.ir import cleanup
from interp.jit.ir.paths import Unreachable
from interp.jit.ir.ssa import Op, Residual
from interp.jit.ir.values import Choice
from interp.jit.runtime.convention import MOST_UNBOXED


def residualize(
    target: CallTarget, budget: int | None = None, effort: Effort | None = None
) -> tuple[Residual, Operations]:
    options, signature = target.root.engine.options, target.signature
    policy = POLICIES[options.inlining](options)
    policy.budget = policy.budget if budget is None else budget
    policy.effort = effort
    ev = Operations(target, policy)
    ev.notes_origins = target.engine.profiler is not None
    entry = ev.path.block
    kinds = [kind if index < MOST_UNBOXED else object for index, kind in enumerate(signature.arguments or ())]
    given = ev.lattice.anything if isinstance(target.root, LoopRoot) else ev.stored
    parameters = [
        Op("parameter", (), kind, given if kind is object else ev.lattice.exactly(kind), index, entry)
        for index, kind in enumerate(kinds)
    ]
    ev.emit("check_stack", (), info=())
    ev.invoke(_whole, [target.root, tuple(parameters)])  # type: ignore[arg-type]
    residual = Residual(entry, parameters)
    cleanup.simplify(residual)
    return residual, ev


def _whole(root: Any, arguments: tuple[Any, ...]) -> Any:
    return _leave(root.execute_as_unit(arguments))


def _leave(result: Any) -> Any:
    return result


@intrinsic(_leave)
def _return(ev: Operations, function: Any, value: Any) -> Any:
    if type(value) is Choice:
        return ev.split(function, (value,), 0)
    kind = object if ev.target.signature.result is object else scalar_kind(value)
    ev.emit("return", (ev.reference(value) if kind is object else value,), info=kind)
    raise Unreachable
