"""The memory in which machine code allocates records.

A page holds cells of one size. Freeing a cell only marks it. Once enough of a page's cells have died the page
is *ripe*, and sweeping it threads its free cells in address order. So a structure lies in memory in the order it
was built, however its predecessors died: a single free list is soon shuffled, and then each step misses the cache.
native/records.ll does the allocating; this is the state that it works on, and the giving back of memory.
"""

from __future__ import annotations

import ctypes
import mmap
from collections.abc import Iterator

from interp.framework.memory import WORD, set_word, word_at
from interp.framework.records import LARGEST_WORDS
from interp.jit.cpython import COLLECTOR_HEAD

PAGE = 1 << 14
CHUNK = 1 << 21
_PAGE_HEAD = 32
_WANTED, _NEXT, _SIZE = 0, 8, 16
FIRST_CELL, ROOM = _PAGE_HEAD + COLLECTOR_HEAD, PAGE - _PAGE_HEAD
_SIZES = LARGEST_WORDS + 4

_advise = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)(
    ("madvise", ctypes.CDLL(None))
)


def cell_size(cls: type) -> int:
    return cls.__basicsize__ + COLLECTOR_HEAD


class Pages:
    """Its attributes are the addresses of words. The last two are tables, indexed by a cell's size in bytes."""

    def __init__(self) -> None:
        self._words = (ctypes.c_int64 * (4 + 2 * _SIZES))()
        start = ctypes.addressof(self._words)
        self.grown, self.swept, self.chunks, self.idle_pages, self.free_cells = (start + WORD * at for at in range(5))
        self.ripe_pages = self.free_cells + WORD * _SIZES

    def in_use(self) -> Iterator[tuple[int, int]]:
        """Each page's address, and the size of its cells."""
        chunk = word_at(self.chunks)
        while chunk:
            yield from ((page, size) for page in range(chunk, chunk + CHUNK, PAGE) if (size := word_at(page + _SIZE)))
            chunk = word_at(chunk + CHUNK)

    def retire_empty(self) -> None:
        """Makes the pages with no live cell available for any size, and gives most of their memory back."""
        for size in range(WORD, WORD * _SIZES, WORD):
            cells, page = ROOM // size, word_at(self.ripe_pages + size)
            set_word(self.ripe_pages + size, 0)
            while page:
                following = word_at(page + _NEXT)
                if word_at(page + _WANTED) == cells * 3 // 8 - cells:
                    set_word(page + _SIZE, 0)
                    if PAGE > mmap.PAGESIZE:
                        _advise(page + mmap.PAGESIZE, PAGE - mmap.PAGESIZE, mmap.MADV_DONTNEED)
                    self._push(self.idle_pages, page)
                else:
                    self._push(self.ripe_pages + size, page)
                page = following

    def _push(self, pages: int, page: int) -> None:
        set_word(page + _NEXT, word_at(pages))
        set_word(pages, page)
