"""Operations on a whole vector that run at the speed of C before anything is compiled, and keep its storage."""

from __future__ import annotations

from array import array
from itertools import compress

from interp.framework.arrays import FloatArray, IntArray, new_ints
from interp.framework.directives import INTERPRETING, fits_word, inline
from interp.framework.nodes import ConditionProfile
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.errors import DataflowError, Warned
from interp.values.text import Rope, flatten
from interp.values.vectors import FloatVector, IntVector, ObjectVector, Vector, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


def stored_like(model: Vector, values: Iterable[Any]) -> Vector:
    """A vector of some of `model`'s elements, in the same kind of storage."""
    items = values if type(values) is list else list(values)
    if type(model) is IntVector or type(model) is FloatVector:
        unboxed: Any = array(model.items.typecode, items)
        return type(model)(unboxed, 0, len(items))
    return ObjectVector(items, 0, len(items))


def plain(value: Any) -> Any:
    """An element without its warnings, and flattened if it is a rope."""
    if type(value) is Warned:
        value = value.value
    return flatten(value) if type(value) is Rope else value


def plain_values(vector: Vector) -> tuple[Any, set[type]]:
    """The elements, each made `plain`, and their classes."""
    values = vector.values()
    if type(vector) is IntVector or type(vector) is FloatVector:
        return values, {int if type(vector) is IntVector else float}
    classes = set(map(type, values))
    if Rope in classes or Warned in classes:
        values = [plain(value) for value in values]
        classes = set(map(type, values))
    return values, classes


@builtin
def repeat(world: World, length: int, item: object) -> object:
    try:
        if type(item) is int and fits_word(item):
            return IntVector(IntArray("q", (item,)) * length, 0, length)
        if type(item) is float:
            return FloatVector(FloatArray("d", (item,)) * length, 0, length)
        return ObjectVector([item] * length, 0, length)
    except (MemoryError, OverflowError):
        return _too_long(world, length)


def _too_long(world: World, length: int) -> object:
    message = f"A vector of {length} elements does not fit in memory."
    return world.error("Errors.Illegal_Argument.Illegal_Argument.Error", message, None)


@builtin
@inline
def progression(world: World, small: ConditionProfile, start: int, step: int, length: int) -> object:
    """`length` integers, `step` apart."""
    is_small = small.test(length < 1 << 24 and fits_word(start) and fits_word(start + step * length))
    if INTERPRETING or not is_small:
        return _progression_in_c(world, start, step, length)
    items = new_ints(length)
    index = 0
    while index < length:
        items[index] = start + index * step
        index += 1
    return IntVector(items, 0, length)


def _progression_in_c(world: World, start: int, step: int, length: int) -> object:
    numbers = range(start, start + step * length, step)
    try:
        if not (fits_word(start) and fits_word(numbers.stop)):
            return vector_of(numbers)
        items = new_ints(length)
    except (MemoryError, OverflowError):
        return _too_long(world, length)
    # An array is made faster from a list than from an iterator, and short lists keep the peak of memory low.
    for at in range(0, length, 4096):
        items[at : at + 4096] = IntArray("q", list(numbers[at : at + 4096]))
    return IntVector(items, 0, length)


@builtin
def reverse(vector: Vector) -> object:
    return type(vector)(vector.values()[::-1], 0, vector.length)


@builtin
def pick(vector: Vector, indices: Vector) -> object:
    return stored_like(vector, map(vector.values().__getitem__, indices.values()))


@builtin
def omit(vector: Vector, indices: Vector) -> object:
    kept = bytearray(b"\1") * vector.length
    for index in indices.values():
        kept[index] = 0
    return stored_like(vector, compress(vector.values(), kept))


@builtin
def shuffled_indices(draws: Vector) -> object:
    """The first steps of a Fisher-Yates shuffle of all indices, where step `i` swaps `i` with `draws[i]`."""
    moved: dict[int, int] = {}
    chosen = []
    for step, draw in enumerate(draws.values()):
        chosen.append(moved.get(draw, draw))
        moved[draw] = moved.get(step, step)
    return vector_of(chosen)


@builtin
def distinct(vector: Vector, keys: Vector) -> object:
    """The first element with each key, or None unless Python's `==` on the keys is Enso's."""
    values, classes = plain_values(keys)
    if not (classes <= {int} or (classes == {str} and all(map(str.isascii, values)))):
        return None
    if keys is vector:
        return stored_like(vector, dict.fromkeys(values))
    firsts: dict[object, object] = {}
    for key, element in zip(values, vector.values(), strict=True):
        firsts.setdefault(key, element)
    return stored_like(vector, firsts.values())


@builtin
def join(world: World, vector: Vector, separator: str, prefix: str, suffix: str) -> object:
    try:
        return prefix + separator.join(vector.values()) + suffix
    except TypeError:
        texts = plain_values(vector)[0]
    for text in texts:
        if type(text) is DataflowError:
            return text
        if type(text) is not str:
            comment = "expected each element to join to be {exp}, but got {got}"
            raise world.panic("Errors.Common.Type_Error.Error", world.type_of(str), text, comment)
    return prefix + separator.join(texts) + suffix


@builtin
def texts(world: World, vector: Vector) -> object:
    """The `to_text` of each element."""
    from interp.builtins.printing import show

    if type(vector) is IntVector:
        return ObjectVector(list(map(str, vector.values())), 0, vector.length)
    return ObjectVector([show(world, plain(item)) for item in vector.values()], 0, vector.length)
