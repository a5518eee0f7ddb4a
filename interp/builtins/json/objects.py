"""JSON objects, and the passage between Enso values and the plain data that `json` works on.

Plain data is made of dictionaries, lists, texts, numbers, booleans and None. A `JS_Object` holds nothing else,
so parsing and printing one never leave C. A field becomes an Enso value when it is first read.
"""

from __future__ import annotations

from interp.builtins.printing import fields_of
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.errors import DataflowError, Warned
from interp.values.text import Rope, flatten
from interp.values.types import Atom, Type
from interp.values.vectors import FloatVector, IntVector, Vector, vector_of, vector_with

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_DEPTH = 10_000
"""`json` recurses on the C stack, so deeper data is refused before it gets there."""
TOO_DEEP = f"JSON cannot be nested more than {MAX_DEPTH} levels deep."

_LARGEST_EXACT = 2**53 - 1  # JavaScript rounds integers beyond this
_UNCHANGED = frozenset({str, float, bool, type(None)})
_TAGS = ("Date", "Time_Of_Day", "Date_Time", "Decimal", "Integer")


class Fields:
    """What a `JS_Object` holds. Its data never changes, and is nested at most `depth` deep."""

    __slots__ = ("data", "depth", "read")

    def __init__(self, data: dict[str, Any], depth: int) -> None:
        self.data = data
        self.depth = depth
        self.read: dict[str, Any] | None = None


class Refusal(Exception):
    """Carries the dataflow error that ends a conversion."""


def _depth_of(data: Any) -> int:
    depth, level = 0, [data]
    while nested := {id(item): item for item in level if type(item) in (dict, list)}:
        level = [part for item in nested.values() for part in (item.values() if type(item) is dict else item)]
        depth += 1
    return depth


def _object_class(world: World) -> Any:
    def find() -> Any:
        return type(world.atom("Data.Json.JS_Object.Value", None))

    return world.shared(Fields, find)


def revive(world: World, data: Any, depth: int) -> Any:
    """The Enso value for plain data. A tagged object, such as a date, becomes what it describes."""
    if type(data) is list:
        classes = set(map(type, data))
        if dict in classes or list in classes:
            return vector_of([revive(world, item, depth - 1) for item in data])
        return vector_with(data.copy(), classes)
    if type(data) is not dict:
        return data
    value = _object_class(world)(Fields(data, depth))
    if data.get("type") in _TAGS:
        return world.invoke(world.module("Standard.Base.Data.Json.Tagged"), "revive", value)
    return value


class Reduction:
    """Turns Enso values into plain data. `convert` is `to_js_object`, for those that JSON has no notation for."""

    def __init__(self, world: World, convert: Any) -> None:
        self.world = world
        self.convert = convert
        self.object_class = _object_class(world)
        self.depth = 1

    def reduce(self, value: Any, level: int) -> Any:
        """Reduces a value that lies within `level` arrays and objects."""
        cls = type(value)
        if cls in _UNCHANGED:
            return value
        if cls is int and -_LARGEST_EXACT <= value <= _LARGEST_EXACT:
            return value
        if cls is self.object_class:
            if level + value.f0.depth > MAX_DEPTH:
                value.f0.depth = _depth_of(value.f0.data)
            self._reach(level + value.f0.depth)
            return value.f0.data
        if isinstance(value, Vector):
            self._reach(level + 1)
            items = value.values()
            if cls is FloatVector or (cls is IntVector and items and max(max(items), -min(items)) <= _LARGEST_EXACT):
                return items.tolist()
            return [item if type(item) in _UNCHANGED else self.reduce(item, level + 1) for item in items]
        if cls is Rope:
            return flatten(value)
        if cls is Warned:
            return self.reduce(value.value, level)
        converted = self.world.call(self.convert, value)
        if type(converted) is DataflowError:
            raise Refusal(converted)
        if type(converted) is cls:
            return self.reduce(self.world.invoke(converted, "to_text"), level)
        return self.reduce(converted, level)

    def object(self, pairs: Any, initial: dict[str, Any]) -> Any:
        """A `JS_Object` with these fields added, or the first error among them."""
        try:
            for key, value in pairs:
                name = self.key(key)
                if type(value) is DataflowError:
                    return value
                initial[name] = self.reduce(value, 1)
        except Refusal as refusal:
            return refusal.args[0]
        return self.object_class(Fields(initial, self.depth))

    def key(self, key: Any) -> str:
        if type(key) is DataflowError:
            raise Refusal(key)
        if type(key) is Warned:
            key = key.value
        if type(key) is not str and type(key) is not Rope:
            raise self.refusal("The keys of a JS_Object must be texts.")
        return flatten(key) if isinstance(key, Rope) else key

    def pair(self, pair: Any) -> Any:
        if type(pair) is Warned:
            pair = pair.value
        if type(pair) is DataflowError:
            raise Refusal(pair)
        if not isinstance(pair, Vector) and self.world.find_method(
            self._type(pair), "to_vector", self.world.host.module
        ):
            return self.pair(self.world.invoke(pair, "to_vector"))
        if not isinstance(pair, Vector) or pair.length != 2:
            raise self.refusal("Each field of a JS_Object must be given as a key and a value.")
        return pair.values()

    def refusal(self, message: str) -> Refusal:
        return Refusal(self.world.illegal_argument(message))

    def _type(self, value: Any) -> Type:
        return next(self.world.chain(type(value)))

    def _reach(self, depth: int) -> None:
        if depth > self.depth:
            if depth > MAX_DEPTH:
                raise self.refusal(TOO_DEEP)
            self.depth = depth


@builtin
def from_pairs(world: World, pairs: Vector, convert: object) -> object:
    reduction = Reduction(world, convert)
    return reduction.object((reduction.pair(pair) for pair in pairs.values()), {})


@builtin
def with_field(world: World, fields: Fields, key: str, value: object, convert: object) -> object:
    reduction = Reduction(world, convert)
    reduction.depth = fields.depth
    return reduction.object([(key, value)], fields.data.copy())


@builtin
def describe(world: World, value: object, convert: object) -> object:
    """The object that stands for an atom or a type. Nothing for any other value."""
    pairs: list[tuple[str, Any]]
    if isinstance(value, Atom):
        constructor = value.constructor
        pairs = [("type", constructor.type.name), ("constructor", constructor.name)]
        pairs += zip(constructor.field_names, fields_of(world, value), strict=True)
    elif isinstance(value, Type):
        pairs = [("type", value.name)]
    else:
        return None
    return Reduction(world, convert).object(pairs, {})


@builtin
def field(world: World, fields: Fields, key: str) -> object:
    """Nothing stands both for `null` and for a missing field."""
    data = fields.data.get(key)
    if type(data) is not dict and type(data) is not list:
        return data
    if fields.read is None:
        fields.read = {}
    if key not in fields.read:
        fields.read[key] = revive(world, data, fields.depth - 1)
    return fields.read[key]


@builtin
def has_field(fields: Fields, key: str) -> bool:
    return key in fields.data


@builtin
def names(fields: Fields) -> object:
    return vector_of(list(fields.data))


@builtin
def count(fields: Fields) -> int:
    return len(fields.data)
