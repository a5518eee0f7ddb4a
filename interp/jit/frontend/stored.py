"""Keeps lowered functions with the stencils, since each worker would otherwise parse a hundred of them again."""

from __future__ import annotations

import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import FunctionType

    from interp.jit.frontend.instructions import Lowered
    from interp.jit.runtime.caches import Archive

_archives: list[Archive] = []
_modules: dict[str, dict[tuple[str, int, bool], bytes]] = {}


def use(archive: Archive) -> None:
    """It has to be one that is replaced whenever the source of a function in it changes."""
    _archives[:] = [archive]


def _keys(function: FunctionType, is_profiling: bool) -> tuple[str, tuple[str, int, bool]]:
    code = function.__code__
    return f"graphs of {function.__globals__.get('__name__')}", (code.co_qualname, code.co_firstlineno, is_profiling)


def _lower(function: FunctionType, is_profiling: bool) -> Lowered:
    from interp.jit.frontend.lowering import Lowering

    return Lowering(function, is_profiling).result()


def lowered(function: FunctionType, is_profiling: bool) -> Lowered:
    module, key = _keys(function, is_profiling)
    if module not in _modules and _archives:
        _modules[module] = marshal.loads(entry) if (entry := _archives[0].get(module)) else {}
    found = _modules.get(module, {}).get(key)
    return marshal.loads(found) if found else _lower(function, is_profiling)


def store(functions: Iterable[FunctionType], archive: Archive) -> None:
    modules: dict[str, dict[tuple[str, int, bool], bytes]] = {}
    for function in functions:
        for is_profiling in False, True:
            module, key = _keys(function, is_profiling)
            modules.setdefault(module, {})[key] = marshal.dumps(_lower(function, is_profiling))
    for module, graphs in modules.items():
        archive.put(module, marshal.dumps(graphs))
