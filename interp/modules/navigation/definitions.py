"""Finding the definition behind a name, through exports, renames, variables, functors and records."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from interp.modules import shapes
from interp.modules.loader import Loader
from interp.modules.navigation.bodies import INSTANCE, Mention, Translator, Variable
from interp.modules.projects import BASE, Source
from interp.modules.reduction import EMPTY, Environment, OutOfFuel, Structure, Value
from interp.modules.resolution import Resolver
from interp.modules.scopes import ModuleScope
from interp.modules.shapes import App, Argument, Definition, Leaf, Proj, Shape, Unit, Var
from interp.syntax import tree as syntax

FUEL = 100_000
_NUMBERS = f"{BASE}.Data.Numbers"


@dataclass(frozen=True)
class Spot:
    path: str  # a folder for a synthetic module, and the module's name if it has no file
    line: int
    column: int


@dataclass(frozen=True)
class Finding:
    """Where a name is defined. With several places, or with `doubt`, only run time can tell."""

    name: str
    places: tuple[Spot, ...]
    doubt: str | None  # why the name may mean something that is not among the places
    steps: int


def where(loader: Loader, module: str, line: int, column: int) -> Finding | None:
    """The definition behind the name at a position, or None if there is no name there."""
    world = World(loader, loader.find(module))
    mention = world.mention_at(line, column)
    if mention is None:
        return None
    definitions, doubts = world.follow(mention)
    places = tuple(dict.fromkeys(map(world.place, definitions)))
    return Finding(mention.name.text, places, doubts[0] if doubts else None, world.reducer.steps)


def supertypes(owner: Definition) -> list[tuple[str, str]]:
    """The module and name of a type, or of an atom's, and of those whose methods it inherits, nearest first."""
    own = owner.module, owner.path[0]
    number = [(_NUMBERS, "Number")] if owner.module == _NUMBERS and own[1] in ("Integer", "Float") else []
    return list(dict.fromkeys([own, *number, (f"{BASE}.Any", "Any")]))


