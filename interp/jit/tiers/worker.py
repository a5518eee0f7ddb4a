"""Compiles a batch on another core, in a copy of this process, while the program runs on.

A fork gives the compiler a snapshot of every tree and profile for a millisecond or two, and this process need never
import LLVM. Code compiled from a stale tree is still right, as it has its guards.
"""

from __future__ import annotations

import os
from time import perf_counter

from interp.jit import can_compile, unless_busy
from interp.jit.forks import Fork
from interp.jit.tiers.parcels import unwrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.jit.forks import Channel
    from interp.jit.tiers.evidence import Evidence
    from interp.jit.tiers.manager import Manager

COMPILED, FAILED, NAMELESS, DONE = range(4)
"""What a message says: here is a target's code; it cannot be compiled; only the parent can compile it; that is all."""

_PRELOAD_AFTER = 4.0
"""Seconds after which it pays to import the compiler here, once, rather than in each copy."""

_LEAST_CALLS = 100_000
_BETWEEN_LOOKS, _BETWEEN_REVIEWS = 0.003, 0.05
_OVERDUE = 30.0
_FORKS_SHARE = 0.02
_LEAST_SHARE = 0.25
"""Of its time, after which a copy on another core is stopped if the program has moved on from what it knows."""


def start(manager: Manager, evidence: Evidence, elapsed: float, seconds: float) -> None:
    """Gives the manager a worker, if there can be another process."""
    if elapsed <= _PRELOAD_AFTER or can_compile():
        try:
            Worker(manager, evidence, seconds)
        except OSError:
            manager.has_workers = False


class Worker:
    def __init__(self, manager: Manager, evidence: Evidence, seconds: float) -> None:
        self.manager = manager
        self.given: tuple[Any, ...] = manager.origins.start, *evidence.within_reach()
        self.started = self.collected = perf_counter()
        self.deadline = self.started + seconds + _OVERDUE
        self.review_at = self.started + seconds * _LEAST_SHARE
        self.calls_before = dict(evidence.calls)
        self.is_collecting = False
        self.fork = Fork(lambda channel: self._work(channel, evidence, seconds), manager.forks)
        self.fork_seconds = perf_counter() - self.started
        manager.worker = self
        manager.runtime.pollers.append(self.collect)

    def _work(self, channel: Channel, evidence: Evidence, seconds: float) -> None:
        from interp.jit.tiers.batch import compile_batch

        for message in compile_batch(self.manager, self.given, evidence, seconds):
            channel.send(message)
        channel.send((DONE, 0, None))

    def collect_if_due(self) -> None:
        if perf_counter() > self.collected + _BETWEEN_LOOKS:
            self.collect()

    def collect(self) -> None:
        """Installs the units that have arrived."""
        if not self.is_collecting:
            unless_busy(self._collect)

    def _collect(self) -> None:
        try:
            self.is_collecting, self.collected = True, perf_counter()
            if os.getpid() != self.fork.parent:  # the host has forked
                return self.stop()
            for message in self.fork.received():
                if message[0] == DONE:
                    return self.stop()
                self._take(*message)
            if self.fork.has_ended or perf_counter() > self.deadline:
                self.manager.has_workers = False
                self.stop()
            elif self.manager.has_spare_core and perf_counter() > self.review_at and self._is_behind():
                self.stop()
            return None
        finally:
            self.is_collecting = False

    def _is_behind(self) -> bool:
        """Whether most of the base tier's work since the fork is in what the copy will not compile."""
        evidence, before = self.manager.evidence, self.calls_before
        self.review_at = perf_counter() + _BETWEEN_REVIEWS
        waiting = [(target, calls) for target, calls in evidence.calls.items() if not target.compiled]
        known = sum([max(calls - before[target], 0) for target, calls in waiting if target in before])
        return sum([calls for target, calls in waiting if target not in before]) > max(known, _LEAST_CALLS)

    def _take(self, kind: int, index: int, effort: Any, *rest: Any) -> None:
        manager, target = self.manager, self.given[index]
        if kind == FAILED:
            manager.give_up(target, rest[0])
        elif kind == NAMELESS:
            manager.compile(target, effort)
        elif (opened := unwrap(manager, rest[0], self.given)) is None:
            manager.note_outgrown(target, effort)
        else:
            (parcel, is_lasting, times, assembled, reports), unit = rest, opened[0]
            manager.install(*opened)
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
            self.fork.stop()
            if not manager.has_spare_core:
                manager.note_wait(perf_counter() - self.started)
            manager.rests_until = max(manager.rests_until, self.started + self.fork_seconds / _FORKS_SHARE)
