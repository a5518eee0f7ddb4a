"""Arrays whose elements come from a function, each time that they are read."""

from __future__ import annotations

from interp.builtins.vectors.bulk import too_long
from interp.builtins.vectors.reading import to_array
from interp.framework.directives import fits_word
from interp.nodes.primitives import Caller, builtin
from interp.nodes.world import World
from interp.values.capacity import fits_in_memory
from interp.values.vectors import ProxyVector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Elements:
    """What a `ProxyVector` has in place of an array."""

    def __init__(self, caller: Caller, function: object, length: int) -> None:
        self.caller = caller
        self.function = function
        self.indices = range(length)

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, place: Any) -> Any:
        chosen = self.indices[place]
        if type(chosen) is int:
            return self.caller.call(self.function, (chosen,))
        if not fits_in_memory(8 * len(chosen)):
            raise MemoryError
        return [self[index] for index in chosen]


@builtin
def new(world: World, length: int, function: object) -> object:
    if not fits_word(length):
        return too_long(world, "An array cannot have {} elements.", length)
    caller = world.shared(_Elements, lambda: Caller(world.host))
    return to_array(ProxyVector(_Elements(caller, function, length), 0, length))