class World(Resolver):
    """A resolver that also looks into methods and constructors, to answer for the names in one module."""

    def __init__(self, loader: Loader, asker: Source) -> None:
        super().__init__(loader.workspace, asker, FUEL)
        self._loader = loader
        self._asker = asker
        self._scopes: dict[Source, ModuleScope] = {}
        # How to translate each method and constructor, by its module and the place of its name.
        self._declarations: dict[Source, dict[object, Callable[[Translator], Shape]]] = {}

    @cached_property
    def mentions(self) -> list[Mention]:
        source = self._asker
        tree = self.workspace.syntax(source)
        found = list(self._mentions_in_header(source, tree))
        for node in tree.types:
            found.append(Mention(node.name, Proj(self.leaf(source.name), node.name.text), None))
        for translate in self._declared_in(source).values():
            translate(self._translator(source, found.append))
        hosts = {(line.rename or line.path[-1]).text: line.rename or line.path[-1] for line in tree.polyglot_imports}
        for mention in found.copy():
            name = mention.name
            if name.text in hosts and not mention.local and not mention.is_member:
                host = Definition(shapes.LOCAL, source.name, (name.text,), hosts[name.text].span)
                found.append(Mention(name, Leaf(host), None))
        return found

    def mention_at(self, line: int, column: int) -> Mention | None:
        return next((m for m in reversed(self.mentions) if m.name.span[:2] <= (line, column) <= m.name.span[2:]), None)

    def follow(self, mention: Mention) -> tuple[list[Definition], list[str]]:
        """What it is known to mean, and the reasons why it may mean something else."""
        doubts: list[str] = []
        self.reducer.steps = 0
        try:
            return list(self._meanings(mention, doubts)), doubts
        except (OutOfFuel, RecursionError):
            return [], ["following it leads into a recursion"]

    def receivers(self, mention: Mention) -> list[Definition | None]:
        """The modules, types and atoms that a member may be sought in. None is one that only run time knows."""
        self.reducer.steps = 0
        try:
            values = self._subjects(mention.shape, mention.variables) if isinstance(mention.shape, Proj) else ()
        except (OutOfFuel, RecursionError):
            return [None]
        return [value.definition if isinstance(value, Structure) else None for value in values]

    def _subjects(self, member: Proj, variables: Variable | None) -> Sequence[Value]:
        return self.reducer.inside(self.reducer.evaluate(member.shape, self._environment(variables))).candidates

    def _meanings(self, mention: Mention, doubts: list[str]) -> Iterator[Definition]:
        shape = mention.shape
        if mention.local or not isinstance(shape, Proj):
            yield from self._behind(self.reducer.evaluate(shape, self._environment(mention.variables)), mention.local)
            return
        for receiver in self._subjects(shape, mention.variables):
            if not isinstance(receiver, Structure) or receiver.definition is None:
                written = _written(self.reducer.read_back(receiver))
                doubts.append(f"it depends on the value of {'its receiver' if written == '...' else f'`{written}`'}")
                continue
            owner = receiver.definition
            if shape.name[0].isupper() and shape.name in receiver.term.items:  # no method, so no need to compile
                yield from self._behind(self.reducer.select(receiver, shape), None)
                continue
            modules = [self._asker.name, *self._loader.extenders(self._asker.name, shape.name)]
            declared = self._fields(owner, shape.name) or self._methods(owner, shape.name, modules)
            if shape.name in receiver.term.items or (owner.kind == shapes.MODULE and not declared):
                yield from self._behind(self.reducer.select(receiver, shape), declared[0] if declared else None)
            else:
                yield from declared or self._inherited(owner, shape.name, modules)

    def _inherited(self, owner: Definition, name: str, elsewhere: Sequence[str]) -> list[Definition]:
        for module, type_name in supertypes(owner)[1:]:
            for parent in self.definitions(Unit(f"{module}.{type_name}")):
                if found := self._methods(parent, name, elsewhere):
                    return found
        return []

    def place(self, definition: Definition) -> Spot:
        source = self.source(definition.module)
        return Spot(source.path or source.folder or source.name, *definition.span[:2])

    def unfold(self, definition: Definition) -> Shape | None:
        if definition.kind not in (shapes.METHOD, shapes.MEMBER, shapes.CONSTRUCTOR):
            return super().unfold(definition)
        source = self.source(definition.module)
        translate = self._declared_in(source).get(definition.span)
        return translate(self._translator(source)) if translate else None

    def unlisted(self, definition: Definition, name: str) -> Shape | None:
        if definition.kind == shapes.MODULE:
            return super().unlisted(definition, name)
        if name == INSTANCE:
            return shapes.atom(definition, {}) if self._constructors(definition) else Var("self")
        for method in self._methods(definition, name, []):
            takes_self = definition.kind == shapes.ATOM or not self._constructors(definition)
            first = getattr(self.unfold(method), "parameters", ())[:1]
            if takes_self and first and first[0].name == "self":
                return App(Leaf(method), (Argument(None, Var("self")),))
            return Leaf(method)
        return None

    def _behind(self, value: Value, holder: Definition | None) -> Iterator[Definition]:
        """What a value is a name for. One that was computed has no definition but its variable or field."""
        for definition in [candidate.definition for candidate in value.candidates] or [None]:
            if definition is not None and definition.kind != shapes.ATOM:
                yield definition
            elif holder is not None:
                yield holder

    def _environment(self, innermost: Variable | None) -> Environment:
        variables, environment = [], EMPTY
        while innermost is not None:
            variables.append(innermost)
            innermost = innermost.outer
        for variable in reversed(variables):
            environment = self.reducer.extend(
                environment, {variable.name: self.reducer.delay(variable.shape, environment)}
            )
        return environment

    def _types(self, owner: Definition) -> list[syntax.TypeDefinition]:
        if owner.kind == shapes.MODULE:
            return []
        return [t for t in self.workspace.syntax(self.source(owner.module)).types if t.name.text == owner.path[0]]

    def _constructors(self, owner: Definition) -> list[syntax.Constructor]:
        """All those of a type, or the one that made an atom."""
        return [c for t in self._types(owner) for c in t.constructors if owner.path[1:] in ((), (c.name.text,))]

    def _fields(self, owner: Definition, name: str) -> list[Definition]:
        constructors = self._constructors(owner) if owner.kind == shapes.ATOM else []
        fields = [field.name for c in constructors for field in c.parameters if field.name.text == name]
        return [Definition(shapes.LOCAL, owner.module, (name,), field.span) for field in fields]

    def _methods(self, owner: Definition, name: str, elsewhere: Sequence[str]) -> list[Definition]:
        """The method that dispatch finds first, in the owner's module or as an extension."""
        for node in (method for t in self._types(owner) for method in t.methods if method.name.text == name):
            return [_method(owner.module, node, shapes.MEMBER)]
        for source in (self.source(module) for module in (owner.module, *elsewhere)):
            for node in () if source.is_synthetic else self.workspace.syntax(source).methods:
                if node.owner and node.name.text == name:
                    for extended in self.definitions(self._translator(source).path(node.owner)):
                        if (extended.module, extended.path) == (owner.module, owner.path[:1]):
                            return [_method(source.name, node, shapes.MEMBER)]
        return []

    def _translator(self, source: Source, notice: Callable[[Mention], None] = lambda mention: None) -> Translator:
        if source not in self._scopes:
            self._scopes[source] = ModuleScope(self, source)
        return Translator(self, self._scopes[source], source.name, notice)

    def _declared_in(self, source: Source) -> dict[object, Callable[[Translator], Shape]]:
        if source not in self._declarations:
            tree, table = self.workspace.syntax(source), self._declarations.setdefault(source, {})

            def add(translate: Callable[..., Shape], node: Any, definition: Definition, owner: Shape | None) -> None:
                table[node.name.span] = lambda translator: translate(translator, node, definition, owner)

            for method in (*tree.methods, *tree.conversions):
                kind = shapes.MEMBER if method.owner else shapes.METHOD
                add(Translator.method, method, _method(source.name, method, kind), None)
            for declared in tree.types:
                owner = Proj(self.leaf(source.name), declared.name.text)
                for method in declared.methods:
                    add(Translator.method, method, _method(source.name, method, shapes.MEMBER), owner)
                for node in declared.constructors:
                    path = declared.name.text, node.name.text
                    add(
                        Translator.constructor,
                        node,
                        Definition(shapes.CONSTRUCTOR, source.name, path, node.name.span),
                        owner,
                    )
        return self._declarations[source]

    def _mentions_in_header(self, source: Source, tree: syntax.Module) -> Iterator[Mention]:
        lines: list[syntax.Import | syntax.Export] = [*tree.imports, *tree.exports]
        for line in lines:
            texts = [name.text for name in line.path]
            for length, name in enumerate(line.path, 1):
                # A namespace is no module, so it leads where the library's name does.
                prefix = texts[: length if texts[0] == "project" else max(length, 2)]
                unit = Unit(".".join(source.absolute(prefix)))
                yield Mention(name, unit, None)
            if line.rename:
                yield Mention(line.rename, unit, None)
            for name in line.names:
                yield Mention(name, Proj(unit, name.text), None)


def _method(module: str, node: syntax.Definition, kind: str) -> Definition:
    return Definition(kind, module, (node.name.text,), node.name.span)


def _written(shape: Shape, depth: int = 3) -> str:
    """Roughly the expression that a stuck term came from. Only its top, since it may be a large graph."""
    match shape:
        case Proj(shape=subject, name=name) if depth:
            return f"{_written(subject, depth - 1)}.{name}".removesuffix(f".{INSTANCE}")
        case App(function=function, arguments=arguments) if depth:
            return f"({' '.join(_written(part, depth - 1) for part in (function, *(a.shape for a in arguments)))})"
    definition = getattr(shape, "definition", None)
    return definition.name if definition else "..."
