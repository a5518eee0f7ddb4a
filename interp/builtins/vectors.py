"""Reading vectors."""

from __future__ import annotations

from interp.framework.arrays import peek
from interp.framework.directives import inline
from interp.framework.nodes import BranchProfile
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.vectors import Vector


@builtin
@inline
def length(vector: Vector) -> int:
    return vector.length


@builtin
@inline
def at(world: World, from_end: BranchProfile, outside: BranchProfile, vector: Vector, index: int) -> object:
    if 0 <= index < vector.length:
        return peek(vector.items, vector.start + index)
    from_end.enter()
    if -vector.length <= index < 0:
        return peek(vector.items, vector.start + vector.length + index)
    outside.enter()
    return world.error("Errors.Common.Index_Out_Of_Bounds.Error", index, vector.length)


@builtin
@inline
def slice(vector: Vector, start: int, end: int) -> object:
    """The elements from `start` up to `end`, both clamped. Nothing is copied."""
    start = min(max(start, 0), vector.length)
    return type(vector)(vector.items, vector.start + start, min(max(end, start), vector.length) - start)
