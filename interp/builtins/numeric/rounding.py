"""Floats to integers, and numbers to a count of decimal places."""

from __future__ import annotations

import math

from interp.builtins.numeric.arithmetic import Guarded, arithmetic_error
from interp.builtins.printing.floats import float_text
from interp.builtins.printing.integers import integer_text
from interp.framework.directives import boundary, ieee_divide, inline
from interp.nodes.primitives import builtin

_MAX_PLACES = 15
_MAX_MAGNITUDE = 99_999_999_999_999
_WHOLE_FLOATS = 2.0**52  # from here on a float has no fraction


class Rounding(Guarded):
    def refuse(self, method: str, number: float, places: int) -> object:
        self.rare.enter()
        return self._error(method, number, places)

    @boundary
    def _error(self, method: str, number: float, places: int) -> object:
        text = integer_text(number) if type(number) is int else float_text(number)
        if type(number) is float and not math.isfinite(number):
            return arithmetic_error(self.world, f"`{method}` cannot accept {text}")
        subject, limit = ("values", _MAX_MAGNITUDE)
        if abs(places) > _MAX_PLACES:
            subject, limit, text = "decimal places", _MAX_PLACES, integer_text(places)
        message = f"`round` can only accept {subject} between {-limit} and {limit} (inclusive), but was {text}."
        return self.world.illegal_argument(message)


@builtin
@inline
def unchanged(number: int) -> int:
    return number


@builtin
@inline
def floor(site: Rounding, number: float) -> object:
    return math.floor(number) if math.isfinite(number) else site.refuse("floor", number, 0)


@builtin
@inline
def ceil(site: Rounding, number: float) -> object:
    return math.ceil(number) if math.isfinite(number) else site.refuse("ceil", number, 0)


@builtin
@inline
def truncate(site: Rounding, number: float) -> object:
    return math.trunc(number) if math.isfinite(number) else site.refuse("truncate", number, 0)


@inline
def _is_past_half(excess: float, below: int, to_even: bool) -> bool:
    """Whether a magnitude goes up from `below` units, given how far it lies beyond the midpoint."""
    return excess > 0.0 or (excess == 0.0 and (not to_even or below & 1 != 0))


@builtin
@inline
def round_integer(site: Rounding, number: int, places: int, to_even: bool) -> object:
    if abs(number) > _MAX_MAGNITUDE or abs(places) > _MAX_PLACES:
        return site.refuse("round", number, places)
    if places >= 0:
        return number
    unit = int(math.pow(10.0, float(-places)))
    units = abs(number) // unit
    if _is_past_half(float(abs(number) % unit - unit // 2), units, to_even):
        units += 1
    return units * unit if number > 0 else -units * unit


@builtin
@inline
def round_float(site: Rounding, number: float, places: int, to_even: bool) -> object:
    """The float nearest to a midpoint counts as that midpoint, so 3.1415 goes to 3.142 though it is a little less."""
    size = abs(number)
    if not size <= float(_MAX_MAGNITUDE) or abs(places) > _MAX_PLACES:
        return site.refuse("round", number, places)
    scale = math.pow(10.0, float(abs(places)))
    scaled = size * scale if places >= 0 else ieee_divide(size, scale)
    if places > 0 and scaled >= _WHOLE_FLOATS:
        return number
    units = int(scaled)
    half = float(units) + 0.5
    if _is_past_half(size - (ieee_divide(half, scale) if places >= 0 else half * scale), units, to_even):
        units += 1
    if number < 0.0:
        units = -units
    return ieee_divide(float(units), scale) if places > 0 else units * int(scale)
