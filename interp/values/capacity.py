"""Whether a value could be held at all, so that one that could not is refused before any of it is made."""

from __future__ import annotations

import os

SURELY_FITS = 1 << 24
"""So many elements or code points need no check."""

_UNKNOWN_MEMORY = 1 << 40


def fits_in_memory(size: int) -> bool:
    """Whether the machine has this many bytes. A system that overcommits would grant more, and fail much later."""
    try:
        return size <= os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    except (AttributeError, ValueError, OSError):
        return size <= _UNKNOWN_MEMORY
