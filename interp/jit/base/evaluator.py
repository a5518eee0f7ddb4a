"""Evaluates one function for every receiver and every argument: no node is a constant, and no profile is read."""

from __future__ import annotations

from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from interp.framework.calls import RootNode
from interp.framework.engine import Engine
from interp.framework.layout import Slotted
from interp.framework.options import Options
from interp.jit.base.declarations import Declared, expected_of
from interp.jit.evaluator.operations import Operations, intrinsic
from interp.jit.frontend import flow
from interp.jit.inlining.policies import Policy
from interp.jit.ir import cleanup
from interp.jit.ir.emitter import Outcomes, Split
from interp.jit.ir.paths import Unreachable
from interp.jit.ir.ssa import Dynamic, Op, Residual
from interp.jit.ir.values import Binder, Choice, Derived
from interp.jit.runtime.selectors import MOST_WORDS, Selector, has_stencil

OVERRIDES: dict[Any, Callable[..., Any]] = {}
"""As `INTRINSICS`, and tried before them."""

_PASSES_ON = "call"
"""A method of this name ends in a tuple of arguments. If the caller knows its length, the items go in registers."""

_MOST_UNPACKED = 6
_BUDGET = 350
_TINY_GRAPH, _SMALL_GRAPH = 12, 30
_MOST_VERSIONS = 4
_MOST_APART = 12
_GENERAL_SIZE = 120


