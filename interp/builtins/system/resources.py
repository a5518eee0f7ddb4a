"""Managed resources.

A handle can die inside any decrement, where guest code must not run. So its death only queues the resource,
and the queue is emptied when the next one is registered, by `Runtime.gc`, and when the program ends.
"""

from __future__ import annotations

import sys
from _weakref import ref

from interp.nodes.primitives import Raw, builtin
from interp.nodes.world import World
from interp.values.errors import Panic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Key = ref["Handle"]


class Registry:
    def __init__(self, world: World) -> None:
        self.world = world
        self.open: dict[Key, tuple[Any, Any]] = {}
        """Each resource with its finalizer."""
        self.unreachable: list[Key] = []
        world.at_exit.append(self.finalize_all)

    def finalize(self, key: Key) -> None:
        if (entry := self.open.pop(key, None)) is not None:
            self.world.call(entry[1], entry[0])

    def finalize_unasked(self, key: Key) -> None:
        """No caller could handle a panic from this finalizer, and the others must still run."""
        try:
            self.finalize(key)
        except Panic as panic:
            from interp.builtins.printing.printer import display

            print(f"A finalizer failed: {display(self.world, panic.value)}", file=sys.stderr)

    def finalize_unreachable(self) -> None:
        while self.unreachable:
            self.finalize_unasked(self.unreachable.pop())

    def finalize_all(self) -> None:
        while self.open:
            for key in reversed(list(self.open)):
                self.finalize_unasked(key)


class Handle:
    """Its key is a weak reference to it, whose callback is no Python code, in which an interrupt would be lost."""

    __slots__ = ("__weakref__", "registry")
    type_name = "Standard.Base.Runtime.Managed_Resource.Managed_Resource"

    def __init__(self, registry: Registry) -> None:
        self.registry = registry

    @property
    def key(self) -> Key:
        """Equal to the one in the registry while this lives."""
        return ref(self)


def _registry(world: World) -> Registry:
    return world.shared(Registry, lambda: Registry(world))


def finalize_unreachable(world: World) -> None:
    _registry(world).finalize_unreachable()


@builtin
def register(world: World, resource: object, finalizer: Raw) -> object:
    registry = _registry(world)
    registry.finalize_unreachable()
    handle = Handle(registry)
    registry.open[ref(handle, registry.unreachable.append)] = (resource, finalizer)
    return handle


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
