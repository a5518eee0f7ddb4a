"""A re-entrant lock that is one word of memory, so that machine code can take it too (see `gate`).

The word holds a thread's identity, or zero. Python code takes it in line, so that Ctrl-C cannot leave it held:

    holder[0] = (previous := holder[0]) or me
    if previous and previous != me:
        turns.wait(me)
        previous = 0
    try: ...
    finally:
        holder[0] = previous
        if turns.waiting:
            turns.wake()

The first line holds no call and no jump back, so CPython neither switches threads nor runs a signal handler in it.
"""

from __future__ import annotations

import threading
from array import array


class Turns:
    __slots__ = ("_changed", "holder", "waiting")

    def __init__(self) -> None:
        self.holder = array("Q", [0])
        self.waiting = 0
        self._changed = threading.Condition()

    def wait(self, me: int) -> None:
        """Returns once `me` is the holder."""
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
