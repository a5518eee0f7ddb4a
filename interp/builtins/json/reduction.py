"""Turning Enso values into plain data, and so building JSON objects."""

from __future__ import annotations

from interp.builtins.json.objects import Fields, Remembered, object_allocator
from interp.builtins.printing.printer import fields_of
from interp.builtins.vectors.bulk import plain
from interp.framework.arrays import new_objects
from interp.framework.directives import apart, assume_class, boundary, inline
from interp.framework.nodes import ClassProfile, ConditionProfile
from interp.framework.records import Allocator, Record, record
from interp.nodes.primitives import Helper, builtin
from interp.nodes.sites import Place
from interp.values.errors import DataflowError, Warned
from interp.values.text import Rope
from interp.values.types import Atom, Type
from interp.values.vectors import FloatVector, IntVector, Vector, element

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_DEPTH = 10_000
TOO_DEEP = f"JSON cannot be nested more than {MAX_DEPTH} levels deep."

_LARGEST_EXACT = 2**53 - 1  # JavaScript rounds integers beyond this
_LONGEST_WALKED, _DEEPEST_WALKED = 64, 16
_UNCHANGED = frozenset({str, float, bool, type(None)})


@record
class Reduction(Record):
    """One conversion. `convert` is `to_js_object`, for the values that JSON has no notation for.

    `forms` says which classes of atoms have no `to_js_object` of their own. `depth` is the deepest nesting so far.
    `error` is the first dataflow error, after which the data is of no use.
    """

    convert: Any
    forms: Any
    error: object
    depth: int

    mutable = ("forms", "error", "depth")


def _depth_of(data: Any) -> int:
    depth, level = 0, [data]
    while nested := {id(item): item for item in level if type(item) in (dict, list, Remembered)}:
        level = [part for item in nested.values() for part in (item.values() if type(item) is dict else item)]
        depth += 1
    return depth


