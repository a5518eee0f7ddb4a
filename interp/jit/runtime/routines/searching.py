"""Routines that read texts: comparing and finding."""

from __future__ import annotations

import sys

from interp.framework import directives
from interp.framework.directives import inline
from interp.jit.machine.llvm import I32, I64, POINTER
from interp.jit.runtime import cpython
from interp.jit.runtime.routines.raw import (
    Address,
    Ascii,
    Foreign,
    Index,
    Reference,
    Text,
    are_ascii,
    byte_at,
    bytes_of,
    is_ascii,
    length,
    memchr,
    memcmp,
    memmem,
    pair_at,
    routine,
)

_compare = Foreign("PyUnicode_Compare", I32, POINTER, POINTER)
_find = Foreign("PyUnicode_Find", I64, POINTER, POINTER, I64, I64, I32)
_matches_at = Foreign("PyUnicode_Tailmatch", I64, POINTER, POINTER, I64, I64, I32)
_read_character = Foreign("PyUnicode_ReadChar", I32, POINTER, I64)


@routine()
def order_of_texts(left: Text, right: Text) -> int:
    """Most texts in ASCII differ in their first byte."""
    if are_ascii(left, right):
        difference = byte_at(bytes_of(left)) - byte_at(bytes_of(right))
        if difference != 0 or left == right:
            return difference
        difference = memcmp(bytes_of(left), bytes_of(right), min(length(left), length(right)))
        return difference if difference != 0 else length(left) - length(right)
    return _compare(left, right)


@routine()
def same_text(left: Text, right: Text) -> bool:
    if left == right:
        return True
    size = length(left)
    if size != length(right):
        return False
    if are_ascii(left, right):
        return memcmp(bytes_of(left), bytes_of(right), size) == 0
    return _compare(left, right) == 0


@inline
def search(start: Address, end: Address, term: Ascii) -> Address:
    """Where a term that is not empty first lies among some bytes, or 0. `memmem` is slow to start."""
    width = length(term)
    if end - start < width:
        return 0
    found = memchr(start, byte_at(bytes_of(term)), end - start - width + 1)
    if found == 0 or width == 1 or memcmp(found, bytes_of(term), width) == 0:
        return found
    return memmem(found + 1, end - found - 1, bytes_of(term), width)


@routine(str.find)
def find_text(text: Text, term: Text, start: int = 0, end: int = sys.maxsize) -> Index:
    if start | end < 0 or length(term) == 0 or not are_ascii(text, term):
        return _find(text, term, start, end, 1)
    first, size = bytes_of(text), length(text)
    found = search(first + min(start, size), first + min(end, size), term)
    return -1 if found == 0 else found - first


@routine(str.rfind)
def find_last_text(text: Text, term: Text, start: int = 0, end: int = sys.maxsize) -> Index:
    return _find(text, term, start, end, -1)


@routine(str.startswith)
def starts_with_text(text: Text, prefix: Text, start: int = 0) -> bool:
    if start < 0 or not are_ascii(text, prefix):
        return _matches_at(text, prefix, start, sys.maxsize, -1) == 1
    width = length(prefix)
    return width <= length(text) - start and memcmp(bytes_of(text) + start, bytes_of(prefix), width) == 0


@inline
def _code_point(text: Text, form: int, index: int) -> int:
    if form == cpython.TEXT_IS_LATIN:
        return byte_at(text + cpython.LATIN_DATA + index)
    if form == cpython.TEXT_IS_WIDE:
        return pair_at(text + cpython.LATIN_DATA + 2 * index)
    return byte_at(bytes_of(text) + index) if is_ascii(text) else _read_character(text, index)


@routine(directives.all_marked)
def all_marked(text: Text, marks: Reference) -> bool:
    form, index, size = byte_at(text + cpython.TEXT_STATE) & cpython.TEXT_FORM, 0, length(text)
    while index < size:
        point = _code_point(text, form, index)
        if point >= length(marks) or byte_at(marks + cpython.BYTES_DATA + point) == 0:
            return False
        index += 1
    return True
