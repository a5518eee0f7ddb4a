"""A re-entrant lock that is two words of memory, so that machine code can take it too (see `gate`).

They are the holding thread's identity, or zero, and its number of entries, which greenlets may leave in any order.
Python code takes it in line, so that Ctrl-C cannot leave it held:

    holder[0] = holder[0] or me
    if holder[0] != me:
        lock.wait(me)
    holder[1] += 1
    try: ...
    finally:
        holder[1] -= 1
        holder[0] = holder[1] and me
        if lock.waiting:
            lock.wake()

These lines hold no call and no jump back, so CPython neither switches threads nor runs a signal handler between them.
"""

from __future__ import annotations

import os
import threading
import weakref
from array import array

from interp.api.errors import EnsoError

_LOST = 1
"""In place of a holder that a fork left behind. The child may give its identity to a new thread."""


class ReentrantLock:
    __slots__ = ("__weakref__", "_changed", "holder", "waiting")

    def __init__(self) -> None:
        self.holder = array("Q", [0, 0])
        self.waiting = 0
        self._changed = threading.Condition()
        _locks.add(self)

    def forget_other_threads(self) -> None:
        self.waiting, self._changed = 0, threading.Condition()
        if self.holder[0] not in (0, threading.get_ident()):
            self.holder[0] = _LOST

    def wait(self, me: int) -> None:
        """Returns once `me` is the holder."""
        if self.holder[0] == _LOST:
            raise EnsoError(
                "Another thread was using this Context when the process forked, and left it in mid-change. "
                "Make a new Context in this process, or fork while it is idle."
            )
        try:
            with self._changed:
                self.waiting += 1
                try:
                    self._changed.wait_for(lambda: self._take(me))
                finally:
                    self.waiting -= 1
        except BaseException:
            if self.holder[0] == me:
                self.holder[0] = 0
                self.wake()
            raise

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _take(self, me: int) -> bool:
        self.holder[0] = self.holder[0] or me
        return self.holder[0] == me


def _after_fork() -> None:
    for lock in _locks:
        lock.forget_other_threads()


_locks: weakref.WeakSet[ReentrantLock] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
