"""The border between guest code and the Python program that hosts it.

A tree interpreter needs millions of Python frames, which live on the heap. But the recursion limit is also what stands
between the host's recursion through C (a property that reads itself, a `key` that sorts) and a crash. So the limit is
never changed. Instead the thread's own count of frames left is topped up while it runs guest code, and put back while
the guest calls the host. Such a call also leaves the stack of compiled code for the thread's own.
"""

from __future__ import annotations

import _imp
import sys
from _thread import _local

from interp.framework import memory
from interp.framework.garbage import has_filled_address_space

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

PYTHON_FRAMES = 4_200_000
"""The interpreter takes 5 to 40 Python frames for a level of recursion."""

_MOST_CROSSINGS = 500
"""About how deep calls may alternate between host and guest under a high recursion limit. Each takes C stack."""

_OWN_FRAMES = 5
"""Of the frames that a call to the host and back takes, those that are not charged to the host."""

_LEAST_FRAMES = 30
_STATE_INTS = 24


def _state_ints(state: int) -> memoryview:
    return memoryview((memory.Half * _STATE_INTS).from_address(state)).cast("B").cast("i")


def _find_frames_left() -> int | None:
    """Which `int` of a thread's state counts the frames left: the one that a call lowers, before the limit."""
    if not memory.KNOWN_BUILD:
        return None
    try:
        ints = _state_ints(memory.thread_state())
    except AttributeError:  # a build that exports no functions
        return None
    outer, inner = ints.tolist(), (lambda: ints.tolist())()
    limit = sys.getrecursionlimit()
    return next((at for at in range(_STATE_INTS - 1) if outer[at] > inner[at] and outer[at + 1] == limit), None)


FRAMES_LEFT = _find_frames_left()


class _Thread(_local):
    """`frames` is this thread's count of frames left, then its limit."""

    def __init__(self) -> None:
        self.frames: Any
        if FRAMES_LEFT is None:
            sys.setrecursionlimit(max(sys.getrecursionlimit(), PYTHON_FRAMES))
            self.frames = [PYTHON_FRAMES, PYTHON_FRAMES]
        else:
            self.frames = _state_ints(memory.thread_state())[FRAMES_LEFT : FRAMES_LEFT + 2]


_thread = _Thread()


def frames_left() -> int:
    return _thread.frames[0]


def with_room(action: Callable[..., T], *arguments: Any) -> T:
    """Calls `action` from a frame so large that CPython maps one block of 16 MB, half of it free for later frames.

    Its usual blocks are 16 KB, and a call that straddles two of them maps and unmaps one each time it is made.
    """
    return action(*arguments)


with_room.__code__ = with_room.__code__.replace(co_stacksize=1 << 20)


def _stay(action: Callable[[], T]) -> T:
    return action()


class Host:
    """The host, as one engine sees it.

    Counts are changed by differences, as the host may set another limit meanwhile. No call comes between a change and
    its `try`, so an interrupt cannot either.
    """

    on_own_stack: Callable[[Callable[[], Any]], Any] = staticmethod(_stay)
    """The compiler's runtime replaces it, once there is another stack to be on.

    Whatever waits must go through it too, since gevent makes sleeping and sockets switch greenlets.
    """

    def __init__(self) -> None:
        self.depth = memory.Word()
        """How many frames deep the host was when it last called the guest. Machine code sets it too."""

    def enter(self, action: Callable[..., T], *arguments: Any) -> T:
        """Runs guest code."""
        frames, outer = _thread.frames, self.depth.value
        self.depth.value = frames[1] - frames[0]
        frames[0] += (gain := PYTHON_FRAMES - frames[0])
        try:
            return action(*arguments)
        except RecursionError as error:
            error.is_guest = True  # type: ignore[attr-defined]
            raise
        except SystemError:
            if has_filled_address_space():  # CPython drops an exception if it has no memory to unwind with
                raise MemoryError from None
            raise
        except BaseException as error:
            recover_from(error)
            raise
        finally:
            frames[0] -= gain
            self.depth.value = outer

    def call(self, action: Callable[[], T]) -> T:
        """Runs the host's code, with the frames that it had left when it called the guest."""
        frames, entered, limit = _thread.frames, self.depth.value, sys.getrecursionlimit()
        depth = max(entered - _OWN_FRAMES, 0) + limit // _MOST_CROSSINGS - 1
        if depth + _LEAST_FRAMES > limit:
            error = RecursionError("calls between the guest and Python are nested too deeply")
            error.is_guest = True  # type: ignore[attr-defined]
            raise error
        frames[0] -= (loss := frames[0] - (frames[1] - depth))
        try:
            return Host.on_own_stack(action)
        finally:
            frames[0] += loss
            self.depth.value = entered  # another greenlet may have entered since


def is_guest_overflow(error: BaseException) -> bool:
    """Whether this is a `RecursionError` for which the host's code alone is not to blame."""
    return isinstance(error, RecursionError) and hasattr(error, "is_guest")


def recover_from(error: BaseException) -> None:
    """An interrupt inside `importlib` can leave its lock held, and then no other thread could ever import."""
    if _imp.lock_held() and is_interruption(error):
        try:
            while True:
                _imp.release_lock()
        except RuntimeError:  # it is free, or another thread's
            pass


def is_interruption(error: BaseException) -> bool:
    """Whether a signal's handler raised it, so that the code that it came out of has not failed.

    A handler is known by its argument, which is the frame that it interrupted.
    """
    if not isinstance(error, Exception):
        return True
    outer = error.__traceback__
    while outer is not None:
        frame, outer = outer.tb_frame, outer.tb_next
        code, variables = frame.f_code, frame.f_locals
        given = [variables.get(name) for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + 1]]
        given += given[-1] if given and type(given[-1]) is tuple else ()
        if frame.f_back is not None and any([argument is frame.f_back for argument in given]):
            return True
    return False
