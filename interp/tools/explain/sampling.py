"""Estimates where a run's processor time goes, so that findings can be ranked by it.

A timer signal is handled at the interpreter's next step, or at compiled code's next poll, which may be 20 ms
away. So each sample stands for all the time since the one before.
"""

from __future__ import annotations

import signal
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from time import process_time
from types import FrameType
from typing import Any

from interp.framework.calls import DirectCall, RootNode, run_machine_code
from interp.framework.engine import Engine
from interp.jit.runtime import runtime
from interp.jit.stacks import Position
from interp.jit.tiers.manager import Manager

_INTERVAL = 0.004
_NATIVE_FRAMES_READ = 100
_COMPILING = Engine.consider.__code__, Manager.note_time.__code__


class Sampler:
    def __init__(self) -> None:
        self.compiled = 0.0
        """Seconds in the top tier, and in the builtins that it calls."""
        self.units: defaultdict[int, float] = defaultdict(float)
        """By compilation number, the seconds in that code and in the machine code that it calls."""
        self.interpreted: defaultdict[RootNode, float] = defaultdict(float)
        """By root, the seconds in Python and in the base tier."""
        self._last = 0.0
        self._is_busy = False

    @contextmanager
    def running(self) -> Iterator[None]:
        previous, self._last = signal.signal(signal.SIGPROF, self._sample), process_time()
        signal.siginterrupt(signal.SIGPROF, False)
        signal.setitimer(signal.ITIMER_PROF, _INTERVAL, _INTERVAL)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.signal(signal.SIGPROF, previous)

    def _sample(self, _: int, frame: FrameType | None) -> None:
        if self._is_busy:
            return
        self._is_busy = True
        try:
            self._attribute(process_time() - self._last, frame)
        finally:
            self._last, self._is_busy = process_time(), False

    def _attribute(self, seconds: float, innermost: FrameType | None) -> None:
        frame = innermost
        while frame is not None and frame.f_code not in _COMPILING:
            if frame.f_code is DirectCall.call.__code__:
                self.interpreted[frame.f_locals["self"].target.root] += seconds
                return
            if frame.f_code is run_machine_code.__code__:
                positions = [] if frame is innermost else _positions()
                entry = frame.f_locals["entry"]
                if positions and not isinstance(positions[0], Position):
                    self.interpreted[getattr(positions[0][0], "target", positions[0][0]).root] += seconds
                    return
                units: set[Any] = {getattr(position, "unit", None) for position in positions} | {
                    entry and entry.target.unit
                }
                if units := units - {None}:
                    self.compiled += seconds
                    for unit in units:
                        self.units[unit.number] += seconds
                    return
            frame = frame.f_back


def _positions() -> list[Any]:
    """Innermost first. Those of the base tier are plain tuples."""
    stack = next(runtime().stacks.of_this_thread(), None)
    positions = next(stack.stretches(), None) if stack else None
    return list(islice(positions or (), _NATIVE_FRAMES_READ))
