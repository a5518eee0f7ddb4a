"""Floats as text."""

from __future__ import annotations

from interp.framework.directives import inline, pure

_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


@inline
def float_text(number: float) -> str:
    """Java's `Double.toString`: the shortest digits that read back, plain from 0.001 up to 10^7, else scientific."""
    return repr(number) if 0.001 <= abs(number) < 1e7 or number == 0 else _scientific(number)


@pure
def _scientific(number: float) -> str:
    text = repr(number)
    if text in _NOT_FINITE:
        return _NOT_FINITE[text]
    digits = text.partition("e")[0].replace(".", "").strip("-0")
    if len(digits) == 1:
        # Two digits are always shown, and for the smallest subnormals the nearest second digit is not a zero.
        mantissa, _, exponent = f"{number:.1e}".partition("e")
        return f"{mantissa}E{int(exponent)}"
    exponent = f"{number:.{len(digits) - 1}e}".partition("e")[2]
    return f"{'-' if number < 0 else ''}{digits[0]}.{digits[1:]}E{int(exponent)}"
