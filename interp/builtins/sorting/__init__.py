"""Sorting. Plain keys go to Python's sort or to `radix`; `merge` takes a comparator, and `groups` a mixture."""

from __future__ import annotations

from functools import partial
from operator import ne

from interp.builtins.sorting import radix
from interp.builtins.vector_bulk import plain_values, stored_like
from interp.framework.directives import inline
from interp.nodes.primitives import Raw, builtin
from interp.nodes.world import World
from interp.values.vectors import Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_plain(keys: Any, classes: set[type]) -> bool:
    """Whether Python's `<` on these keys is total and agrees with Enso's."""
    if classes <= {int, float}:
        return float not in classes or not any(map(ne, keys, keys))
    return classes == {bool} or (classes == {str} and all(map(str.isascii, keys)))


@builtin
@inline
def is_same(vector: Raw, keys: Raw) -> bool:
    return vector is keys


@builtin
def radix_order(world: World, keys: Vector) -> object:
    done = radix.sort(world, keys, True)
    return done and done[1]


@builtin
def sort_plain(world: World, vector: Vector, keys: Vector) -> object:
    if keys is vector and (done := radix.sort(world, keys, False)):
        return done[0]
    values, classes = plain_values(keys)
    if not is_plain(values, classes):
        return None
    if keys is vector:
        return stored_like(vector, sorted(values))
    # `sort` takes each element's key once and in order, so the keys can be dealt out without a list of indices.
    return stored_like(vector, sorted(vector.values(), key=partial(next, iter(values))))
