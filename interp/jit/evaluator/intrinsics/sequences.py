"""Tuples and arrays, and the operators that they share with texts."""

from __future__ import annotations

import operator
from array import array
from typing import Any

from interp.framework import arrays
from interp.framework.nodes import InlineCache
from interp.jit.escape.heap import scalar_kind
from interp.jit.evaluator.intrinsics import texts
from interp.jit.evaluator.intrinsics.bounds import checked_index
from interp.jit.evaluator.intrinsics.profiles import cached_entry
from interp.jit.evaluator.operations import CFunction, Operations, intrinsic
from interp.jit.ir.emitter import Split
from interp.jit.ir.ssa import ADDRESS, Dynamic
from interp.jit.ir.values import Derived, is_constant

_NEW_NUMBERS = CFunction("new_numbers", object, (object, int))
_NEW_OBJECTS = CFunction("new_objects", object, (object, int))
_TEXT_OF = CFunction("text_of", object, (object, int, int))
_MOST_SELECTED, _MOST_BRANCHED = 8, 4


def on_sequences(ev: Operations, function: Any, arguments: tuple[Any, ...]) -> Any:
    """A binary operator whose operands are not both numbers."""
    if len(arguments) != 2:
        return NotImplemented
    a, b = arguments
    if function is operator.add and type(a) is type(b) is tuple:
        return a + b
    if (
        function in (operator.eq, operator.ne)
        and is_constant(arguments)
        and not isinstance(a, list | dict | set | array)
    ):
        return ev.fold(function, [a, b])
    return texts.on_texts(ev, function, a, b) if ev.class_of(a) is ev.class_of(b) is str else NotImplemented


def _element_kind(ev: Operations, items: Any) -> Any:
    cls = ev.class_of(items)
    if cls is array:
        element = ev.stamp_of(items).element
        return int if element is ev.lattice.int else float if element is ev.lattice.float else None
    return object if cls is list or cls is tuple else None


def _address(ev: Operations, items: Any) -> Any:
    cls = ev.class_of(items)
    if type(items) is list:
        return ev.emit("items_of", (items,), ADDRESS, info=cls)
    return ev.invariant("items_of", ev.reference(items), ADDRESS, info=cls, safe=cls)


@intrinsic(operator.getitem)
def get_item(ev: Operations, function: Any, items: Any, index: Any) -> Any:
    if type(items) is InlineCache:
        return cached_entry(ev, items, index)
    if type(items) in (tuple, str, range, bytes) and not isinstance(index, Dynamic):
        return ev.fold(function, [items, index])
    if type(items) is Derived:
        return ev.apply(function, [ev.force(items), index])
    if (split := ev.split(function, (items, index), 0)) is not None:
        return split
    if ev.class_of(items) is str:
        return texts.part_of_text(ev, items, index)
    kind = _element_kind(ev, items)
    if kind is None or (index := checked_index(ev, items, index)) is None:
        return NotImplemented
    name = "peek" if ev.class_of(items) is tuple else "element"
    return ev.emit(name, (_address(ev, items), index), kind, ev.stored if kind is object else None)


@intrinsic(arrays.peek)
def peek(ev: Operations, function: Any, items: Any, index: Any) -> Any:
    if type(items) is tuple and type(index) is int:
        return ev.fold(operator.getitem, [items, index])
    if type(items) is tuple and (found := _item_of_unmade_tuple(ev, items, index)) is not NotImplemented:
        return found
    if (split := ev.split(function, (items, index), 0)) is not None:
        return split
    kind = _element_kind(ev, items)
    return (
        NotImplemented
        if kind is None
        else ev.pure("peek", (_address(ev, items), ev.word(index)), kind, ev.stored if kind is object else None)
    )


