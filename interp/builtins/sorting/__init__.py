"""Sorting. Plain keys go to Python's sort or to `radix`; `merge` takes a comparator, and `groups` a mixture.

It may import `meta`, `dictionaries`, `time` and the layers below them.
"""

from __future__ import annotations

from array import array
from functools import partial
from operator import ne

from interp.builtins.sorting import radix
from interp.builtins.vectors.bulk import are_simple_keys, pick, plain_values, simple_key, stored_like, tightened
from interp.framework.arrays import IntArray, copy_items, new_ints, new_objects
from interp.framework.directives import apart, assume_class, inline
from interp.framework.nodes import BranchProfile, ConditionProfile
from interp.nodes.primitives import Raw, builtin
from interp.nodes.world import World
from interp.values.text import normalized, sortable
from interp.values.types import Atom
from interp.values.vectors import FloatVector, IntVector, ObjectVector, Vector, element

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_INSERTED = 256
"""Up to this length, binary insertion in machine code is quicker than a call of Python."""

_LONGEST_UNGROUPED = 64


def python_keys(keys: Any, classes: set[type]) -> Any:
    """Keys that Python's `<` orders as Enso does these, if that order is total. Otherwise None."""
    if classes <= {int, float}:
        return None if float in classes and any(map(ne, keys, keys)) else keys
    if classes == {str}:
        return sortable(keys)
    return keys if classes == {bool} else None


@builtin
@inline
def is_same(vector: Raw, keys: Raw) -> bool:
    return vector is keys


@builtin
@inline
def radix_order(world: World, keys: Vector) -> object:
    return None if keys.length < radix.SHORTEST else _radix_order(world, keys)


def _radix_order(world: World, keys: Vector) -> object:
    done = radix.sort(world, keys, True)
    return done and done[1]


@builtin
@inline
def sort_plain(world: World, short: ConditionProfile, boxed: BranchProfile, vector: Vector, keys: Vector) -> object:
    if short.test(keys.length <= _LONGEST_INSERTED):
        tight = tightened(boxed, keys)
        if are_simple_keys(tight):
            return pick(vector, IntVector(_simple_order(tight), 0, keys.length))
        if isinstance(element(keys, 0), Atom):
            return None
    return _sort_long(world, vector, keys)


@inline
def _simple_order(keys: Vector) -> IntArray:
    index = 0
    while type(keys) is not IntVector and type(keys) is not FloatVector and index < keys.length:
        if not simple_key(keys, index).isascii():
            order = _order_when_decomposed(keys)
            assume_class(order, IntVector)
            return order.items
        index += 1
    return _insertion_order(keys)


@apart
@inline
def _order_when_decomposed(keys: Vector) -> Any:
    texts, index = new_objects(keys.length), 0
    while index < keys.length:
        text = simple_key(keys, index)
        texts[index] = text if text.isascii() else normalized("NFD", text)
        index += 1
    return IntVector(_insertion_order(ObjectVector(texts, 0, index)), 0, index)


@builtin
@inline
def are_few_of_one_class(keys: Vector) -> bool:
    """Whether they are atoms, and so few that grouping them in Python would take longer than sorting them."""
    if not 0 < keys.length <= _LONGEST_UNGROUPED or not isinstance(element(keys, 0), Atom):
        return False
    index = 1
    while index < keys.length and type(element(keys, index)) is type(element(keys, 0)):
        index += 1
    return index == keys.length


@inline
def order_of_numbers(world: World, numbers: Vector) -> IntArray:
    """The indices of unboxed numbers in ascending order. None is NaN."""
    if numbers.length <= _LONGEST_INSERTED:
        return _insertion_order(numbers)
    order = _long_order(world, numbers)
    assume_class(order, IntVector)
    return order.items


def _long_order(world: World, numbers: Vector) -> Any:
    order = radix_order(world, numbers) if type(numbers) is IntVector else None  # it would part -0.0 from 0.0
    return order or _sort_long(world, IntVector(array("q", range(numbers.length)), 0, numbers.length), numbers)


@inline
def _insertion_order(keys: Vector) -> IntArray:
    order = new_ints(keys.length)
    index = 1
    while index < keys.length:
        key = simple_key(keys, index)
        low, high = 0, index
        while low < high:
            middle = (low + high) >> 1
            if key < simple_key(keys, order[middle]):
                high = middle
            else:
                low = middle + 1
        copy_items(order, low, order, low + 1, index - low)
        order[low] = index
        index += 1
    return order


def _sort_long(world: World, vector: Vector, keys: Vector) -> object:
    if keys is vector and (done := radix.sort(world, keys, False)):
        return done[0]
    values, classes = plain_values(keys)
    if (stand_ins := python_keys(values, classes)) is None:
        return None
    if keys is vector and stand_ins is values:
        return stored_like(vector, sorted(values))
    # `sort` takes each element's key once and in order, so the keys can be dealt out without a list of indices.
    return stored_like(vector, sorted(vector.values(), key=partial(next, iter(stand_ins))))
