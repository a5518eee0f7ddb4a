"""What is made of a series of times."""

from __future__ import annotations

from statistics import median
from typing import Any, NamedTuple

_NEAR_PEAK = 1.2
"""A repetition is at peak speed if it takes at most this many times the steady median."""


class Timing(NamedTuple):
    mean: float
    deviation: float | None

    @staticmethod
    def of(benchmark: Any) -> Timing:
        """From pyperf's `Benchmark`."""
        return Timing(benchmark.mean(), benchmark.stdev() if benchmark.get_nvalue() > 1 else None)

    @property
    def spread(self) -> str:
        return "" if self.deviation is None else f"±{self.deviation / self.mean:.0%}"


def seconds_before_peak(warm_up: list[float], steady: list[float]) -> float:
    """The time spent in repetitions before the first one at peak speed."""
    times, peak = warm_up + steady, _NEAR_PEAK * median(steady)
    return sum(times[: next(at for at, time in enumerate(times) if time <= peak)])