class Reducer(Helper):
    objects: Allocator

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.world = place.world
        self.objects = object_allocator(place.world)
        self.object_class = self.objects.cls
        self.is_object = ConditionProfile()
        self.is_vector = ConditionProfile()
        self.is_pair = ConditionProfile()
        self.is_text_key = ConditionProfile()
        self.pairs = ClassProfile()

    def reduce(self, value: Any, level: int, reduction: Reduction) -> Any:
        """The plain data for a value that lies within `level` arrays and objects."""
        if type(value) is str or type(value) is float or type(value) is bool or value is None:
            return value
        if type(value) is int and -_LARGEST_EXACT <= value <= _LARGEST_EXACT:
            return value
        if self.is_object.test(type(value) is self.object_class):
            fields = value.f0
            assume_class(fields, Fields)
            if level + fields.depth <= MAX_DEPTH:
                reduction.depth = max(reduction.depth, level + fields.depth)
                return fields.data
        if self.is_vector.test(isinstance(value, Vector) and level < _DEEPEST_WALKED):
            return _reduce_vector(self, value, level, reduction)
        return self.reduce_other(value, level, reduction)

    def add_pair(self, data: Any, pair: Any, reduction: Reduction) -> None:
        if not self.is_pair.test(isinstance(pair, Vector)):
            pair = self._as_vector(pair, reduction)
            if pair is None:
                return
        self.pairs.note(pair)
        if pair.length != 2:
            self._refuse_pair(reduction)
            return
        self.add(data, element(pair, 0), element(pair, 1), reduction)

    def add(self, data: Any, key: Any, value: Any, reduction: Reduction) -> None:
        if not self.is_text_key.test(type(key) is str):
            key = self._as_key(key, reduction)
        data[key] = self._field(value, 1, reduction)

    def _field(self, value: Any, level: int, reduction: Reduction) -> Any:
        if type(value) is not DataflowError:
            return self.reduce(value, level, reduction)
        if reduction.error is None:
            reduction.error = value
        return None

    def object(self, data: Any, reduction: Reduction) -> Any:
        """The `JS_Object` with these fields, or the first error among them."""
        return self.objects.make((Fields(data, reduction.depth),)) if reduction.error is None else reduction.error

    @boundary
    def reduce_other(self, value: Any, level: int, reduction: Reduction) -> Any:
        if reduction.error is not None:
            return None
        cls = type(value)
        if isinstance(value, Vector):
            if not self._reach(level + 1, reduction):
                return None
            items = value.values()
            if cls is FloatVector or (cls is IntVector and items and max(max(items), -min(items)) <= _LARGEST_EXACT):
                return items.tolist()
            return [item if type(item) in _UNCHANGED else self.reduce(item, level + 1, reduction) for item in items]
        if cls is self.object_class:  # its `depth` is only a bound
            return value.f0.data if self._reach(level + _depth_of(value.f0.data), reduction) else None
        if cls is Rope or cls is Warned:
            return self.reduce(plain(value), level, reduction)
        if isinstance(value, Atom) and self._has_default_form(cls, reduction):
            return self.atom(value, level, reduction)
        converted = self.world.call(reduction.convert, value)
        if type(converted) is DataflowError:
            reduction.error = converted
            return None
        return self.reduce(
            self.world.invoke(converted, "to_text") if type(converted) is cls else converted, level, reduction
        )

    @boundary
    def atom(self, value: Any, level: int, reduction: Reduction) -> Any:
        """The plain data for an atom's type, constructor and fields."""
        constructor = value.constructor
        data = {"type": constructor.type.name, "constructor": constructor.name}
        if self._reach(level + 1, reduction):
            for name, field in zip(constructor.field_names, fields_of(self.world, value), strict=True):
                data[name] = field if type(field) in _UNCHANGED else self._field(field, level + 1, reduction)
        return data

    @boundary
    def _has_default_form(self, cls: Any, reduction: Reduction) -> bool:
        """Whether the type leaves `to_js_object` to `Any`, so that there is no need to call it."""
        if reduction.forms is None:
            reduction.forms = {}
        if cls not in reduction.forms:
            symbol = reduction.convert
            reduction.forms[cls] = self.world.find_method(cls.constructor.type, symbol.name, symbol.module) is None
        return reduction.forms[cls]

    @boundary
    def _reach(self, depth: int, reduction: Reduction) -> bool:
        reduction.depth = max(reduction.depth, depth)
        if depth > MAX_DEPTH:
            self._refuse(None, TOO_DEEP, reduction)
        return depth <= MAX_DEPTH

    @boundary
    def _as_key(self, key: Any, reduction: Reduction) -> Any:
        key = plain(key)
        if type(key) is not str:
            self._refuse(key, "The keys of a JS_Object must be texts.", reduction)
        return key if type(key) is str else ""

    @boundary
    def _as_vector(self, pair: Any, reduction: Reduction) -> Any:
        pair, world = plain(pair), self.world
        if type(pair) is not DataflowError and not isinstance(pair, Vector):
            if world.find_method(world.types_of(type(pair))[0], "to_vector", world.host.module):
                pair = plain(world.invoke(pair, "to_vector"))
        if isinstance(pair, Vector):
            return pair
        self._refuse_pair(reduction, pair)
        return None

    @boundary
    def _refuse_pair(self, reduction: Reduction, culprit: Any = None) -> None:
        self._refuse(culprit, "Each field of a JS_Object must be given as a key and a value.", reduction)

    @boundary
    def _refuse(self, culprit: Any, message: str, reduction: Reduction) -> None:
        if reduction.error is None:
            reduction.error = culprit if type(culprit) is DataflowError else self.world.illegal_argument(message)


@apart
@inline
def _reduce_vector(reducer: Reducer, vector: Vector, level: int, reduction: Reduction) -> Any:
    if vector.length > _LONGEST_WALKED or reduction.error is not None:
        return reducer.reduce_other(vector, level, reduction)
    reduction.depth = max(reduction.depth, level + 1)
    items, at = new_objects(vector.length), 0
    while at < len(items):
        items[at] = reducer.reduce(element(vector, at), level + 1, reduction)
        at += 1
    return items


@builtin
@inline
def from_pairs(reducer: Reducer, pairs: Vector, convert: object) -> object:
    data: Any = dict()
    reduction = Reduction(convert, None, None, 1)
    at = 0
    while at < pairs.length and reduction.error is None:
        reducer.add_pair(data, element(pairs, at), reduction)
        at += 1
    return reducer.object(data, reduction)


@builtin
@inline
def with_field(reducer: Reducer, fields: Fields, key: str, value: object, convert: object) -> object:
    data = dict.copy(fields.data)
    reduction = Reduction(convert, None, None, fields.depth)
    reducer.add(data, key, value, reduction)
    return reducer.object(data, reduction)


@builtin
def describe(reducer: Reducer, value: object, convert: object) -> object:
    """The object that stands for an atom or a type. Nothing for any other value."""
    reduction = Reduction(convert, None, None, 1)
    if isinstance(value, Type):
        return reducer.object({"type": value.name}, reduction)
    return reducer.object(reducer.atom(value, 0, reduction), reduction) if isinstance(value, Atom) else None
