"""Compiles call targets, and looks after the units that result."""

from __future__ import annotations

import ctypes
import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from time import perf_counter
from typing import Any, NamedTuple

from interp.framework.calls import CallTarget
from interp.framework.engine import Engine, at
from interp.framework.garbage import collector
from interp.framework.host import is_interruption
from interp.framework.loops import DUE
from interp.jit import advice, busy, cleanup, machine
from interp.jit.backend import Backend
from interp.jit.convention import pack_kinds
from interp.jit.evaluator import Bailout
from interp.jit.inlining import InlinedCall
from interp.jit.paths import Guard
from interp.jit.refcounts import Counts
from interp.jit.residualize import residualize
from interp.jit.runtime import runtime
from interp.jit.ssa import ALLOCATIONS, Residual
from interp.pauses import without_collector

_PASSES = ("simplify_cfg", "jump_threading", "instruction_combine", "simplify_cfg")
_LARGEST_OPTIMISED = 2500
"""Operations. LLVM's optimising back end takes more than linear time: a second here, and four at 8,000."""

_MOST_BACK_OFF = 8
_SECONDS_PER_FAILURE = 200e-6
_MOST_FAILURES = 200
_FRAMES_SWEPT = 5_000


class Compilation(NamedTuple):
    number: int
    name: str
    location: Any
    calls: InlinedCall
    residual: Residual
    spent: int
    budget: int
    virtual_objects: int
    evaluation_seconds: float
    backend_seconds: float
    notes: tuple[str, ...]
    """How the code falls short."""
    is_cached: bool

    def __str__(self) -> str:
        calls, counts = list(self.calls.walk())[1:], self.residual.counts()
        refused = sum(bool(call.refusals) for call in calls)
        return (
            f"#{self.number} {self.name}{at(self.location)}: {counts.total()} operations, "
            f"{len(calls) - refused} calls inlined and {refused} left, "
            f"{sum(counts[name] for name in ALLOCATIONS)} allocations, "
            f"{counts['call_python'] + counts['call_pure']} calls into Python; "
            f"{self.evaluation_seconds * 1000:.1f} + {self.backend_seconds * 1000:.1f} ms"
        ) + "".join(f"; {note}" for note in (*self.notes, *["its machine code was cached"] * self.is_cached))


class Deoptimization(NamedTuple):
    number: int
    name: str
    location: Any
    reason: str
    invalidates: bool

    def __str__(self) -> str:
        outcome = "; the code is discarded" * self.invalidates
        return f"#{self.number} {self.name}{at(self.location)}: {self.reason}{outcome}"


