"""Algorithms on texts and integers that all compiled code shares. Importing this lists them in `raw.ROUTINES`."""

from interp.jit.runtime.routines import building, integers, searching  # noqa: F401
