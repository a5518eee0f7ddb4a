"""A compilation's calls, as a policy sees them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from interp.framework.calls import CallTarget, DirectCall, RootNode
from interp.framework.engine import at

if TYPE_CHECKING:
    from interp.framework.calls import Location

CallPath = tuple[DirectCall, ...]
"""The node of a call, and those of the inlined calls around it. It names the call from one evaluation to the next."""

_OPERATIONS_PER_NODE = 4
_TRIVIAL_NODES = 3


class Refusal(NamedTuple):
    limit: str
    """`recursion`, `depth`, `budget`, `benefit`, `policy`, `effort` or `callee`."""
    text: str
    flags: str = ""
    """What would lift the limit."""


def as_refusal(reason: object) -> Refusal:
    return reason if isinstance(reason, Refusal) else Refusal("policy", str(reason))


class Call:
    """A node of the call tree. The root stands for the function being compiled, and has no parent."""

    def __init__(self, root: RootNode, parent: Call | None = None, node: DirectCall | None = None) -> None:
        self.root = root
        self.parent = parent
        self.path: CallPath = (node, *parent.path) if parent and node else ()
        self.depth = len(self.path)
        self.children: list[Call] = []
        self.frequency = 1.0
        """How often it is made in one run of the unit."""
        self.loop_depth = 0
        self.closures: tuple[object, ...] = ()
        """The code of the closures among its arguments."""
        self.allocations: frozenset[object] = frozenset()
        """The objects in its arguments that exist only for the compiler, and that a real call would allocate."""
        self.constants = 0
        """How many of its arguments are constants."""
        self.returns_allocation = False
        """Once it is explored: its result is an object that a real call would allocate."""
        self.is_explored = self.is_measured = False
        self.size = _OPERATIONS_PER_NODE * root.size
        """Its operations after partial evaluation, without those of its explored calls. Until then, a guess."""
        self.total_size = 0
        self.benefit: float | None = None
        self.budget_left: int | None = None
        """What a policy saw when it decided, for the trace."""
        self.refusals: list[Refusal] = []
        self.is_peeled = False
        self.boundaries: list[tuple[str, Location | None]] = []
        """The calls into Python left in this function: their names and places."""

    @property
    def name(self) -> str:
        return self.root.name

    @property
    def is_builtin(self) -> bool:
        return self.root.is_builtin

    @property
    def is_closure(self) -> bool:
        """The callee is a lambda, a local function or a thunk."""
        return self.root.owner is not self.root and not self.root.is_builtin

    @property
    def is_recursive(self) -> bool:
        return self.root.is_recursive

    @property
    def is_trivial(self) -> bool:
        return self.root.size <= _TRIVIAL_NODES and not self.root.is_recursive

    @property
    def has_loop(self) -> bool:
        return self.root.has_loop

    @property
    def compiled_size(self) -> int:
        """The operations of the callee's own unit, if it has a full one."""
        unit = self.root.target.unit
        return 0 if unit is None or unit.is_provisional else unit.size

    @property
    def size_of_callees(self) -> int:
        """A guess at the operations of the other functions within two calls of the callee."""
        root = self.root
        near = root.callees | {further for callee in root.callees for further in callee.callees}
        return _OPERATIONS_PER_NODE * sum([callee.size for callee in near if callee.original is not root.original])

    @property
    def base_cases(self) -> float:
        """The share of the callee's calls that did not lead to another of it."""
        return self.root.target.base_cases / max(self.root.target.calls, 1)

    def note_explored(self, total_size: int) -> None:
        self.is_explored, self.is_measured, self.total_size = True, True, total_size
        self.size = total_size - sum([child.total_size for child in self.children])

    def repeats(self, other: Call) -> bool:
        """Whether both call one function, or splits of one. Clones of a builtin differ."""
        return self.root.original is other.root.original

    def ancestors(self) -> Iterator[Call]:
        call = self.parent
        while call is not None:
            yield call
            call = call.parent

    def walk(self) -> Iterator[Call]:
        """This call and all below it, each before its children."""
        pending = [self]
        while pending:
            call = pending.pop()
            yield call
            pending += reversed(call.children)

    def location(self) -> Location | None:
        """The nearest place in the guest program: builtins have none of their own."""
        for call in (self, *self.ancestors()):
            if found := call.root.location or (call.path[0].location if call.path else None):
                return found
        clone = call.root.profiled.target
        return clone.callers[0].location if len(clone.callers) == 1 else None

    def site(self) -> Location | None:
        return (self.path[0].location or self.parent.location()) if self.parent else None

    def label(self) -> str:
        root = self.root
        is_clone = root.is_builtin and root.owner is not root
        return root.name + (" <split>" if root.original is not root else " <clone>" if is_clone else "")

    def __str__(self) -> str:
        facts = [f"frequency {self.frequency:.2g}", f"size {'' if self.is_measured else 'about '}{self.size}"]
        facts += [] if self.benefit is None else [f"benefit {self.benefit:.3g}"]
        facts += [] if self.budget_left is None else [f"budget left {self.budget_left}"]
        line = f"{self.label()}{at(self.site())}, {', '.join(facts)}"
        reasons = [refusal.text for refusal in self.refusals] + ["its base cases are inlined"] * self.is_peeled
        return f"refused {line}: {'; '.join(reasons)}" if reasons else f"inlined {line}"


