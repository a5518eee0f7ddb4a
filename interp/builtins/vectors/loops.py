"""The counted loops that the library's collections are written over."""

from __future__ import annotations

from interp.framework.directives import assume_class, inline
from interp.framework.loops import Loop
from interp.framework.nodes import ConditionProfile
from interp.nodes.primitives import Caller, Helper, Raw, builtin
from interp.nodes.sites import Place
from interp.values.errors import Warned, with_warnings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    State = tuple[Any, ...]


class Counted(Loop, Helper):
    """The state is the index, the end, the step, the function and the result so far."""

    calls_guest_code = True
    counters, results = (0,), (4,)

    def __init__(self, place: Place) -> None:
        Loop.__init__(self, place.root, place.root.owner.location)
        self.caller = Caller(place)
        self.upward = ConditionProfile()
        self.over_indices = ConditionProfile()

    def start(self, start: int, end: int, step: int, function: Any, initial: Any) -> Any:
        if self.is_before(start, end, step):
            return self.run((start, end, step, function, initial))[4]
        return initial

    def enter(self, state: State) -> State:
        index, end, step, function, result = state
        usual = self.over_indices
        if usual.test(step == 1) and usual.test(index >= 0) and usual.test(index < end):
            return (index, end, 1, function, result)
        return state

    def is_before(self, index: int, end: int, step: int) -> bool:
        return index < end if self.upward.test(step > 0) else index > end


class Fold(Counted):
    def step(self, state: State) -> tuple[bool, State]:
        index, end, step, function, result = state
        result = self.caller.call(function, (result, index))
        index += step
        return self.is_before(index, end, step), (index, end, step, function, result)


class Search(Counted):
    """Goes on while the function gives Nothing. The result has the warnings of all that it gave."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.was_warned = ConditionProfile()
        self.is_warned = ConditionProfile()

    def step(self, state: State) -> tuple[bool, State]:
        index, end, step, function, earlier = state
        result = self.caller.call(function, (index,))
        if self.was_warned.test(earlier is not None):
            assume_class(earlier, Warned)
            result = with_warnings(result, earlier.warnings)
        if result is not None and not self.is_warned.test(type(result) is Warned and result.value is None):
            return False, (index, end, step, function, result)
        index += step
        return self.is_before(index, end, step), (index, end, step, function, result)


@builtin
@inline
def fold(loop: Fold, start: int, end: int, step: int, initial: Raw, function: Raw) -> object:
    return loop.start(start, end, step, function, initial)


@builtin
@inline
def search(loop: Search, start: int, end: int, step: int, function: Raw) -> object:
    return loop.start(start, end, step, function, None)
