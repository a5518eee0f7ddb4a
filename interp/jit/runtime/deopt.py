"""Leaving compiled code: reads what an exit saved, rebuilds the removed objects, and resumes."""

from __future__ import annotations

import ctypes
from typing import Any

from interp.framework.host import is_interruption
from interp.framework.memory import WORD, word_at
from interp.framework.stack import GuestError
from interp.jit.ir.states import Described, Frame, Make, Pick, Word
from interp.jit.runtime import blackhole
from interp.jit.runtime.callouts import guest_error
from interp.jit.runtime.cpython import object_at, release


class Exit:
    """One way out of a unit. It saves the guard, then the state's words, then any other references that it owns."""

    def __init__(self, unit: Any, frames: list[Frame], owned: list[int]) -> None:
        self.unit = unit
        self.frames = frames
        self.owned = owned

    def take(self, guard: Any, saved: int, error: BaseException | None) -> Any:
        if error is not None and not guard.throws and not is_interruption(error):
            error.__traceback__ = None
            error = None  # the interpreter repeats what failed; an interrupt would not come again
        self.unit.note_failure(guard)
        return blackhole.resume(self._rebuild(saved), error)

    def _rebuild(self, saved: int) -> list[tuple[Frame, list[Any]]]:
        resolution = Resolution(saved)
        resolved = [[resolution.resolve(value) for value in frame.values] for frame in self.frames]
        objects = build(resolution.objects)
        for index in self.owned:
            release(word_at(saved + index * WORD))
        return [
            (frame, [objects[value.index] if type(value) is Planned else value for value in values])
            for frame, values in zip(self.frames, resolved, strict=True)
        ]


class Planned:
    """An object to build. Its parts are plain values and objects that come earlier in the list."""

    __slots__ = ("function", "index", "parts")

    def __init__(self, index: int, function: Any, parts: list[Any]) -> None:
        self.index = index
        self.function = function
        self.parts = parts


class Resolution:
    """The first pass: settles every merge against the saved words, leaving a plain list of objects to build."""

    def __init__(self, saved: int) -> None:
        self.saved = saved
        self.objects: list[Planned] = []
        self._resolved: dict[Make, Any] = {}

    def resolve(self, value: Any) -> Any:
        if not isinstance(value, Described):
            return value
        if type(value) is Word:
            return self._read(value)
        if type(value) is Pick:
            subject = self._read(value.subject)
            key = type(subject) if value.by_class else subject
            return self.resolve(next(option for keys, option in value.options if key in keys))
        assert type(value) is Make
        if value not in self._resolved:
            found = self.resolve(value.identity)
            if found is None:
                parts = [self.resolve(part) for part in value.parts]
                self.objects.append(found := Planned(len(self.objects), value.function, parts))
            self._resolved[value] = found
        return self._resolved[value]

    def _read(self, word: Word) -> Any:
        if word.source is not None:
            return getattr(self.resolve(word.source[0]), word.source[1])
        address = self.saved + word.index * WORD
        if word.kind is object:
            return object_at(address)
        return ctypes.c_double.from_address(address).value if word.kind is float else word.kind(word_at(address))


def build(planned: list[Planned]) -> list[Any]:
    """The second pass."""
    objects: list[Any] = []
    for one in planned:
        parts = [objects[part.index] if type(part) is Planned else part for part in one.parts]
        if one.function is tuple:
            objects.append(tuple(parts))
        elif isinstance(one.function, type) and issubclass(one.function, GuestError):
            objects.append(guest_error(one.function, *parts))
        else:
            objects.append(one.function(*parts))
    return objects
