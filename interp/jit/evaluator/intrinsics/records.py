"""Making records, assigning to them, and taking them apart."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from interp.framework import directives, sharing
from interp.framework.records import Allocator, Record, fields_of
from interp.jit.escape.heap import SCALARS, scalar_kind
from interp.jit.escape.reach import reachable
from interp.jit.evaluator.intrinsics.objects import assume_class, field_index
from interp.jit.evaluator.operations import Operations, intrinsic
from interp.jit.ir.emitter import Split
from interp.jit.ir.paths import values_in
from interp.jit.ir.ssa import Dynamic, Op
from interp.jit.ir.values import Choice, Virtual


@intrinsic(setattr)
def assign(ev: Operations, function: Any, owner: Any, name: Any, value: Any) -> Any:
    if (split := ev.split(function, (owner, name, value), 0)) is not None:
        return split
    cls = ev.class_of(owner)
    index = field_index(cls, name)
    if index is None or not (field := cls.layout[index]).mutable:
        return NotImplemented
    stored = _field_value(ev, field.kind, value)
    if stored is NotImplemented:
        return NotImplemented
    declared = ev.field_stamp(cls, field)
    if ev.is_unmade(owner) and owner not in reachable(ev, stored):
        if type(stored) is Op and declared is not None and declared.classes is not None:
            ev.narrow(stored, declared)
        return ev.store_virtually(owner, index, stored)
    owner = ev.reference(owner)
    ev.effect("store", (owner, ev.reference(stored) if field.kind is object else stored), info=field)
    ev.forget_contents(field)
    if (
        declared is None
        or declared.classes is None
        or ev.lattice.join(declared, ev.stamp_of(stored)) is ev.stamp_of(stored)
    ):
        ev.note_contents(owner, field, stored)
    return None


@intrinsic(directives.will_assign)
def will_assign(ev: Operations, function: Any, owner: Any, name: str) -> Any:
    if type(owner) is Choice:
        return ev.split(function, (owner, name), 0)
    if ev.is_unmade(owner) and owner not in reachable(ev, tuple(_readers(ev, owner))):
        ev.store_virtually(owner, field_index(owner.cls, name), None)  # type: ignore[arg-type]
    return None


def _readers(ev: Operations, owner: Virtual) -> Iterator[Any]:
    """What the current function may pass on, besides the record; and what is needed if a handler takes over."""
    activation = ev.activation
    needed = [activation.registers[at] for at in activation.graph.live[activation.position + 1]]
    yield from (value for value in needed if ev.simplify(value) is not owner)
    while (activation := activation.catcher) is not None:
        position, register = activation.graph.handlers[activation.position]
        yield from (activation.registers[at] for at in activation.graph.live[position] if at != register)
        if not activation.graph.always_raises(position):
            yield from values_in(activation.saved_caller())
            return


@intrinsic(sharing.take_apart)
def take_apart(ev: Operations, function: Any, value: Any, shape: Any) -> Any:
    if shape is None:
        return value
    cls, parts = shape
    assume_class(ev, None, value, cls)
    if parts is None:
        return ev.simplify(value)
    pairs = zip(fields(ev, cls, value), parts, strict=True)
    return ev.new_record(cls, tuple([take_apart(ev, function, field, part) for field, part in pairs]))


@intrinsic(directives.allocated)
def allocated(ev: Operations, _: Any, record: Any) -> Any:
    return ev.reference(record)


@intrinsic(directives.amend)
def amend(ev: Operations, function: Any, owner: Any, name: str, value: Any) -> Any:
    if (split := ev.split(function, (owner, name, value), 0)) is not None:
        return split
    cls = ev.class_of(owner)
    if (index := field_index(cls, name)) is None or cls.layout[index].kind is not object:
        return NotImplemented
    ev.effect("store", (ev.reference(owner), ev.reference(value)), info=cls.layout[index])
    return None


def _field_value(ev: Operations, kind: type, value: Any) -> Any:
    if kind is object or scalar_kind(value) is kind:
        return value
    lesson = ev.general_lesson()
    if lesson is None and ev.class_of(value) is not kind:
        return NotImplemented
    return ev.unbox(value, kind, lesson)


@intrinsic("record")
def construct(ev: Operations, cls: Any, *values: Any) -> Any:
    fields = tuple([_field_value(ev, field.kind, value) for field, value in zip(cls.layout, values, strict=True)])
    if any(field is NotImplemented for field in fields):
        return ev.call_pure(cls, values, cls)
    return ev.new_record(cls, fields)


@intrinsic(Allocator.make)
def allocate(ev: Operations, function: Any, allocator: Any, values: Any) -> Any:
    if type(values) is not tuple or isinstance(allocator, Dynamic):
        return ev.split(function, (allocator, values), int(type(values) is Choice)) or NotImplemented
    if (cls := allocator.cls) is None:
        if ev.policy.explores:
            return NotImplemented
        ev.deoptimize("nothing had been made here")
    pairs = zip(cls.layout, values, strict=True)
    return ev.new_record(cls, tuple([ev.unbox(v, field.kind) if field.kind in SCALARS else v for field, v in pairs]))


@intrinsic("fields")
def fields(ev: Operations, cls: type[Record], record: Any) -> Any:
    """The caller knows that the record is of this class."""
    if type(record) is Choice:
        return Split(ev.cases(record, lambda option: fields(ev, cls, option)))
    assume_class(ev, None, record, cls)
    record = ev.simplify(record)
    return tuple([ev.read_field(record, cls, index) for index in range(len(cls.layout))])


@intrinsic(fields_of)
def fields_of_class(ev: Operations, function: Any, cls: Any, record: Any) -> Any:
    return (
        ev.split(function, (cls, record), 0) or NotImplemented if isinstance(cls, Dynamic) else fields(ev, cls, record)
    )
