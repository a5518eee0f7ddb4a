"""Picks the few things that are worth a reader's time, and ranks them.

A finding's weight is the time of the code that it is about, times how much of that time its kind tends to cost.
Those that come with flags go first.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from interp.framework.options import Options, flag_of
from interp.jit.advice import LIMITS, OFTEN, Adviser, CallPath, Changes, as_flags, combined
from interp.tools.explain.places import origin
from interp.tools.explain.recording import Cutoff, Recorder, Unit
from interp.tools.explain.residue import Residue
from interp.tools.explain.sampling import Sampler
from interp.tools.profile.places import Place

MOST_FINDINGS = 5
_SEVERITY = {"failure": 1.0, "cutoff": 0.9, "interpreter": 0.9, "python": 0.6, "recompilation": 1.0, "size": 0.5}
_SEVERITY |= {"indirect": 0.2, "allocation": 0.2}
_UNSEEN_SECONDS = 0.01
"""What code can take without being sampled."""

_LEAST_SHARE = 0.02
_TRIED_FOR_EACH_FINDING = 4
_DISCARDS_OF_NOTE = 3
_SECONDS_OF_NOTE = 0.5
_WARM_UP_PER_COMPILING = 4


@dataclass
class Finding:
    kind: str
    title: str
    place: Place | None
    details: list[str]
    seconds: float
    unit: Unit | None = None
    advice: str = ""
    """What to do with `flags`, and to what effect."""
    flags: str = ""

    @property
    def weight(self) -> float:
        return self.seconds * _SEVERITY[self.kind]


class Analysis:
    def __init__(self, options: Options, recorder: Recorder, sampler: Sampler) -> None:
        self.options = options
        self.recorder = recorder
        self.sampler = sampler
        self.running = sampler.compiled + sum(sampler.interpreted.values())
        self.histories: defaultdict[Any, list[Unit]] = defaultdict(list)
        for unit in recorder.units.values():
            unit.run_seconds = sampler.units.get(unit.number, 0.0)
            self.histories[unit.target].append(unit)
        self.latest = sorted(map(_last_to_run, self.histories.values()), key=self._seconds, reverse=True)

    def _seconds(self, unit: Unit) -> float:
        return sum(one.run_seconds for one in self.histories[unit.target])

    def findings(self) -> list[Finding]:
        found = [*self._cutoffs(), *self._recompilations(), *self._interpreter()]
        for text in self.recorder.failures:
            title, _, reason = text.partition(": ")
            details = [f"The compiler failed, which is a fault in interp: {reason}"]
            found.append(Finding("failure", title, None, details, self.running - self.sampler.compiled))
        for unit in self.latest:
            found += self._left_in(unit)
        distinct: dict[Any, Finding] = {}
        for finding in sorted(found, key=lambda finding: finding.weight, reverse=True):
            if finding.kind in ("cutoff", "failure") or finding.weight > _LEAST_SHARE * self.running:
                distinct.setdefault((finding.title, finding.place), finding)
        chosen = sorted(distinct.values(), key=lambda finding: not finding.flags)[:MOST_FINDINGS]
        for finding in chosen:
            if finding.kind == "allocation":
                self._advise_on_allocations(finding)
        return sorted(chosen, key=lambda finding: not finding.flags)

    # Calls that a limit kept

    def _cutoffs(self) -> Iterator[Finding]:
        """One for each function. A callee that was compiled only because it was cut off is part of that finding."""
        callees = {one.callee for unit in self.latest for one in _costly(unit) if one.callee is not unit.target}
        units = [unit for unit in self.latest if _costly(unit)]
        groups: defaultdict[str, list[Unit]] = defaultdict(list)
        for unit in [unit for unit in units if unit.target not in callees] or units[:1]:
            groups[_costly(unit)[0].function].append(unit)
        for group in list(groups.values())[:MOST_FINDINGS]:
            if sum(map(self._seconds, group)) + _UNSEEN_SECONDS >= _LEAST_SHARE * self.running:
                yield self._cutoff(group)

    def _cutoff(self, units: list[Unit]) -> Finding:
        unit = units[0]
        first, *others = _costly(unit)
        title = f"`{first.name}` is not inlined, which leaves a call in {'a hot loop' if unit.has_loop else 'hot code'}"
        details = [_sentence("; ".join(refusal.text for refusal in first.refusals))]
        if others:
            details.append(f"Limits keep {_count(len(others), 'more call')} there.")
        if unit.hot_allocations:
            details.append(f"{_code(unit)} also allocates {_listed(unit)}.")
        finding = Finding("cutoff", title, first.place, details, sum(map(self._seconds, units)), unit)
        changes: Changes = {}
        for one in units[:_TRIED_FOR_EACH_FINDING]:
            needed = Adviser(one.target).limits_needed(_paths(one))
            if needed is None and one is unit:
                details.append("No higher limits were found that would remove the call.")
                return finding
            changes = combined(changes, needed or {})
        met = {refusal.limit for refusal in first.refusals}
        if hidden := [limit for limit, option in LIMITS.items() if option in changes and limit not in met]:
            details.insert(
                1, f"The calls behind it meet the {' and '.join(hidden)} limit{'s' * (len(hidden) > 1)} too."
            )
        finding.advice, finding.flags = "To remove the call, add", as_flags(changes)
        policy = {"inlining": "aggressive"}
        if self.options.inlining == "conservative" and Adviser(unit.target).is_enough(policy, _paths(unit)):
            details.append(f"`{as_flags(policy)}` inlines it too.")
        return finding

    # What else is left in hot code

    def _left_in(self, unit: Unit) -> Iterator[Finding]:
        seconds, where = self._seconds(unit), "a hot loop" if unit.has_loop else "hot code"
        for note in unit.notes:
            yield Finding("size", f"`{unit.name}` is compiled poorly", unit.place, [_sentence(note)], seconds, unit)
        calls = [call for call in unit.boundaries if call.is_hot and call.frequency >= OFTEN]
        if calls:
            first = max(calls, key=lambda call: call.frequency)
            names = ", ".join(f"`{name}`" for name in dict.fromkeys(call.name for call in calls))
            details = [f"{_code(unit)} leaves machine code for {names}."]
            yield Finding(
                "python", f"`{first.caller}` calls into Python from {where}", first.place, details, seconds, unit
            )
        for call in [call for call in unit.unknown_targets if call.frequency >= OFTEN][:1]:
            details = ["Too many different functions arrive at one site for any of them to be inlined."]
            title = f"`{call.caller}` makes an indirect call in {where}"
            yield Finding("indirect", title, call.place, details, seconds, unit)
        if unit.hot_allocations and unit.has_loop and not _costly(unit):
            details = [
                f"The loop allocates {_listed(unit)}.",
                "An object is allocated if it is kept, or passed to a call that is not inlined.",
            ]
            yield Finding(
                "allocation",
                f"`{unit.runs or unit.name}` allocates in a hot loop",
                unit.definition,
                details,
                seconds,
                unit,
            )

    def _advise_on_allocations(self, finding: Finding) -> None:
        assert finding.unit is not None
        off = [name for name in ("escape_analysis", "virtual_merges") if not getattr(self.options, name)]
        before = finding.unit.hot_allocations.total()
        trial = Adviser(finding.unit.target).attempt(dict.fromkeys(off, True)) if off else None
        if trial is not None and (after := Residue(trial.residual, trial.calls).allocations().total()) < before:
            finding.advice, finding.flags = f"To remove {before - after} of {before}, drop", " ".join(map(flag_of, off))

    # The run as a whole

    def _recompilations(self) -> Iterator[Finding]:
        for history in self.histories.values():
            discards = [deopt for unit in history for deopt in unit.deopts if deopt.discards]
            wasted = sum(unit.compile_seconds for unit in history if unit.is_discarded)
            if len(discards) >= _DISCARDS_OF_NOTE and wasted >= _LEAST_SHARE * self.running:
                title = f"`{history[-1].name}` lost its machine code {len(discards)} times"
                reasons = "; ".join(dict.fromkeys(deopt.reason for deopt in discards))
                details = [_sentence(reasons), f"The discarded code took {wasted * 1000:.0f} ms to compile."]
                yield Finding("recompilation", title, discards[-1].place, details, wasted, _last_to_run(history))

    def _interpreter(self) -> Iterator[Finding]:
        seconds = self.running - self.sampler.compiled
        warm_up = _WARM_UP_PER_COMPILING * sum(unit.compile_seconds for unit in self.recorder.units.values())
        if seconds < max(_SECONDS_OF_NOTE, warm_up, self.running / 2):
            return
        root = max(self.sampler.interpreted, key=self.sampler.interpreted.__getitem__)
        title = f"{seconds / self.running:.0%} of the running time is spent outside the top tier"
        details = [f"`{root.name}` takes the most, {self.sampler.interpreted[root] * 1000:.0f} ms, with its builtins."]
        finding = Finding("interpreter", title, origin(root), details, seconds)
        if not self.options.jit:
            finding.advice, finding.flags = "To compile hot code, drop", flag_of("jit")
        yield finding


def _last_to_run(history: list[Unit]) -> Unit:
    """A compilation made as the program ends says nothing about its time."""
    return next((unit for unit in reversed(history) if unit.has_run), history[-1])


def _costly(unit: Unit) -> list[Cutoff]:
    """Frequencies in a shared root run low, but a callee that got compiled was hot."""
    cutoffs = [one for one in unit.cutoffs if one.frequency >= OFTEN or one.callee.compiled is not None]
    return sorted(cutoffs, key=lambda one: one.frequency, reverse=True)


def _paths(unit: Unit) -> set[CallPath]:
    return {cutoff.path for cutoff in _costly(unit)}


def _code(unit: Unit) -> str:
    return "The loop" if unit.has_loop else f"`{unit.name}`"


def _listed(unit: Unit) -> str:
    return ", ".join(
        f"`{name}`" + f" at {count} places" * (count > 1) for name, count in unit.hot_allocations.most_common()
    )


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + "."
