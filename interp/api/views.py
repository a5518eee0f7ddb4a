"""Enso values as Python sees them. A view holds the value itself, so passing it back copies nothing."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from interp.api import reflection
from interp.api.bridge import Bridge
from interp.builtins import printing
from interp.builtins.host_values import GuestObject
from interp.values.errors import Warned
from interp.values.types import Atom, Module, Type
from interp.values.vectors import FloatVector, IntVector, vector_of


class Value(GuestObject):
    """Fields, types and constructors are attributes. So are methods, which must be called even with no arguments."""

    def __init__(self, bridge: Bridge, value: Any) -> None:
        super().__init__(bridge.world, value)
        self._bridge = bridge
        self._bare: Any = value.value if type(value) is Warned else value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        bridge, value = self._bridge, self._bare
        if not bridge.run(lambda: reflection.has_member(bridge.world, value, name, bridge.scope())):
            raise AttributeError(f"{bridge.run(self._kind)} has no member {name!r}", name=name, obj=self)
        if name[0].isupper() or (isinstance(value, Atom) and name in value.constructor.field_names):
            return bridge.sender(name)(self)
        if isinstance(value, Type):
            return vars(self).setdefault(name, bridge.callable(value, name))
        return functools.partial(bridge.sender(name), self)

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

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        raise TypeError(f"{self._bridge.run(self._kind)} is not a function")

    def __str__(self) -> str:
        return self._bridge.run(lambda: printing.show(self._bridge.world, self._bare))

    def __repr__(self) -> str:
        return self._bridge.run(lambda: printing.pretty(self._bridge.world, self._bare))

    def _kind(self) -> str:
        if isinstance(self._bare, Type):
            return f"The {'module' if isinstance(self._bare, Module) else 'type'} {self._bare.name}"
        return f"A value of type {self._bridge.world.type_of(type(self._bare))}"


def _is_beside(view: Value, other: object) -> bool:
    return isinstance(other, Value) and other._bridge is view._bridge


class Vector(Value, Sequence[Any]):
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
        return numpy.array(data, dtype) if copy else numpy.asarray(data, dtype)


class Dictionary(Value, Mapping[Any, Any]):
    def __len__(self) -> int:
        return self._bare.size

    def __iter__(self) -> Iterator[Any]:
        return map(self._bridge.export, self._bridge.run(self._bare.keys))

    def __getitem__(self, key: Any) -> Any:
        if not self._bridge.sender("contains_key")(self, key):
            raise KeyError(key)
        return self._bridge.sender("get")(self, key)

    def __eq__(self, other: object) -> bool:
        return self._equals_dict(other) if isinstance(other, dict) else Value.__eq__(self, other)

    def __hash__(self) -> int:
        return Value.__hash__(self)

    def _equals_dict(self, other: dict[Any, Any]) -> bool:
        return len(self) == len(other) and all(key in self and self[key] == item for key, item in other.items())
