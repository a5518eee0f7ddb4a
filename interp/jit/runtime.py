"""The runtime that all compiled code shares, made once in a process: its memory, its Python side, and its stacks."""

from __future__ import annotations

import _signal
import ctypes
import mmap
import os
import re
import resource
import sys
import threading
from array import array
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from string import Template
from typing import Any

from interp.framework import memory
from interp.framework.arrays import ONE_NONE, ZERO_FLOAT, ZERO_INT
from interp.framework.calls import Entry
from interp.framework.memory import word_at
from interp.framework.stack import note_crossing
from interp.jit import cpython, llvm, machine, pages
from interp.jit.collector import Collector
from interp.jit.pages import Pages


def _stack_size() -> int:
    """A power of two. Under a cap on address space it is smaller, to leave most of that to the program."""
    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return 1 << (29 if cap == resource.RLIM_INFINITY else min(max(cap.bit_length() - 5, 24), 29))


STACK_SIZE = _stack_size()
STACK_RESERVE = 1 << 23
"""Left for Python, and for the compiler itself, below the deepest compiled frame."""

_PARTS = ("common", "records", "arrays", "boxes", "integers", "text", "pieces", "calls", "tracking")
_DATA = "interp.data."
_LONGEST_SPARE, _SPARES_WORDS, _SPARE_ELEMENTS = 512, 16, 1024
_LONGEST_SPARE_TEXT, _MOST_SPARE_TEXTS = 48, 512
_POLL_MICROSECONDS = 20_000
_MEMORY_RESERVE = 1 << 24
_RECYCLED = 31 << 20
"""Once glibc has freed a block this large it reuses smaller ones, rather than have the kernel map and clear each."""

_C_CALLS_PER_ENTRY = 8 if (3, 12) <= sys.version_info < (3, 14) else 0
_STACK_PROTECTION = {
    "stack_functions": "declare ptr @PyThreadState_Get()\n"
    "declare i32 @PyUnstable_ThreadState_SetStackProtection(ptr, ptr, i64)\n"
    "declare void @PyUnstable_ThreadState_ResetStackProtection(ptr)",
    "protect": "  %thread = call ptr @PyThreadState_Get()\n"
    f"  call i32 @PyUnstable_ThreadState_SetStackProtection(ptr %thread, ptr %stack, i64 {STACK_SIZE})",
    "unprotect": "  call void @PyUnstable_ThreadState_ResetStackProtection(ptr %thread)",
}
"""Tells CPython of a change of stack. It would otherwise take this one for full, and put off freeing objects."""

_METH_O = 8
ENTRY_OFFSETS = {field.name: field.offset for field in Entry.layout}


