"""Tuples, arrays and text."""

from __future__ import annotations

import _thread
import operator
from array import array
from typing import Any

from interp.framework import arrays, directives
from interp.framework.nodes import InlineCache
from interp.framework.records import Field
from interp.jit import cpython
from interp.jit.emitter import Split
from interp.jit.heap import LONGEST, scalar_kind
from interp.jit.intrinsics.profiles import cached_entry
from interp.jit.operations import CFunction, Operations, intrinsic
from interp.jit.ssa import ADDRESS, Dynamic, Op
from interp.jit.values import Choice, Derived, is_constant

_NEW_NUMBERS = CFunction("new_numbers", object, (object, int))
_NEW_OBJECTS = CFunction("new_objects", object, (object, int))
_SAME_TEXT = CFunction("same_text", bool, (object, object))
_ORDER_OF_TEXTS = CFunction("order_of_texts", int, (object, object))
_TEXT_HASH = CFunction("text_hash", int, (object,))
_CHARACTER = CFunction("character", object, (int,))
_SUBSTRING = CFunction("PyUnicode_Substring", object, (object, int, int))
_LONGEST_DECIMAL = 20
_FIND = CFunction("PyUnicode_Find", int, (object, object, int, int, int))
_FIND_CHARACTER = CFunction("PyUnicode_FindChar", int, (object, int, int, int, int))
_SPLIT = CFunction("PyUnicode_Split", object, (object, object, int))
_THREAD = CFunction("PyThread_get_thread_ident", int, ())
_COMPARISONS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
_MOST_SELECTED, _MOST_BRANCHED = 8, 4
_ONE_NONE = [None]
_WORD = 8
_FIRST_WORD, _KEPT_HASH = Field("first characters", int, mutable=True), Field("hash", int, mutable=True)
_FIRST_WORD.offset, _KEPT_HASH.offset = cpython.ASCII_DATA, cpython.TEXT_HASH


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
    if ev.class_of(a) is not str or ev.class_of(b) is not str:
        return NotImplemented
    if function is operator.add:
        a, b = ev.reference(a), ev.reference(b)
        return _join_texts(ev, (a, b), _on_ints(ev, operator.add, length(ev, len, a), length(ev, len, b)))
    if function in (operator.eq, operator.ne):
        equal = _same_text(ev, *((b, a) if type(a) is str else (a, b)))
        return equal if function is operator.eq else ev.negate(equal)
    return (
        ev.apply(function, [ev.call_c(_ORDER_OF_TEXTS, arguments), 0]) if function in _COMPARISONS else NotImplemented
    )


def _join_texts(ev: Operations, parts: tuple[Any, ...], size: Any = None) -> Op:
    """The parts are texts and unboxed integers. Knowing the size leaves a text unread that is only joined again."""
    text = ev.emit("join_texts", parts, object, ev.lattice.exactly(str))
    ev.guard(ev.emit("failed", (text,), bool), "it raises", truth=False)
    if size is not None:
        if type(size) is Op:
            ev.narrow(size, ev.lattice.integer(0, LONGEST))
        ev.path.facts["length", None, text] = size
    return text


def _same_text(ev: Operations, a: Any, b: Any) -> Any:
    """ASCII that fits a word is compared with no call. If either text is a constant, it is `b`."""
    is_known = is_ascii(ev, str.isascii, b) is True and type(a) is Op and type(b) is not Choice
    if not is_known or (len(b) > _WORD if type(b) is str else is_ascii(ev, str.isascii, a) is not True):
        return ev.call_c(_SAME_TEXT, (a, b))
    size = length(ev, len, b)

    def same_word() -> Any:
        word = int.from_bytes(b.encode(), "little") if type(b) is str else ev.pure("load", (b,), int, info=_FIRST_WORD)
        difference = ev.pure("xor", (ev.pure("load", (a,), int, info=_FIRST_WORD), word), int)
        # What lies beyond the text is shifted out, in two halves since no shift may be of a whole word.
        half = _on_ints(ev, operator.sub, 32, _on_ints(ev, operator.mul, size, 4))
        for _ in range(2):
            difference = ev.pure("shift_left", (difference, half), int)
        return _on_ints(ev, operator.eq, difference, 0)

    def if_both(first: Any, second: Any) -> Any:
        return ev.join(ev.either(first, second, lambda: False))

    def same_contents() -> Any:
        is_short = _on_ints(ev, operator.le, size, _WORD)
        return ev.join(ev.either(is_short, same_word, lambda: ev.call_c(_SAME_TEXT, (a, b))))

    same_length = _on_ints(ev, operator.eq, length(ev, len, a), size)
    if type(b) is str and not b:
        return same_length
    return if_both(same_length, lambda: if_both(is_ascii(ev, str.isascii, a), same_contents))


