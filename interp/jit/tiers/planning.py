"""Chooses the units of one batch, and the effort to spend on each, from where the time has gone of late.

A hot target is better compiled as part of a caller that is itself called often, or of a loop. Inlining all that such a
unit reaches pays at once if the program is a kernel: its warm code is small. An application's is not, so each of its
hot functions first gets a quick unit. It gets a full one when the time measured in that would repay it, and does not
wait for its callers: they have to earn their own. The unit that saves the most for its cost comes first.
"""

from __future__ import annotations

from collections.abc import Iterable
from time import perf_counter

from interp.framework.calls import CallTarget, RootNode
from interp.framework.loops import BURST, LoopRoot
from interp.jit.effort import Effort
from interp.jit.tiers.evidence import LONGEST_REACH, SAVED_BY_OPTIMISING, covered_by, seconds_per_count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.jit.tiers.board import Board
    from interp.jit.tiers.evidence import Evidence

_QUICK = Effort(True, 250)

_KERNEL_NODES, _KERNEL_REACH = 220, 400
"""The warm nodes of a kernel; and those that one of its units may reach, counted once for each way to them."""

_KERNEL_OPERATIONS = 600
"""A few nodes may call much of the library. If a unit grows past this, together with those that have been discarded,
the program is no kernel after all: it is better off with small units that are soon made, and soon made again."""

_LEAST_REACH, _REACH_PER_SECOND = 40, 400
"""For the full unit of an application's function, by the time spent in its quick one."""

_COST_OF_UNIT, _COST_OF_NODE, _COST_OF_LOOP, _COST_OF_FULL_NODE = 0.005, 0.0006, 0.008, 0.003
"""About how many seconds compiling takes."""

_SHORTEST_MEMORY, _MEMORY_SHARE = 0.15, 0.25
"""Work is forgotten by half in so many seconds, or in this share of the run so far."""

_WORTH_OF_BETTER = 0.25
"""A better unit costs several times as much as a first one that saves the same."""

_ON_THE_WAY = 0.03
"""Seconds from the end of a compilation until the program is running the unit."""

_OPERATIONS_PER_NODE = 10
_LEAST_SHARE = 0.002
_LEAST_PROFILED = 256
_MOST_CLIMBED = 64
_GIVEN_UP = -(1 << 50)


