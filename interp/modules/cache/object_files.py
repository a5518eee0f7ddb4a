"""The machine code in the cache folder: one file for each recipe, named by the recipe's digest.

    file   digest of the name and the code | code

A recipe stands for all that LLVM was given, so a file is never stale, and programs that compile alike share it.
"""

from __future__ import annotations

import os

from interp.modules.cache import OBJECT_SUFFIX, Unusable
from interp.modules.cache.folder import read_private
from interp.modules.files import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MOST_NEW = 200
"""How many files one run may add, so that it cannot push all other code out of the folder."""

_SEAL = len(digest(b""))


def _sealed(path: str, code: bytes) -> bytes:
    return digest(os.path.basename(path).encode() + code).encode() + code


class ObjectFiles:
    def __init__(self, folder: str, trace: Callable[[str], None]) -> None:
        self.folder = folder
        self.trace = trace
        self._pending: dict[str, bytes] = {}

    def _path(self, recipe: str) -> str:
        return os.path.join(self.folder, digest(recipe.encode()) + OBJECT_SUFFIX)

    def get(self, recipe: str) -> bytes | None:
        path = self._path(recipe)
        try:
            data = self._pending.get(path) or bytes(read_private(path))
            if data != _sealed(path, data[_SEAL:]):
                raise Unusable("it is damaged")
        except Unusable as reason:
            self.trace(f"not using {path}: {reason}")
            return None
        self.trace(f"read machine code from {path}")
        return data[_SEAL:]

    def put(self, recipe: str, object_file: bytes) -> None:
        if len(self._pending) < MOST_NEW:
            path = self._path(recipe)
            self._pending[path] = _sealed(path, object_file)

    def save(self) -> list[str]:
        """Writes the new files, or gives the reason why not."""
        files, self._pending = self._pending, {}
        if files:
            from interp.modules.cache.writing import write_files

            try:
                write_files(self.folder, files)
            except OSError as error:
                self.trace(failure := f"could not write machine code to {self.folder}: {error.strerror or error}")
                return [failure]
            self.trace(f"wrote {len(files)} files of machine code to {self.folder}")
        return []
