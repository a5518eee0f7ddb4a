"""The calls that a compilation leaves for want of effort, whatever its policy would allow."""

from __future__ import annotations

from interp.jit.effort import Effort
from interp.jit.inlining.tree import Call, Refusal

_LARGE_UNIT = 400


def is_better_called(call: Call) -> bool:
    """An application does not compile a large function again inside each of its callers."""
    is_large = call.compiled_size > _LARGE_UNIT and not call.closures
    return is_large and call.root.engine.is_application() and not any(map(call.repeats, call.ancestors()))


def when_spent(effort: Effort) -> Refusal:
    return Refusal("effort", f"the time measured here repays only {effort.most_operations} operations so far")


def quick_refusals(effort: Effort, call: Call, size: int) -> list[Refusal]:
    root = call.root
    if call.is_builtin or (call.is_trivial and not root.callees and not call.closures):
        return []
    if size > effort.most_operations:
        return [when_spent(effort)]
    is_own_closure = call.is_closure and any(outer.root.owner is root.owner for outer in call.ancestors())
    is_only_callee = call.depth == 1 and call.parent is not None and not call.parent.root.size
    if call.closures or is_own_closure or is_only_callee or call.is_trivial:
        return []
    return [Refusal("effort", "a quick compilation inlines only what is trivial or takes closures")]
