"""Values as text."""

from __future__ import annotations

from interp.nodes.primitives import Raw, builtin
from interp.nodes.world import World
from interp.values.errors import DataflowError
from interp.values.text import Rope, flatten
from interp.values.types import Atom
from interp.values.vectors import Vector


def show(world: World, value: Raw) -> str:
    """What `IO.println` writes for a value."""
    text = value if type(value) is str else world.invoke(value, "to_text")
    return flatten(text) if type(text) is Rope else text


def display(world: World, value: Raw) -> str:
    """The short form that error messages use."""
    return show(world, world.invoke(value, "to_display_text"))


@builtin
def to_text(world: World, value: Raw) -> str:
    if value is None:
        return "Nothing"
    if type(value) is Rope:
        return flatten(value)
    if type(value) is DataflowError:
        return f"(Error: {show(world, value.payload)})"
    if isinstance(value, Vector):
        return f"[{', '.join([show(world, item) for item in value.values()])}]"
    if isinstance(value, Atom):
        parts = [value.constructor.name, *[show(world, field) for field in value.fields()]]
        return f"({' '.join(parts)})" if value.layout else parts[0]
    return str(value)
