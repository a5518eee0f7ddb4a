"""Reading the Enso values that table operations are given, and making those that they give back."""

from __future__ import annotations

from typing import Any

from interp.builtins.printing.printer import show
from interp.nodes.world import BASE, World
from interp.values.errors import DataflowError, Warned
from interp.values.functions import Autoscoped
from interp.values.text import Rope, flatten
from interp.values.types import Atom, MultiValue, Type
from interp.values.vectors import Vector

TABLE = "Standard.Table."


class Failed(Exception):
    """Carries a dataflow error that guest code gave out of an operation."""

    def __init__(self, error: DataflowError) -> None:
        self.error = error


def plain(value: Any) -> Any:
    """A value without its warnings, and a rope as a `str`. A dataflow error ends the operation."""
    if type(value) is Warned:
        value = value.value
    if type(value) is Rope:
        return flatten(value)
    if type(value) is DataflowError:
        raise Failed(value)
    return plain(value.fields()[0]) if isinstance(value, MultiValue) else value


def items(value: Any) -> list[Any]:
    """The elements of a vector. Any other value counts as a vector of one."""
    value = plain(value)
    return [plain(item) for item in value.values()] if isinstance(value, Vector) else [value]


def type_name(value: Any) -> str | None:
    """The short name of the library type that an atom or a singleton belongs to."""
    owner = value.constructor.type if isinstance(value, Atom) else value if isinstance(value, Type) else None
    return owner.name if owner is not None and owner.qualified_name.startswith("Standard.") else None


def tag(atom: Any) -> str:
    """The name of an atom's constructor."""
    return atom.constructor.name  # type: ignore[no-any-return]


def fields(atom: Any) -> list[Any]:
    return [plain(field) for field in atom.fields()]


def field(atom: Any, name: str) -> Any:
    return plain(getattr(atom, f"f{atom.constructor.field_names.index(name)}"))


def library_type(world: World, path: str) -> Type:
    """The type at a path under `Standard.Table`, or under `Standard.Base` if the path starts with `Base.`."""
    return world.type(BASE + path[5:] if path.startswith("Base.") else TABLE + path)


def atom(world: World, path: str, *values: Any) -> Any:
    """The atom of a constructor, such as `Value_Type.Bits.Bits_16`, given all its fields."""
    owner, _, name = path.rpartition(".")
    return library_type(world, owner).constructors[name].family.make(values)


def send(world: World, receiver: Any, method: str, *arguments: Any) -> Any:
    """Calls a method of the receiver's own type."""
    return plain(world.invoke(receiver, method, *arguments))


def call_helper(world: World, method: str, *arguments: Any) -> Any:
    """Calls a method of `Internal.Callbacks`, which sees the extensions of `Standard.Base`. It may give an error."""
    result = world.invoke(library_type(world, "Internal.Callbacks.Callbacks"), method, *arguments)
    return result if type(result) is DataflowError else plain(result)


def helper(world: World, method: str, *arguments: Any) -> Any:
    """The same, but an error ends the operation."""
    return plain(call_helper(world, method, *arguments))


def text_of(world: World, value: Any) -> str:
    """`to_text`."""
    return value if type(value) is str else show(world, value)


def language_of(world: World, option: Any) -> str | None:
    """For a `Case_Sensitivity`, `Text_Ordering` or `Locale` that ignores case: the language whose rules it uses."""
    if type_name(option) == "Locale":
        return send(world, option, "language") or ""
    return language_of(world, field(option, "locale")) if tag(option).endswith("Insensitive") else None


def resolved(world: World, value: Any, path: str) -> Any:
    """`..Name` as an atom of the type at `path`, where that has such a constructor. Any other value stays as it is."""
    if not isinstance(value, Autoscoped) or value.name not in (owner := library_type(world, path)).constructors:
        return value
    return send(world, library_type(world, "Internal.Scoping.Scoping"), owner.name.lower(), value)
