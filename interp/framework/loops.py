"""Loops that can be entered in compiled code while they run (on-stack replacement)."""

from __future__ import annotations

from interp.framework.calls import CallTarget, RootNode, run_machine_code
from interp.framework.directives import (
    INTERPRETING,
    PROFILING,
    allocation_clock,
    apart,
    boundary,
    expect_changes,
    inline,
)
from interp.framework.garbage import collector
from interp.framework.nodes import Node
from interp.framework.sharing import closure_skeleton, take_apart
from interp.framework.tuples import shaped_like

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar

    from interp.framework.calls import Location
    from interp.framework.sharing import Skeleton

    State = tuple[Any, ...]

_PAGES_HELD = 64
_MAX_VARIANTS = 32
_BURST_WITH_CODE = 4

BURST = 32
"""The lower tiers run a loop in bursts of this many turns. A longer run is worth entering in the top tier."""


@inline
def should_hand_back(started: int) -> bool:
    """Whether a compiled loop that began at this `allocation_clock` is to return its state, and be called again.

    Its caller holds the state that it passed in, and so would keep alive all of a lazy stream that the loop walks.
    """
    return PROFILING or allocation_clock() > started + _PAGES_HELD


class Loop(Node):
    """A loop whose variables are a tuple of fixed length. A subclass defines `step`."""

    counters: ClassVar[tuple[int, ...]] = ()
    results: ClassVar[tuple[int, ...]] = ()
    """The indices of the variables that change, as a hint."""

    calls: int
    heat: int
    """Counts up with the turns of long runs. From zero on, such a run looks for top-tier code."""
    burst: int
    is_long: bool
    """The run under way has lasted a burst; or every run counts as long, under a fixed threshold."""

    def __init__(self, root: RootNode, location: Location | None) -> None:
        self.root = root
        self.location = location
        root.report_loop()
        root.loops.append(self)
        self.is_long = root.engine.is_eager
        self.burst = 1 if root.engine.is_eager else BURST
        self.heat = -root.engine.warm_after if root.engine.is_eager or not root.engine.options.jit else 0
        self.variants: dict[tuple[Skeleton, ...], CallTarget] = {}
        self.latest: CallTarget | None = None

    def step(self, state: State) -> tuple[bool, State]:
        """Runs one turn. Gives whether another follows, and the new state."""
        raise NotImplementedError

    def enter(self, state: State) -> State:
        """Comes before the first turn, and before the first that is compiled. It may speculate on the state."""
        return state

    def run(self, state: State) -> State:
        """Runs one turn or more, and gives the last state."""
        state = self.enter(state)
        expect_changes(state, self.counters, self.results)
        while True:
            again, state = self.turn(state)
            if not again:
                return state

    def turn(self, state: State) -> tuple[bool, State]:
        """`step`; or, below the top tier, several."""
        if INTERPRETING:
            collector.poll()
            if (base := self.root.engine.base_tier(self.burst if self.is_long else 1)) is not None:
                return run_machine_code(base, None, (self.turns, state))
        if PROFILING:
            again, rest = self.turns(state)
            return again, shaped_like(rest, state)
        return self.step(state)

    @apart
    def turns(self, state: State) -> tuple[bool, State]:
        """Counts a burst of turns, or runs the rest in the top tier.

        It returns between the two, so that the caller lets go of the old state before the new one is examined.
        """
        if self.is_long:
            self.is_long = self.burst == 1
            self.heat += self.burst
            target = self.compiled_for(state) if self.heat >= 0 else None
            if target is not None:
                again, rest = run_machine_code(target.compiled, target.entry, state)
                if again:
                    self.is_long = True
                    return True, shaped_like(rest, state)
                return False, shaped_like(rest, state)
        left = self.burst
        while True:
            self.calls += 1
            again, state = self.step(state)
            if not again:
                return False, state
            left -= 1
            if left == 0 or self.is_long:
                self.is_long = True
                return True, state

    @boundary
    def skeletons_of(self, state: State) -> tuple[Skeleton, ...]:
        """The key of the compiled variant for a state. A loop has a variant for each function that is passed to it."""
        return tuple([closure_skeleton(value) for value in state])

    @boundary
    def compiled_for(self, state: State) -> CallTarget | None:
        engine = self.root.engine
        key = self.skeletons_of(state)
        if key not in self.variants and len(self.variants) >= _MAX_VARIANTS:
            key = (None,) * len(state)
        target = self.variants.get(key)
        if target is None:
            target = self.variant_for(key)
            engine.warm_callers()
        self.latest = target
        if target.compiled is None:
            turns = 1 if engine.is_eager or not target.calls else engine.hot_after
            target.calls += turns
            target.heat += turns
            target.signature.note_arguments(state)
            if target.heat >= engine.hot_after or self.heat >= DUE:
                self.heat = 0
                engine.consider(target)
        if target.compiled is None and not engine.is_eager:
            self.heat = -engine.hot_after
        return target if target.compiled is not None else None

    @boundary
    def variant_for(self, key: tuple[Skeleton, ...]) -> CallTarget:
        target = self.variants[key] = LoopRoot(self, key).target
        target.heat = 0 if len(self.variants) == 1 else target.heat
        return target

    @boundary
    def hurry(self) -> None:
        """Makes the current run look for compiled code at its next turn, and later runs after a few turns."""
        self.heat, self.is_long, self.burst = 0, True, min(self.burst, _BURST_WITH_CODE)


DUE = 1 << 60
"""The heat of a loop or target that is to be compiled at its next turn or call."""


class LoopRoot(RootNode):
    """The rest of a loop, as a function of its state."""

    def __init__(self, loop: Loop, skeletons: tuple[Skeleton, ...]) -> None:
        name, location = loop.root.name, loop.location or loop.root.location
        if loop.root.is_library and (site := loop.root.engine.call_into_library()) is not None:
            name, location = f"{site.root.owner.name} > {site.target.root.name}", site.location
        super().__init__(loop.root.engine, f"{name} <loop>", location, loop.root)
        self.loop = loop
        self.profiled = loop.root
        self.skeletons = skeletons
        self.target.signature.result, self.target.hot_after = object, self.engine.hot_after

    @boundary
    def executions(self) -> int:
        return self.loop.calls

    def execute(self, given: State) -> tuple[bool, State]:
        state: State = ()
        for index in range(len(given)):
            state += (take_apart(given[index], self.skeletons[index]),)
        state, started = self.loop.enter(state), allocation_clock()
        expect_changes(state, self.loop.counters, self.loop.results)
        while True:
            again, state = self.loop.step(state)
            if not again or should_hand_back(started):
                return again, state
