"""Loops that can be entered in compiled code while they run (on-stack replacement)."""

from __future__ import annotations

from itertools import islice

from interp.framework.calls import CallTarget, RootNode, interpreted_callers
from interp.framework.directives import INTERPRETING, allocation_clock, boundary, expect_changes, inline
from interp.framework.garbage import POLL_MASK, collector
from interp.framework.nodes import Node
from interp.framework.sharing import outline_of, take_apart

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.framework.calls import Location
    from interp.framework.sharing import Shape

    State = tuple[Any, ...]

_PAGES_HELD = 64

_CALLERS_WARMED = 6
_MAX_VARIANTS = 32


@inline
def should_hand_back(started: int) -> bool:
    """Whether a compiled loop that began at this `allocation_clock` is to return its state, and be called again.

    Its caller holds the state that it passed in, and so would keep alive all of a lazy stream that the loop walks.
    """
    return INTERPRETING or allocation_clock() > started + _PAGES_HELD


class Loop(Node):
    """A loop whose variables are a tuple of fixed length. A subclass defines `step`."""

    counters: tuple[int, ...] = ()
    results: tuple[int, ...] = ()
    """The indices of the variables that change, as a hint."""

    def __init__(self, root: RootNode, location: Location | None) -> None:
        self.root = root
        self.location = location
        root.report_loop()
        self.calls = 0
        self.heat = -root.engine.warm_after
        self.variants: dict[tuple[Shape, ...], CallTarget] = {}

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
        """`step`, or many steps at once when the interpreter finds compiled code for them."""
        if INTERPRETING:
            self.calls += 1
            self.heat += 1
            if not self.calls & POLL_MASK:
                collector.poll()
            if self.heat >= 0 and (target := self._compiled_for(state)) is not None:
                return target.run_compiled(state)
        return self.step(state)

    @boundary
    def shapes_of(self, state: State) -> tuple[Shape, ...]:
        """What a variant may take for granted. One loop serves every function that its callers pass."""
        return tuple([outline_of(value) for value in state])

    @boundary
    def _compiled_for(self, state: State) -> CallTarget | None:
        engine = self.root.engine
        key = self.shapes_of(state)
        if key not in self.variants and len(self.variants) >= _MAX_VARIANTS:
            key = (None,) * len(state)
        target = self.variants.get(key)
        if target is None:
            target = self.variants[key] = LoopRoot(self, key).target
            target.heat = 0 if len(self.variants) == 1 else target.heat
            _warm_callers()
        if target.compiled is None:
            target.calls += 1
            target.heat += 1
            target.signature.note_arguments(state)
            if target.heat >= engine.hot_after or self.heat >= DUE:
                self.heat = 0
                engine.consider(target)
        return target if target.compiled is not None else None


DUE = 1 << 60
"""The heat of a loop or target that is to be compiled at its next turn or call."""


class LoopRoot(RootNode):
    """The rest of a loop, as a function of its state."""

    def __init__(self, loop: Loop, shapes: tuple[Shape, ...]) -> None:
        super().__init__(loop.root.engine, f"{loop.root.name} <loop>", loop.location or loop.root.location, loop.root)
        self.loop = loop
        self.profiled = loop.root
        self.shapes = shapes
        self.target.signature.result = object

    @boundary
    def executions(self) -> int:
        return self.loop.calls

    def execute(self, given: State) -> tuple[bool, State]:
        state: State = ()
        for index in range(len(given)):
            state += (take_apart(given[index], self.shapes[index]),)
        state, started = self.loop.enter(state), allocation_clock()
        expect_changes(state, self.loop.counters, self.loop.results)
        while True:
            again, state = self.loop.step(state)
            if not again or should_hand_back(started):
                return again, state


def enclosing_activations() -> list[Any]:
    return list(interpreted_callers(Loop.turn.__code__))


def _warm_callers() -> None:
    """Makes the functions around a hot loop warm, so that they are profiled and may be split."""
    for caller in islice(interpreted_callers(None), _CALLERS_WARMED):
        caller.target.heat = max(caller.target.heat, 0)
