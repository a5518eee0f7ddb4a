"""Operations on a whole vector that keep its storage."""

from __future__ import annotations

from array import array

from interp.framework.arrays import NO_INTS, IntArray, ObjectArray, new_floats, new_ints, new_objects, peek
from interp.framework.directives import apart, assume_class, fits_word, inline
from interp.framework.nodes import BranchProfile, ConditionProfile
from interp.nodes.primitives import builtin, bulk
from interp.nodes.world import World
from interp.values.capacity import SURELY_FITS, fits_in_memory
from interp.values.errors import Warned
from interp.values.text import Rope, flatten, is_ordinary, normalized
from interp.values.types import Atom
from interp.values.vectors import FloatVector, IntVector, ObjectVector, Vector, element, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_LONGEST_COMPARED = 16
_LONGEST_FILLED = 64
"""A longer array is worth a call into Python, which fills it in C."""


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


@inline
def blank_like(model: Vector, length: int) -> Any:
    """A vector that is filled in before anything else sees it."""
    if type(model) is IntVector:
        return IntVector(new_ints(length), 0, length)
    if type(model) is FloatVector:
        return FloatVector(new_floats(length), 0, length)
    return ObjectVector(new_objects(length), 0, length)


@apart
@inline
def copy_boxed(source: Any, start: int, target: ObjectArray, at: int, count: int) -> None:
    """`copy_items`, from the storage of any vector to an array of references."""
    assume_class(target, list)
    if count > _LONGEST_FILLED:
        _copy_many(source, start, target, at, count)
        return
    index = 0
    while index < count:
        target[at + index] = peek(source, start + index)
        index += 1


def _copy_many(source: Any, start: int, target: ObjectArray, at: int, count: int) -> None:
    target[at : at + count] = source if count == len(source) and type(source) is list else source[start : start + count]


@inline
def tightened(boxed: BranchProfile, keys: Vector) -> Vector:
    """The same elements; unboxed, if they are integers that fit a word."""
    index = 0
    while type(keys) is not IntVector and type(keys) is not FloatVector and index < keys.length:
        key = element(keys, index)
        if type(key) is not int or not fits_word(key):
            return keys
        index += 1
    if index == 0:
        return keys
    boxed.enter()
    return _unboxed(keys)


@inline
def are_simple_keys(keys: Vector) -> bool:
    """Whether all are unboxed numbers other than NaN, or all are texts that are equal only if identical.

    `simple_key` reads them.
    """
    index = 0
    while type(keys) is not IntVector and index < keys.length:
        key = element(keys, index)
        if not (key == key if type(keys) is FloatVector else type(key) is str and (key.isascii() or is_ordinary(key))):
            return False
        index += 1
    return True


@inline
def simple_key(keys: Vector, index: int) -> Any:
    key = element(keys, index)
    if type(keys) is not IntVector and type(keys) is not FloatVector:
        assume_class(key, str)
    return key


@builtin
@inline
def repeat(world: World, long: ConditionProfile, length: int, item: object) -> object:
    is_long = long.test(length > _LONGEST_FILLED)
    if is_long and length > SURELY_FITS:
        error = refusal(world, length)
        if error is not None:
            return error
    filled = 1 if is_long else length
    if type(item) is int and fits_word(item):
        return IntVector(_repeated(new_ints(filled), item, length, is_long), 0, length)
    if type(item) is float:
        return FloatVector(_repeated(new_floats(filled), item, length, is_long), 0, length)
    return ObjectVector(_repeated(new_objects(filled), item, length, is_long), 0, length)


@inline
def _repeated(items: Any, item: Any, length: int, is_long: bool) -> Any:
    index = 0
    while index < len(items):
        items[index] = item
        index += 1
    return items * length if is_long else items


def refusal(world: World, length: int) -> object:
    """The error for a vector that could never be held, or else None."""
    if fits_in_memory(8 * length):
        return None
    return too_long(world, "A vector of {} elements does not fit in memory.", length)


def too_long(world: World, message: str, length: int) -> object:
    from interp.builtins.printing.integers import integer_text

    return world.illegal_argument(message.format(integer_text(length)))


@builtin
@bulk("length")
@inline
def progression(world: World, usual: ConditionProfile, start: int, step: int, length: int) -> object:
    """`length` integers, `step` apart."""
    if not usual.test(length < SURELY_FITS and fits_word(start) and fits_word(start + step * length)):
        other = _unless_words(world, start, step, length)
        if other is not None:
            return other
    items = new_ints(length)
    index = 0
    while index < length:
        items[index] = start + index * step
        index += 1
    return IntVector(items, 0, length)


