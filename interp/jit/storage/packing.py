"""Writes the stored form of what the back end has made."""

from __future__ import annotations

import io
import marshal
import pickle
import sys
import types
from array import array
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from interp.framework.directives import Stable
from interp.framework.nodes import InlineCache
from interp.framework.records import Record
from interp.jit.backend.units import Backend
from interp.jit.frontend.flow import Graph
from interp.jit.ir.paths import Guard
from interp.jit.runtime.deopt import Exit
from interp.jit.runtime.stacks import Position
from interp.jit.storage import names
from interp.jit.storage.exits import Flattener
from interp.jit.storage.linking import stored_form

Recipe = tuple[Any, ...]

_NUMBERS = (types.NoneType, bool, int, float)
_COPIED = frozenset((*_NUMBERS, str, bytes, tuple, frozenset))
_EMPTY: tuple[()] = ()
_COMPILER = "interp.jit"
"""A name in it would make the reader import it."""

_NEVER_COPIED = (Stable, Record, InlineCache, set, array)


class Nameless(Exception):
    """Another process could not find this constant."""


def _is_as_good_copied(value: Any) -> bool:
    """Python interns a text that could be a name."""
    return type(value) in _NUMBERS or value is _EMPTY or (type(value) is str and value.isidentifier())


def globals_of(scopes: Mapping[str, Mapping[str, Any]]) -> dict[int, tuple[str, str]]:
    """By `id`, where some modules keep each of their values, and what the records among those hold."""
    found: dict[Any, Any] = {}
    for module, scope in {"types": vars(types), **scopes}.items():
        for name, value in scope.items() if not module.startswith(_COMPILER) else ():
            if isinstance(value, Record):
                fixed = [field.name for field in value.layout if field.kind is object and not field.mutable]
                held = {field: part for field in fixed if type(part := getattr(value, field)) not in _COPIED}
                found |= {id(part): (module, f"{name}.{field}") for field, part in held.items()}
            if not name.startswith("__") and not _is_as_good_copied(value):
                found[id(value)] = module, name
    return found


def loaded_globals() -> dict[int, tuple[str, str]]:
    """Of the modules that have one value, the first to be loaded is the likeliest to be loaded already."""
    return _globals_while(len(sys.modules))


@lru_cache(maxsize=1)
def _globals_while(modules_loaded: int) -> dict[int, tuple[str, str]]:
    loaded = [(name, module) for name, module in sys.modules.items() if name.startswith("interp.")]
    return globals_of({name: vars(module) for name, module in reversed(loaded)})


class Packer:
    """`share` gives the index of an object that the reading process has too, or else None."""

    def __init__(self, known: dict[int, tuple[str, str]], share: Callable[[Any], int | None] = lambda _: None) -> None:
        self.known = known
        self.share = share

    def pack(self, backend: Backend, assembled: bytes) -> bytes:
        deferred: list[Exit | Guard] = []
        recipes: dict[str, Recipe] = {}
        for address, symbol in backend.module.symbols.items():
            value = backend.constants.get(address)
            if address in backend.tables:
                recipes[symbol] = (names.WORDS, len(backend.tables[address]), backend.tables[address][:2])
            elif address not in backend.constants:
                recipes[symbol] = (names.ADDRESS, *backend.runtime.name_of(address))
            elif type(value) in (Exit, Guard):
                recipes[symbol] = (names.DEFERRED, len(deferred))
                deferred.append(value)  # type: ignore[arg-type]
            else:
                recipes[symbol] = self._recipe(value)
        allocated = [self._recipe(cls) for cls in backend.allocated]
        flattener = Flattener()
        exits = [*map(flattener.flatten, deferred)]
        return stored_form(assembled, recipes, allocated, marshal.dumps((exits, self._pickled(flattener.objects))))

    def _found(self, value: Any) -> Recipe | None:
        if (name := names.name_of(value) or self.known.get(id(value))) is not None:
            return (names.GLOBAL, *name)
        return None if (index := self.share(value)) is None else (names.SHARED, index)

    def _recipe(self, value: Any) -> Recipe:
        cls = type(value)
        if cls not in _NUMBERS and (found := self._found(value)) is not None:
            return found
        if cls in (*_NUMBERS, str, bytes):
            return names.VALUE, value
        if cls is tuple:
            return names.TUPLE, tuple(map(self._recipe, value))
        if cls is slice:
            return names.SLICE, (value.start, value.stop, value.step)
        if cls is Position:
            return names.POSITION, self._recipe(tuple(value))
        if cls is types.MethodType:
            return names.METHOD, self._recipe(value.__func__), self._recipe(value.__self__)
        raise Nameless(f"a {cls.__name__}: {value!r:.80}")

    def _pickled(self, objects: list[Any]) -> bytes:
        references: dict[int, bytes] = {}
        known = self.known

        def outside(value: Any) -> bytes | None:
            """What is not to be copied. `Linked` reads these."""
            if (cls := type(value)) in _COPIED and id(value) not in known:
                return None
            if id(value) not in references:
                if cls is Graph:
                    references[id(value)] = marshal.dumps((self._recipe(value.function), value.is_profiling))
                elif isinstance(value, _NEVER_COPIED) or self._found(value) is not None:
                    references[id(value)] = marshal.dumps((self._recipe(value),))
            return references.get(id(value))

        file = io.BytesIO()
        type("Writer", (pickle.Pickler,), {"persistent_id": staticmethod(outside)})(file).dump(objects)
        return file.getvalue()
