"""The loops over a vector or a range that make a vector. In their state, the result so far is its storage."""

from __future__ import annotations

from interp.builtins.callbacks import LibraryCall
from interp.builtins.vectors.builder import (
    Appender,
    Extender,
    Finisher,
    Storage,
    append_all,
    empty_storage,
    new,
    reserve,
)
from interp.builtins.vectors.loops import Counted
from interp.builtins.vectors.searching import Conditions
from interp.builtins.vectors.sequences import bounds_of, invalid_range, is_valid, length_of
from interp.framework.directives import PROFILING, allocated, assume_class, fits_word, inline, pure
from interp.framework.nodes import BranchProfile, ConditionProfile, InlineCache
from interp.nodes.primitives import Raw, builtin
from interp.nodes.sites import Place
from interp.values.errors import DataflowError, gathered
from interp.values.types import Atom
from interp.values.vectors import Array, Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    State = tuple[Any, ...]

_FIRST_ROOM = 8


class Gather(Counted):
    """Stops at the first error, which it leaves in the storage."""

    finisher: Finisher

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.reporting = place.world.atom("Errors.Problem_Behavior.Problem_Behavior.Report_Error")
        self.finisher = Finisher(place)
        self.is_whole = ConditionProfile()

    def enter(self, state: State) -> State:
        """Growing needs a real storage. If it stayed virtual until then, every turn would test for that."""
        index, end, step, function, storage, vector = state
        return Counted.enter(self, (index, end, step, function, allocated(storage), vector))

    def fail(self, state: State, error: Any) -> tuple[bool, State]:
        storage = state[4]
        assume_class(storage, Storage)
        storage.failure = error
        return False, state

    def gather(self, sequence: Any, function: Any, expected: int) -> Any:
        storage = self.over(sequence, function, empty_storage(expected))
        if type(storage) is not Storage:
            return storage
        return self.finisher.finish(storage) if self.is_whole.test(storage.failure is None) else storage.failure


class Fill(Gather):
    """Appends the function's results."""

    appender: Appender

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.world = place.world
        self.appender = Appender(place)
        self.recovery = LibraryCall(place)
        self.very_long = BranchProfile()
        self.failed = BranchProfile()

    def tabulate(self, bounds: State, length: int, function: Any, on_problems: Any) -> Any:
        start, end, step, vector = bounds
        storage = new(self.world, self.very_long, length)
        if type(storage) is not Storage:
            return storage
        storage = self.start(start, end, step, function, storage, vector)[4]
        assume_class(storage, Storage)
        if self.is_whole.test(storage.failure is None):
            return self.finisher.finish(storage)
        failed = (storage, storage.failure, on_problems, vector, function, self.with_index)
        return self.recovery.call("Internal.Sequences.recover", failed)

    def enter(self, state: State) -> State:
        """With its array made beforehand, the loop has no call to grow it, and the storage need not be allocated."""
        storage = state[4]
        assume_class(storage, Storage)
        if not PROFILING and self._only_kind() is not None and storage.length == 0:
            reserve(storage, self._only_kind())
        return Counted.enter(self, state)

    @pure
    def _only_kind(self) -> type | None:
        appender = self.appender
        seen = {int: appender.is_int.trues, float: appender.is_float.trues, object: appender.is_float.falses}
        return None if appender.has_seen_several() else next((kind for kind in seen if seen[kind]), None)

    def step(self, state: State) -> tuple[bool, State]:
        index, _, _, function, storage, vector = state
        assume_class(storage, Storage)
        item = self.apply(function, vector, index)
        if type(item) is DataflowError:
            self.failed.enter()
            if storage.length == 0:
                reserve(storage, None)
            return self.fail(state, item)
        if PROFILING:
            if storage.length == 0 and not self.appender.has_seen_several():
                reserve(
                    storage, int if type(item) is int and fits_word(item) else float if type(item) is float else object
                )
        self.appender.append(storage, item)
        return self.onward(state, storage)


class IndexedFill(Fill):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.with_index = True


class Filter(Gather):
    """Appends the items that meet the predicate. The storage gets the warnings of the answers too."""

    appender: Appender
    conditions: Conditions

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.appender = Appender(place)
        self.conditions = Conditions(place)
        self.is_plain = ConditionProfile()
        self.is_warned = ConditionProfile()
        self.is_kept = ConditionProfile()

    def step(self, state: State) -> tuple[bool, State]:
        index, _, _, predicate, storage, vector = state
        assume_class(storage, Storage)
        item = self.item(vector, index)
        answer = self.caller.call(predicate, (item,))
        if not self.is_plain.test(type(answer) is bool):
            answer = gathered(self.is_warned, storage, self.conditions.verdict(None, answer))
            if type(answer) is DataflowError:
                return self.fail(state, answer)
        if self.is_kept.test(answer is True):
            self.appender.append(storage, item)
        return self.onward(state, storage)


class Concatenate(Gather):
    """Appends the elements of the function's results."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.extender = Extender(place)
        self.extensions = InlineCache(_extension)
        self.unusual_part = LibraryCall(place)
        self.is_warned = ConditionProfile()

    def step(self, state: State) -> tuple[bool, State]:
        index, _, _, function, storage, vector = state
        assume_class(storage, Storage)
        part = self.caller.call(function, (self.item(vector, index),))
        extend = self.extensions[type(part)]
        if extend is not None:
            extend(self.extender, storage, part)
            return self.onward(state, storage)
        outcome = self.unusual_part.call("Internal.Sequences.append_part", (storage, index, part))
        if type(gathered(self.is_warned, storage, outcome)) is DataflowError:
            return self.fail(state, outcome)
        return self.onward(state, storage)


def _extension(cls: type) -> Any:
    return append_all if issubclass(cls, Vector) and cls is not Array else None


@builtin
@inline
def map_vector(loop: Fill, vector: Vector, function: Raw, on_problems: Raw) -> object:
    return loop.tabulate(bounds_of(vector), vector.length, function, on_problems)


@builtin
@inline
def map_with_index(loop: IndexedFill, vector: Vector, function: Raw, on_problems: Raw) -> object:
    return loop.tabulate(bounds_of(vector), vector.length, function, on_problems)


@builtin
@inline
def map_range(loop: Fill, sequence: Atom, function: Raw) -> object:
    if not is_valid(sequence):
        return invalid_range(loop.library)
    return loop.tabulate(bounds_of(sequence), length_of(sequence), function, loop.reporting)


@builtin
@inline
def tabulate(loop: Fill, length: int, function: Raw) -> object:
    if length < 0:
        return loop.library.call("Internal.Sequences.checked_length", (length,))
    return loop.tabulate((0, length, 1, None), length, function, loop.reporting)


@builtin
@inline
def flat_map(loop: Concatenate, vector: Vector, function: Raw, on_problems: object) -> object:
    if on_problems is not loop.reporting:
        return loop.library.call("Internal.Sequences.map_and_flatten", (vector, function, on_problems))
    return loop.gather(vector, function, vector.length)


@builtin
@inline
def filter_items(loop: Filter, sequence: Vector | Atom, condition: Raw) -> object:
    return loop.gather(sequence, loop.conditions.predicate(condition), _FIRST_ROOM)
