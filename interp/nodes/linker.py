"""Dispatch: which link a site needs for a class of callee."""

from __future__ import annotations

from interp.ir import tree
from interp.nodes import links, rare
from interp.nodes.code import StaticForm
from interp.nodes.links import ITSELF, NOTHING, Prefix, bind
from interp.nodes.sites import FORCE
from interp.nodes.world import ANY, BASE, BOOLEAN
from interp.values.errors import DataflowError, Warned
from interp.values.functions import Autoscoped, Failed, Function, Held, Ready, Symbol
from interp.values.types import Atom, Module, MultiValue, Type, Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.code import Code
    from interp.nodes.sites import Link, Site
    from interp.values.types import Constructor

_OWN_STATICS_FIRST = {ANY, BASE + "Nothing.Nothing", BASE + "Panic.Panic", BASE + "Warning.Warning"}
_SEE_WARNINGS = ("has_warnings", "remove_warnings", "throw_on_warning")
_PRINTED_BY_ANY = (BASE + "Data.Time.Date.Date", BASE + "Data.Time.Duration.Duration")
"""In Enso these have `to_text` from `Any`, as numbers do, so that of any other member of a multi-value comes first."""
_ERROR = BASE + "Error.Error"
_NATIVE = Type, Function, int, str
"""Asking a class for an attribute that it lacks is slow."""


def link_for(site: Site, cls: Any) -> Link:
    world, name = site.place.world, site.method
    if name is FORCE:
        if cls is Ready:
            return links.reading(site, cls, links.Attribute("value").read)
        return rare.Rethrow(site) if cls is Failed else bind(site, cls, cls.code, Prefix(cls=cls))
    if cls is Warned:
        if name in _SEE_WARNINGS:
            return rare.SeeWarnings(site, lambda inner: _has_own(site, world.type_of(inner)), _sees_warnings)
        return rare.Unwarn(site)
    if name is not None and issubclass(cls, Atom):
        return _on_instance(site, cls, name) or _missing(site, cls, name)
    if cls is Unavailable or (not issubclass(cls, _NATIVE) and getattr(cls, "is_foreign", False)):
        from interp.nodes.foreign import foreign_link

        if (link := foreign_link(site, cls)) is not None:
            return link
    if issubclass(cls, MultiValue):
        for index, member in enumerate(cls.types):
            if _has_own(site, member) and not (name == "to_text" and member.qualified_name in _PRINTED_BY_ANY):
                return rare.Forward(site, links.Attribute(f"f{index}").read)
        if name == "to_text":
            return rare.Forward(site, links.Attribute("f0").read)
    if name is None:
        return _application(site, cls)
    return (_on_type if issubclass(cls, Type) else _on_instance)(site, cls, name) or _missing(site, cls, name)


def _missing(site: Site, cls: Any, name: str) -> Link:
    if cls is DataflowError:
        return links.Propagate(site)
    if name == "from":
        return rare.Fail(site, "Invalid_Conversion_Target")
    return rare.Fail(site, "No_Such_Method", site.place.world.symbol(name, site.place.module))


def _has_own(site: Site, owner: Type | None) -> bool:
    """Whether instances of a type answer the site's call with no help from `Any`."""
    if owner is None:
        return False
    world, name = site.place.world, site.method
    if name is None:
        return owner.qualified_name == Function.type_name
    found = [world.find_method(kin, name, site.place.module) for kin in world.ancestry(owner)]
    return _has_field(owner, name) or any(code and (owner.is_singleton or not code.is_static) for code in found)


def _has_field(owner: Type, name: str) -> bool:
    return any([name in constructor.field_names for constructor in owner.constructors.values()])


def _sees_warnings(site: Site, cls: Any) -> Link:
    return _on_any(site, cls) or rare.Unwarn(site)


def _application(site: Site, cls: Any) -> Link:
    if issubclass(cls, Function):
        return bind(site, cls, cls.code, Prefix(cls=cls), cls.bound, cls.left_over)
    if cls is Held:
        return rare.Forward(site, links.Attribute("function").read)
    if cls is DataflowError or not site.arguments:
        return links.Propagate(site)
    if issubclass(cls, Symbol):
        return links.Send(site, cls)
    if issubclass(cls, Autoscoped):
        return rare.Collect(site, cls)
    return rare.NotInvokable(site)


