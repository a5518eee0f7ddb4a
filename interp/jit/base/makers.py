"""Spreads the making of stencils over copies of this process."""

from __future__ import annotations

import gc

from interp.jit.forks import Channel, Fork, wait_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

_MOST_ASKED = 2
"""Of one copy, so that it has its next key at hand."""


class Makers:
    """Each copy answers a key with what `make` gives for it."""

    def __init__(self, make: Callable[[str], Any], count: int) -> None:
        self.make = make
        self.forks: list[Fork] = []
        self.asked: dict[str, Fork] = {}
        try:
            for _ in range(count):
                Fork(self._serve, self.forks)
        except OSError:
            pass

    def _serve(self, channel: Channel) -> None:
        while not channel.has_ended:
            wait_for([channel])
            for key in channel.received():
                channel.send((key, self.make(key)))
                gc.collect(0)

    def ask(self, key: str) -> bool:
        """Says whether a copy had room for it."""
        load = [*self.asked.values()].count
        fork = min(self.forks, key=load, default=None)
        if fork is None or load(fork) >= _MOST_ASKED:
            return False
        self.asked[key] = fork
        fork.send(key)
        return True

    def answers(self, wait: bool = False) -> Iterator[tuple[str, Any]]:
        """Those that have arrived. The answer is None if the copy has died."""
        if wait and self.asked:
            wait_for([*self.forks])
        for fork in self.forks[:]:
            for key, answer in fork.received():
                del self.asked[key]
                yield key, answer
            if fork.has_ended:
                fork.stop()
                for key in [key for key, asked in self.asked.items() if asked is fork]:
                    del self.asked[key]
                    yield key, None

    def stop(self) -> None:
        self.asked.clear()
        while self.forks:
            self.forks[-1].stop()
