"""Texts: comparing, joining, searching and reading characters."""

from __future__ import annotations

import operator
from typing import Any

from interp.framework import directives
from interp.framework.memory import WORD
from interp.framework.records import Field
from interp.jit.escape.heap import LONGEST, scalar_kind
from interp.jit.evaluator.intrinsics.bounds import checked_index, length
from interp.jit.evaluator.operations import CFunction, Operations, intrinsic
from interp.jit.ir.emitter import Split
from interp.jit.ir.ssa import Op
from interp.jit.ir.stamps import MIN
from interp.jit.ir.values import Choice, Derived
from interp.jit.runtime import cpython
from interp.jit.runtime.callouts import slice_of

_SAME_TEXT = CFunction("same_text", bool, (object, object))
_ORDER_OF_TEXTS = CFunction("order_of_texts", int, (object, object))
_TEXT_HASH = CFunction("text_hash", int, (object,))
_CHARACTER = CFunction("character", object, (int,))
_SUBSTRING = CFunction("substring", object, (object, int, int))
_LONGEST_DECIMAL = 20
_FIND = CFunction("PyUnicode_Find", int, (object, object, int, int, int))
_FIND_CHARACTER = CFunction("PyUnicode_FindChar", int, (object, int, int, int, int))
_SPLIT = CFunction("split_text", object, (object, object))
_COMPARISONS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
_FIRST_WORD, _KEPT_HASH = Field("first characters", int, mutable=True), Field("hash", int, mutable=True)
_FIRST_WORD.offset, _KEPT_HASH.offset = cpython.ASCII_DATA, cpython.TEXT_HASH


def on_texts(ev: Operations, function: Any, a: Any, b: Any) -> Any:
    """A binary operator on two texts."""
    if function is operator.add:
        a, b = ev.reference(a), ev.reference(b)
        return _join_texts(ev, (a, b), ev.compute(operator.add, length(ev, len, a), length(ev, len, b)))
    if function in (operator.eq, operator.ne):
        equal = _same_text(ev, *((b, a) if type(a) is str else (a, b)))
        return equal if function is operator.eq else ev.negate(equal)
    return ev.apply(function, [ev.call_c(_ORDER_OF_TEXTS, (a, b)), 0]) if function in _COMPARISONS else NotImplemented


def _join_texts(ev: Operations, parts: tuple[Any, ...], size: Any = None) -> Op:
    """The parts are texts and unboxed integers. Knowing the size leaves a text unread that is only joined again."""
    text = ev.emit("join_texts", parts, object, ev.lattice.exactly(str))
    ev.guard_success(text)
    if size is not None:
        if type(size) is Op:
            ev.narrow(size, ev.lattice.integer(0, LONGEST))
        ev.path.facts["length", None, text] = size
    return text


def _same_text(ev: Operations, a: Any, b: Any) -> Any:
    """ASCII that fits a word is compared with no call. If either text is a constant, it is `b`."""
    is_known = is_ascii(ev, str.isascii, b) is True and type(a) is Op and type(b) is not Choice
    if not is_known or (len(b) > WORD if type(b) is str else is_ascii(ev, str.isascii, a) is not True):
        return ev.call_c(_SAME_TEXT, (a, b))
    size = length(ev, len, b)

    def same_word() -> Any:
        return ev.compute(operator.eq, _packed(ev, a, size), _packed(ev, b, size))

    def if_both(first: Any, second: Any) -> Any:
        return ev.join(ev.either(first, second, lambda: False))

    def same_contents() -> Any:
        return ev.join(ev.either(_fits_word(ev, size), same_word, lambda: ev.call_c(_SAME_TEXT, (a, b))))

    same_length = ev.compute(operator.eq, length(ev, len, a), size)
    if type(b) is str and not b:
        return same_length
    return if_both(same_length, lambda: if_both(is_ascii(ev, str.isascii, a), same_contents))


def _fits_word(ev: Operations, size: Any) -> Any:
    return ev.compute(operator.eq, ev.compute(operator.rshift, ev.compute(operator.sub, size, 1), 3), 0)


def _packed(ev: Operations, text: Any, size: Any) -> Any:
    """The top bit of each byte marks it as a character, and what lies beyond the text is shifted out."""
    if type(text) is str:
        return directives.packed(text)
    marked = ev.pure("or", (ev.pure("load", (text,), int, info=_FIRST_WORD), directives.TOP_BITS), int)
    beyond = ev.compute(operator.sub, 64, ev.compute(operator.mul, size, 8))
    return ev.pure("shift_left", (marked, beyond), int, ev.lattice.integer(MIN, -1))


@intrinsic(directives.packed)
def packed(ev: Operations, function: Any, text: Any) -> Any:
    def read(op: Op) -> Any:
        size = length(ev, len, op)

        def if_ascii() -> Any:
            return Split(ev.either(_fits_word(ev, size), lambda: _packed(ev, op, size), lambda: 0))

        return Split(ev.either(is_ascii(ev, str.isascii, op), if_ascii, lambda: 0))

    return _on_text(ev, function, (text,), read)


