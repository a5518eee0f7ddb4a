"""What a stencil does where the top tier would have had a constant, or known a class."""

from __future__ import annotations

import operator
from array import array
from types import FunctionType, NoneType
from typing import Any

from interp.framework import arrays, directives, records, sharing, tuples
from interp.framework.calls import kinds_seen, run_machine_code
from interp.framework.layout import Slotted
from interp.framework.nodes import BranchProfile, InlineCache
from interp.framework.records import Allocator
from interp.jit.base.declarations import Declared, slot_of
from interp.jit.base.evaluator import Generic, Named, Native, override
from interp.jit.escape.heap import scalar_kind
from interp.jit.evaluator.intrinsics.objects import class_attribute
from interp.jit.evaluator.operations import CFunction
from interp.jit.frontend import flow
from interp.jit.ir.emitter import UNKNOWN, Split
from interp.jit.ir.ssa import Dynamic, Op
from interp.jit.ir.values import Binder, Choice, Derived, is_constant
from interp.jit.runtime.callouts import call_with, slice_of

_ATTRIBUTE = Native("read_attribute", (object, object))
_APPLY = Native("apply_tuple", (object, object))
_FIELDS = Native("read_fields", (object,))
_RUN_WORDS, _RUN_TUPLE = Native("run_entry", (object,), True), Native("run_entry_on_tuple", (object, object))
_JOIN = Native("join_tuples", (object, object), True)
_SLICE = Native("slice_tuple", (object, int, int))
_ROOMY = Native("roomy_tuple", (object, int))
_PUSHED = Native("push_item", (object, object))
_REPLACED = Native("replace_item", (object, int, object))
_RECORD, _RECORD_OF_TUPLE = Native("make_record", (object,), True), Native("record_of_tuple", (object, object))
_KINDS = CFunction("kinds_seen", int, (object,))

_COUNTERS = 1 << 61
_MOST_UNROLLED = 4
_ORDERINGS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
_ARITHMETIC = [getattr(operator, name) for name in "add sub mul floordiv mod and_ or_ xor lshift rshift neg".split()]
_ON_WORDS = [min, max, abs, directives.fits_word, directives.wrapping_add, directives.wrapping_multiply]
_ON_WORDS += [directives.truncated_quotient, directives.truncated_remainder]


@override(flow.profiling)
def profiling(ev: Generic, _: Any) -> bool:
    return True


@override(directives.deoptimize)
def rewrite_in_place(ev: Generic, _: Any) -> None:
    """A stencil reads the tree afresh, so it need not leave for the tree to change."""
    ev.path.block.cold = True


@override(BranchProfile.enter)
def enter_rare_branch(ev: Generic, function: Any, profile: Any) -> Any:
    ev.path.block.cold = True
    return Split(ev.invoke(function, [profile]))


@override(directives.assume_class)
def assume_class(ev: Generic, _: Any, value: Any, cls: Any) -> Any:
    return None if isinstance(cls, Dynamic) else NotImplemented


@override(sharing.take_apart)
def take_apart(ev: Generic, _: Any, value: Any, shape: Any) -> Any:
    return value


@override(directives.will_assign, directives.expect_changes)
def ignore(ev: Generic, *_: Any) -> None:
    return None


# Attributes


def _slot(ev: Generic, owner: Any, name: Any) -> Any:
    cls = ev.layout_of(owner) if isinstance(owner, Op | Slotted) and type(name) is str else None
    return cls and slot_of(cls, name, ev.class_of(owner) is cls)


