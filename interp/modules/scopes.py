"""The global names of one module: what its imports bind, and what is wrong with them."""

from __future__ import annotations

from interp.ir import tree
from interp.ir.absent import absent_library
from interp.ir.diagnostics import ERROR, WARNING, Diagnostic
from interp.ir.outline import ConstructorOutline, TypeOutline
from interp.modules import shapes
from interp.modules.interfaces import bindings
from interp.modules.resolution import Resolver, entities
from interp.modules.shapes import Choice, Definition, Proj, Shape, Unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from interp.ir.outline import Export, Import
    from interp.ir.scope import Entity
    from interp.modules.hints import Hints
    from interp.modules.projects import Source

_NOWHERE = (1, 1, 1, 1)


class ModuleScope:
    """Implements `Scope`. An import is followed only when its name is looked up or its line is checked."""

    def __init__(self, resolver: Resolver, source: Source) -> None:
        self._resolver = resolver
        self._source = source
        resolver.find(source.name)  # whether it has submodules depends on its folder
        self._interface = resolver.interface(source)
        self._header = self._interface.header.load()
        self._hosts = {line.name: tree.HostRef(line.host_class) for line in self._header.polyglot_imports}
        self._short_name = source.name.rpartition(".")[2]
        self._imported: dict[str, list[Shape]] = {}  # by `import` lines
        self._listed: dict[str, list[Shape]] = {}  # by `from` lines
        self._opened: list[tuple[Import, Unit]] = []  # `import all` lines
        self._imports = [line for line in self._header.imports if not absent_library(line.path)]
        self._absent = [line for line in self._header.imports if absent_library(line.path)]
        for line in self._absent:
            for name, _, _ in bindings(source, line):
                self._hosts.setdefault(name, tree.HostRef(".".join((*line.path, name) if line.names else line.path)))
        for line in self._imports:
            if line.everything:
                self._opened.append((line, self._unit(line)))
            for name, shape, _ in bindings(source, line):
                (self._listed if line.names else self._imported).setdefault(name, []).append(shape)
        self._mentioned: dict[str, None] = {}
        self._unknown: list[str] = []
        self._outer = source.enclosing and ModuleScope(resolver, source.enclosing)
        if self._outer:
            self._hosts = self._outer._hosts | self._hosts
        self._known_hints: Hints | None = None

    def definitions(self, name: str) -> list[Definition]:
        """Those of the first step that knows the name. Host classes have none."""
        own = self._interface.shape.items.get(name)
        if (definition := getattr(own, "definition", None)) and definition.kind != shapes.EXTENSION:
            return [definition]
        if name in self._hosts:
            return []
        if name == self._short_name:
            return [shapes.module_definition(self._source.name)]
        return (
            self._usable(self._imported.get(name, ()))
            or (self._outer.definitions(name) if self._outer else [])
            or self._usable([*self._listed.get(name, ()), *(Proj(unit, name) for _, unit in self._opening(name))])
            or self._usable([own] if own else ())  # an export needs no import
        )

    def lookup(self, name: str) -> Sequence[Entity]:
        found = self._answer(self.definitions(name))
        if not found and name in self._hosts:
            return [self._hosts[name]]
        if not found:
            self._unknown.append(name)
        return found

    def qualified(self, path: Sequence[str]) -> tuple[tree.ModuleRef | tree.HostRef, int] | None:
        if library := absent_library(path):
            return tree.HostRef(library), 2
        absolute = self._source.absolute(path)
        found = self._resolver.locate(absolute)
        if found is None or self._is_hidden(found[0]):
            return None
        self._mentioned[found[0].name] = None
        return tree.ModuleRef(found[0].name), found[1] - (len(absolute) - len(path))

    def member(self, module: str, name: str) -> Entity | None:
        found = self._answer(self._usable([Proj(self._resolver.leaf(module), name)]))
        return found[0] if found else None

    def type_outline(self, module: str, name: str) -> TypeOutline:
        declared = self._resolver.interface(self._resolver.source(module)).types[name]
        if module == self._source.name:
            return declared
        # Without places, or moving a type down a line would recompile every module that matches on it.
        constructors = (ConstructorOutline(c.name, c.arity, c.private, _NOWHERE) for c in declared.constructors)
        return TypeOutline(name, tuple(constructors), _NOWHERE)

    def same_project(self, module: str) -> bool:
        return self._resolver.source(module).project is self._source.project

    def names(self) -> list[str]:
        known = {*self._resolver.names(self._source), *self._hosts, self._short_name, *self._imported, *self._listed}
        for line, unit in self._opened:
            known.update(set(self._names_in(unit)) - {name.text for name in line.hiding})
        return sorted(known)

    def import_of(self, name: str) -> str | None:
        return self._hints().import_of(name)

    def absent_libraries(self) -> list[str]:
        return list(dict.fromkeys(".".join(line.path[:2]) for line in self._absent if line.everything))

    def visible(self) -> tuple[tuple[str, str | None], ...]:
        """In import order, the modules whose extensions are seen here: all of them, or those of one name."""
        outer = self._outer
        seen: dict[tuple[str, str | None], None] = dict.fromkeys(
            ((outer._source.name, None), *outer.visible()) if outer else ()
        )
        for line in self._imports:
            for shape in [self._unit(line)] if line.everything else [s for _, s, _ in bindings(self._source, line)]:
                for found in self._resolver.definitions(shape):
                    if found.kind == shapes.MODULE and not line.names:
                        seen[found.module, None] = None
                    elif found.kind == shapes.EXTENSION:
                        seen[found.module, found.path[0]] = None
        return tuple(seen)

    def uses(self) -> tuple[str, ...]:
        """The modules that this one imports or exports from, and those that its names have led to."""
        lines: list[Import | Export] = [*self._imports, *self._header.exports]
        named = [source.name for line in lines if (source := self._module_in(self._source, line))]
        children = [f"{self._source.name}.{name}" for name in self._resolver.submodules(self._source)]
        return tuple(dict.fromkeys([*named, *children, *self._mentioned]))

    def problems(self) -> tuple[Diagnostic, ...]:
        """With the import and export lines."""
        return (*self._import_problems(), *self._export_problems(), *self._broken_exports_used())

    def _unit(self, line: Import | Export) -> Unit:
        return Unit(".".join(self._source.absolute(line.path)))

    def _module_in(self, writer: Source, line: Import | Export) -> Source | None:
        found = self._resolver.locate(writer.absolute(line.path))
        return found and found[0]

    def _opening(self, name: str) -> list[tuple[Import, Unit]]:
        return [(line, unit) for line, unit in self._opened if all(hidden.text != name for hidden in line.hiding)]

    def _names_in(self, unit: Unit) -> Iterator[str]:
        for found in self._resolver.definitions(unit):
            if found.kind == shapes.MODULE:
                yield from self._resolver.names(self._resolver.source(found.module))
            elif found.kind == shapes.TYPE:
                yield from (c.name for c in self.type_outline(found.module, found.path[0]).constructors)

    def _usable(self, options: Sequence[Shape]) -> list[Definition]:
        return [
            found
            for found in (self._resolver.definitions(Choice(tuple(options))) if options else ())
            if found.kind != shapes.EXTENSION and not self._is_hidden_module(found)
        ]

    def _answer(self, definitions: list[Definition]) -> list[Entity]:
        self._mentioned.update((found.module, None) for found in definitions)
        return entities(definitions)

    def _is_hidden(self, source: Source) -> bool:
        return source.project is not self._source.project and self._resolver.interface(source).private

    def _is_hidden_module(self, found: Definition) -> bool:
        return found.kind == shapes.MODULE and self._is_hidden(self._resolver.source(found.module))

    def _import_problems(self) -> Iterator[Diagnostic]:
        first_lines: dict[tuple[object, ...], Import] = {}
        for line in self._imports:
            module = self._module_in(self._source, line)
            if module is not None and self._is_hidden(module):
                yield Diagnostic(ERROR, f"Cannot import private module '{module.name}'", line.span)
                continue
            yield from self._unresolved(line)
            for name, shape, span in bindings(self._source, line):
                for found in self._resolver.definitions(shape):
                    if self._is_hidden_module(found):
                        yield Diagnostic(ERROR, f"Cannot import private module '{found.module}'", span)
                    elif (first := first_lines.setdefault((name, found), line)) is not line:
                        original = f"The original import is on line {first.span[0]}."
                        yield Diagnostic(WARNING, f"Duplicated import of {name}. {original}", span)

    def _export_problems(self) -> Iterator[Diagnostic]:
        exported: dict[str, Definition] = {}
        cleared: set[Source] = set()
        for line in self._header.exports:
            module = self._module_in(self._source, line)
            if self._interface.private:
                yield Diagnostic(ERROR, "Cannot export any symbol from a private module.", line.span)
            elif module is not None and self._resolver.interface(module).private:
                yield Diagnostic(ERROR, f"Cannot export private module '{module.name}', or anything in it.", line.span)
            elif module is not None and module is not self._source and (cycle := self._way_back(module, cleared)):
                chain = ", which exports from ".join([*cycle, self._source.name])
                message = f"Export statements form a cycle: {self._source.name} exports from {chain}."
                yield Diagnostic(ERROR, message, line.span)
            else:
                yield from self._unresolved(line)
                for name, shape, span in bindings(self._source, line):
                    own = getattr(self._interface.shape.items[name], "definition", None)
                    for found in self._usable([shape]):
                        first = exported.setdefault(name, own if own and own.kind != shapes.EXTENSION else found)
                        if first is not found:
                            meanings = " and ".join(".".join((d.module, *d.path)) for d in (first, found))
                            yield Diagnostic(ERROR, f"The name {name} is exported twice, as {meanings}.", span)

    def _way_back(self, start: Source, cleared: set[Source]) -> list[str]:
        """A chain of exports from `start` to this module, if there is one. `cleared` have been searched."""
        pending = [(start, [start.name])]
        while pending:
            module, chain = pending.pop()
            if module not in cleared:
                cleared.add(module)
                interface = self._resolver.interface(module)
                for line in interface.header.load().exports if interface.has_exports else ():
                    target = self._module_in(module, line)
                    if target is self._source:
                        return chain
                    if target is not None:
                        pending.append((target, [*chain, target.name]))
        return []

    def _unresolved(self, line: Import | Export) -> Iterator[Diagnostic]:
        unit = self._unit(line)
        targets = self._resolver.definitions(unit)
        has_members = any(found.kind in (shapes.MODULE, shapes.TYPE) for found in targets)
        if not targets:
            yield Diagnostic(ERROR, self._why_missing(unit.name), line.span)
        elif (line.names or getattr(line, "everything", False)) and not has_members:
            yield Diagnostic(ERROR, f"{unit.name} is neither a module nor a type, so it has no names in it.", line.span)
        else:
            for name in line.names:
                if not self._resolver.definitions(Proj(unit, name.text)):
                    yield Diagnostic(ERROR, self._hints().no_symbol(name.text, unit.name), name.span)

    def _why_missing(self, name: str) -> str:
        return self._hints().why_missing(name)

    def _hints(self) -> Hints:
        from interp.modules.hints import Hints

        self._known_hints = self._known_hints or Hints(self._resolver, self._source)
        return self._known_hints

    def _broken_exports_used(self) -> Iterator[Diagnostic]:
        """Explains a name that is unknown only because a module exports it from where it is not."""
        for name in self._unknown:
            for line, unit in self._opening(name):
                module = self._resolver.find(unit.name)
                item = module and self._resolver.interface(module).shape.items.get(name)
                if isinstance(item, Unit) and not self._resolver.definitions(item):
                    message = f"{unit.name} exports {name}, but in vain. {self._why_missing(item.name)}"
                    yield Diagnostic(WARNING, message, line.span)
