"""The counted loops that the library's collections are written over."""

from __future__ import annotations

from interp.builtins.callbacks import Callback, Fallback, LibraryCall
from interp.builtins.vectors.sequences import bounds_of, invalid_range, is_valid
from interp.framework.directives import assume_class, inline
from interp.framework.loops import Loop
from interp.framework.nodes import BranchProfile, ConditionProfile, InlineCache
from interp.nodes.primitives import Helper, Raw, Suspended, builtin
from interp.nodes.sites import Place
from interp.values.errors import DataflowError, Panic, Warned, with_warnings
from interp.values.types import Atom
from interp.values.vectors import Vector, element

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    State = tuple[Any, ...]

_CLASSES_LISTED = 24


class Counted(Loop, Helper):
    """The state is the index, the end, the step, the function, the result so far, and a vector or None.

    The *item* of a turn is the vector's element, or else the index.
    """

    calls_guest_code = True
    counters, results = (0,), (4,)

    caller: Callback
    library: LibraryCall
    with_index: bool
    """The function gets the index before the item."""

    def __init__(self, place: Place) -> None:
        Loop.__init__(self, place.root, place.root.owner.location)
        self.caller = Callback(place)
        self.library = LibraryCall(place)
        self.readers = InlineCache(_reader, _CLASSES_LISTED)
        self.upward = ConditionProfile()
        self.over_indices = ConditionProfile()
        self.only_counts = ConditionProfile()

    def start(self, start: int, end: int, step: int, function: Any, initial: Any, vector: Any) -> State:
        """Gives the last state."""
        state = (start, end, step, function, initial, vector)
        return self.run(state) if self.is_before(start, end, step) else state

    def over(self, sequence: Any, function: Any, initial: Any) -> Any:
        """The result of going through a vector or a range."""
        if not is_valid(sequence):
            return invalid_range(self.library)
        start, end, step, vector = bounds_of(sequence)
        return self.start(start, end, step, function, initial, vector)[4]

    def enter(self, state: State) -> State:
        index, end, step, function, result, vector = state
        if self.only_counts.test(vector is None):
            vector = None  # now a constant, so that no turn asks again
        usual = self.over_indices
        if usual.test(step == 1) and usual.test(index >= 0) and usual.test(index < end):
            step = 1
        return (index, end, step, function, result, vector)

    def is_before(self, index: int, end: int, step: int) -> bool:
        return index < end if self.upward.test(step > 0) else index > end

    def item(self, vector: Any, index: int) -> Any:
        return index if self.only_counts.test(vector is None) else self.readers[type(vector)](vector, index)

    def apply(self, function: Any, vector: Any, index: int) -> Any:
        item = self.item(vector, index)
        return self.caller.call(function, (index, item)) if self.with_index else self.caller.call(function, (item,))

    def onward(self, state: State, result: Any) -> tuple[bool, State]:
        index, end, step, function, _, vector = state
        index += step
        return self.is_before(index, end, step), (index, end, step, function, result, vector)

    def stop(self, state: State, result: Any) -> tuple[bool, State]:
        index, end, step, function, _, vector = state
        return False, (index, end, step, function, result, vector)


def _reader(cls: type) -> Any:
    return element


class Fold(Counted):
    def step(self, state: State) -> tuple[bool, State]:
        index, _, _, function, result, vector = state
        return self.onward(state, self.caller.call(function, (result, self.item(vector, index))))


class IndexedFold(Counted):
    def step(self, state: State) -> tuple[bool, State]:
        index, _, _, function, result, vector = state
        return self.onward(state, self.caller.call(function, (result, index, self.item(vector, index))))


class Each(Counted):
    """Drops the results. One that is an error becomes a panic, unless the loop is over a range."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.failed = BranchProfile()

    def step(self, state: State) -> tuple[bool, State]:
        index, _, _, function, _, vector = state
        result = self.apply(function, vector, index)
        if type(result) is DataflowError:
            self.failed.enter()
            if vector is not None:
                raise Panic(result.payload)
        return self.onward(state, None)


class IndexedEach(Each):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.with_index = True


class Search(Counted):
    """Goes on while the function gives Nothing. The result has the warnings of all that it gave."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.was_warned = ConditionProfile()
        self.is_warned = ConditionProfile()

    def step(self, state: State) -> tuple[bool, State]:
        index, _, _, function, earlier, _ = state
        result = self.caller.call(function, (index,))
        if self.was_warned.test(earlier is not None):
            assume_class(earlier, Warned)
            result = with_warnings(result, earlier.warnings)
        if result is not None and not self.is_warned.test(type(result) is Warned and result.value is None):
            return self.stop(state, result)
        return self.onward(state, result)


@builtin
@inline
def fold(loop: Fold, sequence: Vector | Atom, initial: Raw, function: Raw) -> object:
    return loop.over(sequence, function, initial)


@builtin
@inline
def fold_with_index(loop: IndexedFold, vector: Vector, initial: Raw, function: Raw) -> object:
    return loop.over(vector, function, initial)


@builtin
@inline
def reduce(loop: Fold, fallback: Fallback, sequence: Vector | Atom, function: Raw, if_empty: Suspended) -> object:
    if not is_valid(sequence):
        return invalid_range(loop.library)
    start, end, step, vector = bounds_of(sequence)
    if not loop.is_before(start, end, step):
        return fallback.force(if_empty)
    return loop.start(start + step, end, step, function, loop.item(vector, start), vector)[4]


@builtin
@inline
def each(loop: Each, sequence: Vector | Atom, function: Raw) -> object:
    return loop.over(sequence, function, None)


@builtin
@inline
def each_with_index(loop: IndexedEach, vector: Vector, function: Raw) -> object:
    return loop.over(vector, function, None)


@builtin
@inline
def search(loop: Search, start: int, end: int, step: int, function: Raw) -> object:
    return loop.start(start, end, step, function, None, None)[4]