class Unit:
    """One compilation's machine code, and all that it refers to."""

    code: machine.Code

    def __init__(self, compiler: Compiler, target: CallTarget, number: int, size: int) -> None:
        self.compiler = compiler
        self.target = target
        self.number = number
        self.size = size
        self.constants: dict[int, Any] = {}
        self.failures: Counter[Guard] = Counter()
        self.cost = 0.0
        self.installed = 0.0

    def install(self, kinds: int, cost: float) -> None:
        target, entry = self.target, self.target.entry
        self.cost, self.installed = cost, perf_counter()
        ways = self.code.address_of("body"), self.code.address_of("adapter"), runtime().entry_point(entry)
        # No call comes between these, so no interrupt leaves an entry to code that nothing keeps.
        entry.address, entry.adapter, target.compiled = ways
        entry.kinds, target.unit = kinds, self

    def note_failure(self, guard: Guard) -> None:
        compiler = self.compiler
        compiler.engine.stats["deoptimizations"] += 1
        if compiler.stress is not None and compiler.stress[2]:
            compiler.stress[2] = 0
            return
        if guard.throws:
            return
        for lessons, lesson in zip(guard.lesson[::2], guard.lesson[1::2], strict=True):
            lessons.add(lesson)
        self.failures[guard] += 1
        if self.target.unit is self and self._is_worth_replacing():
            self.invalidate(guard.reason, guard.location)
        elif self.failures[guard] == 1:
            self._report(guard.reason, guard.location, False)

    def _is_worth_replacing(self) -> bool:
        """Failing is cheap beside compiling, and teaches the interpreter more: so a young unit is kept a while."""
        failures, allowed = self.failures.total(), min(self.cost / _SECONDS_PER_FAILURE, _MOST_FAILURES)
        if self.compiler.engine.options.jit_threshold is not None or failures > allowed:
            return True
        return failures > 1 and perf_counter() - self.installed > 2 * self.cost

    def invalidate(self, reason: str, location: Any = None) -> None:
        """Activations that are under way stay right, as they still have their guards. No new one starts."""
        target, engine = self.target, self.compiler.engine
        target.entry.kinds, target.entry.adapter, target.unit, target.compiled = -1, 0, None, None
        self.compiler.retired += [self]  # no call comes first, at which an interrupt could free code that is running
        target.heat = engine.hot_after - (max(engine.hot_after // 4, 1) << min(target.invalidations, _MOST_BACK_OFF))
        target.invalidations += 1
        engine.stats["invalidations"] += 1
        self._report(reason, location, True)

    def _report(self, reason: str, location: Any, invalidates: bool) -> None:
        self.compiler.engine.report(
            "deopt", Deoptimization(self.number, self.target.root.name, location, reason, invalidates)
        )


class Compiler:
    def __init__(self, engine: Engine, kept: machine.ObjectFiles | None) -> None:
        self.engine = engine
        self.kept = None if engine.options.verify or engine.options.dump else kept
        self.runtime = runtime()
        self.retired: list[Unit] = []
        period = engine.options.stress_deopt
        self.stress = None if period is None else (ctypes.c_int64 * 3)(period, period, 0)

    def compile(self, target: CallTarget) -> None:
        with busy:
            without_collector(self._try_to_compile, target)

    def _try_to_compile(self, target: CallTarget) -> None:
        try:
            self._free_retired()
            self._compile(target)
        except Exception as error:
            if self.engine.options.verify or isinstance(error, RecursionError) or is_interruption(error):
                raise
            self.engine.stats["failed_compilations"] += 1
            target.heat = -DUE
            self.engine.report("compilation", f"{target.root.name} stays interpreted: {type(error).__name__}: {error}")

    def _compile(self, target: CallTarget) -> None:
        engine, options, started, notes = self.engine, self.engine.options, perf_counter(), []
        try:
            residual, evaluator = residualize(target)
        except Bailout as reason:
            notes.append(f"nothing is inlined, because {reason}")
            residual, evaluator = residualize(target, budget=0)
        if options.verify:
            cleanup.verify(residual)
        unit = Unit(self, target, engine.stats["compilations"] + 1, residual.counts().total())
        stress = None if self.stress is None else ctypes.addressof(self.stress)
        backend = Backend(residual, Counts(residual), unit, self.runtime, stress)
        job = machine.Job(str(backend.module), _PASSES, 2)
        if residual.counts().total() >= _LARGEST_OPTIMISED:
            job = job._replace(passes=_PASSES[:1], level=0)
            notes.append("too large to optimise")
        evaluated = perf_counter()
        object_file = self.kept.get(job.recipe()) if self.kept else None
        engine.stats["cached_compilations"] += (is_cached := object_file is not None)
        unit.code = machine.Code(object_file or self._assemble(job, unit, residual), backend.addresses())
        finished = perf_counter()
        unit.install(pack_kinds(parameter.kind for parameter in residual.parameters), finished - started)
        for call in evaluator.call.walk():
            if not call.refusals and call.root.target.heat > 0:
                call.root.target.heat, call.root.target.waited = 0, False
        engine.stats["compilations"] += 1
        engine.stats["evaluation_seconds"] += evaluated - started
        engine.stats["backend_seconds"] += finished - evaluated
        sizes = (evaluator.size, evaluator.policy.budget, evaluator.virtual_objects)
        times = (evaluated - started, finished - evaluated)
        where = evaluator.call.location()
        if "inlining" in options.trace and (refused := advice.liftable_refusals(residual, evaluator.call)):
            needed = advice.Adviser(target).limits_needed({call.nodes(None) for call in refused})
            evaluator.call.advice = advice.as_flags(needed or {})
        engine.report("inlining", evaluator.call)
        what = (unit.number, target.root.name, where, evaluator.call, residual)
        engine.report("compilation", Compilation(*what, *sizes, *times, tuple(notes), is_cached))

    def _assemble(self, job: machine.Job, unit: Unit, residual: Residual) -> bytes:
        options = self.engine.options
        listings: dict[str, str] | None = {} if options.dump else None
        try:
            object_file = machine.assemble(job, options.verify, listings)
        finally:
            if listings is not None:
                self._dump(unit, {"ir": str(residual), "ll": job.text} | listings)
        if self.kept is not None:
            self.kept.put(job.recipe(), object_file)
        return object_file

    def _dump(self, unit: Unit, listings: dict[str, str]) -> None:
        folder, name = self.engine.options.dump or "", re.sub(r"[^\w.]+", "_", unit.target.root.name).strip("_")
        os.makedirs(folder, exist_ok=True)
        for extension, text in listings.items():
            with open(
                os.path.join(folder, f"{unit.number:04}-{name[:100]}.{extension}"), "w", encoding="utf-8"
            ) as file:
                file.write(text)

    def _free_retired(self) -> None:
        """Lets go of the discarded units that no thread is inside."""
        if not self.retired:
            return
        stretches = [stretch for stack in self.runtime.stacks for stretch in stack.stretches()]
        if None not in stretches:
            positions = list(islice(chain.from_iterable(stretches), _FRAMES_SWEPT))  # type: ignore[arg-type]
            if len(positions) < _FRAMES_SWEPT:
                active = {position.unit for position in positions}
                unused, self.retired = set(self.retired) - active, [unit for unit in self.retired if unit in active]
                for unit in unused:
                    del unit.code, unit.constants

    def native_calls(self) -> Iterator[Iterator[Any]]:
        for stack in self.runtime.stacks.of_this_thread():
            for stretch in stack.stretches():
                yield chain.from_iterable(stretch or ())

    def collect_garbage(self) -> None:
        self._free_retired()
        collector.collect()
