"""Residual IR to LLVM: the operations that neither call nor leave the unit."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from interp.framework.records import Field, Record
from interp.jit.ir.emitter import has_one_instance, in_order
from interp.jit.ir.kinds import ADDRESS, PAIR, SELECTOR, Kind
from interp.jit.ir.ssa import UNDEFINED, Op, Operand, Weights
from interp.jit.ir.stamps import Keys
from interp.jit.machine import llvm
from interp.jit.machine.llvm import (
    CHECKED,
    DOUBLE,
    I1,
    I8,
    I32,
    I64,
    NULL,
    POINTER,
    RESULT,
    VOID,
    Callee,
    Value,
    integer,
)
from interp.jit.runtime import cpython
from interp.jit.runtime.pages import cell_size
from interp.jit.runtime.shared import FUNCTION, Runtime

TYPES: dict[Kind | None, str] = {
    int: I64,
    float: DOUBLE,
    bool: I1,
    object: POINTER,
    SELECTOR: I64,
    ADDRESS: POINTER,
    PAIR: RESULT,
}
UNLIKELY, LIKELY = (1, 1000), (1000, 1)

BINARY = {
    "add": "add nsw",
    "sub": "sub nsw",
    "mul": "mul nsw",
    "wrapping_add": "add",
    "wrapping_multiply": "mul",
    "quotient": "sdiv",
    "remainder": "srem",
    "unsigned_quotient": "udiv",
    "unsigned_remainder": "urem",
    "shift_left": "shl",
    "shift_right": "ashr",
    **{name: name for name in ("and", "or", "xor", "fadd", "fsub", "fmul", "fdiv")},
}
_CASTS = {
    "widen": ("zext", bool),
    "to_float": ("sitofp", int),
    "to_int": ("fptosi", float),
    "address_of": ("ptrtoint", object),
}
_FROM_WORD: dict[Kind | None, str] = {float: "bitcast", bool: "trunc", object: "inttoptr"}
_DEALLOCATORS: dict[object, str] = {frozenset((tuple,)): "deallocate_tuple", frozenset((str,)): "deallocate_text"}
_INT_PREDICATES = {"<": "slt", "==": "eq"}
_FLOAT_PREDICATES = {"<": "olt", "<=": "ole", ">": "ogt", ">=": "oge", "==": "oeq", "!=": "une"}


def _is_mortal(operand: Operand) -> bool:
    """Whether it is of a class that has no immortal instances."""
    classes = operand.stamp.classes if type(operand) is Op else {type(operand)}
    return classes is not None and bool(classes) and all(issubclass(cls, (Record, list, array)) for cls in classes)


class Lowering:
    def __init__(self, function: llvm.Function, runtime: Runtime, constants: dict[int, Operand]) -> None:
        self.f = function
        self.pointer = function.module.pointer
        self.runtime = runtime
        self.constants = constants
        """Every object whose address is in the code. The unit keeps them alive."""
        self.allocated: dict[type, None] = {}
        """The classes of the records that the code makes."""
        self.values: dict[Op, Value] = {}
        self.halves: dict[Op, tuple[Value, Value]] = {}
        """Of the pairs that come from a merge. LLVM's quick instruction selector cannot merge them whole."""
        self.is_cold = False

    def value(self, operand: Any, kind: Kind | None = object) -> Value:
        if type(operand) is Op:
            return self.values[operand]
        if operand is UNDEFINED:
            return NULL if kind is object else Value(TYPES[kind], "undef")
        if kind is object:
            self.constants[id(operand)] = operand
            return self.pointer(id(operand))
        return llvm.double(operand) if kind is float else integer(operand, TYPES[kind])

    def call(self, name: str, result: str, *arguments: Value, attributes: str = "", convention: str = "") -> Value:
        return self.f.call(Callee(FUNCTION + name, result, attributes, convention), *arguments)

    def when(self, condition: Value, weights: Weights | None = None) -> llvm.Block:
        """Goes on where the condition holds. The caller jumps from there to the block that is returned."""
        inside, after = self.f.new_block(), self.f.new_block()
        self.f.branch(condition, inside, after, weights)
        self.f.block = inside
        return after

    def go_on_in(self, after: llvm.Block) -> None:
        self.f.jump(after)
        self.f.block = after

    def rejoin(self, after: llvm.Block, *ways: tuple[Value, llvm.Block]) -> Value:
        self.go_on_in(after)
        return self.f.phi(after, ways[0][0].type, list(ways))

    def half(self, pair: Op, index: int) -> Value:
        return self.halves[pair][index] if pair in self.halves else self.f.part(self.values[pair], index)

    def parted(self, pair: Value) -> tuple[Value, Value, llvm.Block]:
        return self.f.part(pair, 0), self.f.part(pair, 1), self.f.block

    def rejoin_pair(self, op: Op, after: llvm.Block, *ways: tuple[Value, Value, llvm.Block]) -> None:
        first = self.rejoin(after, *[(word, block) for word, _, block in ways])
        self.halves[op] = first, self.f.phi(after, ways[0][1].type, [(status, block) for _, status, block in ways])

    def lower(self, op: Op) -> Value | None:
        name = op.name
        if name in BINARY:
            return self.f.binary(BINARY[name], *[self.value(operand, op.kind) for operand in op.arguments])
        if name in _CASTS:
            return self.f.cast(_CASTS[name][0], self.value(op.arguments[0], _CASTS[name][1]), TYPES[op.kind])
        return getattr(self, "op_" + name)(op, *op.arguments)

    # Numbers

    def op_not(self, op: Op, condition: Op) -> Value:
        return self.f.binary("xor", self.values[condition], integer(1, I1))

    def op_fneg(self, op: Op, number: Operand) -> Value:
        return self.f.negative(self.value(number, float))

    def op_compare(self, op: Op, a: Operand, b: Operand) -> Value:
        return self.f.compare(_INT_PREDICATES[op.info], self.value(a, int), self.value(b, int))

    def op_compare_floats(self, op: Op, a: Operand, b: Operand) -> Value:
        return self.f.compare(_FLOAT_PREDICATES[op.info], self.value(a, float), self.value(b, float))

    def op_select(self, op: Op, condition: Op, a: Operand, b: Operand) -> Value:
        return self.f.select(self.values[condition], self.value(a, op.kind), self.value(b, op.kind))

    def op_float_function(self, op: Op, number: Operand) -> Value:
        return self.f.call(Callee(f"llvm.{op.info}.f64", DOUBLE), self.value(number, float))

    def op_trailing_zeros(self, op: Op, word: Operand) -> Value:
        return self.f.call(Callee("llvm.cttz.i64", I64), self.value(word, int), integer(0, I1))

    def op_checked(self, op: Op, a: Operand, b: Operand) -> Value:
        return self.f.call(
            Callee(f"llvm.s{op.info}.with.overflow.i64", CHECKED), self.value(a, int), self.value(b, int)
        )

    def op_word(self, op: Op, pair: Op) -> Value:
        return self.half(pair, 0)

    def op_succeeded(self, op: Op, pair: Op) -> Value:
        return self.half(pair, 1)

    op_overflowed = op_succeeded

    def op_call_c(self, op: Op, *arguments: Operand) -> Value:
        function = op.info
        values = [self.value(operand, kind) for operand, kind in zip(arguments, function.parameters, strict=True)]
        attributes = "memory(none) willreturn" if function.result is float else ""
        return self.call(function.name, TYPES[function.result], *values, attributes=attributes)

    # Boxes

    def as_word(self, value: Value) -> Value:
        operation = {DOUBLE: "bitcast", I1: "zext", POINTER: "ptrtoint"}.get(value.type)
        return self.f.cast(operation, value, I64) if operation else value

    def from_word(self, word: Value, kind: Kind | None) -> Value:
        operation = _FROM_WORD.get(kind)
        return self.f.cast(operation, word, TYPES[kind]) if operation else word

    def op_box(self, op: Op, scalar: Op) -> Value:
        return self.call(
            "box_integer" if scalar.kind is int else "box_float", POINTER, self.as_word(self.values[scalar])
        )

    def op_bool_object(self, op: Op, truth: Op) -> Value:
        return self.f.select(self.values[truth], self.value(True), self.value(False))

    def op_unbox_bool(self, op: Op, boxed: Op) -> Value:
        return self.f.compare("eq", self.values[boxed], self.value(True))

    def op_unbox_float(self, op: Op, boxed: Op) -> Value:
        return self.f.load(DOUBLE, self.values[boxed], cpython.FLOAT_VALUE)

    def op_unbox_int(self, op: Op, boxed: Op) -> None:
        f, number = self.f, self.values[boxed]
        size = f.load(I64, number, cpython.SIZE)
        if cpython.INT_HAS_TAG:
            is_long = f.compare("uge", size, integer(16))
            sign = f.binary("sub", integer(1), f.binary("and", size, integer(3)))
        else:
            is_long, sign = f.compare("uge", f.binary("add", size, integer(1)), integer(3)), size
        word = f.binary("mul", sign, f.cast("zext", f.load(I32, number, cpython.INT_DIGITS), I64))
        short = (word, integer(1, I1), f.block)
        after = self.when(is_long, (1, 20))
        self.rejoin_pair(op, after, short, self.parted(self.call("unbox_long", CHECKED, number)))

    # Classes

    def op_class_of(self, op: Op, subject: Operand) -> Value:
        return self.f.load(POINTER, self.value(subject), cpython.CLASS)

    def op_is(self, op: Op, a: Operand, b: Operand) -> Value:
        return self.f.compare("eq", self.value(a), self.value(b))

    def key_tests(self, subject: Op, keys: Keys) -> Iterator[Value]:
        """One comparison for each key, each written only when it is asked for."""
        value, cls = self.values[subject], None
        for key in in_order(keys):
            if subject.kind is SELECTOR:
                yield self.f.compare("eq", value, integer(key))
            elif has_one_instance(key):
                yield self.f.compare("eq", value, self.value(key.__dict__.get("sole")))
            else:
                cls = cls or self.f.load(POINTER, value, cpython.CLASS)
                yield self.f.compare("eq", cls, self.value(key))

    def op_has_key(self, op: Op, subject: Op) -> Value:
        found, *others = self.key_tests(subject, op.info)
        for test in others:
            found = self.f.binary("or", found, test)
        return found

    def op_has_base(self, op: Op, subject: Op) -> Value:
        base = self.f.load(POINTER, self.op_class_of(op, subject), cpython.CLASS_BASE)
        return self.f.compare("eq", base, self.value(op.info))

    def op_index_among(self, op: Op, subject: Op, *candidates: Operand) -> Value:
        found = integer(-1)
        for index, candidate in enumerate(candidates):
            found = self.f.select(self.op_is(op, subject, candidate), integer(index), found)
        return found

    # Records

    def op_load(self, op: Op, record: Operand) -> Value:
        if op.kind is bool:
            return self.f.cast("trunc nuw", self.f.load(I8, self.value(record), op.info.offset), I1)
        return self.f.load(TYPES[op.kind], self.value(record), op.info.offset)

    def _write(self, record: Value, field: Field, operand: Operand) -> None:
        value = self.value(operand, field.kind)
        self.f.store(self.f.cast("zext", value, I8) if field.kind is bool else value, record, field.offset)

    def op_store(self, op: Op, owner: Operand, operand: Operand) -> None:
        f, record, field = self.f, self.value(owner), op.info
        old = f.load(POINTER, record, field.offset) if field.kind is object else None
        self._write(record, field, operand)
        if old is not None:
            self.release(old)

    def op_allocate(self, op: Op, *operands: Operand) -> Value:
        f, cls = self.f, op.info
        self.allocated[cls] = None
        size = cell_size(cls)
        free_list = self.pointer(self.runtime.pages.free_cells + size)
        spare = (f.load(POINTER, free_list), f.block)
        after = self.when(f.compare("eq", spare[0], NULL), UNLIKELY)
        cell = self.rejoin(
            after, spare, (self.call("sweep", POINTER, integer(size), convention="preserve_mostcc"), f.block)
        )
        f.store(f.offset(f.offset(cell, size), f.load(I64, cell)), free_list)
        f.store(integer(1), cell)
        f.store(self.value(cls), cell, cpython.CLASS)
        self.retain(self.value(cls), is_mortal=True)
        for field, operand in zip(cls.layout, operands, strict=True):
            self._write(cell, field, operand)
        return cell

    @contextmanager
    def _unless_immortal(self, reference: Value, is_mortal: bool) -> Iterator[None]:
        if is_mortal or not cpython.HAS_IMMORTALS:
            yield
        else:
            after = self.when(self.f.compare("sge", self.f.load(I32, reference), integer(0, I32)), (3, 1))
            yield
            self.go_on_in(after)

    def retain(self, reference: Value, is_mortal: bool = False) -> None:
        with self._unless_immortal(reference, is_mortal):
            self.f.store(self.f.binary("add", self.f.load(I64, reference), integer(1)), reference)

    def release(self, reference: Value, is_mortal: bool = False, deallocator: str = "deallocate") -> None:
        with self._unless_immortal(reference, is_mortal):
            count = self.f.binary("add", self.f.load(I64, reference), integer(-1))
            self.f.store(count, reference)
            after = self.when(self.f.compare("eq", count, integer(0)), (1, 3))
            self.call(deallocator, VOID, reference)
            self.go_on_in(after)

    def _count(self, operand: Operand, change: Callable[[Value], None]) -> None:
        reference = self.value(operand)
        if type(operand) is Op and operand.nullable:
            after = self.when(self.f.compare("ne", reference, NULL))
            change(reference)
            self.go_on_in(after)
        else:
            change(reference)

    def op_retain(self, op: Op, operand: Operand) -> None:
        if type(operand) is Op or not cpython.is_immortal(operand):
            self._count(operand, lambda reference: self.retain(reference, _is_mortal(operand)))

    def op_release(self, op: Op, operand: Op) -> None:
        if self.is_cold:
            self.call("release", VOID, self.values[operand])
        else:
            known = _is_mortal(operand), _DEALLOCATORS.get(operand.stamp.classes, "deallocate")
            self._count(operand, lambda reference: self.release(reference, *known))

    # Tuples, arrays and text

    def op_tuple(self, op: Op, *items: Operand) -> Value:
        made = self.call("blank_tuple", POINTER, integer(len(items)))
        for index, item in enumerate(items):
            self.f.store(self.value(item), made, cpython.TUPLE_ITEMS + 8 * index)
        return made

    def op_length(self, op: Op, items: Operand) -> Value:
        return self.f.load(I64, self.value(items), cpython.SIZE)

    def op_items_of(self, op: Op, items: Operand) -> Value:
        if op.info is tuple:
            return self.f.offset(self.value(items), cpython.TUPLE_ITEMS)
        return self.f.load(POINTER, self.value(items), cpython.ARRAY_ITEMS)

    def _place(self, items: Op, index: Operand) -> Value:
        return self.f.offset(self.values[items], self.value(index, int), I64)

    def op_element(self, op: Op, items: Op, index: Operand) -> Value:
        return self.f.load(TYPES[op.kind], self._place(items, index))

    op_peek = op_element

    def op_set_element(self, op: Op, items: Op, index: Operand, operand: Operand) -> None:
        place = self._place(items, index)
        old = self.f.load(POINTER, place) if op.info is object else None
        self.f.store(self.value(operand, op.info), place)
        if old is not None:
            self.release(old)

    def op_copy_items(self, op: Op, source: Op, start: Operand, target: Op, at: Operand, count: Operand) -> None:
        places, number = (self._place(target, at), self._place(source, start)), self.value(count, int)
        if op.info is object:
            self.call("copy_references", VOID, *places, number)
        else:
            self.call("memmove", POINTER, *places, self.f.binary("shl", number, integer(3)))

    def op_is_ascii(self, op: Op, text: Operand) -> Value:
        state = self.f.load(I8, self.value(text), cpython.TEXT_STATE)
        return self.f.compare("ne", self.f.binary("and", state, integer(cpython.TEXT_IS_ASCII, I8)), integer(0, I8))

    def op_code_point(self, op: Op, text: Operand, index: Operand, is_ascii: Operand) -> Value:
        f, string, at = self.f, self.value(text), self.value(index, int)
        narrow, wide, after = f.new_block(), f.new_block(), f.new_block()
        f.branch(self.value(is_ascii, bool), narrow, wide, (20, 1))
        f.block = narrow
        byte = f.cast("zext", f.load(I8, f.offset(string, at), cpython.ASCII_DATA), I64)
        f.jump(after)
        f.block = wide
        state = f.cast("zext", f.load(I8, string, cpython.TEXT_STATE), I64)
        latin, other = f.new_block(), f.new_block()
        form = f.binary("and", state, integer(cpython.TEXT_FORM))
        f.branch(f.compare("eq", form, integer(cpython.TEXT_IS_LATIN)), latin, other)
        f.block = latin
        accented = f.cast("zext", f.load(I8, f.offset(string, at), cpython.LATIN_DATA), I64)
        f.jump(after)
        f.block = other
        read = f.cast("zext", self.call("PyUnicode_ReadChar", I32, string, at), I64)
        return self.rejoin(after, (byte, narrow), (accented, latin), (read, other))
