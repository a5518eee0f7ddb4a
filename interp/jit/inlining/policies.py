"""Which calls to inline. A policy answers with every limit that a call meets, so that each refusal has its reasons."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from interp.framework.calls import DirectCall, RootNode
from interp.framework.engine import at
from interp.framework.options import Options


class Refusal(NamedTuple):
    limit: str
    """`recursion`, `depth`, `budget`, `benefit`, `policy`, `effort` or `callee`."""
    text: str
    flags: str = ""
    """What would lift the limit."""


class InlinedCall:
    """A node of a compilation's call tree. Its root has no parent and no call node."""

    def __init__(self, parent: InlinedCall | None, node: Any, root: RootNode) -> None:
        self.parent = parent
        self.policy: Any = parent and parent.policy
        self.node = node
        self.root = root
        self.path: tuple[DirectCall, ...] = (node, *parent.path) if parent else ()
        self.depth: int = parent.depth + 1 if parent else 0
        self.frequency = 1.0
        if parent is not None:
            # The counts in a builtin's root that all sites share say nothing of this site.
            is_shared = parent.root.is_builtin and parent.root.may_inline and parent.root.owner is parent.root
            share = 1 if is_shared else max(node.count, 1) / max(parent.root.executions(), 1)
            self.frequency = parent.frequency * share
        self.closures: Any = ()
        """The code of the closures among the arguments."""
        self.removable = 0
        """How many of the arguments are objects that a real call would have to allocate."""
        self.loop_depth = 0
        self.refusals: list[Refusal] = []
        self.is_peeled = False
        self.children: list[InlinedCall] = []
        self.boundaries: list[tuple[str, Any]] = []
        """The calls into Python left in this function: their names and places."""
        self.size = 0
        self.advice = ""
        """At the top of a tree that is traced, flags that lift every limit in the way."""

    def ancestors(self) -> Iterator[InlinedCall]:
        call = self.parent
        while call is not None:
            yield call
            call = call.parent

    def nodes(self, outer: InlinedCall | None) -> tuple[DirectCall, ...]:
        """The call nodes from here out to `outer`, or to the root."""
        found, call = [], self
        while call is not outer and call.parent is not None:
            found.append(call.node)
            call = call.parent
        return tuple(found)

    def location(self) -> Any:
        """The nearest place in the guest program: builtins have none of their own."""
        for call in (self, *self.ancestors()):
            if found := call.root.location or (call.node and call.node.location):
                return found
        clone = call.root.profiled.target
        return clone.callers[0].location if len(clone.callers) == 1 else None

    def site(self) -> Any:
        return self.node.location or (self.parent and self.parent.location())

    def walk(self) -> Iterator[InlinedCall]:
        pending = [self]
        while pending:
            call = pending.pop()
            yield call
            pending += reversed(call.children)

    def label(self) -> str:
        root = self.root
        is_clone = root.is_builtin and root.owner is not root
        return root.name + (" <split>" if root.original is not root else " <clone>" if is_clone else "")

    def __str__(self) -> str:
        lines = [f"{self.label()}{at(self.location())}"]
        for call in list(self.walk())[1:]:
            line = f"{call.label()}{at(call.site())}, frequency {call.frequency:.2g}"
            reasons = "; ".join(refusal.text for refusal in call.refusals)
            reasons += "; its base cases are inlined" * call.is_peeled
            lines.append("  " * call.depth + (f"refused {line}: {reasons}" if reasons else f"inlined {line}"))
        return "\n".join(lines + [f"to inline what was refused: {self.advice}"] * bool(self.advice))


class Policy:
    """Never inlines. The other policies start from the limits here."""

    name = "off"
    depth = 0
    budget = 0
    effort: Effort | None = None

    def __init__(self, options: Options) -> None:
        self.options = options
        self.depth = self.depth if options.inline_depth is None else options.inline_depth
        self.budget = self.budget if options.inline_budget is None else options.inline_budget

    @property
    def is_quick(self) -> bool:
        return self.effort is not None and self.effort.is_quick

    @property
    def explores(self) -> bool:
        return self.effort is not None and self.effort.explores

    def refusals(self, call: InlinedCall, spent: int) -> list[Refusal]:
        """`spent` is how many operations the compilation holds so far."""
        return [Refusal("policy", "inlining is off", "--inlining aggressive")]

    def peels(self, call: InlinedCall, spent: int) -> bool:
        """Whether to inline the base cases of a call that has been refused."""
        return False

    def is_recursion(self, call: InlinedCall, outer: InlinedCall) -> bool:
        return outer.root.original is call.root.original

    def recursion(self, call: InlinedCall) -> int:
        return sum([self.is_recursion(call, outer) for outer in call.ancestors()])

    def hard_limits(self, call: InlinedCall, spent: int, recursion: int) -> list[Refusal]:
        found, options = [], self.options
        if not call.root.may_inline:
            found.append(Refusal("callee", "it is compiled on its own"))
        if recursion > options.inline_recursion:
            text = f"recursion {recursion} is over the limit of {options.inline_recursion}"
            if call.root.is_builtin and not options.clone_builtins:
                text += ", as all sites share this builtin's root"
            found.append(Refusal("recursion", text, "--inline-recursion"))
        if call.depth > self.depth:
            found.append(Refusal("depth", f"depth {call.depth} is over the limit of {self.depth}", "--inline-depth"))
        if spent + _estimate(call) > self.budget:
            text = f"{spent} of the budget of {self.budget} operations are spent"
            found.append(Refusal("budget", text, "--inline-budget"))
        return found


