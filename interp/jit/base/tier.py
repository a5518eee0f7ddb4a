"""Finds the stencil for each call that the table lacks: loaded already, in the cache, or yet to be made."""

from __future__ import annotations

from _weakref import ref
from time import perf_counter
from types import FunctionType, MethodType

from interp.framework import memory
from interp.framework.calls import CallTarget, Entry
from interp.framework.layout import Slotted
from interp.framework.records import TAGS, Record
from interp.jit import busy
from interp.jit.base.keys import home_of, key_of
from interp.jit.machine.loader import Arena
from interp.jit.runtime.selectors import Selector
from interp.jit.storage.linking import Commons, Linked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from interp.framework.options import Options
    from interp.jit.base.demand import Demand
    from interp.jit.base.keys import Wanted
    from interp.jit.runtime.caches import Archive
    from interp.jit.runtime.shared import Runtime

IN_PYTHON, NOT_YET = 0, 1
"""In place of a stencil's address. The table remembers only the first."""

_CONSTANT, _UNKNOWN, _COMPUTED = 4, 5, 6
"""How to read an attribute, besides the tags of fields. They go in the low three bits of an offset or an address."""

_MOST_FAILURES, _SECONDS_OF_FAILING = 500, 0.25
"""So many failures in so short a time have taken most of it, and Python is quicker than leaving each time."""


class Stencil:
    """One that is in memory."""

    def __init__(self, tier: BaseTier, key: str, stored: bytes) -> None:
        self.tier = tier
        self.key = key
        self.failures = 0
        self.failing_since = 0.0
        self.code = Linked(stored, self, tier.runtime, commons=tier.commons)
        self.address = self.code.exports["body"]

    def note_failure(self, guard: object) -> None:
        self.failures += 1
        if self.failures % _MOST_FAILURES == 1:
            self.failing_since = perf_counter()
        elif self.failures % _MOST_FAILURES == 0 and perf_counter() < self.failing_since + _SECONDS_OF_FAILING:
            self.tier.addresses[self.key] = IN_PYTHON
            self.tier.runtime.forget_rows()


class BaseTier:
    """A process has one, and its stencils are never freed."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.archive: Archive | None = None
        self.arena = Arena()
        self.commons = Commons(self.arena)
        self.verify = self.is_forced = self.may_fork = False
        self.addresses: dict[str, int] = {}
        self.stencils: list[Stencil] = []
        self.lacking: dict[Wanted, str] = {}
        self.demand: Demand | None = None
        self.watched: set[object] = set()
        self.made = 0
        self.entry = Entry(None, 0, 0, runtime.symbols["enter_base"], 0)
        self.run = runtime.entry_point(self.entry)
        """Calls `f(x)` for a tuple `(f, x)`, in the base tier."""

    def use(self, archive: Archive | None, options: Options) -> None:
        """Takes the settings of the latest engine."""
        self.archive, self.verify, self.is_forced = archive, options.verify, options.base_threshold is not None
        self.may_fork = options.background and not (self.verify or self.is_forced)

    def rest(self) -> None:
        """Ends the copies that are making stencils."""
        if self.demand is not None:
            with busy:
                self.demand.stop()

    def adopt(self, target: CallTarget) -> None:
        """Lets the top tier call a target that it has not compiled, with no Python in between."""
        address = self.find(target, "interpret", Selector("interpret", 2, -1))
        target.entry.base = 0 if address == NOT_YET else address

    def find(self, receiver: Any, name: str | None, selector: Selector) -> int:
        cls: Any = type(receiver)
        if name is not None:
            is_own = cls.__dictoffset__ and name in getattr(receiver, "__dict__", ())
            function = None if is_own else next((vars(c)[name] for c in cls.__mro__ if name in vars(c)), None)
        elif cls is MethodType:
            function, cls = receiver.__func__, type(receiver.__self__)
        else:
            function, cls = receiver, None
        if type(function) is not FunctionType:
            return IN_PYTHON
        call = function, cls, selector
        key = self.lacking.get(call) or key_of(*call)
        if key is None:
            return IN_PYTHON
        if key not in self.addresses:
            stored = self.archive.get(key) if self.archive else None
            if stored is None and (stored := self._miss(key, call)) is None:
                self.lacking[call] = key
                return NOT_YET
            self._load(key, stored)
        return self.addresses[key]

    def _load(self, key: str, stored: bytes) -> None:
        with busy:
            if stored:
                self.stencils.append(stencil := Stencil(self, key, stored))
            self.addresses[key] = stencil.address if stored else IN_PYTHON

    def load_those_of(self, modules: list[str], archive: Any) -> Iterator[None]:
        """Loads one cached stencil at each step, module by module."""
        homes: dict[str, list[str]] = {module: [] for module in modules}
        for key in archive.keys():
            homes.get(home_of(key), []).append(key)
        for keys in homes.values():
            for key in keys:
                if key not in self.addresses and (stored := archive.get(key)):
                    self._load(key, stored)
                    yield

    def _miss(self, key: str, call: Wanted) -> bytes | None:
        if self.demand is None:
            from interp.jit.base.demand import Demand

            self.demand = Demand(self)
        return self.demand.note_miss(key, call)

    def how_to_read(self, cls: Any, name: str) -> int:
        """For the table. A record's class may die, and another be made at its address."""
        member = next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), self)
        if not issubclass(cls, (Record, Slotted)) or cls.__dictoffset__ or member is self:
            return _UNKNOWN
        self.watched.add(ref(cls, self._forget))
        kinds = cls.slot_kinds if issubclass(cls, Slotted) else {field.name: field.kind for field in cls.layout}
        if name in kinds:
            owner = next(base for base in cls.__mro__ if name in vars(base))
            return memory.slot_offset(owner, name) << 3 | TAGS[kinds[name]]
        if type(member) is property:
            return id(member.fget) | _COMPUTED
        return _UNKNOWN if hasattr(member, "__get__") else id(member) | _CONSTANT

    def _forget(self, dead: object) -> None:
        self.watched.discard(dead)
        self.runtime.forget_rows()