def _on_ints(ev: Operations, function: Any, a: Any, b: Any) -> Any:
    return ev.join(ev.attempt(ev.path, ev.apply, function, [a, b]))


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


@intrinsic(slice, range)
def make_slice(ev: Operations, function: Any, *bounds: Any) -> Any:
    if function is slice and not is_constant(bounds):
        return Derived(_slice_of, bounds)
    return function(*bounds) if is_constant(bounds) else NotImplemented


def _slice_of(bounds: tuple[Any, ...]) -> slice:
    return slice(*bounds)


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


def _checked_index(ev: Operations, items: Any, index: Any) -> Any:
    """The index as a word that is known to be in range, or None if this function has had one that was not."""
    lesson: Any = ev.general_lesson()
    if ev.class_of(index) is not int or (type(index) is int and index < 0):
        return None
    if lesson is None and ("index", ev.activation.graph, ev.activation.position) in ev.lessons:
        return None
    index, size = ev.word(index), length(ev, len, items)
    lesson = lesson or (ev.lessons, ("index", ev.activation.graph, ev.activation.position))
    ev.guard(_on_ints(ev, operator.ge, index, 0), "a negative index", lesson)
    ev.guard(_on_ints(ev, operator.lt, index, size), "an index out of range", lesson)
    return index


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
        return _part_of_text(ev, items, index)
    kind = _element_kind(ev, items)
    if kind is None or (index := _checked_index(ev, items, index)) is None:
        return NotImplemented
    name = "peek" if ev.class_of(items) is tuple else "element"
    return ev.emit(name, (_address(ev, items), index), kind, ev.stored if kind is object else None)


def _part_of_text(ev: Operations, text: Any, index: Any) -> Any:
    stamp = ev.lattice.exactly(str)
    if type(index) is slice or (type(index) is Derived and index.function is _slice_of):
        start, end, step = (index.start, index.stop, index.step) if type(index) is slice else index.subject
        bounds = [0 if start is None else start, LONGEST if end is None else end]
        lesson = ev.general_lesson()
        if step is None and lesson is not None and all([ev.class_of(bound) is int for bound in bounds]):
            if not any(type(bound) is int and bound < 0 for bound in bounds):
                bounds = [ev.word(bound) for bound in bounds]
                for bound in bounds:
                    ev.guard(_on_ints(ev, operator.ge, bound, 0), "a negative index", lesson)
                return ev.call_c(_SUBSTRING, (text, *bounds), stamp)
    elif (at := _checked_index(ev, text, index)) is not None:
        return ev.call_c(_CHARACTER, (code_point(ev, None, text, at),), stamp)
    return ev.call_pure(operator.getitem, (text, index), str)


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
            test = _on_ints(ev, operator.eq, index, at)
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
        return Split(ev.either(_on_ints(ev, operator.eq, index, at), lambda: items[at], lambda: from_on(at + 1)))

    return from_on(0)


@intrinsic(operator.setitem)
def set_item(ev: Operations, function: Any, items: Any, index: Any, value: Any) -> Any:
    if (split := ev.split(function, (items, index, value), 0)) is not None:
        return split
    kind = None if ev.class_of(items) is tuple else _element_kind(ev, items)
    if kind is None or (kind is not object and ev.class_of(value) is not kind and ev.general_lesson() is None):
        return NotImplemented
    if (index := _checked_index(ev, items, index)) is None:
        return NotImplemented
    stored = ev.reference(value) if kind is object else ev.unbox(value, kind, ev.general_lesson())
    ev.effect("set_element", (_address(ev, items), index, stored), info=kind)
    return None


