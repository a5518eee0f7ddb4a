"""Where machine code was at the moment of a timer's signal.

Python sees machine code only at its polls, which are at function entries and loop headers. Charging time there would
hide each inlined function that has no loop. So a native handler notes the interrupted instruction, and each unit has a
table from its instructions to the inlined calls that they came from. The instructions themselves are unchanged.
"""

from __future__ import annotations

import ctypes
import os
import signal
import sys
from bisect import bisect, bisect_left, insort
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from interp.tools.profile import dwarf

if TYPE_CHECKING:
    from interp.framework.calls import DirectCall, Location
    from interp.jit.runtime.shared import Runtime
    from interp.jit.tiers.unit import Unit

_WITH_CONTEXT, _RESTARTING = 4, 0x10000000


class Spot(NamedTuple):
    """A place in a unit."""

    unit: Unit
    calls: tuple[DirectCall, ...]
    """The inlined calls around it, innermost first."""
    location: Location | None


class Tick(NamedTuple):
    instruction: int
    link: int
    """Of the machine code that was calling Python, if any was."""
    words: list[int]
    """The top of the stack."""


class _SignalAction(ctypes.Structure):
    _fields_ = [("handler", ctypes.c_void_p), ("mask", ctypes.c_int64 * 16), ("flags", ctypes.c_int64 * 2)]


class _Code:
    """It keeps a discarded unit's memory, so that no other is given the same addresses."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.kept = unit.code, unit.constants
        self.exports: dict[str, int] = unit.code.exports

    @cached_property
    def rows(self) -> list[tuple[int, int]]:
        return list(dwarf.rows(self.exports["lines"]))

    @cached_property
    def origins(self) -> Any:
        address = ctypes.PYFUNCTYPE(ctypes.c_void_p)(self.exports["origins"])()
        return ctypes.cast(address, ctypes.py_object).value

    def spot(self, address: int) -> Spot:
        row = bisect(self.rows, (address + 1,))
        calls, location = self.origins[self.rows[row - 1][1] - 1] if row else ((), None)
        return Spot(self.unit, calls, location)


class Ticks:
    def __init__(self) -> None:
        self.runtime: Runtime | None = None
        self._starts: list[int] = []
        self._ranges: dict[int, tuple[int, _Code | None]] = {}
        self._arenas_known = 0

    def add(self, unit: Unit) -> None:
        if "lines" in unit.code.exports:
            self._note(unit.code.exports["body"], unit.code.exports["adapter"], _Code(unit))

    def start(self, runtime: Runtime) -> None:
        """Puts the native handler in front of Python's, where the layout of a signal's context is known."""
        self.runtime, self._words = runtime, memoryview(runtime.tick).cast("B").cast("q")
        self._words[0] = 0
        if sys.platform == "linux" and os.uname().machine == "x86_64":
            action = _SignalAction(runtime.symbols["note_tick"], flags=(_WITH_CONTEXT | _RESTARTING, 0))
            ctypes.CDLL(None).sigaction(signal.SIGPROF, ctypes.byref(action), None)

    def take(self) -> Tick | None:
        """The latest, unless it came outside machine code and all that it calls."""
        if self.runtime is None or not self._words[0]:
            return None
        instruction, link, *words = self._words.tolist()
        self._words[0] = 0
        return Tick(instruction, link, words)

    def spots(self, tick: Tick) -> Iterator[Spot | None]:
        """The instruction's, then those of return addresses, which may be leftovers. None stands for a stencil."""
        assert self.runtime is not None
        for memory in self.runtime.base.arena.maps[self._arenas_known :]:
            self._arenas_known += 1
            self._note(_address_of(memory), _address_of(memory) + len(memory), None)
        starts, ranges = self._starts, self._ranges
        for address in chain([tick.instruction + 1], tick.words):  # a return address follows the byte that is meant
            if at := bisect_left(starts, address):
                end, code = ranges[starts[at - 1]]
                if address <= end:
                    yield code.spot(address - 1) if code else None

    def _note(self, start: int, end: int, code: _Code | None) -> None:
        self._ranges[start] = end, code
        insort(self._starts, start)


def _address_of(memory: Any) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))
