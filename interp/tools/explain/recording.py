"""Listens to an engine, and keeps what it says as plain data. The compiler's own state is let go at once."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, NamedTuple

from interp.framework.calls import CallTarget
from interp.framework.engine import Engine
from interp.jit.inlining import tree
from interp.jit.inlining.tree import CallPath, Refusal
from interp.jit.ir.kinds import ALLOCATIONS
from interp.jit.tiers.advice import liftable_refusals
from interp.jit.tiers.compiler import Compilation
from interp.jit.tiers.unit import Deoptimization
from interp.tools.explain.blame import nearest_own_spot, origin, own_spot, with_short_paths
from interp.tools.explain.residue import Residue
from interp.tools.profile.spots import Spot, spot_of


class Call(NamedTuple):
    """A row of an inlining tree."""

    depth: int
    name: str
    copy: str
    """`clone`, `split` or nothing."""
    place: Spot | None
    frequency: float
    size: int
    refusals: tuple[Refusal, ...]
    blamed: Spot | None
    """For a refused call, the nearest that the user wrote."""


class Cutoff(NamedTuple):
    """A hot call that a limit kept from being inlined."""

    name: str
    place: Spot | None
    function: str
    """The user's function that it is in."""
    refusals: tuple[Refusal, ...]
    path: CallPath
    callee: CallTarget
    frequency: float


class Boundary(NamedTuple):
    name: str
    place: Spot | None
    frequency: float
    is_hot: bool


@dataclass
class Unit:
    number: int
    name: str
    place: Spot | None
    runs: str
    """For library code, the first of the user's functions that it inlines or calls."""
    definition: Spot | None
    """Of that function, or else the same as `place`."""
    target: Any
    """Its `CallTarget`, until it is detached."""
    at: float
    compile_seconds: float
    spent: int
    budget: int
    operations: int
    tier: str
    """`quick` or `full`."""
    notes: tuple[str, ...]
    has_loop: bool
    calls: list[Call]
    cutoffs: list[Cutoff]
    unknown_targets: list[Boundary]
    boundaries: list[Boundary]
    allocations_removed: int
    allocations_left: int
    hot_allocations: Counter[str]
    hot_calls: int
    ir: str
    run_seconds: float = 0.0
    deopts: list[Deopt] = field(default_factory=list)

    def detach(self) -> None:
        """Lets go of the interpreter's objects, which only the analysis needs, so that it can be pickled."""
        self.target, self.cutoffs = None, []

    @property
    def has_run(self) -> bool:
        return bool(self.run_seconds or self.deopts)

    @property
    def refused(self) -> int:
        return sum(bool(call.refusals) for call in self.calls)

    @property
    def is_discarded(self) -> bool:
        return any(deopt.discards for deopt in self.deopts)

    @property
    def title(self) -> str:
        return f"{self.name} with {self.runs}" if self.runs else self.name


class Deopt(NamedTuple):
    at: float
    number: int
    name: str
    place: Spot | None
    reason: str
    discards: bool


class Recorder:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.started = perf_counter()
        self.units: dict[int, Unit] = {}
        self.deopts: list[Deopt] = []
        self.failures: list[str] = []
        self.splits: list[str] = []
        engine.listeners.append(self._hear)

    def _hear(self, kind: str, event: Any) -> None:
        at = perf_counter() - self.started
        if isinstance(event, Compilation):
            self.units[event.number] = _unit(event, at)
        elif isinstance(event, Deoptimization):
            unit = self.units.get(event.number)  # Ctrl-C can come between a compilation and its report
            place = own_spot(event.location) or (unit and unit.place) or spot_of(event.location)
            self.deopts.append(Deopt(at, event.number, event.name, place, event.reason, event.invalidates))
            if unit is not None:
                unit.deopts.append(self.deopts[-1])
        elif kind == "compilation":
            self.failures.append(event)
        elif kind == "splitting":
            self.splits.append(with_short_paths(event))


def _unit(event: Compilation, at: float) -> Unit:
    top, residue, counts = event.calls.root, Residue(event.residual, event.calls), event.residual.counts()
    own = next((call.root for call in top.walk() if not call.root.is_library and call.root.location), None)
    place = origin(top.root) or spot_of(own.location if own else event.location)
    return Unit(
        number=event.number,
        name=event.name,
        place=place,
        runs=own.name if own is not None and own is not top.root else "",
        definition=spot_of(own.location) if own else place,
        target=top.root.target,
        at=at,
        compile_seconds=event.evaluation_seconds + event.backend_seconds,
        spent=event.spent,
        budget=event.budget,
        operations=counts.total(),
        tier="quick" if "quick" in event.notes else "full",
        notes=tuple(note for note in event.notes if note != "quick"),
        has_loop=residue.has_loop,
        calls=[_row(call) for call in top.walk() if call is not top],
        cutoffs=[_cutoff(call, place) for call in liftable_refusals(residue.residual, residue.calls)],
        unknown_targets=[
            Boundary("", _within(call, None) or place, call.frequency, True)
            for call in residue.callers_of_unknown_targets()
        ],
        boundaries=[
            Boundary(name, _within(call, location) or place, call.frequency, is_hot)
            for call, name, location, is_hot in residue.python_calls()
        ],
        allocations_removed=max(event.virtual_objects - counts["allocate"], 0),
        allocations_left=sum(counts[name] for name in ALLOCATIONS),
        hot_allocations=residue.allocations(),
        hot_calls=sum(op.name == "call" for block in residue.residual.warm_blocks() for op in block.ops),
        ir=str(event.residual),
    )


def _within(call: tree.Call, location: Any) -> Spot | None:
    return own_spot(location, call.root.location) or nearest_own_spot(call)


def _row(call: tree.Call) -> Call:
    copy = call.label().removeprefix(call.root.name).strip(" <>")
    place = spot_of(call.site())
    blamed = nearest_own_spot(call) if call.refusals else None
    return Call(call.depth, call.root.name, copy, place, call.frequency, call.total_size, tuple(call.refusals), blamed)


def _cutoff(call: tree.Call, fallback: Spot | None) -> Cutoff:
    own = next((outer.root for outer in call.ancestors() if not outer.root.is_library), None)
    function = own.owner.name if own else call.root.name
    place = nearest_own_spot(call) or fallback
    return Cutoff(call.root.name, place, function, tuple(call.refusals), call.path, call.root.target, call.frequency)
