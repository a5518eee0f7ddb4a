"""Reading vectors, and what a loop over one does with each result. All of it compiles with its caller."""

from __future__ import annotations

from interp.builtins.callbacks import Fallback
from interp.builtins.vectors.selections import Selector
from interp.framework.arrays import peek
from interp.framework.directives import inline, wrapping_add
from interp.framework.nodes import BranchProfile, ConditionProfile
from interp.nodes.primitives import Raw, Suspended, builtin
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
def is_empty(vector: Vector) -> bool:
    return vector.length == 0


@builtin
@inline
def not_empty(vector: Vector) -> bool:
    return vector.length > 0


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
def get(fallback: Fallback, from_end: BranchProfile, vector: Vector, index: int, if_missing: Suspended) -> object:
    if 0 <= index < vector.length:
        return peek(vector.items, wrapping_add(vector.start, index))
    if -vector.length <= index < 0:
        from_end.enter()
        return peek(vector.items, vector.start + vector.length + index)
    return fallback.force(if_missing)


@builtin
@inline
def first(world: World, outside: BranchProfile, vector: Vector) -> object:
    return at(world, outside, outside, vector, 0)


@builtin
@inline
def second(world: World, outside: BranchProfile, vector: Vector) -> object:
    return at(world, outside, outside, vector, 1)


@builtin
@inline
def last(world: World, outside: BranchProfile, vector: Vector) -> object:
    return at(world, outside, outside, vector, vector.length - 1)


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
def take(selector: Selector, vector: Vector, selection: object) -> object:
    start, end = selector.run_among(selection, vector.length)
    if start >= 0:
        return slice(vector, start, end)
    return selector.library.call("Internal.Slicing.take", (vector, selection))


@builtin
@inline
def drop(selector: Selector, vector: Vector, selection: object) -> object:
    start, end = selector.run_among(selection, vector.length)
    if start == 0 or end == vector.length:
        return slice(vector, end, vector.length) if start == 0 else slice(vector, 0, start)
    return selector.library.call("Internal.Slicing.drop", (vector, selection))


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
def bare(warned: ConditionProfile, value: Raw) -> object:
    return value.value if warned.test(type(value) is Warned) else value


@builtin
@inline
def discard(failed: BranchProfile, value: Raw) -> None:
    if type(value) is DataflowError:
        failed.enter()
        raise Panic(value.payload)
