"""How builtins call Enso code. A `LibraryCall` or a `Fallback` gives no root, so the usual case costs no call."""

from __future__ import annotations

from interp.framework.directives import boundary, deoptimize
from interp.nodes.primitives import Caller, Helper, TailForcer
from interp.nodes.sites import Place
from interp.nodes.world import ANY, BASE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def method_caller(place: Place, name: str) -> Caller:
    caller = Caller(place)
    caller.method = name
    return caller


class Callback(Caller, final=True):
    """Calls a function that a method of Base was handed, as Base's own Enso would: `.name` is subject to `private`."""

    def __init__(self, place: Place) -> None:
        super().__init__(place.seen_from(place.world.type(ANY).module))

    @boundary
    def site_for(self, count: int) -> Any:
        super().site_for(count).is_written = True
        return self.site


class LibraryCall(Helper, final=True):
    """Calls a function of Base, always the same one. Its module is not loaded before the first call."""

    caller: Caller | None = None
    module: Any = None

    def call(self, path: str, arguments: tuple[Any, ...]) -> Any:
        if self.caller is None:
            deoptimize()
            self._bind(path)
        return self.caller.call(self.module, arguments)  # type: ignore[union-attr]

    @boundary
    def _bind(self, path: str) -> None:
        module, _, name = path.rpartition(".")
        self.module = self.place.world.module(BASE + module)
        self.caller = method_caller(self.place, name)


class Fallback(Helper, final=True):
    """Gives the value of a parameter such as `~if_missing`, which the builtin returns untouched."""

    tail = True

    def __init__(self, place: Place) -> None:
        self.forcer = TailForcer(place)

    def force(self, thunk: Any) -> Any:
        return self.forcer.force(thunk)
