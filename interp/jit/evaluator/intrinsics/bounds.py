"""Lengths, indices and slices, which tuples, arrays and texts share."""

from __future__ import annotations

import operator
from array import array

from interp.jit.escape.heap import LONGEST
from interp.jit.evaluator.operations import Operations, intrinsic
from interp.jit.ir.ssa import Integer
from interp.jit.ir.values import Derived, Value, is_constant
from interp.jit.runtime.callouts import slice_of


@intrinsic(len)
def length(ops: Operations, function: Value, value: Value) -> Value:
    if type(value) is tuple or type(value) is str or type(value) is range or type(value) is array:
        return len(value)
    if (fork := ops.fork_on(function, (value,), 0)) is not None:
        return fork
    cls, stamp = ops.ir.class_of(value), ops.ir.lattice.integer(0, LONGEST)
    if type(value) is list:
        return ops.ir.emit("length", (value,), int, stamp)
    return (
        ops.ir.invariant("length", value, int, stamp, safe=cls) if cls in (tuple, str, list, array) else NotImplemented
    )


def checked_index(ops: Operations, items: Value, index: Value) -> Integer | None:
    """The index as a word that is known to be in range, or None if this function has had one that was not."""
    if ops.ir.class_of(index) is not int or (type(index) is int and index < 0):
        return None
    activation, speculations = ops.frames.activation, ops.speculations
    speculation = speculations.on_words() or speculations.on(("index", activation.graph, activation.position))
    if speculation is None:
        return None
    index, size = ops.word(index), length(ops, len, items)
    ops.ir.guard(ops.holds(operator.ge, index, 0), "a negative index", speculation)
    ops.ir.guard(ops.holds(operator.lt, index, size), "an index out of range", speculation)
    return index


@intrinsic(slice, range)
def make_slice(ops: Operations, function: type, *bounds: Value) -> Value:
    if function is slice and not is_constant(bounds):
        return Derived(slice_of, bounds)
    return function(*bounds) if is_constant(bounds) else NotImplemented
