"""Guest calls: inlined, or made natively through the callee's entry."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from interp.framework.calls import DirectCall, IndirectCall, Signature
from interp.framework.records import Record
from interp.jit.escape.heap import scalar_kind
from interp.jit.escape.mutables import code_awaiting
from interp.jit.evaluator.operations import Operations, intrinsic
from interp.jit.inlining.policies import InlinedCall
from interp.jit.ir.emitter import Outcomes, Split
from interp.jit.ir.paths import Path
from interp.jit.ir.ssa import PAIR, Op
from interp.jit.ir.values import Choice, Virtual
from interp.jit.runtime.convention import MOST_UNBOXED

_COST_OF_INLINING = 3
_CLOSURES_DEEP = 4
_THUNKS_LISTED = 12


@intrinsic(DirectCall.call)
def direct_call(ev: Operations, function: Any, node: DirectCall, arguments: Any) -> Any:
    if type(arguments) is not tuple:
        return ev.split(function, (node, arguments), 1) or NotImplemented
    target, caller = node.target, ev.call
    call = InlinedCall(caller, node, target.root)
    call.closures = _closures(ev, arguments, _CLOSURES_DEEP) + code_awaiting(ev, arguments)[:_THUNKS_LISTED]
    call.removable = sum([type(argument) is Virtual for argument in arguments])
    call.loop_depth = ev.scope.depth if ev.scope else 0
    if call.loop_depth > caller.loop_depth and node.count:
        # A loop that has been entered in compiled code stopped counting there, while its function went on.
        call.frequency = max(call.frequency, caller.frequency)
    call.refusals = ev.policy.refusals(call, ev.size)
    if ev.policy.effort is not None and not call.refusals:
        call.refusals = ev.policy.effort.refusals(call, ev.size)
    if call.refusals or call.root.is_recursive:
        ev.stop_peeling()
    caller.children.append(call)
    if not call.refusals:
        return Split(_inline(ev, call, arguments))

    def native() -> Any:
        return _native_call(ev, target.entry, target.signature, arguments, call.nodes(None))

    return _peel(ev, call, arguments, native) if not ev.policy.is_quick and ev.policy.peels(call, ev.size) else native()


def _inline(ev: Operations, call: InlinedCall, arguments: Any) -> Outcomes:
    before, ev.call = ev.size, call
    ev.size += _COST_OF_INLINING
    try:
        return ev.attempt(ev.path, ev.call_value, call.root.body.execute, [arguments])
    finally:
        call.size, ev.call = ev.size - before, call.parent  # type: ignore[assignment]


def _peel(ev: Operations, call: InlinedCall, arguments: Any, native: Callable[[], Any]) -> Split:
    """Inlines the paths of a callee that return without a call, a loop or an effect. The others make the call."""
    start, written = ev.path.fork(ev.path.block), len(ev.path.block.ops)
    stopped: list[Path] = []
    ev.unpeeled = stopped
    try:
        outcomes = _inline(ev, call, arguments)
    finally:
        ev.unpeeled = None
    call.children, call.is_peeled = [], bool(outcomes)
    for path in stopped:
        del path.block.ops[written * (path.block is start.block) :]  # the callee will do this again
    if stopped:
        ev.join([(start.fork(path.block), None) for path in stopped])
        outcomes += ev.attempt(ev.path, native)
    return Split(outcomes)


def _closures(ev: Operations, values: tuple[Any, ...], depth: int) -> tuple[Any, ...]:
    """The code of each closure among the values, and of those that they hold in turn."""
    found: list[Any] = []
    for value in values:
        cls = ev.class_of(value := ev.simplify(value))
        if cls is not None and issubclass(cls, Record) and cls.code is not None:
            found.append(cls.code)
            if depth and type(value) is Virtual:
                found += _closures(ev, value.fields, depth - 1)
    return tuple(found)


@intrinsic(IndirectCall.call)
def indirect_call(ev: Operations, function: Any, node: IndirectCall, entry: Any, arguments: Any) -> Any:
    if type(arguments) is not tuple:
        return ev.split(function, (node, entry, arguments), 2) or NotImplemented
    return _native_call(ev, ev.reference(entry), node.signature, arguments, ev.call.nodes(None))


def _native_call(ev: Operations, entry: Any, signature: Signature, arguments: Any, calls: tuple[Any, ...]) -> Any:
    kinds = signature.arguments or [scalar_kind(argument) for argument in arguments]
    if len(kinds) != len(arguments):
        ev.deoptimize("impossible")  # after merges, one callee may seem to meet the arguments of another
    lesson = (ev.lessons, ("arguments", signature))
    operands = [
        _passed(ev, argument, kind if index < MOST_UNBOXED else object, lesson)
        for index, (argument, kind) in enumerate(zip(arguments, kinds, strict=True))
    ]
    passed = tuple([kind for _, kind in operands])
    call = ev.effect("call", (entry, *[operand for operand, _ in operands]), PAIR, Passing(calls, passed))
    ev.forget_contents()
    ev.divert_failure(call)
    ev.snapshot_after(call)
    result = ev.emit("result", (call,), signature.result or object)
    if result.kind is not object:
        result.exit = ev.new_guard(f"the result is no plain {result.kind.__name__}", (_Widening(signature), None))
    ev.path.resume = None
    return result


def _passed(ev: Operations, value: Any, kind: type, lesson: Any) -> tuple[Any, type]:
    value = ev.simplify(value)
    if kind is not object and scalar_kind(value) is not kind and type(value) in (Op, Choice):
        classes = ev.classes_of(value)
        if lesson[1] not in ev.lessons and (classes is None or kind in classes):
            value = ev.unbox(value, kind, lesson)
    return (value, kind) if kind is not object and scalar_kind(value) is kind else (ev.reference(value), object)


class Passing:
    def __init__(self, calls: tuple[Any, ...], kinds: tuple[type, ...]) -> None:
        self.calls = calls
        self.kinds = kinds
        self.name = calls[0].target.root.name if calls else "?"


class _Widening:
    """Takes a lesson as a set would."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature

    def add(self, _: None) -> None:
        self.signature.result = object
