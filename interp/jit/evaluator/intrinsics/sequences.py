"""Tuples and arrays, and the operators that they share with texts."""

from __future__ import annotations

import operator
from array import array
from collections.abc import Callable
from typing import Any

from interp.framework import arrays
from interp.framework.nodes import InlineCache
from interp.jit.escape.heap import is_record, scalar_kind
from interp.jit.evaluator.intrinsics import texts
from interp.jit.evaluator.intrinsics.bounds import checked_index
from interp.jit.evaluator.intrinsics.profiles import cached_entry
from interp.jit.evaluator.operations import CFunction, Operations, intrinsic
from interp.jit.ir.emitter import Fork
from interp.jit.ir.kinds import ADDRESS, Opcode
from interp.jit.ir.ssa import Dynamic
from interp.jit.ir.values import Derived, Value, is_constant

_NEW_NUMBERS = CFunction("new_numbers", object, (object, int, int))
_NEW_OBJECTS = CFunction("new_objects", object, (object, int))
_REPEAT = CFunction("PySequence_Repeat", object, (object, int))
_MOST_SELECTED, _MOST_BRANCHED = 8, 4


def on_sequences(ops: Operations, function: Value, arguments: tuple[Value, ...]) -> Value:
    """A binary operator whose operands are not both numbers."""
    if len(arguments) != 2:
        return NotImplemented
    a, b = arguments
    if function is operator.add and type(a) is tuple and type(b) is tuple:
        return a + b
    if function is operator.mul and ops.ir.class_of(a) is str and scalar_kind(b) is int:
        return ops.call_c(_REPEAT, (a, b), ops.ir.lattice.exactly(str))
    if (
        function in (operator.eq, operator.ne)
        and is_constant(arguments)
        and not isinstance(a, list | dict | set | array)
    ):
        return ops.fold(function, [a, b])
    return texts.on_texts(ops, function, a, b) if ops.ir.class_of(a) is ops.ir.class_of(b) is str else NotImplemented


def element_kind(ops: Operations, items: Value) -> type | None:
    cls = ops.ir.class_of(items)
    if cls is array:
        element = ops.ir.stamp_of(items).element
        return int if element is ops.ir.lattice.int else float if element is ops.ir.lattice.float else None
    return object if cls is list or cls is tuple else None


def _address(ops: Operations, items: Value) -> Value:
    cls = ops.ir.class_of(items)
    if type(items) is list:
        return ops.ir.emit("items_of", (items,), ADDRESS, info=cls)
    return ops.ir.invariant("items_of", ops.heap.reference(items), ADDRESS, info=cls, safe=cls)


@intrinsic(operator.getitem)
def get_item(ops: Operations, function: Value, items: Value, index: Value) -> Value:
    if type(items) is InlineCache:
        return cached_entry(ops, items, index)
    if type(items) in (tuple, str, range, bytes) and not isinstance(index, Dynamic):
        return ops.fold(function, [items, index])
    if type(items) is Derived:
        return ops.apply(function, [ops.force(items), index])
    if (fork := ops.fork_on(function, (items, index), 0)) is not None:
        return fork
    if ops.ir.class_of(items) is str:
        return texts.part_of_text(ops, items, index)
    kind = element_kind(ops, items)
    if kind is None or (index := checked_index(ops, items, index)) is None:
        return NotImplemented
    name: Opcode = "peek" if ops.ir.class_of(items) is tuple else "element"
    return ops.ir.emit(name, (_address(ops, items), index), kind, ops.ir.stored if kind is object else None)


@intrinsic(arrays.peek)
def peek(ops: Operations, function: Value, items: Value, index: Value) -> Value:
    if type(items) is tuple and type(index) is int:
        return ops.fold(operator.getitem, [items, index])
    if type(items) is tuple and (found := _item_of_unmade_tuple(ops, items, index)) is not NotImplemented:
        return found
    if (fork := ops.fork_on(function, (items, index), 0)) is not None:
        return fork
    cls = ops.ir.class_of(items)
    if is_record(cls) and hasattr(cls, "at"):
        return Fork(ops.evaluator.invoke(cls.at, [items, index]))
    kind = element_kind(ops, items)
    return (
        NotImplemented
        if kind is None
        else ops.ir.pure(
            "peek", (_address(ops, items), ops.word(index)), kind, ops.ir.stored if kind is object else None
        )
    )