def _on_instance(site: Site, cls: Any, name: str) -> Link | None:
    world = site.place.world
    if issubclass(cls, Atom) and name in cls.constructor.field_names:
        constructor = cls.constructor
        return links.refuse_private(site, constructor.definition, constructor.type.module, name) or links.reading(
            site, cls, field_reader(site.place, constructor, constructor.field_names.index(name), cls)
        )
    for owner in world.types_of(cls):
        code = world.find_method(owner, name, site.place.module)
        if code is not None and (owner.is_singleton or cls is type(None) or not code.is_static):
            return _method(site, cls, owner, code)
        if _has_field(owner, name):
            return rare.Fail(site, "No_Such_Field", name)
    return None


def _method(site: Site, cls: Any, owner: Type, code: Code) -> Link:
    if site.method == "to" and owner.qualified_name == ANY and site.arguments and not site.arguments[0].name:
        return rare.ConvertWith(site, owner.module)
    if site.marked and site.method in ("<|", "|>") and code.module.is_library and len(site.arguments) == 1:
        return rare.Pipe(site)
    return bind(site, cls, code, ITSELF, (0,))


def field_reader(place: Any, constructor: Constructor, index: int, cls: Any = Atom) -> Any:
    """`cls` is the layout of the atoms that will be read."""
    if index == cls.hole or place.world.constructor_code(constructor).parameters[index].suspended:
        return rare.ForceField(place, f"f{index}").read
    return links.Attribute(f"f{index}").read


def _on_any(site: Site, cls: Any) -> Link | None:
    world = site.place.world
    code = world.find_method(world.type(ANY), site.method or "", site.place.module)
    return None if code is None or code.is_static else _method(site, cls, world.type(ANY), code)


def _on_type(site: Site, cls: Any, name: str) -> Link | None:
    world, owner = site.place.world, cls.sole
    if name == "from":
        from interp.nodes.conversions import Convert

        return Convert(site, owner)
    if name in owner.constructors:
        return _member(site, cls, owner.constructors[name])
    code = world.find_method(owner, name, site.place.module)
    if code is None:
        return (isinstance(owner, Module) and _on_module(site, cls, owner)) or _on_any(site, cls)
    # Any's methods win over a type's own, so `Shape.to_text` names the type. A module keeps its own, and
    # `Error.to_text` is the one way to print any value at all, since an error is no `Any`.
    prints_anything = (owner.qualified_name, name) == (_ERROR, "to_text")
    keeps_own = owner.qualified_name in _OWN_STATICS_FIRST or isinstance(owner, Module) or prints_anything
    if not keeps_own and not (code.is_builtin and code.is_static) and (link := _on_any(site, cls)) is not None:
        return link
    if code.is_static or owner.is_singleton or (owner.qualified_name == ANY and _lacks_receiver(site, code)):
        return bind(site, cls, code, ITSELF, (0,))
    static = world.shared((StaticForm, code), lambda: StaticForm(code, owner, checked=not prints_anything))
    return bind(site, cls, static, NOTHING)


def _lacks_receiver(site: Site, code: Code) -> bool:
    required = sum(parameter.default is None for parameter in code.parameters)
    return len(site.arguments) < required and all(argument.name != "self" for argument in site.arguments)


def _on_module(site: Site, cls: Any, module: Module) -> Link | None:
    world = site.place.world
    found = world.modules.member(module.qualified_name, site.method or "")
    if found is None:
        return None
    if isinstance(found, tree.Global):
        return _member(site, cls, world.resolve(found))
    home = world.module(found[0])
    code = world.find_method(home, found[1], home)
    return None if code is None else bind(site, cls, code, Prefix(home), (0,))


def _member(site: Site, cls: Any, member: Any) -> Link:
    world = site.place.world
    if isinstance(member, Type):
        return links.Read(site, links.Fixed(world.value_of(member)).read)
    if isinstance(member, Unavailable):
        return links.Read(site, links.Fixed(member).read)
    if member.type.qualified_name == BOOLEAN:
        return links.Read(site, links.Fixed(member.name == "True").read)
    return bind(site, cls, world.constructor_code(member), NOTHING)
