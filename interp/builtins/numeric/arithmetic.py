"""Arithmetic and comparison of numbers.

Integers are Python's. Compiled code holds them in 64 bits until one overflows there, and from then on has
both paths. Where an integer meets a float it becomes one first, so each operator is written for two integers
and for two floats, and the classes of the operands pick what a site calls.
"""

from __future__ import annotations

import math

from interp.framework.directives import (
    boundary,
    fits_word,
    ieee_divide,
    inline,
    known,
    pure,
    truncated_quotient,
    truncated_remainder,
)
from interp.framework.nodes import BranchProfile, Node
from interp.nodes.primitives import Helper, builtin, specializing
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.values.errors import DataflowError, Warned, with_warnings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Operation = Callable[[Any, Any], Any]

MAX_BITS = 2**31 - 1
"""The size of the largest integer that one power or shift may make."""

_SQUARED_EXPONENTS = 64


def arithmetic_error(world: World, message: str) -> DataflowError:
    return world.error("Errors.Common.Arithmetic_Error.Error", message)


@builtin
@inline
def to_float(number: int | float) -> float:
    if type(number) is float:
        return number
    return _widen(number)  # type: ignore[arg-type]


@inline
def _widen(number: int) -> float:
    if fits_word(number):
        return float(number)
    return _nearest_float(number)


@pure
def _nearest_float(number: int) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


class _Widening(Node):
    """An operation on floats, for operands of which some are integers."""

    def __init__(self, on_floats: Operation) -> None:
        self.on_floats = on_floats

    def left(self, left: int, right: float) -> Any:
        return self.on_floats(_widen(left), right)

    def right(self, left: float, right: int) -> Any:
        return self.on_floats(left, _widen(right))

    def both(self, left: int, right: int) -> Any:
        return self.on_floats(_widen(left), _widen(right))


def _by_kind(left: object, right: object, on_integers: Operation | None, on_floats: Operation) -> Operation:
    if left is float:
        return on_floats if right is float else _Widening(on_floats).right
    if right is float:
        return _Widening(on_floats).left
    return on_integers or _Widening(on_floats).both


@inline
def _add(left: float, right: float) -> float:
    return left + right


@inline
def _subtract(left: float, right: float) -> float:
    return left - right


@inline
def _multiply(left: float, right: float) -> float:
    return left * right


@inline
def _divide(left: float, right: float) -> float:
    return ieee_divide(left, right)


@specializing
def add(left: int | float, right: int | float) -> object:
    return _by_kind(left, right, _add, _add)


@specializing
def subtract(left: int | float, right: int | float) -> object:
    return _by_kind(left, right, _subtract, _subtract)


@specializing
def multiply(left: int | float, right: int | float) -> object:
    return _by_kind(left, right, _multiply, _multiply)


@specializing
def divide(left: int | float, right: int | float) -> object:
    return _by_kind(left, right, None, _divide)


@builtin
@inline
def negate(number: int | float) -> object:
    return -number


@builtin
@inline
def magnitude(number: int | float) -> object:
    return abs(number)


class Guarded(Helper):
    """An operation with a rare case, which is compiled only once the site has met it."""

    def __init__(self, place: Place) -> None:
        self.world = place.world
        self.rare = BranchProfile()

    def fail(self, message: str) -> DataflowError:
        self.rare.enter()
        return arithmetic_error(self.world, message)


class Division(Guarded):
    def quotient(self, left: int, right: int) -> Any:
        if right == 0:
            return self.fail("Cannot divide by zero.")
        return truncated_quotient(left, right)

    def remainder(self, left: int, right: int) -> Any:
        if right == 0:
            return self.fail("Cannot divide by zero.")
        return truncated_remainder(left, right)

    def float_remainder(self, left: float, right: float) -> float:
        if right == 0.0 or math.isinf(left):
            return math.nan
        return math.fmod(left, right)


@specializing
def quotient(division: Division, left: int, right: int) -> object:
    return division.quotient


@specializing
def remainder(division: Division, left: int | float, right: int | float) -> object:
    return _by_kind(left, right, division.remainder, division.float_remainder)


