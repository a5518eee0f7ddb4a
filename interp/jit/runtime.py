"""The runtime that all compiled code shares, made once in a process: its memory, its Python side, and its stacks."""

from __future__ import annotations

import _signal
import ctypes
import os
import re
import sys
from array import array
from collections.abc import Callable
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from interp.framework import memory
from interp.framework.arrays import ONE_NONE, ZERO_FLOAT, ZERO_INT
from interp.framework.calls import Entry
from interp.framework.garbage import collector, recycle_large_blocks
from interp.framework.host import Host
from interp.framework.memory import word_at
from interp.framework.stack import note_crossing
from interp.jit import cpython, llvm, machine, pages
from interp.jit.collector import PagedRecords
from interp.jit.pages import Pages
from interp.jit.stacks import STACK_RESERVE, STACK_SIZE, Position, Stacks

_PARTS = ("common", "records", "arrays", "boxes", "integers", "text", "pieces", "calls", "stacks", "tracking")
_DATA = "interp.data."
_LONGEST_SPARE, _SPARES_WORDS, _SPARE_ELEMENTS = 512, 16, 1024
_LONGEST_SPARE_TEXT, _MOST_SPARE_TEXTS = 48, 512
_POLL_MICROSECONDS, _HURRIED_MICROSECONDS = 20_000, 2_000
"""The second is for while the collector is finding cycles: 20 ms of them can be hundreds of megabytes."""

_MEMORY_RESERVE = 33 << 20
"""So large that glibc maps it apart, and any thread can use the room once it is freed."""

_C_CALLS_PER_ENTRY = 8 if (3, 12) <= sys.version_info < (3, 14) else 0
_STACK_PROTECTION = {
    "stack_functions": "declare ptr @PyThreadState_Get()\n"
    "declare i32 @PyUnstable_ThreadState_SetStackProtection(ptr, ptr, i64)\n"
    "declare void @PyUnstable_ThreadState_ResetStackProtection(ptr)",
    "protect": "  %thread = call ptr @PyThreadState_Get()\n"
    f"  call i32 @PyUnstable_ThreadState_SetStackProtection(ptr %thread, ptr %stack, i64 {STACK_SIZE})",
    "unprotect": "  %thread = call ptr @PyThreadState_Get()\n"
    "  call void @PyUnstable_ThreadState_ResetStackProtection(ptr %thread)",
}

ENTRY_OFFSETS = {field.name: field.offset for field in Entry.layout}

_allocate = cpython.c_function("PyObject_Malloc", ctypes.c_void_p, ctypes.c_size_t)


class Runtime:
    symbols: dict[str, int]
    entry_point: Callable[[Entry], Any]

    def __init__(self) -> None:
        self.words = (ctypes.c_int64 * 3)(0, 0, _POLL_MICROSECONDS)
        start = ctypes.addressof(self.words)
        self.limit, self.reserve, self.poll_microseconds = start, start + 8, start + 16
        self.pages = Pages()
        self.request_poll()
        recycle_large_blocks()
        self._keep_reserve()
        os.register_at_fork(after_in_child=self.request_poll)
        self.stacks = Stacks()
        self.held: list[Any] = []
        self.spare_arrays = (ctypes.c_int64 * (2 * (_LONGEST_SPARE + 1) * _SPARES_WORDS))()
        self.spare_texts = (ctypes.c_int64 * (_LONGEST_SPARE_TEXT + 1))()
        self.addresses = self._addresses()
        self.text = self._text()
        self.object_file: Callable[[], bytes] | None = None
        cpython.keep_for_good(self)  # the timer may still be running as Python exits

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
        addresses |= {name: getattr(self, name) for name in ("limit", "reserve", "poll_microseconds")}
        addresses |= {"stack_key": self.stacks.key, "idle_stacks": ctypes.addressof(self.stacks.idle)}
        addresses |= {name: getattr(self.pages, name) for name in ("swept", "chunks", "idle_pages", "ripe_pages")}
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

    def install(self) -> None:
        """Waits for the machine code, and puts it to use. Whatever can fail in setting up has done so after this."""
        assert self.object_file is not None
        needed = {_DATA + name: address for name, address in self.addresses.items()}
        for name in re.findall(r"^declare [^@]*@(_?Py\w+)", self.text, re.MULTILINE):
            needed[name] = cpython.address_of(name)
        self.code = machine.Code(self.object_file(), needed)
        defined = re.findall(r"^define (?!internal)[^@]*@(\w+)", self.text, re.MULTILINE)
        self.symbols = {name: self.code.address_of(name) for name in defined}
        self.stacks.add_idle()
        self.entry_point = cpython.builtin_maker(b"compiled", self.symbols["enter"])
        self.stacks.leave = cpython.builtin_maker(b"leave", self.symbols["leave"])(None)
        Host.on_own_stack = self.stacks.on_own_stack
        track = ctypes.PYFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)(self.symbols["track_mutable"])
        walk = ctypes.PYFUNCTYPE(None, ctypes.py_object)(self.symbols["track_reachable"])
        collector.untracked = PagedRecords(self.pages, track, walk)

    def address_of(self, name: str) -> int:
        """Of a function of this runtime, of CPython or of the C library."""
        if name not in self.symbols:
            self.symbols[name] = cpython.address_of(name)
        return self.symbols[name]

    def adopt(self, cls: type) -> None:
        """Takes over the freeing of a record class that compiled code is to allocate."""
        memory.set_word(id(cls) + cpython.CLASS_DEALLOCATOR, self.symbols["deallocate"])

    def request_poll(self) -> None:
        memory.set_word(self.limit, STACK_SIZE)

    def _keep_reserve(self) -> None:
        memory.set_word(self.reserve, _allocate(_MEMORY_RESERVE) or 0)

    # What the native part calls. All but the first take three arguments.

    def on_no_stack(self) -> None:
        self.stacks.add_idle()

    def on_poll(self, stack_is_full: bool, *_: None) -> None:
        if stack_is_full:
            raise RecursionError("the stack of compiled code is full")
        if not word_at(self.reserve):
            collector.collect(thorough=False)
            self._keep_reserve()
            raise MemoryError
        self.stacks.drop_idle()
        collector.poll()
        memory.set_word(self.poll_microseconds, _HURRIED_MICROSECONDS if collector.is_finding else _POLL_MICROSECONDS)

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
