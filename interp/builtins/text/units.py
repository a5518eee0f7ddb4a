"""Text as code points and as UTF-16 units."""

from __future__ import annotations

import sys
from array import array
from bisect import bisect_left

from interp.builtins.text.boundaries import split_characters
from interp.builtins.text.graphemes import characters_of
from interp.builtins.vectors.bulk import plain_values
from interp.framework.arrays import new_ints, peek, text_of
from interp.framework.directives import code_point, inline
from interp.nodes.primitives import builtin, bulk
from interp.nodes.world import World
from interp.values.vectors import IntVector, Vector, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_NATIVE_UTF_16 = "utf-16-le" if sys.byteorder == "little" else "utf-16-be"


def integers(values: Iterable[int]) -> IntVector:
    items = array("q", list(values))
    return IntVector(items, 0, len(items))


@builtin
@bulk("text")
@inline
def code_points(text: str) -> object:
    items = new_ints(len(text))
    offset = 0
    while offset < len(text):
        items[offset] = code_point(text, offset)
        offset += 1
    return IntVector(items, 0, len(text))


@builtin
@bulk("points")
@inline
def from_code_points(world: World, points: Vector) -> object:
    if points.length == 1:
        point = peek(points.items, points.start)
        if type(point) is int and 0 <= point <= 0x10FFFF:
            return chr(point)
    text = ascii_text(points)
    return _from_code_points(world, points) if text is None else text


@inline
def ascii_text(numbers: Vector) -> str | None:
    """The text of some unboxed integers, if all are codes of ASCII."""
    if type(numbers) is not IntVector:
        return None
    index = bits = 0
    while index < numbers.length:
        bits |= peek(numbers.items, numbers.start + index)
        index += 1
    return text_of(numbers.items, numbers.start, numbers.length) if 0 <= bits < 128 else None


def _from_code_points(world: World, points: Vector) -> object:
    try:
        text = "".join(map(chr, plain_values(points)[0]))
    except (TypeError, ValueError, OverflowError):
        return world.illegal_argument("A code point must be an integer from 0 to 0x10FFFF.")
    return text if text.isascii() else _decoded(_encoded(text))


def _encoded(text: str) -> bytes:
    return text.encode(_NATIVE_UTF_16, "surrogatepass")


def _decoded(data: bytes) -> str:
    return data.decode(_NATIVE_UTF_16, "surrogatepass")


@builtin
@bulk("text")
@inline
def units(text: str) -> object:
    return code_points(text) if text.isascii() else _units(text)


def _units(text: str) -> object:
    return integers(array("H", _encoded(text)))


@builtin
@bulk("values")
@inline
def from_units(world: World, values: Vector) -> object:
    text = ascii_text(values)
    return _from_units(world, values) if text is None else text


def _from_units(world: World, values: Vector) -> object:
    try:
        return _decoded(array("H", list(plain_values(values)[0])).tobytes())
    except (TypeError, OverflowError):
        return world.illegal_argument("A UTF-16 unit must be an integer from 0 to 0xFFFF.")


def _wide_offsets(text: str) -> Sequence[int]:
    """The offset of each code point that takes two units."""
    if text.isascii():
        return ()
    known = characters_of(text)
    if known.wide_offsets is None:
        import re

        known.wide_offsets = array("q", [found.start() for found in re.finditer("[^\0-\uffff]", text)])
    return known.wide_offsets


def units_before(text: str, offset: int) -> int:
    return offset + bisect_left(_wide_offsets(text), offset)


def _offset_holding(text: str, unit: int) -> int:
    wide = _wide_offsets(text)
    return min(unit - bisect_left(range(len(wide)), unit, key=lambda count: wide[count] + count), len(text))


@builtin
def units_before_character(text: str, index: int) -> int:
    characters = characters_of(text)
    return units_before(text, characters.offset(max(index, 0)))


@builtin
def character_holding_unit(text: str, unit: int) -> int:
    """The index of the character that has this unit, or the length for one past the end."""
    return characters_of(text).holding(_offset_holding(text, max(unit, 0)))


@builtin
def between_units(text: str, start: int, end: int) -> str:
    start, end = max(start, 0), max(end, 0)
    first = _offset_holding(text, start)
    skipped = units_before(text, first)
    part = _encoded(text[first : _offset_holding(text, end) + 1])
    return _decoded(part[2 * (start - skipped) : 2 * max(end - skipped, 0)])


@builtin
def character_ranges(world: World, text: str) -> object:
    ranges = []
    end = 0
    for character in split_characters(text):
        start, end = end, end + len(_encoded(character)) // 2
        ranges.append(world.atom("Data.Range.Range.Between", start, end, 1))
    return vector_of(ranges)
