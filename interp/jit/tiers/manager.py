"""One engine's machine code: starts the base tier, and decides when the top tier compiles, and in which process."""

from __future__ import annotations

import ctypes
from itertools import chain, islice
from time import perf_counter, sleep

from interp.framework.garbage import collector
from interp.framework.host import is_interruption
from interp.framework.loops import DUE
from interp.framework.options import PolicyError
from interp.jit import busy, can_compile, has_llvm, unless_busy
from interp.jit.base.tier import BaseTier
from interp.jit.effort import Effort, TooLarge
from interp.jit.runtime.shared import runtime
from interp.jit.tiers.evidence import Evidence
from interp.jit.tiers.unit import Unit
from interp.pauses import without_collector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from interp.framework.calls import CallTarget
    from interp.framework.engine import Engine, Origins
    from interp.jit.forks import Fork
    from interp.jit.runtime.caches import Archive, Caches
    from interp.jit.tiers.kept import Kept
    from interp.jit.tiers.worker import Worker

_EVIDENCE, _LONGEST_WAIT = 200_000, 0.25
"""Calls in the base tier before each batch of compilations; or seconds, for calls that each take long."""

_CARRIED_OVER = 8
"""How many times a call counts towards the next batch if it was made while a worker was busy."""

_ROUGHEST = 2
_SHORTEST_BATCH = 0.5
_WAITING_SHARE = 0.4
"""Where the compiler has no core of its own, the program waits for one short batch, and then for this share."""

_DEEP, _HALF_FULL = 0.1, 0.5
_KEEPING_UNREACHED = Effort(False, 250, keeps_unreached=True)
_FRAMES_SWEPT = 5_000
_LONGEST_CATCH_UP = 2.0
_MOST_OUTGROWN = 2


