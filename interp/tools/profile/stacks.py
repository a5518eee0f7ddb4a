"""Reads one sample: what the main thread is doing, and in which guest calls, whichever tiers run them."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from itertools import chain, islice
from time import perf_counter
from types import FrameType
from typing import TYPE_CHECKING, NamedTuple

from interp.framework.calls import DirectCall, run_machine_code
from interp.framework.engine import Engine
from interp.framework.memory import word_at
from interp.framework.nodes import Node
from interp.framework.stack import frame_readers
from interp.tools.profile.rewinding import Activation, Rewinder
from interp.tools.profile.ticks import Tick, Ticks

if TYPE_CHECKING:
    from interp.framework.calls import Location
    from interp.jit.tiers.unit import Unit

_NEAR, _FAR = 48, 4000
"""How many activations each sample reads, and how many are read now and then if the stack is deeper than that."""

_REST_PER_FAR_READ = 100


class Activity(Enum):
    PYTHON = "Python"
    BASE = "Base tier"
    QUICK = "Top tier, quick"
    FULL = "Top tier, full"
    DEOPTIMISING = "Failed guards"
    COMPILING = "Compiling"


_COMPILERS = "Engine.load Engine.consider Manager.base Manager.note_time Worker.collect BaseTier.find".split()
_MARKERS = {
    "DirectCall.call": Activity.PYTHON,
    "run_machine_code": Activity.BASE,
    "Runtime.on_deoptimization": Activity.DEOPTIMISING,
    **dict.fromkeys(_COMPILERS, Activity.COMPILING),
}
"""The innermost frame of one of these says what is going on; here `BASE` is all machine code.

They go by name, since a run that stays in Python never imports the compiler.
"""

_POLLS = "Runtime.on_tick", "Runtime.on_poll"


class Sample(NamedTuple):
    activity: Activity
    calls: tuple[DirectCall, ...] = ()
    """Innermost first."""
    location: Location | None = None
    """Within the innermost function."""
    unit: Unit | None = None
    """The top tier's code that was running."""
    is_calling_python: bool = False
    is_cut: bool = False
    """The outermost calls are missing."""


class StackReader:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.ticks = Ticks()
        self._rewinder = Rewinder(self.ticks)
        self._outer: list[DirectCall] = []
        """What lay beyond the near activations when that was last read, with each call once."""
        self._outer_is_cut = True
        self._rests_until = 0.0

    def read(self, frame: FrameType) -> Sample:
        if self.engine.tiers is not None and self.ticks.runtime is None:
            self.ticks.start(self.engine.tiers.runtime)  # type: ignore[attr-defined]
        tick, marker = self.ticks.take(), _nearest_marker(frame)
        activity = _MARKERS[marker.f_code.co_qualname] if marker else Activity.PYTHON
        if activity is Activity.COMPILING:
            return Sample(activity)
        activations = self._activations(frame, tick)
        near = list(islice(activations, _NEAR))
        is_deep, is_at_poll = len(near) == _NEAR, frame.f_code.co_qualname in _POLLS
        is_calling_python = activity is Activity.BASE and not is_at_poll and (tick is None or bool(tick.link))
        location = _location_in_python(frame, marker) if activity is Activity.PYTHON else None
        if tick is not None and not (tick.link and activity is not Activity.BASE):
            activity = Activity.BASE
            is_calling_python = bool(tick.link) and not is_at_poll
            near, location = self._rewinder.rewound(near, tick, is_calling_python, is_at_poll)
        unit = getattr(near[0], "unit", None) if near and activity is not Activity.PYTHON else None
        if unit is not None and activity is Activity.BASE:
            activity = Activity.QUICK if unit.is_quick else Activity.FULL
        calls = tuple(chain.from_iterable(near))
        outer, is_cut = self._beyond(calls, activations) if is_deep else ([], False)
        return Sample(activity, (*calls, *outer), location, unit, is_calling_python, is_cut)

    def _activations(self, innermost: FrameType, tick: Tick | None) -> Iterator[Activation]:
        """As `framework.stack.current_calls`, for a thread that may have been stopped anywhere."""
        runtime = self.ticks.runtime
        stacks = runtime.stacks.of_this_thread() if runtime else iter(())
        segments = (segment or () for stack in stacks for segment in stack.segments())
        frame: FrameType | None = innermost
        if innermost.f_code is run_machine_code.__code__:  # its code has returned, unless C is serving the signal
            stack = next(runtime.stacks.of_this_thread(), None) if runtime and tick and tick.link else None
            frame = innermost if stack and tick and word_at(stack.base) == tick.link else innermost.f_back
        while frame is not None:
            if frame.f_code is run_machine_code.__code__:
                yield from next(segments, ())
            elif frame.f_code in frame_readers:
                yield frame_readers[frame.f_code](frame)  # type: ignore[misc]
            frame = frame.f_back

    def _beyond(self, near: tuple[DirectCall, ...], rest: Iterator[Activation]) -> tuple[list[DirectCall], bool]:
        """The outer calls of a deep stack. Reading them is slow, so the last reading serves while it still fits."""
        if (started := perf_counter()) >= self._rests_until:
            far = list(islice(rest, _FAR))
            self._outer = list(dict.fromkeys(reversed(list(chain.from_iterable(far)))))[::-1]
            self._outer_is_cut = len(far) == _FAR
            self._rests_until = started + _REST_PER_FAR_READ * (perf_counter() - started)
        elif not near or not any(call.target.root.owner is near[-1].root.owner for call in self._outer):
            return [], True
        return self._outer, self._outer_is_cut


def _nearest_marker(frame: FrameType | None) -> FrameType | None:
    while frame is not None and frame.f_code.co_qualname not in _MARKERS:
        frame = frame.f_back
    return frame


def _location_in_python(frame: FrameType | None, call: FrameType | None) -> Location | None:
    while frame is not None and frame is not call:
        if frame.f_code.co_name == "execute" and isinstance(node := frame.f_locals.get("self"), Node):
            if (location := node.source_location()) is not None:
                return location
        frame = frame.f_back
    return None