class Conservative(Policy):
    """Goes by frequency alone, within a fixed depth and budget."""

    name = "conservative"
    depth = 15
    budget = 2000

    def refusals(self, call: InlinedCall, spent: int) -> list[Refusal]:
        return self.hard_limits(call, spent, self.recursion(call)) or _if_rarer_than((spent / self.budget) ** 2, call)


class Aggressive(Policy):
    """Goes by benefit: a call that lets allocations and indirect calls go may use a quarter of the budget, and
    all of it if an inner loop makes it often."""

    name = "aggressive"
    depth = 2000
    budget = 8000

    def peels(self, call: InlinedCall, spent: int) -> bool:
        root, target = call.root, call.root.target
        is_bushy = root.is_recursive and not root.has_loop and 4 * target.base_cases > target.calls
        return is_bushy and call.frequency > 0.04 and spent < self.budget / 10

    def is_recursion(self, call: InlinedCall, outer: InlinedCall) -> bool:
        return super().is_recursion(call, outer) and (call.root.is_builtin or call.closures == outer.closures)

    def refusals(self, call: InlinedCall, spent: int) -> list[Refusal]:
        recursion = self.recursion(call)
        found, unit = self.hard_limits(call, spent, recursion), call.root.target.unit
        if not found and call.root.has_loop and not call.closures and unit is not None and unit.size > self.budget / 16:
            return [
                Refusal("benefit", f"it is a loop of {unit.size} operations, and compiled already", "--inline-budget")
            ]
        if found or call.root.is_builtin or call.root.owner is not call.root and not recursion:
            return found
        if not recursion and (call.closures or _is_trivial(call)):
            return _if_rarer_than((4 * spent / self.budget) ** 4, call)
        # Without such a benefit only the call itself is saved, which is worth less the more there is to compile.
        worth = min(4 * call.frequency, 1.0) * (2 if call.removable else 1) * self.budget / 25
        if recursion:
            worth = worth / 5 - spent / 3 - 4 * _size_of_callees(call.root)
        elif call.root.is_recursive:
            worth /= 8
        if _estimate(call) * (1 + 10 * spent / self.budget) > worth:
            text = f"saving the call is not worth {_estimate(call)} more operations"
            return [Refusal("benefit", text, "--inline-budget")]
        return found


class Effort(NamedTuple):
    """How much a compilation may cost, whatever its policy would allow. A quick one is hardly optimised."""

    is_quick: bool
    most_operations: int
    explores: bool = False
    """What has never run is left to calls of Python, and is no reason to deoptimise."""

    def refusals(self, call: InlinedCall, spent: int) -> list[Refusal]:
        root = call.root
        if root.is_builtin or (_is_trivial(call) and not root.callees and not call.closures):
            return []
        if spent > self.most_operations:
            return [Refusal("effort", f"the time measured here repays only {self.most_operations} operations so far")]
        is_own_closure = root.owner is not root and any(outer.root.owner is root.owner for outer in call.ancestors())
        is_only_callee = call.parent is not None and call.parent.parent is None and not call.parent.root.size
        if self.is_quick and not (call.closures or is_own_closure or is_only_callee or _is_trivial(call)):
            return [Refusal("effort", "a quick compilation inlines only what is trivial or takes closures")]
        return []


def _if_rarer_than(frequency: float, call: InlinedCall) -> list[Refusal]:
    """Keeps what is left of the budget for hotter calls."""
    if _is_trivial(call) or call.frequency >= frequency:
        return []
    return [Refusal("budget", "it is too rare for what is left of the budget", "--inline-budget")]


def _estimate(call: InlinedCall) -> int:
    return 4 * call.root.size


def _size_of_callees(root: RootNode) -> int:
    near = root.callees | {further for callee in root.callees for further in callee.callees}
    return sum([callee.size for callee in near if callee.original is not root.original])


def _is_trivial(call: InlinedCall) -> bool:
    return call.root.size <= 3 and not call.root.is_recursive


POLICIES = {policy.name: policy for policy in (Policy, Conservative, Aggressive)}
