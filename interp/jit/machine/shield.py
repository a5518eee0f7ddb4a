"""Keeps interrupts out of code that cannot survive them.

llvmlite is such code: interrupted, it frees a module twice or leaves its lock held. So is `threading.Thread.start`.
"""

from __future__ import annotations

import _thread

from interp.framework.host import Host, is_interruption

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

_STACK = 8 << 20
"""LLVM needs more than a host may have chosen for its own threads."""

_apart: set[int] = set()
"""The threads that are shielded already."""


def shielded(function: Callable[..., T]) -> Callable[..., T]:
    return lambda *arguments, **named: _run_apart(lambda: function(*arguments, **named))


def _run_apart(action: Callable[[], T]) -> T:
    """Runs `action` on a new thread, as signal handlers run on the main one alone. An interrupt waits for its end."""
    if _thread.get_ident() in _apart:
        return action()
    outcome: list[tuple[Any, BaseException | None]] = []
    (running := _thread.allocate_lock()).acquire()

    def run() -> None:
        _apart.add(_thread.get_ident())
        try:
            outcome.append((action(), None))
        except BaseException as error:
            outcome.append((None, error))
        _apart.discard(_thread.get_ident())
        running.release()

    def start_and_wait() -> None:
        usual = _thread.stack_size()  # this also resets it
        is_started = False
        try:
            _thread.stack_size(_STACK)
            is_started = True  # an interrupt can come only after the next call
            _thread.start_new_thread(run, ())
            running.acquire()
        except (RuntimeError, MemoryError) as error:
            if is_interruption(error):
                raise
            run()  # the process may start no more threads
        finally:
            _thread.stack_size(usual)
            if is_started and not outcome:
                running.acquire()

    Host.on_own_stack(start_and_wait)
    result, failure = outcome.pop()
    if failure is not None:
        raise failure
    return result
