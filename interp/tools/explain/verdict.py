"""Whether one series of times is lower than another by more than chance."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from math import comb
from statistics import NormalDist, median

LEAST_RUNS = 4
"""With fewer on each side, no order of the times is rare enough."""

_CHANCE = 0.035
_LEAST_MARGIN = 1.03
_EXACT_UP_TO = 30


@dataclass(frozen=True)
class Verdict:
    times: tuple[list[float], list[float]]
    """The processor seconds of each run of each side."""

    @property
    def margin(self) -> float:
        """The slower median over the faster."""
        low, high = sorted(map(median, self.times))
        return high / low

    @property
    def winner(self) -> int | None:
        """By the two-sided Mann-Whitney test, which one disturbed run cannot sway as it would a mean."""
        side = int(median(self.times[1]) < median(self.times[0]))
        fast, slow = self.times[side], self.times[1 - side]
        upsets = sum(one >= other for one in fast for other in slow)
        return side if self.margin >= _LEAST_MARGIN and 2 * _chance(upsets, len(fast)) <= _CHANCE else None


def _chance(upsets: int, runs: int) -> float:
    """That so few pairs are out of order when the sides are alike."""
    if runs > _EXACT_UP_TO:
        return NormalDist(runs**2 / 2, runs * ((2 * runs + 1) / 12) ** 0.5).cdf(upsets + 0.5)
    return _orders(upsets, runs, runs) / comb(2 * runs, runs)


@cache
def _orders(upsets: int, fast: int, slow: int) -> int:
    """The ways to interleave two series with at most so many upsets, by which of them has the longest time."""
    if upsets < 0:
        return 0
    return 1 if not fast or not slow else _orders(upsets - slow, fast - 1, slow) + _orders(upsets, fast, slow - 1)
