"""Cycle collection for records that machine code allocates.

They start untracked, which is what makes them cheap. A cycle has to pass through something mutable, so before
a collection it is enough to track the mutable records and all that they reach. Finished Python frames count as
mutable too: a caught exception holds them, and they may hold a record that holds the exception.
"""

from __future__ import annotations

import gc
from collections.abc import Callable
from itertools import compress
from types import FrameType
from typing import Any

from interp.framework.memory import WORD, word_at
from interp.framework.records import LARGEST_WORDS, Record
from interp.jit.pages import Pages

_FIRST_COLLECTION = 48 << 20
"""Bytes of new pages."""


class Collector:
    def __init__(
        self, pages: Pages, track_mutable: Callable[[int, int], None], track_reachable: Callable[[list[Any]], None]
    ) -> None:
        self.pages = pages
        self.track_mutable = track_mutable
        self.track_reachable = track_reachable
        self.due = self.step = _FIRST_COLLECTION

    def collect_if_grown(self) -> None:
        if word_at(self.pages.grown) >= self.due and gc.isenabled():
            # A collection that finds little was wasted on live data, so the next one waits longer.
            productive = self.collect(thorough=False) * 400 > self.step
            self.step = _FIRST_COLLECTION if productive else self.step * 4
            self.due = word_at(self.pages.grown) + self.step

    def collect(self, thorough: bool = True) -> int:
        """Unless it is thorough, it misses cycles whose only mutable part is a bare list or dictionary."""
        for page, size in self.pages.in_use():
            self.track_mutable(page, size)
        self.track_reachable(_roots((list, dict) if thorough else ()))
        found = gc.collect()
        self.pages.retire_empty()
        return found


def _starts_a_walk(cls: Any) -> bool:
    """A mutable record; or one so large that it has no shape, by which the walk knows a record."""
    return issubclass(cls, Record) and (
        any(field.mutable for field in cls.layout) or cls.__basicsize__ > LARGEST_WORDS * WORD
    )


def _roots(containers: tuple[type, ...]) -> list[Any]:
    tracked = gc.get_objects()
    classes = {FrameType, *containers, *filter(_starts_a_walk, set(map(type, tracked)))}
    return list(compress(tracked, map(classes.__contains__, map(type, tracked))))