class Plan:
    """Its weights are the seconds that a unit would have saved within memory."""

    def __init__(self, evidence: Evidence, has_spare_core: bool, elapsed: float) -> None:
        self.evidence, self.has_spare_core = evidence, has_spare_core
        self.failing = dict(evidence.failing)
        self.memory, self.updated = max(_SHORTEST_MEMORY, _MEMORY_SHARE * elapsed), perf_counter()
        remembered = min(self.memory / elapsed, 1)
        calls = evidence.calls
        self.weights = {target: count * seconds_per_count(target) * remembered for target, count in calls.items()}
        self.least = _LEAST_SHARE * sum(self.weights.values())
        self.hot = {target for target, count in calls.items() if count >= target.engine.hot_after}
        self.slow = {
            target: SAVED_BY_OPTIMISING * spent * min(self.memory / (self.updated - target.unit.installed), 1)
            for target, spent in evidence.seconds.items()
            if target.unit and (target.unit.last_seen > self.updated - self.memory or not has_spare_core)
        }
        """The units that have earned better ones, unless the program has moved on."""
        self.elsewhere = 0.0
        """The weight of what only a later batch can compile."""
        self.is_kernel = not evidence.is_large and _is_kernel([*(self.hot or calls), *self.slow])
        self.chosen = set(evidence.inlined) if self.is_kernel else set()
        """Not to be climbed to."""
        self.done: set[CallTarget] = set()
        self.deaf_until: dict[CallTarget, float] = {}
        self.heads: dict[CallTarget, CallTarget] = {}
        """Which target's unit is to hold each."""

    def is_empty(self) -> bool:
        return not (self.failing or self.slow or any(map(self._is_due, self.weights)))

    def _is_due(self, target: CallTarget) -> bool:
        if target.compiled or target in self.done:
            return False
        if self.has_spare_core and not self.is_kernel:
            return target in self.evidence.calls or (target.calls >= _LEAST_PROFILED and target.is_profiled())
        return target in self.hot and self.weights.get(target, 0) >= self.least

    def update(self, board: Board) -> None:
        """Takes in what the program has run since the last time."""
        before, self.updated = self.updated, perf_counter()
        kept = 0.5 ** ((self.updated - before) / self.memory)
        self.weights = {target: weight * kept for target, weight in self.weights.items()}
        self.slow = {target: weight * kept for target, weight in self.slow.items()}
        self.elsewhere, self.least = self.elsewhere * kept, self.least * kept
        for target, work in board.in_base_tier.news().items():
            if target is None or self.deaf_until.get(target, 0) < before:
                if target is not None and self._is_due(target):
                    self.weights[target] = self.weights.get(target, 0) + work
                else:
                    self.elsewhere += work
        for target, spent in board.in_units.news().items():
            if target is None:
                self.elsewhere += SAVED_BY_OPTIMISING * spent
            elif target.unit and target.unit.is_improvable and self.deaf_until.get(target, 0) < before:
                self.slow[target] = self.slow.get(target, 0) + SAVED_BY_OPTIMISING * spent
                self.evidence.seconds[target] = self.evidence.seconds.get(target, 0) + spent

    def is_outdated(self) -> bool:
        """Whether a new batch would save more than the rest of this one."""
        left = sum([weight for target, weight in self.weights.items() if self._is_due(target)])
        improvable = _WORTH_OF_BETTER * sum(self.slow.values())
        return not self.failing and self.elsewhere > _COST_OF_UNIT + 2 * left + improvable

    def choose(self) -> tuple[CallTarget, Effort] | None:
        if self.failing:
            target, effort = self.failing.popitem()
            self.chosen.add(target)
            return target, effort
        groups: dict[CallTarget, list[CallTarget]] = {}
        for target in filter(self._is_due, self.weights):
            if target not in self.heads or self.heads[target] in self.chosen:
                self.heads[target] = self._climb(target, _KERNEL_REACH * self.is_kernel)
            groups.setdefault(self.heads[target], []).append(target)
        firsts = {
            head: sum(map(self.weights.__getitem__, group)) / self._cost(head, group) for head, group in groups.items()
        }
        betters = {target: weight / self._cost_of_better(target) for target, weight in self.slow.items()}
        if betters and max(betters.values()) > max(firsts.values(), default=0):
            reach = self._reach_earned(slowest := max(betters, key=betters.__getitem__))
            del self.slow[slowest]
            return self._climb(slowest, reach), Effort(False, reach * _OPERATIONS_PER_NODE)
        if not firsts:
            return None
        allowed = max(_KERNEL_OPERATIONS - self.evidence.wasted, 1)
        trial = Effort(False, _KERNEL_REACH * _OPERATIONS_PER_NODE, gives_up_at=allowed)
        return max(firsts, key=firsts.__getitem__), trial if self.is_kernel else _QUICK

    def _cost(self, head: CallTarget, group: list[CallTarget]) -> float:
        if self.is_kernel:
            return _COST_OF_UNIT
        roots = {target.root.profiled for target in (head, *group)}
        roots |= {callee for root in roots for callee in root.callees if _is_part_of(callee, root)}
        return _COST_OF_UNIT + sum([_COST_OF_NODE * root.size + _COST_OF_LOOP * len(root.loops) for root in roots])

    def _cost_of_better(self, target: CallTarget) -> float:
        return 2 * target.unit.cost + _COST_OF_FULL_NODE * self._reach_earned(target)

    def _reach_earned(self, target: CallTarget) -> int:
        reach, unit = int(_LEAST_REACH + _REACH_PER_SECOND * self.evidence.seconds[target]), target.unit
        if unit.effort and not unit.is_provisional:
            reach = max(reach, 2 * unit.effort.most_operations // _OPERATIONS_PER_NODE)
        return min(reach, LONGEST_REACH // _OPERATIONS_PER_NODE) if target.engine.is_application() else reach

    def _climb(self, target: CallTarget, reach: int) -> CallTarget:
        seen = {target}
        while len(seen) < _MOST_CLIMBED and (outer := self._outer(target, reach > 0)) is not None and outer not in seen:
            is_small = self.is_kernel and _reach(outer.root, reach) <= reach
            if not (is_small or _is_part_of(target.root, outer.root)):
                break
            seen.add(target := outer)
        return target

    def settle(self, head: CallTarget, inlined: Iterable[CallTarget]) -> None:
        """After an attempt at a unit. Whatever part of the work of its targets is left will show again."""
        self.done.add(head)
        self.evidence.seconds.pop(head, None)
        self.chosen.add(head)
        self.chosen.update(inlined := [*inlined])  # or a callee that was refused would climb to one of them
        for target in covered_by([head, *inlined]):
            self.weights.pop(target, None)
            self.slow.pop(target, None)
            self.deaf_until[target] = perf_counter() + _ON_THE_WAY

    def leave(self, head: CallTarget) -> None:
        """To another worker."""
        self.settle(head, [target for target in self.heads if self.heads[target] is head])

    def note_large(self) -> None:
        self.is_kernel, self.heads = False, {}

    def _outer(self, target: CallTarget, is_full: bool) -> CallTarget | None:
        """What most of a target's calls come from, if that will be entered again and has no code as good."""
        root = target.root
        callers = [root.profiled] if root.profiled is not root else []
        if root.owner is not root and not root.is_builtin and not callers:
            callers.append(root.owner)  # only where a closure is made is it known which one a shared loop calls
        if site := max(target.callers, key=lambda site: site.count, default=None):
            callers += [site.root] * (2 * site.count >= sum([other.count for other in target.callers]))
        for caller in callers:
            loops = [loop.latest for loop in caller.loops if loop.latest and not isinstance(root, LoopRoot)]
            for outer in (caller.target, *sorted(loops, key=lambda variant: -variant.calls)):
                if (outer.calls >= BURST or outer is not caller.target) and outer.is_profiled():
                    is_open = is_full and outer.unit.is_provisional if outer.unit else outer not in self.chosen
                    return outer if is_open and outer.heat >= _GIVEN_UP else None
        return None


def _is_kernel(hot: Iterable[CallTarget]) -> bool:
    found = {target.root.profiled for target in hot}
    pending, originals = list(found), {}
    while pending:
        root = pending.pop()
        originals[root.owner.original, root.name, root.location] = root.size * (root.target.calls >= BURST)
        if sum(originals.values()) > _KERNEL_NODES or root.engine.is_application():
            return False
        near = {*root.callees, *[site.root for site in root.target.callers]} - found
        found |= near
        pending += near
    return True


def _is_part_of(inner: RootNode, outer: RootNode) -> bool:
    """A closure, a builtin's clone or a loop is hardly worth a unit apart from its function."""
    return inner.owner is not inner and inner.owner is outer.owner


def _reach(start: RootNode, enough: int) -> int:
    """How many nodes a unit could inline, or a number over `enough`.

    Of the closures that a shared loop has called, it would know only those that it makes.
    """
    pending: list[tuple[RootNode, tuple[RootNode, ...]]] = [(start.profiled, ())]
    size = 0
    while pending and size <= enough:
        root, path = pending.pop()
        size, path = size + root.size + 1, (*path, root)
        owners = {outer.owner for outer in path}
        for callee in root.callees:
            is_known = callee.owner is callee or callee.owner in owners or len(root.callees) == 1 or len(path) == 1
            if is_known and callee.target.calls >= BURST and callee not in path:
                pending.append((callee, path))
    return size
