"""One compilation for the top tier, from a call target to assembled code."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

from interp.framework.engine import at
from interp.jit.backend.quick import QuickBackend
from interp.jit.backend.refcounts import Counts
from interp.jit.backend.units import Backend
from interp.jit.evaluator.frames import Bailout
from interp.jit.evaluator.residualize import residualize
from interp.jit.frontend.demotion import culprit_of
from interp.jit.inlining.tree import CallTree
from interp.jit.ir import cleanup
from interp.jit.ir.kinds import ALLOCATIONS
from interp.jit.ir.ssa import Residual
from interp.jit.machine.jobs import PASSES, Job
from interp.jit.machine.loader import Code
from interp.jit.runtime.convention import pack_kinds
from interp.jit.runtime.shared import runtime
from interp.jit.tiers import advice
from interp.jit.tiers.evidence import LONGEST_REACH
from interp.jit.tiers.unit import Unit

_LARGEST_OPTIMISED = 2500
"""Operations. LLVM's optimising back end takes more than linear time: a second here, and four at 8,000.

A unit that replaces another has been paid for by the time measured in that, and would otherwise be the slower.
"""


class Compilation(NamedTuple):
    number: int
    name: str
    location: Any
    calls: CallTree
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


class Product(NamedTuple):
    """A compilation that is yet to be installed."""

    event: Compilation
    backend: Backend
    assembled: bytes
    kinds: int
    new_key: str | None
    """Under which to cache the code, unless it came from there."""
    reads: list[tuple[Any, ...]]


def compile_unit(
    unit: Unit, stress: int | None, assemble: Callable[[Job], tuple[bytes, str | None]] | None = None
) -> Product:
    """LLVM runs in this process, unless there is another way to `assemble`."""
    target, started, notes = unit.target, perf_counter(), []
    options = target.engine.options
    try:
        evaluation = residualize(target, unit.effort)
    except Bailout as reason:
        if culprit_of(reason):
            raise
        notes.append(f"nothing is inlined, because {reason}")
        evaluation = residualize(target, options=options.changed({"inlining": "off"}))
    residual, calls, policy, virtual_objects, reads = evaluation
    if options.verify:
        cleanup.verify(residual)
    unit.size = residual.counts().total()
    unit.is_cut_short = any(refusal.limit == "effort" for call in calls.walk() for refusal in call.refusals)
    if unit.effort is not None and target.engine.is_application():
        unit.is_cut_short &= unit.effort.most_operations < LONGEST_REACH
    if unit.is_quick or (unit.size >= _LARGEST_OPTIMISED and target.unit is None):
        notes.append("quick" if unit.is_quick else "too large to optimise")
        backend: Backend = QuickBackend(residual, Counts(residual), unit, runtime(), stress)
        job = Job(str(backend.module), (), 0)
    else:
        backend = Backend(residual, Counts(residual), unit, runtime(), stress)
        job = Job(str(backend.module), PASSES, 2)
    evaluated = perf_counter()
    assembled, new_key = assemble(job) if assemble else _assemble(job, unit, residual)
    times = (evaluated - started, perf_counter() - evaluated)
    unit.cost = sum(times)
    if "inlining" in options.trace and (refused := advice.liftable_refusals(residual, calls)):
        needed = advice.Adviser(target).limits_needed({call.path for call in refused})
        calls.advice = advice.as_flags(needed or {})
    what = (unit.number, target.root.name, calls.root.location(), calls, residual)
    sizes = (calls.root.total_size, policy.budget, virtual_objects)
    event = Compilation(*what, *sizes, *times, tuple(notes), new_key is None)
    kinds = pack_kinds(parameter.kind for parameter in residual.parameters)
    return Product(event, backend, assembled, kinds, new_key, reads)


def load(product: Product) -> Code:
    """In the process that has compiled it."""
    for cls in product.backend.allocated:
        runtime().adopt(cls)
    return runtime().load(product.assembled, {name: at for at, name in product.backend.module.symbols.items()})


def _assemble(job: Job, unit: Unit, residual: Residual) -> tuple[bytes, str | None]:
    from interp.jit.machine import codegen

    options = unit.target.engine.options
    listings: dict[str, str] | None = {} if options.dump else None
    try:
        return codegen.assemble_unless_cached(job, unit.manager.object_files, options.verify, listings)
    finally:
        if listings is not None:
            _dump(unit, options.dump or "", {"ir": str(residual), "ll": job.text} | listings)


def _dump(unit: Unit, folder: str, listings: dict[str, str]) -> None:
    name = re.sub(r"[^\w.]+", "_", unit.target.root.name).strip("_")
    os.makedirs(folder, exist_ok=True)
    for extension, text in listings.items():
        with open(os.path.join(folder, f"{unit.number:04}-{name[:100]}.{extension}"), "w", encoding="utf-8") as file:
            file.write(text)
