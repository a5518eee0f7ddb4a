"""Collects cycles by the memory that they hold.

CPython counts objects, so to it a cycle that holds a gigabyte of numbers is like any other. This watches the size of
the process instead, which takes in every allocator: arrays, texts, machine code's records and other libraries' tables.
"""

from __future__ import annotations

import gc
import mmap
import sys
from time import perf_counter

POLL_MASK = 7
"""The interpreter polls at every eighth call from one place, or turn of one loop."""

_LEAST_STEP = 48 << 20
"""Bytes of growth between full collections."""

_THOROUGH_STEP = 16 * _LEAST_STEP
_ARENA = 1 << 20
_LOOK_EVERY = 0.002
_YOUNG = 1
_REST = 3
"""Between young collections the program runs this many times as long as `reveal` took, which walks old objects too."""


def private_bytes() -> int:
    """What is resident, without the files that are mapped where the system tells them apart. Zero if it is unknown."""
    try:
        if sys.platform != "linux":
            import psutil

            return psutil.Process().memory_info().rss
        with open("/proc/self/statm", "rb", buffering=0) as file:
            _, resident, shared, *_ = file.read(200).split()
        return (int(resident) - int(shared)) * mmap.PAGESIZE
    except (OSError, ImportError):
        return 0


def has_filled_address_space() -> bool:
    """Whether the process has ever come so near its cap that Python could map no more room for small objects."""
    if sys.platform != "linux":
        return False
    import resource

    with open("/proc/self/status", "rb") as file:
        peak = int(file.read().partition(b"VmPeak:")[2].split()[0]) << 10
    return 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] - peak <= _ARENA


def recycle_large_blocks() -> None:
    """Once glibc has freed a block this large it reuses smaller ones, and the kernel need not map and clear each."""
    bytes(31 << 20)


def _trim() -> None:
    """glibc keeps freed memory, which would hide the next garbage until that had outgrown the last."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(ctypes.c_size_t(0))


class Untracked:
    """The objects that CPython's collector does not see until it is told. The compiler's runtime has some."""

    def reveal(self, generations: range, thorough: bool) -> None:
        """Has the collector track those that may be in a cycle with the objects of these generations."""

    def tidy(self) -> None:
        """Gives back the memory that a full collection has emptied."""


class Collector:
    """A full collection runs when the process has grown by a step.

    If it frees much, the program is one that makes cycles. Young collections then follow one another for as long as
    they find any: they are far cheaper, and the memory that they free is used again at once.
    """

    def __init__(self) -> None:
        self.untracked = Untracked()
        self.is_finding = False
        self._floor = self._step = 0
        self._next_look = self._next_young = perf_counter() + 10 * _LOOK_EVERY

    def collect(self, thorough: bool = True) -> None:
        self.untracked.reveal(range(3), thorough)
        gc.collect()
        self.untracked.tidy()

    def poll(self) -> None:
        """Every tier calls this often."""
        if (now := perf_counter()) < self._next_look:
            return
        self._next_look = now + _LOOK_EVERY
        if not gc.isenabled():
            return
        used = private_bytes()
        if not self._step:
            self._floor, self._step = used, max(_LEAST_STEP, used // 2)
        self._floor = min(self._floor, used)
        if used > self._floor + self._step:
            self._collect_all(used)
        elif self.is_finding and now >= self._next_young:
            self.untracked.reveal(range(_YOUNG + 1), False)
            rest = _REST * (perf_counter() - now)
            self.is_finding = gc.collect(_YOUNG) > 0
            self._next_young = perf_counter() + rest

    def _collect_all(self, used: int) -> None:
        self.collect(thorough=self._step >= _THOROUGH_STEP)
        _trim()
        self._floor = live = private_bytes()
        self.is_finding = used - live > self._step // 4
        # A collection that frees little was wasted on live data, so the next one waits longer.
        patient = min(4 * self._step, max(4 * _LEAST_STEP, 3 * live))
        self._step = max(_LEAST_STEP, live // 2) if self.is_finding else patient
        if self.is_finding:
            recycle_large_blocks()


collector = Collector()
