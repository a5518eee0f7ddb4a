"""Turns the stack that Python sees back to what it was at the tick.

Between the two, machine code runs on to its next poll or call into Python. It may return from any number of calls
meanwhile, and enter a few. The words that the tick has copied from the top of the stack say which.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from interp.framework.calls import DirectCall, RootNode
from interp.tools.profile.ticks import Spot, Tick, Ticks

if TYPE_CHECKING:
    from collections.abc import Iterator

    from interp.framework.calls import Location
    from interp.jit.tiers.unit import Unit

_SEARCHED = 8
"""How many activations may have been entered since the tick."""

Activation = tuple[DirectCall, ...]
"""The calls that one frame stands for, innermost first. That of a unit has a `unit`, as a `Position` does."""


class _Found(tuple[DirectCall, ...]):
    unit: Unit


class Rewinder:
    def __init__(self, ticks: Ticks) -> None:
        self.ticks = ticks
        self._sites: dict[RootNode, tuple[int, dict[int, DirectCall]]] = {}

    def rewound(
        self, stack: list[Activation], tick: Tick, is_exact: bool, is_at_poll: bool
    ) -> tuple[list[Activation], Location | None]:
        """With the place in the innermost function. A stack that `is_exact` lacks only that."""
        spots, innermost = self.ticks.spots(tick), stack[0] if stack else ()
        unit = getattr(innermost, "unit", None)
        if is_exact:
            return stack, next((one.location for one in spots if one and one[:2] == (unit, innermost)), None)
        first = next(spots, None)
        if first is None and unit is not None:  # a unit calls the stencils of large builtins
            first = next((one for one in spots if one and one.unit is unit and one.calls == innermost), None)
        # The base tier polls as a call begins. If this poll was a loop's, the call is found again.
        entered = innermost[0] if is_at_poll and innermost and unit is None else None
        stack = stack[1:] if entered else stack
        if first is not None:
            return self._with_units(stack, first, spots, tick), first.location
        returned = self._returned(stack, tick)
        return returned + stack, entered.location if entered and not returned else None

    def _with_units(
        self, stack: list[Activation], first: Spot, spots: Iterator[Spot | None], tick: Tick
    ) -> list[Activation]:
        units, path = [getattr(activation, "unit", None) for activation in stack[:_SEARCHED]], [first]
        while path[-1].unit not in units and (caller := next((one for one in spots if _calls(one, path[-1])), None)):
            path.append(caller)
        found: list[Activation] = [_found(spot) for spot in path]
        if path[-1].unit in units:
            return found + stack[units.index(path[-1].unit) + 1 :]
        return found + _leading_to(path[-1].unit.target.root.profiled, self._returned(stack, tick) + stack)

    def _returned(self, stack: list[Activation], tick: Tick) -> list[Activation]:
        """The base tier's calls that were under way. Each has the address of its `position` on the stack until it ends.

        No word is followed as an address: it is looked up among the calls that the function above could have made.
        """
        caller = next((activation for activation in stack if activation), None)
        if caller is None:
            return []
        words, sites, found = tick.words, self._sites_in(caller[0].target.root), []
        for word in reversed(words[: words.index(id(caller))] if id(caller) in words else words):
            if word in sites:
                found.append(sites[word].position)
                sites = self._sites_in(sites[word].target.root)
        return found[::-1]  # type: ignore[return-value]

    def _sites_in(self, root: RootNode) -> dict[int, DirectCall]:
        known = sum([len(callee.target.callers) for callee in root.callees])
        if root not in self._sites or self._sites[root][0] != known:
            sites = [site for callee in root.callees for site in callee.target.callers if site.root is root]
            self._sites[root] = known, {id(site.position): site for site in sites}
        return self._sites[root][1]


def _calls(caller: Spot | None, callee: Spot) -> bool:
    """A call that is not inlined is the innermost at its return address."""
    return caller is not None and any(call.target is callee.unit.target for call in caller.calls[:1])


def _found(spot: Spot) -> _Found:
    found = _Found(spot.calls)
    found.unit = spot.unit
    return found


def _leading_to(root: RootNode, stack: list[Activation]) -> list[Activation]:
    """The stack from the call of a root outward. If that call has gone, the busiest site stands in for it."""
    for at, activation in enumerate(stack[:_SEARCHED]):
        for index, call in enumerate(activation):
            if call.target.root is root:
                return [activation[index:], *stack[at + 1 :]]
    running = {call.target.root for activation in stack[:_SEARCHED] for call in activation}
    sites = sorted(root.target.callers, key=lambda site: (site.root in running, site.count))
    return [tuple(sites[-1:]), *stack]
