"""Enso values as Python sees them. A view holds the value itself, so passing it back copies nothing."""

from __future__ import annotations

import functools
from collections.abc import Iterator, KeysView, Mapping, Sequence
from types import SimpleNamespace

from interp.api import reflection
from interp.api.bridge import SHARED, Bridge
from interp.builtins.host.values import GuestObject, as_keys
from interp.builtins.printing import printer
from interp.nodes.world import BASE
from interp.values.errors import Warned
from interp.values.types import Atom, Module, Type
from interp.values.vectors import FloatVector, IntVector, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Value(GuestObject):
    """Fields, types and constructors are attributes. So are methods, which must be called even with no arguments."""

    def __init__(self, bridge: Bridge, value: Any) -> None:
        super().__init__(bridge.world, value)
        self._bridge = bridge
        self._bare: Any = value.value if type(value) is Warned else value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            return super().__getattr__(name)
        bridge, value = self._bridge, self._bare
        if not bridge.run(lambda: reflection.has_member(bridge.world, value, name, bridge.scope())):
            raise AttributeError(f"{bridge.run(self._kind)} has no member {name!r}", name=name, obj=self)
        if name[0].isupper() or (isinstance(value, Atom) and name in value.constructor.field_names):
            return bridge.sender(name)(self)
        if isinstance(value, Type):
            method = vars(self).setdefault(name, bridge.callable(value, name))
        else:
            method = functools.partial(bridge.sender(name), self)
        vars(method)["enso_method"] = self, name
        return method

    def __dir__(self) -> list[str]:
        world, value = self._bridge.world, self._bare

        def members() -> list[str]:
            scope = self._bridge.scope()
            names = reflection.possible_members(world, value, scope)
            return [name for name in names if name.isidentifier() and reflection.has_member(world, value, name, scope)]

        return self._bridge.run(members)

    def __eq__(self, other: object) -> bool:
        return self._bridge.sender("==")(self, other) if _is_beside(self, other) else NotImplemented

    def __hash__(self) -> int:
        return self._bridge.run(super().__hash__)

    def __copy__(self) -> Value:
        return self

    def __deepcopy__(self, _: object) -> Value:
        return self

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        """No context goes along, so it comes back as plain data."""
        plain = self._plain()
        if plain is self:
            raise TypeError(f"{self._bridge.run(self._kind)} cannot be pickled: it has no meaning without its Context")
        if type(plain) is dict and hasattr(type(self), "__dataclass_fields__"):
            return SimpleNamespace, (), plain
        return type(plain), (plain,)

    def _plain(self) -> Any:
        """The outermost level as a list, a `dict` or a text; or this view, if it has no data to show."""
        atom = self._bare
        if not isinstance(atom, Atom):
            return self
        if atom.constructor.type.qualified_name.startswith("Standard.") and hasattr(self, "to_vector"):
            return list(self.to_vector())
        if atom.constructor.definition.private:
            return self
        fields = {name: self._bridge.sender(name)(self) for name in atom.constructor.field_names}
        return fields or atom.constructor.name

    def __str__(self) -> str:
        return self._bridge.run(lambda: printer.show(self._bridge.world, self._bare))

    def __repr__(self) -> str:
        return self._bridge.run(lambda: printer.pretty(self._bridge.world, self._bare))

    def _kind(self) -> str:
        if isinstance(self._bare, Type):
            return f"The {'module' if isinstance(self._bare, Module) else 'type'} {self._bare.name}"
        return f"A value of type {self._bridge.world.type_of(type(self._bare))}"


def _is_beside(view: Value, other: object) -> bool:
    return isinstance(other, Value) and other._bridge is view._bridge


