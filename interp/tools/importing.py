"""Loads this package's own modules with one `stat` and one read each.

A run imports 50 to 150 of them. Python's machinery takes locks, lists each folder, tries it as a zip file and takes
paths apart, which costs more than running the modules does. It is left whatever has no current bytecode, which it
then writes, and every import once there may be a second thread.
"""

from __future__ import annotations

import _frozen_importlib as machinery  # loaded already, unlike `importlib`
import _imp
import marshal
import os
import sys
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader
from _thread import _count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

_STAMPED = MAGIC_NUMBER + bytes(4)
"""Starts a file of bytecode, and is followed by the low 32 bits of its source's time and of its size (PEP 552)."""
_HEAD_SIZE = 16
_LARGEST = 100_000
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_BYTECODE = f".{sys.implementation.cache_tag}.pyc"


def load_module(name: str, folder: str) -> ModuleType | None:
    """Runs the module or package that is in this folder, and enters it in `sys.modules`."""
    leaf = name.rpartition(".")[2]
    return _load(name, folder, leaf) or _load(name, f"{folder}{os.sep}{leaf}", "__init__")


def _load(name: str, folder: str, stem: str) -> ModuleType | None:
    source, cached = f"{folder}{os.sep}{stem}.py", f"{folder}{os.sep}__pycache__{os.sep}{stem}{_BYTECODE}"
    try:
        status = os.stat(source)
        descriptor = os.open(cached, _READING)
        try:
            bytecode = os.read(descriptor, _LARGEST)
        finally:
            os.close(descriptor)
    except OSError:
        return None
    stamp = status.st_size << 32 | int(status.st_mtime) & 0xFFFFFFFF
    if not bytecode.startswith(_STAMPED + stamp.to_bytes(8, "little")) or len(bytecode) == _LARGEST:
        return None
    code = marshal.loads(bytecode[_HEAD_SIZE:])
    _imp._fix_co_filename(code, source)  # type: ignore[attr-defined]  # the package may have been moved
    module = type(sys)(name)
    module.__spec__ = spec = machinery.ModuleSpec(name, SourceFileLoader(name, source), origin=source)
    spec.has_location = True
    if stem == "__init__":
        module.__path__ = spec.submodule_search_locations = [folder]
    module.__file__, module.__loader__, module.__package__ = source, spec.loader, spec.parent
    try:
        sys.modules[name] = module
        exec(code, module.__dict__)
    except BaseException:
        sys.modules.pop(name, None)
        raise
    return module


def _is_only_thread() -> bool:
    """A library whose own threads call Python will have imported `threading`."""
    return not _count() and "threading" not in sys.modules


def import_directly() -> None:
    """For a process that is the command's own. It takes over what CPython calls for a module that it lacks."""
    usual: Any = getattr(machinery, "_find_and_load", None)

    def find_and_load(name: str, *rest: Any, **named: Any) -> Any:
        if name.startswith("interp.") and name not in sys.modules and _is_only_thread():
            package, _, leaf = name.rpartition(".")
            parent = sys.modules.get(package) or find_and_load(package, *rest, **named)
            folders = None if name in sys.modules else getattr(parent, "__path__", None)
            if folders and (module := load_module(name, folders[0])):
                setattr(parent, leaf, module)
                return module
        return usual(name, *rest, **named)

    if usual and not sys.flags.optimize and sys.pycache_prefix is None:  # either would put the bytecode elsewhere
        machinery._find_and_load = find_and_load  # type: ignore[attr-defined]
