"""Stack traces, assertions and the collector."""

from __future__ import annotations

import os

from interp.builtins.errors.traces import current_frames, origin_frames
from interp.framework.directives import pure
from interp.nodes.primitives import Raw, builtin
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.values.errors import Panic
from interp.values.vectors import vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _elements(world: World, frames: tuple[Any, ...]) -> Any:
    def element(frame: Any) -> Any:
        location = world.atom("Runtime.Source_Location.Source_Location.Value", *frame.location)
        return world.atom("Runtime.Stack_Trace_Element.Value", frame.root.name, location)

    return vector_of([element(frame) for frame in frames])


@builtin
def stack_trace(place: Place) -> object:
    return _elements(place.world, current_frames(place))


@builtin
def trace_of(world: World, thrown: Raw) -> object:
    """For an error, a warning, or the exception inside a `Caught_Panic`."""
    return _elements(world, origin_frames(thrown if isinstance(thrown, Panic) else getattr(thrown, "origin", ())))


@builtin
def source_location(place: Place, skip_frames: int) -> str:
    frames = current_frames(place)
    if not 0 <= skip_frames < len(frames):
        return "unknown"
    path, *span = frames[skip_frames].location
    return f"{path}:{coordinates(*span)}"


@builtin
def coordinates(start_line: int, start_column: int, end_line: int, end_column: int) -> str:
    end = str(end_column) if end_line == start_line else f"{end_line}:{end_column}"
    return f"{start_line}:{start_column}-{end}"


@builtin
def frame_above(place: Place, depth: int) -> object:
    """One element of the stack trace, or `Nothing`."""
    found = _elements(place.world, current_frames(place)[depth : depth + 1]).values()
    return found[0] if found else None


@builtin
@pure
def assertions_enabled() -> bool:
    return os.environ.get("ENSO_ENABLE_ASSERTIONS", "").lower() != "false"


@builtin
def note_host_touch(world: World) -> None:
    world.host_touches += 1


@builtin
def gc(world: World) -> None:
    from interp.builtins.system.resources import finalize_unreachable

    world.engine.collect_garbage()
    finalize_unreachable(world)