@intrinsic(arrays.new_ints, arrays.new_floats, arrays.new_objects)
def new_array(ev: Operations, function: Any, count: Any) -> Any:
    seed = {arrays.new_ints: arrays.ZERO_INT, arrays.new_floats: arrays.ZERO_FLOAT}.get(function, _ONE_NONE)
    count = ev.word(count)
    made = ev.call_c(_NEW_OBJECTS if seed is _ONE_NONE else _NEW_NUMBERS, (seed, count), ev.stamp_of(seed))
    if ev.range_of(count)[0] >= 0:
        ev.path.facts["length", None, made] = count
    return made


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
def contains(ev: Operations, function: Any, container: Any, item: Any) -> Any:
    if ev.class_of(container) is str and ev.class_of(item) is str:
        return _on_ints(ev, operator.ge, find(ev, str.find, container, item), 0)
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
        test = ev.join(ev.attempt(ev.path, ev.apply, operator.is_ if by_identity else operator.eq, [item, rest[0]]))
        return Split(ev.either(ev.truth(test), lambda: True, lambda: among(rest[1:])))

    return among(tuple(container))


def _on_text(ev: Operations, function: Any, arguments: tuple[Any, ...], emit: Any) -> Any:
    if type(arguments[0]) is Choice:
        return ev.split(function, arguments, 0)
    return emit(arguments[0]) if ev.class_of(arguments[0]) is str else NotImplemented


@intrinsic(str.isascii)
def is_ascii(ev: Operations, function: Any, text: Any) -> Any:
    if type(text) is str:
        return text.isascii()
    return _on_text(ev, function, (text,), lambda op: ev.invariant("is_ascii", op, bool, safe=str))


@intrinsic(str.find, str.rfind)
def find(ev: Operations, function: Any, text: Any, term: Any, start: Any = 0, end: Any = LONGEST) -> Any:
    if ev.class_of(text) is not str or ev.class_of(term) is not str:
        return NotImplemented
    if scalar_kind(start) is not int or scalar_kind(end) is not int:
        return NotImplemented
    rest, stamp = (start, end, 1 if function is str.find else -1), ev.lattice.integer(-1, LONGEST)
    if type(term) is str and len(term) == 1:
        return ev.call_c(_FIND_CHARACTER, (text, ord(term), *rest), stamp)
    return ev.call_c(_FIND, (text, term, *rest), stamp)


@intrinsic(str.split)
def split_text(ev: Operations, _: Any, text: Any, *rest: Any) -> Any:
    if len(rest) != 1 or ev.class_of(text) is not str or ev.class_of(rest[0]) is not str:
        return NotImplemented
    return ev.call_c(_SPLIT, (text, *rest, -1), ev.lattice.exactly(list))


@intrinsic(_thread.get_ident)
def thread(ev: Operations, _: Any) -> Any:
    return ev.call_c(_THREAD, ())


@intrinsic(hash)
def text_hash(ev: Operations, function: Any, text: Any) -> Any:
    def read(op: Any) -> Any:
        kept = ev.pure("load", (op,), int, info=_KEPT_HASH)
        is_unknown = _on_ints(ev, operator.eq, kept, -1)
        return ev.join(ev.either(is_unknown, lambda: ev.call_c(_TEXT_HASH, (op,)), lambda: kept))

    return _on_text(ev, function, (text,), read)


@intrinsic(directives.code_point)
def code_point(ev: Operations, function: Any, text: Any, index: Any) -> Any:
    def read(op: Any) -> Any:
        ascii = is_ascii(ev, str.isascii, op)
        stamp = ev.lattice.integer(0, 0x7F if ascii is True else 0x10FFFF)
        return ev.pure("code_point", (op, ev.word(index), ascii), int, stamp)

    return _on_text(ev, directives.code_point, (text, index), read)


@intrinsic(ord)
def ordinal(ev: Operations, function: Any, text: Any) -> Any:
    def read(op: Op) -> Any:
        ev.guard(_on_ints(ev, operator.eq, length(ev, len, op), 1), "not one character")
        return code_point(ev, None, op, 0)

    return _on_text(ev, function, (text,), read)


@intrinsic(chr)
def character(ev: Operations, _: Any, code: Any) -> Any:
    if ev.class_of(code) is not int:
        return NotImplemented
    return ev.call_c(_CHARACTER, (ev.word(code),), ev.lattice.exactly(str))


@intrinsic(str, repr)
def decimal_text(ev: Operations, function: Any, *arguments: Any) -> Any:
    if len(arguments) != 1:
        return NotImplemented
    if type(arguments[0]) is Choice:
        return ev.split(function, arguments, 0)
    (value,), lesson = arguments, ev.general_lesson()
    if ev.class_of(value) is not int or (lesson is None and scalar_kind(value) is not int):
        return NotImplemented
    text = _join_texts(ev, (ev.unbox(value, int, lesson),))
    ev.pure("length", (text,), int, ev.lattice.integer(1, _LONGEST_DECIMAL))
    return text
