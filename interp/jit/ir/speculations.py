"""The compiler's own speculations, which no node has a profile for, and the logs of those that have failed."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple, Protocol

from interp.framework.calls import WORDS, Signature
from interp.framework.nodes import InlineCache


class Log(Protocol):
    def add(self, key: Hashable, /) -> None: ...


class Speculation(NamedTuple):
    """If its guard fails, `key` goes into `log`, and later compilations do without it."""

    log: Log
    key: Hashable


class Widening:
    """A speculation log that widens a signature's result."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature

    def add(self, _: object) -> None:
        self.signature.result = object


class EarlyFailure:
    """A cache's guard has failed before a loop. If the cache has not grown since, the loop would not have met it."""

    def __init__(self, cache: InlineCache) -> None:
        self.cache = cache
        self.size = len(cache)


class Speculations:
    """Gives out the speculations of one compilation, or None for one that has failed before."""

    def __init__(self, of_unit: set[Hashable], of_function: Callable[[], set[Hashable]]) -> None:
        self.of_unit = of_unit
        self.of_function = of_function
        """The log of the guest function being inlined, which holds whichever unit that is part of."""

    def on(self, key: Hashable) -> Speculation | None:
        return None if key in self.of_unit else Speculation(self.of_unit, key)

    def on_words(self) -> Speculation | None:
        """That the function's integers fit a word, and its indices are in range."""
        log = self.of_function()
        return None if WORDS in log else Speculation(log, WORDS)
