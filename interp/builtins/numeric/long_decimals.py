"""Decimal arithmetic on the host's `decimal.Decimal`, for numbers of any length.

Values are always finite, and zero has no sign. Nothing is rounded unless a precision is given.
"""

from __future__ import annotations

import decimal
import math
from decimal import Context, Decimal
from functools import lru_cache

from interp.builtins.numeric.arithmetic import MAX_BITS, arithmetic_error
from interp.builtins.numeric.parsing import parse_error
from interp.builtins.printing.integers import exact_context, read_integer
from interp.nodes.world import World

_EXACT = exact_context()
_MAX_SCALE = 2**31 - 1
_MAX_EXPONENT = 999_999_999
_MAX_DIGITS = int(MAX_BITS * math.log10(2))
_SHORT = 1000
_ENDLESS = (
    "Non-terminating decimal expansion; no exact representable decimal result. "
    "Please use `.divide` with an explicit `Math_Context` to limit the numeric precision."
)


def _unsigned_zero(number: Decimal) -> Decimal:
    return number or number.copy_abs()


def _unit(scale: int) -> Decimal:
    return Decimal((0, (1,), -scale))


def _rounding(to_even: bool) -> str:
    return decimal.ROUND_HALF_EVEN if to_even else decimal.ROUND_HALF_UP


@lru_cache(maxsize=64)
def _context(digits: int, to_even: bool) -> Context:
    """Arithmetic to so many significant digits, where 0 means all."""
    return Context(min(digits, _MAX_DIGITS), _rounding(to_even), _EXACT.Emin, _EXACT.Emax) if digits else _EXACT


def from_text(world: World, text: str) -> object:
    spelling = text.strip()
    try:
        if not spelling.strip("+-.0123456789Ee"):
            number = Decimal(spelling)
            if ("e" not in spelling and "E" not in spelling) or abs(scale(number)) <= _MAX_SCALE:
                return _unsigned_zero(number)
    except decimal.InvalidOperation:
        pass
    return parse_error(world, text)


def to_precision(number: Decimal, digits: int, to_even: bool) -> object:
    return _context(digits, to_even).plus(number)


def add(left: Decimal, right: Decimal) -> object:
    return _EXACT.add(left, right)


def multiply(left: Decimal, right: Decimal) -> object:
    return _unsigned_zero(_EXACT.multiply(left, right))


def divide(world: World, left: Decimal, right: Decimal, digits: int, to_even: bool) -> object:
    if not right:
        return arithmetic_error(world, "Division by zero")
    if digits:
        return _unsigned_zero(_context(digits, to_even).divide(left, right))
    # A divisor has fewer than four factors of two or five per digit, and each adds at most a digit to a quotient.
    quotient = _context(precision(left) + 4 * precision(right), False).divide(left, right)
    return _unsigned_zero(quotient) if _EXACT.multiply(quotient, right) == left else arithmetic_error(world, _ENDLESS)


def quotient(world: World, left: Decimal, right: Decimal) -> object:
    if not right:
        return arithmetic_error(world, "Division by zero")
    return _unsigned_zero(_EXACT.divide_int(left, right))


def remainder(world: World, left: Decimal, right: Decimal) -> object:
    if not right:
        return arithmetic_error(world, "Division by zero")
    return _unsigned_zero(_EXACT.remainder(left, right))


def power(world: World, base: Decimal, exponent: int) -> object:
    if not 0 <= exponent <= _MAX_EXPONENT:
        return arithmetic_error(world, f"The exponent must be between 0 and {_MAX_EXPONENT}")
    coefficient = abs(unscaled(base))
    if abs(scale(base)) * exponent > _MAX_SCALE or math.log10(coefficient or 1) * exponent > _MAX_DIGITS:
        return arithmetic_error(world, "The power is too large")
    if not exponent:
        return Decimal(1)
    return _EXACT.power(base, exponent) if base else _EXACT.scaleb(0, -scale(base) * exponent)


def negate(number: Decimal) -> Decimal:
    return _EXACT.minus(number)


def round_to(number: Decimal, places: int, to_even: bool) -> object:
    """The result has no zeros at the end of its fraction."""
    if places < scale(number):
        number = number.quantize(_unit(places), _rounding(to_even), _EXACT)
    shortest = _EXACT.normalize(number)
    if scale(shortest) < 0 and shortest.adjusted() < _SHORT:
        shortest = _EXACT.quantize(shortest, _unit(0))
    return _unsigned_zero(shortest)


def with_scale(world: World, number: Decimal, new_scale: int) -> object:
    if abs(new_scale) > _MAX_DIGITS:
        return arithmetic_error(world, "The scale is out of range")
    rescaled = _EXACT.quantize(number, _unit(new_scale))
    return rescaled if rescaled == number else arithmetic_error(world, "Rounding necessary")


def _integer(whole: Decimal) -> int:
    return int(whole) if whole.adjusted() < _SHORT else read_integer(f"{whole:f}")


def floor(number: Decimal) -> int:
    return _integer(number.to_integral_value(decimal.ROUND_FLOOR, _EXACT))


def ceil(number: Decimal) -> int:
    return _integer(number.to_integral_value(decimal.ROUND_CEILING, _EXACT))


def precision(number: Decimal) -> int:
    return len(number.as_tuple().digits)


def scale(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)


def unscaled(number: Decimal) -> int:
    return _integer(_EXACT.scaleb(number, scale(number)))
