"""Applying functions that are not read: intrinsics, folding, and calls into CPython for all the rest."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType
from typing import Any, NamedTuple, Protocol, TypeVar

from interp.framework import directives
from interp.framework.annotations import function_annotations
from interp.framework.records import with_defaults
from interp.framework.stack import GuestError
from interp.jit.escape import merges
from interp.jit.escape.heap import Heap, is_record, scalar_kind
from interp.jit.evaluator.exceptions import Exceptions
from interp.jit.evaluator.frames import Frames
from interp.jit.evaluator.loops import Loops
from interp.jit.inlining.inliner import Inliner
from interp.jit.ir.emitter import Emitter, Fork, in_order
from interp.jit.ir.kinds import Kind, Opcode
from interp.jit.ir.paths import Outcomes
from interp.jit.ir.speculations import Speculations
from interp.jit.ir.ssa import Condition, Dynamic, Integer, Op, Operand
from interp.jit.ir.stamps import Stamp
from interp.jit.ir.values import Choice, Derived, Value, Virtual, is_constant

Handler = Callable[..., Value]
H = TypeVar("H", bound=Handler)

INTRINSICS: dict[object, Handler] = {}
"""By function, what to do in its place. One may answer `NotImplemented`, to have the function called after all."""

_PLAIN_CLASSES = frozenset((int, float, bool, str, type(None)))
_PURE_ON_PLAIN = {
    *[getattr(operator, name) for name in "add sub mul truediv floordiv mod pow lshift rshift and_ or_ xor".split()],
    *[getattr(operator, name) for name in "neg invert not_ eq ne lt le gt ge contains getitem".split()],
    *[function for function in vars(math).values() if callable(function)],
    *(abs, min, max, int, float, bool, str, repr, len, ord, chr, round, divmod, pow, range, slice),
    *(
        directives.fits_word,
        directives.wrapping_add,
        directives.wrapping_multiply,
        directives.trailing_zeros,
        directives.ieee_divide,
        directives.ieee_root,
        directives.code_point,
        directives.packed,
    ),
    *(directives.truncated_quotient, directives.truncated_remainder),
}
"""Functions that have no effect when their arguments are numbers and texts."""

_RESULT_CLASSES = {"int": int, "float": float, "bool": bool, "str": str}
_C_RESULTS: dict[object, type] = {
    **dict.fromkeys((int, len, ord, hash, str.find, str.rfind, str.count, int.bit_length, int.bit_count), int),
    **dict.fromkeys((bool, str.startswith, str.endswith, operator.contains, str.isdigit, str.isalpha), bool),
    **dict.fromkeys((str, repr, chr, str.join, str.replace, str.strip, str.lower, str.upper), str),
    float: float,
}


class CFunction(NamedTuple):
    """A function of CPython, the C library or the runtime. One that gives an object gives a new reference or null."""

    name: str
    result: type
    parameters: tuple[type, ...]
    is_total: bool = False
    """It fails only for want of memory, and so need not be called if its result is not used."""


def intrinsic(*functions: object) -> Callable[[H], H]:
    def register(handler: H) -> H:
        INTRINSICS.update(dict.fromkeys(functions, handler))
        return handler

    return register


class Reader(Protocol):
    """What an intrinsic may ask of the evaluator."""

    def call_value(self, function: Value, arguments: list[Value]) -> Value: ...
    def invoke(self, function: FunctionType, arguments: list[Value]) -> Outcomes: ...


class Operations:
    """Each intrinsic is given this, and through it the other parts of a compilation.

    If it `keeps_unreached`, code that has never run is left to calls of Python, and is no reason to deoptimise.
    """

    evaluator: Reader
    inliner: Inliner
    """Only the top tier has one."""
    finds_low_words = False
    """Only a full unit sees enough of an expression."""

    def __init__(self, frames: Frames, ir: Emitter, speculations: Speculations, keeps_unreached: bool = False) -> None:
        self.frames = frames
        self.ir = ir
        self.speculations = speculations
        self.keeps_unreached = keeps_unreached
        self.heap = Heap(ir, speculations, frames, self, merges)
        self.exceptions = Exceptions(frames, self.heap)
        self.loops = Loops(frames, self.heap)
        self.effects = 0
        """How many side effects have been written."""
        self.held: list[Value] = []
        """Values whose `id` is in use as a key."""

    def apply(self, function: Value, arguments: list[Value]) -> Value:
        """The result of a function that is not read. It may be a `Fork`."""
        folds, arguments = True, arguments[:]  # the caller may try the same list on another path
        for index, argument in enumerate(arguments):
            if type(argument) is Op or type(argument) is Choice:
                arguments[index] = argument = self.ir.simplify(argument)
            folds = folds and type(argument) in _PLAIN_CLASSES
        if isinstance(function, Dynamic) or type(function).__hash__ is None:
            return self.call_python(function, arguments)
        if folds and function in _PURE_ON_PLAIN:
            return self.fold(function, arguments)
        if (handler := INTRINSICS.get(function)) is not None:
            result = handler(self, function, *arguments)
            if result is not NotImplemented:
                return result
        return self._apply_plainly(function, arguments)

    def _apply_plainly(self, function: Any, arguments: list[Value]) -> Value:
        cls = type(function)
        if cls is FunctionType and "reads" in function.__dict__:
            return INTRINSICS["fields"](self, function.reads, *arguments)
        if is_record(function) and (values := with_defaults(function, arguments)) is not None:
            return INTRINSICS["record"](self, function, *values)
        if cls is type and issubclass(function, GuestError) and len(arguments) == 1:
            return Virtual(function, (arguments[0], None), self.ir.path.block)
        if cls is BuiltinFunctionType and type(function.__self__) in _PLAIN_CLASSES - {type(None)}:
            return self.apply(getattr(type(function.__self__), function.__name__), [function.__self__, *arguments])
        is_pure = cls is FunctionType and function.__dict__.get("directive") == "pure"
        if function in _PURE_ON_PLAIN or (cls is MethodDescriptorType and function.__objclass__ in _PLAIN_CLASSES):
            is_pure = all([self._is_plain_data(argument) for argument in arguments])
        if is_pure and is_constant(tuple(arguments)) and function not in (str.split, str.rsplit, str.splitlines):
            return self.fold(function, arguments)
        annotated = function_annotations(function).get("return") if cls is FunctionType else None
        expected = _RESULT_CLASSES.get(annotated) or _C_RESULTS.get(function)  # type: ignore[arg-type]
        result = self.call_pure(function, arguments) if is_pure else self.call_python(function, arguments)
        if expected is not None and (speculation := self.speculations.on(("result", function))) is not None:
            if not is_pure:
                self.snapshot_after(result)
            is_expected = self.ir.has_key(result, frozenset((expected,)))
            self.ir.guard(is_expected, f"the result is no {expected.__name__}", speculation)
        return result

    def _is_plain_data(self, value: Value) -> bool:
        if type(value) is tuple:
            return all([self._is_plain_data(item) for item in value])
        classes = self.ir.classes_of(value)
        return type(value) in (slice, range) or (classes is not None and classes <= _PLAIN_CLASSES)

    def compute(self, function: Value, *arguments: Value) -> Value:
        """`apply`, with its outcomes merged into one value."""
        return self.heap.join(self.ir.attempt(self.ir.path, self.apply, function, list(arguments)))

    def holds(self, function: Value, *arguments: Value) -> Condition:
        """The truth of what `compute` gives."""
        return self.truth(self.compute(function, *arguments))

    def fold(self, function: Any, arguments: list[Value]) -> Value:
        try:
            result = function(*arguments)
        except Exception as error:
            self.ir.deoptimize(f"it raises {type(error).__name__}")
        if function is getattr and len(arguments) == 2 or getattr(function, "directive", None) == "pure":
            self.heap.reads.append((result, function, *arguments))
        return result

    def snapshot_after(self, result: Value) -> None:
        """Lets guards follow the side effect of the current instruction, which has this result."""
        activation = self.frames.activation
        activation.registers[activation.graph.code[activation.position][1]] = result
        self.ir.path.resume = activation.snapshot(activation.position + 1, self.ir.path)

    def effect(self, name: Opcode, arguments: tuple[Operand, ...], kind: Kind | None = None, info: object = None) -> Op:
        self.frames.stop_peeling(self.ir.path)
        op = self.ir.emit(name, arguments, kind, info=info)
        self.ir.path.resume = None
        self.effects += 1
        self.heap.forget_contents("effects")
        return op

    def call_python(self, function: Value, arguments: Sequence[Value]) -> Op:
        operands = tuple([self.heap.reference(value) for value in (function, *arguments)])
        op = self.effect("call_python", operands, object, self.frames.call_nodes())
        self.note_boundary(function)
        self.heap.forget_contents()
        self.exceptions.divert_failure(op)
        return op

    def call_pure(self, function: Value, arguments: Sequence[Value], result: type | None = None) -> Op:
        """A call with no effect needs no handler: should it raise, the interpreter makes it again."""
        operands = tuple([self.heap.reference(value) for value in (function, *arguments)])
        op = self.ir.emit(
            "call_pure", operands, object, self.ir.lattice.exactly(result) if result else None, self.frames.call_nodes()
        )
        self.note_boundary(function)
        self.guard_success(op)
        return op

    def guard_success(self, op: Op) -> None:
        self.ir.guard(self.ir.emit("failed", (op,), bool), "it raises", truth=False)

    def note_boundary(self, function: Value) -> None:
        self.frames.call.boundaries.append(
            (getattr(function, "__qualname__", "a Python object"), self.frames.location())
        )

    def call_c(self, function: CFunction, arguments: Sequence[Value], stamp: Stamp | None = None) -> Any:
        """Calls a C function that has no effect but to allocate its result."""
        kinds = zip(function.parameters, arguments, strict=True)
        operands = tuple([self.heap.reference(value) if kind is object else value for kind, value in kinds])
        if function.result is not object:
            return self.ir.pure("call_c", operands, function.result, stamp, function)
        op = self.ir.emit("call_c", operands, object, stamp, function)
        self.guard_success(op)
        return op

    def force(self, value: Derived) -> Value:
        if value.function is type:
            return self.ir.pure("class_of", (self.heap.reference(value.subject),), object)
        if hasattr(value.function, "compile"):
            return value.function.compile(self, value.subject)
        return self.call_pure(value.function, (value.subject,))

    def truth(self, value: Value) -> Condition:
        value = self.ir.simplify(value)
        if type(value) is Choice:
            return self.heap.each(value, self.truth)
        if type(value) is Virtual:
            return True
        if type(value) is Derived:
            return self.truth(self.force(value))
        if type(value) is not Op:
            if type(value) in _PLAIN_CLASSES or type(value) is tuple or not hasattr(type(value), "__len__"):
                return bool(value)
            return self.heap.unbox(self.call_pure(bool, (value,), bool), bool)
        known = self.ir.class_of(value)
        if known is bool:
            return self.heap.unbox(value, bool)
        if known in (int, float, str, tuple):
            number = value if known in (int, float) else self.apply(len, [value])
            return self.holds(operator.ne, number, 0)
        return is_record(known) or self.heap.unbox(self.call_pure(bool, (value,), bool), bool)

    def fork_on(self, function: Value, arguments: tuple[Value, ...], index: int) -> Fork | None:
        """If an argument is a choice, or of one of a few classes, applies the function to each case apart."""
        value = arguments[index]
        if type(value) is Op and value.kind is object:
            classes = self.ir.classes_of(value)
            if classes is None or len(classes) == 1:
                return None
            value = Choice(value, [(frozenset((cls,)), value) for cls in in_order(classes)], value.block)
        elif type(value) is not Choice:
            return None
        before, after = arguments[:index], arguments[index + 1 :]
        return Fork(self.ir.cases(value, lambda option: self.apply(function, [*before, option, *after])))

    def word(self, value: Value) -> Integer:
        """An index, count or field value as a machine integer."""
        if type(value) is bool:
            return int(value)
        if scalar_kind(value) is bool:
            return self.ir.pure("widen", (value,), int, self.ir.lattice.integer(0, 1))
        return self.heap.unbox(value, int, self.speculations.on_words())
