"""Source that is run as it arrives: typed at a prompt, or given to `Debug.eval`."""

from __future__ import annotations

from interp.framework.directives import assume_class, inline, pure
from interp.nodes.code import method_code
from interp.nodes.primitives import Forcer, builtin
from interp.nodes.sites import Place, value_site
from interp.nodes.world import World
from interp.values.functions import Cell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from interp.values.types import Module

RESULT = "_result"
"""The method that such source is the body of. Its parameters are the variables that the source may read."""


def result_head(names: Iterable[str]) -> str:
    """`names` start with `self` if they have it, and those of lazy variables start with `~`."""
    return " ".join([RESULT, *names, "="])


def result_site(place: Place, module: Module, names: Sequence[str], hold: bool = False) -> Any:
    """A function of one thunk for each of the names, which runs the module's `RESULT`."""
    world = place.world
    code = method_code(world, module, module, world.modules.module(module.qualified_name).methods[RESULT][0])
    function = code.functions((0,)).make((module,)) if code.is_static else code.functions().make(())
    site = value_site(place, (None,) * len(names), suspended=True, hold=hold)
    return lambda thunks: site.execute((*thunks, function))


def new_cell(world: World) -> int:
    """Makes room for a variable, which definitions read through `recall`."""
    cells = world.shared(new_cell, list)
    cells.append(Cell(None))
    return len(cells) - 1


@pure
def cell(world: World, index: int) -> Cell:
    """It holds a thunk."""
    return world.shared(new_cell, list)[index]


@builtin
@inline
def recall(world: World, forcer: Forcer, index: int) -> object:
    found = cell(world, index)
    assume_class(found, Cell)
    return forcer.force(found.value)
