"""What a stencil does where the top tier would have had a constant, or known a class."""

from __future__ import annotations

import operator
from array import array
from collections.abc import Callable
from types import FunctionType, NoneType
from typing import Any

from interp.framework import arrays, directives, records, sharing, tuples
from interp.framework.calls import run_machine_code
from interp.framework.layout import Slotted
from interp.framework.nodes import BranchProfile, InlineCache
from interp.framework.records import TAGS, Allocator, Field
from interp.jit.base.declarations import Declared, slot_of
from interp.jit.base.operations import Generic, Named, Native, override
from interp.jit.escape.heap import scalar_kind
from interp.jit.evaluator.intrinsics.objects import class_attribute
from interp.jit.evaluator.intrinsics.sequences import element_kind
from interp.jit.frontend import instructions
from interp.jit.ir.emitter import UNKNOWN, Fork
from interp.jit.ir.kinds import ADDRESS
from interp.jit.ir.ssa import Dynamic, Op
from interp.jit.ir.values import Binder, Choice, Derived, Value, is_constant
from interp.jit.runtime import cpython
from interp.jit.runtime.callouts import call_with, slice_of

_ATTRIBUTE = Native("read_attribute", (object, object))
_APPLY = Native("apply_tuple", (object, object))
_FIELDS = Native("join_fields", (object, object), True)
_RUN_WORDS, _RUN_TUPLE = Native("run_entry", (object,), True), Native("run_entry_on_tuple", (object, object))
_JOIN = Native("join_tuples", (object, object), True)
_SLICE = Native("slice_tuple", (object, int, int))
_ROOMY = Native("roomy_tuple", (object, int))
_PUSHED = Native("push_item", (object, object))
_REPLACED = Native("replace_item", (object, int, object))
_RECORD, _RECORD_OF_TUPLE = Native("make_record", (object,), True), Native("record_of_tuple", (object, object))

_ARRAY_KIND = Field("kind of element", int, mutable=True)
_ARRAY_KIND.offset = cpython.ARRAY_KIND

_TUPLE = Declared(frozenset((tuple,)))
_COUNTERS = 1 << 61
_MOST_UNROLLED = 4
_ORDERINGS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
_ARITHMETIC = [getattr(operator, name) for name in "add sub mul floordiv mod and_ or_ xor neg".split()]
_ARITHMETIC += [min, max, abs]
_ON_INTEGERS = [operator.lshift, operator.rshift, directives.trailing_zeros]
_ON_INTEGERS += [directives.wrapping_add, directives.wrapping_multiply]
_ON_INTEGERS += [directives.truncated_quotient, directives.truncated_remainder]


@override(directives.deoptimize)
def rewrite_in_place(ops: Generic, _: Value) -> None:
    """A stencil reads the tree afresh, so it need not leave for the tree to change."""
    ops.ir.path.block.cold = True


@override(BranchProfile.enter)
def enter_rare_branch(ops: Generic, function: FunctionType, profile: Value) -> Value:
    ops.ir.path.block.cold = True
    return Fork(ops.evaluator.invoke(function, [profile]))


@override(directives.assume_class)
def assume_class(ops: Generic, _: Value, value: Value, cls: Value) -> Value:
    return None if isinstance(cls, Dynamic) else NotImplemented


@override(instructions.expected)
def expected(ops: Generic, _: Value, value: Value, cls: type) -> Value:
    """A stencil gains nothing by a guard on its own result."""
    activation = ops.frames.activation
    is_result = activation.depth <= 1 and activation.graph.code[activation.position + 1][0] == instructions.RETURN
    if ops.is_unknown(value) and not is_result:
        ops.ir.guard(ops.ir.has_key(value, frozenset((cls,))), f"not {cls.__name__}")
    return value


@override(directives.is_big)
def is_big(ops: Generic, function: Value, value: Value) -> Value:
    if type(value) is Choice:
        return ops.fork_on(function, (value,), 0)
    if type(value) is not Op or value.kind is not object:
        return is_constant(value) and directives.is_big(value)
    is_int = ops.ir.has_key(value, frozenset((int,)))
    return Fork(ops.ir.either(is_int, lambda: ops.ir.negate(ops.heap.try_word(value)[0]), lambda: False))


@override(directives.fits_word)
def fits_word(ops: Generic, function: Value, integer: Value) -> Value:
    """The source has a way for either answer. To speculate would fail for every site once one has a big integer."""
    if type(integer) is not Op or integer.kind is not object:
        return NotImplemented

    def otherwise() -> Value:
        return ops.ir.class_of(integer) is not int and ops.truth(ops.call_python(function, (integer,)))

    return ops.if_class(integer, int, lambda _: True, otherwise, (20, 1))


