"""Evaluates one function for every receiver and every argument: no node is a constant, and no profile is read."""

from __future__ import annotations

from types import FunctionType, MethodType
from typing import Any

from interp.framework.calls import RootNode
from interp.framework.engine import Engine
from interp.framework.options import Options
from interp.jit.base.declarations import expected_of, usual_classes
from interp.jit.base.operations import OVERRIDES, PASSES_ON, Generic, Named
from interp.jit.evaluator.evaluator import Evaluator
from interp.jit.evaluator.frames import Arrival, Frames
from interp.jit.evaluator.operations import intrinsic
from interp.jit.evaluator.outlining import weight_of
from interp.jit.frontend import flow
from interp.jit.frontend.lowering import result_class
from interp.jit.inlining.tree import Call
from interp.jit.ir import cleanup
from interp.jit.ir.emitter import Emitter, Fork
from interp.jit.ir.paths import Outcomes, Unreachable
from interp.jit.ir.ssa import Op, Residual
from interp.jit.ir.values import Binder, Choice, Derived, Value
from interp.jit.runtime.entries import enter_stencil, leave_stencil, whole_stencil
from interp.jit.runtime.selectors import Selector, has_stencil

_BUDGET = 350
_TINY_GRAPH, _SMALL_GRAPH = 12, 30
_MOST_VERSIONS, _LIGHT = 4, 75
_MOST_APART = 12


class GenericEvaluator(Evaluator):
    is_profiling, fixed = True, ()
    ops: Generic

    def __init__(self, ops: Generic) -> None:
        super().__init__(ops)
        self.scopes: dict[str, dict[str, object]] = {}
        """The globals of the functions read, by module."""

    def call_value(self, function: Value, arguments: list[Value]) -> Value:
        if type(function) is Derived and type(function.function) is Named:
            return self._call_named(function.function.name, function.subject, arguments)
        if type(function) is MethodType:
            return self._call_known(function.__func__, [function.__self__, *arguments], True)
        if type(function) is Derived and type(function.function) is Binder:
            return self._call_known(function.function.method, [function.subject, *arguments], True)
        return (
            super().call_value(function, arguments)
            if type(function) is Choice
            else self._call_known(function, arguments, False)
        )

    def _call_named(self, name: str, receiver: Value, arguments: list[Value]) -> Value:
        def among(classes: tuple[type, ...]) -> Value:
            if not classes:
                return self.ops.send(name, [receiver, *arguments])
            read = lambda known: Fork(self.invoke(vars(classes[0])[name], [known, *arguments]))  # noqa: E731
            return self.ops.if_class(receiver, classes[0], read, lambda: among(classes[1:]), None)

        likely = self.ops.declaration(receiver).likely
        if likely is None or self.ir.path.block.cold:
            return among(())
        return self.heap.join(self.ir.attempt(self.ir.path, among, usual_classes(likely, name)))

    def _call_known(self, function: Any, arguments: list[Value], is_bound: bool) -> Value:
        if not has_stencil(function) or function in OVERRIDES:
            self.ir.path.block.cold |= is_bound and _rewrites(function, self.ops.layout_of(arguments[0]))
            return self.ops.apply(function, arguments)
        if "is_apart" not in function.__dict__ and self._is_worth_reading(function, is_bound, arguments):
            self._expect_texts(function, arguments)
            return Fork(self.invoke(function, arguments))
        name, operands = (function.__name__, arguments) if is_bound else (None, [function, *arguments])
        result = self.ops.send(name, operands, function)
        if (cls := result_class(function)) is not None and type(result) is Op:
            self.ops.snapshot_after(result)
            self.ir.guard(self.ir.has_key(result, frozenset((cls,))), f"not {cls.__name__}")
        return result

    def _expect_texts(self, function: FunctionType, arguments: list[Value]) -> None:
        for index, argument in enumerate(arguments[: function.__code__.co_argcount]):
            if self.ops.is_unknown(argument) and expected_of(function, index).classes == (str,):
                self.ir.guard(self.ir.has_key(argument, frozenset((str,))), "not str")

    def _is_worth_reading(self, function: FunctionType, is_bound: bool, arguments: list[Value]) -> bool:
        activation, graph = self.frames.top, flow.graph_of(function, True)
        while activation is not None:
            if activation.graph is graph:
                return False
            activation = activation.caller
        is_of_base_class = not is_bound and "." in function.__qualname__
        if is_of_base_class or len(graph.code) <= _TINY_GRAPH:
            return True
        has_state = function.__name__ not in PASSES_ON and any([type(one) is tuple for one in arguments])
        if has_state and self.loops.scope is not None and not self.ir.path.block.cold:
            return True  # or each turn would allocate the tuple
        if len(graph.code) <= _SMALL_GRAPH:
            return self.ir.size < 2 * _BUDGET
        return self.ir.size < _BUDGET and not self.ir.path.block.cold

    def invoke(self, function: FunctionType, arguments: list[Value], most_apart: int = _MOST_APART) -> Outcomes:
        self.scopes[function.__module__] = function.__globals__
        return super().invoke(function, arguments, most_apart)

    def mergeable(self, arrivals: list[Arrival], live: tuple[int, ...]) -> tuple[list[Arrival], list[Arrival]]:
        """Paths stay apart for as long as their tuples differ in length."""
        shapes = [[type(one := registers[at]) is tuple and len(one) + 1 for at in live] for _, registers in arrivals]
        alike = [arrival for arrival, shape in zip(arrivals, shapes, strict=True) if shape == shapes[0]]
        return alike, [arrival for arrival, shape in zip(arrivals, shapes, strict=True) if shape != shapes[0]]

    def enter(self, function: FunctionType, arguments: list[Value], index: int = 0, versions: int = 1) -> Value:
        """Reads the function once for each combination of the classes that its annotations name."""
        if index == len(arguments):
            return Fork(self.invoke(function, arguments))
        value, (classes, is_open, is_tuple) = arguments[index], expected_of(function, index)
        if is_tuple and type(value) is Op:
            value.stamp = self.ir.lattice.exactly(tuple)

        def go_on(given: Value, more: int) -> Value:
            return self.enter(function, [*arguments[:index], given, *arguments[index + 1 :]], index + 1, more)

        def otherwise() -> Value:
            return go_on(value, versions) if is_open else self.ops.call_python(function, arguments)

        def among(op: Op, rest: tuple[type, ...]) -> Value:
            if not rest:
                return otherwise()
            return self.ops.if_class(
                op, rest[0], lambda it: go_on(it, versions * len(classes)), lambda: among(op, rest[1:])
            )

        if not classes or not self.ops.is_unknown(value):
            return go_on(value, versions)
        if versions * len(classes) <= _MOST_VERSIONS:
            return among(value, classes)
        if is_open and versions == 1 and weight_of(function, (), 2) <= _LIGHT:
            return among(value, classes[:_MOST_VERSIONS])
        test = self.ir.has_key(value, frozenset(classes))
        return Fork(self.ir.either(test, lambda: go_on(value, versions * 2), otherwise, (20, 1)))


