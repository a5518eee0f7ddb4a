"""Makes the stencils that a running program lacks, once each has been missed often enough.

With other cores, copies of the process make them: the one that is due, and the next most missed. While a core is idle
the program runs on, and so finds what else it lacks. Whatever a copy fails at, this process does itself.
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

_MISSES_WORTH_A_STENCIL = 300
_MISSES_WORTH_A_WAIT = 10_000
_MISSES_WORTH_THE_COMPILER = 5_000
_FEWEST_MISSES, _LONGEST_WAIT = 32, 0.5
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
        self.first_missed: dict[str, float] = {}
        self.all_misses = 0
        self.unasked: set[str] = set()
        """The keys that are worth making, and that a copy could make."""
        self.makers = Makers(_make_in_copy, _MOST_COPIES)

    def note_miss(self, key: str, call: Wanted) -> bytes | None:
        """Gives the stencil if it has been made now. It has no bytes if the function cannot have one."""
        if self.misses.get(key) == _FEWEST_MISSES - 1 and _is_shared(call):
            self.unasked.add(key)
        if self._is_due(key):
            return unless_busy(lambda: self._get_now(key, call))
        if self.makers.forks and self.all_misses % _MISSES_BETWEEN_LOOKS == 0:
            unless_busy(lambda: self._exchange(None))
        return None

    def _is_due(self, key: str) -> bool:
        """One miss can stand for much work, so a stencil that will be kept does not wait long. Any other has to repay
        itself in this run."""
        self.misses[key] = count = self.misses.get(key, 0) + 1
        self.all_misses += 1
        is_kept = self.tier.archive is not None
        if self.tier.is_forced or count >= _MISSES_WORTH_A_STENCIL * (1 if is_kept else 10):
            return self.tier.is_forced or self.all_misses >= _MISSES_WORTH_THE_COMPILER
        waited = perf_counter() - self.first_missed.setdefault(key, perf_counter())
        return is_kept and count >= _FEWEST_MISSES and waited > _LONGEST_WAIT

    def _get_now(self, key: str, call: Wanted) -> bytes | None:
        tier = self.tier
        if tier.archive is not None and tier.may_fork and cores() > 1 and _is_shared(call):
            self._exchange(key)
            while self._is_under_way(key):
                if len(self.makers.asked) < cores() and self.misses[key] < _MISSES_WORTH_A_WAIT:
                    return None
                self._exchange(key, wait=True)
            if (stored := tier.archive.get(key)) is not None:
                return stored
        self.unasked.discard(key)
        return self._make(key, call) if can_compile() else None

    def _is_under_way(self, key: str | None) -> bool:
        return bool(self.makers.asked) and (key in self.unasked or key in self.makers.asked.values())

    def _exchange(self, due: str | None, wait: bool = False) -> None:
        """Keeps what has arrived, and asks for more. Unless a stencil is due, one core is left to the program."""
        self._keep(self.makers.answers(wait))
        is_due = due in self.unasked or due in self.makers.asked.values()
        while self.unasked and len(self.makers.asked) < cores() - (not is_due):
            key = due if due in self.unasked else max(self.unasked, key=self.misses.__getitem__)
            if not self.makers.ask(key):
                break
            self.unasked.remove(key)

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
                self.misses[key] = 0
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
