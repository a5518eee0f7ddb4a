"""Classes, identity and attributes."""

from __future__ import annotations

import _thread
import operator
from collections.abc import Callable
from types import FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any

from interp.framework import directives
from interp.framework.directives import Stable
from interp.framework.layout import Layout
from interp.jit.escape.heap import is_record
from interp.jit.evaluator.operations import CFunction, Operations, intrinsic
from interp.jit.frontend import instructions
from interp.jit.ir.emitter import UNKNOWN, Fork
from interp.jit.ir.paths import outermost_path
from interp.jit.ir.ssa import Dynamic, Op
from interp.jit.ir.stamps import MIN
from interp.jit.ir.values import Binder, Choice, Derived, Value, Virtual

_IS_SUBTYPE = CFunction("is_instance", bool, (object, object))
_THREAD = CFunction("PyThread_get_thread_ident", int, ())
_FIXED = (Stable, type, ModuleType, FunctionType, MethodType, str, int, float, tuple, range, slice)


@intrinsic(instructions.make_tuple)
def make_tuple(ops: Operations, _: Value, *items: Value) -> Value:
    return items


@intrinsic(instructions.interpreting)
def interpreting(ops: Operations, _: Value) -> Value:
    return False


@intrinsic(directives.deoptimize)
def deoptimize(ops: Operations, _: Value) -> Value:
    ops.ir.deoptimize("this code had not run")


@intrinsic(directives.allocation_clock)
def allocation_clock(ops: Operations, _: Value) -> Value:
    return ops.ir.emit("allocation_clock", (), int, ops.ir.lattice.integer(0, 1 << 60))


@intrinsic(directives.expect_changes)
def expect_changes(ops: Operations, _: Value, state: Value, counters: tuple[int, ...], others: tuple[int, ...]) -> None:
    if type(state) is tuple:
        ops.loops.expect_changes(state, [(index, 0) for index in counters] + [(index, MIN) for index in others])


@intrinsic(directives.known)
def known(ops: Operations, _: Value, value: Value) -> Value:
    if ops.keeps_unreached and type(value) is Derived:
        return True  # a site that has never run has no generic form yet, so it goes on as it would in Python
    return ops.ir.fold_options(value, lambda leaf: not isinstance(leaf, Dynamic))


@intrinsic(directives.assume_class)
def assume_class(ops: Operations, function: Value, value: Value, cls: Value) -> Value:
    if type(value) is Choice or type(cls) is Choice:
        return ops.fork_on(function, (value, cls), int(type(cls) is Choice))
    if type(value) is Derived:
        value = ops.force(value)
    classes = ops.ir.classes_of(value)
    if classes is not None and cls not in classes:
        ops.ir.deoptimize("impossible")
    if type(value) is Op and value.kind is object and isinstance(cls, type):
        ops.ir.narrow(value, ops.ir.lattice.exactly(cls))
    return None


@intrinsic(directives.assume_unlike)
def assume_unlike(ops: Operations, _: Value, value: Value, classes: tuple[type, ...]) -> None:
    if type(value) is Op and value.kind is object and ops.ir.classes_of(value) is None:
        ops.ir.narrow(value, ops.ir.lattice.make(None, excluded=frozenset(classes)))


@intrinsic(operator.not_)
def negation(ops: Operations, _: Value, value: Value) -> Value:
    return ops.ir.decided(ops.ir.negate(ops.truth(value)))


@intrinsic(bool)
def truth(ops: Operations, _: Value, value: Value = False) -> Value:
    return ops.truth(value)


@intrinsic(type)
def class_of(ops: Operations, _: Value, value: Value, *more: Value) -> Value:
    if more:
        return NotImplemented
    return ops.ir.class_of(value) or Derived(type, value)


def _class_test(ops: Operations, value: Value, holds: Callable[[type], bool], unknown: Callable[[Any], Value]) -> Value:
    found = ops.ir.by_class(value, holds)
    if found is not UNKNOWN:
        return found
    if type(value) is Choice:
        return Fork(ops.ir.cases(value, lambda option: _class_test(ops, option, holds, unknown)))
    return unknown(ops.heap.reference(value))


@intrinsic(isinstance)
def is_instance(ops: Operations, _: Value, value: Value, wanted: Any) -> Value:
    if isinstance(wanted, Dynamic):
        return NotImplemented

    def unknown(op: Op) -> Value:
        if is_record(wanted) or wanted is bool:
            return ops.ir.has_key(op, frozenset((wanted,)))
        if type(wanted) not in (type, Layout):
            return ops.heap.unbox(ops.call_pure(isinstance, (op, wanted), bool), bool)
        if wanted.__dict__.get("is_flat"):
            return not ops.ir.stamp_of(op).excludes(wanted) and ops.ir.invariant("has_base", op, bool, info=wanted)
        return ops.call_c(_IS_SUBTYPE, (op, wanted))

    return _class_test(ops, value, lambda cls: issubclass(cls, wanted), unknown)