class Power(Guarded):
    def of_integers(self, base: int, exponent: int) -> Any:
        if exponent == 2:
            return base * base
        if exponent < 0 or exponent > _SQUARED_EXPONENTS:
            self.rare.enter()
            return self._of_any_integers(base, exponent)
        if known(base) and known(exponent):
            return base**exponent
        result = base if exponent & 1 != 0 else 1
        while exponent > 1:
            base *= base
            exponent >>= 1
            if exponent & 1 != 0:
                result *= base
        return result

    @boundary
    def _of_any_integers(self, base: int, exponent: int) -> object:
        if exponent < 0 or not fits_word(exponent):
            return _total_power(_widen(base), _widen(exponent))
        if (base.bit_length() - 1) * exponent > MAX_BITS:
            return arithmetic_error(self.world, "The power is too large.")
        return 1 << exponent if base == 2 else base**exponent

    def of_floats(self, base: float, exponent: float) -> float:
        if exponent == 2.0:
            return base * base
        if not self.rare.taken:
            try:
                return math.pow(base, exponent)
            except Exception:
                self.rare.enter()
        return _total_power(base, exponent)


@pure
def _total_power(base: float, exponent: float) -> float:
    """IEEE's `pow`, which has a result wherever Python's raises."""
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        if base < 0 and not exponent.is_integer():
            return math.nan
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf


@specializing
def power(site: Power, base: int | float, exponent: int | float) -> object:
    return _by_kind(base, exponent, site.of_integers, site.of_floats)


@inline
def _less(left: float, right: float) -> bool:
    return left < right


@inline
def _at_most(left: float, right: float) -> bool:
    return left <= right


@inline
def _greater(left: float, right: float) -> bool:
    return left > right


@inline
def _at_least(left: float, right: float) -> bool:
    return left >= right


class _FloatComparison(Node):
    def __init__(self, world: World, holds: Operation) -> None:
        self.world = world
        self.holds = holds
        self.unordered = BranchProfile()

    def compare(self, left: float, right: float) -> Any:
        if left != left or right != right:
            self.unordered.enter()
            return self.world.error("Errors.Common.Incomparable_Values.Error", left, right)
        return self.holds(left, right)


class _MixedComparison(Node):
    """As for `==`, an integer is rounded to a float if it fits 64 bits, and is otherwise compared exactly."""

    def __init__(self, compare: Operation) -> None:
        self.compare = compare
        self.huge = BranchProfile()

    def left(self, left: int, right: float) -> Any:
        if fits_word(left):
            return self.compare(float(left), right)
        self.huge.enter()
        return self.compare(left, right)

    def right(self, left: float, right: int) -> Any:
        if fits_word(right):
            return self.compare(left, float(right))
        self.huge.enter()
        return self.compare(left, right)


def _comparison(world: World, left: object, right: object, holds: Operation) -> Operation:
    """With a NaN, a float receiver gives an error and an integer receiver gives False."""
    if left is int:
        return holds if right is int else _MixedComparison(holds).left
    compare = _FloatComparison(world, holds).compare
    return compare if right is float else _MixedComparison(compare).right


@specializing
def less(world: World, left: int | float, right: int | float) -> object:
    return _comparison(world, left, right, _less)


@specializing
def at_most(world: World, left: int | float, right: int | float) -> object:
    return _comparison(world, left, right, _at_most)


@specializing
def greater(world: World, left: int | float, right: int | float) -> object:
    return _comparison(world, left, right, _greater)


@specializing
def at_least(world: World, left: int | float, right: int | float) -> object:
    return _comparison(world, left, right, _at_least)


class _Choice(Node):
    """The left operand if a comparison holds, else the right. Only its operator can compare with a non-number."""

    def __init__(self, world: World, operator: str, holds: Operation, left: object, right: object) -> None:
        self.world = world
        self.operator = operator
        self.compare = _comparison(world, left, right, holds) if right in (int, float) else self._send

    def choose(self, left: Any, right: Any) -> Any:
        verdict = self.compare(left, right)
        if type(verdict) is bool:
            return left if verdict else right
        if type(verdict) is Warned:
            return with_warnings(left if verdict.value else right, verdict.warnings)
        return verdict

    @boundary
    def _send(self, left: object, right: object) -> object:
        return self.world.invoke(left, self.operator, right)


@inline
def _smaller(left: int, right: int) -> int:
    return min(left, right)


@inline
def _larger(left: int, right: int) -> int:
    return max(left, right)


@specializing
def minimum(world: World, left: int | float, right: object) -> object:
    return _smaller if left is right is int else _Choice(world, "<", _less, left, right).choose


@specializing
def maximum(world: World, left: int | float, right: object) -> object:
    return _larger if left is right is int else _Choice(world, ">", _greater, left, right).choose
