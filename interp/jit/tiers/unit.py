"""The life of one compilation's machine code: installed, failing, discarded."""

from __future__ import annotations

from time import perf_counter

from interp.framework.engine import at
from interp.framework.loops import LoopRoot
from interp.jit.runtime.shared import runtime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.framework.calls import CallTarget
    from interp.jit.effort import Effort
    from interp.jit.ir.paths import Guard
    from interp.jit.tiers.manager import Manager

_SECONDS_TO_OPTIMISE, _WITH_A_SPARE_CORE = 0.1, 0.02
_REPAID = 2
"""A unit that could be better is compiled again once it has run for so many times its cost."""

_MOST_BACK_OFF = 8
_SECONDS_PER_FAILURE = 200e-6
_MOST_FAILURES, _FAILURES_TO_LEARN = 200, 24


class Deoptimization:
    def __init__(self, number: int, name: str, location: Any, reason: str, invalidates: bool) -> None:
        self.number = number
        self.name = name
        self.location = location
        self.reason = reason
        self.invalidates = invalidates

    def __str__(self) -> str:
        outcome = "; the code is discarded" * self.invalidates
        return f"#{self.number} {self.name}{at(self.location)}: {self.reason}{outcome}"


class Unit:
    """One compilation's machine code, and all that it refers to."""

    code: Any
    kinds: int

    def __init__(self, manager: Manager, target: CallTarget, effort: Effort | None) -> None:
        self.manager = manager
        self.target = target
        self.number = manager.engine.stats["compilations"] + 1
        self.size = 0
        self.effort = effort
        """None if there was no limit."""
        self.is_quick = effort is not None and effort.is_quick
        self.is_provisional = effort is not None and (effort.is_quick or effort.keeps_unreached)
        self.is_cut_short = False
        """Its policy would have inlined more."""
        self.is_last = False
        """A better one could not be compiled."""
        self.constants: dict[int, Any] = {}
        self.failures: dict[Guard, int] = {}
        self.cost = 0.0
        self.seconds = 0.0
        """About how long it has run, by the polls that found it innermost."""
        self.has_earned = False
        self.installed = self.first_failed = self.last_seen = 0.0

    @property
    def is_improvable(self) -> bool:
        return (self.is_provisional or self.is_cut_short) and not self.is_last

    def as_kept(self) -> str:
        root = self.target.root
        notes = "; quick" * self.is_quick
        return f"#{self.number} {root.name}{at(root.location)}: {self.size} operations{notes}; from an earlier run"

    def install(self) -> None:
        target, entry, code = self.target, self.target.entry, self.code
        self.installed = perf_counter()
        if target.unit is not None:
            self.manager.retired.append(target.unit)
        compiled = runtime().entry_point(entry)
        entry.address, entry.adapter, entry.kinds = code.exports["body"], code.exports["adapter"], self.kinds
        target.unit, target.compiled = self, compiled
        if isinstance(target.root, LoopRoot):
            target.root.loop.hurry()

    def note_time(self, seconds: float) -> None:
        self.seconds, self.last_seen = self.seconds + seconds, perf_counter()
        if self.manager.evidence.failing:
            self.manager.start_batch_if_idle()
        if self.target.unit is self and self.is_improvable:
            self.manager.engine.improvable_seconds += seconds
            self.manager.evidence.earning[self.target] = None
            least = _WITH_A_SPARE_CORE if self.manager.has_spare_core else _SECONDS_TO_OPTIMISE
            if self.seconds >= max(least, _REPAID * self.cost):
                self.manager.note_time(self, seconds if self.has_earned else self.seconds)
                self.has_earned = True

    def note_failure(self, guard: Guard) -> None:
        manager = self.manager
        manager.engine.stats["deoptimizations"] += 1
        if manager.stress is not None and manager.stress[2]:
            manager.stress[2] = 0
            return
        if guard.throws:
            return
        for log, key in guard.speculations:
            log.add(key)
        manager.evidence.lessons += guard not in self.failures
        self.failures[guard] = self.failures.get(guard, 0) + 1
        if self.target.unit is self and not self._is_being_replaced() and self._is_worth_replacing():
            self.invalidate(guard.reason, guard.location)
        elif self.failures[guard] == 1:
            self._report(guard.reason, guard.location, False)

    def _is_being_replaced(self) -> bool:
        """With a core to spare, a unit that fails runs on until the next is ready, unless failing takes too long."""
        manager, target, failures = self.manager, self.target, sum(self.failures.values())
        self.first_failed = self.first_failed or perf_counter()
        if not manager.has_spare_core or self.effort is None or target.invalidations >= _MOST_BACK_OFF:
            return False
        if failures == 2:
            manager.evidence.failing[target] = self.effort.without_trial()
            target.invalidations += 1
        if failures <= _FAILURES_TO_LEARN or failures * _SECONDS_PER_FAILURE < (perf_counter() - self.first_failed) / 8:
            return True
        self.cost = 0.0
        return False

    def _is_worth_replacing(self) -> bool:
        """Failing is cheap beside compiling, and teaches the interpreter more: so a young unit is kept a while."""
        failures, allowed = sum(self.failures.values()), min(self.cost / _SECONDS_PER_FAILURE, _MOST_FAILURES)
        if self.manager.engine.is_eager or failures > allowed:
            return True
        return failures > 1 and perf_counter() - self.installed > 2 * self.cost

    def invalidate(self, reason: str, location: Any = None) -> None:
        """Activations that are under way stay right, as they still have their guards. No new one starts."""
        target, engine = self.target, self.manager.engine
        target.entry.kinds, target.entry.adapter, target.unit, target.compiled = -1, 0, None, None
        self.manager.retired += [self]  # no call comes first, at which an interrupt could free code that is running
        self.manager.evidence.calls[target] = engine.hot_after - target.hot_after
        target.heat = target.hot_after - (max(engine.hot_after // 4, 1) << min(target.invalidations, _MOST_BACK_OFF))
        target.invalidations += 1
        self.manager.evidence.lessons += 1
        self.manager.evidence.wasted += 0 if self.is_provisional else self.size
        if self.manager.kept is not None:
            self.manager.kept.discard(self)
        engine.stats["invalidations"] += 1
        self._report(reason, location, True)

    def _report(self, reason: str, location: Any, invalidates: bool) -> None:
        self.manager.engine.report(
            "deopt", Deoptimization(self.number, self.target.root.name, location, reason, invalidates)
        )
