"""Picks the few things that are worth a reader's time, and ranks them by the time that was sampled in each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from interp.framework.options import Options, flag_of
from interp.jit.tiers.advice import LIMITS, OFTEN, Adviser, CallPath, Changes, as_flags, combined
from interp.tools.explain.measures import Measures, grouped, library_method
from interp.tools.explain.recording import Cutoff, Recorder, Unit
from interp.tools.explain.residue import Residue
from interp.tools.profile.attribution import Frame
from interp.tools.profile.spots import Spot
from interp.tools.profile.stacks import Activity, Sample
from interp.tools.profile.table import duration

MOST_FINDINGS = 5
_UNSEEN_SECONDS = 0.01
"""What code can take without being sampled."""

_LEAST_SHARE = 0.02
_TRIED_FOR_EACH_FINDING = 4
_COMPILING_OF_NOTE = 0.1
_PYTHON_OF_NOTE = 0.04
"""Seconds. The base tier calls Python for about this long just to build its nodes."""

_SHARE_OF_A_CALL = 0.1
_SECONDS_OF_NOTE = 0.5
_WARM_UP_PER_COMPILING = 4
_TOP_TIER = Activity.QUICK, Activity.FULL
_EFFORT = (
    "Calls are left because this code has not run long enough to repay more; only `--jit-threshold` overrides that."
)


@dataclass
class Finding:
    kind: str
    title: str
    place: Spot | None
    details: list[str]
    seconds: float
    unit: Unit | None = None
    advice: str = ""
    """What to do with `flags`, and to what effect."""
    flags: str = ""


class Analysis:
    def __init__(self, options: Options, recorder: Recorder, measures: Measures) -> None:
        self.options = options
        self.recorder = recorder
        self.measures = measures
        self.least = _LEAST_SHARE * measures.whole
        self.compiling = measures.seconds(measures.of(Activity.COMPILING))
        self.histories: defaultdict[Any, list[Unit]] = defaultdict(list)
        for unit in recorder.units.values():
            unit.run_seconds = measures.seconds(measures.in_units([unit.number]))
            self.histories[unit.target].append(unit)
        self.latest = list(map(_last_to_run, self.histories.values()))

    def findings(self) -> list[Finding]:
        found = [*self._python(), *self._guards(), *self._interpreter(), *self._compiling()]
        for unit in self.latest:
            found += self._left_in(unit)
        found = [*self._cutoffs(), *[finding for finding in found if finding.seconds > self.least]]
        distinct: dict[Any, Finding] = {}
        for finding in [*self._failures(), *_ranked(found)]:
            distinct.setdefault((finding.title, finding.place), finding)
        chosen = _ranked(list(distinct.values())[:MOST_FINDINGS])
        for finding in chosen:
            if finding.kind == "allocation":
                self._advise_on_allocations(finding)
        return chosen

    def _samples(self, unit: Unit) -> list[Sample]:
        """Of all the units that its target has had."""
        return self.measures.in_units(one.number for one in self.histories[unit.target])

    def _subject(self, unit: Unit) -> tuple[str, Spot | None]:
        """The user's function for which a unit does the most, and its busiest line."""
        samples = [sample for sample in self._samples(unit) if self.measures.line(sample).place]
        line = self.measures.busiest(samples, self.measures.line)
        return (line.function.name, line.place) if line else (unit.runs or unit.name, unit.definition)

    # Calls that a limit kept

    def _cutoffs(self) -> Iterator[Finding]:
        """One for each function. A callee that was compiled only because it was cut off is part of that finding."""
        callees = {one.callee for unit in self.latest for one in _costly(unit) if one.callee is not unit.target}
        units = [unit for unit in self.latest if _costly(unit)]
        groups: defaultdict[str, list[Unit]] = defaultdict(list)
        for unit in [unit for unit in units if unit.target not in callees] or units[:1]:
            groups[_costly(unit)[0].function].append(unit)
        timed = [(self._around_cutoffs(group), group) for group in groups.values()]
        for seconds, group in sorted(timed, key=lambda pair: -pair[0])[:MOST_FINDINGS]:
            if seconds + _UNSEEN_SECONDS >= self.least:
                yield self._cutoff(sorted(group, key=lambda unit: -self._around_cutoffs([unit])), seconds)

    def _around_cutoffs(self, units: list[Unit]) -> float:
        """The time in these units, and in the calls that they were not allowed to inline."""
        sites = {cutoff.path[0] for unit in units for cutoff in _costly(unit)}
        below = {sample for sample in self.measures.all if not sites.isdisjoint(sample.calls)}
        return self.measures.seconds(below.union(*map(self._samples, units)))

    def _cutoff(self, units: list[Unit], seconds: float) -> Finding:
        unit = units[0]
        first, *others = _costly(unit)
        title = f"`{first.name}` is not inlined, which leaves a call in {_where(unit)} of `{self._subject(unit)[0]}`"
        details = [_sentence("; ".join(refusal.text for refusal in first.refusals))]
        if others:
            details.append(f"Limits keep {_count(len(others), 'more call')} there.")
        if unit.hot_allocations:
            details.append(f"{'The loop' if unit.has_loop else 'That code'} also allocates {_listed(unit)}.")
        finding = Finding("cutoff", title, first.place, details, seconds, unit)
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
        own = [one for one in self._samples(unit) if one.activity in _TOP_TIER and not one.is_calling_python]
        seconds, (name, place) = self.measures.seconds(own), self._subject(unit)
        for note in unit.notes:
            yield Finding("size", f"`{name}` is compiled poorly", place, [_sentence(note)], seconds, unit)
        for call in [call for call in unit.unknown_targets if call.frequency >= OFTEN][:1]:
            details = ["Too many different functions arrive at one site for any of them to be inlined."]
            title = f"`{name}` makes an indirect call in {_where(unit)}"
            yield Finding("indirect", title, call.place, details, seconds, unit)
        if unit.hot_allocations and unit.has_loop and not _costly(unit):
            details = [
                f"The loop allocates {_listed(unit)}.",
                "An object is allocated if it is kept, or passed to a call that is not inlined.",
            ]
            if any(refusal.limit == "effort" for call in unit.calls for refusal in call.refusals):
                details.append(_EFFORT)
            yield Finding("allocation", f"`{name}` allocates in a hot loop", place, details, seconds, unit)

    def _python(self) -> Iterator[Finding]:
        """One for each function, at the line where it does so most. It lists each call that takes a share of note."""
        measures = self.measures
        calling = [sample for sample in measures.all if sample.is_calling_python and measures.line(sample).place]
        for function, samples in grouped(calling, lambda sample: measures.line(sample).function).items():
            if measures.seconds(samples) < _PYTHON_OF_NOTE:
                continue
            line = measures.busiest([sample for sample in samples if sample.location] or samples, measures.line)
            assert line is not None
            there = [sample for sample in samples if measures.line(sample) == line]
            calls = grouped(samples, lambda sample: (measures.line(sample), library_method(sample)))
            ranked = sorted(calls.items(), key=lambda call: -measures.seconds(call[1]))
            least = min(_SHARE_OF_A_CALL * measures.seconds(samples), measures.seconds(ranked[0][1]))
            details = [_in_python(*call, line) for call, taken in ranked if measures.seconds(taken) >= least]
            number = measures.busiest(there, lambda sample: sample.unit.number if sample.unit else 0)
            title, unit = f"`{function.name}` calls into Python from hot code", self.recorder.units.get(number or 0)
            yield Finding("python", title, line.place, details, measures.seconds(samples), unit)

    def _advise_on_allocations(self, finding: Finding) -> None:
        assert finding.unit is not None
        off = [name for name in ("escape_analysis", "virtual_merges") if not getattr(self.options, name)]
        before = finding.unit.hot_allocations.total()
        trial = Adviser(finding.unit.target).attempt(dict.fromkeys(off, True)) if off else None
        if trial is not None and (after := Residue(trial.residual, trial.calls).allocations().total()) < before:
            finding.advice, finding.flags = f"To remove {before - after} of {before}, drop", " ".join(map(flag_of, off))

    # The run as a whole

    def _guards(self) -> Iterator[Finding]:
        """What a failure costs is the way out of the code, and the compiling of code that is then discarded."""
        measures, on_the_clock = self.measures, sum(unit.compile_seconds for unit in self.recorder.units.values())
        for history in self.histories.values():
            unit, deopts = _last_to_run(history), [deopt for unit in history for deopt in unit.deopts]
            leaving = measures.seconds(one for one in self._samples(unit) if one.activity is Activity.DEOPTIMISING)
            discarded = [one.compile_seconds for one in history if one.is_discarded]
            wasted = sum(discarded) * min(self.compiling / on_the_clock, 1)
            failures, (name, place) = sum(measures.failures.get(one.number, 0) for one in history), self._subject(unit)
            title = f"`{name}` fails a guard {_times(failures)}" if failures else f"`{name}` leaves its machine code"
            details = [_sentence("; ".join(dict.fromkeys(deopt.reason for deopt in deopts)))] if deopts else []
            details += [f"Leaving the machine code takes {duration(leaving)}."] * bool(leaving)
            if discarded:
                details.append(
                    f"Its code is discarded {_times(len(discarded))}, after {duration(wasted)} of compiling."
                )
            yield Finding("guards", title, deopts[-1].place if deopts else place, details, leaving + wasted, unit)

    def _compiling(self) -> Iterator[Finding]:
        if self.compiling < _COMPILING_OF_NOTE * self.measures.whole:
            return
        units, details = list(self.recorder.units.values()), []
        longest = max(units, key=lambda unit: unit.compile_seconds, default=None)
        name, place = self._subject(longest) if longest else ("", None)
        if units:
            details.append(f"Of {_count(len(units), 'compilation')}, the longest is for `{name}`.")
        if made := self.recorder.engine.stats["stencils_compiled"]:
            details.append(f"The cache lacked {_count(made, 'stencil')}; `interp cache build` makes them all.")
        if units and self.options.background and self.options.jit_threshold is None:
            details.append("`interp run` leaves most of this to another core, if it can.")
        details = details or ["This is the loading of the base tier."]
        yield Finding("compiling", "The program waits for the compiler", place, details, self.compiling, longest)

    def _interpreter(self) -> Iterator[Finding]:
        measures = self.measures
        samples = [sample for sample in measures.of(Activity.PYTHON, Activity.BASE) if not sample.is_calling_python]
        seconds, running = measures.seconds(samples), measures.whole - self.compiling
        if seconds < max(_SECONDS_OF_NOTE, _WARM_UP_PER_COMPILING * self.compiling, running / 2):
            return
        functions = grouped(samples, lambda sample: measures.line(sample).function)
        function = max(functions, key=lambda one: measures.seconds(functions[one]))
        details = [f"`{function.name}` takes the most, {duration(measures.seconds(functions[function]))}."]
        finding = Finding("interpreter", "Most of the run is outside the top tier", function.place, details, seconds)
        if off := [flag_of(name) for name in ("jit", "top_tier") if not getattr(self.options, name)]:
            finding.advice, finding.flags = "To compile hot code, drop", " ".join(off)
        yield finding

    def _failures(self) -> Iterator[Finding]:
        lower = self.measures.of(Activity.PYTHON, Activity.BASE)
        for text in self.recorder.failures:
            title, _, reason = text.partition(": ")
            named = title.split(" ")[0]
            own = [
                one
                for one in lower
                if one.calls and named in (one.calls[0].target.root.name, self.measures.line(one).function.name)
            ]
            details = [f"The compiler failed, which is a fault in interp: {reason}"]
            yield Finding("failure", title, None, details, self.measures.seconds(own))


