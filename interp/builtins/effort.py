"""For builtins that are a loop when compiled, and one call of C when interpreted."""

from __future__ import annotations

from interp.framework.calls import interpreted_callers

_ELEMENTS_PER_HEAT = 512
"""C handles this many boxed elements in about the time of one interpreted call."""


def note_work(elements: int) -> None:
    """Makes the calling function hotter, so that one with few calls on long inputs is compiled too."""
    if elements >= _ELEMENTS_PER_HEAT:
        for caller in interpreted_callers(None):
            caller.target.heat = max(caller.target.heat, 0) + elements // _ELEMENTS_PER_HEAT
            return