def _item_of_unmade_tuple(ev: Operations, items: tuple[Any, ...], index: Any) -> Any:
    """Chooses among the items, so that the tuple need not be made: with no branch if they are numbers of one kind."""
    items = tuple([ev.simplify(item) for item in items])
    kinds = {scalar_kind(item) for item in items}
    if kinds in ({int}, {float}) and len(items) <= _MOST_SELECTED:
        index, found = ev.word(index), items[0]
        for at, item in enumerate(items[1:], 1):
            test = ev.compute(operator.eq, index, at)
            if type(test) is bool:
                found = item if test else found
            else:
                found = ev.pure("select", (test, item, found), *kinds)
        return found
    if is_constant(items) or len(items) > _MOST_BRANCHED:
        return NotImplemented
    index = ev.word(index)

    def from_on(at: int) -> Any:
        if at == len(items) - 1:
            return items[at]
        return Split(ev.either(ev.compute(operator.eq, index, at), lambda: items[at], lambda: from_on(at + 1)))

    return from_on(0)


@intrinsic(operator.setitem)
def set_item(ev: Operations, function: Any, items: Any, index: Any, value: Any) -> Any:
    if (split := ev.split(function, (items, index, value), 0)) is not None:
        return split
    kind = None if ev.class_of(items) is tuple else _element_kind(ev, items)
    if kind is None or (kind is not object and ev.class_of(value) is not kind and ev.general_lesson() is None):
        return NotImplemented
    if (index := checked_index(ev, items, index)) is None:
        return NotImplemented
    stored = ev.reference(value) if kind is object else ev.unbox(value, kind, ev.general_lesson())
    ev.effect("set_element", (_address(ev, items), index, stored), info=kind)
    return None


@intrinsic(arrays.new_ints, arrays.new_floats, arrays.new_objects, arrays.recycled_objects)
def new_array(ev: Operations, function: Any, count: Any) -> Any:
    seed = {arrays.new_ints: arrays.ZERO_INT, arrays.new_floats: arrays.ZERO_FLOAT}.get(function, arrays.ONE_NONE)
    count = ev.word(count)
    if function is arrays.recycled_objects:
        ev.guard_success(made := ev.emit("recycle", (seed, count), object, ev.stamp_of(seed)))
    else:
        made = ev.call_c(_NEW_OBJECTS if seed is arrays.ONE_NONE else _NEW_NUMBERS, (seed, count), ev.stamp_of(seed))
    if ev.range_of(count)[0] >= 0:
        ev.path.facts["length", None, made] = count
    return made


@intrinsic(arrays.text_of)
def text_of(ev: Operations, _: Any, codes: Any, start: Any, count: Any) -> Any:
    if _element_kind(ev, codes) is not int:
        return NotImplemented
    return ev.call_c(_TEXT_OF, (codes, ev.word(start), ev.word(count)), ev.lattice.exactly(str))


@intrinsic(arrays.copy_items)
def copy_items(ev: Operations, function: Any, source: Any, start: Any, target: Any, at: Any, count: Any) -> Any:
    arguments = (source, start, target, at, count)
    if (split := ev.split(function, arguments, 0) or ev.split(function, arguments, 2)) is not None:
        return split
    kind = _element_kind(ev, target)
    if kind is None or kind is not _element_kind(ev, source):
        return NotImplemented
    start, at, count = ev.word(start), ev.word(at), ev.word(count)
    ev.effect("copy_items", (_address(ev, source), start, _address(ev, target), at, count), info=kind)
    return None


@intrinsic(operator.contains)
def contains(ev: Operations, _: Any, container: Any, item: Any) -> Any:
    if ev.class_of(container) is str and ev.class_of(item) is str:
        return ev.compute(operator.ge, texts.find(ev, str.find, container, item), 0)
    if type(container) not in (tuple, frozenset) or not is_constant(tuple(container)):
        return NotImplemented
    if is_constant(item):
        return item in container
    by_identity = type(item) is Derived and item.function is type
    if len(container) > 8 or not (by_identity or scalar_kind(item) is int or ev.class_of(item) is str):
        return NotImplemented

    def among(rest: tuple[Any, ...]) -> Any:
        if not rest:
            return False
        test = ev.compute(operator.is_ if by_identity else operator.eq, item, rest[0])
        return Split(ev.either(ev.truth(test), lambda: True, lambda: among(rest[1:])))

    return among(tuple(container))
