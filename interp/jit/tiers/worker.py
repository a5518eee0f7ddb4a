"""Compiles a batch on another core, in a copy of this process, while the program runs on.

A fork gives the compiler a snapshot of every tree and profile for a millisecond or two, and this process need never
import LLVM. Code compiled from a stale tree is still right, as it has its guards. The copy runs no code of the program
or its host, holds none of their files open, and is killed when the program ends.
"""

from __future__ import annotations

import _signal
import _thread
import ctypes
import gc
import marshal
import os
import sys
from _functools import partial
from time import perf_counter

from interp.jit import can_compile, unless_busy
from interp.jit.tiers.parcels import unwrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from interp.jit.tiers.evidence import Evidence
    from interp.jit.tiers.manager import Manager

COMPILED, FAILED, NAMELESS = range(3)
"""What a message says of a target: here is its code; it cannot be compiled; only the parent can compile it."""

HEAD = 8
"""The bytes before a message, which give its length."""

_SET_DEATH_SIGNAL = 1
_PRELOAD_AFTER = 2.0
"""Seconds after which it pays to import the compiler here, once, rather than in each copy."""

_OVERDUE = 30.0
_FORKS_SHARE = 0.02

_library = ctypes.PyDLL(None)


def can_fork() -> bool:
    """Another Python thread could hold a lock that the copy needs. Other systems' libraries do not survive a fork."""
    return sys.platform == "linux" and _thread._count() == 0 and sys.gettrace() is None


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
        self.given = manager.origins.start, *evidence.within_reach()
        self.parent = os.getpid()
        self.received = bytearray()
        self.pieces: list[bytes] = []
        self.started = perf_counter()
        self.deadline = self.started + seconds + _OVERDUE
        self.is_collecting = False
        self.pipe, theirs = os.pipe()
        before = _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
        try:
            self.pid = _library.fork()  # `os.fork` would run the host's handlers
            if self.pid == 0:
                self._work(theirs, evidence, seconds)
            if self.pid < 0:
                os.close(self.pipe)
                raise OSError("cannot fork")
            os.set_blocking(self.pipe, False)
            self.fork_seconds = perf_counter() - self.started
            manager.worker = self  # before an interrupt can come, or nothing would stop the copy
            manager.runtime.pollers.append(self.collect)
        finally:
            os.close(theirs)
            _signal.pthread_sigmask(_signal.SIG_SETMASK, before)

    def _work(self, pipe: int, evidence: Evidence, seconds: float) -> NoReturn:
        status = 1
        try:
            gc.disable()
            sys.setprofile(None)
            _library.prctl(_SET_DEATH_SIGNAL, ctypes.c_ulong(_signal.SIGKILL))
            if os.getppid() == self.parent:
                os.closerange(0, pipe)
                os.closerange(pipe + 1, os.sysconf("SC_OPEN_MAX"))
                from interp.jit.tiers.batch import compile_batch

                compile_batch(self.manager, self.given, evidence, seconds, pipe)
                status = 0
        finally:
            os._exit(status)

    def collect(self) -> None:
        """Installs the units that have arrived."""
        if not self.is_collecting:
            unless_busy(self._collect)

    def _collect(self) -> None:
        try:
            self.is_collecting = True
            if os.getpid() != self.parent:  # the host has forked
                return self._end()
            has_ended = self._receive()
            while len(self.received) >= HEAD + (size := int.from_bytes(self.received[:HEAD], "little")):
                message, self.received = self.received[HEAD : HEAD + size], self.received[HEAD + size :]
                self._take(*marshal.loads(message))
            if has_ended or perf_counter() > self.deadline:
                self.stop(has_ended)
            return None
        finally:
            self.is_collecting = False

    def _receive(self) -> bool:
        """No Python runs between reading a piece and keeping it, so an interrupt cannot lose one."""
        has_ended = True
        try:
            self.pieces += iter(partial(os.read, self.pipe, 1 << 16), b"")
        except BlockingIOError:
            has_ended = False
        self.received, self.pieces = self.received + b"".join(self.pieces), []
        return has_ended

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
                manager.kept.add(unit, parcel)
            for trace_kind, text in reports:
                manager.engine.report(trace_kind, text.replace("#0 ", f"#{unit.number} ", 1))

    def stop(self, has_ended: bool = False) -> None:
        if self.manager.worker is not self:
            return
        self._end()
        if os.getpid() == self.parent:
            try:
                if not has_ended:
                    os.kill(self.pid, _signal.SIGKILL)
                status = os.waitpid(self.pid, 0)[1]
            except (ChildProcessError, ProcessLookupError):  # the host has waited for it
                status = 0
            if status:
                self.manager.has_workers = False

    def _end(self) -> None:
        manager = self.manager
        manager.end_batch()
        manager.runtime.pollers.remove(self.collect)
        os.close(self.pipe)
        if not manager.has_spare_core:
            manager.note_wait(perf_counter() - self.started)
        manager.rests_until = max(manager.rests_until, self.started + self.fork_seconds / _FORKS_SHARE)