@override(sharing.take_apart)
def take_apart(ops: Generic, _: Value, value: Value, shape: Value) -> Value:
    return value


@override(directives.will_assign, directives.expect_changes)
def ignore(ops: Generic, *_: Value) -> None:
    return None


# Attributes


def _slot(ops: Generic, owner: Value, name: Value) -> tuple[Field, Declared] | None:
    if isinstance(owner, Op | Slotted) and type(name) is str and (cls := ops.layout_of(owner)):
        return slot_of(cls, name, ops.ir.class_of(owner) is cls)
    return None


@override(getattr, instructions.method_of)
def attribute(ops: Generic, function: Value, owner: Value, name: Value, *default: Value) -> Value:
    if default:
        return NotImplemented if type(owner) is not Op else ops.call_python(getattr, (owner, name, *default))
    if type(owner) is Derived and not (owner.function is type and ops.ir.classes_of(owner.subject)):
        owner = ops.force(owner)
    if type(owner) is Op and owner in ops.declared and (classes := ops.ir.classes_of(owner)):
        ops.ir.narrow(owner, ops.ir.lattice.make(classes - {NoneType} or classes))  # the type checker has seen to that
    if type(name) is str and (fork := ops.fork_on(function, (owner, name), 0)) is not None:
        return fork
    if (slot := _slot(ops, owner, name)) is not None:
        field, declared = slot
        if (known := ops.heap.recall(("contents", field, id(owner)), field.name)) is not UNKNOWN:
            return known
        stamp = ops.ir.lattice.integer(-_COUNTERS, _COUNTERS) if field.kind is int else None
        loaded = ops.ir.emit("load", (owner,), field.kind, stamp, field)
        ops.heap.remember(("contents", field, id(owner)), field.name, loaded, owner)
        return ops.declare(loaded, declared) if field.kind is object else loaded
    if type(name) is not str:
        return ops.call_out(_ATTRIBUTE, (owner, name))
    if ops.is_unknown(owner):
        return Named(name).of(owner) if function is instructions.method_of else ops.call_out(_ATTRIBUTE, (owner, name))
    if isinstance(owner, directives.Stable) and name in getattr(owner, "__dict__", ()):
        return ops.call_out(_ATTRIBUTE, (owner, name))
    if type(owner) is Op and (cls := ops.layout_of(owner)) and (member := class_attribute(cls, name)) is not UNKNOWN:
        if not hasattr(member, "__get__"):
            return member
        if type(member) is FunctionType:
            return Derived(Binder(member), owner)
    return ops.apply_unchanged(getattr, owner, name)


@override(setattr)
def assign(ops: Generic, function: Value, owner: Value, name: Value, value: Value) -> Value:
    if (slot := _slot(ops, owner, name)) is None:
        return NotImplemented
    kind = slot[0].kind
    ops.effect(
        "store", (owner, ops.heap.reference(value) if kind is object else ops.heap.unbox(value, kind)), info=slot[0]
    )
    ops.heap.forget_contents(slot[0].name)
    return None


@override(records.field_at)
def field_at(ops: Generic, _: Value, record: Value, name: Value, place: Value) -> Value:
    def read(kind: type, tag: int) -> Value:
        words = ops.ir.emit("items_of", (ops.heap.reference(record),), ADDRESS, info=tuple)
        index = ops.compute(operator.rshift, ops.compute(operator.sub, place, cpython.TUPLE_ITEMS + tag), 3)
        return ops.heap.reference(ops.ir.emit("peek", (words, index), kind))

    def among(kinds: tuple[type, ...]) -> Value:
        is_kind = len(kinds) == 1 or ops.holds(operator.eq, ops.compute(operator.and_, place, 7), TAGS[kinds[0]])
        return Fork(ops.ir.either(is_kind, lambda: read(kinds[0], TAGS[kinds[0]]), lambda: among(kinds[1:])))

    sides = lambda: among((object, int, float)), lambda: ops.apply(getattr, [record, name])  # noqa: E731
    return ops.heap.join(ops.ir.either(ops.holds(operator.ne, place, 0), *sides, (20, 1)))


@override(records.fields_of)
def fields_of(ops: Generic, _: Value, cls: Value, record: Value) -> Value:
    return around_fields(ops, tuples.around_fields, (), cls, record, ()) if isinstance(cls, Dynamic) else NotImplemented


