"""What a worker does: compiles one unit after another, and sends each to its parent."""

from __future__ import annotations

import gc
import marshal
import sys
from time import perf_counter
from types import MethodType
from typing import TYPE_CHECKING, Any

from interp.framework.directives import Stable
from interp.framework.records import Record
from interp.jit.storage.names import name_of
from interp.jit.tiers.planning import Plan
from interp.jit.tiers.unit import Unit
from interp.jit.tiers.worker import COMPILED, FAILED, HEAD, NAMELESS

if TYPE_CHECKING:
    from interp.jit.tiers.evidence import Evidence
    from interp.jit.tiers.manager import Manager

_LONGEST_SEARCHED = 20_000
_MOST_RECORDS = 20_000


class Snapshot:
    """For each object that the trees held at the fork, one that held it. The parent has both at the same addresses.

    It is taken before the compiler makes anything, since the parent may by then have put something else there.
    """

    def __init__(self, roots: tuple[Any, ...]) -> None:
        self.holders: dict[int, Any] = {}
        self.roots = roots
        searched, records = [roots], 0
        self.kept = []
        for holder in searched:
            self.kept.append(referents := gc.get_referents(holder))
            for value in referents:
                if id(value) not in self.holders:
                    self.holders[id(value)] = holder
                    if isinstance(value, (tuple, list, dict, set, frozenset)):
                        is_searched = len(value) <= _LONGEST_SEARCHED
                    elif isinstance(value, Record):
                        is_searched = (records := records + 1) <= _MOST_RECORDS
                    else:
                        is_searched = isinstance(value, (Stable, MethodType)) or _is_made_class(value)
                    if is_searched:
                        searched.append(value)
        self.start_trails()

    def start_trails(self) -> None:
        self.trails: list[tuple[int, int, int]] = []
        self.indices = {id(self.roots): 0}

    def share(self, value: Any) -> int | None:
        if id(value) not in self.holders:
            return None
        way = [value]
        while id(way[-1]) not in self.indices:
            way.append(self.holders[id(way[-1])])
        for held, holder in zip(way[-2::-1], way[::-1], strict=False):
            self.trails.append((self.indices[id(holder)], id(held), id(type(held))))
            self.indices[id(held)] = len(self.trails)
        return self.indices[id(value)]


def _is_made_class(value: Any) -> bool:
    return isinstance(value, type) and name_of(value) is None


def compile_batch(manager: Manager, roots: tuple[Any, ...], evidence: Evidence, seconds: float, pipe: int) -> None:
    snapshot = Snapshot(roots)
    scopes = {name: vars(module) for name, module in sys.modules.items() if name.startswith("interp.")}
    from interp.jit import import_compiler

    import_compiler()
    from interp.jit.frontend.demotion import culprit_of
    from interp.jit.storage.packing import Nameless, Packer, globals_of
    from interp.jit.tiers.compiler import compile_unit

    plan, packer = Plan(evidence, manager.has_spare_core), Packer(globals_of(scopes), snapshot.share)
    deadline, traced = perf_counter() + seconds, manager.engine.options.trace
    with open(pipe, "wb") as file:
        while perf_counter() < deadline and (chosen := plan.choose()) is not None:
            unit = Unit(manager, *chosen)
            unit.number = 0
            snapshot.start_trails()
            try:
                event, backend, assembled, kinds, new_key = compile_unit(unit, manager.kept, None)
                plan.strike(inlined := event.calls.inlined_targets())
                reports = [
                    (kind, str(one))
                    for kind, one in (("inlining", event.calls), ("compilation", event))
                    if kind in traced
                ]
                times = event.evaluation_seconds, event.backend_seconds
                covered = [index for index in map(snapshot.share, inlined) if index is not None]
                facts = unit.size, unit.is_cut_short, covered
                kind, *rest = COMPILED, packer.pack(backend, assembled), kinds, facts, times, new_key, reports
            except Nameless:
                kind, *rest = (NAMELESS,)
            except Exception as error:
                kind, *rest = NAMELESS if culprit_of(error) else FAILED, f"{type(error).__name__}: {error}"
            index = snapshot.share(unit.target)
            message = marshal.dumps((kind, snapshot.trails, unit.effort, index, *rest))  # type: ignore[arg-type]
            file.write(len(message).to_bytes(HEAD, "little") + message)
            file.flush()
