"""Reading vectors, and what a loop over one does with each result. All of it compiles with its caller."""

from __future__ import annotations

from interp.framework.arrays import peek
from interp.framework.directives import inline, wrapping_add
from interp.framework.nodes import BranchProfile, ConditionProfile
from interp.nodes.primitives import Raw, builtin, bulk
from interp.nodes.world import World
from interp.values.errors import DataflowError, Panic, Warned
from interp.values.vectors import (
    Array,
    FloatVector,
    IntVector,
    TupleVector,
    Vector,
    has_array,
)


@builtin
@inline
def length(vector: Vector) -> int:
    return vector.length


@builtin
@inline
def at(world: World, from_end: BranchProfile, outside: BranchProfile, vector: Vector, index: int) -> object:
    if 0 <= index < vector.length:
        return peek(vector.items, wrapping_add(vector.start, index))
    from_end.enter()
    if -vector.length <= index < 0:
        return peek(vector.items, vector.start + vector.length + index)
    outside.enter()
    return world.error_of("Errors.Common.Index_Out_Of_Bounds.Error", (index, vector.length))


@builtin
@inline
def slice(vector: Vector, start: int, end: int) -> object:
    """The elements from `start` up to `end`, both clamped. Nothing is copied."""
    start = min(max(start, 0), vector.length)
    window = (vector.items, vector.start + start, min(max(end, start), vector.length) - start)
    if has_array(vector):
        return type(vector)(*(window + (vector.has_count,)))  # type: ignore[attr-defined]
    return TupleVector(*window) if type(vector.items) is tuple else type(vector)(*window)


@builtin
@inline
def to_array(vector: Vector) -> object:
    return Array(vector.items, vector.start, vector.length, vector)


@builtin
@inline
def of_array(array: Array) -> object:
    return array.vector


@builtin
@inline
def is_unboxed(vector: Raw) -> bool:
    return type(vector) is IntVector or type(vector) is FloatVector


@builtin
@inline
def can_scan(vector: Vector, item: Raw) -> bool:
    return (type(vector) is IntVector and type(item) is int) or (type(vector) is FloatVector and type(item) is float)


@builtin
@bulk("vector")
@inline
def scan(vector: Vector, number: int | float, start: int) -> object:
    """Where a number first occurs in unboxed storage of its kind, from `start` on."""
    if type(vector) is IntVector and type(number) is int:  # a stencil then has a loop for each kind
        return _first_index(vector, number, start)
    return _first_index(vector, number, start) if type(vector) is FloatVector and type(number) is float else None


@inline
def _first_index(vector: Vector, number: float, start: int) -> object:
    while start < vector.length:
        if vector.items[vector.start + start] == number:
            return start
        start += 1
    return None


@builtin
@inline
def bare(warned: ConditionProfile, value: Raw) -> object:
    return value.value if warned.test(type(value) is Warned) else value


@builtin
@inline
def discard(failed: BranchProfile, value: Raw) -> None:
    if type(value) is DataflowError:
        failed.enter()
        raise Panic(value.payload)
