"""Other languages. Python is the host and runs; Java, JavaScript and R say that they cannot when first used."""

from __future__ import annotations

from interp.framework.directives import boundary
from interp.framework.nodes import Node
from interp.ir.absent import absent_library
from interp.nodes.primitives import find_builtin
from interp.nodes.sites import STRICT, Link, Place, Site
from interp.values.errors import DataflowError, Panic, Warned, with_warnings
from interp.values.types import Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.ir import tree
    from interp.nodes.basics import Env
    from interp.nodes.world import World

_LANGUAGES = {"js": "JavaScript", "r": "R"}


class JavaClass(Node):
    def __init__(self, world: World, placeholder: Unavailable) -> None:
        self.world = world
        self.placeholder = placeholder

    @boundary
    def execute(self, env: Env) -> Any:
        self.world.host_touches += 1
        return self.placeholder


def _screened(arguments: Env, run: Callable[[list[Any]], Any]) -> Any:
    """Calls out as a builtin is called: the first error is the result, and warnings move to the result."""
    for argument in arguments:
        if type(argument) is DataflowError:
            return argument
    result = run([argument.value if type(argument) is Warned else argument for argument in arguments])
    for argument in arguments:
        if type(argument) is Warned:
            result = with_warnings(result, argument.warnings)
    return result


def foreign_body(place: Place, body: tree.ForeignBody) -> Any:
    if body.language == "python":
        return PythonBody(place, body.code)
    return MissingLanguage(place, _LANGUAGES.get(body.language, body.language))


class MissingLanguage(Node):
    def __init__(self, place: Place, language: str) -> None:
        self.place = place
        self.language = language

    @boundary
    def execute(self, env: Env) -> Any:
        raise Panic(self.place.world.unavailable(self.language, self.place.root.name))


class PythonBody(Node):
    """The text of a `foreign python` method. It is compiled at the first call."""

    def __init__(self, place: Place, source: str) -> None:
        self.place = place
        self.source = source
        self.function: Any = None

    @boundary
    def execute(self, env: Env) -> Any:
        code = self.place.root.code  # type: ignore[attr-defined]
        if self.function is None:
            names = [parameter.name for parameter in code.parameters[code.is_static :]]
            define = find_builtin(self.place.world, "host.values.define")
            self.function = define(self.place.world, code.name, names, self.source)
        return _screened(env[code.is_static :], lambda arguments: self.function.use(self.place, None, arguments))


def foreign_link(site: Site, cls: type) -> Link | None:
    """None leaves the call to `Any`, whose methods win over a foreign object's members."""
    world, name = site.place.world, site.method
    if name is None and not site.arguments:
        return None
    if name is not None and any(world.find_method(owner, name, site.place.module) for owner in world.types_of(cls)):
        return None
    return UseJava(site) if cls is Unavailable else UsePython(site)


class ForeignLink(Link):
    def __init__(self, site: Site) -> None:
        self.place = site.place
        self.method = site.method
        self.names = tuple([argument.name for argument in site.arguments])
        self.arguments = site.plan((STRICT,) * len(site.arguments))

    @boundary
    def call(self, callee: Any, arguments: Env) -> Any:
        return _screened(arguments, lambda plain: self.run(callee, plain))

    @boundary
    def run(self, callee: Any, arguments: list[Any]) -> Any:
        raise NotImplementedError


class UseJava(ForeignLink):
    """Gives an error and not a panic, so that code which only stores the result still loads."""

    @boundary
    def run(self, callee: Any, arguments: list[Any]) -> Any:
        name = callee.name if self.method is None else f"{callee.name}.{self.method}"
        if library := absent_library(name.split(".")):
            message = f"interp does not have the library {library}, so `{name}` cannot be used."
            return DataflowError(
                self.place.world.atom("Errors.Unimplemented.Unimplemented.Error", message), (self.place,)
            )
        return DataflowError(self.place.world.unavailable("Java", name), (self.place,))


class UsePython(ForeignLink):
    @boundary
    def run(self, callee: Any, arguments: list[Any]) -> Any:
        return callee.use(self.place, self.method, arguments, self.names)
