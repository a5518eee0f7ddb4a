"""Dispatch: which link a site needs for a class of callee."""

from __future__ import annotations

from interp.ir import tree
from interp.nodes import links
from interp.nodes.code import StaticForm
from interp.nodes.links import ITSELF, NOTHING, bind
from interp.nodes.sites import FORCE
from interp.nodes.world import ANY, BASE
from interp.values.errors import DataflowError, Warned
from interp.values.functions import Autoscoped, Function, Held, Ready, Symbol
from interp.values.types import Atom, Module, Type, Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.sites import Link, Site
    from interp.values.types import Constructor

_OWN_STATICS_FIRST = {ANY, BASE + "Nothing.Nothing", BASE + "Panic.Panic", BASE + "Warning.Warning"}
_SEE_WARNINGS = ("has_warnings", "remove_warnings", "throw_on_warning")


def link_for(site: Site, cls: Any) -> Link:
    if site.method is FORCE:
        if cls is Ready:
            return links.Read(site, links.Attribute("value").read)
        return bind(site, cls, cls.code, cls.fields)
    if cls is Warned:
        if site.method in _SEE_WARNINGS:
            return _on_any(site, cls) or links.Unwarn(site)
        return links.Unwarn(site)
    if cls is Unavailable or getattr(cls, "is_foreign", False):
        from interp.nodes.foreign import foreign_link

        if (link := foreign_link(site, cls)) is not None:
            return link
    if site.method is None:
        return _application(site, cls)
    link = _on_type(site, cls) if issubclass(cls, Type) else _on_instance(site, cls)
    if link is not None:
        return link
    if cls is DataflowError:
        return links.Propagate(site)
    return links.Fail(site, "No_Such_Method", site.place.world.symbol(site.method, site.place.module))


def _application(site: Site, cls: Any) -> Link:
    if issubclass(cls, Function):
        return bind(site, cls, cls.code, cls.fields, cls.bound, cls.left_over)
    if cls is DataflowError or not site.arguments:
        return links.Propagate(site)
    if cls is Held:
        return links.Forward(site, links.Attribute("function").read)
    if issubclass(cls, Symbol):
        return links.Send(site, cls)
    if issubclass(cls, Autoscoped):
        return links.Collect(site, cls)
    return links.Fail(site, "Not_Invokable")


def _on_instance(site: Site, cls: Any) -> Link | None:
    world, name = site.place.world, site.method
    assert name is not None
    if issubclass(cls, Atom) and name in cls.constructor.field_names:
        return links.Read(site, field_reader(site.place, cls.constructor, cls.constructor.field_names.index(name)))
    for owner in world.chain(cls):
        code = world.find_method(owner, name, site.place.module)
        if code is not None and (owner.is_singleton or cls is type(None) or not code.is_static):
            return bind(site, cls, code, ITSELF, (0,))
        if any(name in constructor.field_names for constructor in owner.constructors.values()):
            return links.Fail(site, "No_Such_Field", name)
    return None


def field_reader(place: Any, constructor: Constructor, index: int) -> Any:
    if place.world.constructor_code(constructor).parameters[index].suspended:
        return links.ForceField(place, f"f{index}").read
    return links.Attribute(f"f{index}").read


def _on_any(site: Site, cls: Any) -> Link | None:
    world = site.place.world
    code = world.find_method(world.type(ANY), site.method or "", site.place.module)
    return None if code is None or code.is_static else bind(site, cls, code, ITSELF, (0,))


def _on_type(site: Site, cls: Any) -> Link | None:
    world, owner, name = site.place.world, cls.sole, site.method
    assert name is not None
    if name == "from":
        from interp.nodes.conversions import Convert

        return Convert(site, owner)
    if name in owner.constructors:
        return _member(site, cls, owner.constructors[name])
    code = world.find_method(owner, name, site.place.module)
    if code is None:
        return (isinstance(owner, Module) and _on_module(site, cls, owner)) or _on_any(site, cls)
    if owner.qualified_name not in _OWN_STATICS_FIRST and not (code.is_builtin and code.is_static):
        # Any's methods win over a type's own, so `Shape.to_text` names the type. A module keeps its own.
        if not isinstance(owner, Module) and (link := _on_any(site, cls)) is not None:
            return link
    if code.is_static or owner.is_singleton:
        return bind(site, cls, code, ITSELF, (0,))
    if owner.qualified_name == ANY and len(site.arguments) < sum(p.default is None for p in code.parameters):
        return bind(site, cls, code, ITSELF, (0,))
    return bind(site, cls, world.shared((StaticForm, code), lambda: StaticForm(code, owner)), NOTHING)


def _on_module(site: Site, cls: Any, module: Module) -> Link | None:
    world = site.place.world
    found = world.modules.member(module.qualified_name, site.method or "")
    if found is None:
        return None
    if isinstance(found, tree.Global):
        return _member(site, cls, world.resolve(found))
    home = world.module(found[0])
    code = world.find_method(home, found[1], home)
    return code and bind(site, cls, code, links.Given(home).read, (0,))


def _member(site: Site, cls: Any, member: Any) -> Link:
    world = site.place.world
    if isinstance(member, Type):
        return links.Read(site, links.Fixed(world.value_of(member)).read)
    return bind(site, cls, world.constructor_code(member), NOTHING)
