"""What every inlining policy has."""

from __future__ import annotations

from interp.framework.options import Options
from interp.jit.inlining.tree import Call, CallTree, Refusal


class Policy:
    """Explores by frequency, and inlines in that order whatever fits. Each compilation makes an instance."""

    depth = 15
    budget = 2000
    """The operations that a unit may hold."""
    exploration = 1.5
    """How many times the budget may be evaluated in search of what to inline."""

    def __init__(self, options: Options) -> None:
        self.depth = self.depth if options.inline_depth is None else options.inline_depth
        self.budget = self.budget if options.inline_budget is None else options.inline_budget
        self.most_recursion = options.inline_recursion
        self.clones_builtins = options.clone_builtins

    def recursion(self, call: Call) -> int:
        return sum([call.repeats(outer) for outer in call.ancestors()])

    def limits(self, call: Call) -> list[Refusal]:
        """Every reason not to explore a call, whatever the rest of the tree holds."""
        found = []
        if (recursion := self.recursion(call)) > self.most_recursion:
            text = f"recursion {recursion} is over the limit of {self.most_recursion}"
            if call.is_builtin and not self.clones_builtins:
                text += ", as all sites share this builtin's root"
            found.append(Refusal("recursion", text, "--inline-recursion"))
        if call.depth > self.depth:
            found.append(Refusal("depth", f"depth {call.depth} is over the limit of {self.depth}", "--inline-depth"))
        return found

    def priority(self, call: Call) -> float:
        """If not all calls can be explored, those with the highest are."""
        return call.frequency

    def decide(self, tree: CallTree) -> None:
        for call in tree.candidates(self.priority):
            if tree.has_room([call]):
                tree.inline(call)
            else:
                tree.refuse(call, tree.when_spent)

    def peels(self, call: Call, size: int) -> bool:
        """Whether to inline the base cases of a call that is refused, with this many operations before it."""
        return False


class Off(Policy):
    depth = budget = 0

    def limits(self, call: Call) -> list[Refusal]:
        return [Refusal("policy", "inlining is off", "--inlining aggressive")]
