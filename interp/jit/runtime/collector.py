"""Shows the cycle collector the records that machine code allocates.

They start untracked, which is what makes them cheap. A cycle has to pass through something mutable, so before
a collection it is enough to track the mutable records and all that they reach. Finished Python frames count as
mutable too: a caught exception holds them, and they may hold a record that holds the exception.
"""

from __future__ import annotations

import gc
from itertools import chain, compress
from types import FrameType

from interp.framework.garbage import Untracked
from interp.framework.memory import WORD
from interp.framework.records import LARGEST_WORDS, Record
from interp.jit.runtime.pages import Pages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class PagedRecords(Untracked):
    def __init__(
        self, pages: Pages, track_mutable: Callable[[int, int], None], track_reachable: Callable[[list[Any]], None]
    ) -> None:
        self.pages = pages
        self.track_mutable = track_mutable
        self.track_reachable = track_reachable

    def reveal(self, generations: range, thorough: bool) -> None:
        """Unless it is thorough, it misses cycles whose only mutable part is an ordinary Python object."""
        for page, size in self.pages.in_use():
            self.track_mutable(page, size)
        tracked = list(chain.from_iterable(map(gc.get_objects, generations)))
        self.track_reachable(tracked if thorough else _roots(tracked))

    def tidy(self) -> None:
        self.pages.retire_empty()


def _starts_a_walk(cls: Any) -> bool:
    """A mutable record; or one so large that it has no shape, by which the walk knows a record."""
    return issubclass(cls, Record) and (
        any(field.mutable for field in cls.layout) or cls.__basicsize__ > LARGEST_WORDS * WORD
    )


def _roots(tracked: list[Any]) -> list[Any]:
    classes = {FrameType, *filter(_starts_a_walk, set(map(type, tracked)))}
    return list(compress(tracked, map(classes.__contains__, map(type, tracked))))
