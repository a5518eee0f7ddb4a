"""An inlining policy of one's own: `interp run --inlining examples.policies:Knapsack FILE`."""

from interp.jit.inlining import Call, CallTree, Policy


class Knapsack(Policy):
    """Takes first the calls that save the most for their size, and no large function that is seldom called."""

    depth = 100
    budget = 1000

    def priority(self, call: Call) -> float:
        return call.frequency * (1 + len(call.allocations)) / max(call.size, 1)

    def decide(self, tree: CallTree) -> None:
        for call in tree.candidates(self.priority):
            call.benefit = self.priority(call)
            if call.size > 50 and call.frequency < 0.5:
                tree.refuse(call, "it is large, and seldom called")
            elif tree.has_room([call]):
                tree.inline(call)
            else:
                tree.refuse(call, tree.when_spent)
