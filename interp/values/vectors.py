"""Vectors: a window on an array of 64-bit integers, of doubles, or of references.

The class of a vector is its storage strategy, so the type test that dispatches a call also settles how
elements are read. Nothing inside a window ever changes, and so slices and builders share storage freely.
`has_count` is true of the vectors that `+` may extend in place: see `interp.builtins.vectors.growth`.
A vector with an element that has warnings is always wrapped in a `Warned` that has them all.
"""

from __future__ import annotations

from array import array

from interp.framework.arrays import FloatArray, IntArray, ObjectArray, peek
from interp.framework.directives import assume_class, assume_unlike, inline, wrapping_add
from interp.framework.records import Count, Family, Record, record
from interp.values.errors import Warned, join_warnings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


class Vector(Record):
    __slots__ = ()
    is_flat = True
    type_name = "Standard.Base.Data.Vector.Vector"

    if TYPE_CHECKING:
        items: Any
        start: int
        length: int

    def values(self) -> Any:
        """The elements as a Python sequence, which must not be changed."""
        if self.length == len(self.items):
            return self.items
        return self.items[self.start : self.start + self.length]


@record
class IntVector(Vector):
    items: IntArray
    start: Count
    length: Count
    has_count: bool = False


@record
class FloatVector(Vector):
    items: FloatArray
    start: Count
    length: Count
    has_count: bool = False


@record
class ObjectVector(Vector):
    items: ObjectArray
    start: Count
    length: Count
    has_count: bool = False


@record
class TupleVector(Vector):
    """A short literal that is no pair. Tuples are values to the compiler, so one that does not escape is never made."""

    items: tuple  # type: ignore[type-arg]
    start: Count
    length: Count


@record
class ProxyVector(Vector):
    """Its `items` is a Python sequence that computes an element each time it is read."""

    items: object
    start: Count
    length: Count

    def values(self) -> Any:
        return self.items[self.start : self.start + self.length]  # type: ignore[index]


@record
class Deferred(Record):
    """Elements of which only the first is known. The others are made together, when one is wanted."""

    first: object
    length: Count
    maker: Any  # `maker.make(source)` gives an `IntVector` or an `ObjectVector` that starts at 0
    source: object
    made: Any

    mutable = ("made",)
    may_stay_virtual = True

    @inline
    def at(self, index: int) -> Any:
        if index == 0:
            return self.first
        vector = self.vector() if self.made is None else self.made
        if type(vector) is IntVector:
            return peek(vector.items, index)
        assume_class(vector, ObjectVector)
        return peek(vector.items, index)

    def vector(self) -> Any:
        if self.made is None:
            self.made = self.maker.make(self.source)
        return self.made

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, place: Any) -> Any:
        return self.at(place) if type(place) is int else self.vector().values()[place]


INT_TAG, FLOAT_TAG, OTHER_TAG = range(3)
_NUMBERS = (int, float, bool)


@record
class Tagged(Record):
    """Many unboxed numbers of both kinds, among which are a few other values."""

    tags: IntArray  # which array has each element, XOR `usual`, so that the array that came first needs none written
    usual: int
    ints: IntArray  # under `OTHER_TAG`, an index into `others`
    floats: FloatArray
    others: ObjectArray  # no number or Boolean, so that arithmetic need not be compiled for them

    @inline
    def at(self, index: int) -> Any:
        tag = peek(self.tags, index) ^ self.usual
        if tag == INT_TAG:
            return peek(self.ints, index)
        if tag == FLOAT_TAG:
            return peek(self.floats, index)
        other = peek(self.others, peek(self.ints, index))
        assume_unlike(other, _NUMBERS)
        return other

    def __len__(self) -> int:
        return len(self.tags)

    def __getitem__(self, place: Any) -> Any:
        if type(place) is int:
            return self.at(place)
        from itertools import compress, count

        indices = range(len(self.tags))[place]
        items: list[Any] = (self.ints if self.usual == INT_TAG else self.floats)[place].tolist()
        for at in compress(count(), self.tags[place]):
            items[at] = self.at(indices[at])
        return items


@record
class DeferredVector(Vector):
    items: Deferred
    start: Count
    length: Count

    values = ProxyVector.values


@record
class TaggedVector(Vector):
    items: Tagged
    start: Count
    length: Count

    values = ProxyVector.values


@inline
def has_array(vector: Vector) -> bool:
    return type(vector) is IntVector or type(vector) is FloatVector or type(vector) is ObjectVector


@inline
def element(vector: Vector, index: int) -> Any:
    """For an index from 0 that is in range."""
    return peek(vector.items, wrapping_add(vector.start, index))


@inline
def _both(pair: Any) -> tuple[Any, Any]:
    return pair.f0, pair.f1


def pair_family() -> Family:
    """Literals of two elements. Each is one record, laid out as an atom is, which reads as a `TupleVector` does."""
    return Family("PairVector", Vector, 2, items=property(_both), start=0, length=2)


@record
class Array(Vector):
    """A vector under the type `Array`. It repeats the vector's window, so Python code reads both alike."""

    items: object
    start: Count
    length: Count
    vector: object

    type_name = "Standard.Base.Data.Array.Array"

    def values(self) -> Any:
        return self.vector.values()  # type: ignore[attr-defined]


def vector_of(values: Iterable[Any]) -> Any:
    """A vector in the tightest storage. A list that is passed in becomes the vector's own."""
    items = values if type(values) is list else list(values)
    return vector_with(items, set(map(type, items)))


def vector_with(items: list[Any], classes: set[type]) -> Any:
    """The same, for a caller that has the classes of the items."""
    if classes == {float}:
        return FloatVector(array("d", items), 0, len(items))
    if classes == {int}:
        try:
            return IntVector(array("q", items), 0, len(items))
        except OverflowError:
            pass
    vector = ObjectVector(items, 0, len(items))
    if Warned not in classes:
        return vector
    warnings: tuple[Any, ...] = ()
    for item in items:
        if type(item) is Warned:
            warnings = join_warnings(warnings, item.warnings) if warnings else item.warnings
    return Warned(vector, warnings)
