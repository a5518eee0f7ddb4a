"""What a worker does: compiles one unit after another, and sends each to its parent."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from time import perf_counter, sleep
from typing import TYPE_CHECKING, Any

from interp.jit.effort import TooLarge
from interp.jit.tiers.assembler import assemble
from interp.jit.tiers.parcels import wrap
from interp.jit.tiers.planning import Plan
from interp.jit.tiers.unit import Unit
from interp.jit.tiers.worker import COMPILED, FAILED, LARGE, NAMELESS

if TYPE_CHECKING:
    from interp.jit.forks import Channel
    from interp.jit.machine.jobs import Job
    from interp.jit.tiers.board import Board
    from interp.jit.tiers.manager import Manager


_SHORTEST = 0.06
"""Seconds of compiling that repay the start of a worker."""

_MOST_UNCOLLECTED = 60_000
"""Objects. A compilation's graphs are cyclic, and a fork's collector runs only when it is told to."""

_LONGEST_IDLE, _BETWEEN_LOOKS = 0.3, 0.004
"""A worker on a core of its own waits to see whether its units earn better ones, as another would start cold."""


def compile_batch(
    manager: Manager, board: Board, assembler: Channel | None, elapsed: float, seconds: float
) -> Iterator[Any]:
    """Gives the messages. The board has every target that the plan may choose."""
    plan, given = Plan(manager.evidence, manager.has_spare_core, elapsed), board.given
    if plan.is_empty():
        return
    from interp.jit.frontend.demotion import culprit_of
    from interp.jit.storage.packing import Nameless, loaded_globals
    from interp.jit.tiers.compiler import compile_unit

    def assemble_aside(job: Job) -> tuple[bytes, str | None]:
        if assembler is None:
            return assemble(job, None, manager.object_files)
        board.is_assembling[0] = True
        answer = assemble(job, assembler, manager.object_files)
        board.is_assembling[0] = False
        return answer

    started, traced, known = perf_counter(), manager.engine.options.trace, loaded_globals()
    waits_until = started
    while (spent := perf_counter() - started) < seconds:
        plan.update(board)
        if spent > _SHORTEST and plan.is_outdated():
            return
        if (chosen := plan.choose()) is None:
            if perf_counter() > waits_until or plan.is_outdated():
                return
            sleep(_BETWEEN_LOOKS)
            continue
        if not board.claim(chosen[0], chosen[1].most_operations):
            plan.leave(chosen[0])
            continue
        unit, inlined = Unit(manager, *chosen), []
        unit.number = 0
        try:
            product = compile_unit(unit, None, assemble_aside)
            event = product.event
            inlined = event.calls.inlined_targets()
            events = ("inlining", event.calls), ("compilation", event)
            reports = [(kind, str(one)) for kind, one in events if kind in traced]
            times = event.evaluation_seconds, event.backend_seconds
            assembled = (product.new_key, product.assembled) if product.new_key else None
            kind, *rest = COMPILED, *wrap(unit, product, known, given), times, assembled, reports
        except TooLarge:
            plan.note_large()
            board.release(unit.target)
            yield LARGE, 0, None
            continue
        except Nameless as error:
            kind, *rest = NAMELESS, str(error)
        except Exception as error:
            kind, *rest = NAMELESS if culprit_of(error) else FAILED, f"{type(error).__name__}: {error}"
        unit.target.unit = unit if kind == COMPILED else None  # as it soon will be in the parent
        if unit.is_improvable and manager.has_spare_core:
            waits_until = perf_counter() + _LONGEST_IDLE
        plan.settle(unit.target, inlined)
        yield kind, board.rows[unit.target], chosen[1].fields(), *rest
        if gc.get_count()[0] > _MOST_UNCOLLECTED:
            gc.collect(0)
