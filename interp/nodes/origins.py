"""How another process finds what Enso's trees refer to: modules, types, code, and the nodes that are made late."""

from __future__ import annotations

from interp.framework.engine import Origins
from interp.framework.records import Family
from interp.nodes.code import Code, ConstructorCode, GuestCode, GuestRoot
from interp.nodes.primitives import Caller
from interp.nodes.sites import Link, Site
from interp.nodes.world import World
from interp.values.functions import Function, Symbol, TailCall
from interp.values.types import Constructor, Module, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.framework.calls import RootNode
    from interp.framework.engine import Way


class EnsoOrigins(Origins):
    """Every way starts from a module, and fails there if its text, or any that it reaches, has changed."""

    def __init__(self, world: World) -> None:
        self.start = self.world = world

    def of(self, value: Any) -> Way | RootNode | None:
        world = self.world
        if isinstance(value, Module):
            fingerprint = None if value in world.prompts else world.modules.fingerprint(value.qualified_name)
            return None if fingerprint is None else (unchanged_module, world, value.qualified_name, fingerprint)
        if isinstance(value, type) and issubclass(value, Type):
            return type, value.sole
        if isinstance(value, Type) and value.definition is not None:
            return type_in, world, value.module, value.name
        if type(value) is Constructor:
            return constructor_of, value.type, value.name
        if type(value) is ConstructorCode:
            return World.constructor_code, world, value.constructor
        if type(value) is GuestRoot:
            return getattr, value.code, "root"
        if type(value) is GuestCode and value.owner is not None:
            return value.owner
        if type(value) is Site:
            return value.place.root
        if hasattr(value, "generic_site"):
            return link_root, value.generic_site, value.cls
        key = world.key_of(value)
        if key is None:
            return self._of_family(value) if type(value) is Family else None
        if isinstance(value, Code) and type(key) is tuple and isinstance(key[0], Module) and type(key[2]) is str:
            return method_in, world, key
        is_symbol = type(value) is Family and value.base is Symbol
        return (symbols, world, key[2], key[1]) if is_symbol else (kept_by, world, key)

    def _of_family(self, family: Family) -> Way | RootNode | None:
        given: dict[str, Any] = family.attributes
        if "constructor" in given:
            return getattr, given["constructor"], "family"
        if family.base is Function:
            return Code.functions, given["code"], given["bound"], given["left_over"]
        if family.base is TailCall:
            return tail_calls_of, given["callee"]
        return given["code"].owner if "code" in given else None

    def of_part(self, holder: Any, name: str, value: Any) -> Way | None:
        if type(holder) is Site and name == "generic":
            return generic_call, holder, tuple(holder.plans)
        if type(holder) is Site and name == "trampoline":
            return Site.own_trampoline, holder
        if isinstance(holder, Caller) and name == "site":
            return Caller.site_for, holder, len(value.arguments)
        if name == "loops" and isinstance(holder, Link) and value:
            return Link.start_looping, holder
        if name == "calls_itself" and value:
            return GuestRoot.note_self_call, holder
        return None


def unchanged_module(world: World, name: str, fingerprint: str) -> Module | None:
    return world.module(name) if world.modules.fingerprint(name) == fingerprint else None


def type_in(world: World, module: Module, name: str) -> Type:
    return world.type(f"{module.qualified_name}.{name}")


def constructor_of(owner: Type, name: str) -> Constructor:
    return owner.constructors[name]


def method_in(world: World, key: tuple[Module, Type, str]) -> Any:
    world.find_method(key[1], key[2], key[0])
    return kept_by(world, key)


def kept_by(world: World, key: object) -> Any:
    """None if the program has yet to make it."""
    return world.shared_if_made(key)


def symbols(world: World, module: Module, name: str) -> Family:
    return world.symbol(name, module).family  # type: ignore[attr-defined]


def tail_calls_of(code: GuestCode) -> Family:
    return code.tail_calls.family


def generic_call(site: Site, plans: tuple[tuple[int, ...], ...]) -> Any:
    for modes in plans:
        site.plan(modes)
    return site.become_generic([*site.links.values()])


def link_root(site: Site, cls: type) -> RootNode:
    return generic_call(site, ()).routes[cls].entry.target.root
