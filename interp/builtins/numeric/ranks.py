"""Ranking numbers."""

from __future__ import annotations

from itertools import groupby

from interp.builtins.numeric.statistics import floats, plain_values
from interp.builtins.sorting import order_of_numbers
from interp.builtins.vectors.reading import is_unboxed
from interp.framework.arrays import IntArray, new_floats, new_ints
from interp.framework.directives import inline
from interp.nodes.primitives import builtin, bulk
from interp.nodes.world import World
from interp.values.vectors import FloatVector, IntVector, Vector, element, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


def ranks(numbers: Sequence[Any], method: str) -> list[Any]:
    """The place of each number, counted from the greatest. `method` says what equal numbers get."""
    result: list[Any] = [0] * len(numbers)
    order = sorted(range(len(numbers)), key=numbers.__getitem__, reverse=True)
    if len(set(numbers)) == len(numbers):
        for place, index in enumerate(order, 1):
            result[index] = place
        return floats(result) if method == "Average" else result
    before = 0
    for dense, (_, group) in enumerate(groupby(order, numbers.__getitem__), 1):
        tied = list(group)
        first, last = before + 1, before + len(tied)
        shared = {"Average": (first + last) / 2, "Minimum": first, "Maximum": last, "Dense": dense}.get(method)
        for ordinal, index in enumerate(tied, first):
            result[index] = shared or ordinal
        before = last
    return result


def _rank_boxed(data: Vector, method: str) -> object:
    return vector_of(ranks(plain_values(data), method))


@inline
def _deal(data: Vector, ascending: IntArray, method: str, result: Any) -> Any:
    end, dense = data.length, 0
    while end > 0:
        start, dense = end - 1, dense + 1
        while start > 0 and element(data, ascending[start - 1]) == element(data, ascending[start]):
            start -= 1
        first, last, at = data.length - end + 1, data.length - start, start
        while at < end:
            if type(result) is FloatVector:
                result.items[ascending[at]] = (first + last) / 2
            elif method == "Ordinal":
                result.items[ascending[at]] = first + at - start
            else:
                result.items[ascending[at]] = first if method == "Minimum" else last if method == "Maximum" else dense
            at += 1
        end = start
    return result


@builtin
@bulk("data")
@inline
def rank_numbers(world: World, data: Vector, method: str) -> object:
    """No number is NaN."""
    if not is_unboxed(data) or data.length == 0:
        return _rank_boxed(data, method)
    count = data.length
    result = FloatVector(new_floats(count), 0, count) if method == "Average" else IntVector(new_ints(count), 0, count)
    return _deal(data, order_of_numbers(world, data), method, result)
