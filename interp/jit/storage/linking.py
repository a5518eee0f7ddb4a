"""The stored form of code, and its loading: follows the recipe for each constant, and gives the loader their addresses.

A run loads hundreds of stencils, so most of the sorting is done when code is stored.
"""

from __future__ import annotations

import ctypes
import marshal
from itertools import repeat
from types import MethodType

from interp.jit.machine.loader import Arena, Code
from interp.jit.runtime.stacks import Position
from interp.jit.storage import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from interp.jit.runtime.shared import Runtime

    Recipe = tuple[Any, ...]


def stored_form(assembled: bytes, recipes: dict[str, Recipe], allocated: list[Recipe], deferred: bytes) -> bytes:
    """Sorts the code's imports into what all code may share, its exits and guards, and its other constants."""
    imports, common, exits, own = marshal.loads(assembled)[1], {}, {}, {}
    for symbol in imports:
        recipe = recipes.get(symbol)
        if recipe is None or _is_common(recipe):
            common[symbol] = symbol if recipe is None else _key_of(recipe)
        elif recipe[0] == names.DEFERRED:
            exits[symbol] = recipe[1]
        else:
            own[symbol] = recipe
    places = {symbol: at for at, symbol in enumerate([*common, *exits, *own])}
    lists = [*common.values()], [*exits.values()], [*own.values()], [places[symbol] for symbol in imports]
    return marshal.dumps((assembled, *lists, allocated, deferred))


def _key_of(recipe: Recipe) -> bytes:
    """Unlike the recipe itself, it tells 1 from 1.0. It also says which texts are interned."""
    return marshal.dumps(recipe)


def _is_common(recipe: Recipe) -> bool:
    if recipe[0] == names.TUPLE:
        return all(map(_is_common, recipe[1]))
    return recipe[0] in (names.VALUE, names.GLOBAL, names.SLICE, names.ADDRESS)


class Commons:
    """What pieces of code that are freed together share: memory, and the functions and constants found so far."""

    def __init__(self, arena: Arena | None = None) -> None:
        self.arena = arena
        self.addresses: dict[str | bytes, int] = {}
        self.constants: list[Any] = []


class Linked:
    """Code in memory, and all that it refers to. `owner` is its unit or stencil, which is told of failed guards."""

    def __init__(
        self, stored: bytes, owner: Any, runtime: Runtime, shared: Sequence[Any] = (), commons: Commons | None = None
    ) -> None:
        self.owner = owner
        self.shared = shared
        self.commons = commons = commons or Commons()
        assembled, common, exits, own, order, allocated, self._deferred = marshal.loads(stored)
        known = commons.addresses.get
        addresses = [known(key) or self._find(key, runtime) for key in common]
        self.constants: list[Any] = [*map(_Deferred, zip(repeat(self), exits))]
        addresses += map(id, self.constants)
        addresses += [self._keep(recipe, self.constants) for recipe in own]
        for recipe in allocated:
            runtime.adopt(self._follow(recipe))
        self.code = Code(assembled, lambda _: [*map(addresses.__getitem__, order)], commons.arena)
        self.exports = self.code.exports

    def _find(self, key: str | bytes, runtime: Runtime) -> int:
        if isinstance(key, str):
            address = runtime.address_of_symbol(key)
        elif (recipe := marshal.loads(key))[0] == names.ADDRESS:
            address = runtime.addresses[recipe[1]] + recipe[2]
        else:
            address = self._keep(recipe, self.commons.constants)
        self.commons.addresses[key] = address
        return address

    def _keep(self, recipe: Recipe, constants: list[Any]) -> int:
        constants.append(value := self._follow(recipe))
        if type(value) is str:
            hash(value)  # the code may read it from the text
        return ctypes.addressof(value) if recipe[0] == names.WORDS else id(value)

    def _follow(self, recipe: Recipe) -> Any:
        kind, part = recipe[0], recipe[1]
        if kind == names.GLOBAL:
            return names.find_global(part, recipe[2])
        if kind == names.VALUE:
            return part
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

    def take(self, exit: int, guard: int, *saved: Any) -> Any:
        """Leaves the code by one of its exits, for one of its guards."""
        from interp.jit.storage.exits import Restorer

        if type(self._deferred) is bytes:
            import io
            import pickle

            entries, objects = marshal.loads(self._deferred)
            unpickler = type("Reader", (pickle.Unpickler,), {"persistent_load": self._outside})
            self._deferred = entries, unpickler(io.BytesIO(objects)).load()
        entries, objects = self._deferred
        if type(stored := entries[exit]) is bytes:
            entries[exit] = Restorer(objects).exit(stored, self.owner)
        if type(stored := entries[guard]) is bytes:
            entries[guard] = Restorer(objects).guard(stored)
        return entries[exit].take(entries[guard], *saved)

    def _outside(self, stored: bytes) -> Any:
        """What a deoptimisation's state refers to: an object, or a function's flow graph."""
        from interp.jit.frontend.flow import graph_of

        reference = marshal.loads(stored)
        found = self._follow(reference[0])
        return found if len(reference) == 1 else graph_of(found, reference[1])


class _Deferred(tuple):
    """Stands for an exit or a guard. It is the `Linked`, and an index."""

    __slots__ = ()

    def take(self, guard: _Deferred, *saved: Any) -> Any:
        linked, index = self
        return linked.take(index, guard[1], *saved)
