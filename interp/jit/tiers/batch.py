"""What a worker does: compiles one unit after another, and sends each to its parent."""

from __future__ import annotations

from collections.abc import Iterator
from time import perf_counter
from typing import TYPE_CHECKING, Any

from interp.jit import import_compiler
from interp.jit.tiers.parcels import wrap
from interp.jit.tiers.planning import Plan
from interp.jit.tiers.unit import Unit
from interp.jit.tiers.worker import COMPILED, FAILED, NAMELESS

if TYPE_CHECKING:
    from interp.jit.tiers.evidence import Evidence
    from interp.jit.tiers.manager import Manager


def compile_batch(manager: Manager, given: tuple[Any, ...], evidence: Evidence, seconds: float) -> Iterator[Any]:
    """Gives the messages. `given` has every target that the plan may choose."""
    plan = Plan(evidence, manager.has_spare_core)
    if plan.is_empty():
        return
    import_compiler()
    from interp.jit.frontend.demotion import culprit_of
    from interp.jit.storage.packing import Nameless, loaded_globals
    from interp.jit.tiers.compiler import compile_unit

    deadline, traced, known = perf_counter() + seconds, manager.engine.options.trace, loaded_globals()
    while perf_counter() < deadline and (chosen := plan.choose()) is not None:
        unit = Unit(manager, *chosen)
        unit.number = 0
        try:
            product = compile_unit(unit, manager.object_files, None)
            event = product.event
            plan.strike(event.calls.inlined_targets())
            events = ("inlining", event.calls), ("compilation", event)
            reports = [(kind, str(one)) for kind, one in events if kind in traced]
            times = event.evaluation_seconds, event.backend_seconds
            assembled = (product.new_key, product.assembled) if product.new_key else None
            kind, *rest = COMPILED, *wrap(unit, product, known, given), times, assembled, reports
        except Nameless as error:
            kind, *rest = NAMELESS, str(error)
        except Exception as error:
            kind, *rest = NAMELESS if culprit_of(error) else FAILED, f"{type(error).__name__}: {error}"
        yield kind, given.index(unit.target), unit.effort, *rest
