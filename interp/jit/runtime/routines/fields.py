"""Routines that read and make records whose classes a stencil does not know, by each class's shape word.

A record has its references first, then its numbers, then its booleans. `framework/records.py` defines the word.
"""

from __future__ import annotations

from interp.framework.directives import inline
from interp.framework.memory import OBJECT_HEAD, TYPE_BASIC_SIZE, TYPE_SPARE_WORD, WORD
from interp.framework.records import TAGS
from interp.jit.machine.llvm import I1, I64, POINTER
from interp.jit.runtime import cpython
from interp.jit.runtime.routines.raw import (
    Address,
    Foreign,
    Reference,
    Symbol,
    byte_at,
    count_at,
    length,
    retain,
    retained,
    routine,
    set_byte,
    set_word,
    word_at,
)

_INT, _FLOAT, _BOOL = TAGS[int], TAGS[float], TAGS[bool]
_LOW_BITS = 0x5555555555

_new_tuple = Foreign("new_tuple", POINTER, I64, I64)
_share_items = Foreign("share_items", POINTER, POINTER, POINTER, I64)
_box_integer, _box_float = Foreign("box_integer", POINTER, I64), Foreign("box_float", POINTER, I64)
_read_word = Foreign("read_word", I1, POINTER, POINTER)
_free_cell, _take_cell = Foreign("free_cell", POINTER, POINTER), Foreign("take_cell", POINTER, POINTER, POINTER)
_count_bits = Foreign("llvm.ctpop.i64", I64, I64)
_true, _false, _none, _empty = Symbol("true"), Symbol("false"), Symbol("none"), Symbol("empty_tuple")
_int_class, _float_class, _bool_class = Symbol("int_class"), Symbol("float_class"), Symbol("bool_class")


@inline
def _field_count(shape: int) -> int:
    return shape >> 18 & 31


@inline
def _first_number(record: Reference, shape: int) -> Address:
    return record + OBJECT_HEAD + WORD * (shape & 0xFFFF)


@inline
def _first_truth(record: Reference, shape: int) -> Address:
    return _first_number(record, shape) + WORD * _count_bits((shape >> 23 ^ shape >> 24) & _LOW_BITS)


@routine()
def join_fields(first: Reference, record: Reference, words: Address, count: int) -> Reference:
    """A tuple of the items of `first`, the fields and the words. It gives 0, and no error, if there is no shape."""
    cls = word_at(record + cpython.CLASS)
    shape = word_at(cls + TYPE_SPARE_WORD)
    fields, before = _field_count(shape), length(first)
    if fields == 0:
        if count_at(cls + TYPE_BASIC_SIZE) != OBJECT_HEAD:
            return 0
        if before + count == 0:
            return retained(_empty())
    made = _new_tuple(before + fields + count, 0)
    place = _share_items(made + cpython.TUPLE_ITEMS, first + cpython.TUPLE_ITEMS, before)
    _share_items(place + WORD * fields, words, count)
    if shape >> 23 == 0:
        _share_items(place, record + OBJECT_HEAD, fields)
        return made
    return _with_unboxed(made, place, record, shape)


@routine()
def _with_unboxed(made: Reference, place: Address, record: Reference, shape: int) -> Reference:
    reference, number, truth = record + OBJECT_HEAD, _first_number(record, shape), 0
    tags, end = shape >> 23, place + WORD * _field_count(shape)
    while place < end:
        if tags & 3 == 0:
            set_word(place, retained(word_at(reference)))
            reference += WORD
        elif tags & 3 == _BOOL:
            set_word(place, retained(_true() if byte_at(_first_truth(record, shape) + truth) != 0 else _false()))
            truth += 1
        else:
            set_word(place, _box_integer(word_at(number)) if tags & 3 == _INT else _box_float(word_at(number)))
            number += WORD
        tags >>= 2
        place += WORD
    return made


@routine()
def make_record(cls: Reference, values: Address, count: int) -> Reference:
    """Gives 0, and no error, if there is no class yet or the values do not fit its fields.

    The fields are written into a cell that is still free, so that giving up has nothing to undo.
    """
    if cls == _none() or count == 0:
        return 0
    shape = word_at(cls + TYPE_SPARE_WORD)
    if _field_count(shape) != count:
        return 0
    cell = _free_cell(cls)
    if shape >> 23 == 0:
        _share_items(cell + OBJECT_HEAD, values, count)
        return _take_cell(cls, cell)
    reference, number, truth = cell + OBJECT_HEAD, _first_number(cell, shape), 0
    tags, end = shape >> 23, values + WORD * count
    while values < end:
        value = word_at(values)
        if tags & 3 == 0:
            set_word(reference, value)
            reference += WORD
        elif tags & 3 == _INT:
            if word_at(value + cpython.CLASS) != _int_class() or not _read_word(value, number):
                return 0
            number += WORD
        elif tags & 3 == _FLOAT:
            if word_at(value + cpython.CLASS) != _float_class():
                return 0
            set_word(number, word_at(value + cpython.FLOAT_VALUE))
            number += WORD
        else:
            if word_at(value + cpython.CLASS) != _bool_class():
                return 0
            set_byte(_first_truth(cell, shape) + truth, 1 if value == _true() else 0)
            truth += 1
        tags >>= 2
        values += WORD
    while reference > cell + OBJECT_HEAD:
        reference -= WORD
        retain(word_at(reference))
    return _take_cell(cls, cell)


@routine()
def record_of_tuple(cls: Reference, values: Reference) -> Reference:
    return make_record(cls, values + cpython.TUPLE_ITEMS, length(values))
