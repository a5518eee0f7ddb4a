"""Texts: comparing, joining, searching and reading characters."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from interp.framework import directives
from interp.framework.memory import WORD
from interp.framework.records import Field
from interp.jit.escape.heap import LONGEST, scalar_kind
from interp.jit.evaluator.intrinsics.bounds import checked_index, length
from interp.jit.evaluator.intrinsics.routines import call_routine, in_place_of
from interp.jit.evaluator.operations import CFunction, Operations, intrinsic
from interp.jit.ir.emitter import Fork
from interp.jit.ir.kinds import ADDRESS
from interp.jit.ir.ssa import Condition, Op
from interp.jit.ir.stamps import MIN
from interp.jit.ir.values import Choice, Derived, Value, key_of, parts_of
from interp.jit.runtime import cpython
from interp.jit.runtime.callouts import slice_of
from interp.jit.runtime.routines import building, searching
from interp.jit.runtime.routines.raw import ROUTINES

_TEXT_HASH = CFunction("PyObject_Hash", int, (object,))
_LONGEST_DECIMAL = 20
_COMPARISONS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
_FIRST_WORD, _KEPT_HASH = Field("first characters", int, mutable=True), Field("hash", int, mutable=True)
_FIRST_WORD.offset, _KEPT_HASH.offset = cpython.ASCII_DATA, cpython.TEXT_HASH


def on_texts(ops: Operations, function: Value, a: Value, b: Value) -> Value:
    """A binary operator on two texts."""
    if function is operator.add:
        a, b = ops.heap.reference(a), ops.heap.reference(b)
        return _join_texts(ops, (a, b), ops.compute(operator.add, length(ops, len, a), length(ops, len, b)))
    if function in (operator.eq, operator.ne):
        equal = _same_text(ops, *((b, a) if type(a) is str else (a, b)))
        return equal if function is operator.eq else ops.ir.negate(equal)
    return (
        ops.apply(function, [call_routine(ops, searching.order_of_texts, a, b), 0])
        if function in _COMPARISONS
        else NotImplemented
    )


def _join_texts(ops: Operations, parts: tuple[Value, ...], size: Value = None) -> Op:
    """The parts are texts and unboxed integers. Knowing the size leaves a text unread that is only joined again."""
    text = ops.ir.emit("join_texts", parts, object, ops.ir.lattice.exactly(str))
    ops.guard_success(text)
    if size is not None:
        if type(size) is Op:
            ops.ir.narrow(size, ops.ir.lattice.integer(0, LONGEST))
        ops.ir.path.facts["length", None, text] = size
    return text


def _same_text(ops: Operations, a: Value, b: Value) -> Any:
    """ASCII that fits a word is compared with no call. If either text is a constant, it is `b`."""
    is_known = is_ascii(ops, str.isascii, b) is True and type(a) is Op and type(b) is not Choice
    if not is_known or (len(b) > WORD if type(b) is str else is_ascii(ops, str.isascii, a) is not True):
        return call_routine(ops, searching.same_text, a, b)
    size = length(ops, len, b)

    def same_word() -> Value:
        return ops.compute(operator.eq, _packed(ops, a, size), _packed(ops, b, size))

    def if_both(first: Condition, second: Callable[[], Value]) -> Value:
        return ops.heap.join(ops.ir.either(first, second, lambda: False))

    def same_contents() -> Value:
        return ops.heap.join(
            ops.ir.either(_fits_word(ops, size), same_word, lambda: call_routine(ops, searching.same_text, a, b))
        )

    same_length = ops.holds(operator.eq, length(ops, len, a), size)
    if type(b) is str and not b:
        return same_length
    return if_both(same_length, lambda: if_both(is_ascii(ops, str.isascii, a), same_contents))


def _fits_word(ops: Operations, size: Value) -> Condition:
    return ops.holds(operator.eq, ops.compute(operator.rshift, ops.compute(operator.sub, size, 1), 3), 0)


def _packed(ops: Operations, text: Value, size: Value) -> Value:
    """The top bit of each byte marks it as a character, and what lies beyond the text is shifted out."""
    if type(text) is str:
        return directives.packed(text)
    marked = ops.ir.pure("or", (ops.ir.pure("load", (text,), int, info=_FIRST_WORD), directives.TOP_BITS), int)
    beyond = ops.compute(operator.sub, 64, ops.compute(operator.mul, size, 8))
    return ops.ir.pure("shift_left", (marked, beyond), int, ops.ir.lattice.integer(MIN, -1))


@intrinsic(directives.packed)
def packed(ops: Operations, function: Value, text: Value) -> Value:
    def read(op: Op) -> Value:
        size = length(ops, len, op)

        def if_ascii() -> Value:
            return Fork(ops.ir.either(_fits_word(ops, size), lambda: _packed(ops, op, size), lambda: 0))

        return Fork(ops.ir.either(is_ascii(ops, str.isascii, op), if_ascii, lambda: 0))

    return _on_text(ops, function, (text,), read)


def part_of_text(ops: Operations, text: Value, index: Any) -> Value:
    if type(index) is slice or (type(index) is Derived and index.function is slice_of):
        start, end, step = (index.start, index.stop, index.step) if type(index) is slice else parts_of(index.subject)
        bounds = [0 if start is None else start, LONGEST if end is None else end]
        kind_of = ops.ir.class_of if ops.speculations.on_words() else scalar_kind
        speculation = ops.speculations.on("slice bounds")
        if step is None and speculation is not None and all([kind_of(bound) is int for bound in bounds]):
            if not any(type(bound) is int and bound < 0 for bound in bounds):
                bounds = [ops.word(bound) for bound in bounds]
                for bound in bounds:
                    ops.ir.guard(ops.holds(operator.ge, bound, 0), "a negative index", speculation)
                return call_routine(ops, building.substring, text, *bounds)
    elif (at := checked_index(ops, text, index)) is not None:
        return ops.apply(chr, [code_point(ops, directives.code_point, text, at)])
    return ops.call_pure(operator.getitem, (text, index), str)


def _on_text(ops: Operations, function: Value, arguments: tuple[Value, ...], emit: Callable[[Any], Value]) -> Value:
    if type(arguments[0]) is Choice:
        return ops.fork_on(function, arguments, 0)
    return emit(arguments[0]) if ops.ir.class_of(arguments[0]) is str else NotImplemented


@intrinsic(str.isascii)
def is_ascii(ops: Operations, function: Value, text: Value) -> Any:
    if type(text) is str:
        return text.isascii()
    return _on_text(ops, function, (text,), lambda op: ops.ir.invariant("is_ascii", op, bool, safe=str))


@intrinsic(hash)
def text_hash(ops: Operations, function: Value, text: Value) -> Value:
    def read(op: Value) -> Value:
        kept = ops.ir.pure("load", (op,), int, info=_KEPT_HASH)
        if type(op) is str:
            hash(op)  # It is kept in the text from now on. As a literal, it would make each run's code differ.
            return kept
        is_unknown = ops.holds(operator.eq, kept, -1)
        return ops.heap.join(ops.ir.either(is_unknown, lambda: ops.call_c(_TEXT_HASH, (op,)), lambda: kept))

    return _on_text(ops, function, (text,), read)


@intrinsic(directives.code_point)
def code_point(ops: Operations, function: Value, text: Value, index: Value) -> Value:
    def read(op: Value) -> Value:
        ascii = is_ascii(ops, str.isascii, op)
        stamp = ops.ir.lattice.integer(0, 0x7F if ascii is True else 0x10FFFF)
        return ops.ir.pure("code_point", (op, ops.word(index), ascii), int, stamp)

    return _on_text(ops, function, (text, index), read)


@intrinsic(chr)
def character(ops: Operations, function: Value, code: Value) -> Value:
    """One in ASCII is borrowed from a table, and all that could be read from it is known."""
    if (
        type(code) is not Op
        or code.kind is not int
        or not 0 <= ops.ir.range_of(code)[0] <= ops.ir.range_of(code)[1] < 128
    ):
        return in_place_of(ROUTINES[building.character], ops, function, code)
    table = ops.ir.pure("items_of", (directives.ASCII,), ADDRESS, info=tuple)
    text, facts = ops.ir.pure("peek", (table, code), object, ops.ir.lattice.exactly(str)), ops.ir.path.facts
    facts["length", None, text], facts["is_ascii", None, text] = 1, True
    facts["load", _FIRST_WORD, text] = facts["code_point", None, text, 0, key_of(True)] = code
    return text


@intrinsic(ord)
def ordinal(ops: Operations, function: Value, text: Value) -> Value:
    def read(op: Op) -> Value:
        ops.ir.guard(ops.holds(operator.eq, length(ops, len, op), 1), "not one character")
        return code_point(ops, directives.code_point, op, 0)

    return _on_text(ops, function, (text,), read)


@intrinsic(str, repr)
def decimal_text(ops: Operations, function: Value, *arguments: Value) -> Value:
    if len(arguments) != 1:
        return NotImplemented
    if type(arguments[0]) is Choice:
        return ops.fork_on(function, arguments, 0)
    (value,), speculation = arguments, ops.speculations.on_words()
    if ops.ir.class_of(value) is float:
        return call_routine(ops, building.text_of_float, ops.heap.unbox(value, float))
    if ops.ir.class_of(value) is not int or (speculation is None and scalar_kind(value) is not int):
        return NotImplemented
    text = _join_texts(ops, (ops.heap.unbox(value, int, speculation),))
    ops.ir.pure("length", (text,), int, ops.ir.lattice.integer(1, _LONGEST_DECIMAL))
    ops.ir.path.facts["is_ascii", None, text] = True
    return text
