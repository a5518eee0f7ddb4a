"""Loads stored code: follows the recipe for each constant, and gives the loader their addresses."""

from __future__ import annotations

import ctypes
import marshal
from types import MethodType

from interp.jit.runtime.stacks import Position
from interp.jit.storage import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from interp.jit.machine.loader import Arena
    from interp.jit.runtime.shared import Runtime


class Linked:
    """Code in memory, and all that it refers to. `owner` is its unit or stencil, which is told of failed guards."""

    def __init__(
        self, stored: bytes, owner: Any, runtime: Runtime, shared: Sequence[Any] = (), arena: Arena | None = None
    ) -> None:
        self.owner = owner
        self.shared = shared
        assembled, recipes, allocated, self._deferred = marshal.loads(stored)
        self.constants: list[Any] = []
        addresses = {}
        for symbol, recipe in recipes.items():
            kind = recipe[0]
            if kind == names.ADDRESS:
                addresses[symbol] = runtime.addresses[recipe[1]] + recipe[2]
            else:
                self.constants.append(value := self._follow(recipe))
                addresses[symbol] = ctypes.addressof(value) if kind == names.WORDS else id(value)
                if type(value) is str:
                    hash(value)  # the code may read it from the text
        for recipe in allocated:
            runtime.adopt(self._follow(recipe))
        self.code = runtime.load(assembled, addresses, arena)
        self.exports = self.code.exports

    def _follow(self, recipe: tuple[Any, ...]) -> Any:
        kind, part = recipe[0], recipe[1]
        if kind == names.GLOBAL:
            return names.find_global(part, recipe[2])
        if kind == names.VALUE:
            return part
        if kind == names.DEFERRED:
            return _Deferred(self, part)
        if kind == names.SHARED:
            return self.shared[part]
        if kind == names.TUPLE:
            return tuple(map(self._follow, part))
        if kind == names.SLICE:
            return slice(*part)
        if kind == names.METHOD:
            return MethodType(self._follow(part), self._follow(recipe[2]))
        if kind == names.POSITION:
            position = Position(self._follow(part))
            position.unit = self.owner
            return position
        return (ctypes.c_int64 * part)(*recipe[2])

    def deferred(self, index: int) -> Any:
        if type(self._deferred) is bytes:
            import io
            import pickle

            unpickler = type("Reader", (pickle.Unpickler,), {"persistent_load": self._outside})
            self._deferred = unpickler(io.BytesIO(self._deferred)).load()
        return self._deferred[index]

    def _outside(self, stored: bytes) -> Any:
        """What a deoptimisation's state refers to: the owner, an object, or a function's flow graph."""
        from interp.jit.frontend.flow import graph_of

        reference = marshal.loads(stored)
        if not reference:
            return self.owner
        found = self._follow(reference[0])
        return found if len(reference) == 1 else graph_of(found, reference[1])


class _Deferred:
    """Stands for an exit or a guard."""

    __slots__ = ("index", "linked")

    def __init__(self, linked: Linked, index: int) -> None:
        self.linked = linked
        self.index = index

    def take(self, guard: _Deferred, *saved: Any) -> Any:
        return self.linked.deferred(self.index).take(self.linked.deferred(guard.index), *saved)
