"""The runtime that all compiled code shares, made once in a process: its memory, its Python side, and its stacks."""

from __future__ import annotations

import ctypes
import os
from array import array
from time import perf_counter

from interp.framework import memory
from interp.framework.arrays import ONE_NONE, ZERO_FLOAT, ZERO_INT
from interp.framework.calls import Entry
from interp.framework.directives import ASCII
from interp.framework.garbage import collector, recycle_large_blocks
from interp.framework.host import Host
from interp.framework.memory import word_at
from interp.framework.stack import note_crossing
from interp.jit.machine.loader import Code
from interp.jit.runtime import cpython
from interp.jit.runtime.collector import PagedRecords
from interp.jit.runtime.pages import Pages
from interp.jit.runtime.selectors import ROWS, Selector
from interp.jit.runtime.stacks import STACK_SIZE, Position, Stacks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.jit.base.tier import BaseTier
    from interp.jit.runtime.caches import Archive

VARIANT = f"{os.uname().machine} {STACK_SIZE}"
"""What shared machine code depends on, besides Python and the source."""

FUNCTION, DATA = "interp.", "interp.data."
"""Prefixes of symbols."""

LONGEST_SPARE, SPARES_WORDS, LONGEST_SPARE_TEXT, LONGEST_SPARE_TUPLE = 512, 16, 48, 32
MOST_SPARE_TEXTS, TICK_WORDS = 4096, 384
SHARED_INTEGERS = range(-128, 1024)
"""Compiled code boxes these without allocating."""

_POLL_MICROSECONDS, _HURRIED_MICROSECONDS = 20_000, 2_000
"""The second is for while the collector is finding cycles: 20 ms of them can be hundreds of megabytes."""

_COMPILING_MICROSECONDS = 5_000
"""While a worker is sending units, and is to be told which deserve more."""

_MEMORY_RESERVE = 33 << 20
"""So large that glibc maps it apart, and any thread can use the room once it is freed."""

ENTRY_OFFSETS = {field.name: field.offset for field in Entry.layout}

_allocate = cpython.c_function("PyObject_Malloc", ctypes.c_void_p, ctypes.c_size_t)


