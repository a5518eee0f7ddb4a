"""Chooses the units of one batch, and the effort to spend on each, from where the time has gone since the last.

A hot target is better compiled as part of a caller that is itself called often, or of a loop. Inlining all that such a
unit reaches pays at once if the program is a kernel: its warm code is small. An application's is not, so each of its
hot functions first gets a quick unit. It gets a full one when the time measured in that would repay it, and does not
wait for its callers: they have to earn their own.
"""

from __future__ import annotations

from collections.abc import Iterable

from interp.framework.calls import NODES_PER_CALL, CallTarget, RootNode
from interp.framework.loops import BURST, LoopRoot
from interp.jit.tiers.evidence import LONGEST_REACH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.jit.tiers.evidence import Effort, Evidence

_QUICK: Effort = True, 250, False

_KERNEL_NODES, _KERNEL_REACH = 220, 400
"""The warm nodes of a kernel; and those that one of its units may reach, counted once for each way to them."""

_LEAST_REACH, _REACH_PER_SECOND = 40, 400
"""For the full unit of an application's function, by the time spent in its quick one."""

_NODES_PER_SECOND = 200_000
"""A second in a quick unit is as good a reason to compile as so many nodes in the base tier, which take far less time:
a full unit costs several times as much, and gains less."""

_OPERATIONS_PER_NODE = 10
_LEAST_SHARE = 0.002
_CALL_OVERHEAD = 3
_MOST_CLIMBED = 64
_GIVEN_UP = -(1 << 50)


class Plan:
    def __init__(self, evidence: Evidence, has_spare_core: bool) -> None:
        calls, seconds = evidence.calls, {target: spent for target, spent in evidence.seconds.items() if target.unit}
        self.failing = dict(evidence.failing)
        hot = {target: count for target, count in calls.items() if count >= target.engine.hot_after}
        self.is_kernel = _is_kernel([*(hot or calls), *seconds])
        is_lavish = has_spare_core and not self.is_kernel
        weights = {target: count * _nodes_per_count(target) for target, count in (calls if is_lavish else hot).items()}
        least = 0 if is_lavish else _LEAST_SHARE * sum(weights.values())
        self.pending = {target: weight for target, weight in weights.items() if weight >= least and not target.compiled}
        self.seconds = seconds
        self.chosen = set(evidence.inlined) if self.is_kernel else set()
        """Not to be climbed to."""

    def is_empty(self) -> bool:
        return not (self.failing or self.pending or self.seconds)

    def choose(self) -> tuple[CallTarget, Effort] | None:
        if self.failing:
            target, effort = self.failing.popitem()
            self.chosen.add(target)
            return target, effort
        hottest = max(self.pending, key=self.pending.__getitem__, default=None)
        slowest = max(self.seconds, key=self.seconds.__getitem__, default=None)
        if slowest is not None and (
            hottest is None or self.seconds[slowest] * _NODES_PER_SECOND > self.pending[hottest]
        ):
            target, reach = slowest, int(_LEAST_REACH + _REACH_PER_SECOND * self.seconds[slowest])
            if target.unit is not None and target.unit.effort and not target.unit.is_provisional:
                reach = max(reach, 2 * target.unit.effort[1] // _OPERATIONS_PER_NODE)
            reach = min(reach, LONGEST_REACH // _OPERATIONS_PER_NODE) if target.engine.is_application() else reach
        elif hottest is not None:
            target, reach = hottest, _KERNEL_REACH * self.is_kernel
        else:
            return None
        seen = {target}
        while len(seen) < _MOST_CLIMBED and (outer := self._outer(target, reach > 0)) is not None and outer not in seen:
            is_small = self.is_kernel and _reach(outer.root, reach) <= reach
            if not (is_small or _is_part_of(target.root, outer.root)):
                break
            seen.add(target := outer)
        self.chosen.add(target)
        self.pending.pop(target, None)
        self.seconds.pop(target, None)
        return target, (False, reach * _OPERATIONS_PER_NODE, False) if reach else _QUICK

    def strike(self, inlined: Iterable[CallTarget]) -> None:
        """Whatever part of their work is left will show before the next batch."""
        for target in inlined:
            self.chosen.add(target)  # or a callee that was refused would climb to it, and have it compiled again
            for covered in target, *target.root.loop_targets():
                self.pending.pop(covered, None)
                self.seconds.pop(covered, None)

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
                    has_code = outer.unit is not None and not (is_full and outer.unit.is_provisional)
                    return None if has_code or outer in self.chosen or outer.heat < _GIVEN_UP else outer
        return None


def _nodes_per_count(target: CallTarget) -> int:
    return min(target.root.profiled.size, NODES_PER_CALL) + _CALL_OVERHEAD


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
