"""Where CPython keeps what compiled code reads, and a check of each fact against live objects."""

from __future__ import annotations

import ctypes
import sys
from array import array

from interp.framework import memory
from interp.framework.memory import word_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

REFERENCE_COUNT, CLASS, SIZE = 0, 8, 16
HAS_IMMORTALS = sys.version_info >= (3, 12)
"""An object is immortal if the low half of its count is negative (PEP 683). CPython hands those out without counting,
so compiled code must not count them either: it would take their counts to zero in the end."""

COLLECTOR_HEAD = 16
"""Two words before an object. The first is zero unless the collector tracks it."""

CLASS_DEALLOCATOR, CLASS_FLAGS, CLASS_TRAVERSE, CLASS_BASE = 48, 168, 184, 256
CLASS_IS_MADE = 1 << 9
"""The flag of a class that is not static."""

FUNCTION_CODE = 48
METHOD_FUNCTION, METHOD_OWNER = 16, 24
FLOAT_VALUE = 16
INT_DIGITS = 24
INT_HAS_TAG = sys.version_info >= (3, 12)
"""The word at `SIZE` is the digit count times 8, plus 2 if negative or 1 if zero. Before, it is the signed count."""

ARRAY_ITEMS = 24
"""A pointer, in both `list` and `array`. The capacity follows; in an `array`, then its kind and weak references."""

ARRAY_KIND = 40

TUPLE_ITEMS = tuple.__basicsize__
BYTES_DATA = sys.getsizeof(b"") - 1
TEXT_HASH, TEXT_STATE, TEXT_IS_ASCII = 24, 32, 1 << 6
ASCII_DATA = sys.getsizeof("") - 1
TEXT_FORM, TEXT_IS_LATIN, TEXT_IS_WIDE = 0b1111100, 0b0100100, 0b0101000
"""Bits of the state, and what they are in a text of one block that is not ASCII, with one byte a character or two."""
LATIN_DATA = sys.getsizeof(chr(0xE9) * 2) - 3
TEXT_HAS_WIDE_COPY = sys.version_info < (3, 12)
"""A pointer after the state may lead to one."""
PLAIN_TEXT_STATE = 0b1100100 | TEXT_HAS_WIDE_COPY << 7
"""The first byte of the state of a text in ASCII that is one block of the heap, and is not interned."""

WATCHES_STACK = sys.version_info >= (3, 14)
"""CPython limits recursion in C by the address of the stack, and no longer by counting calls."""

_NEWEST = (3, 15)
_TRAVERSE_SLOT = 71
_METH_O, _OBJECT_DOMAIN = 8, 2


class _Slotted:
    __slots__ = ("only",)


def address_of(name: str) -> int:
    """Of a function in CPython or the C library."""
    library = ctypes.pythonapi if hasattr(ctypes.pythonapi, name) else ctypes.CDLL(None)
    return ctypes.cast(getattr(library, name), ctypes.c_void_p).value or 0


