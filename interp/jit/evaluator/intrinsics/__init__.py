"""The operations that exist twice: as Python functions, and here as residual IR."""

from interp.jit.evaluator.intrinsics import bounds, calls, numbers, objects, profiles, records, sequences, texts

__all__ = ["bounds", "calls", "numbers", "objects", "profiles", "records", "sequences", "texts"]