class Runtime:
    symbols: dict[str, int]
    base: BaseTier
    entry_point: Callable[[Entry], Any]

    def __init__(self) -> None:
        self.words = (ctypes.c_int64 * 5)(0, 0, _POLL_MICROSECONDS, 0, cpython.block_slack())
        start = ctypes.addressof(self.words)
        self.limit, self.reserve, self.poll_microseconds, self.rows_used, self.slack = range(start, start + 40, 8)
        self.pages = Pages()
        self.request_poll()
        recycle_large_blocks()
        self._keep_reserve()
        os.register_at_fork(after_in_child=self.request_poll)
        self.stacks = Stacks()
        self.held: list[Any] = []
        self.spare_arrays = (ctypes.c_int64 * (2 * (LONGEST_SPARE + 1) * SPARES_WORDS))()
        self.spare_texts = (ctypes.c_int64 * (LONGEST_SPARE_TEXT + 8))()
        self.spare_tuples = (ctypes.c_int64 * (LONGEST_SPARE_TUPLE + 2))()
        self.spare_numbers = (ctypes.c_int64 * 4)()
        self.two_words = (ctypes.c_int64 * 2)()
        self.rows = (ctypes.c_int64 * (2 * ROWS))()
        self.tick = (ctypes.c_int64 * (2 + TICK_WORDS))()
        """What `note_tick` in native/calls.ll last saw."""
        self.addresses = self._addresses()
        self.polled = perf_counter()
        self.pollers: list[Callable[[], None]] = []
        """Each is called at every poll."""
        cpython.keep_for_good(self)  # the timer may still be running as Python exits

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
            "type_class": type,
            "function_class": type(install),
            "method_class": type(self.adopt),
            "empty_tuple": (),
            "full_name": "trace_is_full",
            "fields_name": "fields",
            "one_none": ONE_NONE,
            "zero_int": ZERO_INT,
            "zero_float": ZERO_FLOAT,
        }
        objects |= {name: getattr(self, name) for name in dir(self) if name.startswith("on_")}
        addresses = {name: self._address(value) for name, value in objects.items()}
        addresses |= {
            name: getattr(self, name) for name in ("limit", "reserve", "poll_microseconds", "rows_used", "slack")
        }
        addresses |= {"stack_key": self.stacks.key, "idle_stacks": ctypes.addressof(self.stacks.idle)}
        addresses |= {name: getattr(self.pages, name) for name in ("swept", "chunks", "idle_pages", "ripe_pages")}
        addresses["free_cells"] = self.pages.free_cells
        addresses["ascii_characters"] = self._address(ASCII) + cpython.TUPLE_ITEMS
        addresses["shared_integers"] = self._address(tuple(SHARED_INTEGERS)) + cpython.TUPLE_ITEMS
        tables = ("spare_arrays", "spare_texts", "spare_tuples", "spare_numbers", "two_words", "rows", "tick")
        return addresses | {name: ctypes.addressof(getattr(self, name)) for name in tables}

    def start(self, assembled: bytes) -> None:
        """Puts the machine code to use. Whatever can fail in setting up has done so after this."""
        self.symbols = {}
        self.code = self.load(assembled, {DATA + name: address for name, address in self.addresses.items()})
        self.symbols |= self.code.exports
        self.stacks.add_idle()
        self.entry_point = cpython.builtin_maker(b"compiled", self.symbols["enter"])
        self.stacks.leave = cpython.builtin_maker(b"leave", self.symbols["leave"])(None)
        Host.on_own_stack = self.stacks.on_own_stack
        track = ctypes.PYFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)(self.symbols["track_mutable"])
        walk = ctypes.PYFUNCTYPE(None, ctypes.py_object)(self.symbols["track_reachable"])
        collector.untracked = PagedRecords(self.pages, track, walk)
        self.forget_rows = ctypes.PYFUNCTYPE(None)(self.symbols["forget_rows"])

    def load(self, assembled: bytes, addresses: dict[str, int]) -> Code:
        """`addresses` has those of the symbols that are not functions."""
        return Code(assembled, lambda names: [addresses.get(name) or self.address_of_symbol(name) for name in names])

    def address_of_symbol(self, symbol: str) -> int:
        return self.address_of(symbol.removeprefix(FUNCTION))

    def name_of(self, address: int) -> tuple[str, int]:
        """One of `addresses`, and an offset from it."""
        names = {known: name for name, known in self.addresses.items()}
        start = address if address in names else self.pages.free_cells
        assert 0 <= address - start < self.pages.ripe_pages - self.pages.free_cells
        return names[start], address - start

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

    def on_poll(self, stack_is_full: bool, position: Position, outer: Position) -> None:
        """A poll at a unit's entry comes after time that its caller has spent, so that is credited too."""
        if stack_is_full:
            raise RecursionError("the stack of compiled code is full")
        if not word_at(self.reserve):
            collector.collect(thorough=False)
            self._keep_reserve()
            raise MemoryError
        self.stacks.drop_idle()
        collector.poll()
        before, self.polled = self.polled, perf_counter()
        for unit in {getattr(position, "unit", None), getattr(outer, "unit", None)}:
            if unit is not None:
                unit.note_time(min(self.polled - before, _POLL_MICROSECONDS / 1e6))
        for poller in self.pollers[:]:
            poller()
        usual = _COMPILING_MICROSECONDS if self.pollers else _POLL_MICROSECONDS
        memory.set_word(self.poll_microseconds, _HURRIED_MICROSECONDS if collector.is_finding else usual)

    @staticmethod
    def on_tick(*_: object) -> None:
        """In place of `on_poll`, if only a profiler has asked for it. Python serves signals on entering a function."""

    @staticmethod
    def on_crossing(error: BaseException, calls: Position, _: None) -> None:
        note_crossing(error, calls)

    @staticmethod
    def on_deoptimization(exit: Any, words: int, error: BaseException | None) -> Any:
        return exit.take(cpython.object_at(words), words + memory.WORD, error)

    def on_interpret(self, entry: Any, arguments: tuple[Any, ...], is_mismatch: bool) -> Any:
        target = entry.target
        if is_mismatch and target.unit is not None:
            target.signature.note_arguments(arguments)
            target.unit.invalidate("an argument of a new kind")
        if target.engine.base is not None:
            self.base.adopt(target)
        return target.call(arguments)

    def on_send(self, receiver: object, name: str | None, shape: int) -> int:
        address = self.base.find(receiver, name, Selector(name, shape & 0xFF, shape >> 8))
        if name is None and address > 1:
            self.held.append(getattr(receiver, "__func__", receiver))  # the table knows it by its address
        return address

    def on_attribute(self, cls: type, name: str, _: int) -> int:
        return self.base.how_to_read(cls, name)


_installed: list[Runtime] = []


def install(assembled: bytes | None, archive: Archive | None, with_routines: Callable[[str], str]) -> None:
    """Makes the process's one runtime."""
    made = Runtime()
    if assembled is None:
        from interp.jit.machine import codegen
        from interp.jit.machine.jobs import Job
        from interp.jit.runtime.template import runtime_text

        job = Job(
            with_routines(runtime_text(made.addresses)), ("always_inliner", "sroa", "simplify_cfg"), 2, is_portable=True
        )
        assembled = codegen.assemble(job, verify=False)
        if archive is not None:
            archive.put("runtime", assembled)
    made.start(assembled)
    _installed.append(made)


def runtime() -> Runtime:
    return _installed[0]
