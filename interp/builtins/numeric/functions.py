"""The elementary functions. Where Python's would raise, these give IEEE's NaN or infinity."""

from __future__ import annotations

import math

from interp.builtins.numeric.arithmetic import to_float
from interp.framework.directives import ieee_root, inline
from interp.nodes.primitives import builtin

_LARGEST_EXPONENT = 709.782712893384
_LARGEST_HYPERBOLIC = 710.4758600739439


@builtin
@inline
def is_nan(number: int | float) -> bool:
    return type(number) is float and math.isnan(number)


@builtin
@inline
def is_infinite(number: int | float) -> bool:
    return type(number) is float and math.isinf(number)


@builtin
@inline
def is_finite(number: int | float) -> bool:
    return type(number) is int or math.isfinite(number)


@builtin
@inline
def sqrt(number: int | float) -> float:
    return ieee_root(to_float(number))


@builtin
@inline
def exp(number: int | float) -> float:
    x = to_float(number)
    return math.inf if x > _LARGEST_EXPONENT else math.exp(x)


@builtin
@inline
def ln(number: int | float) -> float:
    x = to_float(number)
    if x > 0.0:
        return math.log(x)
    return -math.inf if x == 0.0 else math.nan


@inline
def _angle(number: float) -> float:
    x = to_float(number)
    return math.nan if math.isinf(x) else x


@builtin
@inline
def sin(number: int | float) -> float:
    return math.sin(_angle(number))


@builtin
@inline
def cos(number: int | float) -> float:
    return math.cos(_angle(number))


@builtin
@inline
def tan(number: int | float) -> float:
    return math.tan(_angle(number))


@builtin
@inline
def atan(number: int | float) -> float:
    return math.atan(to_float(number))


@builtin
@inline
def asin(number: int | float) -> float:
    x = to_float(number)
    return math.asin(x) if -1.0 <= x <= 1.0 else math.nan


@builtin
@inline
def acos(number: int | float) -> float:
    x = to_float(number)
    return math.acos(x) if -1.0 <= x <= 1.0 else math.nan


@builtin
@inline
def atan_2(rise: int | float, run: int | float) -> float:
    return math.atan2(to_float(rise), to_float(run))


@builtin
@inline
def sinh(number: int | float) -> float:
    x = to_float(number)
    return x * math.inf if abs(x) > _LARGEST_HYPERBOLIC else math.sinh(x)


@builtin
@inline
def cosh(number: int | float) -> float:
    x = to_float(number)
    return math.inf if abs(x) > _LARGEST_HYPERBOLIC else math.cosh(x)


@builtin
@inline
def tanh(number: int | float) -> float:
    return math.tanh(to_float(number))
