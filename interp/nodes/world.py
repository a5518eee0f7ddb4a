"""One running program: its modules and types, and the finding of methods and conversions."""

from __future__ import annotations

from interp.framework.calls import RootNode
from interp.framework.directives import Stable, assume_class, inline, pure
from interp.framework.nodes import Node
from interp.framework.records import Allocator, Family
from interp.ir import tree
from interp.nodes.code import ConstructorCode, method_code
from interp.nodes.sites import Place, value_site
from interp.values.errors import DataflowError, Panic
from interp.values.functions import MISSING, Autoscoped, Cell, Ready, Symbol
from interp.values.types import Atom, Constructor, Eigentype, Module, MultiValue, Type, Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from interp.framework.engine import Engine
    from interp.ir.linking import Modules
    from interp.nodes.code import Code

BASE = "Standard.Base."
ANY, NOTHING, BOOLEAN = BASE + "Any.Any", BASE + "Nothing.Nothing", BASE + "Data.Boolean.Boolean"
NUMBER = BASE + "Data.Numbers.Number"
_TYPE_NAMES: dict[type, str] = {
    int: BASE + "Data.Numbers.Integer",
    float: BASE + "Data.Numbers.Float",
    bool: BOOLEAN,
    str: BASE + "Data.Text.Text",
    type(None): NOTHING,
}


class Prompt:
    """Modules that count as one, since they were typed one after another. The newest definition holds."""

    def __init__(self) -> None:
        self.definers: dict[str, list[Module]] = {}
        """By the name of a method or of a conversion's target, the modules that define one, newest first."""
        self.newest: Module | None = None
        """Its imports serve them all."""
        self.typed: dict[Module, tuple[str, tuple[int, int]]] = {}
        """What the user typed for each module, and by how many lines and columns the module's source has moved it."""


