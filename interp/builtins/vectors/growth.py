"""Adding a few elements to a long vector, so that a fold of `all + [item]` takes linear time.

The result gets an array with room to spare, and says so in `has_count`: the last cell of such an array counts the
cells in use. The vector whose window ends there may write on. Any later `+` on the same vector finds a higher
count, and copies.
"""

from __future__ import annotations

from array import array

from interp.builtins.vectors.builder import Extender, Finisher, append_all, empty_storage
from interp.builtins.vectors.bulk import blank_like, joined_whole
from interp.framework.arrays import copy_items, peek
from interp.framework.directives import assume_class, boundary, fits_word, inline
from interp.framework.nodes import ConditionProfile, InlineCache, Node
from interp.framework.records import Count, Record, record
from interp.nodes.primitives import Helper, builtin
from interp.nodes.sites import Place
from interp.values.text import Rope
from interp.values.vectors import FloatVector, IntVector, ObjectVector, Vector, element, has_array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_FEW = 16
_LEVELS_SEARCHED = 4
_LEAVES = (int, float, bool, str, type(None), Rope, array)


@record
class _Count(Record):
    """The last cell of an array of references."""

    used: Count

    mutable = ("used",)


class Acyclic(Node):
    """Proves that a value holds no array of references, by looking a few `levels` into it.

    Only such a value is written into an array that is already in use. Any other might hold that very array, and the
    cycle would then wait for the collector.
    """

    def __init__(self, levels: int) -> None:
        self.levels = levels
        self.rules = InlineCache(self._rule)

    def cannot_form_cycle(self, value: Any) -> bool:
        return self.rules[type(value)](value)

    @boundary
    def _rule(self, cls: Any) -> Callable[[Any], bool]:
        if cls in _LEAVES:
            return _always
        if self.levels > 0 and cls is tuple:
            return _Items(self.levels - 1).cannot_form_cycle
        if self.levels > 0 and issubclass(cls, Record) and not any(field.mutable for field in cls.layout):
            return _Fields(cls, self.levels - 1).cannot_form_cycle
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
        self.parts = tuple([(at, Acyclic(levels)) for at, field in enumerate(cls.layout) if field.kind is object])

    def cannot_form_cycle(self, record: Any) -> bool:
        fields = self.read(record)
        for at, acyclic in self.parts:
            if not acyclic.cannot_form_cycle(fields[at]):
                return False
        return True


class _Items(Node):
    def __init__(self, levels: int) -> None:
        self.acyclic = Acyclic(levels)

    def cannot_form_cycle(self, items: Any) -> bool:
        assume_class(items, tuple)
        at = 0
        while at < len(items) and self.acyclic.cannot_form_cycle(peek(items, at)):
            at += 1
        return at == len(items)


class Grower(Helper):
    def __init__(self, place: Place) -> None:
        self.is_lopsided = ConditionProfile()
        self.has_empty = ConditionProfile()
        self.fits = ConditionProfile()
        self.acyclic = Acyclic(_LEVELS_SEARCHED)

    def grow(self, left: Any, right: Any) -> Any:
        """A long vector and a short one as one; or None, if they are not that or their elements do not suit."""
        if self.has_empty.test(left.length == 0 or right.length == 0):
            return right if left.length == 0 else left
        if not has_array(left) or not self.is_lopsided.test(right.length <= _FEW <= left.length):
            return None
        at = 0
        while at < right.length:
            if not self.fits.test(self._may_join(left, element(right, at))):
                return None
            at += 1
        items, start, length = left.items, left.start, left.length + right.length
        if not (left.has_count and start + length < len(items) and _claim(left, start + length)):
            items, start = blank_like(left, length + (length >> 2)).items, 0
            copy_items(left.items, left.start, items, 0, left.length)
            items[len(items) - 1] = _Count(length) if type(left) is ObjectVector else _as_number(left, length)
        at = 0
        while at < right.length:
            items[start + left.length + at] = element(right, at)
            at += 1
        return type(left)(items, start, length, True)

    def _may_join(self, vector: Vector, item: Any) -> bool:
        if type(vector) is IntVector:
            return type(item) is int and fits_word(item)
        return type(item) is float if type(vector) is FloatVector else self.acyclic.cannot_form_cycle(item)


@inline
def _as_number(vector: Vector, count: int) -> Any:
    return float(count) if type(vector) is FloatVector else count


@inline
def _claim(vector: Vector, end: int) -> bool:
    """Takes the cells from a window's end up to `end`. With no call between the test and the store, no thread runs."""
    items, last, own = vector.items, len(vector.items) - 1, vector.start + vector.length
    if type(vector) is ObjectVector:
        count = items[last]
        assume_class(count, _Count)
        if count.used != own:
            return False
        count.used = end
    else:
        number = _as_number(vector, end)
        if items[last] != own:
            return False
        items[last] = number
    return True


@builtin
@inline
def plus(
    grower: Grower, whole: ConditionProfile, extender: Extender, finisher: Finisher, left: Vector, right: Vector
) -> object:
    both = grower.grow(left, right)
    if both is None:
        both = joined_whole(whole, left, right)
    if both is not None:
        return both
    storage = empty_storage(left.length + right.length)
    append_all(extender, storage, left)
    append_all(extender, storage, right)
    return finisher.finish(storage)
