"""`Ordering.compare`, and the four operators that ask it."""

from __future__ import annotations

from interp.builtins.callbacks import LibraryCall
from interp.builtins.comparison.equality import Rules
from interp.builtins.comparison.structure import field_readers, has_comparator, is_atom_of
from interp.framework.directives import code_point, fits_word, inline, pure
from interp.framework.nodes import BranchProfile, InlineCache, Node
from interp.nodes.primitives import specializing
from interp.nodes.sites import Place
from interp.values.errors import DataflowError, Warned
from interp.values.text import order_keys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_beyond_ascii = BranchProfile()
_LONGEST_SCANNED = 256

_ORDERED_BY_FIELDS = tuple(
    f"Standard.Base.Data.Time.{name}.{name}" for name in ("Date", "Date_Time", "Duration", "Time_Of_Day")
)
"""The library's types that the default comparator orders. Each has one constructor."""


@specializing
def compare(place: Place, left: object, right: object) -> object:
    world = place.world
    if has_comparator(world, left) or has_comparator(world, right):  # type: ignore[arg-type]
        return ByComparator(place).compare
    return default_compare(place, left, right)


@specializing
def default_compare(place: Place, left: object, right: object) -> object:
    """`compare` as if neither operand had a comparator of its own."""
    order = DefaultOrder(place, left, right)
    if left is right and left in (int, float):
        return order.numbers
    if left is right and left in (str, bool):
        return order.texts if left is str else order.booleans
    if left in (int, float) and right in (int, float):
        return order.integer_and_float if left is int else order.float_and_integer
    if any(is_atom_of(left, name) and is_atom_of(right, name) for name in _ORDERED_BY_FIELDS):  # type: ignore[arg-type]
        return ByFields(place, left, right, order.equal).compare
    return order.unordered


@specializing
def less(place: Place, left: object, right: object) -> object:
    return Relation(place, compare(place, left, right), "Less", True).holds


@specializing
def greater(place: Place, left: object, right: object) -> object:
    return Relation(place, compare(place, left, right), "Greater", True).holds


@specializing
def at_most(place: Place, left: object, right: object) -> object:
    return Relation(place, compare(place, left, right), "Greater", False).holds


@specializing
def at_least(place: Place, left: object, right: object) -> object:
    return Relation(place, compare(place, left, right), "Less", False).holds


class Relation(Node):
    """Whether an order gives one `Ordering`; or, unless that is `wanted`, another."""

    wanted: bool

    def __init__(self, place: Place, order: Any, name: str, wanted: bool) -> None:
        self.order = order
        self.ordering = place.world.atom(f"Data.Ordering.Ordering.{name}")
        self.wanted = wanted
        self.unusual = BranchProfile()

    def holds(self, left: Any, right: Any) -> Any:
        answer = self.order(left, right)
        if type(answer) is not DataflowError and type(answer) is not Warned:
            return (answer is self.ordering) is self.wanted
        self.unusual.enter()
        if type(answer) is Warned:
            return Warned((answer.value is self.ordering) is self.wanted, answer.warnings)
        return answer


class ByComparator(Node):
    def __init__(self, place: Place) -> None:
        self.helper = LibraryCall(place)

    def compare(self, left: Any, right: Any) -> Any:
        return self.helper.call("Internal.Ordering_Helpers.compare_by_comparator", (left, right))


class ByFields(Node):
    """The first field that differs decides."""

    def __init__(self, place: Place, left: Any, right: Any, equal: Any) -> None:
        self.equal = equal
        readers = zip(field_readers(place, left), field_readers(place, right), strict=True)
        self.fields = tuple([(first, second, _orders(place)) for first, second in readers])

    def compare(self, left: Any, right: Any) -> Any:
        for read_left, read_right, orders in self.fields:
            first, second = read_left(left), read_right(right)
            ordering = orders[type(first)][type(second)](first, second)
            if ordering is not self.equal:
                return ordering
        return self.equal


def _orders(place: Place) -> InlineCache:
    return InlineCache(lambda left: InlineCache(lambda right: default_compare(place, left, right)))


class DefaultOrder(Node):
    def __init__(self, place: Place, left: Any, right: Any) -> None:
        self.world = place.world
        self.less, self.equal, self.greater = (
            self.world.atom(f"Data.Ordering.Ordering.{name}") for name in ("Less", "Equal", "Greater")
        )
        self.same = Rules(place).default_rule(left, right)
        self.incomparable = BranchProfile()

    def numbers(self, left: Any, right: Any) -> Any:
        if left < right:
            return self.less
        if left > right:
            return self.greater
        return self.equal if left == right else self._fail(left, right)

    def integer_and_float(self, left: int, right: float) -> Any:
        if right != right:
            return self._fail(left, right)
        return self.numbers(float(left), right) if fits_word(left) else self.numbers(left, right)

    def float_and_integer(self, left: float, right: int) -> Any:
        if left != left:
            return self._fail(left, right)
        return self.numbers(left, float(right)) if fits_word(right) else self.numbers(left, right)

    def booleans(self, left: bool, right: bool) -> Any:
        if left is right:
            return self.equal
        return self.greater if left else self.less

    def texts(self, left: str, right: str) -> Any:
        sign = text_order(left, right)
        if sign == 0:
            return self.equal
        return self.less if sign < 0 else self.greater

    def unordered(self, left: Any, right: Any) -> Any:
        return self.equal if self.same(left, right) else self._fail(left, right)

    def _fail(self, left: Any, right: Any) -> Any:
        self.incomparable.enter()
        return self.world.error("Errors.Common.Incomparable_Values.Error", left, right)


@inline
def text_order(left: str, right: str) -> int:
    """Negative, zero or positive, as `order_key` has it."""
    if left.isascii() and right.isascii():
        return -1 if left < right else 1 if left > right else 0
    _beyond_ascii.enter()
    offset, end = 0, min(min(len(left), len(right)), _LONGEST_SCANNED)
    while offset < end:
        first, second = code_point(left, offset), code_point(right, offset)
        if first != second:
            if first | second < 128:  # decomposing moves nothing past a character of ASCII
                return first - second
            break
        offset += 1
    return _decomposed_order(left, right)


@pure
def _decomposed_order(left: str, right: str) -> int:
    first, second = order_keys(left, right)
    return (first > second) - (first < second)
