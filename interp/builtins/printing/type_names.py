"""The name of a value's type."""

from __future__ import annotations

from interp.nodes.primitives import Raw, builtin
from interp.nodes.world import World
from interp.values.errors import Warned
from interp.values.functions import Function
from interp.values.types import Type, Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _named(world: World, value: Any) -> Type | None:
    value = value.value if type(value) is Warned else value
    return value if isinstance(value, Type) else world.type_of(type(value))


@builtin
def simple_type_name(world: World, value: Raw) -> str:
    if isinstance(value, Function) and hasattr(value.code, "constructor") and not value.bound:
        return value.code.name
    found = _named(world, value)
    return _host_name(value).rpartition(".")[2] if found is None else found.name


@builtin
def qualified_type_name(world: World, value: Raw) -> str:
    found = _named(world, value)
    return _host_name(value) if found is None else found.qualified_name


def _host_name(value: Any) -> str:
    return value.name if type(value) is Unavailable else type(getattr(value, "target", value)).__qualname__