def _item_of_unmade_tuple(ops: Operations, items: tuple[Value, ...], index: Value) -> Value:
    """Chooses among the items, so that the tuple need not be made: with no branch if they are numbers of one kind."""
    items = tuple([ops.ir.simplify(item) for item in items])
    kinds = {scalar_kind(item) for item in items}
    if kinds in ({int}, {float}) and len(items) <= _MOST_SELECTED:
        index, found = ops.word(index), items[0]
        for at, item in enumerate(items[1:], 1):
            test = ops.holds(operator.eq, index, at)
            if type(test) is bool:
                found = item if test else found
            else:
                found = ops.ir.pure("select", (test, item, found), int if int in kinds else float)
        return found
    if is_constant(items) or len(items) > _MOST_BRANCHED:
        return NotImplemented
    index = ops.word(index)

    def from_on(at: int) -> Value:
        if at == len(items) - 1:
            return items[at]
        return Fork(ops.ir.either(ops.holds(operator.eq, index, at), lambda: items[at], lambda: from_on(at + 1)))

    return from_on(0)


@intrinsic(operator.setitem)
def set_item(ops: Operations, function: Value, items: Value, index: Value, value: Value) -> Value:
    if (fork := ops.fork_on(function, (items, index, value), 0)) is not None:
        return fork
    kind = None if ops.ir.class_of(items) is tuple else element_kind(ops, items)
    if kind is None or (
        kind is not object and ops.ir.class_of(value) is not kind and ops.speculations.on_words() is None
    ):
        return NotImplemented
    if (index := checked_index(ops, items, index)) is None:
        return NotImplemented
    stored = ops.heap.reference(value) if kind is object else ops.heap.unbox(value, kind, ops.speculations.on_words())
    ops.effect("set_element", (_address(ops, items), index, stored), info=kind)
    return None


@intrinsic(arrays.new_ints, arrays.new_floats, arrays.new_objects)
def new_array(ops: Operations, function: Callable[..., Value], count: Value, clears: Value = True) -> Value:
    seed = {arrays.new_ints: arrays.ZERO_INT, arrays.new_floats: arrays.ZERO_FLOAT}.get(function, arrays.ONE_NONE)
    count = ops.word(count)
    if seed is arrays.ONE_NONE:
        made = ops.call_c(_NEW_OBJECTS, (seed, count), ops.ir.stamp_of(seed))
    else:
        made = ops.call_c(_NEW_NUMBERS, (seed, count, int(clears is not False)), ops.ir.stamp_of(seed))
    if ops.ir.range_of(count)[0] >= 0:
        ops.ir.path.facts["length", None, made] = count
    return made


@intrinsic(arrays.copy_items)
def copy_items(
    ops: Operations, function: Value, source: Value, start: Value, target: Value, at: Value, count: Value
) -> Value:
    arguments = (source, start, target, at, count)
    if (fork := ops.fork_on(function, arguments, 0) or ops.fork_on(function, arguments, 2)) is not None:
        return fork
    kind = element_kind(ops, target)
    if kind is None or kind is not element_kind(ops, source):
        return NotImplemented
    start, at, count = ops.word(start), ops.word(at), ops.word(count)
    ops.effect("copy_items", (_address(ops, source), start, _address(ops, target), at, count), info=kind)
    return None


@intrinsic(operator.contains)
def contains(ops: Operations, _: Value, container: Any, item: Value) -> Value:
    if ops.ir.class_of(container) is str and ops.ir.class_of(item) is str:
        return ops.compute(operator.ge, ops.compute(str.find, container, item), 0)
    if type(container) not in (tuple, frozenset) or not is_constant(tuple(container)):
        return NotImplemented
    if is_constant(item):
        return item in container
    by_identity = type(item) is Derived and item.function is type
    if len(container) > 8 or not (by_identity or scalar_kind(item) is int or ops.ir.class_of(item) is str):
        return NotImplemented

    def among(rest: tuple[Value, ...]) -> Value:
        if not rest:
            return False
        test = ops.compute(operator.is_ if by_identity else operator.eq, item, rest[0])
        return Fork(ops.ir.either(ops.truth(test), lambda: True, lambda: among(rest[1:])))

    return among(tuple(container))