class World(Stable):
    def __init__(self, engine: Engine, modules: Modules) -> None:
        from interp.nodes.linker import link_for

        self.engine = engine
        engine.find_origins = self._origins
        self.modules = modules
        self.link_for = link_for
        """Ordinary dispatch."""
        self._modules: dict[str, Module] = {}
        self._allocators: dict[str, Allocator] = {}
        self._types: dict[type, tuple[Type, ...]] = {}
        self._methods: dict[tuple[Type, str, Module], Code | None] = {}
        self.paths: dict[Module, tuple[str]] = {}
        """How each location in a module starts."""
        self._shared: dict[object, Any] = {}
        self._keys: tuple[object, dict[int, object]] = None, {}
        """The inverse of `_shared`, and when it was made."""
        self.host = Place(self, self.module(BASE + "Any"), RootNode(engine, "<host>", None))
        """Where calls made from Python take place."""
        self.host_touches = 0
        """How often the program has reached for Java, JavaScript or R."""
        self.deep_origins = Cell(False)
        """Whether any thread has ever asked for errors and warnings to remember the whole stack."""
        self.at_exit: list[Callable[[], None]] = []
        self.watch: Any = None
        """Its method `dropped` is told of the errors and warnings that its `code` drops."""
        self.debugger: Callable[[Place, Any], None] | None = None
        """What a breakpoint calls, with its place and its variables."""
        self.arguments: tuple[str, ...] = ()
        """The words after the file on the command line."""
        self.prompts: dict[Module, Prompt] = {}
        self.sought: set[str] = set()
        """The methods, and the targets of conversions, that this generation has looked for."""
        self.generation = 0
        self.on_generation: list[Callable[[], None]] = []
        """Each drops some trees that are kept outside the world."""

    def _origins(self) -> Any:
        from interp.nodes.origins import EnsoOrigins

        return EnsoOrigins(self)

    def forget_dispatch(self) -> None:
        """Starts a generation: all code gets new trees as it is next called, and so looks its methods up again."""
        self.generation += 1
        self.sought.clear()
        self._methods.clear()
        self._shared = {key: kept for key, kept in self._shared.items() if not _caches_dispatch(kept)}
        for forget in self.on_generation:
            forget()

    def close(self) -> None:
        """Ends the program: runs the finalizers that are still due."""
        while self.at_exit:
            self.at_exit.pop()()

    def shared(self, key: object, make: Callable[[], Any]) -> Any:
        """The one thing that this world keeps under `key`, made at the first request."""
        if key not in self._shared:
            self._shared.setdefault(key, make())
        return self._shared[key]

    def shared_if_made(self, key: object) -> Any:
        return self._shared.get(key)

    def key_of(self, value: object) -> Any:
        """Under which `shared` keeps a value, or None."""
        if self._keys[0] != (state := (self.generation, len(self._shared))):
            self._keys = state, {id(kept): key for key, kept in reversed([*self._shared.items()])}
        return self._keys[1].get(id(value))

    def module(self, name: str) -> Module:
        return self._modules.get(name) or self._modules.setdefault(name, Module(name))

    def type(self, qualified_name: str) -> Type:
        if qualified_name in self._shared:
            return self._shared[qualified_name]
        module, _, name = qualified_name.rpartition(".")
        definition = self.modules.module(module).types[name]
        return self.shared(qualified_name, lambda: Type(name, self.module(module), definition))

    def resolve(self, reference: tree.Global) -> Any:
        """The module, type or constructor that a name stands for."""
        if isinstance(reference, tree.ModuleRef):
            return self.module(reference.module)
        if isinstance(reference, tree.TypeRef):
            return self.type(f"{reference.module}.{reference.name}")
        if isinstance(reference, tree.ConstructorRef):
            return self.type(f"{reference.module}.{reference.type}").constructors[reference.name]
        assert isinstance(reference, tree.HostRef)
        return self.shared((Unavailable, reference.name), lambda: Unavailable(reference.name))

    def value_of(self, owner: Type) -> Any:
        return None if owner.qualified_name == NOTHING and not isinstance(owner, Module) else owner

    def type_of(self, cls: Any) -> Type | None:
        """The type whose instance a value of this Python class is. Types that are no singletons have none."""
        if issubclass(cls, Atom):
            return cls.constructor.type
        if issubclass(cls, Type):
            return cls.sole if cls.sole.is_singleton else None
        if issubclass(cls, MultiValue):
            return cls.types[0]
        name = _TYPE_NAMES.get(cls) or getattr(cls, "type_name", None)
        return self.type(name) if name else None

    def types_of(self, cls: Any) -> tuple[Type, ...]:
        """The types that a value of this Python class is an instance of, nearest first."""
        if cls not in self._types:
            members = cls.types if issubclass(cls, MultiValue) else filter(None, [self.type_of(cls)])
            kin = [one for member in members for one in self.ancestry(member)]
            self._types[cls] = tuple(kin) if cls is DataflowError else (*kin, self.type(ANY))
        return self._types[cls]

    def ancestry(self, own: Type) -> tuple[Type, ...]:
        """A type and its supertypes, short of `Any`."""
        is_number = own.qualified_name in (_TYPE_NAMES[int], _TYPE_NAMES[float])
        return (own, self.type(NUMBER)) if is_number else (own,)

    def is_instance(self, cls: Any, expected: object) -> bool:
        if isinstance(expected, Eigentype):
            return cls is type(expected.instance)
        return expected in self.types_of(cls)

    def find_method(self, owner: Type, name: str, seen_from: Module) -> Code | None:
        """A method written for exactly this type, static or not."""
        key = owner, name, seen_from
        if self.prompts or key not in self._methods:  # at a prompt, more may have been defined since
            self._methods[key] = self._search_method(owner, name, seen_from)
        return self._methods[key]

    def _search_method(self, owner: Type, name: str, seen_from: Module) -> Code | None:
        for module in self._homes(name, (owner.module,), seen_from, self.modules.extenders):
            for method in self.modules.module(module.qualified_name).methods.get(name, ()):
                if self._names(method.owner, owner, module):
                    own = module if method.owner is None else owner
                    return self.shared((module, own, name), lambda: method_code(self, module, own, method))  # noqa: B023
        return None

    def definitions(self, owner: Type) -> list[tree.Method]:
        """The methods that a type's own module gives it."""
        prompt, found = self.prompts.get(owner.module), {}
        for name in prompt.definers if prompt else self.modules.module(owner.module.qualified_name).methods:
            for module in reversed(self.parts_of(owner.module, name)):
                for method in self.modules.module(module.qualified_name).methods.get(name, ()):
                    if self._names(method.owner, owner, module):
                        found[name] = method
        return list(found.values())

    def parts_of(self, module: Module, name: str) -> list[Module]:
        """Where to look for what `module` defines under a name."""
        self.sought.add(name)
        return self.prompts[module].definers.get(name, []) if module in self.prompts else [module]

    def find_conversion(self, cls: Any, target: Type, seen_from: Module) -> Code | None:
        """How to turn a value of this Python class into a `target`."""
        for source in self.types_of(cls):
            for module in self._homes(target.name, (source.module, target.module), seen_from, self.modules.converters):
                for found in self.modules.module(module.qualified_name).conversions.get(target.name, ()):
                    if self._names(found.target, target, module) and self._names(found.source, source, module):
                        return self.shared((module, target, source), lambda: method_code(self, module, target, found))  # noqa: B023
        return None

    def _homes(self, name: str, nearest: tuple[Module, ...], seen_from: Module, imported: Any) -> Iterator[Module]:
        for module in dict.fromkeys((*nearest, seen_from)):
            yield from self.parts_of(module, name)
        importer = getattr(self.prompts.get(seen_from), "newest", None) or seen_from
        yield from map(self.module, imported(importer.qualified_name, name))

    def _names(self, reference: Any, owner: Type, written_in: Module) -> bool:
        """Whether a reference stands for `owner`, decided without loading the module that it points into."""
        if reference is None:
            return self.prompts.get(owner, owner) is self.prompts.get(written_in, written_in)  # type: ignore[call-overload]
        if isinstance(reference, tree.ModuleRef):
            return isinstance(owner, Module) and reference.module == owner.qualified_name
        return (
            isinstance(reference, tree.TypeRef)
            and not isinstance(owner, Module)
            and (reference.module, reference.name) == (owner.module.qualified_name, owner.name)
        )

    def constant_default(self, parameter: tree.Parameter) -> Any:
        """A default that needs no computing is passed as any argument would be. For another, `MISSING` is."""
        default = parameter.default
        value: object = MISSING
        if isinstance(default, tree.Literal):
            value = default.value
        elif isinstance(default, tree.TypeRef):
            value = self.value_of(self.resolve(default))
        elif isinstance(default, tree.ConstructorRef) and f"{default.module}.{default.type}" == BOOLEAN:
            value = default.name == "True"
        elif isinstance(default, tree.ConstructorRef) and not (constructor := self.resolve(default)).field_names:
            value = constructor.family.make(())
        return Ready(value) if parameter.suspended and value is not MISSING else value

    def constructor_code(self, constructor: Constructor) -> ConstructorCode:
        return self.shared(constructor, lambda: ConstructorCode(self, constructor))

    def symbol(self, name: str, module: Module) -> Symbol:
        family = self.shared((Symbol, name, module), lambda: Family("Symbol", Symbol, 0, name=name, module=module))
        return family.make(())

    def autoscoped(self, name: str, argument_names: tuple[str | None, ...]) -> Family:
        return self.shared(
            (Autoscoped, name, argument_names),
            lambda: Family(name, Autoscoped, len(argument_names), name=name, argument_names=argument_names),
        )

    def atom(self, path: str, *fields: Any) -> Any:
        """An atom of the library, such as `atom("Errors.Common.Not_Invokable.Error", target)`."""
        return self.atom_of(path, fields)

    @inline
    def atom_of(self, path: str, fields: tuple[Any, ...]) -> Any:
        """`atom` in a form that compiles."""
        allocator = self._allocator(path)
        assume_class(allocator, Allocator)
        return allocator.make(fields)

    @pure
    def _allocator(self, path: str) -> Allocator:
        if path not in self._allocators:
            owner, _, name = path.rpartition(".")
            self._allocators[path] = Allocator(self.type(BASE + owner).constructors[name].family)
        return self._allocators[path]

    def error(self, path: str, *fields: Any) -> DataflowError:
        return self.error_of(path, fields)

    @inline
    def error_of(self, path: str, fields: tuple[Any, ...]) -> DataflowError:
        """`error` in a form that compiles."""
        return DataflowError(self.atom_of(path, fields), ())

    def unavailable(self, language: str, name: str) -> Any:
        """The payload that says why something of Java, JavaScript or R cannot be used."""
        self.host_touches += 1
        return self.atom("Errors.Common.Unavailable_Language.Error", language, name)

    def illegal_argument(self, message: str) -> DataflowError:
        return self.error("Errors.Illegal_Argument.Illegal_Argument.Error", message, None)

    def panic(self, path: str, *fields: Any) -> Panic:
        return Panic(self.atom(path, *fields))

    def call(self, function: Any, *arguments: Any, **named: Any) -> Any:
        """Calls an Enso function from plain Python."""
        return self._send(None, function, arguments, named)

    def invoke(self, receiver: Any, method: str, /, *arguments: Any, **named: Any) -> Any:
        """Calls a method from plain Python. Extensions are not seen."""
        return self._send(method, receiver, arguments, named)

    def _send(self, method: str | None, callee: Any, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
        names = (None,) * len(arguments) + tuple(named)
        site = self._shared.get((method, names)) or self.shared(
            (method, names), lambda: value_site(self.host, names, method=method)
        )
        return site.execute((*arguments, *named.values(), callee))


def _caches_dispatch(kept: object) -> bool:
    """A class of nodes that is made at run time may hold some."""
    return issubclass(kept if isinstance(kept, type) else type(kept), Node) or hasattr(kept, "caches_dispatch")
