"""Looking through a vector or a range for an item that meets a condition, or that equals a value."""

from __future__ import annotations

from interp.builtins.callbacks import Fallback, LibraryCall, method_caller
from interp.builtins.vectors.loops import Counted
from interp.builtins.vectors.sequences import bounds_of, invalid_range, is_valid, length_of
from interp.framework.directives import PROFILING, inline
from interp.framework.nodes import ConditionProfile, InlineCache, Node
from interp.nodes.primitives import Caller, Raw, Suspended, builtin
from interp.nodes.sites import Place
from interp.nodes.tail_warnings import carry_warnings
from interp.nodes.world import BASE
from interp.values.errors import DataflowError, Warned, with_warnings
from interp.values.functions import Autoscoped, Function, Held, Symbol
from interp.values.text import TextEquality
from interp.values.types import Atom, MultiValue
from interp.values.vectors import FloatVector, IntVector, Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    State = tuple[Any, ...]

_SCANNED_IN_A_TURN = 512


def _is_function(cls: type) -> bool:
    return issubclass(cls, (Function, Symbol))


def _is_element(cls: Any) -> bool:
    """Whether `index_of` can tell from its class that an argument is to be looked for as it is."""
    if issubclass(cls, Atom):
        return cls.constructor.type.qualified_name != BASE + "Data.Filter_Condition.Filter_Condition"
    return not issubclass(cls, (Function, Symbol, Held, Autoscoped, Warned, DataflowError, MultiValue))


class Conditions(Node, final=True):
    """Leaves to the library a condition that is no plain function, and an answer that is no plain Boolean."""

    def __init__(self, place: Place) -> None:
        self.is_function = InlineCache(_is_function)
        self.conversion = LibraryCall(place)
        self.truth = LibraryCall(place)

    def predicate(self, condition: Any) -> Any:
        if self.is_function[type(condition)]:
            return condition
        return self.conversion.call("Internal.Sequences.predicate_of", (condition,))

    def verdict(self, earlier: Any, answer: Any) -> Any:
        """An error; or else a Boolean, with the warnings of both."""
        return self.truth.call("Internal.Sequences.verdict", (earlier, answer))


class Find(Counted):
    """Ends at the first item whose answer is `wanted`. The result is the last answer, with the warnings of all."""

    wanted: bool
    conditions: Conditions

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.world = place.world
        self.wanted = True
        self.conditions = Conditions(place)
        self.is_plain = ConditionProfile()

    def step(self, state: State) -> tuple[bool, State]:
        index, _, _, function, _, vector = state
        return self.answered(state, self.caller.call(function, (self.item(vector, index),)))

    def answered(self, state: State, answer: Any) -> tuple[bool, State]:
        if self.is_plain.test(type(answer) is bool and type(state[4]) is bool):
            return self.stop(state, self.wanted) if answer is self.wanted else self.onward(state, not self.wanted)
        answer = self.conditions.verdict(state[4], answer)
        goes_on = (answer.value if type(answer) is Warned else answer) is (not self.wanted)
        return self.onward(state, answer) if goes_on else self.stop(state, answer)

    def locate(self, sequence: Any, start: int, function: Any) -> tuple[Any, int, Any]:
        """The answer for the items from the index `start` on; then where it was given, and the vector or None."""
        if not is_valid(sequence):
            return invalid_range(self.library), 0, None
        first, end, step, vector = bounds_of(sequence)
        if start != 0:
            length = length_of(sequence)
            if not -length <= start <= length:
                return self.world.error_of("Errors.Common.Index_Out_Of_Bounds.Error", (start, length + 1)), 0, None
            first += step * (start + length if start < 0 else start)
        state = self.start(first, end, step, function, False, vector)
        return state[4], state[0], vector


class FindException(Find):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.wanted = False


class FindEqual(Find):
    """In place of the function, the state has the value to look for; or, if `takes_functions`, either."""

    takes_functions: bool
    equality: Caller
    texts: TextEquality

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.equality = method_caller(place.seen_from(place.world.host.module), "==")
        self.is_element = InlineCache(_is_element)
        self.are_numbers = ConditionProfile()
        self.texts = TextEquality()
        self.seeks_text = ConditionProfile()
        self.is_text = ConditionProfile()

    def step(self, state: State) -> tuple[bool, State]:
        index, end, step, sought, earlier, vector = state
        if self.takes_functions and not self.is_element[type(sought)]:
            return Find.step(self, state)
        if self.are_numbers.test(_can_scan(vector, sought)):
            limit = min(index + _SCANNED_IN_A_TURN, end)
            index = _scan(vector, sought, index, limit)
            goes_on = index == limit and limit < end
            if PROFILING:
                if goes_on:
                    self.is_long = True  # such a turn is as much work as a burst of others
            return goes_on, (index, end, step, sought, index < limit, vector)
        item = self.item(vector, index)
        if self.seeks_text.test(type(sought) is str) and self.is_text.test(type(item) is str):
            return self.answered(state, self.texts.same(item, sought))
        return self.answered(state, self.equality.call(item, (sought,)))


class FindEither(FindEqual):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.takes_functions = True

    def sought(self, condition: Any) -> Any:
        if self.conditions.is_function[type(condition)] or self.is_element[type(condition)]:
            return condition
        return self.conditions.conversion.call("Internal.Sequences.matcher_of", (condition,))


@inline
def _can_scan(vector: Any, item: Any) -> bool:
    return (type(vector) is IntVector and type(item) is int) or (type(vector) is FloatVector and type(item) is float)


@inline
def _scan(vector: Any, number: Any, start: int, end: int) -> int:
    """Where a number first occurs in unboxed storage of its kind, or else `end`."""
    if type(vector) is IntVector and type(number) is int:  # a stencil then has a loop for each kind
        return _first_index(vector, number, start, end)
    return _first_index(vector, number, start, end) if type(vector) is FloatVector and type(number) is float else end


@inline
def _first_index(vector: Vector, number: float, start: int, end: int) -> int:
    while start < end and vector.items[vector.start + start] != number:
        start += 1
    return start


@builtin
@inline
def any_meets(loop: Find, sequence: Vector | Atom, condition: Raw) -> object:
    return loop.over(sequence, loop.conditions.predicate(condition), False)


@builtin
@inline
def all_meet(loop: FindException, sequence: Vector | Atom, condition: Raw) -> object:
    return loop.over(sequence, loop.conditions.predicate(condition), True)


@builtin
@inline
def contains(loop: FindEqual, vector: Vector, value: object) -> object:
    return loop.over(vector, value, False)


@builtin
@inline
def index_of(loop: FindEither, vector: Vector, condition: Raw, start: int) -> object:
    answer, index, _ = loop.locate(vector, start, loop.sought(condition))
    if type(answer) is bool:
        return index if answer else None
    return with_warnings(index if answer.value is True else None, answer.warnings) if type(answer) is Warned else answer


@builtin
@inline
def find(
    loop: Find, fallback: Fallback, sequence: Vector | Atom, condition: Raw, start: int, if_missing: Suspended
) -> object:
    answer, index, vector = loop.locate(sequence, start, loop.conditions.predicate(condition))
    if type(answer) is not bool and type(answer) is not Warned:
        return answer
    is_found = answer if type(answer) is bool else answer.value is True
    found = loop.item(vector, index) if is_found else fallback.force(if_missing)
    return found if type(answer) is bool else carry_warnings(found, answer.warnings)
