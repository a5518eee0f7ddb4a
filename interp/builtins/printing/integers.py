"""Integers to and from digits, at any size.

CPython's own conversions take quadratic time, and refuse more than 4,300 digits. Longer numbers are cut in
halves here, so that the work is done by fast multiplication.
"""

from __future__ import annotations

from interp.framework.directives import fits_word, inline, pure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decimal import Context, Decimal

_DIRECT_DIGITS = 2000
_DIRECT_BITS = 8192


@inline
def integer_text(number: int) -> str:
    if fits_word(number):
        return str(number)
    return _long_text(number)


@pure
def _long_text(number: int) -> str:
    return str(number if number.bit_length() <= _DIRECT_BITS else decimal_of(number))


def exact_context() -> Context:
    """Decimal arithmetic that never rounds."""
    import decimal

    return decimal.Context(prec=decimal.MAX_PREC, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)


def decimal_of(number: int) -> Decimal:
    import decimal

    if number.bit_length() <= _DIRECT_BITS:
        return decimal.Decimal(number)
    exact = exact_context()
    weights = [decimal.Decimal(1 << _DIRECT_BITS)]
    while _DIRECT_BITS << len(weights) < number.bit_length():
        weights.append(exact.multiply(weights[-1], weights[-1]))

    def convert(part: int, level: int) -> Decimal:
        if level < 0:
            return decimal.Decimal(part)
        bits = _DIRECT_BITS << level
        high, low = convert(part >> bits, level - 1), convert(part & (1 << bits) - 1, level - 1)
        return exact.fma(high, weights[level], low)

    return convert(number, len(weights) - 1)


def read_integer(text: str, radix: int = 10) -> int:
    """The value of digits with an optional sign. Raises ValueError for anything else."""
    digits = text[1:] if text.startswith(("-", "+")) else text
    if not digits.isalnum() or not 2 <= radix <= 36:
        raise ValueError(text)
    magnitude = _read_digits(digits, radix, {})
    return -magnitude if text[0] == "-" else magnitude


def _read_digits(digits: str, radix: int, weights: dict[int, int]) -> int:
    if len(digits) <= _DIRECT_DIGITS or radix & radix - 1 == 0:
        return int("00" + digits, radix)  # the zeros keep Python from taking `0x` for a prefix
    half = len(digits) // 2
    if half not in weights:
        weights[half] = radix**half
    return _read_digits(digits[:-half], radix, weights) * weights[half] + _read_digits(digits[-half:], radix, weights)
