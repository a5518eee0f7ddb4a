"""Finds the options that would remove a call or an allocation, by running the partial evaluator again with them.

One refusal hides those behind it, so the limits are raised until no hot call is refused, and then cut back to
what that compilation needed. Nothing is advised that has not been tried.
"""

from __future__ import annotations

import math
from typing import Any

from interp.framework.calls import CallTarget
from interp.framework.options import DECLARED, Options, flag_of
from interp.jit.evaluator.frames import Bailout
from interp.jit.evaluator.residualize import Evaluation, residualize
from interp.jit.inlining.tree import Call, CallPath, CallTree
from interp.jit.ir.ssa import Residual

LIMITS = {"recursion": "inline_recursion", "depth": "inline_depth", "budget": "inline_budget"}
OFTEN = 0.05
_ROUNDS = 16
_BUDGET_MARGIN = 4
_LARGEST_TRIAL = 12_000
_CALLERS_ALLOWED_FOR = 5
"""Depth to spare. Another run may compile the same code from a few calls further out."""

Changes = dict[str, Any]


def repeats_itself(call: Call) -> bool:
    """Whether this is true recursion, which no limit is high enough for, and not a cascade that only looks like it."""
    same = [outer for outer in call.ancestors() if call.repeats(outer)]
    return call.is_recursive or any(outer.closures == call.closures for outer in same)


def refused_calls(residual: Residual, calls: CallTree) -> list[Call]:
    paths = {op.info.calls for block in residual.warm_blocks() for op in block.ops if op.name == "call"}
    return [call for call in calls.walk() if call.refusals and call.path in paths]


def liftable_refusals(residual: Residual, calls: CallTree) -> list[Call]:
    return [
        call
        for call in refused_calls(residual, calls)
        if all(refusal.limit in (*LIMITS, "policy") and refusal.flags for refusal in call.refusals)
        and not repeats_itself(call)
        and not _is_rightly_rare(call)
    ]


def _is_rightly_rare(call: Call) -> bool:
    """A budget that admits such a call would admit anything."""
    return call.frequency < OFTEN and all(refusal.limit == "budget" for refusal in call.refusals)


class Adviser:
    def __init__(self, target: CallTarget) -> None:
        self.target = target
        self.options: Options = target.root.engine.options

    def attempt(self, changes: Changes) -> Evaluation | None:
        try:
            return residualize(self.target, options=self.options.changed(changes))
        except Bailout:
            return None

    def limits_needed(self, paths: set[CallPath]) -> Changes | None:
        """The changes under which these calls are inlined, with all that is behind them."""
        changes: Changes = {"inlining": "aggressive"} if self.options.inlining == "off" else {}
        for _ in range(_ROUNDS):
            trial = self.attempt(changes)
            if trial is None or trial.calls.root.total_size > _LARGEST_TRIAL:
                return None
            met = {refusal.limit for call in _in_the_way(paths, trial) for refusal in call.refusals}
            if not met:
                least = _cut_back(changes, trial)
                return (least if least == changes or self.is_enough(least, paths) else changes) or None
            policy = trial.policy
            now = {"recursion": policy.most_recursion, "depth": policy.depth, "budget": policy.budget}
            changes |= {LIMITS[limit]: max(2 * now[limit], 1000 if limit == "budget" else 4) for limit in met}
        return None

    def is_enough(self, changes: Changes, paths: set[CallPath]) -> bool:
        trial = self.attempt(changes)
        return trial is not None and trial.calls.root.total_size <= _LARGEST_TRIAL and not _in_the_way(paths, trial)


def _in_the_way(paths: set[CallPath], trial: Evaluation) -> list[Call]:
    """Profiles have moved on since the compilation, so a trial may be cut off before a call as well as behind it."""
    sites, leading = {path[0] for path in paths}, {node for path in paths for node in path}
    refused = liftable_refusals(trial.residual, trial.calls)
    return [call for call in refused if call.path[0] in leading or not sites.isdisjoint(call.path)]


def _cut_back(changes: Changes, trial: Evaluation) -> Changes:
    """The budget gets a margin instead: what it admits depends on frequencies, which differ from run to run."""
    inlined = [call for call in trial.calls.walk() if not call.refusals and not repeats_itself(call)]
    needed = {
        "inline_recursion": max(map(trial.policy.recursion, inlined), default=0),
        "inline_depth": max((call.depth for call in inlined), default=0) + _CALLERS_ALLOWED_FOR,
        "inline_budget": math.ceil(_BUDGET_MARGIN * trial.policy.budget / 1000) * 1000,
    }
    return {name: needed.get(name, value) for name, value in changes.items()}


def as_flags(changes: Changes) -> str:
    return " ".join(f"{flag_of(name)} {changes[name]}" for name in DECLARED if name in changes)


def combined(first: Changes, second: Changes) -> Changes:
    """The higher of each limit."""
    return {**first, **second, **{name: max(first[name], second[name]) for name in first.keys() & second.keys()}}
