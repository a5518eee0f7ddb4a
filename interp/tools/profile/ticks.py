"""Where machine code was at the moment of a timer's signal.

Python sees machine code only at its polls, which are at function entries and loop headers. Charging time there would
hide each inlined function that has no loop. So a native handler notes the interrupted instruction, and each unit has a
table from its instructions to the inlined calls that they came from. The instructions themselves are unchanged.
"""

from __future__ import annotations

import ctypes
import platform
import signal
import sys
from bisect import bisect, insort
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from interp.tools.profile import dwarf

if TYPE_CHECKING:
    from interp.framework.calls import DirectCall, Location
    from interp.jit.runtime import Runtime
    from interp.jit.tiers.unit import Unit

_WITH_CONTEXT, _RESTARTING = 4, 0x10000000


class Spot(NamedTuple):
    """A place in a unit."""

    unit: Unit
    calls: tuple[DirectCall, ...]
    """The inlined calls around it, innermost first."""
    location: Location | None


class Tick(NamedTuple):
    link: int
    """Of the machine code that was calling Python, if any was."""
    addresses: list[int]
    """The instruction, and then the top of the stack. Some of those words are return addresses."""


class _SignalAction(ctypes.Structure):
    _fields_ = [("handler", ctypes.c_void_p), ("mask", ctypes.c_int64 * 16), ("flags", ctypes.c_int64 * 2)]


class _Code:
    """It keeps a discarded unit's memory, so that no other is given the same addresses."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.kept = unit.code, unit.constants
        self.exports: dict[str, int] = unit.code.exports
        self.start, self.end = self.exports["body"], self.exports["adapter"]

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
        self._code: dict[int, _Code] = {}

    def add(self, unit: Unit) -> None:
        if "lines" in unit.code.exports:
            code = _Code(unit)
            self._code[code.start] = code
            insort(self._starts, code.start)

    def start(self, runtime: Runtime) -> None:
        """Puts the native handler in front of Python's, where the layout of a signal's context is known."""
        self.runtime = runtime
        runtime.tick[0] = 0
        if sys.platform == "linux" and platform.machine() == "x86_64":
            action = _SignalAction(runtime.symbols["note_tick"], flags=(_WITH_CONTEXT | _RESTARTING, 0))
            ctypes.CDLL(None).sigaction(signal.SIGPROF, ctypes.byref(action), None)

    def take(self) -> Tick | None:
        """The latest, unless it came outside machine code and all that it calls."""
        if self.runtime is None or not self.runtime.tick[0]:
            return None
        instruction, link, *words = memoryview(self.runtime.tick).cast("B").cast("q").tolist()
        self.runtime.tick[0] = 0
        return Tick(link, [instruction + 1, *words])  # like a return address, it now follows the byte that is meant

    def spots(self, tick: Tick) -> Iterator[Spot | None]:
        """What the addresses lead to, innermost first; None for a stencil. Any but the first may be a leftover."""
        assert self.runtime is not None
        arena = self.runtime.base.arena
        stencils = [range(start, start + len(memory)) for memory in arena.maps for start in [_address_of(memory)]]
        bounds = [*self._starts[:1], *[self._code[start].end for start in self._starts[-1:]]]
        bounds += [end for span in stencils for end in (span.start, span.stop)]
        low, high = min(bounds, default=0), max(bounds, default=0)
        for address in [address - 1 for address in tick.addresses if low < address <= high]:
            if (at := bisect(self._starts, address)) and address < (code := self._code[self._starts[at - 1]]).end:
                yield code.spot(address)
            elif any(address in span for span in stencils):
                yield None


def _address_of(memory: Any) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))
