"""Building the indexes of the extension methods and conversions that come with importing a module.

`from Standard.Base import all` brings those of every module that Base exports from. Parsing them all would
cost a cold start seconds, so their texts are only skimmed for what might be a definition. The index may
name too many modules, never too few, and its user confirms each against that module's interface.
"""

from __future__ import annotations

import re

from interp.ir import tree
from interp.modules import shapes
from interp.modules.errors import LoadError
from interp.modules.interfaces import bindings
from interp.modules.scopes import ModuleScope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from interp.modules.projects import Source
    from interp.modules.resolution import Resolver

_NAME_AFTER_DOT = re.compile(r"\.\s*(?=([^\s!-&(-/:-@\[-^`{-~]+|[!$%&*+\-./:;<=>?@\\^|~]+))")
_NO_DEFINITION = ("#", "import ", "from ", "polyglot ")
_EXPORT = re.compile(r"(from\s.*\s)?export\s")
_EXPORTS = "export"  # among the skimmed names, says that the module may have exports


def extension_candidates(resolver: Resolver, source: Source) -> Iterator[tuple[str, str]]:
    """Pairs of a method's name and a module that may define it as an extension, in order of precedence."""
    offered = _with_exported(resolver, source)
    for module, names in offered.items():
        yield from ((name, module.name) for name in names)
    # An extension exported by name may be one that the other module has itself exported.
    for line in resolver.interface(source).header.load().exports:
        found = resolver.locate(source.absolute(line.path))
        if found and _EXPORTS in offered[found[0]]:
            for _, shape, _ in bindings(source, line):
                yield from ((d.path[0], d.module) for d in resolver.definitions(shape) if d.kind == shapes.EXTENSION)


def conversion_candidates(resolver: Resolver, source: Source) -> Iterator[tuple[str, str]]:
    """Pairs of a type's own name, whatever it was imported as, and a module that converts to it."""
    for name, module_name in extension_candidates(resolver, source):
        if name == "from":
            module = resolver.source(module_name)
            scope = ModuleScope(resolver, module)
            for written in resolver.interface(module).conversions:
                yield _target_name(resolver, scope, written.split(".")), module_name


def _target_name(resolver: Resolver, scope: ModuleScope, path: list[str]) -> str:
    found, length = scope.definitions(path[0]), 1
    if not found and (qualified := scope.qualified(path)) and isinstance(qualified[0], tree.ModuleRef):
        found, length = [shapes.module_definition(qualified[0].module)], qualified[1]
    for part in path[length:]:
        found = [member for module in found for member in resolver.members(module.module, part)]
    return found[0].name if found else path[-1]


def _with_exported(resolver: Resolver, source: Source) -> dict[Source, list[str]]:
    """The modules whose extensions come with `source`, each with its skimmed names.

    A module that is exported whole brings those that it exports from in turn.
    """
    offered = {source: _skim(resolver, source)}
    exporters = [source]
    for exporter in exporters:
        for line in resolver.interface(exporter).header.load().exports:
            path = exporter.absolute(line.path)
            if not (found := resolver.locate(path)):
                continue
            module = found[0]
            if module not in offered:
                offered[module] = _skim(resolver, module)
            if module.name == ".".join(path) and _EXPORTS in offered[module] and module not in exporters:
                exporters.append(module)
    for name in resolver.submodules(source):
        child = resolver.source(f"{source.name}.{name}")
        if child not in offered:
            offered[child] = _skim(resolver, child)
    return offered


def _skim(resolver: Resolver, module: Source) -> list[str]:
    """Every name after a dot on the left of a top-level `=`, and a few besides."""
    resolver.depend_on(module)
    try:
        resolver.workspace.read(module)
    except LoadError:  # only a program that uses the module is stopped by this
        return []
    names, margin = [], None
    for line in module.text().splitlines():
        code = line.lstrip()
        if not code or code.startswith("#"):
            continue
        indent = len(line) - len(code)
        margin = indent if margin is None else min(margin, indent)
        if indent == margin and _EXPORT.match(code):
            names.append(_EXPORTS)
        elif indent == margin and not code.startswith(_NO_DEFINITION):
            names += _NAME_AFTER_DOT.findall(code.partition(" = ")[0])
    return names
