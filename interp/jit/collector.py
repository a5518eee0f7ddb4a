"""Cycle collection for records that machine code allocates.

They start untracked, which is what makes them cheap. A cycle has to pass through a store into something
that already exists, and such a store has its target tracked. So before a collection it is enough to track
what the tracked mutable objects reach.
"""

from __future__ import annotations

import ctypes
import gc
from collections.abc import Callable
from typing import Any

from interp.framework import records
from interp.framework.memory import WORD, word_at

_FIRST_COLLECTION = 12_000_000
"""Words of new cells, about 100 MB."""

_track = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyObject_GC_Track", ctypes.pythonapi))


class Collector:
    def __init__(self, grown: int, free_lists: int, empty_list: Callable[[int], None]) -> None:
        self.grown = grown
        self.free_lists = free_lists
        self.empty_list = empty_list
        self.due = _FIRST_COLLECTION
        self.step = _FIRST_COLLECTION

    def collect_if_grown(self) -> None:
        if word_at(self.grown) >= self.due and gc.isenabled():
            # A collection that finds little was wasted on live data, so the next one waits longer.
            productive = self.collect() * 40 > self.step
            self.step = _FIRST_COLLECTION if productive else self.step * 3
            self.due = word_at(self.grown) + self.step

    def collect(self) -> int:
        _adopt()
        found = gc.collect()
        for words in range(records.LARGEST_WORDS + 1):
            self.empty_list(self.free_lists + words * WORD)
        return found


def _adopt() -> None:
    is_tracked, referents, record = gc.is_tracked, gc.get_referents, records.Record
    pending: list[Any] = [one for one in gc.get_objects() if isinstance(one, record) or type(one) in (list, dict)]
    pending = [one for one in pending if not isinstance(one, record) or any(field.mutable for field in one.layout)]
    seen: set[int] = set()
    while pending:
        reached, pending = referents(*pending), []
        for one in reached:
            cls = type(one)
            if cls is tuple or issubclass(cls, record):
                if cls is not tuple and cls.layout and not is_tracked(one):
                    _track(one)
                    pending.append(one)
                elif id(one) not in seen:
                    seen.add(id(one))
                    pending.append(one)
