"""Integers as two's-complement bit strings of unlimited length."""

from __future__ import annotations

from interp.builtins.numeric.arithmetic import MAX_BITS, Guarded
from interp.framework.directives import fits_word, inline
from interp.framework.nodes import ConditionProfile
from interp.nodes.primitives import builtin, specializing
from interp.nodes.sites import Place


@builtin
@inline
def conjunction(left: int, right: int) -> int:
    return left & right


@builtin
@inline
def disjunction(left: int, right: int) -> int:
    return left | right


@builtin
@inline
def difference(left: int, right: int) -> int:
    return left ^ right


@builtin
@inline
def complement(number: int) -> int:
    return ~number


@builtin
@inline
def fits_in_long(number: int) -> bool:
    return fits_word(number)


class Shift(Guarded):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.negative = ConditionProfile()

    def left(self, number: int, amount: int) -> object:
        if self.negative.test(amount < 0):
            return number >> -amount
        return self._grow(number, amount)

    def right(self, number: int, amount: int) -> object:
        if self.negative.test(amount < 0):
            return self._grow(number, -amount)
        return number >> amount

    def _grow(self, number: int, amount: int) -> object:
        if amount > MAX_BITS:
            return self.fail("Shift amount too large.")
        return number << amount


@specializing
def shift_left(shift: Shift, number: int, amount: int) -> object:
    return shift.left


@specializing
def shift_right(shift: Shift, number: int, amount: int) -> object:
    return shift.right
