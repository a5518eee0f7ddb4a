"""Where modules are: projects, the libraries that they can reach, and single files."""

from __future__ import annotations

import os

from interp.modules.cache.entries import Manifest
from interp.modules.cache.folder import Cache, Store
from interp.modules.errors import LoadError
from interp.modules.files import SUFFIX, Files, is_module_name, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from interp.modules.cache.entries import Code, Interface
    from interp.syntax import tree as syntax

MANIFEST = "package.yaml"
MAIN = "Main"
TESTS = "test"
BUNDLED_NAMESPACE = "Standard"
BASE = f"{BUNDLED_NAMESPACE}.Base"


def bundled_folder() -> str:
    """The folder of the `Standard` libraries: inside the package when installed, beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    installed = os.path.join(package, "stdlib", BUNDLED_NAMESPACE)
    return (
        installed if os.path.isdir(installed) else os.path.join(os.path.dirname(package), "stdlib", BUNDLED_NAMESPACE)
    )


class Source:
    """One module, and what this run has learnt of it. A synthetic module has a folder and no text."""

    def __init__(self, name: str, store: Store, path: str | None, project: Project | None = None) -> None:
        self.name = name
        self.store = store
        self.path = path
        self.project = project
        self.folder: str | None = None  # of its submodules
        self.enclosing: Source | None = None  # for text that is run inside a module, and sees its names
        self.data: bytes | None = None
        self.syntax: syntax.Module | None = None
        self.interface: Interface | None = None
        self.code: Code | None = None

    @property
    def is_synthetic(self) -> bool:
        return self.path is None and self.folder is not None

    @property
    def is_bundled(self) -> bool:
        return self.project is not None and self.project.is_bundled

    def key(self, kind: str) -> str:
        """Under which its entry of this kind is stored."""
        return f"{kind}/{self.name}"

    def read(self) -> bytes:
        if self.data is None:
            self.data = read_bytes(self.path) if self.path else b""
        return self.data

    def text(self) -> str:
        """For display. That the bytes are not UTF-8 is for the parser to report."""
        return self.read().decode("utf-8-sig", "replace")

    def absolute(self, path: Sequence[str]) -> tuple[str, ...]:
        """A qualified name written in this module, with `project` spelt out."""
        if path[0] == "project" and self.project is not None:
            return *self.project.name.split("."), *path[1:]
        return tuple(path)


class Project:
    def __init__(self, name: str, root: str, store: Store, files: Files, is_bundled: bool) -> None:
        self.name = name
        self.root = root
        self.store = store
        self.is_bundled = is_bundled
        self._files = files
        self._src = os.path.join(root, "src")
        self._sources: dict[str, Source] = {}
        self._tests = os.path.join(root, TESTS)
        store.is_current = self._has_module_of

    @property
    def manifest_path(self) -> str:
        return os.path.join(self.root, MANIFEST)

    def find(self, path: Sequence[str], listed: set[str]) -> tuple[Source, int] | None:
        """The module named by the longest prefix of `path`, and that prefix's length. `Main` needs none.

        Adds the folders that decided this to `listed`.
        """
        folder, name, found, start = self._src, self.name, None, 0
        if len(path) > 1 and path[0] == TESTS and self._has_tests(listed):
            folder, name, start = self._tests, f"{name}.{TESTS}", 1
        for length, part in enumerate(path[start:], start + 1):
            listed.add(folder)
            listing = self._files.listing(folder)
            if part not in listing.files and part not in listing.folders:
                break
            name, folder = f"{name}.{part}", f"{folder}{os.sep}{part}"
            source = self._sources.get(name)
            if source is None:
                file = folder + SUFFIX if part in listing.files else None
                source = self._sources[name] = Source(name, self.store, file, self)
                source.folder = folder if part in listing.folders else None
            found = source, length
            if source.folder is None:
                break
        if found is None and tuple(path) != (MAIN,) and (main := self.find([MAIN], listed)):
            return main[0], 0
        return found

    def module(self, path: Sequence[str]) -> Source | None:
        found = self.find(path, set())
        return found[0] if found and found[1] == len(path) else None

    def modules(self) -> Iterator[Source]:
        """Every module under `src`, synthetic ones included."""
        return self._modules_in(self._src, (), ())

    def tests(self) -> Iterator[Source]:
        """Every module under `test`. A project that is kept there, as a fixture, is not looked into."""
        return self._modules_in(self._tests, (TESTS,), ()) if self._has_tests(set()) else iter(())

    def _has_tests(self, listed: set[str]) -> bool:
        """`project.test.A` is `test/A.enso`, unless `src` has taken that name."""
        listed.add(self._src)
        return TESTS not in self._files.listing(self._src).names()

    def _modules_in(self, folder: str, path: tuple[str, ...], above: tuple[str, ...]) -> Iterator[Source]:
        if not folder.startswith(self._src) and os.path.isfile(os.path.join(folder, MANIFEST)):
            return
        if (real := os.path.realpath(folder)) in above:  # a link to a folder that contains it
            return
        for name in self._files.listing(folder).names():
            if source := self.module((*path, name)):
                yield source
                if source.folder:
                    yield from self._modules_in(source.folder, (*path, name), (*above, real))

    def _has_module_of(self, key: str) -> bool:
        _, _, name = key.partition("/")
        return not name or (name.startswith(f"{self.name}.") and self.module(name.split(".")[2:]) is not None)


class Catalogue:
    """All the modules that one loader can reach. A qualified name means one module throughout."""

    def __init__(self, cache: Cache | None, files: Files) -> None:
        self.loose: dict[str, Source] = {}  # scripts, and texts given directly
        self._cache = cache
        self._files = files
        self._projects: dict[str, Project] = {}
        self._search_path: list[str] = []
        self._bundled = bundled_folder()

    def open(self, path: str) -> Source:
        """The module in a file, or the `Main` of the project in a folder."""
        if os.path.isdir(path):
            main = self.open_project(path).module([MAIN])
            if main is None or main.is_synthetic:
                raise LoadError(f"The project {path} has no src/{MAIN}{SUFFIX}.")
            return main
        if not os.path.exists(path):
            raise LoadError(f"There is no file or project at {path}.")
        folder, file_name = os.path.split(path)
        folder = os.path.realpath(folder)
        path = os.path.join(folder, file_name)
        root = enclosing_project(folder)
        top, *parts = os.path.relpath(path, root).removesuffix(SUFFIX).split(os.sep) if root else [""]
        if root is None or top not in ("src", TESTS) or not parts:
            return self._open_script(path)
        names = parts if top == "src" else [TESTS, *parts]
        source = self.open_project(root).module(names) if all(map(is_module_name, parts)) else None
        if source is not None and source.path == path:
            return source
        if top == TESTS:
            return self._open_script(path)
        raise LoadError(f"{path} cannot be a module of its project: the only dot must be that of `{SUFFIX}`.")

    def open_all(self, path: str) -> list[Source]:
        if not os.path.isdir(path):
            return [self.open(path)]
        sources: list[Source] = []
        for folder, folders, files in os.walk(path):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            if MANIFEST in files:
                project = self.open_project(folder)
                sources += [*project.modules(), *project.tests()]
                folders.clear()
            else:
                names = [name for name in sorted(files) if name.endswith(SUFFIX) and not name.startswith(".")]
                sources += [self.open(os.path.join(folder, name)) for name in names]
        if not sources:
            raise LoadError(f"There are no Enso modules in {path}.")
        return sources

    def open_text(self, name: str, text: str) -> Source:
        if name in self.loose:
            raise LoadError(f"A module named {name} is loaded already.")
        source = self.loose[name] = Source(name, Store(None, name), None)
        source.data = text.encode("utf-8", "surrogatepass")
        return source

    def open_project(self, folder: str) -> Project:
        root = os.path.realpath(folder)
        if not os.path.isfile(os.path.join(root, MANIFEST)):
            raise LoadError(f"{folder} is not a project: it has no {MANIFEST}.")
        if os.path.dirname(root) == self._bundled:
            return self._add(f"{BUNDLED_NAMESPACE}.{os.path.basename(root)}", root)
        manifest = self.manifest(root)
        project = self._add(manifest.name, root)
        if manifest.prefer_local_libraries:
            given = os.environ.get("ENSO_LIBRARY_PATH")
            folders = map(os.path.realpath, filter(None, given.split(os.pathsep))) if given else [os.path.dirname(root)]
            self._search_path = list(dict.fromkeys([*self._search_path, *folders]))
        return project

    def library(self, name: str) -> Project | None:
        """The project called `namespace.Name`."""
        if name in self._projects:
            return self._projects[name]
        namespace, _, short_name = name.partition(".")
        if namespace == BUNDLED_NAMESPACE:
            is_there = short_name in self._files.listing(self._bundled).folders
            return self._add(name, os.path.join(self._bundled, short_name)) if is_there else None
        for folder in self._search_path:
            # A library's folder usually has its name, and then no other is looked into.
            for entry in sorted(self._files.listing(folder).folders, key=lambda entry: (entry != short_name, entry)):
                if self._name_of(root := os.path.realpath(os.path.join(folder, entry))) == name:
                    return self.open_project(root)
        return None

    def module(self, name: str) -> Source | None:
        """The module with this qualified name. A library's name stands for its `Main`."""
        if name in self.loose:
            return self.loose[name]
        path = name.split(".")
        library = self.library(".".join(path[:2]))
        return library.module(path[2:]) if library else None

    def is_bundled(self, module: str) -> bool:
        library = None if module in self.loose else self.library(".".join(module.split(".")[:2]))
        return library is not None and library.is_bundled

    def bundled_libraries(self) -> list[Project]:
        names = self._files.listing(self._bundled).names()
        return [library for name in names if (library := self.library(f"{BUNDLED_NAMESPACE}.{name}"))]

    def _add(self, name: str, root: str) -> Project:
        project = self._projects.get(name)
        if project is None:
            is_bundled = os.path.dirname(root) == self._bundled
            project = self._projects[name] = Project(name, root, self._store(root), self._files, is_bundled)
        elif project.root != root:
            raise LoadError(f"Two projects are called {name}: {project.root} and {root}.")
        return project

    def _open_script(self, path: str) -> Source:
        file_name = os.fsencode(os.path.basename(path)).decode("utf-8", "replace")
        stem = name = file_name.removesuffix(SUFFIX).replace(".", "_") or MAIN
        copies = 1
        while name in self.loose and self.loose[name].path != path:
            copies += 1
            name = f"{stem}_{copies}"
        if name not in self.loose:
            self.loose[name] = Source(name, self._store(path), path)
        return self.loose[name]

    def _store(self, owner: str) -> Store:
        return Store(None, owner) if self._cache is None else self._cache.store(owner)

    def _name_of(self, root: str) -> str | None:
        """Of the project in a folder. A neighbour that is no valid project is not this program's concern."""
        try:
            return self.manifest(root).name if os.path.isfile(os.path.join(root, MANIFEST)) else None
        except LoadError:
            return None

    def manifest(self, root: str) -> Manifest:
        path, store = os.path.join(root, MANIFEST), self._store(root)
        revision = self._files.revision(path)
        manifest = store.get("manifest", Manifest)
        if manifest is None or manifest.revision != revision:
            from interp.modules.manifests import read_manifest

            manifest = store.put("manifest", read_manifest(path, revision))
        return manifest


def enclosing_project(folder: str) -> str | None:
    """The innermost project that contains the folder, or is it."""
    while not os.path.isfile(os.path.join(folder, MANIFEST)):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder
