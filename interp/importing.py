"""Finds this package's own modules with one `stat` and one read each.

A run imports 50 to 150 of them. Python's finders list each folder, try it as a zip file and take paths apart, which
costs more than running the modules does. Whatever has no current bytecode is left to those finders, which write it.
"""

from __future__ import annotations

import _imp
import marshal
import os
import sys
from _frozen_importlib import ModuleSpec  # loaded already, unlike `importlib`
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType, ModuleType

_STAMPED = MAGIC_NUMBER + bytes(4)
"""Starts a file of bytecode, and is followed by the low 32 bits of its source's time and of its size (PEP 552)."""
_HEAD_SIZE = 16


class _Loader(SourceFileLoader):
    code: CodeType | None = None

    def get_code(self, fullname: str) -> CodeType | None:
        code, self.code = self.code, None
        return code or super().get_code(fullname)


class OwnFinder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not path or not name.startswith("interp."):
            return None
        leaf = name.rpartition(".")[2]
        return _spec(name, path[0], leaf) or _spec(name, f"{path[0]}{os.sep}{leaf}", "__init__")


def _spec(name: str, folder: str, stem: str) -> ModuleSpec | None:
    source = f"{folder}{os.sep}{stem}.py"
    cached = f"{folder}{os.sep}__pycache__{os.sep}{stem}.{sys.implementation.cache_tag}.pyc"
    try:
        status = os.stat(source)
        with open(cached, "rb", buffering=0) as file:
            bytecode = file.readall()
    except OSError:
        return None
    stamp = status.st_size << 32 | int(status.st_mtime) & 0xFFFFFFFF
    if bytecode[:_HEAD_SIZE] != _STAMPED + stamp.to_bytes(8, "little"):
        return None
    loader = _Loader(name, source)
    loader.code = marshal.loads(memoryview(bytecode)[_HEAD_SIZE:])
    _imp._fix_co_filename(loader.code, source)  # type: ignore[attr-defined]  # the package may have been moved
    spec = ModuleSpec(name, loader, origin=source)
    spec.has_location, spec.cached = True, cached
    if stem == "__init__":
        spec.submodule_search_locations = [folder]
    return spec


def import_directly() -> None:
    """Optimising, or a prefix for the cache, would put the bytecode elsewhere."""
    if not sys.flags.optimize and sys.pycache_prefix is None and OwnFinder not in sys.meta_path:
        sys.meta_path = [OwnFinder, *sys.meta_path]  # another thread may be going through the old list
