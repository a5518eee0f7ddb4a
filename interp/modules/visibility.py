"""Which imported modules a module gets extension methods and conversions from."""

from __future__ import annotations

from interp.ir.record import LazyMap
from interp.modules.cache.entries import Index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from interp.modules.projects import Source
    from interp.modules.workspace import Workspace

_EXTENSIONS = "extensions"
_CONVERSIONS = "conversions"


class Visibility:
    """Methods and conversions written beside their own type are found without an import, and are left out."""

    def __init__(self, workspace: Workspace, source_named: Callable[[str], Source]) -> None:
        self._workspace = workspace
        self._source_named = source_named
        self._seen: dict[Source, list[tuple[Source, str | None, bool]]] = {}
        self._indexes: dict[tuple[str, Source], Mapping[str, tuple[str, ...]]] = {}

    def extenders(self, source: Source, method: str) -> Sequence[str]:
        found: list[Source] = []
        for module, only, passes_on in self._seen_from(source):
            if passes_on:
                found += map(self._source_named, self._index(_EXTENSIONS, module).get(method, ()))
            elif only is None or only == method:
                found.append(module)
        interface = self._workspace.interface
        return [m.name for m in dict.fromkeys(found) if m is not source and method in interface(m).extensions]

    def converters(self, source: Source, target: str) -> Sequence[str]:
        found: list[Source] = []
        for module, only, passes_on in self._seen_from(source):
            if passes_on:
                found += map(self._source_named, self._index(_CONVERSIONS, module).get(target, ()))
            elif only in (None, "from") and self._workspace.interface(module).conversions:
                found.append(module)
        return [m.name for m in dict.fromkeys(found) if m is not source and self._converts_foreign_types(m, target)]

    def prepare(self, module: Source) -> None:
        if self._passes_on(module):
            self._index(_EXTENSIONS, module)
            self._index(_CONVERSIONS, module)

    def _seen_from(self, source: Source) -> list[tuple[Source, str | None, bool]]:
        """Each module; the one name that it is seen for, if not for all; and whether its index has to be asked."""
        if source not in self._seen:
            visible = [(self._source_named(name), only) for name, only in self._workspace.code(source).visible]
            self._seen[source] = [(module, only, only is None and self._passes_on(module)) for module, only in visible]
        return self._seen[source]

    def _passes_on(self, module: Source) -> bool:
        return module.folder is not None or self._workspace.interface(module).has_exports

    def _converts_foreign_types(self, module: Source, target: str) -> bool:
        conversions = self._workspace.code(module).module.conversions.get(target, ())
        return any(
            all(getattr(end, "module", None) != module.name for end in (c.source, c.target)) for c in conversions
        )

    def _index(self, kind: str, module: Source) -> Mapping[str, tuple[str, ...]]:
        if (kind, module) not in self._indexes:
            key = module.key(kind)
            index = module.store.get(
                key, Index, lambda damaged: Index(damaged.witness, self._build(kind, module).modules)
            )
            if index is None or not self._workspace.holds(index.witness):
                index = module.store.put(key, self._build(kind, module))
            self._indexes[kind, module] = index.modules
        return self._indexes[kind, module]

    def _build(self, kind: str, module: Source) -> Index:
        from interp.modules.indexing import conversion_candidates, extension_candidates
        from interp.modules.resolution import Resolver

        resolver = Resolver(self._workspace, module)
        resolver.find(module.name)  # whether it has submodules depends on its folder
        modules: dict[str, dict[str, None]] = {}
        for name, candidate in (extension_candidates if kind == _EXTENSIONS else conversion_candidates)(
            resolver, module
        ):
            modules.setdefault(name, {})[candidate] = None
        self._workspace.trace(f"indexed the {kind} of {module.name}")
        return Index(resolver.witness(), LazyMap({name: tuple(found) for name, found in modules.items()}))
