"""JSON objects, and the Enso values for plain data.

A `JS_Object` holds plain data alone, so parsing and printing one never leave C. A field becomes an Enso value when it
is read.
"""

from __future__ import annotations

from interp.builtins.callbacks import Fallback
from interp.framework.arrays import new_floats, new_ints, new_objects
from interp.framework.directives import apart, assume_class, boundary, fits_word, inline
from interp.framework.nodes import ConditionProfile
from interp.framework.records import Allocator, Record, record
from interp.nodes.primitives import Helper, Suspended, builtin
from interp.nodes.sites import Place
from interp.nodes.world import BASE, World
from interp.values.types import Atom
from interp.values.vectors import FloatVector, IntVector, ObjectVector, vector_of, vector_with

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TAGS = ("Date", "Time_Of_Day", "Date_Time", "Decimal", "Integer")
_LONGEST_REMADE = 16
"""A flat array up to this long is made into a vector each time that it is read."""

_get = dict.get


@record
class Fields(Record):
    """What a `JS_Object` holds. Its data is nested at most `depth` deep, and what it stands for never changes."""

    data: Any
    depth: int

    has_identity = False


class Remembered(list):  # type: ignore[type-arg]
    """Replaces a costly array in the data once it has been read, so that reading it again is free."""

    __slots__ = ("vector",)
    vector: Any


def object_allocator(world: World) -> Allocator:
    """It has made one already, so it knows the class of all."""
    allocator = Allocator(world.type(BASE + "Data.Json.JS_Object").constructors["Value"].family)
    allocator.make((Fields(None, 0),))
    return allocator


class Reader(Helper):
    """Gives the Enso value for plain data. A tagged object, such as a date, becomes what it describes."""

    objects: Allocator

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.objects = object_allocator(place.world)
        self.is_object = ConditionProfile()
        self.is_array = ConditionProfile()
        self.is_nothing = ConditionProfile()
        self.has_type = ConditionProfile()
        self.is_short = ConditionProfile()
        self.holds_numbers = ConditionProfile()
        self.holds_objects = ConditionProfile()

    def is_missing(self, fields: Fields, key: str, value: Any) -> bool:
        return self.is_nothing.test(value is None) and key not in fields.data

    def field(self, fields: Fields, key: str) -> Any:
        """None stands both for `null` and for a missing field."""
        data = _get(fields.data, key)
        if self.is_object.test(type(data) is dict):
            return self.object(data, fields.depth - 1)
        if self.is_array.test(type(data) is list or type(data) is Remembered):
            vector = self._few_items(data, fields.depth - 1)
            return self._array_field(fields.data, key, fields.depth - 1) if vector is None else vector
        return data

    def object(self, data: Any, depth: int) -> Any:
        value = self.objects.make((Fields(data, depth),))
        tag = _get(data, "type")
        return self._described(value) if self.has_type.test(tag is not None) and tag in _TAGS else value

    def _few_items(self, data: Any, depth: int) -> Any:
        """The vector for a short array with no array in it, made without Python. None for any other array."""
        if not self.is_short.test(type(data) is list and 0 < len(data) <= _LONGEST_REMADE):
            return None
        assume_class(data, list)
        if self.holds_numbers.test(type(data[0]) is int or type(data[0]) is float):
            return _few_numbers(data)
        items = new_objects(len(data))
        at = 0
        while at < len(data):
            item = data[at]
            if self.holds_objects.test(type(item) is dict):
                if _get(item, "type") in _TAGS:
                    return None
                item = self.objects.make((Fields(item, depth - 1),))
            elif type(item) is list or type(item) is Remembered:
                return None
            items[at] = item
            at += 1
        return ObjectVector(items, 0, len(data))

    @boundary
    def _described(self, value: Any) -> Any:
        world = self.place.world
        return world.invoke(world.module("Standard.Base.Data.Json.Tagged"), "revive", value)

    @boundary
    def _array_field(self, owner: Any, key: str, depth: int) -> Any:
        data = owner[key]
        vector = self.value(data, depth)
        if type(data) is list and (len(data) > _LONGEST_REMADE or list in map(type, data)):
            remembered = Remembered(data)
            remembered.vector = vector
            owner[key] = remembered
        return vector

    @boundary
    def value(self, data: Any, depth: int) -> Any:
        if type(data) is not list:
            return self.object(data, depth) if type(data) is dict else getattr(data, "vector", data)
        classes = set(map(type, data))
        if dict in classes or list in classes or Remembered in classes:
            return vector_of([self.value(item, depth - 1) for item in data])
        return vector_with(data.copy(), classes)


@apart
@inline
def _few_numbers(data: Any) -> Any:
    """None unless they are all floats, or all integers that fit a word."""
    assume_class(data, list)
    at = 0
    if type(data[0]) is float:
        floats = new_floats(len(data))
        while at < len(data):
            item = data[at]
            if type(item) is not float:
                return None
            floats[at], at = item, at + 1
        return FloatVector(floats, 0, at)
    words = new_ints(len(data))
    while at < len(data):
        item = data[at]
        if type(item) is not int or not fits_word(item):
            return None
        words[at], at = item, at + 1
    return IntVector(words, 0, at)


def revive(world: World, data: Any, depth: int) -> Any:
    """The Enso value for plain data, from Python."""
    return world.shared(Reader, lambda: Reader(world.host)).value(data, depth)


@inline
def _fields_of(owner: Any) -> Fields:
    fields = owner.f0
    assume_class(fields, Fields)
    return fields


@builtin
@inline
def get(reader: Reader, fallback: Fallback, owner: Atom, key: str, if_missing: Suspended) -> object:
    fields = _fields_of(owner)
    value = reader.field(fields, key)
    return fallback.force(if_missing) if reader.is_missing(fields, key, value) else value


@builtin
@inline
def at(world: World, reader: Reader, owner: Atom, key: str) -> object:
    fields = _fields_of(owner)
    value = reader.field(fields, key)
    if reader.is_missing(fields, key, value):
        return world.error_of("Errors.No_Such_Key.No_Such_Key.Error", (owner, key))
    return value


@builtin
@inline
def has_field(fields: Fields, key: str) -> bool:
    return key in fields.data


@builtin
@inline
def names(fields: Fields) -> object:
    keys = list(fields.data)
    assume_class(keys, list)
    return ObjectVector(keys, 0, len(keys))


@builtin
@inline
def count(fields: Fields) -> int:
    return len(fields.data)
