"""Guest stack traces: the call nodes under way, the same whichever tier runs them."""

from __future__ import annotations

import sys

from interp.framework.calls import CallNode, DirectCall, run_machine_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import FrameType
    from typing import Any

    from interp.framework.engine import Engine

MAX_FRAMES = 1000
"""Traces keep this many of the innermost frames."""

frame_readers: dict[object, Callable[[FrameType], tuple[CallNode, ...]]] = {
    DirectCall.call.__code__: lambda frame: (frame.f_locals["self"],)
}
"""By code object, which guest calls a Python frame stands for."""


class GuestError(Exception):
    """An exception of the guest language, carrying one value. Compiled code raises and catches it in place."""

    crossed: Any = None
    """The compiled frames unwound, newest first, as a chain of (calls, traceback below them, rest, length)."""

    @property
    def value(self) -> Any:
        return self.args[0]


def note_crossing(error: BaseException, calls: tuple[CallNode, ...]) -> None:
    """Records that `error` has unwound calls that have no Python frames."""
    rest = getattr(error, "crossed", None)
    length = len(calls) + (rest[3] if rest else 0)
    if calls and length - len(calls) < MAX_FRAMES:
        error.crossed = (calls, error.__traceback__, rest, length)  # type: ignore[attr-defined]
        if length >= MAX_FRAMES:
            error.trace_is_full = True  # type: ignore[attr-defined]  # machine code then unwinds without asking


def unwound_calls(error: BaseException) -> list[CallNode]:
    """The calls between where `error` was raised and where it was caught, innermost first."""
    outermost_first: list[Any] = []
    crossed, traceback = getattr(error, "crossed", None), error.__traceback__
    while True:
        while crossed is not None and (crossed[1] is traceback or traceback is None):
            outermost_first += reversed(crossed[0])
            crossed = crossed[2]
        if traceback is None:
            kept = outermost_first[: -MAX_FRAMES - 1 : -1]
            return [call if isinstance(call, CallNode) else call.f_locals["self"] for call in kept]
        if traceback.tb_frame.f_code is DirectCall.call.__code__:
            outermost_first.append(traceback.tb_frame)
        traceback = traceback.tb_next


def current_calls(engine: Engine) -> Iterator[CallNode]:
    """The calls under way on this thread, innermost first."""
    segments = iter(engine.tiers.native_calls() if engine.tiers else ())
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if frame.f_code is run_machine_code.__code__:
            yield from next(segments, ())
        elif frame.f_code in frame_readers:
            yield from frame_readers[frame.f_code](frame)
        frame = frame.f_back
    for segment in segments:
        yield from segment
