"""Applying functions that are not read: intrinsics, folding, and calls into CPython for all the rest."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType
from typing import Any, NamedTuple

from interp.framework import directives
from interp.framework.annotations import function_annotations
from interp.framework.records import kind_of
from interp.framework.stack import GuestError
from interp.jit.escape.heap import is_record, scalar_kind
from interp.jit.evaluator.evaluator import Evaluator
from interp.jit.ir.emitter import Split, in_order
from interp.jit.ir.paths import SavedFrame, Snapshot
from interp.jit.ir.ssa import Dynamic, Op
from interp.jit.ir.values import Choice, Derived, Virtual, is_constant

INTRINSICS: dict[Any, Callable[..., Any]] = {}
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
        directives.ieee_divide,
        directives.ieee_root,
        directives.code_point,
        directives.packed,
    ),
    *(directives.truncated_quotient, directives.truncated_remainder),
}
"""Functions that have no effect when their arguments are numbers and texts."""

_RESULT_CLASSES = {"int": int, "float": float, "bool": bool, "str": str}
_C_RESULTS: dict[Any, type] = {
    **dict.fromkeys((int, len, ord, hash, str.find, str.rfind, str.count, int.bit_length, int.bit_count), int),
    **dict.fromkeys((bool, str.startswith, str.endswith, operator.contains, str.isdigit, str.isalpha), bool),
    **dict.fromkeys((str, repr, chr, str.join, str.replace, str.strip, str.lower, str.upper), str),
    float: float,
}


class CFunction(NamedTuple):
    """A function of CPython, the C library or the runtime. One that gives an object gives a new reference or null."""

    name: str
    result: Any
    parameters: tuple[type, ...]


def intrinsic(*functions: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(handler: Callable[..., Any]) -> Callable[..., Any]:
        INTRINSICS.update(dict.fromkeys(functions, handler))
        return handler

    return register


class Operations(Evaluator):
    def apply(self, function: Any, arguments: list[Any]) -> Any:
        folds, arguments = True, arguments[:]  # the caller may try the same list on another path
        for index, argument in enumerate(arguments):
            if isinstance(argument, Dynamic):
                arguments[index] = argument = self.simplify(argument)
                folds = folds and not isinstance(argument, Dynamic)
        if isinstance(function, Dynamic) or type(function).__hash__ is None:
            return self.call_python(function, arguments)
        if folds and function in _PURE_ON_PLAIN and all([type(one) in _PLAIN_CLASSES for one in arguments]):
            return self.fold(function, arguments)
        if (handler := INTRINSICS.get(function)) is not None:
            result = handler(self, function, *arguments)
            if result is not NotImplemented:
                return result
        return self._apply_plainly(function, arguments)

    def _apply_plainly(self, function: Any, arguments: list[Any]) -> Any:
        cls = type(function)
        if cls is FunctionType and "reads" in function.__dict__:
            return INTRINSICS["fields"](self, function.reads, *arguments)
        if is_record(function) and len(arguments) == len(function.layout):
            return INTRINSICS["record"](self, function, *arguments)
        if cls is type and issubclass(function, GuestError) and len(arguments) == 1:
            return Virtual(function, (arguments[0], None), self.path.block)
        if cls is BuiltinFunctionType and type(function.__self__) in _PLAIN_CLASSES - {type(None)}:
            return self.apply(getattr(type(function.__self__), function.__name__), [function.__self__, *arguments])
        is_pure = cls is FunctionType and function.__dict__.get("directive") == "pure"
        if function in _PURE_ON_PLAIN or (cls is MethodDescriptorType and function.__objclass__ in _PLAIN_CLASSES):
            is_pure = all([self._is_plain_data(argument) for argument in arguments])
        if is_pure and is_constant(tuple(arguments)) and function not in (str.split, str.rsplit, str.splitlines):
            return self.fold(function, arguments)
        annotated = function_annotations(function).get("return") if cls is FunctionType else None
        expected = _RESULT_CLASSES.get(annotated) or _C_RESULTS.get(function)  # type: ignore[arg-type]
        lesson = (self.lessons, ("result", function))
        result = self.call_pure(function, arguments) if is_pure else self.call_python(function, arguments)
        if expected is not None and lesson[1] not in self.lessons:
            if not is_pure:
                self.snapshot_after(result)
            self.guard(self.has_key(result, frozenset((expected,))), f"the result is no {expected.__name__}", lesson)
        return result

    def _is_plain_data(self, value: Any) -> bool:
        if type(value) is tuple:
            return all([self._is_plain_data(item) for item in value])
        classes = self.classes_of(value)
        return type(value) in (slice, range) or (classes is not None and classes <= _PLAIN_CLASSES)

    def compute(self, function: Any, *arguments: Any) -> Any:
        """`apply`, with its outcomes merged into one value."""
        return self.join(self.attempt(self.path, self.apply, function, list(arguments)))

    def fold(self, function: Callable[..., Any], arguments: list[Any]) -> Any:
        try:
            return function(*arguments)
        except Exception as error:
            self.deoptimize(f"it raises {type(error).__name__}")

    def snapshot_after(self, result: Any) -> None:
        """Lets guards follow the side effect of the current instruction, which has this result."""
        activation = self.activation
        activation.registers[activation.graph.code[activation.position][1]] = result
        position = activation.position + 1
        self.path.resume = Snapshot(SavedFrame(activation, position, activation.graph.live[position]), self.path)

    def effect(self, name: str, arguments: Any, kind: Any = None, info: Any = None) -> Op:
        self.stop_peeling()
        op = self.emit(name, arguments, kind, info=info)
        self.path.resume = None
        self.effects += 1
        self.forget_contents("effects")
        return op

    def call_python(self, function: Any, arguments: Any) -> Any:
        operands = tuple([self.reference(value) for value in (function, *arguments)])
        op = self.effect("call_python", operands, object, self.call.nodes(None))
        self.note_boundary(function)
        self.forget_contents()
        self.divert_failure(op)
        return op

    def call_pure(self, function: Any, arguments: Any, result: Any = None) -> Any:
        """A call with no effect needs no handler: should it raise, the interpreter makes it again."""
        operands = tuple([self.reference(value) for value in (function, *arguments)])
        op = self.emit("call_pure", operands, object, result and self.lattice.exactly(result), self.call.nodes(None))
        self.note_boundary(function)
        self.guard_success(op)
        return op

    def guard_success(self, op: Op) -> None:
        self.guard(self.emit("failed", (op,), bool), "it raises", truth=False)

    def note_boundary(self, function: Any) -> None:
        self.call.boundaries.append((getattr(function, "__qualname__", "a Python object"), self.location()))

    def call_c(self, function: CFunction, arguments: Any, stamp: Any = None) -> Any:
        """Calls a C function that has no effect but to allocate its result."""
        kinds = zip(function.parameters, arguments, strict=True)
        operands = tuple([self.reference(value) if kind is object else value for kind, value in kinds])
        if function.result is not object:
            return self.pure("call_c", operands, function.result, stamp, function)
        op = self.emit("call_c", operands, object, stamp, function)
        self.guard_success(op)
        return op

    def force(self, value: Derived) -> Any:
        if value.function is type:
            return self.pure("class_of", (self.reference(value.subject),), object)
        if hasattr(value.function, "compile"):
            return value.function.compile(self, value.subject)
        return self.call_pure(value.function, (value.subject,))

    def truth(self, value: Any) -> Any:
        value = self.simplify(value)
        cls = type(value)
        if cls is Choice:
            return self.each(value, self.truth)
        if cls is Virtual or cls is Derived:
            return True if cls is Virtual else self.truth(self.force(value))
        if cls is not Op:
            if cls in _PLAIN_CLASSES or cls is tuple or not hasattr(cls, "__len__"):
                return bool(value)
            return self.unbox(self.call_pure(bool, (value,), bool), bool)
        known = self.class_of(value)
        if known is bool:
            return self.unbox(value, bool)
        if known in (int, float, str, tuple):
            number = value if known in (int, float) else self.apply(len, [value])
            return self.compute(operator.ne, number, 0)
        return is_record(known) or self.unbox(self.call_pure(bool, (value,), bool), bool)

    def split(self, function: Any, arguments: tuple[Any, ...], index: int) -> Split | None:
        """If an argument is a choice, or of one of a few classes, applies the function to each case apart."""
        value = arguments[index]
        if type(value) is Op and value.kind is object:
            classes = self.classes_of(value)
            if classes is None or len(classes) == 1:
                return None
            value = Choice(value, [(frozenset((cls,)), value) for cls in in_order(classes)], value.block)
        elif type(value) is not Choice:
            return None
        before, after = arguments[:index], arguments[index + 1 :]
        return Split(self.cases(value, lambda option: self.apply(function, [*before, option, *after])))

    def general_lesson(self) -> tuple[set[Any], str] | None:
        """What to learn if an operation meets a big integer or the like; None if this function has done so before."""
        lessons = self.call.root.profiled.target.history
        return None if "general" in lessons else (lessons, "general")

    def word(self, value: Any) -> Any:
        """An index, count or field value as a machine integer."""
        if type(value) is not Op and not isinstance(value, Dynamic) and kind_of(value) is bool:
            return int(value)
        if scalar_kind(value) is bool:
            return self.pure("widen", (value,), int, self.lattice.integer(0, 1))
        return self.unbox(value, int, self.general_lesson())
