"""Values bound at a prompt, which later input reads as if they were methods."""

from __future__ import annotations

from interp.framework.directives import pure
from interp.nodes.primitives import builtin
from interp.nodes.world import World


def remember(world: World, value: object) -> int:
    values = world.shared(remember, list)
    values.append(value)
    return len(values) - 1


@builtin
@pure
def recall(world: World, index: int) -> object:
    return world.shared(remember, list)[index]
