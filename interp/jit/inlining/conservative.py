"""The policy after Graal CE's: by frequency, and only where fewer calls are then made."""

from __future__ import annotations

from interp.jit.inlining.policy import Policy
from interp.jit.inlining.tree import Call, CallTree, Refusal

_ROUNDING = 1e-9


class Conservative(Policy):
    def decide(self, tree: CallTree) -> None:
        added = _calls_added(tree)
        is_full = False
        for call in tree.candidates(self.priority):
            call.benefit = 0.0 - added[call]
            is_full = is_full or not (call.is_trivial or tree.has_room([call]))
            if call.is_trivial and not call.children:
                tree.inline(call)
            elif is_full:
                tree.refuse(call, tree.when_spent)
            elif added[call] > _ROUNDING * call.frequency:
                tree.refuse(call, Refusal("benefit", "more calls would be left in its place than it makes"))
            else:
                tree.inline(call)


def _calls_added(tree: CallTree) -> dict[Call, float]:
    """For each call, how many more the unit would make if the best of its subtree were inlined."""
    added: dict[Call, float] = {}
    for call in reversed(list(tree.walk())):
        if call.is_explored:
            total = sum([added[child] for child in call.children]) - call.frequency
            added[call] = call.frequency if total > _ROUNDING * call.frequency else total
        else:
            added[call] = 0.0 if call.is_recursive else call.frequency
    return added
