"""A stencil's operations: on objects of unknown classes, and calls through the table that stencils share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any, NamedTuple, TypeGuard, cast

from interp.framework.layout import Slotted
from interp.jit.base.declarations import Declared
from interp.jit.evaluator.frames import Frames
from interp.jit.evaluator.operations import H, Handler, Operations
from interp.jit.ir.emitter import Emitter, Fork
from interp.jit.ir.paths import Outcomes, Unreachable
from interp.jit.ir.speculations import Speculation, Speculations
from interp.jit.ir.ssa import Condition, Dynamic, Op, Weights
from interp.jit.ir.values import Binder, Choice, Derived, Value
from interp.jit.runtime.selectors import MOST_WORDS, Selector

OVERRIDES: dict[object, Handler] = {}
"""As `INTRINSICS`, and tried before them."""

PASSES_ON = "call", "turns"
"""Methods that end in a tuple of arguments or variables. If the caller knows its length, the items go in registers."""

_MOST_UNPACKED = 6
_GENERAL_SIZE = 120


def override(*functions: object) -> Callable[[H], H]:
    def register(handler: H) -> H:
        OVERRIDES.update(dict.fromkeys(functions, handler))
        return handler

    return register


class Native(NamedTuple):
    """A function of native/base.ll. Value operands after its `parameters` are references, and go as an array."""

    name: str
    parameters: tuple[type, ...]
    takes_words: bool = False


class Named(NamedTuple):
    """A method of an object whose class is not known."""

    name: str

    def __call__(self, receiver: Value) -> Value:
        return getattr(receiver, self.name)

    def of(self, receiver: Value) -> Derived:
        return Derived(self, receiver)  # type: ignore[arg-type]


class _Cautious(Speculations):
    def __init__(self, ir: Emitter) -> None:
        super().__init__(set(), set)
        self.ir = ir

    def on_words(self) -> Speculation | None:
        """Only a small stencil has a way for big integers. In another, one makes it leave for Python."""
        return None if self.ir.size < _GENERAL_SIZE else super().on_words()


class Generic(Operations):
    def __init__(self, frames: Frames, ir: Emitter) -> None:
        super().__init__(frames, ir, _Cautious(ir))
        ir.stored, ir.hoists_guards = ir.lattice.anything, False
        self.declared: dict[Op, Declared] = {}
        self.selectors: set[Selector] = set()
        self.outlined: set[tuple[FunctionType, type | None, Selector]] = set()
        """The stencils that this one is known to call."""

    # Values

    def declare(self, op: Op, declared: Declared) -> Op:
        if declared.classes is not None:
            op.stamp = self.ir.lattice.make(declared.classes)
        self.declared[op] = declared
        return op

    def layout_of(self, value: Value) -> type | None:
        """The class with a layout that the value is known to be an instance of, or None."""
        if (cls := self.ir.class_of(value)) is not None:
            return cls if issubclass(cls, Slotted) else None
        return self.declaration(value).base

    def declaration(self, value: Value) -> Declared:
        """A merge of values that are declared alike is declared so too. A loop's has none until it is closed."""
        if type(value) is not Op:
            return Declared()
        sources = value.arguments if value.name == "phi" else (value,)
        found = {self.declared.get(one) if type(one) is Op else None for one in sources}
        return (len(found) == 1 and found.pop()) or Declared()

    def is_small(self) -> bool:
        return self.ir.size < _GENERAL_SIZE

    def is_unknown(self, value: Value) -> TypeGuard[Op]:
        return type(value) is Op and value.kind is object and self.ir.classes_of(value) is None

    def if_class(
        self,
        value: Value,
        cls: type,
        then: Callable[[Value], Value],
        otherwise: Callable[[], Value],
        weights: Weights | None = (3, 1),
    ) -> Fork:
        """Branches on a class. An `int` has to fit a word as well, and `then` gets that word."""
        failed: Outcomes = []

        def fail() -> Value:
            failed.append((self.ir.path, None))
            raise Unreachable

        def matched() -> Value:
            if cls is not int:
                return then(self.ir.simplify(value))
            fits, word = self.heap.try_word(value)
            return Fork(self.ir.either(fits, lambda: then(self._unboxed(value, word)), fail, (20, 1)))

        outcomes = self.ir.either(self.ir.has_key(value, frozenset((cls,))), matched, fail, weights)
        if failed:
            self.heap.join(failed)
            outcomes += self.ir.attempt(self.ir.path, otherwise)
        return Fork(outcomes)

    def _unboxed(self, value: Value, word: Value) -> Value:
        self.ir.path.facts["unboxed", value] = word
        if type(word) is Op:
            self.ir.path.facts["boxed", word] = value
        return word

    def truth(self, value: Value) -> Condition:
        value = self.ir.simplify(value)
        slowly = super().truth
        if not self.is_unknown(value):
            return slowly(value)
        fork = self.if_class(value, bool, lambda it: self.heap.unbox(it, bool), lambda: slowly(value))
        return cast(Condition, self.heap.join(fork.outcomes))

    # Calls

    def apply(self, function: Value, arguments: list[Value]) -> Value:
        if isinstance(function, Dynamic):
            return self.send(None, [function, *arguments])
        if type(function).__hash__ is not None and (handler := OVERRIDES.get(function)) is not None:
            if (result := handler(self, function, *map(self.ir.simplify, arguments))) is not NotImplemented:
                return result
        return super().apply(function, arguments)

    def apply_unchanged(self, function: Value, *arguments: Value) -> Value:
        """`apply`, as the top tier would."""
        return super().apply(function, list(arguments))

    def send(self, name: str | None, operands: list[Value], known: FunctionType | None = None) -> Value:
        """Calls a method of the first operand, or with no name that operand itself, through the table."""
        last, unpacked = self.ir.simplify(operands[-1]), -1
        if name in PASSES_ON and type(last) is Choice and tuple in map(type, self.ir.leaves(last)):
            return Fork(self.ir.cases(last, lambda option: self.send(name, [*operands[:-1], option], known)))
        if name in PASSES_ON and type(last) is tuple and len(last) <= _MOST_UNPACKED:
            operands, unpacked = [*operands[:-1], *last], len(last)
        if len(operands) > MOST_WORDS:
            return self.call_python(operands[0] if name is None else Named(name).of(operands[0]), operands[1:])
        selector = Selector(name, len(operands), unpacked)
        if known is None:
            self.selectors.add(selector)
        else:
            self.outlined.add((known, name and self.ir.class_of(operands[0]), selector))  # type: ignore[arg-type]
        return self.call_out(selector, operands)

    def call_out(self, callee: Selector | Native, operands: Sequence[Value]) -> Op:
        """A call that may run any code, and raise."""
        op = self.effect("call_python", self._operands(callee, operands), object, callee)
        self.heap.forget_contents()
        self.exceptions.divert_failure(op)
        return op

    def make(self, callee: Native, operands: Sequence[Value], cls: type | None = None) -> Op:
        """A call that runs no Python, and gives a new reference."""
        stamp = self.ir.lattice.exactly(cls) if cls else None
        return self.ir.emit("call_c", self._operands(callee, operands), object, stamp, callee)

    def _operands(self, callee: Selector | Native, operands: Sequence[Value]) -> tuple[Value, ...]:
        kinds = [*getattr(callee, "parameters", ()), *[object] * len(operands)]
        return tuple([self.heap.reference(one) if kinds[at] is object else one for at, one in enumerate(operands)])

    def call_python(self, function: Value, arguments: Sequence[Value]) -> Any:
        if isinstance(function, Dynamic) and len(arguments) < MOST_WORDS:
            return self.send(None, [function, *arguments])
        return super().call_python(function, arguments)

    def force(self, value: Derived) -> Value:
        if type(binder := value.function) in (Binder, Named):
            name = binder.name if type(binder) is Named else binder.method.__name__  # type: ignore[attr-defined]
            return self.call_pure(getattr, (value.subject, name))
        return super().force(value)

    def guard_success(self, op: Op) -> None:
        if self.frames.catcher() is None:
            self.ir.emit("raise_if_failed", (op,))
        else:
            super().guard_success(op)
