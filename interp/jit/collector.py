"""Cycle collection for records that machine code allocates.

They start untracked, which is what makes them cheap. A cycle has to pass through something mutable, so before
a collection it is enough to track the mutable records and all that they reach.
"""

from __future__ import annotations

import ctypes
import gc
from collections.abc import Callable
from typing import Any

from interp.framework.memory import word_at
from interp.framework.records import Record
from interp.jit.pages import Pages

_FIRST_COLLECTION = 48 << 20
"""Bytes of new pages."""

_track = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyObject_GC_Track", ctypes.pythonapi))


class Collector:
    def __init__(self, pages: Pages, track_mutable: Callable[[int, int], None]) -> None:
        self.pages = pages
        self.track_mutable = track_mutable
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
        _track_reachable((list, dict) if thorough else ())
        found = gc.collect()
        self.pages.retire_empty()
        return found


def _is_mutable(cls: Any) -> bool:
    return issubclass(cls, Record) and any(field.mutable for field in cls.layout)


def _track_reachable(containers: tuple[type, ...]) -> None:
    tracked = gc.get_objects()
    roots = {*containers, *filter(_is_mutable, set(map(type, tracked)))}
    pending: list[Any] = [one for one in tracked if type(one) in roots]
    seen: set[int] = set()
    del tracked
    while pending:
        reached, pending = gc.get_referents(*pending), []
        for one in reached:
            cls = type(one)
            if issubclass(cls, Record) and cls.layout and not gc.is_tracked(one):
                _track(one)
                pending.append(one)
            elif (cls is tuple or cls is list or issubclass(cls, Record)) and cls not in roots and id(one) not in seen:
                seen.add(id(one))
                pending.append(one)
