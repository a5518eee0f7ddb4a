"""Classes, identity and attributes."""

from __future__ import annotations

import _thread
import operator
from types import FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any

from interp.framework import directives
from interp.framework.directives import Stable
from interp.framework.layout import Layout
from interp.jit.escape.heap import is_record, scalar_kind
from interp.jit.evaluator.operations import CFunction, Operations, intrinsic
from interp.jit.frontend import flow
from interp.jit.ir.emitter import UNKNOWN, Split
from interp.jit.ir.paths import outermost_path
from interp.jit.ir.ssa import Dynamic, Op
from interp.jit.ir.stamps import MIN
from interp.jit.ir.values import Binder, Choice, Derived, Virtual

_IS_SUBTYPE = CFunction("is_instance", bool, (object, object))
_THREAD = CFunction("PyThread_get_thread_ident", int, ())
_FIXED = (Stable, type, ModuleType, FunctionType, MethodType, str, int, float, tuple, range, slice)


@intrinsic(flow.make_tuple)
def make_tuple(ev: Operations, _: Any, *items: Any) -> Any:
    return items


@intrinsic(flow.interpreting, flow.profiling)
def interpreting(ev: Operations, _: Any) -> Any:
    return False


@intrinsic(directives.deoptimize)
def deoptimize(ev: Operations, _: Any) -> Any:
    ev.deoptimize("this code had not run")


@intrinsic(directives.allocation_clock)
def allocation_clock(ev: Operations, _: Any) -> Any:
    return ev.emit("allocation_clock", (), int, ev.lattice.integer(0, 1 << 60))


@intrinsic(directives.expect_changes)
def expect_changes(ev: Operations, _: Any, state: Any, counters: tuple[int, ...], others: tuple[int, ...]) -> None:
    if type(state) is tuple:
        ev.expected_changes = (state, [(index, 0) for index in counters] + [(index, MIN) for index in others])


@intrinsic(directives.known)
def known(ev: Operations, _: Any, value: Any) -> Any:
    return ev.fold_options(value, lambda leaf: not isinstance(leaf, Dynamic))


@intrinsic(directives.assume_class)
def assume_class(ev: Operations, function: Any, value: Any, cls: Any) -> Any:
    if type(value) is Choice or type(cls) is Choice:
        return ev.split(function, (value, cls), int(type(cls) is Choice))
    if type(value) is Derived:
        value = ev.force(value)
    classes = ev.classes_of(value)
    if classes is not None and cls not in classes:
        ev.deoptimize("impossible")
    if type(value) is Op and value.kind is object:
        ev.narrow(value, ev.lattice.exactly(cls))
    return None


@intrinsic(operator.not_)
def negation(ev: Operations, _: Any, value: Any) -> Any:
    return ev.simplify(ev.negate(ev.truth(value)))


@intrinsic(bool)
def truth(ev: Operations, _: Any, value: Any = False) -> Any:
    return ev.truth(value)


@intrinsic(type)
def class_of(ev: Operations, _: Any, value: Any, *more: Any) -> Any:
    if more:
        return NotImplemented
    return ev.class_of(value) or Derived(type, value)


def _class_test(ev: Operations, value: Any, holds: Any, unknown: Any) -> Any:
    found = ev.by_class(value, holds)
    if found is not UNKNOWN:
        return found
    if type(value) is Choice:
        return Split(ev.cases(value, lambda option: _class_test(ev, option, holds, unknown)))
    return unknown(ev.reference(value))


@intrinsic(isinstance)
def is_instance(ev: Operations, _: Any, value: Any, wanted: Any) -> Any:
    if isinstance(wanted, Dynamic):
        return NotImplemented

    def unknown(op: Op) -> Any:
        if is_record(wanted) or wanted is bool:
            return ev.has_key(op, frozenset((wanted,)))
        if type(wanted) not in (type, Layout):
            return ev.unbox(ev.call_pure(isinstance, (op, wanted), bool), bool)
        if wanted.__dict__.get("is_flat"):
            return not ev.stamp_of(op).excludes(wanted) and ev.invariant("has_base", op, bool, info=wanted)
        return ev.call_c(_IS_SUBTYPE, (op, wanted))

    return _class_test(ev, value, lambda cls: issubclass(cls, wanted), unknown)