class Vector(Value, Sequence):
    """Equal to a list or tuple with equal elements."""

    def __len__(self) -> int:
        return self._bare.length

    def __getitem__(self, index: Any) -> Any:
        vector = self._bare
        try:
            chosen = range(vector.start, vector.start + vector.length)[index]
        except IndexError:
            raise IndexError(f"index {index} is out of range for a vector of length {vector.length}") from None
        if isinstance(chosen, int):
            return self._bridge.export(vector.items[chosen])
        if chosen.step == 1:
            return self._bridge.sender("slice")(
                self, chosen.start - vector.start, chosen.start - vector.start + len(chosen)
            )
        return [self._bridge.export(vector.items[at]) for at in chosen]

    def __iter__(self) -> Iterator[Any]:
        items = self._bare.values()
        return iter(items) if isinstance(self._bare, IntVector | FloatVector) else map(self._bridge.export, items)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, list | tuple) else super().__eq__(other)

    def __hash__(self) -> int:
        return Value.__hash__(self)

    def _plain(self) -> Any:
        return list(self)

    def __buffer__(self, flags: int = 0) -> memoryview:
        """The numbers themselves, read-only. A vector that is not stored as bare numbers is packed first."""
        vector = self._bare if isinstance(self._bare, IntVector | FloatVector) else vector_of(iter(self._bare.values()))
        if not isinstance(vector, IntVector | FloatVector):
            raise TypeError("only a vector of 64-bit integers, or of floats, has a buffer")
        return memoryview(vector.items)[vector.start : vector.start + vector.length].toreadonly()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        try:
            data: Any = self.__buffer__()
        except TypeError:
            data = list(self)
            classes = set(map(type, data))
            if dtype is None and len(classes) > 1 and classes & {str, bool}:
                dtype = object  # or NumPy would turn numbers into texts, and Booleans into numbers
        return numpy.array(data, dtype) if copy else numpy.asarray(data, dtype)


class Dictionary(Value, Mapping):
    """It passes for a `dict`, as pandas reads any other mapping as a list of its keys."""

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return dict

    def __new__(cls, *arguments: Any) -> Any:
        """`type(mapping)(pairs)` is how `dataclasses.asdict` and others copy a `dict`."""
        return dict(*arguments) if len(arguments) < 2 else object.__new__(cls)

    def __len__(self) -> int:
        return self._bare.size

    def __iter__(self) -> Iterator[Any]:
        return map(self._bridge.export, self._bridge.run(self._bare.keys))

    def __getitem__(self, key: Any) -> Any:
        if not self._bridge.sender("contains_key")(self, key):
            raise KeyError(key)
        return self._bridge.sender("get")(self, key)

    def keys(self) -> KeysView[Any]:
        """`dict` calls this, and would merge the keys `1` and `True`."""
        if "_has_distinct_keys" not in vars(self):
            as_keys(self)
            self._has_distinct_keys = True
        return KeysView(self)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, dict) and not isinstance(other, Value):
            return len(self) == len(other) and all(key in self and self[key] == item for key, item in other.items())
        return Value.__eq__(self, other)

    def __hash__(self) -> int:
        return Value.__hash__(self)

    def _plain(self) -> Any:
        return dict(zip(as_keys(map(to_python, self)), self.values(), strict=True))


class JsonObject(Dictionary):
    def __len__(self) -> int:
        return self._bridge.sender("length")(self)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._bridge.sender("field_names")(self))

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            raise KeyError(key)
        return super().__getitem__(key)


def view_class(value: Any) -> type[Value]:
    if not isinstance(value, Atom):
        return Value
    constructor = value.constructor
    if constructor.type.qualified_name == BASE + "Data.Json.JS_Object":
        return JsonObject
    if constructor.definition.private or not constructor.field_names:
        return Value
    return _data_class(constructor.name, constructor.field_names)


@functools.lru_cache(1024)
def _data_class(name: str, fields: tuple[str, ...]) -> type[Value]:
    """Libraries such as pandas read a data class as a record."""
    import dataclasses
    from typing import Any

    cls = type(name, (Value,), {"__annotations__": dict.fromkeys(fields, Any), "__doc__": "An Enso atom."})
    return dataclasses.dataclass(init=False, repr=False, eq=False)(cls)


def to_python(value: Any) -> Any:
    """A deep copy as lists, dictionaries and plain values. An atom becomes a `dict` of its fields.

    What has no data to show, such as a function or a `Ref`, stays as it is.
    """
    plain = value._plain() if isinstance(value, Value) else value
    if type(plain) is dict:
        return {key: item if type(item) in SHARED else to_python(item) for key, item in plain.items()}
    if type(plain) in (list, tuple):
        return type(plain)([item if type(item) in SHARED else to_python(item) for item in plain])
    return plain