class Manager:
    def __init__(self, engine: Engine, archive: Archive | None, caches: Caches | None) -> None:
        options = engine.options
        self.engine = engine
        self.archive = archive
        self.object_files = caches.units() if caches and not (options.verify or options.dump) else None
        self.caches = caches
        self.kept: Kept | None = None
        self._origins: Origins | None = None
        self.runtime = runtime()
        if not hasattr(self.runtime, "base"):
            self.runtime.base = BaseTier(self.runtime)
        self.retired: list[Unit] = []
        self.outgrown: list[CallTarget] = []
        period = options.stress_deopt
        self.stress = None if period is None else (ctypes.c_int64 * 3)(period, period, 0)
        self.evidence = Evidence()
        self.descents: dict[CallTarget, float] = {}
        """How full the stack is to be before each is compiled."""
        self.due = _EVIDENCE
        self.waited, self.batches = 0.0, 0
        self.started = self.rests_until = perf_counter()
        self.overdue = self.started + _LONGEST_WAIT
        self.worker: Worker | None = None
        self.assembler: Fork | None = None
        self.forks: list[Fork] = []
        self.has_workers = options.background and isinstance(options.inlining, str)
        self.has_workers &= not (options.verify or options.dump or options.stress_deopt)
        self.has_spare_core = False
        """The last batch was compiled while the program ran on at full speed."""
        self._stencils_before = len(self.runtime.base.stencils), self.runtime.base.made

    def base(self) -> Callable[[tuple[Any, Any]], Any]:
        base = self.runtime.base
        base.use(self.archive, self.engine.options)
        return base.run

    # Compiling while the program waits

    def compile(self, target: CallTarget, effort: Effort | None = None) -> list[CallTarget]:
        """Gives the targets that the new unit has made less urgent."""
        if not can_compile():
            return []
        with busy:
            return without_collector(self._try_to_compile, target, effort)

    def _try_to_compile(self, target: CallTarget, effort: Effort | None) -> list[CallTarget]:
        from interp.jit.frontend.demotion import demoting
        from interp.jit.tiers.compiler import compile_unit, load

        try:
            self._free_retired()
            unit = Unit(self, target, effort)
            stress = ctypes.addressof(self.stress) if self.stress else None
            product = demoting(compile_unit, unit, stress)
            event, inlined = product.event, product.event.calls.inlined_targets()
            unit.code, unit.kinds = load(product), product.kinds
            self.install(unit, [])
            self._keep(unit, product)
            assembled = (product.new_key, product.assembled) if product.new_key else None
            self.note_compiled((event.evaluation_seconds, event.backend_seconds), assembled)
        except TooLarge:
            self.evidence.is_large = True
            return []
        except PolicyError:
            self.give_up(target, "the inlining policy has failed")
            raise
        except Exception as error:
            if self.engine.options.verify or isinstance(error, RecursionError) or is_interruption(error):
                raise
            self.give_up(target, f"{type(error).__name__}: {error}")
            return []
        for other in inlined:
            other.heat = min(other.heat, 0)
        self.engine.report("inlining", event.calls)
        self.engine.report("compilation", event)
        return inlined

    def _keep(self, unit: Unit, product: Any) -> None:
        from interp.jit.storage.packing import Nameless, loaded_globals
        from interp.jit.tiers.parcels import wrap

        if self.kept is not None:
            try:
                parcel, is_lasting = wrap(unit, product, loaded_globals(), (self.origins.start,))
            except Nameless:
                return
            if is_lasting:
                self.kept.add(unit, product.event.calls.inlined_targets(), parcel)

    def install(self, unit: Unit, inlined: list[CallTarget]) -> None:
        if self.kept is not None:
            self.kept.discard(unit)
        unit.install()
        self.evidence.strike(inlined)
        self.evidence.inlined.update(() if unit.is_provisional else set(inlined) - {unit.target})
        self.evidence.settle(unit.target)
        self.engine.stats["compilations"] += 1
        if self.engine.profiler is not None:
            self.engine.profiler(unit)

    def note_compiled(self, times: tuple[float, float], assembled: tuple[str, bytes] | None) -> None:
        """`assembled` is the key and the code, unless that came from the cache."""
        stats = self.engine.stats
        stats["cached_compilations"] += assembled is None
        stats["evaluation_seconds"] += times[0]
        stats["backend_seconds"] += times[1]
        if self.object_files is not None and assembled is not None:
            self.object_files.put(*assembled)

    def note_outgrown(self, target: CallTarget, effort: Effort | None) -> None:
        """The tree has changed under a worker. If that keeps happening, the program stands still for the compiler."""
        self.outgrown.append(target)
        if self.outgrown.count(target) > _MOST_OUTGROWN:
            self.compile(target, effort)

    def give_up(self, target: CallTarget, reason: str) -> None:
        self.engine.stats["failed_compilations"] += 1
        target.heat = -DUE
        if target.unit is not None:
            target.unit.is_last = True
        self.evidence.settle(target)
        self.engine.report("compilation", f"{target.root.name} stays interpreted: {reason}")

    # Compiling by evidence

    def note_heat(self, target: CallTarget) -> None:
        if self.caches is not None:
            self._open_kept(self.caches)
        if (kept := self.kept) is not None:
            unless_busy(lambda: kept.install_for(target))
            if target.compiled is not None:
                return None
        if not target.is_profiled():
            return self._note_descent(target)
        calls, count = self.evidence.calls, target.hot_after
        calls[target] = calls.get(target, 0) + count
        if self.batches and target.root.profiled is target.root:  # by now, a rougher count will do
            target.hot_after = min(2 * target.hot_after, _ROUGHEST * self.engine.hot_after)
        if self.worker is not None:
            self.worker.note_calls(target, count)
        elif (now := perf_counter()) >= self.rests_until and (self.engine.work >= self.due or now >= self.overdue):
            self._start_batch()
        elif not (self.batches or self.forks) and 2 * self.engine.work >= _EVIDENCE and self._spare_cores() > 0:
            self.assembler_ready()  # so that LLVM is loaded by the first batch
        return None

    def _open_kept(self, caches: Caches) -> None:
        """A run that is there to show or check the compiler's work has to do that work."""
        from interp.jit.tiers.kept import Kept

        engine, options, self.caches = self.engine, self.engine.options, None
        is_watched = engine.listeners or engine.profiler or {"inlining", "splitting"} & {*options.trace}
        if not (is_watched or options.verify or options.dump or options.stress_deopt):
            if isinstance(options.inlining, str) and (archive := caches.program()) is not None:
                self.kept = Kept(self, archive)

    @property
    def origins(self) -> Origins:
        self._origins = self._origins or self.engine.find_origins()
        return self._origins

    def _note_descent(self, target: CallTarget) -> None:
        """A recursion that has never returned is compiled for the sake of its frames, which are then far smaller.

        A way back that has never run has to be left to Python, so then it waits until the stack is half full. Each
        frame would deoptimise in a handler that has never run, and an overflow is not worth that.
        """
        if (depth := self.runtime.stacks.share_used()) > _DEEP and can_compile():
            if target not in self.descents:
                from interp.jit.evaluator.residualize import residualize
                from interp.jit.frontend.demotion import demoting

                operations = list(without_collector(demoting, residualize, target)[0])
                returns = any(op.name == "return" for op in operations)
                self.descents[target] = 1 if any(op.is_caught for op in operations) else 0 if returns else _HALF_FULL
            if depth > self.descents[target]:
                self.compile(target, _KEEPING_UNREACHED if self.descents[target] else None)

    def note_time(self, unit: Unit, seconds: float) -> None:
        """A unit has run for long enough to repay a better one, and these seconds are news."""
        if not unit.target.is_profiled() and self.runtime.stacks.share_used() > _DEEP:
            return  # still on its first way down, so each frame of a better unit would deoptimise on the way back
        if self.worker is not None:
            self.worker.note_time(unit.target, seconds)
        self.evidence.seconds[unit.target] = unit.seconds
        self.start_batch_if_idle()

    def start_batch_if_idle(self) -> None:
        if self.worker is None and perf_counter() >= self.rests_until:
            self._start_batch()

    def _spare_cores(self) -> int:
        """Negative if there can be no worker."""
        from interp.jit.forks import cores

        return cores() - 1 if self.has_workers and not self.engine.listeners else -1

    def assembler_ready(self) -> Fork | None:
        """None if a worker would inherit LLVM, or there can be no other process."""
        from interp.jit.tiers import assembler

        self.reap()
        if self.assembler is None and not has_llvm():
            try:
                self.assembler = assembler.start(self.object_files, self.forks)
            except OSError:
                self.has_workers = False
            self.reap()  # in case no batch follows
        return self.assembler

    def _start_batch(self) -> None:
        from interp.jit.tiers import worker

        elapsed = perf_counter() - self.started
        self.batches += 1
        self._free_retired()
        if (spare := self._spare_cores()) >= 0:
            self.has_spare_core = spare > 0
            worker.start(self, elapsed, max(_SHORTEST_BATCH * (1 + 2 * self.has_spare_core), elapsed / 2))
        if self.worker is None:
            from interp.jit.tiers.planning import Plan

            plan, self.has_spare_core = Plan(self.evidence, False, elapsed), False
            while (started := perf_counter()) >= self.rests_until and (chosen := plan.choose()) is not None:
                inlined = self.compile(*chosen)
                if plan.is_kernel and self.evidence.is_large:
                    plan.note_large()
                else:
                    plan.settle(chosen[0], inlined)
                self.note_wait(perf_counter() - started)
            self.end_batch()

    def note_wait(self, seconds: float) -> None:
        """Puts off the next compilation until the program has had its share of the time."""
        self.waited += seconds
        self.rests_until = self.started + (self.waited - _SHORTEST_BATCH) / _WAITING_SHARE

    def end_batch(self) -> None:
        """Unless compiling costs the program nothing, the next batch needs evidence of its own."""
        evidence, self.worker, self.overdue = self.evidence, None, perf_counter() + _LONGEST_WAIT
        waiting = {target: calls for target, calls in evidence.calls.items() if not target.compiled}
        self.due = self.engine.work + _EVIDENCE - _CARRIED_OVER * sum(waiting.values()) * self.has_spare_core
        if not self.has_spare_core:
            waiting = {target: calls for target, calls in waiting.items() if calls < self.engine.hot_after}
            evidence.seconds.clear()
        evidence.calls = waiting

    def catch_up(self) -> None:
        deadline = perf_counter() + _LONGEST_CATCH_UP
        while (worker := self.worker) is not None and perf_counter() < deadline:
            sleep(0.002)
            worker.collect()

    def reap(self, waits: bool = False) -> None:
        """A fork takes some milliseconds to end, so later polls look again."""
        with busy:
            pollers, working = self.runtime.pollers, self.worker.forks if self.worker else []
            if self.assembler is not None and not working and self.assembler.has_gone():
                self.assembler = None
            for fork in [fork for fork in self.forks if fork not in working and fork is not self.assembler]:
                fork.stop(waits)
            if self._reap_at_poll in pollers:
                pollers.remove(self._reap_at_poll)
            if len(self.forks) > len(working) + bool(working and self.assembler):
                pollers.append(self._reap_at_poll)

    def _reap_at_poll(self) -> None:
        unless_busy(self.reap)

    def close(self, meanwhile: Callable[[], object]) -> None:
        try:
            with busy:  # or another thread's poll could be reaping too
                if self.worker is not None:
                    self.worker.stop()
                self.assembler = None
                self.reap()
            self.runtime.base.rest()
            if self.kept is not None:
                self.kept.save()
            meanwhile()
        finally:
            self.reap(waits=True)
        base, stats = self.runtime.base, self.engine.stats
        stats["stencils_loaded"] = len(base.stencils) - self._stencils_before[0]
        stats["stencils_compiled"] = base.made - self._stencils_before[1]

    # The stack

    def _free_retired(self) -> None:
        """Lets go of the discarded units that no thread is inside."""
        if not self.retired:
            return
        segments = [segment for stack in self.runtime.stacks for segment in stack.segments()]
        if None not in segments:
            positions = list(islice(chain.from_iterable(segments), _FRAMES_SWEPT))  # type: ignore[arg-type]
            if len(positions) < _FRAMES_SWEPT:
                active = {getattr(position, "unit", None) for position in positions}
                unused, self.retired = set(self.retired) - active, [unit for unit in self.retired if unit in active]
                for unit in unused:
                    del unit.code, unit.constants

    def native_calls(self) -> Iterator[Iterator[Any]]:
        for stack in self.runtime.stacks.of_this_thread():
            for segment in stack.segments():
                yield chain.from_iterable(segment or ())

    def collect_garbage(self) -> None:
        self._free_retired()
        collector.collect()
