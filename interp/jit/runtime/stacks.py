"""The stacks that compiled code runs on. native/stacks.ll moves to and from them.

A stack is taken when Python enters compiled code, and is idle again when that call returns. The host's own code runs
on the thread's stack, and takes another if it calls back in. So two calls that greenlets interleave never share one.
"""

from __future__ import annotations

import ctypes
import mmap
import resource
import sys

from interp.framework.memory import Word, word_at
from interp.jit.runtime.cpython import c_function, object_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


def _stack_size() -> int:
    """A power of two. Under a cap on address space it is smaller, to leave most of that to the program."""
    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return 1 << (29 if cap == resource.RLIM_INFINITY else min(max(cap.bit_length() - 5, 24), 29))


STACK_SIZE = _stack_size()
STACK_ROOM = min(STACK_SIZE * 3 // 4, 232 << 20)
"""Where the stack starts. The objects that its frames hold may take as much again."""

STACK_RESERVE = 1 << 23
"""Left for Python, and for the compiler itself, below the deepest compiled frame."""

_NEXT_IDLE = 16
_LINUX_NO_RESERVE = 0x4000
"""`mmap` names it from Python 3.13. Other systems reserve no swap for a mapping in any case."""

_current = c_function("PyThread_tss_get", ctypes.c_void_p, ctypes.c_void_p)


class Position(tuple):
    """The inlined calls around a place in a unit, innermost first."""

    unit: Any = None


class GuestStack:
    """Mapped on demand, and aligned to its size so that any address in it tells how much room is left."""

    def __init__(self) -> None:
        no_reserve = getattr(mmap, "MAP_NORESERVE", _LINUX_NO_RESERVE) if sys.platform == "linux" else 0
        self.memory = mmap.mmap(-1, 2 * STACK_SIZE, mmap.MAP_PRIVATE | no_reserve)
        start = ctypes.addressof(ctypes.c_char.from_buffer(self.memory))
        self.base = -(-start // STACK_SIZE) * STACK_SIZE
        if hasattr(mmap, "MADV_HUGEPAGE") and STACK_ROOM > 2 * STACK_RESERVE:
            try:  # a deep descent is otherwise mostly page faults; the first megabytes are all that most programs touch
                self.memory.madvise(
                    mmap.MADV_HUGEPAGE, self.base - start + STACK_RESERVE, STACK_ROOM - 2 * STACK_RESERVE
                )
            except OSError:
                pass

    def segments(self) -> Iterator[Iterator[Position] | None]:
        """For each segment of machine code, innermost first, its positions; or None if it is inside a C function."""
        top, root = word_at(self.base), word_at(self.base + 8)
        while root:
            yield self._positions(top, root) if top else None
            top, root = word_at(root + 16), word_at(root + 24)

    def _positions(self, link: int, root: int) -> Iterator[Position]:
        while link != root:
            yield object_at(link + 8)
            link = word_at(link)


class Stacks:
    """`key` finds the stack that a thread is on, and `idle` starts a list of those that none is using."""

    leave: Callable[[Callable[[], Any]], Any]

    def __init__(self) -> None:
        self.by_base: dict[int, GuestStack] = {}
        self.idle = Word()
        self.key = c_function("PyThread_tss_alloc", ctypes.c_void_p)()
        c_function("PyThread_tss_create", ctypes.c_int, ctypes.c_void_p)(self.key)

    def __iter__(self) -> Iterator[GuestStack]:
        return iter(list(self.by_base.values()))

    def add_idle(self) -> None:
        try:
            stack = GuestStack()
        except OSError as error:
            raise MemoryError("there is no room for the stack of compiled code") from error
        link = Word.from_address(stack.base + _NEXT_IDLE)
        self.by_base[stack.base], link.value, self.idle.value = stack, self.idle.value, stack.base

    def drop_idle(self) -> None:
        """Unmaps them, with whatever a deep recursion has touched."""
        base, self.idle.value = self.idle.value, 0
        while base:
            dropped, base = base, word_at(base + _NEXT_IDLE)
            del self.by_base[dropped]

    def on_own_stack(self, action: Callable[[], Any]) -> Any:
        left = _current(self.key)  # `of_this_thread` reads it
        return self.leave(action) if left else action()

    def share_used(self) -> float:
        """Of the stack that this thread is on, by the machine code that has called Python."""
        base = _current(self.key)
        return 1 - (word_at(base) - base) / STACK_ROOM if base and word_at(base) else 0.0

    def of_this_thread(self) -> Iterator[GuestStack]:
        """Innermost first. Python's frames say which were left for the host, since each greenlet has its own."""
        if base := _current(self.key):
            yield self.by_base[base]
        frame: Any = sys._getframe()
        while frame := frame.f_back:
            if frame.f_code is Stacks.on_own_stack.__code__ and (base := frame.f_locals.get("left")):
                yield self.by_base[base]