def _c_function(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


_new_builtin = _c_function("PyCFunction_NewEx", ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
_set_stack = _c_function("PyThread_tss_set", ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
_allocate = _c_function("PyObject_Malloc", ctypes.c_void_p, ctypes.c_size_t)
_free = _c_function("PyObject_Free", None, ctypes.c_void_p)
release = _c_function("Py_DecRef", None, ctypes.c_void_p)


def object_at(address: int) -> Any:
    """The object that the word at an address refers to."""
    return ctypes.py_object.from_address(address).value


class Position(tuple):  # type: ignore[type-arg]
    """The inlined calls around a place in a unit, innermost first."""

    unit: Any


class GuestStack:
    """Mapped on demand, and aligned to its size so that any address in it tells how much room is left."""

    def __init__(self) -> None:
        self.memory = mmap.mmap(-1, 2 * STACK_SIZE, mmap.MAP_PRIVATE | getattr(mmap, "MAP_NORESERVE", 0x4000))
        start = ctypes.addressof(ctypes.c_char.from_buffer(self.memory))
        self.base = -(-start // STACK_SIZE) * STACK_SIZE

    def stretches(self) -> Iterator[Iterator[Position] | None]:
        """For each stretch of machine code, innermost first, its positions; or None if it is inside a C function."""
        top, root = word_at(self.base), word_at(self.base + 8)
        while root:
            yield self._positions(top, root) if top else None
            top, root = word_at(root + 16), word_at(root + 24)

    def _positions(self, link: int, root: int) -> Iterator[Position]:
        while link != root:
            yield object_at(link + 8)
            link = word_at(link)


class Runtime:
    def __init__(self) -> None:
        import weakref

        self.words = (ctypes.c_int64 * 2)()
        self.limit, self.reserve = ctypes.addressof(self.words), ctypes.addressof(self.words) + 8
        self.pages = Pages()
        self.request_poll()
        _free(_allocate(_RECYCLED))
        self._keep_reserve()
        os.register_at_fork(after_in_child=self.request_poll)
        self.local = threading.local()
        self.stacks: weakref.WeakSet[GuestStack] = weakref.WeakSet()
        self.stack_key = _c_function("PyThread_tss_alloc", ctypes.c_void_p)()
        _c_function("PyThread_tss_create", ctypes.c_int, ctypes.c_void_p)(self.stack_key)
        self.held: list[Any] = []
        self.spare_arrays = (ctypes.c_int64 * (2 * (_LONGEST_SPARE + 1) * _SPARES_WORDS))()
        self.spare_texts = (ctypes.c_int64 * (_LONGEST_SPARE_TEXT + 1))()
        self.addresses = self._addresses()
        self.text = self._text()
        self.object_file: Callable[[], bytes] | None = None
        _c_function("Py_IncRef", None, ctypes.py_object)(self)  # the timer may still be running as Python exits

    def start_assembling(self, kept: machine.ObjectFiles | None) -> None:
        if self.object_file is None:
            self.object_file = machine.assemble_meanwhile(machine.Job(self.text, ("always_inliner",), 1), kept)

    def _address(self, value: Any) -> int:
        self.held.append(value)
        return id(value)

    def _addresses(self) -> dict[str, int]:
        objects = {
            "none": None,
            "true": True,
            "false": False,
            "int_class": int,
            "float_class": float,
            "bool_class": bool,
            "shortages": (RecursionError, MemoryError),
            "interruptions": (KeyboardInterrupt, SystemExit),
            "text_class": str,
            "list_class": list,
            "tuple_class": tuple,
            "array_class": array,
            "one_none": ONE_NONE,
            "zero_int": ZERO_INT,
            "zero_float": ZERO_FLOAT,
        }
        objects |= {name: getattr(self, name) for name in dir(self) if name.startswith("on_")}
        addresses = {name: self._address(value) for name, value in objects.items()}
        addresses |= {name: getattr(self, name) for name in ("limit", "reserve", "stack_key")}
        addresses |= {
            name: getattr(self.pages, name) for name in ("grown", "swept", "chunks", "idle_pages", "ripe_pages")
        }
        addresses["ascii_characters"] = self._address(tuple(map(chr, range(128)))) + cpython.TUPLE_ITEMS
        addresses["spare_arrays"] = ctypes.addressof(self.spare_arrays)
        addresses["spare_texts"] = ctypes.addressof(self.spare_texts)
        return addresses

    def _text(self) -> str:
        folder = Path(__file__).with_name("native")
        parts = [(folder / f"{name}.ll").read_text("utf-8") for name in _PARTS]
        return Template("\n".join([*parts, *[llvm.external(_DATA + name) for name in self.addresses]])).substitute(
            {name: f"@{_DATA}{name}" for name in self.addresses},
            **{name: lines * cpython.WATCHES_STACK for name, lines in _STACK_PROTECTION.items()},
            longest_spare=_LONGEST_SPARE,
            spares_words=_SPARES_WORDS,
            spare_elements=_SPARE_ELEMENTS,
            longest_spare_text=_LONGEST_SPARE_TEXT,
            most_spare_texts=_MOST_SPARE_TEXTS,
            spare_characters=_LONGEST_SPARE_TEXT * _MOST_SPARE_TEXTS,
            page_size=pages.PAGE,
            page_room=pages.ROOM,
            first_cell=pages.FIRST_CELL,
            chunk_link=pages.CHUNK,
            chunk_size=pages.CHUNK + pages.PAGE,
            has_immortals=int(cpython.HAS_IMMORTALS),
            int_has_tag=int(cpython.INT_HAS_TAG),
            int_digits=cpython.INT_DIGITS,
            text_state=cpython.TEXT_STATE,
            text_is_ascii=cpython.TEXT_IS_ASCII,
            plain_text_state=cpython.PLAIN_TEXT_STATE,
            text_has_wide_copy=int(cpython.TEXT_HAS_WIDE_COPY),
            stack_size=STACK_SIZE,
            stack_mask=STACK_SIZE - 1,
            stack_start=STACK_SIZE - 256,
            stack_reserve=STACK_RESERVE,
            poll_microseconds=_POLL_MICROSECONDS,
            class_deallocator=cpython.CLASS_DEALLOCATOR,
            class_flags=cpython.CLASS_FLAGS,
            class_is_made=cpython.CLASS_IS_MADE,
            class_traverse=cpython.CLASS_TRAVERSE,
            set_mask=_signal.SIG_SETMASK,
            class_shape=memory.TYPE_SPARE_WORD,
            tuple_items=cpython.TUPLE_ITEMS,
            text_hash=cpython.TEXT_HASH,
            ascii_data=cpython.ASCII_DATA,
            entry_kinds=ENTRY_OFFSETS["kinds"],
            entry_adapter=ENTRY_OFFSETS["adapter"],
            credit="  call void @Py_LeaveRecursiveCall()\n" * _C_CALLS_PER_ENTRY,
            debit="  call i32 @Py_EnterRecursiveCall(ptr null)\n" * _C_CALLS_PER_ENTRY,
        )

    @cached_property
    def symbols(self) -> dict[str, int]:
        assert self.object_file is not None
        needed = {_DATA + name: address for name, address in self.addresses.items()}
        for name in re.findall(r"^declare [^@]*@(_?Py\w+)", self.text, re.MULTILINE):
            needed[name] = cpython.address_of(name)
        self.code = machine.Code(self.object_file(), needed)
        defined = re.findall(r"^define (?!internal)[^@]*@(\w+)", self.text, re.MULTILINE)
        return {name: self.code.address_of(name) for name in defined}

    @cached_property
    def collector(self) -> Collector:
        track = ctypes.PYFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)(self.symbols["track_mutable"])
        walk = ctypes.PYFUNCTYPE(None, ctypes.py_object)(self.symbols["track_reachable"])
        return Collector(self.pages, track, walk)

    @cached_property
    def method(self) -> Any:
        name = self._address(b"compiled") + sys.getsizeof(b"") - 1
        return (ctypes.c_int64 * 4)(name, self.symbols["enter"], _METH_O, 0)

    def address_of(self, name: str) -> int:
        """Of a function of this runtime, of CPython or of the C library."""
        if name not in self.symbols:
            self.symbols[name] = cpython.address_of(name)
        return self.symbols[name]

    def adopt(self, cls: type) -> None:
        """Takes over the freeing of a record class that compiled code is to allocate."""
        memory.set_word(id(cls) + cpython.CLASS_DEALLOCATOR, self.symbols["deallocate"])

    def entry_point(self, entry: Entry) -> Any:
        return _new_builtin(self.method, entry, None)

    def request_poll(self) -> None:
        memory.set_word(self.limit, STACK_SIZE)

    def _keep_reserve(self) -> None:
        memory.set_word(self.reserve, _allocate(_MEMORY_RESERVE) or 0)

    # What the native part calls. All but the first take three arguments.

    def on_new_thread(self) -> None:
        try:
            self.local.stack = stack = GuestStack()
        except OSError as error:
            raise MemoryError("there is no room for the stack of compiled code") from error
        self.stacks.add(stack)
        _set_stack(self.stack_key, stack.base)

    def on_poll(self, stack_is_full: bool, *_: None) -> None:
        if stack_is_full:
            raise RecursionError("the stack of compiled code is full")
        if not word_at(self.reserve):
            self.collector.collect(thorough=False)
            self._keep_reserve()
            raise MemoryError
        self.collector.collect_if_grown()

    @staticmethod
    def on_crossing(error: BaseException, calls: Position, _: None) -> None:
        note_crossing(error, calls)

    @staticmethod
    def on_deoptimization(exit: Any, words: int, error: BaseException | None) -> Any:
        return exit.take(words, error)

    @staticmethod
    def on_interpret(entry: Any, arguments: tuple[Any, ...], is_mismatch: bool) -> Any:
        target = entry.target
        if is_mismatch and target.unit is not None:
            target.signature.note_arguments(arguments)
            target.unit.invalidate("an argument of a new kind")
        return target.call(arguments)


runtime = cache(Runtime)
