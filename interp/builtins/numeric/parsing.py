"""Integers and floats from text."""

from __future__ import annotations

import math

from interp.builtins.printing.integers import read_integer
from interp.builtins.printing.powers import ten_to
from interp.framework.arrays import peek
from interp.framework.directives import code_point, ieee_divide, inline, wrapping_add, wrapping_multiply
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.vectors import vector_of

_DIGITS_IN_FLOAT, _LARGEST_RADIX, _LOWER_CASE = 15, 36, 0x20
_DIGITS_IN_WORD = vector_of([0, 0, *[int(62 / math.log2(radix)) for radix in range(2, _LARGEST_RADIX + 1)]])
"""For each radix."""


@inline
def parse_error(world: World, text: str) -> object:
    return world.error_of("Data.Numbers.Number_Parse_Error.Error", (text,))


@inline
def sign_length(text: str) -> int:
    return 1 if len(text) > 0 and code_point(text, 0) == ord("-") else 0


@inline
def _digits_between(text: str, start: int, end: int, number: int, radix: int = 10) -> int:
    """`number` followed by these digits, which must fit 64 bits; or -1 if any is not one."""
    while start < end:
        digit = code_point(text, start) - ord("0")
        if radix > 10 and digit > 9:
            digit = (digit + ord("0") | _LOWER_CASE) - ord("a")
            digit = digit + 10 if digit >= 0 else -1
        if not 0 <= digit < radix:
            return -1
        number = wrapping_add(wrapping_multiply(number, radix), digit)
        start += 1
    return number


@builtin
@inline
def integer(world: World, text: str, radix: int) -> object:
    if text.isascii() and 2 <= radix <= _LARGEST_RADIX:
        start = sign_length(text)
        if start < len(text) <= peek(_DIGITS_IN_WORD.items, radix):
            number = _digits_between(text, start, len(text), 0, radix)
            if number >= 0:
                return -number if start > 0 else number
            if code_point(text, 0) != ord("+"):
                return parse_error(world, text)
    return _integer(world, text, radix)


def _integer(world: World, text: str, radix: int) -> object:
    try:
        return read_integer(text, radix)
    except ValueError:
        return parse_error(world, text)


@builtin
@inline
def plain_float(text: str) -> object:
    """The value of digits with at most a minus and a point. Any other text gives Nothing: it needs a pattern."""
    digits, places = short_digits(text)
    if digits < 0:
        return _plain_float(text)
    # The digits and the power of ten are both exact as floats, so their quotient is rounded correctly.
    number = ieee_divide(float(digits), float(ten_to(places)))
    return -number if sign_length(text) > 0 else number


@inline
def short_digits(text: str) -> tuple[int, int]:
    """A few digits with at most a minus and a point, as one number, and how many follow the point. Otherwise -1."""
    if text.isascii() and len(text) <= _DIGITS_IN_FLOAT:
        start, point = sign_length(text), text.find(".")
        whole = _digits_between(text, start, len(text) if point < 0 else point, 0)
        if whole >= 0 and start < len(text) and start != point:
            places = 0 if point < 0 else len(text) - point - 1
            return _digits_between(text, len(text) - places, len(text), whole), places
    return -1, 0


def _plain_float(text: str) -> object:
    if text.strip("-.0123456789"):
        return None
    try:
        return float(text)
    except ValueError:
        return None
