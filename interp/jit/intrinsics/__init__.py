"""The operations that exist twice: as Python functions, and here as residual IR."""

from interp.jit.intrinsics import calls, numbers, objects, profiles, sequences

__all__ = ["calls", "numbers", "objects", "profiles", "sequences"]
