"""Arithmetic and comparison of numbers.

Integers are Python's. Compiled code holds them in 64 bits until one overflows there, and from then on has
both paths.
"""

from __future__ import annotations

from interp.framework.directives import ieee_divide, inline, truncated_quotient, truncated_remainder
from interp.framework.nodes import BranchProfile
from interp.nodes.primitives import builtin
from interp.nodes.world import World


@builtin
@inline
def add(left: int | float, right: int | float) -> object:
    return left + right


@builtin
@inline
def subtract(left: int | float, right: int | float) -> object:
    return left - right


@builtin
@inline
def multiply(left: int | float, right: int | float) -> object:
    return left * right


@builtin
@inline
def divide(left: int | float, right: int | float) -> float:
    return ieee_divide(float(left), float(right))


@builtin
@inline
def quotient(world: World, by_zero: BranchProfile, left: int, right: int) -> object:
    if right == 0:
        by_zero.enter()
        return world.error("Errors.Common.Arithmetic_Error.Error", "Cannot divide by zero.")
    return truncated_quotient(left, right)


@builtin
@inline
def remainder(world: World, by_zero: BranchProfile, left: int, right: int) -> object:
    if right == 0:
        by_zero.enter()
        return world.error("Errors.Common.Arithmetic_Error.Error", "Cannot divide by zero.")
    return truncated_remainder(left, right)


@builtin
@inline
def negate(number: int | float) -> object:
    return -number


@builtin
@inline
def less(left: int | float, right: int | float) -> bool:
    return left < right


@builtin
@inline
def at_most(left: int | float, right: int | float) -> bool:
    return left <= right


@builtin
@inline
def greater(left: int | float, right: int | float) -> bool:
    return left > right


@builtin
@inline
def at_least(left: int | float, right: int | float) -> bool:
    return left >= right
