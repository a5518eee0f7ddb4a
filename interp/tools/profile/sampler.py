"""Samples a run's processor time, for `interp profile` and `interp explain`.

A signal's handler may have to wait for a long call into C. So each sample stands for all the time since the one before.
"""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from time import process_time
from types import FrameType
from typing import TYPE_CHECKING

from interp.framework.engine import Engine
from interp.tools.profile.stacks import Sample, StackReader

if TYPE_CHECKING:
    from interp.jit.tiers.unit import Unit

_INTERVAL = 0.01
"""Seconds. A sample takes about 0.2 ms, as it starts with cold caches."""


class Sampler:
    def __init__(self) -> None:
        self.timeline: list[tuple[Sample, float]] = []
        """Each sample in order, with its seconds. Equal samples are one object."""
        self.units: list[Unit] = []
        self._distinct: dict[Sample, Sample] = {}
        self._last = 0.0
        self._is_busy = False

    @contextmanager
    def running(self, engine: Engine) -> Iterator[None]:
        self._reader = StackReader(engine)
        engine.profiler = self._add
        previous, self._last = signal.signal(signal.SIGPROF, self._sample), process_time()
        signal.siginterrupt(signal.SIGPROF, False)
        signal.setitimer(signal.ITIMER_PROF, _INTERVAL, _INTERVAL)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.signal(signal.SIGPROF, previous)
            engine.profiler = None

    def totals(self) -> dict[Sample, float]:
        totals = dict.fromkeys(self._distinct, 0.0)
        for sample, seconds in self.timeline:
            totals[sample] += seconds
        return totals

    def _add(self, unit: Unit) -> None:
        self.units.append(unit)
        self._reader.ticks.add(unit)

    def _sample(self, _: int, frame: FrameType | None) -> None:
        if self._is_busy or frame is None:
            return
        self._is_busy, now = True, process_time()
        try:
            sample = self._reader.read(frame)
            self.timeline.append((self._distinct.setdefault(sample, sample), now - self._last))
        finally:
            self._last, self._is_busy = process_time(), False