@intrinsic(operator.is_)
def identical(ev: Operations, function: Any, a: Any, b: Any) -> Any:
    if not isinstance(a, Dynamic) or (type(b) is Derived and type(a) is not Derived):
        a, b = b, a
    if a is b or not isinstance(a, Dynamic):
        return a is b
    if type(a) is Derived and a.function is type and not isinstance(b, Dynamic):
        return _class_test(ev, a.subject, lambda cls: cls is b, lambda op: ev.has_key(op, frozenset((b,))))
    found = ev.fold_options(a, lambda leaf: _known_identity(ev, leaf, b))
    if found is not UNKNOWN:
        return found
    for index, value in enumerate((a, b)):
        if type(value) is Choice:
            return ev.split(function, (a, b), index)
        if type(value) is Virtual:
            # A virtual object is itself alone, unless a merge or an allocation has given it another name.
            other, identity = (b, a)[index], ev.simplify(ev.identity_of(value))
            if type(other) is not Choice:
                return Split(ev.cases(identity, lambda one: _same_as(ev, value, one, other)))  # noqa: B023
    if type(b) is bool and scalar_kind(a) is bool:
        return a if b else ev.negate(a)
    if b is None or (not isinstance(b, Dynamic) and type(b).__dict__.get("sole") is b):
        return ev.has_key(ev.reference(a), frozenset((type(b),)))
    a, b = ev.reference(a), ev.reference(b)
    return a is b if type(a) is not Op else ev.pure("is", (a, b), bool)


def _same_as(ev: Operations, virtual: Virtual, identity: Any, other: Any) -> Any:
    if identity is not None:
        return ev.apply(operator.is_, [identity, other])
    if type(other) is Choice:
        return Split(ev.cases(other, lambda option: _same_as(ev, virtual, None, option)))
    if type(other) is Op and outermost_path(ev.path, virtual.block.depth) is not ev.path:
        return ev.apply(operator.is_, [ev.reference(virtual), other])  # an earlier turn may have let it escape
    if other is virtual or type(other) is not Virtual:
        return other is virtual
    alias = ev.simplify(ev.identity_of(other))
    return Split(ev.cases(alias, lambda one: one is not None and _same_as(ev, virtual, None, one)))


def _known_identity(ev: Operations, a: Any, b: Any) -> Any:
    if a is b or not (isinstance(a, Dynamic) or isinstance(b, Dynamic)):
        return a is b
    classes, others = ev.classes_of(a), ev.classes_of(b)
    return False if classes is not None and others is not None and classes.isdisjoint(others) else UNKNOWN


@intrinsic(id)
def address(ev: Operations, _: Any, value: Any) -> Any:
    return ev.emit("address_of", (ev.reference(value),), int, ev.lattice.integer(0, 1 << 62))


@intrinsic(_thread.get_ident)
def thread(ev: Operations, _: Any) -> Any:
    return ev.call_c(_THREAD, ())


def field_index(cls: Any, name: str) -> int | None:
    return next((at for at, field in enumerate(cls.layout) if field.name == name), None) if is_record(cls) else None


def class_attribute(cls: type, name: str) -> Any:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), UNKNOWN)


@intrinsic(getattr)
def attribute(ev: Operations, function: Any, owner: Any, name: Any, *default: Any) -> Any:
    if type(name) is not str:
        return ev.split(function, (owner, name, *default), 1) or NotImplemented
    if isinstance(owner, _FIXED) and type(owner) is not tuple or owner is None:
        return ev.fold(getattr, [owner, name, *default])
    if type(owner) is Derived and owner.function is type:
        found = ev.by_class(owner.subject, lambda cls: getattr(cls, name, UNKNOWN))
        return NotImplemented if found is UNKNOWN else found
    if type(owner) is Derived:
        return ev.apply(getattr, [ev.force(owner), name, *default])
    if type(owner) is Choice:
        found = ev.fold_options(
            owner, lambda leaf: getattr(leaf, name, UNKNOWN) if isinstance(leaf, Stable) else UNKNOWN
        )
        if found is not UNKNOWN:
            return found
    if (split := ev.split(function, (owner, name, *default), 0)) is not None:
        return split
    cls = ev.class_of(owner)
    if cls is None:
        return NotImplemented
    if (index := field_index(cls, name)) is not None:
        return ev.read_field(owner, cls, index)
    if type(owner) is Virtual and not is_record(cls) and name == "value":
        return owner.fields[0]
    member = class_attribute(cls, name)
    if type(member) is FunctionType or type(member) is MethodDescriptorType:
        return Derived(Binder(member), owner)
    if type(member) is property and flow.is_inline(member.fget):
        return ev.call_value(member.fget, [owner])
    if is_record(cls) and member is not UNKNOWN and not hasattr(member, "__get__"):
        return member
    return NotImplemented
