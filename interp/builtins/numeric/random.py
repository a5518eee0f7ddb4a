"""The 48-bit linear congruential generator that `java.util.Random` specifies, so that seeded programs agree."""

from __future__ import annotations

import math
import os

from interp.builtins.printing.integers import integer_text
from interp.builtins.vectors.bulk import refusal
from interp.framework.directives import boundary, ieee_divide, inline, wrapping_multiply
from interp.framework.nodes import BranchProfile
from interp.framework.records import Record, record
from interp.nodes.primitives import Helper, builtin
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.values.capacity import SURELY_FITS
from interp.values.vectors import vector_of

_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 0xB
_MASK = 2**48 - 1
_MAX_INT = 2**31 - 1
_MAX_LONG = 2**63 - 1
_DOUBLE_UNIT = 2.0**-53


@record
class Generator(Record):
    seed: int
    spare: float  # normal deviates come in pairs: the second, or NaN once it has been used

    mutable = ("seed", "spare")


@builtin
def set_seed(generator: Generator, seed: int) -> None:
    generator.seed = (seed ^ _MULTIPLIER) & _MASK
    generator.spare = math.nan


@builtin
def unseeded() -> object:
    return Generator(int.from_bytes(os.urandom(6)), math.nan)


class Shared(Helper):
    def __init__(self, place: Place) -> None:
        self.generator = place.world.shared(Generator, unseeded)


@builtin
@inline
def shared(site: Shared) -> object:
    return site.generator


@inline
def _bits(generator: Generator, count: int) -> int:
    seed = (wrapping_multiply(generator.seed, _MULTIPLIER) & _MASK) + _INCREMENT & _MASK
    generator.seed = seed
    return seed >> 48 - count


@inline
def _below(generator: Generator, bound: int) -> int:
    """For a bound that fits 31 bits. Draws from the incomplete last round of the range are rejected."""
    drawn = _bits(generator, 31)
    if bound & bound - 1 == 0:
        return bound * drawn >> 31
    while drawn - drawn % bound + bound - 1 > _MAX_INT:
        drawn = _bits(generator, 31)
    return drawn % bound


def _long(generator: Generator) -> int:
    high, low = _bits(generator, 32), _bits(generator, 32)
    return (high << 32) + (low - 2**32 if low > _MAX_INT else low) & 2**64 - 1


def _below_any(generator: Generator, bound: int) -> int:
    if bound <= _MAX_INT:
        return _below(generator, bound)
    if bound & bound - 1 == 0:
        return _long(generator) & bound - 1
    while True:
        drawn = _long(generator) >> 1
        if drawn - drawn % bound + bound - 1 <= _MAX_LONG:
            return drawn % bound


@builtin
@inline
def integer(world: World, unusual: BranchProfile, generator: Generator, least: int, most: int) -> object:
    if least <= most and most - least < _MAX_INT:
        return least + _below(generator, most - least + 1)
    unusual.enter()
    return _wide_integer(world, generator, least, most)


@boundary
def _wide_integer(world: World, generator: Generator, least: int, most: int) -> object:
    if 0 <= most - least < _MAX_LONG:
        return least + _below_any(generator, most - least + 1)
    problem = "is empty" if most < least else "holds more than 2^63 - 1 integers"
    return world.illegal_argument(f"The range from {integer_text(least)} to {integer_text(most)} {problem}.")


@builtin
@inline
def boolean(generator: Generator) -> bool:
    return _bits(generator, 1) != 0


@builtin
@inline
def fraction(generator: Generator) -> float:
    high = _bits(generator, 26)
    return float((high << 27) + _bits(generator, 27)) * _DOUBLE_UNIT


@builtin
@inline
def normal(generator: Generator) -> float:
    """Marsaglia's polar method."""
    spare = generator.spare
    if not math.isnan(spare):
        generator.spare = math.nan
        return spare
    while True:
        x = 2.0 * fraction(generator) - 1.0
        y = 2.0 * fraction(generator) - 1.0
        square = x * x + y * y
        if square < 1.0 and square != 0.0:
            factor = math.sqrt(ieee_divide(-2.0 * math.log(square), square))
            generator.spare = y * factor
            return x * factor


@builtin
def indices(world: World, generator: Generator, bound: int, count: int) -> object:
    """The first steps of a Fisher-Yates shuffle. Only moved indices are stored, so the bound costs nothing."""
    if not 0 <= bound <= _MAX_LONG or count < 0:
        return world.illegal_argument(f"Cannot choose {integer_text(count)} indices below {integer_text(bound)}.")
    if min(bound, count) > SURELY_FITS and (error := refusal(world, min(bound, count))):
        return error
    moved: dict[int, int] = {}
    chosen = []
    for position in range(min(bound, count)):
        other = position + _below_any(generator, bound - position)
        chosen.append(moved.get(other, other))
        moved[other] = moved.pop(position, position)
    return vector_of(chosen)


@builtin
def uuid() -> str:
    from uuid import uuid4

    return str(uuid4())
