"""Stack traces as programs see them. A frame is anything with a `root` and a `location`."""

from __future__ import annotations

from interp.framework.calls import DirectCall
from interp.framework.stack import MAX_FRAMES, current_calls, unwound_calls
from interp.values.errors import Located, Panic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from interp.nodes.sites import Place
    from interp.values.types import Module


def _visible(frames: Iterable[Any]) -> tuple[Any, ...]:
    """Only frames with a place in the source, so that a trace does not depend on the tier or on caches."""
    kept = []
    for frame in frames:
        if frame.location is not None and not frame.root.is_builtin:
            kept.append(frame)
            if len(kept) == MAX_FRAMES:
                break
    return tuple(kept)


def current_frames(place: Place) -> tuple[Any, ...]:
    """The stack of a builtin that runs at `place`, innermost first."""

    def frames() -> Iterator[Any]:
        yield place
        yield from current_calls(place.world.engine)

    return _visible(frames())


def program_frames(place: Place) -> tuple[Any, ...]:
    """`current_frames`, without those of the standard library."""
    guest = [frame for frame in current_frames(place) if hasattr(frame.root, "code")]
    return tuple([frame for frame in guest if not module_of(frame).is_library])


def module_of(frame: Any) -> Module:
    return frame.root.code.module


class _Somewhere:
    """The function in which a panic arose, when nothing says where in it."""

    def __init__(self, root: Any) -> None:
        self.root = root
        self.location = root.location


def panic_frames(panic: BaseException) -> tuple[Any, ...]:
    """From where a panic was thrown to where it was caught, innermost first."""
    origin = getattr(panic, "origin", ())
    if getattr(panic, "is_rethrown", False):
        return origin
    calls = unwound_calls(panic)
    if not origin and calls and isinstance(calls[0], DirectCall):
        origin = (_Somewhere(calls[0].target.root),)
    return _visible((*origin, *calls))


def settle_trace(panic: Any) -> None:
    """For a panic that a program may keep. Its Python frames would keep every variable of every caller alive too."""
    panic.origin, panic.is_rethrown = panic_frames(panic), True
    panic.__traceback__ = panic.crossed = None


def origin_frames(origin: Any) -> tuple[Any, ...]:
    """The frames that an error or a warning remembers."""
    if type(origin) is Located:
        place: Any = origin.place
        frames = origin_frames(origin.origin)
        return frames if any(frame.location == place.location for frame in frames) else (*frames, place)
    return panic_frames(origin) if isinstance(origin, Panic) else _visible(origin)


def resumed(payload: Any, frames: tuple[Any, ...]) -> Panic:
    """A panic that goes on with the trace of an earlier one, if that had any."""
    panic = Panic(payload)
    panic.origin, panic.is_rethrown = frames, bool(frames)
    return panic
