"""Room for Enso's recursion inside a Python program that has limits of its own.

From 3.12 the recursion limit counts only Python frames, which live on the heap, so raising it is harmless. On 3.11
it is also all that stands between recursion through C (a `__repr__` that calls itself, `json.loads` on deep input)
and a crash. There the limit stays, and a thread's own count of frames left is topped up while it runs Enso.
"""

from __future__ import annotations

import ctypes
import sys
import threading
from typing import Any

from interp.session import PYTHON_FRAMES


class _ThreadState(ctypes.Structure):
    """The start of CPython 3.11's `PyThreadState`."""

    _fields_ = [
        ("links", ctypes.c_void_p * 3),
        ("flags", ctypes.c_int * 2),
        ("recursion_remaining", ctypes.c_int),
        ("recursion_limit", ctypes.c_int),
    ]


def _thread_state() -> int:
    return ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))()


def frames_left_offset() -> int | None:
    """Where in a thread's state the count is, if it is to be topped up."""
    if sys.version_info >= (3, 12):
        return None
    is_as_expected = _ThreadState.from_address(_thread_state()).recursion_limit == sys.getrecursionlimit()
    return _ThreadState.recursion_remaining.offset if is_as_expected else None


def _frames_left() -> Any:
    if (offset := frames_left_offset()) is not None:
        return memoryview((ctypes.c_int * 1).from_address(_thread_state() + offset)).cast("B").cast("i")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), PYTHON_FRAMES))
    return [PYTHON_FRAMES]


class ThisThread(threading.local):
    """`frames_left[0]` can be set, and must be put back in the same frame."""

    def __init__(self) -> None:
        self.frames_left = _frames_left()
