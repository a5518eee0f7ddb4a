"""Spreads the making of stencils over copies of this process."""

from __future__ import annotations

import gc
import os

from interp.jit.forks import Channel, Fork, wait_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

_IDLE_SECONDS = 2
"""After which a copy ends by itself."""

_OVERDUE_SECONDS = 20


class Makers:
    """Each copy answers a key with what `make` gives for it. Copies start as they are needed, up to `count`."""

    def __init__(self, make: Callable[[str], Any], count: int) -> None:
        self.make = make
        self.count = count
        self.forks: list[Fork] = []
        self.asked: dict[Fork, str] = {}

    def _serve(self, channel: Channel) -> None:
        channel.answer(self._make, _IDLE_SECONDS)

    def _make(self, key: str) -> Any:
        gc.collect(0)
        return self.make(key)

    def ask(self, key: str) -> bool:
        """Says whether a copy was free for it."""
        if len(self.asked) == len(self.forks) < self.count:
            try:
                Fork(self._serve, self.forks)
            except OSError:
                self.count = len(self.forks)
        fork = next((fork for fork in self.forks if fork not in self.asked), None)
        if fork is not None:
            self.asked[fork] = key
            fork.send((key, key))
        return fork is not None

    def answers(self, wait: bool = False) -> Iterator[tuple[str, Any]]:
        """Keys and their answers, of those that have arrived. The answer is None if the copy has died or hangs."""
        is_inherited = any(fork.parent != os.getpid() for fork in self.forks)
        if is_inherited or (wait and self.asked and not wait_for([*self.forks], _OVERDUE_SECONDS)):
            lost, self.count = [*self.asked.values()], 0
            self.stop()
            yield from ((key, None) for key in lost)
        for fork in self.forks[:]:
            for key, answer in fork.received():
                self.asked.pop(fork, None)
                yield key, answer
            if fork.has_ended:
                lost = [self.asked.pop(fork)] if fork in self.asked else []
                fork.stop()
                yield from ((key, None) for key in lost)

    def stop(self) -> None:
        self.asked.clear()
        while self.forks:
            self.forks[-1].stop()
