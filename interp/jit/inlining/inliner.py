"""Runs a policy: explores a unit's calls, has the policy decide, and evaluates what it has chosen.

A call is explored by evaluating it in place, so its arguments and its result are as well known as they will be in the
unit. An evaluation meets calls in program order. If the budget for exploring runs out, a priority queue over the
calls that have been met says which deserve it, and the unit is evaluated again without the others. If the policy then
inlines all that was explored, as it does in a kernel, that evaluation is the unit.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from interp.framework.calls import DirectCall, RootNode
from interp.framework.host import is_interruption
from interp.framework.options import Options, PolicyError, name_of_policy
from interp.jit.effort import Effort, TooLarge
from interp.jit.inlining.aggressive import Aggressive
from interp.jit.inlining.conservative import Conservative
from interp.jit.inlining.effort import is_better_called, quick_refusals, when_spent
from interp.jit.inlining.policy import Off, Policy
from interp.jit.inlining.tree import Call, CallPath, CallTree, Refusal, as_refusal, best_first

T = TypeVar("T")

POLICIES: dict[object, type[Policy]] = {"off": Off, "conservative": Conservative, "aggressive": Aggressive}

_MOST_EXPLORATIONS = 3
_WORTH_EXPLORING_AGAIN = 0.1
"""The share of a unit's calls, by frequency, that the queue must have taken and the evaluation not."""

_UNDECIDED = Refusal("policy", "the policy has left it")
_UNMET = Refusal("callee", "it could not be reached until another call was refused")
_APART = Refusal("callee", "it is compiled on its own")
_COMPILED = Refusal("callee", "it has a large unit of its own already")


class Inliner:
    def __init__(self, options: Options, effort: Effort | None = None) -> None:
        self.chosen = options.inlining
        with self._blaming_policy():
            self.policy = (POLICIES[self.chosen] if isinstance(self.chosen, str) else self.chosen)(options)
            self.budget = self.policy.budget
            self.exploration_budget = float(self.policy.exploration) * self.budget
        self.effort = effort
        self.is_quick = effort is not None and effort.is_quick
        self.when_spent = Refusal("budget", f"the budget of {self.budget} operations is spent", "--inline-budget")
        self.when_cut_off = self.when_spent
        self.verdicts: dict[CallPath, Call] = {}
        """The calls of earlier evaluations that have been inlined or refused."""
        self.is_decided = False
        self.deserving: set[CallPath] = set()
        """The calls that the priority queue has taken."""
        self.cut_off: set[CallPath] = set()
        """The calls that this evaluation has had no budget to explore."""

    @contextmanager
    def _blaming_policy(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(self.chosen, str) or is_interruption(error):
                raise
            raise PolicyError(f"the inlining policy {name_of_policy(self.chosen)} has failed") from error

    def run(self, root: RootNode, evaluate: Callable[[Call], T]) -> tuple[T, CallTree]:
        """`evaluate` fills in the tree below a root, and asks `meet` about each call."""
        if self.effort is not None and not self.is_quick:
            if (most := Call(root.profiled).size + self.effort.most_operations) < self.exploration_budget:
                self.exploration_budget, self.when_cut_off = most, when_spent(self.effort)
        for remaining in reversed(range(_MOST_EXPLORATIONS)):
            self.cut_off = set()
            result = evaluate(top := Call(root))
            with self._blaming_policy():
                if not (self.cut_off and remaining and self._reprioritise(top)):
                    break
        tree = CallTree(top, self.budget, self.when_spent)
        with self._blaming_policy():
            self.policy.decide(tree)
        if all([call in tree.inlined for call in top.walk() if call.is_explored]):
            return result, tree
        for call in top.walk():
            if call not in tree.inlined and not call.refusals:
                tree.refuse(call, _UNDECIDED)
        self.verdicts = {call.path: call for call in top.walk()} | {call.path: call for call in tree.inlined}
        self.is_decided = True
        return evaluate(top := Call(root)), CallTree(top, self.budget, self.when_spent)

    def _reprioritise(self, top: Call) -> bool:
        """Refuses what a priority queue would not have explored. Says whether what it takes instead matters."""
        taken, room = {top}, min(self.budget, self.exploration_budget) - top.size

        def is_open(call: Call) -> bool:
            return call.is_explored or call.path in self.cut_off

        left = []
        for call in best_first(top, self.policy.priority, taken.__contains__, is_open):
            if room > 0 or call.is_trivial:
                taken.add(call)
                room -= call.size
            else:
                left.append(call)
        gained = sum([call.frequency for call in taken if not call.is_explored])
        if gained <= _WORTH_EXPLORING_AGAIN * sum([call.frequency for call in top.walk() if call.parent]):
            return False
        for call in left:
            call.refusals, self.verdicts[call.path] = [self.when_cut_off], call
        self.deserving = {call.path for call in taken}
        return True

    def meet(self, call: Call, size: int, is_peeling: bool) -> None:
        """Fills in why a call is not to be evaluated in place, with `size` operations before it."""
        if self.effort is not None and size > (self.effort.gives_up_at or size):
            raise TooLarge
        with self._blaming_policy():
            call.refusals = list(map(as_refusal, self.policy.limits(call))) if call.root.may_inline else [_APART]
        if call.refusals:
            call.budget_left = max(self.budget - size, 0)
        elif (earlier := self.verdicts.get(call.path)) is not None:
            call.refusals, call.benefit, call.budget_left = earlier.refusals, earlier.benefit, earlier.budget_left
            call.size, call.is_measured = earlier.size, earlier.is_measured
        elif self.is_decided and not is_peeling:
            call.refusals = [] if call.is_builtin and not call.closures else [_UNMET]
        elif self.effort is not None and self.is_quick:
            call.refusals = quick_refusals(self.effort, call, size)
        elif self.effort is not None and not is_peeling and is_better_called(call):
            call.refusals = [_COMPILED]
        elif size > self.exploration_budget and call.path not in self.deserving:
            if not (call.is_builtin or (call.is_trivial and not call.root.callees)):
                call.refusals, call.budget_left = [self.when_cut_off], 0
                self.cut_off.add(call.path)

    def peels(self, call: Call, size: int) -> bool:
        with self._blaming_policy():
            return not self.is_quick and self.policy.peels(call, size)


def frequency_of(call: Call, caller: Call) -> float:
    """By the counts in the caller's tree, which are those of all of its own callers together."""
    node, root = call.path[0], caller.root
    if root.is_builtin and root.may_inline and root.owner is root:
        return caller.frequency  # all sites share this builtin, so its counts say nothing of one
    if call.loop_depth <= caller.loop_depth or not node.count:
        return caller.frequency * max(node.count, 1) / max(root.executions(), 1)
    count = _count_at_site(node) if call.is_closure and caller.closures else node.count
    # A loop that has been entered in compiled code stopped counting there, while its function went on.
    return caller.frequency * max(count / max(root.executions(), 1), 1)


def _count_at_site(node: DirectCall) -> int:
    """A loop that is given a closure calls that one as often as it has called any."""
    others = [site for callee in node.root.callees for site in callee.target.callers if site.root is node.root]
    return max(node.count, sum([site.count for site in others if site.location == node.location]))
