"""What equality, order and hashing need to know of a class of values: its parts, or its comparator."""

from __future__ import annotations

from interp.framework.directives import assume_class
from interp.framework.nodes import Node
from interp.nodes.linker import field_reader
from interp.nodes.sites import Place
from interp.values.errors import Warned
from interp.values.text import Rope, flatten
from interp.values.types import Atom
from interp.values.vectors import Array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.world import World
    from interp.values.types import Module

COMPARABLE = "Standard.Base.Data.Ordering.Comparable"

MAX_DEPTH = 1000
"""How far into a value equality and hashing recurse."""

COLLECTIONS: dict[type, tuple[Any, Any]] = {}
"""The rules of equality and of hashing for a collection that is itself built on them. Its own module enters them."""


def has_comparator(world: World, cls: type, seen_from: Module | None = None) -> bool:
    """Whether a module, by default that of the value's own type, converts this class to `Comparable`."""
    owner = world.type_of(cls)
    if owner is None:
        return False
    module = seen_from or owner.module
    parts = world.parts_of(module, "Comparable")
    if not any("Comparable" in world.modules.module(part.qualified_name).conversions for part in parts):
        return False
    comparable = world.type(COMPARABLE)
    return world.find_conversion(cls, comparable, module) is not world.find_conversion(object, comparable, module)


def field_readers(place: Place, cls: type[Atom]) -> tuple[Any, ...]:
    """For each field of an atom, the function that reads it."""
    return tuple([field_reader(place, cls.constructor, index, cls) for index in range(len(cls.layout))])


class Unwrap(Node):
    """Gives what a value of one class stands for when it is compared or hashed."""

    def __init__(self, cls: type) -> None:
        self.cls = cls

    def read(self, value: Any) -> Any:
        assume_class(value, self.cls)
        if self.cls is Rope:
            text = flatten(value)
            assume_class(text, str)
            return text
        if self.cls is Warned:
            return value.value
        return value.vector if self.cls is Array else value


def is_wrapper(cls: type) -> bool:
    return cls is Rope or cls is Warned or cls is Array


def is_atom_of(cls: type, type_name: str) -> bool:
    return issubclass(cls, Atom) and cls.constructor.type.qualified_name == type_name
