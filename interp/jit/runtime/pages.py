"""The memory in which machine code allocates records.

A page holds cells of one size. Freeing a cell only marks it. Once enough of a page's cells have died the page
is *ripe*, and sweeping it threads its free cells in address order. So a structure lies in memory in the order it
was built, however its predecessors died: a single free list is soon shuffled, and then each step misses the cache.
Neighbouring pages are used in address order too, without which a long list is walked six times as slowly.
native/records.ll does the allocating; this is the state that it works on, and the giving back of memory.
"""

from __future__ import annotations

import ctypes
import mmap

from interp.framework.memory import WORD, Word, set_word, word_at
from interp.framework.records import LARGEST_WORDS
from interp.jit.runtime.cpython import COLLECTOR_HEAD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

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
        self._words = (ctypes.c_int64 * (3 + 2 * _SIZES))()
        start = ctypes.addressof(self._words)
        self.swept, self.chunks, self.idle_pages, self.free_cells = (start + WORD * at for at in range(4))
        self.ripe_pages = self.free_cells + WORD * _SIZES

    def in_use(self) -> Iterator[tuple[int, int]]:
        """Each page's address, and the size of its cells."""
        chunk = word_at(self.chunks)
        while chunk:
            yield from ((page, size) for page in range(chunk, chunk + CHUNK, PAGE) if (size := word_at(page + _SIZE)))
            chunk = word_at(chunk + CHUNK)

    def retire_empty(self) -> None:
        """Makes the pages with no live cell available for any size, and gives most of their memory back."""
        idle = _take_all(self.idle_pages)
        for size in range(WORD, WORD * _SIZES, WORD):
            cells, in_use = ROOM // size, []
            for page in _take_all(self.ripe_pages + size):
                if word_at(page + _WANTED) == cells * 3 // 8 - cells:
                    set_word(page + _SIZE, 0)
                    if PAGE > mmap.PAGESIZE:
                        _advise(page + mmap.PAGESIZE, PAGE - mmap.PAGESIZE, mmap.MADV_DONTNEED)
                    idle.append(page)
                else:
                    in_use.append(page)
            _put_in_order(self.ripe_pages + size, in_use)
        _put_in_order(self.idle_pages, idle)


def _take_all(address: int) -> list[int]:
    """This and the next change a list with no call in between, at which another thread could allocate."""
    pages, head = [], Word.from_address(address)
    page, head.value = head.value, 0
    while page:
        pages.append(page)
        page = word_at(page + _NEXT)
    return pages


def _put_in_order(address: int, pages: list[int]) -> None:
    head = Word.from_address(address)
    for page in sorted(pages, reverse=True):
        link = Word.from_address(page + _NEXT)
        link.value, head.value = head.value, page