@override(getattr, flow.method_of)
def attribute(ev: Generic, function: Any, owner: Any, name: Any, *default: Any) -> Any:
    if default:
        return NotImplemented if type(owner) is not Op else ev.call_python(getattr, (owner, name, *default))
    if type(owner) is Derived and not (owner.function is type and ev.classes_of(owner.subject)):
        owner = ev.force(owner)
    if type(owner) is Op and owner in ev.declared and (classes := ev.classes_of(owner)):
        ev.narrow(owner, ev.lattice.make(classes - {NoneType} or classes))  # the type checker has seen to that
    if type(name) is str and (split := ev.split(function, (owner, name), 0)) is not None:
        return split
    if (slot := _slot(ev, owner, name)) is not None:
        field, declared = slot
        if (known := ev.recall(("contents", field, id(owner)), field.name)) is not UNKNOWN:
            return known
        stamp = ev.lattice.integer(-_COUNTERS, _COUNTERS) if field.kind is int else None
        loaded = ev.emit("load", (owner,), field.kind, stamp, field)
        ev.remember(("contents", field, id(owner)), field.name, loaded, owner)
        return ev.declare(loaded, declared) if field.kind is object else loaded
    if type(name) is not str:
        return ev.call_out(_ATTRIBUTE, (owner, name))
    if ev.is_unknown(owner):
        return Derived(Named(name), owner) if function is flow.method_of else ev.call_out(_ATTRIBUTE, (owner, name))
    if isinstance(owner, directives.Stable) and name in getattr(owner, "__dict__", ()):
        return ev.call_out(_ATTRIBUTE, (owner, name))
    if type(owner) is Op and (cls := ev.layout_of(owner)) and (member := class_attribute(cls, name)) is not UNKNOWN:
        if not hasattr(member, "__get__"):
            return member
        if type(member) is FunctionType:
            return Derived(Binder(member), owner)
    return ev.apply_unchanged(getattr, owner, name)


@override(setattr)
def assign(ev: Generic, function: Any, owner: Any, name: Any, value: Any) -> Any:
    if (slot := _slot(ev, owner, name)) is None:
        return NotImplemented
    kind = slot[0].kind
    ev.effect("store", (owner, ev.reference(value) if kind is object else ev.unbox(value, kind)), info=slot[0])
    ev.forget_contents(name)
    return None


@override(records.fields_of)
def fields_of(ev: Generic, _: Any, cls: Any, record: Any) -> Any:
    if not isinstance(cls, Dynamic):
        return NotImplemented
    return ev.declare(ev.call_out(_FIELDS, (record,)), Declared(frozenset((tuple,))))


@override(Allocator.make)
def allocate(ev: Generic, function: Any, allocator: Any, values: Any) -> Any:
    if type(values) is Choice:
        return ev.split(function, (allocator, values), 1)

    def in_python() -> Any:
        ev.path.block.cold = True
        return ev.call_python(function, (allocator, values))

    if values == ():
        sole = ev.compute(getattr, allocator, "sole")
        return Split(ev.either(ev.compute(operator.is_, sole, None), in_python, lambda: sole))
    cls = ev.compute(getattr, allocator, "cls")
    made = ev.make(_RECORD, (cls, *values)) if type(values) is tuple else ev.make(_RECORD_OF_TUPLE, (cls, values))
    return Split(ev.either(ev.emit("failed", (made,), bool), in_python, lambda: made))


# Calls


@override(call_with)
def call_with_tuple(ev: Generic, spread: Any, function: Any, arguments: Any) -> Any:
    if ev.is_unknown(arguments):
        return _speculate(ev, spread, (function, arguments), 1, (tuple,))
    return ev.call_out(_APPLY, (function, arguments)) if ev.class_of(arguments) is tuple else NotImplemented


@override(run_machine_code)
def call_unit(ev: Generic, function: Any, code: Any, entry: Any, arguments: Any) -> Any:
    if type(arguments) is tuple:
        return ev.call_out(_RUN_WORDS, (entry, *arguments))
    return ev.call_out(_RUN_TUPLE, (entry, arguments))


@override(kinds_seen)
def classify(ev: Generic, _: Any, values: Any) -> Any:
    return ev.call_c(_KINDS, (values,))


# Operators on objects of unknown classes