@override(tuples.around_fields)
def around_fields(ops: Generic, function: Any, before: Value, cls: Value, record: Value, after: Value) -> Value:
    if not isinstance(cls, Dynamic):
        return Fork(ops.evaluator.invoke(function, [before, cls, record, after]))

    def in_python() -> Value:
        ops.ir.path.block.cold = True
        return ops.declare(ops.call_python(function, (before, cls, record, after)), _TUPLE)

    if type(after) is Choice:
        return ops.fork_on(function, (before, cls, record, after), 3)
    if type(after) is not tuple:
        return _join(ops, ops.compute(function, before, cls, record, ()), after)
    made = ops.make(_FIELDS, (before, record, *after), tuple)
    return Fork(ops.ir.either(ops.ir.emit("failed", (made,), bool), in_python, lambda: made))


@override(Allocator.make)
def allocate(ops: Generic, function: Value, allocator: Value, values: Value) -> Value:
    if type(values) is Choice:
        return ops.fork_on(function, (allocator, values), 1)

    def in_python() -> Value:
        ops.ir.path.block.cold = True
        return ops.call_python(function, (allocator, values))

    if values == ():
        sole = ops.compute(getattr, allocator, "sole")
        return Fork(ops.ir.either(ops.holds(operator.is_, sole, None), in_python, lambda: sole))
    cls = ops.compute(getattr, allocator, "cls")
    made = ops.make(_RECORD, (cls, *values)) if type(values) is tuple else ops.make(_RECORD_OF_TUPLE, (cls, values))
    return Fork(ops.ir.either(ops.ir.emit("failed", (made,), bool), in_python, lambda: made))


# Calls


@override(call_with)
def call_with_tuple(ops: Generic, spread: Value, function: Value, arguments: Value) -> Value:
    if ops.is_unknown(arguments):
        return _speculate(ops, spread, (function, arguments), 1, (tuple,))
    return ops.call_out(_APPLY, (function, arguments)) if ops.ir.class_of(arguments) is tuple else NotImplemented


@override(run_machine_code)
def call_unit(ops: Generic, function: Value, code: Value, entry: Value, arguments: Value) -> Value:
    if type(arguments) is tuple:
        return ops.call_out(_RUN_WORDS, (entry, *arguments))
    return ops.call_out(_RUN_TUPLE, (entry, arguments))


# Operators on objects of unknown classes


@override(*_ORDERINGS, *_ARITHMETIC, *_ON_INTEGERS)
def operate(ops: Generic, function: Value, *operands: Value) -> Value:
    """Tries the class of the other operand, or else integers and texts."""
    for at, operand in enumerate(operands):
        if type(operand) is Choice and any(
            [ops.is_unknown(leaf) or type(leaf) is tuple for leaf in ops.ir.leaves(operand)]
        ):
            return ops.fork_on(function, operands, at)
    index = next((index for index, operand in enumerate(operands) if ops.is_unknown(operand)), None)
    classes = [cls for cls in map(ops.ir.class_of, operands) if cls is not None]
    if index is None:
        return _join(ops, *operands) if function is operator.add and classes == [tuple, tuple] else NotImplemented
    likely: list[type] = classes[:1] if classes and classes[0] in (float, str, tuple, bool) else [int]
    if function in _ON_INTEGERS or (classes == [int] and function not in (operator.eq, operator.ne)):
        return _as_word(ops, function, operands, index)
    likely += [str] * (not classes and function in _ORDERINGS) + [int] * (likely == [bool])
    return _speculate(ops, function, operands, index, tuple(likely))


def _as_word(ops: Generic, function: Value, operands: tuple[Value, ...], index: int) -> Value:
    """A way for other classes would leave all that follows unsure of its own, so only a small stencil has one."""
    if ops.is_small():
        return _speculate(ops, function, operands, index, (int,))
    return ops.apply(function, [*operands[:index], ops.heap.unbox(operands[index], int), *operands[index + 1 :]])


def _speculate(
    ops: Generic, function: Value, operands: tuple[Value, ...], index: int, classes: tuple[type, ...]
) -> Value:
    if not classes:
        return ops.call_python(function, operands)
    return ops.if_class(
        operands[index],
        classes[0],
        lambda known: ops.apply(function, [*operands[:index], known, *operands[index + 1 :]]),
        lambda: _speculate(ops, function, operands, index, classes[1:]),
    )


