"""Guest calls: inlined, or made natively through the callee's entry."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from interp.framework.calls import DirectCall, IndirectCall, Signature
from interp.framework.records import Record
from interp.jit.escape.heap import scalar_kind
from interp.jit.escape.mutables import code_awaiting
from interp.jit.evaluator.operations import Operations, intrinsic
from interp.jit.inlining.inliner import frequency_of
from interp.jit.inlining.tree import Call
from interp.jit.ir.emitter import Fork
from interp.jit.ir.kinds import PAIR
from interp.jit.ir.paths import Outcomes, Path
from interp.jit.ir.speculations import Speculation, Widening
from interp.jit.ir.ssa import Dynamic, Op
from interp.jit.ir.values import Choice, Value, Virtual, all_options
from interp.jit.runtime.convention import MOST_UNBOXED

_COST_OF_INLINING = 3
_CLOSURES_DEEP = 4
_ALLOCATIONS_DEEP = 1
_THUNKS_LISTED = 12


@intrinsic(DirectCall.call)
def direct_call(ops: Operations, function: Value, node: DirectCall, arguments: Value) -> Value:
    if type(arguments) is not tuple:
        return ops.fork_on(function, (node, arguments), 1) or NotImplemented
    target, caller = node.target, ops.frames.call
    call = Call(target.root, caller, node)
    call.closures = _closures(ops, arguments, _CLOSURES_DEEP) + code_awaiting(ops.heap, arguments)[:_THUNKS_LISTED]
    call.allocations = frozenset(_unmade(ops, arguments, _ALLOCATIONS_DEEP))
    call.constants = sum([not isinstance(argument, Dynamic) for argument in arguments])
    call.loop_depth = ops.loops.scope.depth if ops.loops.scope else 0
    call.frequency = frequency_of(call, caller)
    ops.inliner.meet(call, ops.ir.size, ops.frames.unpeeled is not None)
    if call.refusals or call.root.is_recursive:
        ops.frames.stop_peeling(ops.ir.path)
    caller.children.append(call)
    if not call.refusals:
        return Fork(_explore(ops, call, arguments))

    def native() -> Value:
        return _native_call(ops, target.entry, target.signature, arguments, call.path)

    return _peel(ops, call, arguments, native) if ops.inliner.peels(call, ops.ir.size) else native()


def _inline(ops: Operations, call: Call, arguments: Value) -> Outcomes:
    before, caller, ops.frames.call = ops.ir.size, ops.frames.call, call
    ops.ir.size += _COST_OF_INLINING
    try:
        return ops.ir.attempt(ops.ir.path, ops.evaluator.call_value, call.root.body.execute, [arguments])
    finally:
        call.total_size, ops.frames.call = ops.ir.size - before, caller


def _explore(ops: Operations, call: Call, arguments: Value) -> Outcomes:
    outcomes = _inline(ops, call, arguments)
    call.note_explored(call.total_size)
    call.returns_allocation = any([type(leaf) is Virtual for _, value in outcomes for leaf in all_options(value)])
    return outcomes


def _peel(ops: Operations, call: Call, arguments: Value, native: Callable[[], Value]) -> Fork:
    """Inlines the paths of a callee that return without a call, a loop or an effect. The others make the call."""
    start, written = ops.ir.path.fork(ops.ir.path.block), len(ops.ir.path.block.ops)
    stopped: list[Path] = []
    ops.frames.unpeeled = stopped
    try:
        outcomes = _inline(ops, call, arguments)
    finally:
        ops.frames.unpeeled = None
    call.children, call.is_peeled = [], bool(outcomes)
    for path in stopped:
        del path.block.ops[written * (path.block is start.block) :]  # the callee will do this again
    if stopped:
        ops.heap.join([(start.fork(path.block), None) for path in stopped])
        outcomes += ops.ir.attempt(ops.ir.path, native)
    return Fork(outcomes)


def _unmade(ops: Operations, values: tuple[Value, ...], depth: int) -> list[Virtual]:
    found = [value for value in values if type(value) is Virtual and ops.heap.is_unmade(value)]
    return found + [inner for value in found if depth for inner in _unmade(ops, value.fields, depth - 1)]


def _closures(ops: Operations, values: tuple[Value, ...], depth: int) -> tuple[Value, ...]:
    """The code of each closure among the values, and of those that they hold in turn."""
    found: list[Value] = []
    for value in values:
        cls = ops.ir.class_of(value := ops.ir.simplify(value))
        if cls is not None and issubclass(cls, Record) and cls.code is not None:
            found.append(cls.code)
            if depth and type(value) is Virtual:
                found += _closures(ops, value.fields, depth - 1)
    return tuple(found)


@intrinsic(IndirectCall.call)
def indirect_call(ops: Operations, function: Value, node: IndirectCall, entry: Value, arguments: Value) -> Value:
    if type(arguments) is not tuple:
        return ops.fork_on(function, (node, entry, arguments), 2) or NotImplemented
    return _native_call(ops, ops.heap.reference(entry), node.signature, arguments, ops.frames.call_nodes())


def _native_call(
    ops: Operations, entry: Value, signature: Signature, arguments: tuple[Value, ...], calls: tuple[DirectCall, ...]
) -> Value:
    kinds: Sequence[Any] = signature.arguments or [scalar_kind(argument) for argument in arguments]
    if len(kinds) != len(arguments):
        ops.ir.deoptimize("impossible")  # after merges, one callee may seem to meet the arguments of another
    speculation = ops.speculations.on(("arguments", signature))
    operands = [
        _passed(ops, argument, kind if index < MOST_UNBOXED else object, speculation)
        for index, (argument, kind) in enumerate(zip(arguments, kinds, strict=True))
    ]
    passed = tuple([kind for _, kind in operands])
    call = ops.effect("call", (entry, *[operand for operand, _ in operands]), PAIR, Passing(calls, passed))
    ops.heap.forget_contents()
    ops.exceptions.divert_failure(call)
    ops.snapshot_after(call)
    result = ops.ir.emit("result", (call,), kind := signature.result or object)
    if result.kind is not object:
        result.exit = ops.ir.new_guard(
            f"the result is no plain {kind.__name__}", Speculation(Widening(signature), None)
        )
    ops.ir.path.resume = None
    return result


def _passed(ops: Operations, value: Value, kind: type, speculation: Speculation | None) -> tuple[Value, type]:
    value = ops.ir.simplify(value)
    if kind is not object and scalar_kind(value) is not kind and type(value) in (Op, Choice):
        classes = ops.ir.classes_of(value)
        if speculation is not None and (classes is None or kind in classes):
            value = ops.heap.unbox(value, kind, speculation)
    return (value, kind) if kind is not object and scalar_kind(value) is kind else (ops.heap.reference(value), object)


class Passing:
    def __init__(self, calls: tuple[DirectCall, ...], kinds: tuple[type, ...]) -> None:
        self.calls = calls
        self.kinds = kinds
        self.name = calls[0].target.root.name if calls else "?"
