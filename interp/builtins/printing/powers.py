"""The powers of ten that fit a word, for code that reads or writes digits."""

from __future__ import annotations

from interp.framework.arrays import peek
from interp.framework.directives import inline
from interp.values.vectors import vector_of

MOST_DIGITS = 18

_POWERS_OF_TEN = vector_of([10**places for places in range(MOST_DIGITS + 1)])


@inline
def ten_to(places: int) -> int:
    return peek(_POWERS_OF_TEN.items, places)
