"""The samples of a run, as the questions that findings ask of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import takewhile
from typing import TypeVar

from interp.tools.profile.attribution import Attribution, Frame, written_in
from interp.tools.profile.stacks import Activity, Sample

K = TypeVar("K", bound=Hashable)


class Measures:
    def __init__(self, attribution: Attribution) -> None:
        self._attribution = attribution
        self.all = list(attribution.seconds)
        self.whole = self.seconds(self.all)
        self._by_unit = grouped(self.all, lambda sample: sample.unit and sample.unit.number)
        self.failures = {unit.number: sum(unit.failures.values()) for unit in attribution.sampler.units}
        """By a unit's number, how often its guards failed."""

    def seconds(self, samples: Iterable[Sample]) -> float:
        return sum(self._attribution.seconds[sample] for sample in samples)

    def of(self, *activities: Activity) -> list[Sample]:
        return [sample for sample in self.all if sample.activity in activities]

    def in_units(self, numbers: Iterable[int]) -> list[Sample]:
        """In their own code, in the Python that it calls, and in leaving it."""
        return [sample for number in numbers for sample in self._by_unit.get(number, ())]

    def line(self, sample: Sample) -> Frame:
        """The innermost that the user wrote."""
        return self._attribution.stacks[sample][-1]

    def busiest(self, samples: Iterable[Sample], key: Callable[[Sample], K]) -> K | None:
        groups = grouped(samples, key)
        return max(groups, key=lambda one: self.seconds(groups[one]), default=None)


def grouped(samples: Iterable[Sample], key: Callable[[Sample], K]) -> dict[K, list[Sample]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[key(sample)].append(sample)
    return groups


def library_method(sample: Sample) -> str | None:
    """The one that the user's innermost line has called, unless that is a builtin with no frame of its own."""
    inside = list(takewhile(lambda call: call.target.root.is_library, sample.calls))
    return written_in(inside[-1].target.root).name if inside else None