def part_of_text(ev: Operations, text: Any, index: Any) -> Any:
    stamp = ev.lattice.exactly(str)
    if type(index) is slice or (type(index) is Derived and index.function is slice_of):
        start, end, step = (index.start, index.stop, index.step) if type(index) is slice else index.subject
        bounds = [0 if start is None else start, LONGEST if end is None else end]
        kind_of, lesson = ev.class_of if ev.general_lesson() else scalar_kind, (ev.lessons, "a negative index")
        if step is None and lesson[1] not in ev.lessons and all([kind_of(bound) is int for bound in bounds]):
            if not any(type(bound) is int and bound < 0 for bound in bounds):
                bounds = [ev.word(bound) for bound in bounds]
                for bound in bounds:
                    ev.guard(ev.compute(operator.ge, bound, 0), lesson[1], lesson)
                return ev.call_c(_SUBSTRING, (text, *bounds), stamp)
    elif (at := checked_index(ev, text, index)) is not None:
        return ev.call_c(_CHARACTER, (code_point(ev, directives.code_point, text, at),), stamp)
    return ev.call_pure(operator.getitem, (text, index), str)


def _on_text(ev: Operations, function: Any, arguments: tuple[Any, ...], emit: Any) -> Any:
    if type(arguments[0]) is Choice:
        return ev.split(function, arguments, 0)
    return emit(arguments[0]) if ev.class_of(arguments[0]) is str else NotImplemented


@intrinsic(str.isascii)
def is_ascii(ev: Operations, function: Any, text: Any) -> Any:
    if type(text) is str:
        return text.isascii()
    return _on_text(ev, function, (text,), lambda op: ev.invariant("is_ascii", op, bool, safe=str))


@intrinsic(str.find, str.rfind)
def find(ev: Operations, function: Any, text: Any, term: Any, start: Any = 0, end: Any = LONGEST) -> Any:
    if ev.class_of(text) is not str or ev.class_of(term) is not str:
        return NotImplemented
    if scalar_kind(start) is not int or scalar_kind(end) is not int:
        return NotImplemented
    rest, stamp = (start, end, 1 if function is str.find else -1), ev.lattice.integer(-1, LONGEST)
    if type(term) is str and len(term) == 1:
        return ev.call_c(_FIND_CHARACTER, (text, ord(term), *rest), stamp)
    return ev.call_c(_FIND, (text, term, *rest), stamp)


@intrinsic(str.split)
def split_text(ev: Operations, _: Any, text: Any, *rest: Any) -> Any:
    if len(rest) != 1 or ev.class_of(text) is not str or ev.class_of(rest[0]) is not str:
        return NotImplemented
    return ev.call_c(_SPLIT, (text, *rest), ev.lattice.exactly(list))


@intrinsic(hash)
def text_hash(ev: Operations, function: Any, text: Any) -> Any:
    def read(op: Any) -> Any:
        kept = ev.pure("load", (op,), int, info=_KEPT_HASH)
        if type(op) is str:
            hash(op)  # It is kept in the text from now on. As a literal, it would make each run's code differ.
            return kept
        is_unknown = ev.compute(operator.eq, kept, -1)
        return ev.join(ev.either(is_unknown, lambda: ev.call_c(_TEXT_HASH, (op,)), lambda: kept))

    return _on_text(ev, function, (text,), read)


@intrinsic(directives.code_point)
def code_point(ev: Operations, function: Any, text: Any, index: Any) -> Any:
    def read(op: Any) -> Any:
        ascii = is_ascii(ev, str.isascii, op)
        stamp = ev.lattice.integer(0, 0x7F if ascii is True else 0x10FFFF)
        return ev.pure("code_point", (op, ev.word(index), ascii), int, stamp)

    return _on_text(ev, function, (text, index), read)


@intrinsic(ord)
def ordinal(ev: Operations, function: Any, text: Any) -> Any:
    def read(op: Op) -> Any:
        ev.guard(ev.compute(operator.eq, length(ev, len, op), 1), "not one character")
        return code_point(ev, directives.code_point, op, 0)

    return _on_text(ev, function, (text,), read)


@intrinsic(chr)
def character(ev: Operations, _: Any, code: Any) -> Any:
    if ev.class_of(code) is not int:
        return NotImplemented
    return ev.call_c(_CHARACTER, (ev.word(code),), ev.lattice.exactly(str))


@intrinsic(str, repr)
def decimal_text(ev: Operations, function: Any, *arguments: Any) -> Any:
    if len(arguments) != 1:
        return NotImplemented
    if type(arguments[0]) is Choice:
        return ev.split(function, arguments, 0)
    (value,), lesson = arguments, ev.general_lesson()
    if ev.class_of(value) is not int or (lesson is None and scalar_kind(value) is not int):
        return NotImplemented
    text = _join_texts(ev, (ev.unbox(value, int, lesson),))
    ev.pure("length", (text,), int, ev.lattice.integer(1, _LONGEST_DECIMAL))
    return text
