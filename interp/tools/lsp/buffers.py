"""The module system over an editor's unsaved buffers."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, TypeVar

from interp.ir.outline import outline
from interp.ir.record import LazyMap
from interp.modules import Loader, LoadError
from interp.modules.cache.entries import Interface
from interp.modules.files import Files, digest
from interp.modules.interfaces import interface_of
from interp.modules.projects import BASE, Catalogue, Source
from interp.modules.shapes import Struct
from interp.modules.visibility import Visibility
from interp.modules.workspace import Workspace
from interp.syntax import parse, tree
from interp.syntax.layout import split_lines
from interp.tools.lsp.skimming import Skim

_T = TypeVar("_T")
_kept: dict[tuple[str, str, str | None], tuple[object, Any]] = {}


def _remembered(kind: str, source: Source, version: object, make: Callable[[], _T]) -> _T:
    """Outlives the snapshot. Only the latest version of each module is kept."""
    key = kind, source.name, source.path
    if key not in _kept or _kept[key][0] != version:
        _kept[key] = version, make()
    return _kept[key][1]


def canonical(path: str) -> str:
    """The path as the loader spells it."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def _decoded(interface: Interface) -> Interface:
    """Completion lists all its names at each keystroke, which is slow while they are in the cache's format."""
    shape = Struct(interface.shape.definition, LazyMap(dict(interface.shape.items)))
    values: list[Any] = [shape if field == "shape" else getattr(interface, field) for field in interface.fields]
    return Interface(*values)


class _BufferFiles(Files):
    """A buffer's revision is never that of a file, so nothing made from a buffer is later taken for the file's."""

    def __init__(self, buffers: dict[str, bytes]) -> None:
        super().__init__()
        self._buffer_revisions = {path: f"buffer:{digest(data)}" for path, data in buffers.items()}

    def revision(self, path: str) -> str:
        return self._buffer_revisions.get(path) or super().revision(path)


class _BufferWorkspace(Workspace):
    def __init__(self, buffers: dict[str, bytes]) -> None:
        super().__init__(True, None)
        self.buffers = buffers
        self.files = _BufferFiles(buffers)
        self.catalogue = Catalogue(self.cache, self.files)
        self.parsed_library = False

    def read(self, source: Source) -> bytes:
        if source.path in self.buffers:
            source.data = self.buffers[source.path]
        return super().read(source)

    def syntax(self, source: Source) -> tree.Module:
        return source.syntax or _remembered("syntax", source, self.read(source), lambda: self._parse(source))

    def _parse(self, source: Source) -> tree.Module:
        self.parsed_library |= source.is_bundled
        return parse(self.read(source))

    def version(self, source: Source) -> object:
        return self.files.revision(source.path) if source.path else source.data

    def _current_interface(self, source: Source) -> Interface:
        current = super()._current_interface
        return _remembered("interface", source, self.version(source), lambda: _decoded(current(source)))


class Snapshot(Loader):
    """The program as it is at one keystroke. `buffers` are the open files' texts, by canonical path."""

    workspace: _BufferWorkspace

    def __init__(self, buffers: dict[str, bytes]) -> None:
        super().__init__(use_caches=False)
        self.workspace = _BufferWorkspace(buffers)
        self._visibility = Visibility(self.workspace, self.find)

    def module_at(self, path: str, text: str) -> str:
        """A buffer that has no file yet stands alone."""
        if os.path.isfile(path):
            name = self.open(path)
            self.workspace.read(self.find(name))
            return name
        return self.open_source(f"Untitled_{digest(path.encode())}", text)

    def skim(self, source: Source) -> Skim:
        def make() -> Skim:
            try:
                return Skim(split_lines(self.source(source.name)))
            except LoadError:  # a file that cannot be read offers no names
                return Skim([])

        return _remembered("skim", source, self.workspace.version(source), make)

    def prepare_completion(self, module: str) -> None:
        """Does ahead of time what the first completion in a module would wait for."""
        for project in filter(None, [self.find(module).project, self.workspace.catalogue.library(BASE)]):
            for source in project.modules():
                self.skim(source)

    def substitute(self, source: Source, excerpt: tree.Module) -> None:
        """For this snapshot alone, which must not write the cache afterwards."""
        source.syntax = excerpt
        source.interface = interface_of(source, outline(excerpt), "", "")

    def keep_library(self) -> None:
        """Writes the cache only if that saves later snapshots real work."""
        if self.workspace.parsed_library:
            self.close()
