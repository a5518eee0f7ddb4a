"""The policy after Graal EE's: by benefit over cost, for clusters of calls that pay only together.

See Prokopec, Duboscq, Leopoldseder and Würthinger, "An Optimization-Driven Incremental Inline Substitution Algorithm
for Just-in-Time Compilers", CGO 2019. Benefit is in operations saved in one run of the unit, and cost in operations
added to it.
"""

from __future__ import annotations

from interp.jit.inlining.policy import Policy
from interp.jit.inlining.tree import Call, CallTree, Refusal

_CALL_SAVES, _ALLOCATION_SAVES, _CLOSURE_SAVES, _CONSTANT_SAVES = 20, 25, 40, 2
_CALL_SIZE, _ALLOCATION_SIZE = 8, 4
"""The operations of a real call, which inlining takes out again."""

_LEAST_COST = 1e-9
_LEAST_RATIO, _DOUBLINGS = 0.03, 10
"""What the first cluster has to reach, and how often that doubles on the way to the end of a budget of usual size."""

_UNROLLING_COSTS, _ENTERING_COSTS = 3, 15
"""Inlining a recursive function copies all that it calls. Within itself that saves a share of its calls, and
anywhere else only the first."""

_LARGE_LOOP = 1 / 16
_BUSHY, _OFTEN, _ROOM_TO_PEEL = 0.25, 0.04, 0.1


class Cluster:
    """Calls to inline all at once, each after its caller; and the clusters that then become candidates."""

    def __init__(self, call: Call, benefit: float, cost: float, front: list[Cluster]) -> None:
        self.calls = [call]
        self.benefit = benefit
        self.cost = cost
        self.front = front

    @property
    def ratio(self) -> float:
        return self.benefit / self.cost

    def grow(self) -> None:
        """Takes in the best cluster of the front for as long as that is better than this one."""
        while self.front and (best := max(self.front, key=lambda other: other.ratio)).ratio > self.ratio:
            self.front.remove(best)
            self.front += best.front
            self.calls += best.calls
            self.benefit += best.benefit
            self.cost += best.cost


class Aggressive(Policy):
    depth = 2000
    budget = 8000
    exploration = 1.25

    def recursion(self, call: Call) -> int:
        """A guest function that is entered with closures of other code is not recurring. A builtin always is."""
        same = [outer for outer in call.ancestors() if call.repeats(outer)]
        return sum([call.is_builtin or outer.closures == call.closures for outer in same])

    def benefit(self, call: Call) -> float:
        """Knowing a closure pays where it is called. Until a call is explored, that is expected to be inside it."""
        gains_by_closure = call.is_closure or (bool(call.closures) and not call.is_explored)
        saved = _CALL_SAVES + _CONSTANT_SAVES * call.constants + _CLOSURE_SAVES * gains_by_closure
        return call.frequency * (saved + _ALLOCATION_SAVES * (len(call.allocations) + call.returns_allocation))

    def cost(self, call: Call) -> float:
        """A builtin's clone or a closure is compiled once either way, so it costs nothing but room."""
        if call.is_builtin or (call.is_closure and not self.recursion(call)):
            return _LEAST_COST
        if self.recursion(call) or (call.is_recursive and not call.closures):
            factor = _UNROLLING_COSTS if self.recursion(call) else _ENTERING_COSTS
            return factor * max(call.size + call.size_of_callees, 1)
        return max(call.size - _CALL_SIZE - _ALLOCATION_SIZE * len(call.allocations), _LEAST_COST)

    def priority(self, call: Call) -> float:
        return self.benefit(call) / max(call.size, _CALL_SIZE)

    def limits(self, call: Call) -> list[Refusal]:
        call.benefit = self.benefit(call)
        if found := super().limits(call):
            return found
        if call.has_loop and not call.closures and call.compiled_size > _LARGE_LOOP * self.budget:
            text = f"it is a loop of {call.compiled_size} operations, and compiled already"
            return [Refusal("benefit", text, "--inline-budget")]
        if not (call.is_trivial or call.closures) and call.benefit < _LEAST_RATIO * self.cost(call):
            return [Refusal("benefit", f"saving the call is not worth about {call.size} more operations")]
        return []

    def decide(self, tree: CallTree) -> None:
        clusters = self._clusters(tree)
        for call in tree.candidates(lambda call: clusters[call].ratio):
            if call in tree.inlined:
                continue
            cluster = clusters[call]
            call.benefit = cluster.benefit
            least = _LEAST_RATIO * 2 ** (_DOUBLINGS * min(tree.size / max(self.budget, Aggressive.budget), 1))
            if cluster.ratio < least and cluster.cost >= 1:
                text = f"saving the call is not worth {sum([one.size for one in cluster.calls])} more operations"
                tree.refuse(call, Refusal("benefit", text, "--inline-budget"))
            elif tree.has_room(cluster.calls):
                for member in cluster.calls:
                    tree.inline(member)
            elif tree.has_room([call]) or call.size <= _CALL_SIZE and not call.children:
                tree.inline(call)
            else:
                tree.refuse(call, tree.when_spent)

    def _clusters(self, tree: CallTree) -> dict[Call, Cluster]:
        """An argument that a call only hands on is allocated after all, unless the next call is inlined too."""
        clusters: dict[Call, Cluster] = {}
        for call in reversed([call for call in tree.walk() if call.is_explored]):
            handed_on = [child.frequency * len(child.allocations & call.allocations) for child in call.children]
            lost = min(sum(handed_on), call.frequency * len(call.allocations)) * _ALLOCATION_SAVES
            front = [clusters[child] for child in call.children if child.is_explored]
            call.benefit = self.benefit(call) - lost
            clusters[call] = cluster = Cluster(call, call.benefit, self.cost(call), front)
            cluster.grow()
        return clusters

    def peels(self, call: Call, size: int) -> bool:
        is_bushy = call.is_recursive and not call.has_loop and call.base_cases > _BUSHY
        return is_bushy and call.frequency > _OFTEN and size < _ROOM_TO_PEEL * self.budget