def c_function(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


release = c_function("Py_DecRef", None, ctypes.c_void_p)
keep_for_good = c_function("Py_IncRef", None, ctypes.py_object)
_new_builtin = c_function("PyCFunction_NewEx", ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)


def builtin_maker(name: bytes, address: int) -> Callable[[Any], Callable[[Any], Any]]:
    """For machine code that takes `self` and one argument, a function from a `self` to a Python callable."""
    definition = (ctypes.c_int64 * 4)(id(name) + BYTES_DATA, address, _METH_O, 0)
    keep_for_good((name, definition))  # a callable may be freed after every module is
    return lambda owner: _new_builtin(definition, owner, None)


def object_at(address: int) -> Any:
    """The object that the word at an address refers to."""
    return ctypes.py_object.from_address(address).value


def is_immortal(value: object) -> bool:
    return HAS_IMMORTALS and bool(word_at(id(value) + REFERENCE_COUNT) >> 31 & 1)


def block_slack() -> int:
    """7 if a small object's block of the heap is sure to be rounded up to whole words that are its own; or else 0.

    That is so of Python's allocators, and of those of glibc and macOS, on which they fall back when memory is short.
    One that has a context wraps another, and may put guards around each block.
    """
    allocator = (ctypes.c_void_p * 5)()
    c_function("PyMem_GetAllocator", None, ctypes.c_int, ctypes.c_void_p)(_OBJECT_DOMAIN, allocator)
    is_known = sys.platform == "darwin" or hasattr(ctypes.CDLL(None), "gnu_get_libc_version")
    return 7 if is_known and allocator[0] is None and sys.getallocatedblocks() > 0 else 0


def _slot_of(cls: type, number: int) -> int:
    return c_function("PyType_GetSlot", ctypes.c_void_p, ctypes.py_object, ctypes.c_int)(cls, number)


def _counts_references() -> bool:
    holders = [_Slotted()] * 3
    return word_at(id(holders[0]) + REFERENCE_COUNT) == len(holders) and is_immortal(None) == HAS_IMMORTALS


def mismatch() -> str | None:
    """What about this build compiled code could not work with, if anything."""
    if not memory.KNOWN_BUILD or sys.platform == "win32" or sys.byteorder != "little":
        return "this is not a 64-bit little-endian CPython on a POSIX system"
    if "t" in sys.abiflags or hasattr(sys, "gettotalrefcount"):
        return "this Python is a free-threaded or debug build"
    if sys.version_info[:2] > _NEWEST:
        return "this Python is newer than {}.{}".format(*_NEWEST)
    if WATCHES_STACK and not hasattr(ctypes.pythonapi, "PyUnstable_ThreadState_SetStackProtection"):
        return "this Python cannot change stacks, which later releases of 3.14 can"
    slotted, number, items, numbers, text = _Slotted(), -int("123456"), [len], array("q", [7]), "".join("ab")
    holder, hashed = (items, text), hash(text)
    facts = {
        "reference counts": _counts_references(),
        "classes": word_at(id(slotted) + CLASS) == id(_Slotted) and word_at(id(bool) + CLASS_BASE) == id(int),
        "class flags": word_at(id(_Slotted) + CLASS_FLAGS) == _Slotted.__flags__
        and _Slotted.__flags__ & CLASS_IS_MADE > int.__flags__ & CLASS_IS_MADE,
        "traversal": word_at(id(list) + CLASS_TRAVERSE) == _slot_of(list, _TRAVERSE_SLOT),
        "the collector's head": sys.getsizeof(slotted) == _Slotted.__basicsize__ + COLLECTOR_HEAD
        and word_at(id(slotted) - COLLECTOR_HEAD) != 0,
        "freeing": word_at(id(_Slotted) + CLASS_DEALLOCATOR) == word_at(id(memory.Word) + CLASS_DEALLOCATOR) != 0,
        "integers": word_at(id(number) + SIZE) & ~4 == (10 if INT_HAS_TAG else -1 & ~4)
        and word_at(id(number) + INT_DIGITS) & 0xFFFFFFFF == 123456
        and sys.int_info.bits_per_digit == 30,
        "functions": word_at(id(mismatch) + FUNCTION_CODE) == id(mismatch.__code__)
        and word_at(id(method := mismatch.__get__(items)) + METHOD_FUNCTION) == id(mismatch)
        and word_at(id(method) + METHOD_OWNER) == id(items),
        "floats": ctypes.c_double.from_address(id(2.5) + FLOAT_VALUE).value == 2.5,
        "lists": word_at(word_at(id(items) + ARRAY_ITEMS)) == id(len) and word_at(id(items) + SIZE) == 1,
        "arrays": word_at(id(numbers) + ARRAY_ITEMS) == numbers.buffer_info()[0] and word_at(id(numbers) + SIZE) == 1,
        "capacities": word_at(id(nones := [None] * 3) + 32) == len(nones)
        and word_at(id(ints := numbers * 3) + 32) == 3,
        "kinds of array": word_at(id(ints) + ARRAY_KIND)
        == word_at(id(numbers) + ARRAY_KIND)
        != word_at(id(array("d")) + ARRAY_KIND)
        and not word_at(id(ints) + 48),
        "tuples": word_at(id(holder) + TUPLE_ITEMS + 8) == id(text),
        "texts": ctypes.string_at(id(text) + ASCII_DATA, 2) == b"ab"
        and word_at(id(text) + TEXT_HASH) == hashed
        and word_at(id(text) + TEXT_STATE) & 0xFF == PLAIN_TEXT_STATE != word_at(id("__name__") + TEXT_STATE) & 0xFF
        and word_at(id(latin := text + "é") + TEXT_STATE) & TEXT_FORM == TEXT_IS_LATIN
        and ctypes.string_at(id(latin) + LATIN_DATA, 3) == b"ab\xe9"
        and word_at(id(wide := text + "ž") + TEXT_STATE) & TEXT_FORM == TEXT_IS_WIDE
        and ctypes.string_at(id(wide) + LATIN_DATA, 4) == b"a\0b\0",
    }
    wrong = [name for name, holds in facts.items() if not holds]
    return f"this Python's layout of {', '.join(wrong)} is unknown" if wrong else None
