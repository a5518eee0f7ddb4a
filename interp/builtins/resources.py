"""Managed resources.

A handle can die inside any decrement, where guest code must not run. So its death only queues the resource,
and the queue is emptied when the next one is registered, by `Runtime.gc`, and when the program ends.
"""

from __future__ import annotations

import sys

from interp.nodes.primitives import Raw, builtin
from interp.nodes.world import World
from interp.values.errors import Panic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Registry:
    def __init__(self, world: World) -> None:
        self.world = world
        self.open: dict[int, tuple[Any, Any]] = {}
        """Each resource with its finalizer, by the key that its handle holds."""
        self.unreachable: list[int] = []
        self.registered = 0
        world.at_exit.append(self.finalize_all)

    def finalize(self, key: int) -> None:
        if (entry := self.open.pop(key, None)) is not None:
            self.world.call(entry[1], entry[0])

    def finalize_unasked(self, key: int) -> None:
        """No caller could handle a panic from this finalizer, and the others must still run."""
        try:
            self.finalize(key)
        except Panic as panic:
            from interp.builtins.printing import display

            print(f"A finalizer failed: {display(self.world, panic.value)}", file=sys.stderr)

    def finalize_unreachable(self) -> None:
        while self.unreachable:
            self.finalize_unasked(self.unreachable.pop())

    def finalize_all(self) -> None:
        while self.open:
            for key in reversed(list(self.open)):
                self.finalize_unasked(key)


class Handle:
    __slots__ = ("key", "registry")
    type_name = "Standard.Base.Runtime.Managed_Resource.Managed_Resource"

    def __init__(self, registry: Registry, key: int) -> None:
        self.registry = registry
        self.key = key

    def __del__(self) -> None:
        if self.key in self.registry.open:
            self.registry.unreachable.append(self.key)


def _registry(world: World) -> Registry:
    return world.shared(Registry, lambda: Registry(world))


def finalize_unreachable(world: World) -> None:
    _registry(world).finalize_unreachable()


@builtin
def register(world: World, resource: object, finalizer: Raw) -> object:
    registry = _registry(world)
    registry.finalize_unreachable()
    key = registry.registered = registry.registered + 1
    registry.open[key] = (resource, finalizer)
    return Handle(registry, key)


@builtin
def finalize(handle: Handle) -> None:
    handle.registry.finalize(handle.key)


@builtin
def value(handle: Handle) -> object:
    if handle.key not in handle.registry.open:
        return handle.registry.world.error("Errors.Common.Uninitialized_State.Error", handle)
    return handle.registry.open[handle.key][0]


@builtin
def take(handle: Handle) -> object:
    resource = value(handle)
    handle.registry.open.pop(handle.key, None)
    return resource


@builtin
def keep_alive(handle: Handle) -> None:
    """A use that compiled code cannot remove, so that the handle lives until here."""
