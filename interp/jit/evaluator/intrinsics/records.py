"""Making records, assigning to them, and taking them apart."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from interp.framework import directives, sharing
from interp.framework.records import Allocator, Record, fields_of
from interp.jit.escape.heap import SCALARS, is_record, scalar_kind
from interp.jit.escape.reach import reachable
from interp.jit.evaluator.frames import Activation
from interp.jit.evaluator.intrinsics.objects import assume_class, field_index
from interp.jit.evaluator.operations import Operations, intrinsic
from interp.jit.ir.emitter import Fork
from interp.jit.ir.paths import values_in
from interp.jit.ir.ssa import Dynamic, Op
from interp.jit.ir.values import Choice, Value, Virtual


@intrinsic(setattr)
def assign(ops: Operations, function: Value, owner: Value, name: str, value: Value) -> Value:
    if (fork := ops.fork_on(function, (owner, name, value), 0)) is not None:
        return fork
    cls = ops.ir.class_of(owner)
    if not is_record(cls) or (index := field_index(cls, name)) is None or not (field := cls.layout[index]).mutable:
        return NotImplemented
    stored = _field_value(ops, field.kind, value)
    if stored is NotImplemented:
        return NotImplemented
    declared = ops.heap.field_stamp(cls, field)
    if type(owner) is Virtual and ops.heap.is_unmade(owner) and owner not in reachable(ops.heap, stored):
        if type(stored) is Op and declared is not None and declared.classes is not None:
            ops.ir.narrow(stored, declared)
        ops.heap.store_virtually(owner, index, stored)
        return None
    owner = ops.heap.reference(owner)
    ops.effect("store", (owner, ops.heap.reference(stored) if field.kind is object else stored), info=field)
    ops.heap.forget_contents(field)
    if (
        declared is None
        or declared.classes is None
        or ops.ir.lattice.join(declared, ops.ir.stamp_of(stored)) is ops.ir.stamp_of(stored)
    ):
        ops.heap.note_contents(owner, field, stored)
    return None


@intrinsic(directives.will_assign)
def will_assign(ops: Operations, function: Value, owner: Value, name: str) -> Value:
    if type(owner) is Choice:
        return ops.fork_on(function, (owner, name), 0)
    if (
        type(owner) is Virtual
        and ops.heap.is_unmade(owner)
        and owner not in reachable(ops.heap, tuple(_readers(ops, owner)))
    ):
        ops.heap.store_virtually(owner, field_index(owner.cls, name), None)  # type: ignore[arg-type]
    return None


def _readers(ops: Operations, owner: Virtual) -> Iterator[Value]:
    """What the current function may pass on, besides the record; and what is needed if a handler takes over."""
    inner = ops.frames.activation
    needed = [inner.registers[at] for at in inner.graph.live[inner.position + 1]]
    yield from (value for value in needed if ops.ir.simplify(value) is not owner)
    activation: Activation | None = inner
    while activation is not None and (activation := activation.catcher) is not None:
        position, register = activation.handler()
        yield from (activation.registers[at] for at in activation.graph.live[position] if at != register)
        if not activation.graph.always_raises(position):
            yield from values_in(activation.saved_caller())
            return


@intrinsic(sharing.take_apart)
def take_apart(ops: Operations, function: Value, value: Value, shape: sharing.Skeleton) -> Value:
    if shape is None:
        return value
    cls, parts = shape
    assume_class(ops, None, value, cls)
    if parts is None:
        return ops.ir.simplify(value)
    pairs = zip(fields(ops, cls, value), parts, strict=True)
    return ops.heap.new_record(cls, tuple([take_apart(ops, function, field, part) for field, part in pairs]))


@intrinsic(directives.allocated)
def allocated(ops: Operations, _: Value, record: Value) -> Value:
    return ops.heap.reference(record)


@intrinsic(directives.amend)
def amend(ops: Operations, function: Value, owner: Value, name: str, value: Value) -> Value:
    if (fork := ops.fork_on(function, (owner, name, value), 0)) is not None:
        return fork
    cls = ops.ir.class_of(owner)
    if not is_record(cls) or (index := field_index(cls, name)) is None or cls.layout[index].kind is not object:
        return NotImplemented
    ops.effect("store", (ops.heap.reference(owner), ops.heap.reference(value)), info=cls.layout[index])
    return None


def _field_value(ops: Operations, kind: type, value: Value) -> Value:
    if kind is object or scalar_kind(value) is kind:
        return value
    speculation = ops.speculations.on_words()
    if speculation is None and ops.ir.class_of(value) is not kind:
        return NotImplemented
    return ops.heap.unbox(value, kind, speculation)


@intrinsic("record")
def construct(ops: Operations, cls: type[Record], *values: Value) -> Value:
    fields = tuple([_field_value(ops, field.kind, value) for field, value in zip(cls.layout, values, strict=True)])
    if any(field is NotImplemented for field in fields):
        return ops.call_pure(cls, values, cls)
    return ops.heap.new_record(cls, fields)


@intrinsic(Allocator.make)
def allocate(ops: Operations, function: Value, allocator: Allocator | Dynamic, values: Value) -> Value:
    if type(values) is not tuple or isinstance(allocator, Dynamic):
        return ops.fork_on(function, (allocator, values), int(type(values) is Choice)) or NotImplemented
    if (cls := allocator.cls) is None:
        if ops.keeps_unreached:
            return NotImplemented
        ops.ir.deoptimize("nothing had been made here")
    pairs = zip(cls.layout, values, strict=True)
    return ops.heap.new_record(
        cls, tuple([ops.heap.unbox(v, field.kind) if field.kind in SCALARS else v for field, v in pairs])
    )


@intrinsic("fields")
def fields(ops: Operations, cls: type[Record], record: Value) -> Any:
    """The caller knows that the record is of this class."""
    if type(record) is Choice:
        return Fork(ops.ir.cases(record, lambda option: fields(ops, cls, option)))
    assume_class(ops, None, record, cls)
    record = ops.ir.simplify(record)
    return tuple([ops.heap.read_field(record, cls, index) for index in range(len(cls.layout))])


@intrinsic(fields_of)
def fields_of_class(ops: Operations, function: Value, cls: type[Record] | Dynamic, record: Value) -> Value:
    return (
        ops.fork_on(function, (cls, record), 0) or NotImplemented
        if isinstance(cls, Dynamic)
        else fields(ops, cls, record)
    )