class CallTree:
    """What has been explored of a unit's calls, and which of them a policy has inlined."""

    def __init__(self, root: Call, budget: int, when_spent: Refusal) -> None:
        self.root = root
        self.budget = budget
        self.when_spent = when_spent
        self.size = root.size
        """The operations of the root and of the calls inlined so far."""
        self.inlined = {root}
        self.advice = ""
        """In a trace, flags that lift every limit in the way."""

    def walk(self) -> Iterator[Call]:
        return self.root.walk()

    def inlined_targets(self) -> list[CallTarget]:
        return list({call.root.target: None for call in self.walk() if not call.refusals})

    def candidates(self, priority: Callable[[Call], float]) -> Iterator[Call]:
        """The explored calls of the root, and of whatever gets inlined meanwhile: the highest priority first."""
        return best_first(self.root, priority, self.inlined.__contains__, lambda call: call.is_explored)

    def has_room(self, calls: Iterable[Call]) -> bool:
        return self.size + sum([call.size for call in calls]) <= self.budget

    def inline(self, call: Call) -> None:
        if not call.is_explored or call.parent not in self.inlined:
            raise ValueError(f"{call.name} is not explored, or its caller is not inlined")
        if call not in self.inlined:
            self.inlined.add(call)
            self.size += call.size
            call.refusals, call.budget_left = [], self.budget - self.size

    def refuse(self, call: Call, reason: str | Refusal) -> None:
        """Only gives the reason: what is not inlined is left a call in any case."""
        if call in self.inlined:
            raise ValueError(f"{call.name} is inlined already")
        call.refusals = [as_refusal(reason)]
        call.budget_left = self.budget - self.size

    def __str__(self) -> str:
        top, *calls = self.walk()
        lines = [f"{top.label()}{at(top.location())}", *["  " * call.depth + str(call) for call in calls]]
        return "\n".join(lines + [f"to inline what was refused: {self.advice}"] * bool(self.advice))


def best_first(
    root: Call, priority: Callable[[Call], float], is_taken: Callable[[Call], bool], is_open: Callable[[Call], bool]
) -> Iterator[Call]:
    """Gives open calls from a priority queue. The children of one join the queue if it has been taken by then."""
    queue: list[tuple[float, int, Call]] = []
    order, call = count(), root
    while True:
        for child in filter(is_open, call.children) if is_taken(call) else ():
            heappush(queue, (-priority(child), next(order), child))
        if not queue:
            return
        yield (call := heappop(queue)[2])
