"""Ranking numbers."""

from __future__ import annotations

from itertools import groupby

from interp.builtins.numeric.statistics import floats, plain_values
from interp.nodes.primitives import builtin
from interp.values.vectors import Vector, vector_of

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


@builtin
def rank_numbers(data: Vector, method: str) -> object:
    """No number is NaN."""
    return vector_of(ranks(plain_values(data), method))
