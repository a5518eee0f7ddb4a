"""Compiles a batch on another core, in a copy of this process, while the program runs on.

A fork gives the compiler a snapshot of every tree and profile for a millisecond or two, and this process need never
import LLVM. Code compiled from a stale tree is still right, as it has its guards.
"""

from __future__ import annotations

import os
from time import perf_counter

from interp.jit import can_evaluate, unless_busy
from interp.jit.effort import Effort
from interp.jit.forks import Fork, cores
from interp.jit.tiers.board import Board
from interp.jit.tiers.evidence import seconds_per_count
from interp.jit.tiers.parcels import unwrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.framework.calls import CallTarget
    from interp.jit.forks import Channel
    from interp.jit.tiers.manager import Manager

COMPILED, FAILED, NAMELESS, LARGE, DONE = range(5)
"""What a message says: here is a target's code; it cannot be compiled; only the parent can compile it; the program is
no kernel; that is all."""

_PRELOAD_AFTER = 2.0
"""Seconds after which it pays to import the evaluator here, once, rather than in each copy."""

_MOST_COPIES, _TARGETS_PER_COPY = 4, 16
_BETWEEN_LOOKS = 0.003
_OVERDUE = 30.0
_FORKS_SHARE = 0.02
_LONG_START, _LONG_UNIT, _MISSED_SHARE = 0.35, 0.1, 0.15
"""After so many seconds of silence, a worker is stopped if it is missing this share of the program's time."""


def start(manager: Manager, elapsed: float, seconds: float) -> None:
    """Gives the manager a worker, if there can be another process."""
    if elapsed <= _PRELOAD_AFTER or can_evaluate():
        try:
            Worker(manager, elapsed, seconds)
        except OSError:
            manager.has_workers = False
            if manager.worker is not None:
                manager.worker.stop()


class Worker:
    """With cores to spare and much to compile, it is several copies. They follow one plan, and claim its units."""

    def __init__(self, manager: Manager, elapsed: float, seconds: float) -> None:
        self.manager, evidence = manager, manager.evidence
        self.given: tuple[Any, ...] = manager.origins.start, *evidence.within_reach()
        self.board = Board(self.given)
        self.started = self.collected = self.heard = perf_counter()
        self.deadline = self.started + seconds + _OVERDUE
        self.awaited, self.slow, self.lessons = set(evidence.calls), set(evidence.seconds), evidence.lessons
        self.foreseen = self.missed = 0.0
        """Seconds in the base tier since the last message: in the targets that are awaited, and in others."""
        self.is_collecting, self.parent = False, os.getpid()
        self.forks: list[Fork] = []
        self.fork_seconds = 0.0
        wanted = (len(evidence.calls) + len(evidence.seconds)) // _TARGETS_PER_COPY
        self.lent = manager.assembler_ready()
        for _ in range(max(min(cores() - 1, wanted, _MOST_COPIES), 1)):
            self.forks.append(Fork(lambda channel: self._work(channel, elapsed, seconds), manager.forks, self.lent))
            self.lent = None  # only the first copy has the assembler
            if manager.worker is not self:
                manager.worker = self
                manager.runtime.pollers.append(self.collect)
        self.fork_seconds = perf_counter() - self.started

    def _work(self, channel: Channel, elapsed: float, seconds: float) -> None:
        from interp.jit.tiers.batch import compile_batch

        for message in compile_batch(self.manager, self.board, self.lent, elapsed, seconds):
            channel.send(message)
        channel.send((DONE, 0, None))

    def note_time(self, target: CallTarget, seconds: float) -> None:
        """In a unit that has earned a better one."""
        is_known = target in self.slow or self.lessons == self.manager.evidence.lessons
        self.board.in_units.post(target if is_known else None, seconds)

    def note_calls(self, target: CallTarget, calls: int) -> None:
        """In the base tier."""
        self.board.in_base_tier.post(target, seconds := calls * seconds_per_count(target))
        if target in self.awaited:
            self.foreseen += seconds
        else:
            self.missed += seconds
        if perf_counter() > self.collected + _BETWEEN_LOOKS:
            self.collect()

    def collect(self) -> None:
        """Installs the units that have arrived."""
        if not self.is_collecting:
            unless_busy(self._collect)

    def _collect(self) -> None:
        try:
            self.is_collecting, self.collected = True, perf_counter()
            if os.getpid() != self.parent:  # the host has forked
                return self.stop()
            for fork in self.forks[:]:
                self._receive(fork)
            now = perf_counter()
            if now > self.deadline:
                self.manager.has_workers = False
            is_behind = self.manager.has_spare_core and self._is_behind(now)
            return self.stop() if is_behind or not (self.forks and self.manager.has_workers) else None
        finally:
            self.is_collecting = False

    def _receive(self, fork: Fork) -> None:
        for message in fork.received():
            if message[0] == DONE:
                return self.forks.remove(fork)  # it takes some milliseconds to end, and the manager sees to that later
            self._take(*message)
            self.heard, self.foreseen, self.missed = perf_counter(), 0.0, 0.0
        self.manager.has_workers &= not fork.has_ended
        return None

    def _is_behind(self, now: float) -> bool:
        """Whether, during one long compilation, the base tier is busy with what the copies will not compile."""
        silence, allowed = now - self.heard, _LONG_UNIT if self.heard > self.started else _LONG_START
        return silence > allowed and self.missed > max(self.foreseen, _MISSED_SHARE * silence)

    def _take(self, kind: int, index: int, fields: Any, *rest: Any) -> None:
        manager, target = self.manager, self.given[index]
        if kind == LARGE:
            manager.evidence.is_large = True
        elif kind == FAILED:
            manager.give_up(target, rest[0])
        elif kind == NAMELESS:
            manager.compile(target, Effort(*fields))
        elif (opened := unwrap(manager, rest[0], self.given)) is None:
            manager.note_outgrown(target, Effort(*fields))
        else:
            (parcel, is_lasting, times, assembled, reports), unit = rest, opened[0]
            manager.install(*opened)
            self.awaited.difference_update(opened[1])
            self.slow.discard(target)
            manager.note_compiled(times, assembled)
            if is_lasting and manager.kept is not None:
                manager.kept.add(*opened, parcel)
            for trace_kind, text in reports:
                manager.engine.report(trace_kind, text.replace("#0 ", f"#{unit.number} ", 1))

    def stop(self) -> None:
        manager = self.manager
        if manager.worker is self:
            manager.end_batch()
            manager.runtime.pollers.remove(self.collect)
            self.forks.clear()
            manager.reap()
            if self.board.is_assembling[0]:  # it is in the middle of a job, or of a message
                manager.assembler = None
                manager.reap()
            if not manager.has_spare_core:
                manager.note_wait(perf_counter() - self.started)
            manager.rests_until = max(manager.rests_until, self.started + self.fork_seconds / _FORKS_SHARE)