@override(*_ORDERINGS, *_ARITHMETIC, *_ON_WORDS)
def operate(ev: Generic, function: Any, *operands: Any) -> Any:
    """Tries the class of the other operand, or else integers."""
    for at, operand in enumerate(operands):
        if type(operand) is Choice and any([ev.is_unknown(leaf) or type(leaf) is tuple for leaf in ev.leaves(operand)]):
            return ev.split(function, operands, at)
    index = next((index for index, operand in enumerate(operands) if ev.is_unknown(operand)), None)
    classes = [cls for cls in map(ev.class_of, operands) if cls is not None]
    if index is None:
        return _join(ev, *operands) if function is operator.add and classes == [tuple, tuple] else NotImplemented
    likely = classes[0] if classes and classes[0] in (float, str, tuple) else int
    return _speculate(ev, function, operands, index, (likely,))


def _speculate(ev: Generic, function: Any, operands: tuple[Any, ...], index: int, classes: tuple[type, ...]) -> Any:
    if not classes:
        return ev.call_python(function, operands)
    return ev.if_class(
        operands[index],
        classes[0],
        lambda known: ev.apply(function, [*operands[:index], known, *operands[index + 1 :]]),
        lambda: _speculate(ev, function, operands, index, classes[1:]),
    )


@override(directives.code_point, directives.packed, ord, hash)
def on_text(ev: Generic, function: Any, text: Any, *rest: Any) -> Any:
    return _speculate(ev, function, (text, *rest), 0, (str,)) if ev.is_unknown(text) else NotImplemented


@override(len)
def length(ev: Generic, function: Any, items: Any) -> Any:
    return _speculate(ev, function, (items,), 0, (tuple, str, list, array)) if ev.is_unknown(items) else NotImplemented


@override(operator.getitem, arrays.peek)
def get_item(ev: Generic, function: Any, items: Any, key: Any) -> Any:
    is_slice = type(key) is slice or (type(key) is Derived and key.function is slice_of)
    if type(items) is Choice:
        return ev.split(function, (items, key), 0)
    if ev.is_unknown(items):
        is_class = isinstance(key, type) or (type(key) is Derived and key.function is type)
        classes = (InlineCache,) if is_class else (tuple, str) if is_slice else (tuple, list)
        return _speculate(ev, function, (items, key), 0, classes)
    cls = ev.class_of(items)
    if cls is InlineCache:
        return _look_up(ev, items, key)
    if cls is tuple and is_slice:
        return _slice(ev, items, key)
    if ev.is_unknown(key) and cls in (tuple, list, array, str):
        return _speculate(ev, function, (items, key), 1, (int,))
    if type(items) is tuple and not is_constant((items, key)) and isinstance(key, Dynamic):
        return _for_each_value(
            ev, key, range(len(items)), items.__getitem__, lambda: ev.call_python(function, (items, key))
        )
    if cls is tuple and type(items) is Op and function is operator.getitem and scalar_kind(key) is int:
        size = ev.compute(len, items)
        fits = ev.compute(operator.and_, ev.compute(operator.ge, key, 0), ev.compute(operator.lt, key, size))
        sides = lambda: ev.apply(arrays.peek, [items, key]), lambda: ev.call_python(function, (items, key))  # noqa: E731
        return Split(ev.either(fits, *sides, (1000, 1)))
    return NotImplemented


def _look_up(ev: Generic, cache: Any, key: Any) -> Any:
    entry = ev.emit("lookup", (ev.reference(key), cache), object, info=())
    ev.guard_success(entry)
    declared = ev.declared.get(cache) if type(cache) is Op else None
    return ev.declare(entry, declared.entry) if declared and declared.entry else entry


def _for_each_value(ev: Generic, number: Any, values: range, then: Any, otherwise: Any) -> Any:
    """Goes on with a constant in place of a number that is probably one of a few."""
    if not values:
        return otherwise()
    is_first = ev.truth(ev.compute(operator.eq, number, values[0]))
    rest = lambda: _for_each_value(ev, number, values[1:], then, otherwise)  # noqa: E731
    return Split(ev.either(is_first, lambda: then(values[0]), rest, (1000, 1) if len(values) == 1 else None))


# Tuples