@override(directives.code_point, directives.packed, ord, hash)
def on_text(ops: Generic, function: Value, text: Value, *rest: Value) -> Value:
    return _speculate(ops, function, (text, *rest), 0, (str,)) if ops.is_unknown(text) else NotImplemented


@override(len)
def length(ops: Generic, function: Value, items: Value) -> Value:
    return (
        _speculate(ops, function, (items,), 0, (tuple, str, list, array)) if ops.is_unknown(items) else NotImplemented
    )


@override(operator.getitem, arrays.peek)
def get_item(ops: Generic, function: Value, items: Value, key: Value) -> Value:
    is_slice = type(key) is slice or (type(key) is Derived and key.function is slice_of)
    if (fork := ops.fork_on(function, (items, key), 0)) is not None:
        return fork
    if type(key) is Choice and ops.ir.class_of(key) is None:
        return ops.fork_on(function, (items, key), 1)
    if ops.is_unknown(items):
        is_class = isinstance(key, type) or (type(key) is Derived and key.function is type)
        classes = (InlineCache,) if is_class else (tuple, str) if is_slice else (tuple, list, array)
        return _speculate(ops, function, (items, key), 0, classes)
    cls = ops.ir.class_of(items)
    if cls is InlineCache:
        return _look_up(ops, items, key)
    if (fork := _by_element(ops, function, items, key)) is not None:
        return fork
    if cls is tuple and is_slice:
        return _slice(ops, items, key)
    if function is arrays.peek and type(items) is Op and (entry := ops.declared.get(items, _TUPLE).entry) is not None:
        item = ops.apply_unchanged(function, items, key)
        return ops.declare(item, entry) if type(item) is Op else item
    if ops.is_unknown(key) and cls in (tuple, list, array, str):
        return _as_word(ops, function, (items, key), 1)
    if type(items) is tuple and not is_constant((items, key)) and isinstance(key, Dynamic):
        return _for_each_value(
            ops, key, range(len(items)), items.__getitem__, lambda: ops.call_python(function, (items, key))
        )
    if cls is tuple and type(items) is Op and function is operator.getitem and type(key) is Op and key.kind is int:
        size = ops.compute(len, items)
        fits = ops.holds(operator.and_, ops.compute(operator.ge, key, 0), ops.compute(operator.lt, key, size))
        sides = lambda: ops.apply(arrays.peek, [items, key]), lambda: ops.call_python(function, (items, key))  # noqa: E731
        return Fork(ops.ir.either(fits, *sides, (1000, 1)))
    return NotImplemented


@override(operator.setitem)
def set_item(ops: Generic, function: Value, items: Value, key: Value, value: Value) -> Value:
    if ops.is_unknown(items):
        return _speculate(ops, function, (items, key, value), 0, (list, array))
    if ops.is_unknown(key) and ops.ir.class_of(items) in (list, array):
        return _as_word(ops, function, (items, key, value), 1)
    return _by_element(ops, function, items, key, value) or NotImplemented


def _by_element(ops: Generic, function: Value, items: Value, *rest: Value) -> Fork | None:
    """For an array whose kind of element is not known, tries each kind."""
    if type(items) is not Op or ops.ir.class_of(items) is not array or element_kind(ops, items) is not None:
        return None

    def among(seeds: tuple[Any, ...]) -> Value:
        if not seeds:
            ops.ir.deoptimize("an array of another kind")

        def known() -> Value:
            ops.ir.narrow(items, ops.ir.stamp_of(seeds[0]))
            return ops.apply(function, [items, *rest])

        kinds = [ops.ir.pure("load", (one,), int, info=_ARRAY_KIND) for one in (items, seeds[0])]
        return Fork(ops.ir.either(ops.holds(operator.eq, *kinds), known, lambda: among(seeds[1:]), (20, 1)))

    return Fork(ops.ir.attempt(ops.ir.path, among, (arrays.ZERO_INT, arrays.ZERO_FLOAT)))


def _look_up(ops: Generic, cache: Value, key: Value) -> Value:
    entry = ops.ir.emit("lookup", (ops.heap.reference(key), cache), object, info=())
    ops.guard_success(entry)
    declared = ops.declared.get(cache) if type(cache) is Op else None
    return ops.declare(entry, declared.entry) if declared and declared.entry else entry


