"""Holds off Python's cycle collector while a tree or a long list is built.

Nearly everything allocated then stays alive, so collections find nothing. On a large input they would
take twice as long as the work itself.
"""

from __future__ import annotations

import gc
import os
from _thread import get_ident

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

_paused_by = 0
_host_freezes = False
"""Remembered, since counting frozen objects takes as long as there are many."""


def without_collector(action: Callable[..., T], *arguments: Any) -> T:
    """Not a context manager, since an interrupt can strike at the start of `__exit__` and leave the collector off."""
    global _paused_by
    if not gc.isenabled():
        return action(*arguments)
    try:
        _paused_by = get_ident()
        gc.disable()
        return action(*arguments)
    finally:
        _paused_by = 0
        gc.enable()


def keeping_all(action: Callable[..., T], *arguments: Any) -> T:
    """The same for a great deal of data, which then joins the oldest generation without being searched."""

    def run_and_promote() -> T:
        global _host_freezes
        result = action(*arguments)
        _host_freezes = _host_freezes or gc.get_freeze_count() > 0
        if _paused_by == get_ident() and not _host_freezes:
            try:
                gc.freeze()
            finally:
                gc.unfreeze()
        return result

    return without_collector(run_and_promote)


def _end_lost_pause() -> None:
    """The thread that would have ended it is not in the child."""
    global _paused_by
    if _paused_by not in (0, get_ident()):
        _paused_by = 0
        gc.enable()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_end_lost_pause)
