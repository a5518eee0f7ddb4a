"""Which names can follow a value and a dot, found without running any Enso."""

from __future__ import annotations

from interp.modules import Loader
from interp.nodes.world import World
from interp.values.errors import Warned
from interp.values.types import Atom, Module, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def possible_members(world: World, value: Any, seen_from: Module) -> set[str]:
    """Too many names, but found without loading the modules that hold extensions. `has_member` confirms one."""
    from interp.modules.indexing import extension_candidates
    from interp.modules.resolution import Resolver

    loader = world.modules
    assert isinstance(loader, Loader)
    names = _data_members(world, value)
    for module in {seen_from, *(owner.module for owner in _owners(world, value))}:
        names.update(name for name, _ in loader.module(module.qualified_name).methods.items())
    for imported, only in loader.workspace.code(loader.find(seen_from.qualified_name)).visible:
        source = loader.find(imported)
        offered = extension_candidates(Resolver(loader.workspace, source), source)
        names.update([only] if only else [name for name, _ in offered])
    return names


def has_member(world: World, value: Any, name: str, seen_from: Module) -> bool:
    if name in _data_members(world, value):
        return True
    for owner in _owners(world, value):
        code = world.find_method(owner, name, seen_from)
        if code is not None:
            return not code.definition.private and (owner is value or owner.is_singleton or not code.is_static)
    return False


def awaits_arguments(world: World, value: Any, name: str, seen_from: Module) -> bool:
    """Whether `value.name` is a function, since the method needs more than its receiver."""
    for owner in _owners(world, value):
        if (code := world.find_method(owner, name, seen_from)) is not None:
            return any(parameter.default is None for parameter in code.parameters[1:])
    return False


def _owners(world: World, value: Any) -> list[Type]:
    if type(value) is Warned:
        return _owners(world, value.value)
    return [*([value] if isinstance(value, Type) else []), *world.types_of(type(value))]


def _data_members(world: World, value: Any) -> set[str]:
    if isinstance(value, Module):
        return set(world.modules.names(value.qualified_name))
    if isinstance(value, Type):
        return {name for name, constructor in value.constructors.items() if not constructor.definition.private}
    if isinstance(value, Atom) and not value.constructor.definition.private:
        return set(value.constructor.field_names)
    return set()