def _ranked(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: finding.seconds, reverse=True)


def _last_to_run(history: list[Unit]) -> Unit:
    """A compilation made as the program ends says nothing about its time."""
    return next((unit for unit in reversed(history) if unit.has_run), history[-1])


def _costly(unit: Unit) -> list[Cutoff]:
    """Frequencies in a shared root run low, but a callee that got compiled was hot."""
    cutoffs = [one for one in unit.cutoffs if one.frequency >= OFTEN or one.callee.compiled is not None]
    return sorted(cutoffs, key=lambda one: one.frequency, reverse=True)


def _paths(unit: Unit) -> set[CallPath]:
    return {cutoff.path for cutoff in _costly(unit)}


def _where(unit: Unit) -> str:
    return "a hot loop" if unit.has_loop else "hot code"


def _listed(unit: Unit) -> str:
    return ", ".join(
        f"`{name}`" + f" at {count} places" * (count > 1) for name, count in unit.hot_allocations.most_common()
    )


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _times(number: int) -> str:
    return "once" if number == 1 else f"{number:,} times"


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + "."


def _in_python(line: Frame, method: str | None, shown: Frame) -> str:
    where = "here" if line == shown or line.place is None else f"on line {line.place.line}"
    return f"{f'`{method}`' if method else 'A builtin'}, called {where}, does part of its work in Python."
