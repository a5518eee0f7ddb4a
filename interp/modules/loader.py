"""The module system as the rest of the interpreter sees it."""

from __future__ import annotations

import os

from interp.ir.diagnostics import has_errors
from interp.modules.errors import InvalidModule, NoSuchModule, Problem
from interp.modules.files import digest
from interp.modules.projects import bundled_folder
from interp.modules.visibility import Visibility
from interp.modules.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from interp.ir import tree
    from interp.modules.cache.archives import Archive
    from interp.modules.cache.object_files import ObjectFiles
    from interp.modules.projects import Source


class Loader:
    """Implements `Modules`. It examines each file once, so an edit is seen by the next loader.

    Every failure is a `LoadError`.
    """

    def __init__(self, use_caches: bool = True, trace: Callable[[str], None] | None = None) -> None:
        self.workspace = Workspace(use_caches, trace)
        self.stats = self.workspace.stats
        self._visibility = Visibility(self.workspace, self.find)
        self._sound: dict[str, tree.Module] = {}
        self._sources: dict[str, Source] = {}
        self._inputs = 0
        self._first_opened: str | None = None
        self._fingerprints: dict[str, str | None] = {}

    def open(self, path: str | os.PathLike[str]) -> str:
        """The qualified name of the module in a file, or of the `Main` of the project in a folder."""
        source = self.workspace.catalogue.open(os.fspath(path))
        self._first_opened = self._first_opened or source.path
        return source.name

    def open_all(self, path: str | os.PathLike[str]) -> list[str]:
        """The module in a file, or all those of a project, or all in and under any other folder."""
        return [source.name for source in self.workspace.catalogue.open_all(os.fspath(path))]

    def open_source(self, name: str, text: str) -> str:
        """Adds a module with no file. It may import, by name, earlier ones and opened scripts."""
        return self.workspace.catalogue.open_text(name, text).name

    def open_input(self, text: str, enclosing: str | None = None) -> str:
        """`open_source` under a fresh name. The text sees all that the module `enclosing` does."""
        self._inputs += 1
        source = self.workspace.catalogue.open_text(f"Input_{self._inputs}", text)
        if enclosing is not None:
            source.enclosing = self.find(enclosing)
            source.project = source.enclosing.project
        return source.name

    def close(self) -> list[str]:
        """Writes what is new to the cache, and gives the reason for each failure. The loader stays usable."""
        return self.workspace.cache.save() if self.workspace.cache else []

    def object_files(self) -> ObjectFiles | None:
        """Where the compiler may keep machine code."""
        from interp.modules.cache.object_files import ObjectFiles

        cache = self.workspace.cache
        if cache is None:
            return None
        if cache.object_files is None:
            cache.object_files = ObjectFiles(cache.folder, cache.trace)
        return cache.object_files

    def archive(self, variant: str, loaded_at: float) -> Archive | None:
        """Where the machine code that all programs share is kept."""
        from interp.modules.cache.archives import open_archive

        cache = self.workspace.cache
        if cache is not None and cache.archive is None:
            cache.archive = open_archive(cache.folder, variant, loaded_at, cache.trace)
        return cache.archive if cache else None

    def kept_units(self, variant: str) -> Archive | None:
        """Where the units of the program that was opened first are kept."""
        from interp.modules.cache.programs import open_program

        cache, path = self.workspace.cache, self._first_opened
        if cache is None or cache.archive is None or path is None or self.workspace.debug:
            return None
        if variant not in cache.programs:
            cache.programs[variant] = open_program(
                cache.archive, f"{os.path.abspath(path)} {variant}", bundled_folder()
            )
        return cache.programs[variant]

    def fingerprint(self, module: str) -> str | None:
        """Of all the text outside the bundled libraries that a module depends on. None if some is in no file."""
        if module not in self._fingerprints:
            is_bundled = self.workspace.catalogue.is_bundled(module)
            sources = [] if is_bundled else [*map(self.find, self.reached(module))]
            parts = [(source.name, source.path, self.workspace.interface(source).digest) for source in sources]
            is_stored = all([source.path or source.is_synthetic for source in sources])
            self._fingerprints[module] = digest(repr(parts).encode()) if is_stored else None
        return self._fingerprints[module]

    def prepare(self, module: str) -> None:
        """Makes all that the cache can hold for a module, without waiting for a run to need it."""
        self.workspace.code(self.find(module))
        self._visibility.prepare(self.find(module))

    def find(self, name: str) -> Source:
        """Raises `NoSuchModule`."""
        if name not in self._sources:
            source = self.workspace.catalogue.module(name)
            if source is None:
                raise NoSuchModule(name)
            self._sources[name] = source
        return self._sources[name]

    def exists(self, name: str) -> bool:
        return self.workspace.catalogue.module(name) is not None

    def module(self, name: str) -> tree.Module:
        """Raises `NoSuchModule` or `InvalidModule`."""
        if name not in self._sound:
            code = self.workspace.code(self.find(name))
            if has_errors(code.diagnostics):
                raise InvalidModule(name, self.problems_in(name))
            self._sound[name] = code.module
        return self._sound[name]

    def problems_in(self, module: str) -> list[Problem]:
        """The errors and warnings of this module alone."""
        source = self.find(module)
        diagnostics = self.workspace.code(source).diagnostics
        text = source.text() if diagnostics else ""
        return [Problem(source.name, source.path or source.name, text, diagnostic) for diagnostic in diagnostics]

    def diagnostics(self, *modules: str) -> list[Problem]:
        """Those of every module that is `reached`, dead code included."""
        return [problem for name in self.reached(*modules) for problem in self.problems_in(name)]

    def reached(self, *modules: str) -> list[str]:
        """These modules, and all that they reach outside the bundled libraries."""
        reached = list(dict.fromkeys(map(self.find, modules)))
        names = {source.name for source in reached}
        for source in reached:
            for name in self.workspace.code(source).uses.load():
                if name not in names and not self.workspace.catalogue.is_bundled(name):
                    names.add(name)
                    reached.append(self.find(name))
        return [source.name for source in reached]

    def source(self, module: str) -> str:
        source = self.find(module)
        self.workspace.read(source)
        return source.text()

    def path(self, module: str) -> str | None:
        return self.find(module).path

    def project(self, module: str) -> tuple[str, str] | None:
        project = self.find(module).project
        return (project.name, project.root) if project else None

    def extenders(self, module: str, method: str) -> Sequence[str]:
        return self._visibility.extenders(self.find(module), method)

    def converters(self, module: str, target: str) -> Sequence[str]:
        return self._visibility.converters(self.find(module), target)

    def member(self, module: str, name: str) -> tree.Global | tuple[str, str] | None:
        source = self.find(module)
        if source.folder is None and name not in self.workspace.interface(source).shape.items:
            return None  # the usual answer, for which the reducer need not be loaded
        from interp.modules.resolution import Resolver, entities

        return next(iter(entities(Resolver(self.workspace).members(source.name, name))), None)

    def names(self, module: str) -> Iterable[str]:
        from interp.modules.resolution import Resolver

        return Resolver(self.workspace).names(self.find(module))
