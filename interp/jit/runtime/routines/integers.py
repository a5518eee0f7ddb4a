"""Routines for integers that have just outgrown a word, as in `a * b % m`. None boxes a word."""

from __future__ import annotations

from interp.framework.directives import inline, wrapping_add, wrapping_multiply
from interp.framework.memory import WORD
from interp.jit.machine.llvm import I32, I64, POINTER
from interp.jit.runtime import cpython
from interp.jit.runtime.routines.raw import Foreign, Integer, Symbol, half_at, routine, set_half, set_word, word_at

_from_bytes = Foreign("_PyLong_FromByteArray", POINTER, POINTER, I64, I32, I32)
_box = Foreign("box_integer", POINTER, I64)
_two_words = Symbol("two_words")
_LOW_HALF = 0xFFFFFFFF
_DIGIT = 1 << 30

NEGATIVE, UNSIGNED, WIDER = range(3)
"""The breadth of an integer: below 0, below 2^64, or neither."""


@inline
def _size(number: Integer) -> tuple[int, bool]:
    """How many digits it has, and whether it is negative."""
    size = word_at(number + cpython.SIZE)
    return (size >> 3, size & 2 != 0) if cpython.INT_HAS_TAG else (abs(size), size < 0)


@inline
def _digit(number: Integer, index: int) -> int:
    return half_at(number + cpython.INT_DIGITS + 4 * index)


@routine()
def breadth(number: Integer) -> int:
    count, is_negative = _size(number)
    if is_negative:
        return NEGATIVE
    return UNSIGNED if count < 3 or (count == 3 and _digit(number, 2) < 16) else WIDER


@routine()
def signs_agree(left: Integer, right: Integer) -> bool:
    return _size(left)[1] == _size(right)[1]


@routine()
def low_word(number: Integer) -> int:
    """The last 64 bits of its two's complement."""
    count, is_negative = _size(number)
    word = _digit(number, 0) if count > 0 else 0
    if count > 1:
        word |= _digit(number, 1) * _DIGIT
    if count > 2:
        word |= wrapping_multiply(_digit(number, 2), _DIGIT * _DIGIT)
    return wrapping_multiply(word, -1) if is_negative else word


@routine()
def unsigned_integer(word: int) -> Integer:
    """For a negative word. The box of any large one is new, and has three digits."""
    number = _box(_DIGIT * _DIGIT)
    if number != 0:
        set_half(number + cpython.INT_DIGITS, word & _DIGIT - 1)
        set_half(number + cpython.INT_DIGITS + 4, word >> 30 & _DIGIT - 1)
        set_half(number + cpython.INT_DIGITS + 8, word >> 60 & 15)
    return number


@routine()
def product_of_words(left: int, right: int) -> Integer:
    """The high word comes from the products of the halves."""
    left_low, left_high, right_low, right_high = left & _LOW_HALF, left >> 32, right & _LOW_HALF, right >> 32
    first = left_high * right_low + (wrapping_multiply(left_low, right_low) >> 32 & _LOW_HALF)
    second = left_low * right_high + (first & _LOW_HALF)
    set_word(_two_words(), wrapping_multiply(left, right))
    set_word(_two_words() + WORD, left_high * right_high + (first >> 32) + (second >> 32))
    return _from_bytes(_two_words(), 2 * WORD, 1, 1)


@routine()
def remainder_by_word(number: Integer, divisor: int) -> int:
    """The remainder with the number's sign, for a divisor from 1 to below 2^62. It takes in one digit at a time.

    The quotient of each step has 30 bits at most, so an estimate in floating point is out by 1 at most.
    """
    index, is_negative = _size(number)
    inverse, rest = 1.0 / float(divisor), 0
    while index > 0:
        index -= 1
        digit = _digit(number, index)
        quotient = int((float(rest) * _DIGIT + float(digit)) * inverse)
        rest = wrapping_add(wrapping_multiply(rest, _DIGIT) | digit, wrapping_multiply(quotient, -divisor))
        rest += (rest >> 63 & divisor) - (divisor - 1 - rest >> 63 & divisor)
    return -rest if is_negative else rest
