"""Execution contexts: whether a thread may do input and output, and whether its errors keep whole stacks."""

from __future__ import annotations

from _thread import _local

from interp.nodes.primitives import builtin
from interp.nodes.world import World


class _Contexts(_local):
    """Which contexts are enabled on this thread."""

    Input = Output = True
    Dataflow_Stack_Trace = False


@builtin
def is_enabled(world: World, name: str) -> bool:
    return getattr(world.shared(_Contexts, _Contexts), name)


@builtin
def set_enabled(world: World, name: str, enabled: bool) -> None:
    setattr(world.shared(_Contexts, _Contexts), name, enabled)
    if enabled and name == "Dataflow_Stack_Trace":
        world.deep_origins.value = True
