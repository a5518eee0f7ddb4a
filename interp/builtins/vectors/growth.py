"""Adding a few elements to a long vector, so that a fold of `all + [item]` takes linear time.

The result gets an array with room to spare, in which the cell after its window holds a *mark*. Whoever finds a mark
there may write on from it. Any later `+` on the same vector finds an element instead, and so copies. An array of
numbers is marked by a number drawn at random, which lies in no window and so cannot be known to a program.
"""

from __future__ import annotations

import os
from array import array

from interp.builtins.vectors.bulk import blank_like, element
from interp.framework.arrays import copy_items, peek
from interp.framework.directives import assume_class, boundary, fits_word, inline
from interp.framework.nodes import ConditionProfile, InlineCache, Node
from interp.framework.records import Record
from interp.nodes.primitives import Helper, builtin
from interp.nodes.sites import Place
from interp.values.functions import Marker
from interp.values.text import Rope
from interp.values.vectors import FloatVector, IntVector, ObjectVector, ProxyVector, Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_FEW = 16
_LEVELS_SEARCHED = 4
_LEAVES = (int, float, bool, str, type(None), Rope, array)

_INT_MARK = array("q", [int.from_bytes(os.urandom(8), "little", signed=True) | 1 << 62])
_FLOAT_MARK = array("d", [_INT_MARK[0] * 2.0**-900])
_OBJECT_MARK = Marker("room")


class Harmless(Node):
    """Finds values that surely do not lead to an array of references.

    Only those are written into one that a vector has already: a cycle would outlive the values of a pure program.
    """

    def __init__(self, levels: int) -> None:
        self.levels = levels
        self.rules = InlineCache(self._rule)

    def is_so(self, value: Any) -> bool:
        return self.rules[type(value)](value)

    @boundary
    def _rule(self, cls: Any) -> Callable[[Any], bool]:
        if cls in _LEAVES:
            return _always
        if self.levels > 0 and cls is tuple:
            return _Items(self.levels - 1).are_so
        if self.levels > 0 and issubclass(cls, Record) and not any(field.mutable for field in cls.layout):
            return _Fields(cls, self.levels - 1).are_so
        return _never


@inline
def _always(_: object) -> bool:
    return True


@inline
def _never(_: object) -> bool:
    return False


class _Fields(Node):
    def __init__(self, cls: Any, levels: int) -> None:
        self.read = cls.fields
        self.parts = tuple([(at, Harmless(levels)) for at, field in enumerate(cls.layout) if field.kind is object])

    def are_so(self, record: Any) -> bool:
        fields = self.read(record)
        for at, harmless in self.parts:
            if not harmless.is_so(fields[at]):
                return False
        return True


class _Items(Node):
    def __init__(self, levels: int) -> None:
        self.harmless = Harmless(levels)

    def are_so(self, items: Any) -> bool:
        assume_class(items, tuple)
        at = 0
        while at < len(items) and self.harmless.is_so(peek(items, at)):
            at += 1
        return at == len(items)


class Grower(Helper):
    def __init__(self, place: Place) -> None:
        self.is_lopsided = ConditionProfile()
        self.has_empty = ConditionProfile()
        self.fits = ConditionProfile()
        self.harmless = Harmless(_LEVELS_SEARCHED)

    def grow(self, left: Any, right: Any) -> Any:
        if self.has_empty.test(left.length == 0 or right.length == 0):
            return right if left.length == 0 else left
        if (
            type(left) is ProxyVector
            or type(left.items) is tuple
            or not self.is_lopsided.test(right.length <= _FEW <= left.length)
        ):
            return None
        at = 0
        while at < right.length:
            if not self.fits.test(self._may_join(left, element(right, at))):
                return None
            at += 1
        items, start, length = left.items, left.start, left.length + right.length
        if start + length >= len(items) or not _claim(left):
            items, start = blank_like(left, length + (length >> 2)).items, 0
            copy_items(left.items, left.start, items, 0, left.length)
        at = 0
        while at < right.length:
            items[start + left.length + at] = element(right, at)
            at += 1
        items[start + length] = _mark_for(left)
        return type(left)(items, start, length)

    def _may_join(self, vector: Vector, item: Any) -> bool:
        if type(vector) is IntVector:
            return type(item) is int and fits_word(item)
        return type(item) is float if type(vector) is FloatVector else self.harmless.is_so(item)


@inline
def _mark_for(vector: Vector) -> Any:
    if type(vector) is ObjectVector:
        return _OBJECT_MARK
    return _INT_MARK[0] if type(vector) is IntVector else _FLOAT_MARK[0]


@inline
def _claim(vector: Vector) -> bool:
    """Takes the mark after a window, if it has one. With no call between the test and the store, no thread runs."""
    items, end, mark = vector.items, vector.start + vector.length, _mark_for(vector)
    if items[end] is not mark if type(vector) is ObjectVector else items[end] != mark:
        return False
    items[end] = items[vector.start]
    return True


@builtin
@inline
def grown(grower: Grower, left: Vector, right: Vector) -> object:
    """A long vector and a short one as one; or Nothing, if they are not that or their elements do not suit."""
    return grower.grow(left, right)
