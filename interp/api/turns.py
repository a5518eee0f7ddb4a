"""A re-entrant lock that costs two attribute accesses when nobody else wants it.

`threading.RLock` would be a third of a call into compiled code. The fast path, which its user writes in line, is

    turns.holder = (previous := turns.holder) or me
    if previous is not None and previous is not me:
        turns.wait(me)
        previous = None
    try: ...
    finally:
        turns.holder = previous
        if turns.waiting:
            turns.wake()

The first line holds no call and no jump back, so CPython neither switches threads nor runs a signal handler in it.
"""

from __future__ import annotations

import threading


class Turns:
    __slots__ = ("_changed", "holder", "waiting")

    def __init__(self) -> None:
        self.holder: object = None
        self.waiting = 0
        self._changed = threading.Condition()

    def wait(self, me: object) -> None:
        """Returns once `me` is the holder."""
        try:
            with self._changed:
                self.waiting += 1
                try:
                    self._changed.wait_for(lambda: self._take(me))
                finally:
                    self.waiting -= 1
        except BaseException:
            if self.holder is me:
                self.holder = None
                self.wake()
            raise

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _take(self, me: object) -> bool:
        self.holder = self.holder or me
        return self.holder is me
