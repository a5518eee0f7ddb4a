"""The builtins on what an Enso `Decimal` holds in its private field.

Each computes the usual case on short decimals, and leaves the rest to `long_decimals`, which defines the result.
"""

from __future__ import annotations

import math
from decimal import Decimal

from interp.builtins.numeric import long_decimals as long
from interp.builtins.numeric.parsing import short_digits, sign_length
from interp.builtins.numeric.short_decimals import (
    LIMIT,
    Short,
    can_pad,
    count_digits,
    lengthened,
    nearest,
    padded,
    rounded_magnitude,
    shortened,
)
from interp.builtins.printing.floats import float_text
from interp.builtins.printing.integers import decimal_of
from interp.builtins.printing.powers import MOST_DIGITS, ten_to
from interp.framework.directives import (
    fits_word,
    ieee_divide,
    inline,
    order_of,
    truncated_quotient,
    truncated_remainder,
)
from interp.nodes.primitives import builtin
from interp.nodes.world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SURELY_SHORT = 0.99 * LIMIT
_EXACT_AS_FLOAT = 2**53
_MOST_PLAIN_PLACES = 6
"""With more, a small number is written with an exponent."""


def _at_length(operation: Any, *arguments: Any) -> Any:
    result = operation(*map(lengthened, arguments))
    return shortened(result) if type(result) is Decimal else result


@inline
def _common_scale(left: Any, right: Any) -> int:
    """One at which both are short, or else -1."""
    if type(left) is Short and type(right) is Short:
        scale = max(left.scale, right.scale)
        if can_pad(left, scale) and can_pad(right, scale):
            return scale
    return -1


@builtin
@inline
def from_text(world: World, text: str) -> object:
    digits, places = short_digits(text)
    if digits < 0:
        return _at_length(long.from_text, world, text)
    return Short(-digits if sign_length(text) > 0 else digits, places)


@builtin
@inline
def from_integer(number: int) -> object:
    return Short(number, 0) if fits_word(number) and -LIMIT < number < LIMIT else decimal_of(number)


@builtin
@inline
def from_float(world: World, number: float) -> object:
    return from_text(world, float_text(number)) if math.isfinite(number) else _no_decimal(world, number)


def _no_decimal(world: World, number: float) -> object:
    return world.illegal_argument(f"Cannot convert {float_text(number)} to a Decimal.")


@builtin
@inline
def to_precision(number: Short | Decimal, digits: int, to_even: bool) -> object:
    if type(number) is Short:
        scale = number.scale - (count_digits(number) - digits)
        if digits == 0 or scale >= number.scale:
            return number
        if scale >= 0:
            magnitude = rounded_magnitude(number, scale, to_even)
            if magnitude < ten_to(digits):
                return Short(-magnitude if number.unscaled < 0 else magnitude, scale)
    return _at_length(long.to_precision, number, digits, to_even)


@builtin
@inline
def add(left: Short | Decimal, right: Short | Decimal) -> object:
    scale = _common_scale(left, right)
    if scale >= 0:
        total = padded(left, scale) + padded(right, scale)
        if abs(total) < LIMIT:
            return Short(total, scale)
    return _at_length(long.add, left, right)


@builtin
@inline
def subtract(left: Short | Decimal, right: Short | Decimal) -> object:
    return add(left, Short(-right.unscaled, right.scale) if isinstance(right, Short) else long.negate(right))


@builtin
@inline
def multiply(left: Short | Decimal, right: Short | Decimal) -> object:
    if type(left) is Short and type(right) is Short and left.scale + right.scale <= MOST_DIGITS:
        if abs(float(left.unscaled) * float(right.unscaled)) < _SURELY_SHORT:
            return Short(left.unscaled * right.unscaled, left.scale + right.scale)
    return _at_length(long.multiply, left, right)


@builtin
@inline
def divide(world: World, left: Short | Decimal, right: Short | Decimal, digits: int, to_even: bool) -> object:
    if type(left) is Short and type(right) is Short and digits <= MOST_DIGITS and 0 < abs(right.unscaled) < LIMIT // 10:
        divisor, limit = abs(right.unscaled), ten_to(digits if digits > 0 else MOST_DIGITS)
        whole, rest, scale = abs(left.unscaled) // divisor, abs(left.unscaled) % divisor, left.scale - right.scale
        while rest != 0 and whole < limit // 10:
            whole, rest, scale = whole * 10 + rest * 10 // divisor, rest * 10 % divisor, scale + 1
        whole = nearest(whole, rest, divisor, to_even)
        if 0 <= scale <= MOST_DIGITS and whole < limit and (rest == 0 or digits > 0):
            return Short(whole if (left.unscaled < 0) == (right.unscaled < 0) else -whole, scale)
    return _at_length(long.divide, world, left, right, digits, to_even)