def override(*functions: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(handler: Callable[..., Any]) -> Callable[..., Any]:
        OVERRIDES.update(dict.fromkeys(functions, handler))
        return handler

    return register


class Native(NamedTuple):
    """A function of native/base.ll. Any operands after its `parameters` are references, and go as an array."""

    name: str
    parameters: tuple[type, ...]
    takes_words: bool = False


class Named(NamedTuple):
    """A method of an object whose class is not known."""

    name: str

    def __call__(self, receiver: Any) -> Any:
        return getattr(receiver, self.name)


class _Lessons(set):  # type: ignore[type-arg]
    """A stencil is never compiled again, so it starts out knowing better than to speculate."""

    def __contains__(self, lesson: object) -> bool:
        return lesson == "early big integer" or (type(lesson) is tuple and lesson[0] == "counter")


class Generic(Operations):
    is_profiling, fixed = True, ()

    def __init__(self, function: FunctionType) -> None:
        options = Options()
        root = RootNode(Engine(options, None), function.__qualname__, None)
        root.target.history = _Lessons()
        super().__init__(root.target, Policy(options))
        self.stored = self.lattice.anything
        self.declared: dict[Op, Declared] = {}
        self.scopes: dict[str, dict[str, Any]] = {}
        """The globals of the functions read, by module."""
        self.selectors: set[Selector] = set()
        self.outlined: set[tuple[FunctionType, type | None, Selector]] = set()
        """The stencils that this one is known to call."""

    # Values

    def declare(self, op: Op, declared: Declared) -> Op:
        if declared.classes is not None:
            op.stamp = self.lattice.make(declared.classes)
        self.declared[op] = declared
        return op

    def layout_of(self, value: Any) -> Any:
        """The class with a layout that the value is known to be an instance of, or None."""
        if (cls := self.class_of(value)) is not None:
            return cls if issubclass(cls, Slotted) else None
        return self.declared[value].base if type(value) is Op and value in self.declared else None

    def is_unknown(self, value: Any) -> bool:
        return type(value) is Op and value.kind is object and self.classes_of(value) is None

    def if_class(self, value: Any, cls: type, then: Callable[[Any], Any], otherwise: Callable[[], Any]) -> Split:
        """Branches on a class. An `int` has to fit a word as well, and `then` gets that word."""
        failed: Outcomes = []

        def fail() -> Any:
            failed.append((self.path, None))
            raise Unreachable

        def matched() -> Any:
            if cls is not int:
                return then(self.simplify(value))
            fits, word = self.try_word(value)
            return Split(self.either(fits, lambda: then(self._unboxed(value, word)), fail, (20, 1)))

        outcomes = self.either(self.has_key(value, frozenset((cls,))), matched, fail, (3, 1))
        if failed:
            self.join(failed)
            outcomes += self.attempt(self.path, otherwise)
        return Split(outcomes)

    def _unboxed(self, value: Op, word: Any) -> Any:
        self.path.facts["unboxed", value] = word
        if type(word) is Op:
            self.path.facts["boxed", word] = value
        return word

    def truth(self, value: Any) -> Any:
        value = self.simplify(value)
        if not self.is_unknown(value):
            return super().truth(value)
        slowly = super().truth
        return self.join(self.if_class(value, bool, lambda it: self.unbox(it, bool), lambda: slowly(value)).outcomes)

    # Calls

    def apply(self, function: Any, arguments: list[Any]) -> Any:
        if isinstance(function, Dynamic):
            return self.send(None, [function, *arguments])
        if type(function).__hash__ is not None and (handler := OVERRIDES.get(function)) is not None:
            if (result := handler(self, function, *map(self.simplify, arguments))) is not NotImplemented:
                return result
        return super().apply(function, arguments)

    def apply_unchanged(self, function: Any, *arguments: Any) -> Any:
        """`apply`, as the top tier would."""
        return super().apply(function, list(arguments))

    def call_value(self, function: Any, arguments: list[Any]) -> Any:
        cls = type(function)
        if cls is Derived and type(function.function) is Named:
            return self.send(function.function.name, [function.subject, *arguments])
        if cls is MethodType:
            return self._call_known(function.__func__, [function.__self__, *arguments], True)
        if cls is Derived and type(function.function) is Binder:
            return self._call_known(function.function.method, [function.subject, *arguments], True)
        return (
            super().call_value(function, arguments) if cls is Choice else self._call_known(function, arguments, False)
        )

    def _call_known(self, function: Any, arguments: list[Any], is_bound: bool) -> Any:
        if not has_stencil(function) or function in OVERRIDES:
            return self.apply(function, arguments)
        if "is_apart" not in function.__dict__ and self._is_worth_reading(function, is_bound):
            return Split(self.invoke(function, arguments))
        if is_bound:
            return self.send(function.__name__, arguments, function)
        return self.send(None, [function, *arguments], function)

    def _is_worth_reading(self, function: FunctionType, is_bound: bool) -> bool:
        activation, graph = self.activation, flow.graph_of(function, True)
        while activation is not None:
            if activation.graph is graph:
                return False
            activation = activation.caller
        is_of_base_class = not is_bound and "." in function.__qualname__
        if is_of_base_class or len(graph.code) <= _TINY_GRAPH:
            return True
        if len(graph.code) <= _SMALL_GRAPH:
            return self.size < 2 * _BUDGET
        return self.size < _BUDGET and not self.path.block.cold

    def invoke(self, function: FunctionType, arguments: list[Any], most_apart: int = _MOST_APART) -> Outcomes:
        self.scopes[function.__module__] = function.__globals__
        return super().invoke(function, arguments, most_apart)

    def mergeable(self, arrivals: list[Any], live: tuple[int, ...]) -> tuple[list[Any], list[Any]]:
        """Paths stay apart for as long as their tuples differ in length."""
        shapes = [[type(registers[at]) is tuple and len(registers[at]) + 1 for at in live] for _, registers in arrivals]
        alike = [arrival for arrival, shape in zip(arrivals, shapes, strict=True) if shape == shapes[0]]
        return alike, [arrival for arrival, shape in zip(arrivals, shapes, strict=True) if shape != shapes[0]]

    def general_lesson(self) -> Any:
        """Only a small stencil has a way for big integers. In another, one makes it leave for Python."""
        return None if self.size < _GENERAL_SIZE else (self.lessons, None)

    def send(self, name: str | None, operands: list[Any], known: Any = None) -> Any:
        """Calls a method of the first operand, or with no name that operand itself, through the table."""
        last, unpacked = self.simplify(operands[-1]), -1
        if name == _PASSES_ON and type(last) is Choice and tuple in map(type, self.leaves(last)):
            return Split(self.cases(last, lambda option: self.send(name, [*operands[:-1], option], known)))
        if name == _PASSES_ON and type(last) is tuple and len(last) <= _MOST_UNPACKED:
            operands, unpacked = [*operands[:-1], *last], len(last)
        if len(operands) > MOST_WORDS:
            return self.call_python(operands[0] if name is None else Derived(Named(name), operands[0]), operands[1:])
        selector = Selector(name, len(operands), unpacked)
        if known is None:
            self.selectors.add(selector)
        else:
            self.outlined.add((known, name and self.class_of(operands[0]), selector))  # type: ignore[arg-type]
        return self.call_out(selector, operands)

    def call_out(self, callee: Selector | Native, operands: Any) -> Op:
        """A call that may run any code, and raise."""
        op = self.effect("call_python", self._operands(callee, operands), object, callee)
        self.forget_contents()
        self.divert_failure(op)
        return op

    def make(self, callee: Native, operands: Any, cls: type | None = None) -> Op:
        """A call that runs no Python, and gives a new reference."""
        stamp = self.lattice.exactly(cls) if cls else None
        return self.emit("call_c", self._operands(callee, operands), object, stamp, callee)

    def _operands(self, callee: Selector | Native, operands: Any) -> tuple[Any, ...]:
        kinds = [*getattr(callee, "parameters", ()), *[object] * len(operands)]
        return tuple([self.reference(one) if kinds[at] is object else one for at, one in enumerate(operands)])

    def call_python(self, function: Any, arguments: Any) -> Any:
        if isinstance(function, Dynamic) and len(arguments) < MOST_WORDS:
            return self.send(None, [function, *arguments])
        return super().call_python(function, arguments)

    def force(self, value: Derived) -> Any:
        if type(binder := value.function) in (Binder, Named):
            name = binder.name if type(binder) is Named else binder.method.__name__  # type: ignore[attr-defined]
            return self.call_pure(getattr, (value.subject, name))
        return super().force(value)

    def guard_success(self, op: Op) -> None:
        if self.catcher() is None:
            self.emit("raise_if_failed", (op,))
        else:
            super().guard_success(op)

    # The whole function

    def enter(self, function: FunctionType, arguments: list[Any], index: int = 0, versions: int = 1) -> Any:
        """Reads the function once for each combination of the classes that its annotations name."""
        if index == len(arguments):
            return Split(self.invoke(function, arguments))
        value, (classes, is_open) = arguments[index], expected_of(function, index)

        def go_on(given: Any, more: int) -> Any:
            return self.enter(function, [*arguments[:index], given, *arguments[index + 1 :]], index + 1, more)

        def otherwise() -> Any:
            return go_on(value, versions) if is_open else self.call_python(function, arguments)

        def among(rest: tuple[type, ...]) -> Any:
            if not rest:
                return otherwise()
            return self.if_class(value, rest[0], lambda it: go_on(it, versions * len(classes)), lambda: among(rest[1:]))

        if not classes or not self.is_unknown(value):
            return go_on(value, versions)
        if versions * len(classes) <= _MOST_VERSIONS:
            return among(classes)
        test = self.has_key(value, frozenset(classes))
        return Split(self.either(test, lambda: go_on(value, versions * 2), otherwise, (20, 1)))


def residualize(function: FunctionType, cls: type | None, selector: Selector) -> tuple[Residual, Generic]:
    """The first word is the receiver, of exactly `cls`; or, for a plain function, is not used."""
    import interp.jit.base.overrides  # noqa: F401
    import interp.jit.evaluator.intrinsics  # noqa: F401

    ev = Generic(function)
    entry = ev.path.block
    parameters = [Op("parameter", (), object, ev.lattice.anything, index, entry) for index in range(selector.words)]
    given: tuple[Any, ...] = tuple(parameters[cls is None :])
    if cls is not None:
        parameters[0].stamp = ev.lattice.exactly(cls)
    if selector.unpacked >= 0:
        plain = len(given) - selector.unpacked
        given = (*given[:plain], given[plain:])
    ev.emit("check_stack", (), info=())
    ev.invoke(_whole, [function, given])  # type: ignore[arg-type]
    residual = Residual(entry, parameters)
    cleanup.simplify(residual)
    return residual, ev


def _whole(function: Any, arguments: tuple[Any, ...]) -> Any:
    return _leave(_enter(function, arguments))


def _enter(function: Any, arguments: tuple[Any, ...]) -> Any:
    return function(*arguments)


def _leave(result: Any) -> Any:
    return result


@intrinsic(_enter)
def _read_whole(ev: Generic, _: Any, function: FunctionType, arguments: tuple[Any, ...]) -> Any:
    return ev.enter(function, list(arguments))


@intrinsic(_leave)
def _return(ev: Generic, function: Any, value: Any) -> Any:
    if type(value) is Choice:
        return ev.split(function, (value,), 0)
    ev.emit("return", (ev.reference(value),), info=object)
    raise Unreachable
