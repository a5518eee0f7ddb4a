"""Arrays of fixed length that machine code indexes directly.

They are Python's own `array` and `list`, so C builtins and the buffer protocol work on them as they are.
Once compiled code can reach an array it must never be resized: growing one means copying to a new one.
"""

from __future__ import annotations

from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    IntArray = array[int]
    FloatArray = array[float]
    ObjectArray = list[Any]
else:
    _Alias = type(list[object])  # three distinct objects, so that annotations that are evaluated can be told apart
    IntArray, FloatArray, ObjectArray = _Alias(array, int), _Alias(array, float), _Alias(list, object)

ZERO_INT = array("q", (0,))
ZERO_FLOAT = array("d", (0.0,))
ONE_NONE = [None]


def new_ints(length: int, clears: bool = True) -> IntArray:
    """Zeros. Compiled code may leave the elements unset if `clears` is false: write each before reading it."""
    return ZERO_INT * length


def new_floats(length: int, clears: bool = True) -> FloatArray:
    return ZERO_FLOAT * length


def new_objects(length: int) -> ObjectArray:
    return [None] * length


NO_INTS, NO_FLOATS, NO_OBJECTS = new_ints(0), new_floats(0), new_objects(0)


def peek(items: Any, index: int) -> Any:
    """An element that will never be assigned again, at an index from 0 that is in range.

    Compiled code checks neither promise. `items` may also be a tuple; or a record whose `@inline` method `at` gives
    what indexing it does, and which compiled code calls instead.
    """
    return items[index]


def text_of(codes: IntArray, start: int, count: int) -> str:
    """The text of a range of an array, all of which are codes of ASCII."""
    return "".join(map(chr, codes[start : start + count]))


def joined(separator: str, items: Any, start: int, count: int) -> str | None:
    """A range of an array or a tuple, joined; or None if any of it is not a text."""
    try:
        return separator.join(items if count == len(items) else items[start : start + count])
    except TypeError:
        return None


def copy_items(source: Any, start: int, target: Any, at: int, count: int) -> None:
    """Copies between two arrays of one type. Both ranges lie within their arrays."""
    target[at : at + count] = source[start : start + count]
