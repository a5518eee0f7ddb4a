"""Makes the stencils that a running program lacks, those first without which it has lost the most time.

With other cores, copies of the process make them while the program runs on. It waits for one only once it has lost
as much as the wait will cost. Whatever a copy fails at, this process does itself.
"""

from __future__ import annotations

from time import perf_counter

from interp.framework.host import is_interruption
from interp.jit import can_compile, unless_busy
from interp.jit.base.keys import wanted_by
from interp.jit.base.makers import Makers
from interp.jit.forks import cores
from interp.jit.runtime.selectors import has_stencil
from interp.pauses import without_collector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from interp.jit.base.keys import Wanted
    from interp.jit.base.tier import BaseTier

_WORTH_A_WAIT, _WORTH_A_COPY, _WORTH_THE_COMPILER = 0.1, 0.001, 0.1
"""Seconds lost: for lack of one stencil, and the last for lack of any. A stencil takes about 0.1 s to make."""

_UNLESS_KEPT = 4
_FEWEST_MISSES = 8
_MISSES_BETWEEN_LOOKS = 64
_MOST_COPIES = 4


def _is_shared(call: Wanted) -> bool:
    """Whether it is this package's own, so that every program may have use for it."""
    return all([one.__module__.startswith("interp.") for one in (call[0], call[1] or call[0])])


def _make_in_copy(key: str) -> bytes | None:
    try:
        if not can_compile():
            return None
        from interp.jit.base.stencils import make_stencil

        return make_stencil(*wanted_by(key))[0]
    except Exception:
        return None


class Demand:
    def __init__(self, tier: BaseTier) -> None:
        self.tier = tier
        self.misses: dict[str, int] = {}
        self.lost: dict[str, float] = {}
        """The time from each miss to the next of any key, as one miss can stand for much work."""
        self.all_lost, self.all_misses = 0.0, 0
        self.latest, self.since = "", perf_counter()
        self.unasked: set[str] = set()
        """The keys that a copy could make."""
        self.makers = Makers(_make_in_copy, _MOST_COPIES)

    def note_miss(self, key: str, call: Wanted) -> bytes | None:
        """Gives the stencil if it has been made now. It has no bytes if the function cannot have one."""
        tier, lost = self.tier, perf_counter() - self.since
        self.lost[self.latest] = self.lost.get(self.latest, 0) + lost
        self.all_lost += lost
        self.all_misses += 1
        self.misses[key] = misses = self.misses.get(key, 0) + 1
        if misses == _FEWEST_MISSES and _is_shared(call):
            self.unasked.add(key)
        stored, enough = None, _WORTH_A_WAIT * (1 if tier.archive is not None else _UNLESS_KEPT)
        if tier.is_forced or self.all_lost >= _WORTH_THE_COMPILER:
            if tier.is_forced or (misses >= _FEWEST_MISSES and self.lost[key] >= enough):
                stored = unless_busy(lambda: self._get_now(key, call))
            elif self.all_misses % _MISSES_BETWEEN_LOOKS == 0 and self._has_copies():
                unless_busy(lambda: self._exchange(None))
        self.latest, self.since = key, perf_counter()
        return stored

    def _has_copies(self) -> bool:
        return self.tier.archive is not None and self.tier.may_fork and cores() > 1

    def _get_now(self, key: str, call: Wanted) -> bytes | None:
        if (archive := self.tier.archive) is not None and self._has_copies() and _is_shared(call):
            self._exchange(key)
            while self.makers.asked and (key in self.unasked or key in self.makers.asked.values()):
                self._exchange(key, wait=True)
            if (stored := archive.get(key)) is not None:
                return stored
        self.unasked.discard(key)
        return self._make(key, call) if can_compile() else None

    def _exchange(self, due: str | None, wait: bool = False) -> None:
        """Keeps what has arrived, and asks for more. Unless a stencil is due, one core is left to the program."""
        self._keep(self.makers.answers(wait))
        is_due = due in self.unasked or due in self.makers.asked.values()
        while self.unasked and len(self.makers.asked) < cores() - (not is_due):
            key = due if due in self.unasked else max(self.unasked, key=self.lost.__getitem__)
            if (key != due and self.lost[key] < _WORTH_A_COPY) or not self.makers.ask(key):
                break
            self.unasked.remove(key)
        if self.makers.forks and self._collect not in self.tier.runtime.pollers:
            self.tier.runtime.pollers.append(self._collect)

    def _collect(self) -> None:
        """At each poll, until the copies have ended: the program may lack nothing more, and so not look again."""
        unless_busy(lambda: self._keep(self.makers.answers()))
        if not self.makers.forks and self._collect in (pollers := self.tier.runtime.pollers):
            pollers.remove(self._collect)

    def _keep(self, answers: Iterable[tuple[str, bytes | None]]) -> None:
        for key, stored in answers:
            if stored is not None and self.tier.archive is not None:
                self.tier.archive.put(key, stored)
                self.tier.made += 1

    def _make(self, key: str, call: Wanted) -> bytes | None:
        tier = self.tier
        try:
            from interp.jit.base.stencils import make_stencil
            from interp.jit.frontend.demotion import demoting

            stored = without_collector(demoting, make_stencil, *call, tier.verify)[0]
        except Exception as error:
            if (tier.verify and has_stencil(call[0])) or is_interruption(error):
                raise
            if isinstance(error, (RecursionError, MemoryError)):
                self.lost[key] = 0
                return None
            stored = b""
        tier.made += 1
        if tier.archive is not None and _is_shared(call):
            tier.archive.put(key, stored)
        return stored

    def stop(self) -> None:
        """Keeps what the copies have finished, and waits for nothing more."""
        self._keep(self.makers.answers())
        self.unasked.update(self.makers.asked.values())
        self.makers.stop()
