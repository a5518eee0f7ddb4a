"""Lengths, indices and slices, which tuples, arrays and texts share."""

from __future__ import annotations

import operator
from array import array
from typing import Any

from interp.jit.escape.heap import LONGEST
from interp.jit.evaluator.operations import Operations, intrinsic
from interp.jit.ir.values import Derived, is_constant
from interp.jit.runtime.callouts import slice_of


@intrinsic(len)
def length(ev: Operations, function: Any, value: Any) -> Any:
    if type(value) in (tuple, str, range, array):
        return len(value)
    if (split := ev.split(function, (value,), 0)) is not None:
        return split
    cls, stamp = ev.class_of(value), ev.lattice.integer(0, LONGEST)
    if type(value) is list:
        return ev.emit("length", (value,), int, stamp)
    return ev.invariant("length", value, int, stamp, safe=cls) if cls in (tuple, str, list, array) else NotImplemented


def checked_index(ev: Operations, items: Any, index: Any) -> Any:
    """The index as a word that is known to be in range, or None if this function has had one that was not."""
    lesson: Any = ev.general_lesson()
    if ev.class_of(index) is not int or (type(index) is int and index < 0):
        return None
    if lesson is None and ("index", ev.activation.graph, ev.activation.position) in ev.lessons:
        return None
    index, size = ev.word(index), length(ev, len, items)
    lesson = lesson or (ev.lessons, ("index", ev.activation.graph, ev.activation.position))
    ev.guard(ev.compute(operator.ge, index, 0), "a negative index", lesson)
    ev.guard(ev.compute(operator.lt, index, size), "an index out of range", lesson)
    return index


@intrinsic(slice, range)
def make_slice(ev: Operations, function: Any, *bounds: Any) -> Any:
    if function is slice and not is_constant(bounds):
        return Derived(slice_of, bounds)
    return function(*bounds) if is_constant(bounds) else NotImplemented
