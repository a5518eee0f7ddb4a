"""Turning Enso values into plain data, and so building JSON objects."""

from __future__ import annotations

from interp.builtins.callbacks import method_caller
from interp.builtins.json.objects import Fields, Remembered, object_allocator
from interp.builtins.printing import printer
from interp.builtins.vectors.bulk import plain
from interp.framework.arrays import new_objects, peek
from interp.framework.directives import apart, assume_class, boundary, inline
from interp.framework.layout import Slotted
from interp.framework.nodes import ClassProfile, ConditionProfile, InlineCache
from interp.framework.records import Allocator, Record, fields_of, record
from interp.nodes.primitives import Caller, Helper, builtin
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

_CONVERT = "to_js_object"
_LARGEST_EXACT = 2**53 - 1  # JavaScript rounds integers beyond this
_LONGEST_WALKED, _DEEPEST_WALKED = 64, 16
_UNCHANGED = frozenset({str, float, bool, type(None)})


@record
class Reduction(Record):
    """One conversion. `depth` is the deepest nesting so far. After a dataflow `error` the data is of no use."""

    error: object
    depth: int

    mutable = ("error", "depth")


class _Form(Slotted, final=True):
    """Of a class of atoms. If it `is_default`, their type leaves `to_js_object` to `Any`, which need not be called."""

    is_default: bool
    is_lazy: bool
    names: tuple[str, ...]

    def __init__(self, place: Place, cls: Any) -> None:
        world, constructor = place.world, cls.constructor
        self.cls = cls
        self.is_default = world.find_method(constructor.type, _CONVERT, place.module) is None
        self.is_lazy = cls.hole >= 0 or any([one.suspended for one in world.constructor_code(constructor).parameters])
        self.names = tuple(constructor.field_names)
        self.heading = {"type": constructor.type.name, "constructor": constructor.name}


def _depth_of(data: Any) -> int:
    depth, level = 0, [data]
    while nested := {id(item): item for item in level if type(item) in (dict, list, Remembered)}:
        level = [part for item in nested.values() for part in (item.values() if type(item) is dict else item)]
        depth += 1
    return depth


class Reducer(Helper):
    objects: Allocator
    converter: Caller
    forms: InlineCache[_Form]  # type: ignore[type-arg]

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.world = place.world
        self.converter = method_caller(place, _CONVERT)
        self.forms = InlineCache(lambda cls: _Form(place, cls))
        self.objects = object_allocator(place.world)
        self.object_class = self.objects.cls
        self.is_object = ConditionProfile()
        self.is_vector = ConditionProfile()
        self.is_atom = ConditionProfile()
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
        elif self.is_atom.test(isinstance(value, Atom) and level < _DEEPEST_WALKED):
            return _reduce_atom(self, value, level, reduction)
        elif self.is_vector.test(isinstance(value, Vector) and level < _DEEPEST_WALKED):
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
        data[key] = self.field(value, 1, reduction)

    def field(self, value: Any, level: int, reduction: Reduction) -> Any:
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
            if not self.reach(level + 1, reduction):
                return None
            items = value.values()
            if cls is FloatVector or (cls is IntVector and items and max(max(items), -min(items)) <= _LARGEST_EXACT):
                return items.tolist()
            return [item if type(item) in _UNCHANGED else self.reduce(item, level + 1, reduction) for item in items]
        if cls is self.object_class:  # its `depth` is only a bound
            return value.f0.data if self.reach(level + _depth_of(value.f0.data), reduction) else None
        if cls is Rope or cls is Warned:
            return self.reduce(plain(value), level, reduction)
        return (_reduce_atom if isinstance(value, Atom) else _reduce_converted)(self, value, level, reduction)

    @boundary
    def text_of(self, value: Any) -> Any:
        return self.world.invoke(value, "to_text")

    @boundary
    def forced_fields(self, atom: Any) -> tuple[Any, ...]:
        return tuple(printer.fields_of(self.world, atom))

    def reach(self, depth: int, reduction: Reduction) -> bool:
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


@apart
@inline
def _reduce_atom(reducer: Reducer, atom: Any, level: int, reduction: Reduction) -> Any:
    if reduction.error is not None:
        return None
    if reducer.forms[type(atom)].is_default:
        return _default_data(reducer, atom, level, reduction)
    return _reduce_converted(reducer, atom, level, reduction)


@apart
@inline
def _default_data(reducer: Reducer, atom: Any, level: int, reduction: Reduction) -> Any:
    """An atom's type, constructor and fields."""
    form = reducer.forms[type(atom)]
    data = dict.copy(form.heading)
    if reducer.reach(level + 1, reduction):
        fields = reducer.forced_fields(atom) if form.is_lazy else fields_of(form.cls, atom)
        assume_class(fields, tuple)
        at = 0
        while at < len(fields):
            data[peek(form.names, at)] = reducer.field(peek(fields, at), level + 1, reduction)
            at += 1
    return data


@apart
@inline
def _reduce_converted(reducer: Reducer, value: Any, level: int, reduction: Reduction) -> Any:
    converted = reducer.converter.call(value, ())
    if type(converted) is DataflowError:
        reduction.error = converted
        return None
    return reducer.reduce(reducer.text_of(converted) if type(converted) is type(value) else converted, level, reduction)


@builtin
@inline
def from_pairs(reducer: Reducer, pairs: Vector) -> object:
    data: Any = dict()
    reduction = Reduction(None, 1)
    at = 0
    while at < pairs.length and reduction.error is None:
        reducer.add_pair(data, element(pairs, at), reduction)
        at += 1
    return reducer.object(data, reduction)


@builtin
@inline
def with_field(reducer: Reducer, fields: Fields, key: str, value: object) -> object:
    data = dict.copy(fields.data)
    reduction = Reduction(None, fields.depth)
    reducer.add(data, key, value, reduction)
    return reducer.object(data, reduction)


@builtin
def describe(reducer: Reducer, value: object) -> object:
    """The object that stands for an atom or a type. Nothing for any other value."""
    reduction = Reduction(None, 1)
    if isinstance(value, Type):
        return reducer.object({"type": value.name}, reduction)
    return reducer.object(_default_data(reducer, value, 0, reduction), reduction) if isinstance(value, Atom) else None
