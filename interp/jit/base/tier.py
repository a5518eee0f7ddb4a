"""Finds the stencil for each call that the table lacks: loaded already, in the cache, or yet to be made."""

from __future__ import annotations

from _weakref import ref
from time import perf_counter
from types import MethodType

from interp.framework import memory
from interp.framework.calls import CallTarget, Entry
from interp.framework.host import is_interruption
from interp.framework.layout import Slotted
from interp.framework.records import TAGS, Record
from interp.jit import busy, can_compile, unless_busy
from interp.jit.machine.loader import Arena
from interp.jit.runtime.selectors import Selector, has_stencil
from interp.jit.storage.linking import Linked
from interp.jit.storage.names import find_global, name_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.jit.runtime.caches import Archive
    from interp.jit.runtime.shared import Runtime

IN_PYTHON, NOT_YET = 0, 1
"""In place of a stencil's address. The table remembers only the first."""

_CONSTANT, _UNKNOWN, _COMPUTED = 4, 5, 6
"""How to read an attribute, besides the tags of fields. They go in the low three bits of an offset or an address."""

_MISSES_WORTH_A_STENCIL = 300
_MISSES_WORTH_THE_COMPILER = 5_000
_FEWEST_MISSES, _LONGEST_WAIT = 32, 0.5
_MOST_FAILURES = 500


def key_of(function: Any, cls: type | None, selector: Selector) -> str | None:
    """None unless the call is one that could have a stencil."""
    if not has_stencil(function) or function.__closure__ or (name := name_of(function)) is None:
        return None
    owner = name_of(cls) if cls is not None else ("", "")
    given = selector.words - (cls is None) - (selector.unpacked - 1 if selector.unpacked >= 0 else 0)
    if owner is None or not 0 <= function.__code__.co_argcount - given <= len(function.__defaults__ or ()):
        return None
    return f"{':'.join(name)} {':'.join(owner)} {selector.words} {selector.unpacked}"


def wanted_by(key: str) -> tuple[Any, type | None, Selector]:
    """What `key_of` was given, but for the selector's name, on which a stencil does not depend."""
    function, owner, words, unpacked = key.split(" ")
    cls = None if owner == ":" else find_global(*owner.split(":"))
    return find_global(*function.split(":")), cls, Selector(None, int(words), int(unpacked))


class Stencil:
    """One that is in memory."""

    def __init__(self, tier: BaseTier, key: str, stored: bytes) -> None:
        self.tier = tier
        self.key = key
        self.failures = 0
        self.code = Linked(stored, self, tier.runtime, arena=tier.arena)
        self.address = self.code.exports["body"]

    def note_failure(self, guard: object) -> None:
        self.failures += 1
        if self.failures == _MOST_FAILURES:  # Python is quicker than leaving each time
            self.tier.addresses[self.key] = IN_PYTHON
            self.tier.runtime.forget_rows()


class BaseTier:
    """A process has one, and its stencils are never freed."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.archive: Archive | None = None
        self.arena = Arena()
        self.patience = _MISSES_WORTH_A_STENCIL
        self.verify = False
        self.addresses: dict[str, int] = {}
        self.stencils: list[Stencil] = []
        self.misses: dict[str, int] = {}
        self.first_missed: dict[str, float] = {}
        self.all_misses = 0
        self.watched: set[object] = set()
        self.made = 0
        self.seconds_making = 0.0
        self.entry = Entry(None, 0, 0, runtime.symbols["enter_base"], 0)
        self.run = runtime.entry_point(self.entry)
        """Calls `f(x)` for a tuple `(f, x)`, in the base tier."""

    def use(self, archive: Archive | None, verify: bool, is_forced: bool) -> None:
        """Takes the settings of the latest engine. A stencil that will not be kept has to repay itself in this run."""
        self.archive, self.verify = archive, verify
        self.patience = 1 if is_forced else _MISSES_WORTH_A_STENCIL * (1 if archive else 10)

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
        key = key_of(function, cls, selector)
        if key is None:
            return IN_PYTHON
        if key not in self.addresses:
            stored = self.archive and self.archive.get(key)
            if stored is None and (stored := self._make(key, function, cls, selector)) is None:
                return NOT_YET
            with busy:
                if stored:
                    self.stencils.append(stencil := Stencil(self, key, stored))
                self.addresses[key] = stencil.address if stored else IN_PYTHON
        return self.addresses[key]

    def _is_due(self, key: str) -> bool:
        """Counts a miss. One can stand for much work, so a stencil that will be kept does not wait long either."""
        self.misses[key] = count = self.misses.get(key, 0) + 1
        self.all_misses += 1
        if count >= self.patience:
            return self.patience == 1 or self.all_misses >= _MISSES_WORTH_THE_COMPILER
        waited = perf_counter() - self.first_missed.setdefault(key, perf_counter())
        return self.archive is not None and count >= _FEWEST_MISSES and waited > _LONGEST_WAIT

    def _make(self, key: str, function: Any, cls: type | None, selector: Selector) -> bytes | None:
        """Gives no bytes for a function that cannot have a stencil."""
        if not self._is_due(key) or not can_compile():
            return None
        return unless_busy(lambda: self._make_now(key, function, cls, selector))

    def _make_now(self, key: str, function: Any, cls: type | None, selector: Selector) -> bytes | None:
        started = perf_counter()
        try:
            from interp.jit.base.stencils import make_stencil
            from interp.jit.frontend.demotion import demoting
            from interp.pauses import without_collector

            stored = without_collector(demoting, make_stencil, function, cls, selector, self.verify)[0]
        except Exception as error:
            if (self.verify and has_stencil(function)) or is_interruption(error):
                raise
            if isinstance(error, (RecursionError, MemoryError)):
                self.misses[key] = 0
                return None
            stored = b""
        finally:
            self.seconds_making += perf_counter() - started
        self.made += 1
        if self.archive is not None and all(
            [one.__module__.startswith("interp.") for one in (function, cls or function)]
        ):
            self.archive.put(key, stored)
        return stored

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
