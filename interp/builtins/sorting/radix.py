"""A stable radix sort of unboxed numbers. It beats Python's sort only as machine code."""

from __future__ import annotations

from array import array
from itertools import accumulate

from interp.framework.arrays import IntArray, new_ints
from interp.framework.directives import assume_class, inline
from interp.framework.loops import Loop
from interp.framework.records import Record, record
from interp.values.vectors import FloatVector, IntVector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.world import World
    from interp.values.vectors import Vector

SHORTEST = 2048
"""Below this length, adding up the buckets costs more than the sort saves."""

WORTH_COMPILING = 400_000
"""How many numbers Python sorts in about the time that compiling takes."""

_BITS = 11
_BUCKETS = 1 << _BITS
_TOP = 55
_MAGNITUDE = (1 << 63) - 1


@record
class Pass(Record):
    """Deals keys into buckets by one digit while it counts the next. Each key's origin follows it, if wanted."""

    keys: IntArray
    dealt_keys: IntArray
    origins: IntArray
    dealt_origins: IntArray
    places: IntArray
    counts: IntArray
    shift: int
    mask: int
    next_shift: int
    float_mask: int


@inline
def _rank(bits: int, float_mask: int) -> int:
    """An integer as it is, or the bits of a double as an integer of the same order. Both zeros give 0."""
    sign = (bits >> 63) & float_mask
    return (bits ^ (sign & _MAGNITUDE)) - sign


class Deal(Loop):
    """The state is the pass, an index, the first rank, and the bits in which some rank so far differs from that."""

    def __init__(self, world: World) -> None:
        super().__init__(world.host.root, None)
        self.numbers_seen = 0

    def step(self, state: tuple[Any, ...]) -> tuple[bool, tuple[Any, ...]]:
        work, index, first, varying = state
        assume_class(work, Pass)
        key = work.keys[index]
        rank = _rank(key, work.float_mask)
        bucket = (rank >> work.shift) & work.mask
        place = work.places[bucket]
        work.places[bucket] = place + 1
        work.dealt_keys[place] = key
        if len(work.origins) > 0:
            work.dealt_origins[place] = index if work.mask == 0 else work.origins[index]
        bucket = (rank >> work.next_shift) & (_BUCKETS - 1)
        work.counts[bucket] = work.counts[bucket] + 1
        index += 1
        return index < len(work.keys), (work, index, first, varying | (rank ^ first))


def sort(world: World, numbers: Vector, with_origins: bool) -> tuple[Vector, Vector] | None:
    """The sorted numbers and the index that each had, or None if there is a NaN or this is not the faster way."""
    if type(numbers) not in (IntVector, FloatVector) or numbers.length < SHORTEST:
        return None
    deal = world.shared(Deal, lambda: Deal(world))
    deal.numbers_seen += numbers.length
    if deal.numbers_seen < WORTH_COMPILING or not world.engine.has_machine_code():
        return None
    count, is_float = numbers.length, type(numbers) is FloatVector
    keys = array("q", numbers.values().tobytes())
    origins = new_ints(count if with_origins else 0)
    spares = new_ints(count), new_ints(len(origins))
    # The first pass has one bucket. It numbers the keys, counts the lowest digit, and finds which others matter.
    work = Pass(keys, spares[0], origins, spares[1], new_ints(1), new_ints(_BUCKETS), 0, 0, 0, -is_float)
    varying = deal.run((work, 0, _rank(keys[0], work.float_mask), 0))[3]
    shifts = [0] + [shift for shift in range(_BITS, _TOP + 1, _BITS) if (varying >> shift) % _BUCKETS]
    for shift, next_shift in zip(shifts, [*shifts[1:], 0], strict=True):
        arrays = work.dealt_keys, work.keys, work.dealt_origins, work.origins
        places = _places(work.counts, shift)
        work = Pass(*arrays, places, new_ints(_BUCKETS), shift, _BUCKETS - 1, next_shift, -is_float)
        deal.run((work, 0, 0, 0))
    order = IntVector(work.dealt_origins, 0, len(origins))
    if not is_float:
        return IntVector(work.dealt_keys, 0, count), order
    floats = array("d", work.dealt_keys.tobytes())
    return (FloatVector(floats, 0, count), order) if floats[0] <= floats[-1] else None  # a NaN ends up at one end


def _places(counts: IntArray, shift: int) -> IntArray:
    """Where each bucket starts. In the top digit the upper buckets hold the negative numbers, and so come first."""
    half = _BUCKETS // 2 if shift == _TOP else 0
    starts = list(accumulate((counts[half:] + counts[:half])[:-1], initial=0))
    return array("q", starts[half:] + starts[:half])
