"""What a *routine* is written against: bytes and words at addresses, and C functions.

A routine is a function in the subset that is compiled into the runtime, and never runs as Python. An object is its
address, and is counted by hand; a result is a new reference, or 0 with an exception set. Nothing is checked, so a
routine must keep its integers within a word. It may call itself, or another routine, and `@inline` functions.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from interp.framework.directives import inline
from interp.jit.ir.stamps import MAX, MIN
from interp.jit.machine import llvm
from interp.jit.machine.llvm import DOUBLE, I1, I8, I32, I64, POINTER, VOID, Value
from interp.jit.runtime import cpython
from interp.jit.runtime.shared import DATA

F = TypeVar("F", bound=Callable[..., Any])

# The annotations of a routine. Its callers check that an `Ascii` is so. An `Index` may be -1.
Address = int
Reference = int
Text = int
Ascii = int
TextOrNone = int
List = int
Integer = int
Index = int

_SCALARS = {"int": I64, "Index": I64, "float": DOUBLE, "bool": I1}
_LARGEST_COUNT = 1 << 60


def converted(f: llvm.Function, value: Value, wanted: str) -> Value:
    """Between a word and what C takes or gives. A narrow integer is signed."""
    if value.type == wanted:
        return value
    if wanted == I64:
        return f.cast("ptrtoint" if value.type == POINTER else "sext", value, I64)
    return f.cast("inttoptr" if wanted == POINTER else "trunc", value, wanted)


class Primitive:
    """An operation that is one or two instructions. An integer that it gives lies within `bounds`."""

    bounds = MIN, MAX
    result = I64

    def __call__(self, *operands: float) -> int:
        raise TypeError("a routine runs only as machine code")

    def lower(self, f: llvm.Function, *operands: Value) -> Value:
        raise NotImplementedError


class Load(Primitive):
    def __init__(self, width: str, low: int, high: int) -> None:
        self.width, self.bounds = width, (low, high)

    def lower(self, f: llvm.Function, *operands: Value) -> Value:
        loaded = f.load(self.width, converted(f, operands[0], POINTER))
        return loaded if self.width == I64 else f.cast("zext", loaded, I64)


class Store(Primitive):
    def __init__(self, width: str) -> None:
        self.width = width

    def lower(self, f: llvm.Function, *operands: Value) -> Value:
        f.store(converted(f, operands[1], self.width), converted(f, operands[0], POINTER))
        return llvm.integer(0)


class Symbol(Primitive):
    """One of the runtime's `addresses`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def lower(self, f: llvm.Function, *operands: Value) -> Value:
        return converted(f, Value(POINTER, f"@{DATA}{self.name}"), I64)


class Foreign(Primitive):
    """A function of CPython, the C library or the runtime."""

    def __init__(self, name: str, result: str, *parameters: str) -> None:
        self.name, self.result, self.parameters = name, result, parameters

    def lower(self, f: llvm.Function, *operands: Value) -> Value:
        given = tuple([converted(f, one, wanted) for one, wanted in zip(operands, self.parameters, strict=True)])
        f.module.declare(llvm.Callee(self.name, self.result), given)
        result = f.call_at(Value(POINTER, f"@{self.name}"), self.result, given, marker="tail")
        return llvm.integer(0) if self.result == VOID else converted(f, result, I1 if self.result == I1 else I64)


class Routine(NamedTuple):
    function: Any
    parameters: tuple[str, ...]
    result: str
    stands_for: tuple[object, ...]
    """Functions of Python with the same parameters and meaning, whose calls are compiled to calls of this."""

    def foreign(self) -> Foreign:
        return Foreign(self.function.__name__, *[_SCALARS.get(one, POINTER) for one in (self.result, *self.parameters)])


ROUTINES: dict[object, Routine] = {}


def routine(*stands_for: object) -> Callable[[F], F]:
    def register(function: F) -> F:
        *parameters, result = function.__annotations__.values()
        ROUTINES[function] = Routine(function, tuple(parameters), result, stands_for)
        return function

    return register


byte_at, pair_at, half_at = Load(I8, 0, 0xFF), Load("i16", 0, 0xFFFF), Load(I32, 0, 0xFFFFFFFF)
word_at, count_at = Load(I64, MIN, MAX), Load(I64, 0, _LARGEST_COUNT)
set_byte, set_half, set_word = Store(I8), Store(I32), Store(I64)

memchr = Foreign("memchr", POINTER, POINTER, I32, I64)
memcmp = Foreign("memcmp", I32, POINTER, POINTER, I64)
memmem = Foreign("memmem", POINTER, POINTER, I64, POINTER, I64)
memmove = Foreign("memmove", POINTER, POINTER, POINTER, I64)
memset = Foreign("memset", POINTER, POINTER, I32, I64)
retain, release = Foreign("retain", VOID, POINTER), Foreign("release", VOID, POINTER)


@inline
def move(to: Address, source: Address, size: int) -> None:
    """Copies between bytes that do not overlap. A few are copied from both ends, with no call."""
    if size < 4:
        if size > 0:
            set_byte(to, byte_at(source))
            set_byte(to + (size >> 1), byte_at(source + (size >> 1)))
            set_byte(to + size - 1, byte_at(source + size - 1))
    elif size < 8:
        set_half(to, half_at(source))
        set_half(to + size - 4, half_at(source + size - 4))
    elif size <= 16:
        set_word(to, word_at(source))
        set_word(to + size - 8, word_at(source + size - 8))
    else:
        memmove(to, source, size)


@inline
def retained(reference: Reference) -> Reference:
    retain(reference)
    return reference


@inline
def length(sequence: Reference) -> int:
    return count_at(sequence + cpython.SIZE)


@inline
def is_ascii(text: Text) -> bool:
    return byte_at(text + cpython.TEXT_STATE) & cpython.TEXT_IS_ASCII != 0


@inline
def are_ascii(left: Text, right: Text) -> bool:
    return byte_at(left + cpython.TEXT_STATE) & byte_at(right + cpython.TEXT_STATE) & cpython.TEXT_IS_ASCII != 0


@inline
def bytes_of(text: Ascii) -> Address:
    """A zero follows the last."""
    return text + cpython.ASCII_DATA