def _unless_words(world: World, start: int, step: int, length: int) -> object:
    """The error for a progression that is too long, the vector for one that needs boxes, or else None."""
    end = start + step * length
    if length > SURELY_FITS and (error := refusal(world, length)):
        return error
    return None if fits_word(start) and fits_word(end) else vector_of(range(start, end, step))


@builtin
@bulk("length")
@inline
def stepped(vector: Vector, start: int, step: int, length: int) -> object:
    """`length` elements, `step` apart. All lie in the vector."""
    return _gathered(vector, length, NO_INTS, start, step)


@inline
def _gathered(vector: Vector, length: int, order: IntArray, start: int, step: int) -> Vector:
    """The elements at `start`, `start + step` and so on; or, if there is an `order`, at the indices in those places.

    Each loop is small and has arrays of one kind, so that a stencil boxes nothing.
    """
    if type(vector) is IntVector:
        return IntVector(_copied(vector.items, vector.start, new_ints(length), order, start, step), 0, length)
    if type(vector) is FloatVector:
        return FloatVector(_copied(vector.items, vector.start, new_floats(length), order, start, step), 0, length)
    if type(vector) is ObjectVector:  # as below, but here the class of `items` is known
        return ObjectVector(_copied(vector.items, vector.start, new_objects(length), order, start, step), 0, length)
    return ObjectVector(_copied(vector.items, vector.start, new_objects(length), order, start, step), 0, length)


@inline
def _copied(items: Any, offset: int, target: Any, order: IntArray, place: int, step: int) -> Any:
    at, count, is_ordered = 0, len(target), len(order) > 0
    while at < count:
        target[at] = peek(items, offset + (order[place] if is_ordered else place))
        at += 1
        place += step
    return target


@inline
def joined_whole(possible: ConditionProfile, left: Vector, right: Vector) -> object:
    """Two vectors of references that fill their arrays, as one; or None. C counts references in one pass."""
    if type(left) is ObjectVector and type(right) is ObjectVector:
        if possible.test(left.length + right.length == len(left.items) + len(right.items)):
            items = left.items + right.items
            assume_class(items, list)
            return ObjectVector(items, 0, left.length + right.length)
    return None


@builtin
@bulk("indices")
@inline
def pick(vector: Vector, indices: Vector) -> object:
    indices = indices if type(indices) is IntVector else _unboxed(indices)
    assume_class(indices, IntVector)
    return _gathered(vector, indices.length, indices.items, indices.start, 1)


@inline
def _unboxed(indices: Vector) -> Vector:
    items, at = new_ints(indices.length), 0
    while at < indices.length:
        index = element(indices, at)
        assume_class(index, int)
        items[at] = index
        at += 1
    return IntVector(items, 0, indices.length)


@builtin
@bulk("vector")
@inline
def omit(vector: Vector, indices: Vector) -> object:
    indices = indices if type(indices) is IntVector else _unboxed(indices)
    assume_class(indices, IntVector)
    length, at = vector.length, 0
    assume_class(length, int)
    marks = new_ints(length)
    while at < indices.length:
        marks[indices.items[indices.start + at]] = 1
        at += 1
    index = count = 0
    while index < length:
        if marks[index] == 0:
            marks[count] = index
            count += 1
        index += 1
    return pick(vector, IntVector(marks, 0, count))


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
@inline
def distinct(short: ConditionProfile, boxed: BranchProfile, vector: Vector, keys: Vector) -> object:
    """The first element with each key, or None unless Python's `==` on the keys is surely Enso's."""
    if keys.length > 0 and isinstance(element(keys, 0), (Atom, Vector, float)):
        return None
    if not short.test(keys.length <= _LONGEST_COMPARED):
        return _distinct_by_hash(vector, keys)
    keys = tightened(boxed, keys)
    if not are_simple_keys(keys):
        return None
    firsts = new_ints(keys.length)
    index = count = 0
    while index < keys.length:
        earlier = 0
        while earlier < index and simple_key(keys, earlier) != simple_key(keys, index):
            earlier += 1
        if earlier == index:
            firsts[count] = index
            count += 1
        index += 1
    return pick(vector, IntVector(firsts, 0, count))


def _are_canonical(texts: Any) -> bool:
    return all(map(str.isascii, texts)) or all([normalized("NFC", text) == text for text in texts])


def _distinct_by_hash(vector: Vector, keys: Vector) -> object:
    values, classes = plain_values(keys)
    if not (classes <= {int} or classes == {str}):
        return None
    firsts: dict[object, object] = dict.fromkeys(values)
    if str in classes and not _are_canonical(firsts):
        return None
    if keys is vector:
        return stored_like(vector, firsts)
    firsts.update(zip(reversed(values), reversed(vector.values()), strict=True))
    return stored_like(vector, firsts.values())