def _for_each_value(
    ops: Generic, number: Value, values: range, then: Callable[[int], Value], otherwise: Callable[[], Value]
) -> Value:
    """Goes on with a constant in place of a number that is probably one of a few."""
    if not values:
        return otherwise()
    is_first = ops.holds(operator.eq, number, values[0])
    rest = lambda: _for_each_value(ops, number, values[1:], then, otherwise)  # noqa: E731
    return Fork(ops.ir.either(is_first, lambda: then(values[0]), rest, (1000, 1) if len(values) == 1 else None))


# Tuples


def _join(ops: Generic, first: Value, second: Value) -> Value:
    if type(first) is tuple and type(second) is tuple:
        return first + second
    if first == () or second == ():
        return second if first == () else first
    if type(first) is tuple:
        return ops.make(_JOIN, ((), second, *first), tuple)
    return ops.make(_JOIN, (first, (), *second) if type(second) is tuple else (first, second), tuple)


def _slice(ops: Generic, items: Any, key: Any) -> Value:
    bounds = (key.start, key.stop, key.step) if type(key) is slice else tuple(map(ops.ir.simplify, key.subject))

    def in_python() -> Value:
        return ops.declare(ops.call_python(operator.getitem, (items, key)), _TUPLE)

    def given(index: int, bound: Value) -> Value:
        return _slice(ops, items, Derived(slice_of, (*bounds[:index], bound, *bounds[index + 1 :])))

    for index, bound in enumerate(bounds):
        if isinstance(bound, Dynamic) and scalar_kind(bound) is not int:
            if type(bound) is Choice:
                return Fork(ops.ir.cases(bound, lambda option: given(index, option)))  # noqa: B023
            return ops.if_class(ops.heap.reference(bound), int, lambda word: given(index, word), in_python)  # noqa: B023
        if isinstance(bound, Dynamic) and type(items) is tuple:
            return _for_each_value(ops, bound, range(len(items) + 1), lambda at: given(index, at), in_python)  # noqa: B023
    if type(items) is tuple:
        return items[slice(*bounds)]
    if bounds[2] is not None:
        return in_python()
    start, end = (default if bound is None else bound for bound, default in zip(bounds, (0, _COUNTERS), strict=False))
    return ops.make(_SLICE, (items, start, end), tuple)


@override(instructions.unrolls)
def unrolls(ops: Generic, _: Value, items: Value) -> bool:
    return not isinstance(items, Dynamic)


@override(instructions.opaque)
def opaque(ops: Generic, _: Value, value: Value) -> Value:
    if type(value) is Choice:
        return ops.fork_on(instructions.opaque, (value,), 0)
    return ops.make(_JOIN, ((), (), *value), tuple) if type(value) is tuple else value


@override(tuples.unpacked)
def unpacked(ops: Generic, function: Value, items: Value) -> Value:
    if type(items) is not Op or ops.ir.class_of(items) is not tuple:
        return items

    def taken(count: int) -> tuple[Value, ...]:
        return tuple([ops.compute(arrays.peek, items, index) for index in range(count)])

    return _for_each_value(ops, ops.compute(len, items), range(_MOST_UNROLLED + 1), taken, lambda: items)


@override(tuples.shaped_like)
def shaped_like(ops: Generic, function: Value, items: Value, model: Value) -> Value:
    if type(model) is not tuple or type(items) is not Op:
        return items
    ops.ir.narrow(items, ops.ir.lattice.exactly(tuple))
    taken = [ops.compute(arrays.peek, items, index) for index in range(len(model))]
    for index, cls in enumerate(map(ops.ir.class_of, model)):
        if cls is not None and isinstance(model[index], Dynamic):
            ops.ir.guard(ops.ir.has_key(taken[index], frozenset((cls,))), f"not {cls.__name__}")
            if scalar_kind(model[index]) is cls:
                taken[index] = ops.heap.unbox(taken[index], cls)
    return tuple(taken)


@override(tuples.roomy)
def roomy(ops: Generic, _: Value, items: Value, room: Value) -> Value:
    return ops.make(_ROOMY, (items, ops.word(room)), tuple)


@override(tuples.pushed)
def pushed(ops: Generic, function: Value, items: Value, item: Value) -> Value:
    if type(items) is Choice:
        return ops.fork_on(function, (items, item), 0)
    return (*items, item) if type(items) is tuple else ops.make(_PUSHED, (items, item), tuple)


@override(tuples.replaced)
def replaced(ops: Generic, function: FunctionType, items: Value, index: Value, item: Value) -> Value:
    if type(items) is tuple:
        return Fork(ops.evaluator.invoke(function, [items, index, item]))
    return ops.make(_REPLACED, (items, ops.word(index), item), tuple)
