"""Algorithms that all compiled code shares. Importing this lists them in `raw.ROUTINES`."""

from interp.jit.runtime.routines import building, fields, integers, searching  # noqa: F401
