"""Qualified names to definitions, by reducing the shapes of the modules that they pass through."""

from __future__ import annotations

from interp.ir import tree
from interp.modules import shapes
from interp.modules.cache.entries import Witness
from interp.modules.reduction import Reducer
from interp.modules.shapes import Definition, Leaf, Proj, Shape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from interp.ir.scope import Entity
    from interp.modules.cache.entries import Interface
    from interp.modules.projects import Project, Source
    from interp.modules.workspace import Workspace

_ENTITIES: dict[str, Callable[..., Entity]] = {
    shapes.MODULE: tree.ModuleRef,
    shapes.TYPE: tree.TypeRef,
    shapes.CONSTRUCTOR: tree.ConstructorRef,
    shapes.METHOD: lambda module, name: (module, name),
}


def entities(definitions: Sequence[Definition]) -> list[Entity]:
    """What these definitions are in an expression. An extension is nothing there."""
    return [_ENTITIES[found.kind](found.module, *found.path) for found in definitions if found.kind in _ENTITIES]


class Resolver:
    """The world in which shapes are reduced. It notes every file that its answers rest on.

    A result that will be cached takes a resolver of its own, so that no memoised step hides a dependency.
    """

    def __init__(self, workspace: Workspace, asker: Source | None = None, fuel: int | None = None) -> None:
        self.workspace = workspace
        self.reducer = Reducer(self, fuel)
        # A file must mean the same in every run, so the only module outside a project that it sees is itself.
        self._loose: Mapping[str, Source] = workspace.catalogue.loose
        if asker is not None and asker.enclosing is None and (asker.path or asker.project):
            self._loose = {} if asker.project else {asker.name: asker}
        self._paths: set[str] = set()
        self._libraries: dict[str, str | None] = {}
        self._leaves: dict[str, Leaf] = {}

    def witness(self) -> Witness:
        paths = "\0".join(sorted(self._paths))
        return Witness(tuple(self._libraries.items()), paths, self.workspace.revisions(paths))

    def locate(self, path: Sequence[str]) -> tuple[Source, int] | None:
        """The module named by the longest prefix of an absolute path, and the length of that prefix."""
        if len(path) >= 2:
            name = f"{path[0]}.{path[1]}"
            library = self.workspace.catalogue.library(name)
            self._libraries[name] = library.root if library else None
            if library is not None:
                found = library.find(path[2:], self._paths)
                return found and (found[0], found[1] + 2)
        for length in range(len(path), 0, -1):
            if source := self._loose.get(".".join(path[:length])):
                return source, length
        return None

    def find(self, name: str) -> Source | None:
        """The module with exactly this name."""
        if name in self._loose:
            return self._loose[name]
        path = name.split(".")
        found = self.locate(path)
        return found[0] if found and found[1] == len(path) else None

    def source(self, name: str) -> Source:
        """The module that an earlier answer referred to."""
        source = self.find(name)
        if source is None:
            raise LookupError(name)
        return source

    def interface(self, source: Source) -> Interface:
        self.depend_on(source)
        return self.workspace.interface(source)

    def depend_on(self, source: Source) -> None:
        if source.path is not None:
            self._paths.add(source.path)

    def prefers_local_libraries(self, project: Project) -> bool:
        self._paths.add(project.manifest_path)
        return self.workspace.catalogue.manifest(project.root).prefer_local_libraries

    def submodules(self, source: Source) -> list[str]:
        """Their unqualified names."""
        if source.folder is None:
            return []
        self._paths.add(source.folder)
        return self.workspace.files.listing(source.folder).names()

    def names(self, source: Source) -> list[str]:
        """All that the module defines or exports, without following any export."""
        items = self.interface(source).shape.items
        own = [name for name, item in items.items() if not (isinstance(item, Leaf) and _is_extension(item))]
        return list(dict.fromkeys(own + self.submodules(source)))

    def definitions(self, shape: Shape) -> list[Definition]:
        return [value.definition for value in self.reducer.evaluate(shape).candidates if value.definition]

    def members(self, module: str, name: str) -> list[Definition]:
        return self.definitions(Proj(self.leaf(module), name))

    def leaf(self, module: str) -> Leaf:
        if module not in self._leaves:
            self._leaves[module] = Leaf(shapes.module_definition(module))
        return self._leaves[module]

    def shape_of(self, definition: Definition) -> Shape:
        """A term for a module, or for one of its types, constructors or methods."""
        return _projected(self.leaf(definition.module), definition.path)

    # What the reducer asks.

    def unit(self, name: str) -> Shape | None:
        path = name.split(".")
        found = self.locate(path)
        return _projected(self.leaf(found[0].name), path[found[1] :]) if found else None

    def unfold(self, definition: Definition) -> Shape | None:
        return self.interface(self.source(definition.module)).shape if definition.kind == shapes.MODULE else None

    def unlisted(self, definition: Definition, name: str) -> Shape | None:
        if definition.kind == shapes.MODULE and name in self.submodules(self.source(definition.module)):
            return self.leaf(f"{definition.module}.{name}")
        return None


def _projected(shape: Shape, path: Sequence[str]) -> Shape:
    for name in path:
        shape = Proj(shape, name)
    return shape


def _is_extension(leaf: Leaf) -> bool:
    return leaf.definition is not None and leaf.definition.kind == shapes.EXTENSION
