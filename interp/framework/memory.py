"""Raw access to this process's memory, and the facts about CPython's objects that records rest on.

Only `_ctypes` is imported: the `ctypes` package would cost a tenth of start-up.
"""

from __future__ import annotations

import _ctypes
import sys
from _ctypes import _SimpleCData

WORD = 8
OBJECT_HEAD = 16
TYPE_BASIC_SIZE = 32
_TYPE_NUMBER_METHODS, _NUMBER_RESERVED = 96, 136
_DESCRIPTOR_MEMBER = 40
_MEMBER_TYPE, _MEMBER_OFFSET = 8, 16
_MEMBER_OBJECT = 16
_MEMBER_CODES: dict[type, int] = {int: 17, float: 4, bool: 14, object: _MEMBER_OBJECT}


class Word(_SimpleCData):  # type: ignore[type-arg]
    _type_ = "q"


class Half(_SimpleCData):  # type: ignore[type-arg]
    _type_ = "i"


class _CPython:
    """As `ctypes.pythonapi`, to the little that `CFuncPtr` asks of a library."""

    _handle = sys.dllhandle if sys.platform == "win32" else _ctypes.dlopen(None)  # type: ignore[attr-defined,arg-type]


class _WordFunction(_ctypes.CFuncPtr):
    _flags_ = _ctypes.FUNCFLAG_CDECL | _ctypes.FUNCFLAG_PYTHONAPI
    _restype_ = Word


def thread_state() -> int:
    return _WordFunction(("PyThreadState_Get", _CPython))()  # type: ignore[arg-type]


def word_at(address: int) -> int:
    return Word.from_address(address).value


def set_word(address: int, value: int) -> None:
    Word.from_address(address).value = value


def _member(cls: type, name: str) -> int:
    return word_at(id(cls.__dict__[name]) + _DESCRIPTOR_MEMBER)


def slot_offset(cls: type, name: str) -> int:
    return word_at(_member(cls, name) + _MEMBER_OFFSET)


def move_slot(cls: type, name: str, kind: type, offset: int) -> None:
    """Makes a slot of a class that has no instances yet hold a value of `kind` at `offset`."""
    member = _member(cls, name)
    Half.from_address(member + _MEMBER_TYPE).value = _MEMBER_CODES[kind]
    set_word(member + _MEMBER_OFFSET, offset)


def _is_known_build() -> bool:
    class Probe:
        __slots__ = ("first", "second")

    if sys.implementation.name != "cpython" or sys.maxsize != 2**63 - 1 or object.__basicsize__ != OBJECT_HEAD:
        return False
    member = _member(Probe, "second")
    return (
        0 < TYPE_SPARE_WORD < type.__basicsize__
        and word_at(id(Probe) + TYPE_SPARE_WORD) == 0
        and word_at(id(Probe) + TYPE_BASIC_SIZE) == Probe.__basicsize__
        and Half.from_address(member + _MEMBER_TYPE).value == _MEMBER_OBJECT
        and word_at(member + _MEMBER_OFFSET) == OBJECT_HEAD + WORD
    )


TYPE_SPARE_WORD = word_at(id(Word) + _TYPE_NUMBER_METHODS) - id(Word) + _NUMBER_RESERVED if sys.maxsize > 2**32 else 0
"""Where `nb_reserved`, which CPython never uses, lies in a class that a program has made."""

KNOWN_BUILD = _is_known_build()
"""Where this is false, records keep every field boxed and nothing is compiled."""
