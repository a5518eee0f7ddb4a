"""Types, modules, constructors and atoms."""

from __future__ import annotations

from interp.framework.directives import Stable
from interp.framework.records import Family, Record, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar


class Type(Stable):
    """A type as a value. Each is the only instance of a Python class of its own."""

    sole: ClassVar[Any]
    module: Module
    qualified_name: str

    def __new__(cls, name: str, *_: object) -> Any:
        own: Any = type(name, (cls,), {})
        own.sole = object.__new__(own)
        return own.sole

    def __init__(self, name: str, module: Module, definition: Any) -> None:
        self.name = name
        self.module = module
        self.definition = definition
        self.qualified_name = f"{module.qualified_name}.{name}"
        self.constructors = {item.name: Constructor(self, item) for item in definition.constructors}
        self.is_singleton = not self.constructors and not definition.builtin

    def __repr__(self) -> str:
        return self.name


class Module(Type):
    """A module is a singleton type whose methods are those written with no owner."""

    def __init__(self, qualified_name: str) -> None:
        self.name = qualified_name.rpartition(".")[2]
        self.module = self
        self.definition = None
        self.qualified_name = qualified_name
        self.is_library = qualified_name.startswith("Standard.")
        self.constructors = {}
        self.is_singleton = True


class Eigentype(Type):
    """`T.type`: what `Meta.type_of` gives for a type that is not its own instance."""

    def __init__(self, name: str, instance: Type) -> None:
        self.name = name
        self.module = instance.module
        self.definition = None
        self.qualified_name = f"{instance.qualified_name}.type"
        self.constructors = {}
        self.is_singleton = False
        self.instance = instance


class Atom(Record):
    """Its fields are `f0`, `f1` and so on, in the order of `constructor.field_names`."""

    __slots__ = ()
    constructor: ClassVar[Constructor]
    hole: ClassVar[int] = -1
    """The index of a field that `Meta.atom_with_hole` left open. It holds a `LazyField`."""


@record
class Hole(Record):
    """What a field of `Meta.atom_with_hole` holds until it is filled. It passes every ascription."""


class MultiValue(Record):
    """What `A & B` gives: one field for each of `types`."""

    __slots__ = ()
    types: ClassVar[tuple[Type, ...]]


@record
class Unavailable(Record):
    """Stands for the class that a `polyglot java import` names."""

    name: str


class Constructor(Stable):
    def __init__(self, owner: Type, definition: Any) -> None:
        self.type = owner
        self.definition = definition
        self.name: str = definition.name
        self.field_names: tuple[str, ...] = definition.field_names
        self.family = Family(self.name, Atom, len(self.field_names), constructor=self)

    def __repr__(self) -> str:
        return f"{self.type.name}.{self.name}"


@record
class LazyField(Record):
    """What an atom holds for a `~` field: the thunk until it has been forced, then the value."""

    thunk: object
    value: object

    mutable = ("thunk", "value")
    may_stay_virtual = True
