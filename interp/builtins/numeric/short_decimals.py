"""A decimal of up to 18 digits as two words, which machine code computes with. Any other is a `decimal.Decimal`."""

from __future__ import annotations

from decimal import Decimal

from interp.builtins.printing.integers import exact_context
from interp.builtins.printing.powers import MOST_DIGITS, ten_to
from interp.framework.directives import inline
from interp.framework.records import Record, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LIMIT = 10**MOST_DIGITS

_EXACT = exact_context()


@record
class Short(Record):
    """Its unscaled value is below `LIMIT` in magnitude, and its scale is from 0 to `MOST_DIGITS`."""

    unscaled: int
    scale: int

    has_identity = False


def shortened(number: Decimal) -> object:
    """What an Enso `Decimal` holds for a number."""
    text = str(number)
    if len(text) <= MOST_DIGITS + 2 and "E" not in text and number.is_finite():
        whole, _, fraction = text.partition(".")
        if abs(unscaled := int(whole + fraction)) < LIMIT:
            return Short(unscaled, len(fraction))
    return number


def lengthened(value: Any) -> Any:
    """The `decimal.Decimal` for a short one. Anything else is unchanged."""
    return _EXACT.scaleb(value.unscaled, -value.scale) if type(value) is Short else value


@inline
def can_pad(number: Any, scale: int) -> bool:
    """Whether it stays short at a scale that is no less than its own."""
    return scale <= MOST_DIGITS and abs(number.unscaled) < ten_to(MOST_DIGITS - scale + number.scale)


@inline
def padded(number: Any, scale: int) -> int:
    return number.unscaled * ten_to(scale - number.scale)


@inline
def rounded_magnitude(number: Short, scale: int, to_even: bool) -> int:
    """Unscaled, at a scale from 0 to its own."""
    unit = ten_to(number.scale - scale)
    return nearest(abs(number.unscaled) // unit, abs(number.unscaled) % unit, unit, to_even)


@inline
def nearest(whole: int, rest: int, unit: int, to_even: bool) -> int:
    """The integer nearest to `whole + rest / unit`."""
    return whole + 1 if 2 * rest > unit or (2 * rest == unit and (whole & 1 == 1 or not to_even)) else whole


@inline
def count_digits(number: Short) -> int:
    count = 1
    while abs(number.unscaled) >= ten_to(count):
        count += 1
    return count