def _join(ev: Generic, first: Any, second: Any) -> Any:
    if type(first) is type(second) is tuple:
        return first + second
    if first == () or second == ():
        return second if first == () else first
    if type(first) is tuple:
        return ev.make(_JOIN, ((), second, *first), tuple)
    return ev.make(_JOIN, (first, (), *second) if type(second) is tuple else (first, second), tuple)


def _slice(ev: Generic, items: Any, key: Any) -> Any:
    bounds = (key.start, key.stop, key.step) if type(key) is slice else tuple(map(ev.simplify, key.subject))

    def in_python() -> Any:
        return ev.declare(ev.call_python(operator.getitem, (items, key)), Declared(frozenset((tuple,))))

    def given(index: int, bound: Any) -> Any:
        return _slice(ev, items, Derived(slice_of, (*bounds[:index], bound, *bounds[index + 1 :])))

    for index, bound in enumerate(bounds):
        if isinstance(bound, Dynamic) and scalar_kind(bound) is not int:
            if type(bound) is Choice:
                return Split(ev.cases(bound, lambda option: given(index, option)))  # noqa: B023
            return ev.if_class(ev.reference(bound), int, lambda word: given(index, word), in_python)  # noqa: B023
        if isinstance(bound, Dynamic) and type(items) is tuple:
            return _for_each_value(ev, bound, range(len(items) + 1), lambda at: given(index, at), in_python)  # noqa: B023
    if type(items) is tuple:
        return items[slice(*bounds)]
    if bounds[2] is not None:
        return in_python()
    start, end = (default if bound is None else bound for bound, default in zip(bounds, (0, _COUNTERS), strict=False))
    return ev.make(_SLICE, (items, start, end), tuple)


@override(flow.unrolls)
def unrolls(ev: Generic, _: Any, items: Any) -> bool:
    return not isinstance(items, Dynamic)


@override(flow.opaque)
def opaque(ev: Generic, _: Any, value: Any) -> Any:
    if type(value) is Choice:
        return ev.split(flow.opaque, (value,), 0)
    return ev.make(_JOIN, ((), (), *value), tuple) if type(value) is tuple else value


@override(tuples.unpacked)
def unpacked(ev: Generic, function: Any, items: Any) -> Any:
    if type(items) is not Op or ev.class_of(items) is not tuple:
        return items

    def taken(count: int) -> tuple[Any, ...]:
        return tuple([ev.compute(arrays.peek, items, index) for index in range(count)])

    return _for_each_value(ev, ev.compute(len, items), range(_MOST_UNROLLED + 1), taken, lambda: items)


@override(tuples.shaped_like)
def shaped_like(ev: Generic, function: Any, items: Any, model: Any) -> Any:
    if type(model) is not tuple or type(items) is not Op:
        return items
    ev.narrow(items, ev.lattice.exactly(tuple))
    taken = [ev.compute(arrays.peek, items, index) for index in range(len(model))]
    for index, cls in enumerate(map(ev.class_of, model)):
        if cls is not None and isinstance(model[index], Dynamic):
            ev.guard(ev.has_key(taken[index], frozenset((cls,))), f"not {cls.__name__}")
            if scalar_kind(model[index]) is cls:
                taken[index] = ev.unbox(taken[index], cls)
    return tuple(taken)


@override(tuples.roomy)
def roomy(ev: Generic, _: Any, items: Any, room: Any) -> Any:
    return ev.make(_ROOMY, (items, ev.word(room)), tuple)


@override(tuples.pushed)
def pushed(ev: Generic, function: Any, items: Any, item: Any) -> Any:
    if type(items) is Choice:
        return ev.split(function, (items, item), 0)
    return (*items, item) if type(items) is tuple else ev.make(_PUSHED, (items, item), tuple)


@override(tuples.replaced)
def replaced(ev: Generic, function: Any, items: Any, index: Any, item: Any) -> Any:
    if type(items) is tuple:
        return Split(ev.invoke(function, [items, index, item]))
    return ev.make(_REPLACED, (items, ev.word(index), item), tuple)