@builtin
@inline
def quotient(world: World, left: Short | Decimal, right: Short | Decimal) -> object:
    scale = _common_scale(left, right)
    if scale >= 0 and padded(right, scale) != 0:
        return Short(truncated_quotient(padded(left, scale), padded(right, scale)), 0)
    return _at_length(long.quotient, world, left, right)


@builtin
@inline
def remainder(world: World, left: Short | Decimal, right: Short | Decimal) -> object:
    scale = _common_scale(left, right)
    if scale >= 0 and padded(right, scale) != 0:
        return Short(truncated_remainder(padded(left, scale), padded(right, scale)), scale)
    return _at_length(long.remainder, world, left, right)


@builtin
@inline
def power(world: World, base: Short | Decimal, exponent: int) -> object:
    if type(base) is Short and 0 <= exponent <= MOST_DIGITS and base.scale * exponent <= MOST_DIGITS:
        product, done = 1, 0
        while done < exponent and 0.0 < abs(float(product) * float(base.unscaled)) < _SURELY_SHORT:
            product, done = product * base.unscaled, done + 1
        if done == exponent:
            return Short(product, base.scale * exponent)
    return _at_length(long.power, world, base, exponent)


@builtin
@inline
def negate(number: Short | Decimal) -> object:
    return Short(-number.unscaled, number.scale) if isinstance(number, Short) else long.negate(number)


@builtin
@inline
def sign(number: Short | Decimal) -> int:
    return order_of(number.unscaled, 0) if isinstance(number, Short) else _compare_long(number, 0)


@builtin
@inline
def compare(left: Short | Decimal, right: Short | Decimal) -> int:
    scale = _common_scale(left, right)
    return order_of(padded(left, scale), padded(right, scale)) if scale >= 0 else _compare_long(left, right)


def _compare_long(left: Any, right: Any) -> int:
    return order_of(lengthened(left), lengthened(right))


@builtin
@inline
def round_to(number: Short | Decimal, places: int, to_even: bool) -> object:
    if type(number) is not Short or places < 0:
        return _at_length(long.round_to, number, places, to_even)
    scale = min(places, number.scale)
    magnitude = rounded_magnitude(number, scale, to_even)
    while scale > 0 and magnitude % 10 == 0:
        magnitude, scale = magnitude // 10, scale - 1
    return Short(-magnitude if number.unscaled < 0 else magnitude, scale)


@builtin
@inline
def with_scale(world: World, number: Short | Decimal, new_scale: int) -> object:
    if type(number) is Short and new_scale >= number.scale and can_pad(number, new_scale):
        return Short(padded(number, new_scale), new_scale)
    return _at_length(long.with_scale, world, number, new_scale)


@builtin
@inline
def floor(number: Short | Decimal) -> int:
    return number.unscaled // ten_to(number.scale) if isinstance(number, Short) else long.floor(number)


@builtin
@inline
def ceil(number: Short | Decimal) -> int:
    return -(-number.unscaled // ten_to(number.scale)) if isinstance(number, Short) else long.ceil(number)


@builtin
@inline
def to_float(number: Short | Decimal) -> float:
    """If both are exact as floats, their quotient is rounded correctly."""
    if type(number) is Short and abs(number.unscaled) < _EXACT_AS_FLOAT:
        return ieee_divide(float(number.unscaled), float(ten_to(number.scale)))
    return _long_to_float(number)


def _long_to_float(number: Any) -> float:
    return float(lengthened(number))


@builtin
@inline
def precision(number: Short | Decimal) -> int:
    return count_digits(number) if isinstance(number, Short) else long.precision(number)


@builtin
@inline
def scale(number: Short | Decimal) -> int:
    return number.scale if isinstance(number, Short) else long.scale(number)


@builtin
@inline
def unscaled(number: Short | Decimal) -> int:
    return number.unscaled if isinstance(number, Short) else long.unscaled(number)


@builtin
@inline
def to_text(number: Short | Decimal) -> str:
    if type(number) is not Short or number.scale > _MOST_PLAIN_PLACES:
        return _long_to_text(number)
    if number.scale == 0:
        return str(number.unscaled)
    magnitude, unit = abs(number.unscaled), ten_to(number.scale)
    text = str(magnitude // unit) + "." + str(magnitude % unit + unit)[1:]  # a leading 1 keeps the zeros after it
    return "-" + text if number.unscaled < 0 else text


def _long_to_text(number: Any) -> str:
    return str(lengthened(number))


@builtin
def to_plain_text(number: Short | Decimal) -> str:
    return f"{lengthened(number):f}"
