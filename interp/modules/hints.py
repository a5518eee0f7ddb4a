"""What to tell a user whose import or name leads nowhere. Only a module with an error needs any of this."""

from __future__ import annotations

import re
from functools import cached_property

from interp.modules.errors import LoadError
from interp.modules.projects import BUNDLED_NAMESPACE, MAIN, MANIFEST, TESTS, Project, Source
from interp.modules.resolution import Resolver
from interp.modules.shapes import Unit

_NOT_A_PROJECT = f"A file is a script unless it is under src/ or {TESTS}/ beside a {MANIFEST}: see `interp new`."
_TYPE_NAME = re.compile(r"^type +([\w']+)", re.MULTILINE)


class Hints:
    """Every file that a hint rests on is noted by the resolver, so a cached message is never stale."""

    def __init__(self, resolver: Resolver, source: Source) -> None:
        self._resolver = resolver
        self._source = source
        self._catalogue = resolver.workspace.catalogue

    def no_symbol(self, name: str, owner: str) -> str:
        return f"The symbol {name} (module, type, method, or constructor) does not exist in {owner}."

    def why_missing(self, name: str) -> str:
        """Of an absolute path in an import or export line."""
        parent, _, last = name.rpartition(".")
        if name.partition(".")[0] == "project":
            return (
                "The keyword `project` was used in an import or export statement, but the module is not in a project. "
                + _NOT_A_PROJECT
            )
        module = self._resolver.find(parent)
        is_folder = parent.count(".") == 1 or (module is not None and module.is_synthetic)
        if not (is_folder and last[0].isupper()) and self._resolver.definitions(Unit(parent)):
            return self.no_symbol(last, parent)
        missing, library = f"The module {name} does not exist.", ".".join(name.split(".")[:2])
        if self._catalogue.library(library) is not None:
            return missing
        unknown = f"No library is called {library}." if parent else ""
        return " ".join(filter(None, [missing, unknown, self._why_out_of_reach(name)]))

    def _why_out_of_reach(self, name: str) -> str:
        project, first = self._source.project, name.partition(".")[0]
        if first == BUNDLED_NAMESPACE or (project is None and self._source.path is None):
            return ""
        if project is None:
            return f"A script can import only the {BUNDLED_NAMESPACE} libraries. {_NOT_A_PROJECT}"
        if self._resolver.find(f"{project.name}.{first}") is not None:
            return f"Did you mean `project.{name}`?"
        if first == name:
            return ""
        if self._resolver.prefers_local_libraries(project):
            return "It was sought beside the project or, if that is set, in the folders of ENSO_LIBRARY_PATH."
        return f"Another project can be imported only with `prefer-local-libraries: true` in {MANIFEST}."

    def import_of(self, name: str) -> str | None:
        """A line that would bind the name of a type or module: the project's own, or else a bundled library's."""
        for library, modules in self._homes.items():
            is_own = library is self._source.project
            main = None if is_own else self._resolver.find(f"{library.name}.{MAIN}")
            if main is not None and name in self._resolver.interface(main).shape.items:
                return f"from {library.name} import {name}"
            for module in modules.get(name, ()):
                interface = self._resolver.interface(module)
                path = module.name.replace(library.name, "project", 1) if is_own else module.name
                if is_own or not (interface.private or "Internal" in path.split(".")):
                    if name in interface.types:
                        return f"import {path}.{name}"
                    if path.endswith(f".{name}"):
                        return f"import {path}"
        return None

    @cached_property
    def _homes(self) -> dict[Project, dict[str, list[Source]]]:
        """The modules that seem to define each name. Their texts are skimmed, since parsing all would take seconds."""
        homes: dict[Project, dict[str, list[Source]]] = {}
        for library in filter(None, [self._source.project, *self._catalogue.bundled_libraries()]):
            names = homes[library] = {}
            for module in library.modules():
                self._resolver.find(module.name)
                self._resolver.depend_on(module)
                try:
                    self._resolver.workspace.read(module)
                except LoadError:  # only a program that uses the module is stopped by this
                    continue
                short_name = module.name.rpartition(".")[2]
                if module is not self._source and not module.is_synthetic:
                    for name in {*_TYPE_NAME.findall(module.text()), short_name} - {MAIN}:
                        names.setdefault(name, []).append(module)
        return homes
