"""The module system over an editor's unsaved buffers."""

from __future__ import annotations

import functools
import os

from interp.modules import Loader
from interp.modules.files import Files, digest
from interp.modules.projects import Catalogue, Source
from interp.modules.visibility import Visibility
from interp.modules.workspace import Workspace
from interp.syntax import parse, tree

_parse = functools.lru_cache(maxsize=64)(parse)


def canonical(path: str) -> str:
    """The path as the loader spells it."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


class _BufferFiles(Files):
    """A buffer's stamp is never that of a file, so nothing made from a buffer is later taken for the file's."""

    def __init__(self, buffers: dict[str, bytes]) -> None:
        super().__init__()
        self._buffer_stamps = {path: f"buffer:{digest(data)}" for path, data in buffers.items()}

    def stamp(self, path: str) -> str:
        return self._buffer_stamps.get(path) or super().stamp(path)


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
        self.parsed_library |= source.is_bundled
        return _parse(self.read(source))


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

    def keep_library(self) -> None:
        """Writes the cache only if that saves later snapshots real work."""
        if self.workspace.parsed_library:
            self.close()