def _rewrites(method: object, cls: type | None) -> bool:
    """A node's private boundary is there to change the tree, which it seldom has to."""
    return cls is not None and method not in OVERRIDES and getattr(method, "__name__", "").startswith("_")


def residualize(function: FunctionType, cls: type | None, selector: Selector) -> tuple[Residual, GenericEvaluator]:
    """The first word is the receiver, of exactly `cls`; or, for a plain function, is not used."""
    import interp.jit.base.overrides  # noqa: F401
    import interp.jit.evaluator.intrinsics  # noqa: F401

    options = Options()
    frames = Frames(Call(RootNode(Engine(options, None), function.__qualname__, None)))
    ev = GenericEvaluator(Generic(frames, Emitter(options, frames)))
    entry = ev.ir.path.block
    parameters = [Op("parameter", (), object, ev.ir.lattice.anything, index, entry) for index in range(selector.words)]
    given: tuple[Value, ...] = tuple(parameters[0 if cls else 1 :])
    if cls is not None:
        parameters[0].stamp = ev.ir.lattice.exactly(cls)
    if selector.unpacked >= 0:
        plain = len(given) - selector.unpacked
        given = (*given[:plain], given[plain:])
    ev.ir.emit("check_stack", (), info=())
    ev.invoke(whole_stencil, [function, given])  # type: ignore[arg-type]
    residual = Residual(entry, parameters)
    cleanup.simplify(residual)
    return residual, ev


@intrinsic(enter_stencil)
def _read_whole(ops: Generic, _: Value, function: FunctionType, arguments: tuple[Value, ...]) -> Value:
    assert isinstance(ops.evaluator, GenericEvaluator)
    return ops.evaluator.enter(function, list(arguments))


@intrinsic(leave_stencil)
def _return(ops: Generic, function: Value, value: Value) -> Value:
    if type(value) is Choice:
        return ops.fork_on(function, (value,), 0)
    ops.ir.emit("return", (ops.heap.reference(value),), info=object)
    raise Unreachable