@intrinsic(operator.is_)
def identical(ops: Operations, function: Value, a: Value, b: Value) -> Value:
    if not isinstance(a, Dynamic) or (type(b) is Derived and type(a) is not Derived):
        a, b = b, a
    if a is b or not isinstance(a, Dynamic):
        return a is b
    if type(a) is Derived and a.function is type and not isinstance(b, Dynamic):
        return _class_test(ops, a.subject, lambda cls: cls is b, lambda op: ops.ir.has_key(op, frozenset((b,))))
    found = ops.ir.fold_options(a, lambda leaf: _known_identity(ops, leaf, b))
    if found is not UNKNOWN:
        return found
    for index, value in enumerate((a, b)):
        if type(value) is Choice:
            return ops.fork_on(function, (a, b), index)
        if type(value) is Virtual:
            # A virtual object is itself alone, unless a merge or an allocation has given it another name.
            other, identity = (b, a)[index], ops.ir.simplify(ops.heap.identity_of(value))
            if type(other) is not Choice:
                return Fork(ops.ir.cases(identity, lambda one: _same_as(ops, value, one, other)))  # noqa: B023
    if type(b) is bool and type(a) is Op and a.kind is bool:
        return a if b else ops.ir.negate(a)
    if b is None or (not isinstance(b, Dynamic) and type(b).__dict__.get("sole") is b):
        return ops.ir.has_key(ops.heap.reference(a), frozenset((type(b),)))
    a, b = ops.heap.reference(a), ops.heap.reference(b)
    return a is b if type(a) is not Op else ops.ir.pure("is", (a, b), bool)


def _same_as(ops: Operations, virtual: Virtual, identity: Value, other: Value) -> Value:
    if identity is not None:
        return ops.apply(operator.is_, [identity, other])
    if type(other) is Choice:
        return Fork(ops.ir.cases(other, lambda option: _same_as(ops, virtual, None, option)))
    if type(other) is Op and outermost_path(ops.ir.path, virtual.block.depth) is not ops.ir.path:
        return ops.apply(operator.is_, [ops.heap.reference(virtual), other])  # an earlier turn may have let it escape
    if other is virtual or type(other) is not Virtual:
        return other is virtual
    alias = ops.ir.simplify(ops.heap.identity_of(other))
    return Fork(ops.ir.cases(alias, lambda one: one is not None and _same_as(ops, virtual, None, one)))


def _known_identity(ops: Operations, a: Value, b: Value) -> Value:
    if a is b or not (isinstance(a, Dynamic) or isinstance(b, Dynamic)):
        return a is b
    classes, others = ops.ir.classes_of(a), ops.ir.classes_of(b)
    return False if classes is not None and others is not None and classes.isdisjoint(others) else UNKNOWN


@intrinsic(id)
def address(ops: Operations, _: Value, value: Value) -> Value:
    return ops.ir.emit("address_of", (ops.heap.reference(value),), int, ops.ir.lattice.integer(0, 1 << 62))


@intrinsic(_thread.get_ident)
def thread(ops: Operations, _: Value) -> Value:
    return ops.call_c(_THREAD, ())


def field_index(cls: type | None, name: str) -> int | None:
    return next((at for at, field in enumerate(cls.layout) if field.name == name), None) if is_record(cls) else None


def class_attribute(cls: type, name: str) -> Any:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), UNKNOWN)


@intrinsic(getattr)
def attribute(ops: Operations, function: Value, owner: Value, name: Value, *default: Value) -> Value:
    if type(name) is not str:
        return ops.fork_on(function, (owner, name, *default), 1) or NotImplemented
    if isinstance(owner, _FIXED) and type(owner) is not tuple or owner is None:
        return ops.fold(getattr, [owner, name, *default[: not hasattr(owner, name)]])
    if type(owner) is Derived and owner.function is type:
        found = ops.ir.by_class(owner.subject, lambda cls: ops.heap.constant_part(cls, name))
        return NotImplemented if found is UNKNOWN else found
    if type(owner) is Derived:
        return ops.apply(getattr, [ops.force(owner), name, *default])
    if type(owner) is Choice:
        found = ops.ir.fold_options(
            owner, lambda leaf: ops.heap.constant_part(leaf, name) if isinstance(leaf, Stable) else UNKNOWN
        )
        if found is not UNKNOWN:
            return found
    if (fork := ops.fork_on(function, (owner, name, *default), 0)) is not None:
        return fork
    cls = ops.ir.class_of(owner)
    if cls is None:
        return NotImplemented
    if is_record(cls) and (index := field_index(cls, name)) is not None:
        return ops.heap.read_field(owner, cls, index)
    if type(owner) is Virtual and not is_record(cls) and name == "value":
        return owner.fields[0]
    member = class_attribute(cls, name)
    if type(member) is FunctionType or type(member) is MethodDescriptorType:
        return Derived(Binder(member), owner)
    if type(member) is property and instructions.is_inline(member.fget):
        return ops.evaluator.call_value(member.fget, [owner])
    if is_record(cls) and member is not UNKNOWN and not hasattr(member, "__get__"):
        return ops.heap.constant_part(cls, name)
    return NotImplemented
